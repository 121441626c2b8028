"""A comparison for people: as Markdown for a pull request, and as text for a terminal."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from textwrap import indent
from typing import TypeVar

from ...rdf.traversal import grouped
from ...text.english import capital, counted, joined, with_full_stop
from .comparison import Comparison, UnwitnessedChange, VersionChange
from .terms import TermChange
from .wording import code, fence_for

Entry = TypeVar("Entry", VersionChange, UnwitnessedChange)
LONGEST_COMMENT = 65_536  # characters, on GitHub
_MEANINGS = {
    "tightened": "Data that was valid may now be invalid.",
    "loosened": "Data that is now valid may be rejected by the old version.",
}
_CONDITIONS = {
    "with-ontology": "Seen only by a validator that is also given the version's class tree and individuals.",
    "without-ontology": "Seen only by a validator that is not given the types of the individuals.",
    "allow-warnings": "Seen only by a validator that lets warnings pass.",
}
_CLOSED_WORLD = "The axioms are read as checks on data: what an axiom requires has to be stated, and is not inferred."
_UNDECIDED = "These differ, but no data was found that shows it. Review them by hand."
_PLURALS = {"class": "classes", "property": "properties"}
_SUBJECTS, _OPEN_TERMS, _ALIKE = 12, 12, 3


def verdict(comparison: Comparison) -> str:
    """One line that says no more than was checked."""
    counts = {"tightened": comparison.tightened, "loosened": comparison.loosened, "undecided": comparison.undecided}
    parts = [f"{len(found):,} {kind}" for kind, found in counts.items() if found]
    line = f"{', '.join(parts)}." if parts else "No change to what is valid."
    terms = grouped((one.change, one) for one in comparison.terms)
    if terms:
        line += f" Terms: {', '.join(f'{len(terms[kind]):,} {kind}' for kind in sorted(terms))}."
    return f"Not fully checked. {line}" if comparison.unchecked else line


def as_markdown(comparison: Comparison) -> str:
    """Every change is listed. Witnesses are shown in place, tightenings first, as far as one comment has room."""
    room = LONGEST_COMMENT - len(_markdown(comparison, set()))
    shown = set()
    sections = (_sections(changes) for changes in (comparison.tightened, comparison.loosened))
    for change in (alike[0] for section in sections for _, items in section for alike in items):
        if (size := len("\n".join(_witness(change)))) <= room:
            room -= size
            shown.add(change.witness)
    return _markdown(comparison, shown)


def _markdown(comparison: Comparison, shown: set[str]) -> str:
    old, new = _short_names(comparison)
    lines = [f"## Changes from {code(old)} to {code(new)}", "", f"**{verdict(comparison)}**"]
    if comparison.unchecked:
        lines += ["", *(f"- {code(with_full_stop(capital(reason)))}" for reason in comparison.unchecked)]
    if any(change.checked_against == "axioms" for change in comparison.changes):
        lines += ["", _CLOSED_WORLD]
    for kind, changes in (("tightened", comparison.tightened), ("loosened", comparison.loosened)):
        lines += ["", f"### {capital(kind)} ({len(changes):,})", "", _MEANINGS[kind]] if changes else []
        for subject, items in _sections(changes):
            lines += ["", f"**{subject}**", ""]
            for alike in items:
                first = alike[0]
                if first.witness in shown:
                    lines += [f"- {_together(alike)}", *_witness(first)]
                else:
                    lines.append(f"- {_together(alike)} Witness: {code(first.witness)}")
    if comparison.undecided:
        lines += ["", f"### Undecided ({len(comparison.undecided):,})", "", _UNDECIDED, ""]
        lines += (f"- {line}" for line in _unwitnessed(comparison.undecided))
    if comparison.terms:
        lines += ["", "### Terms"]
    for heading, terms in _term_groups(comparison.terms):
        listed = [f"- {_term(one)}" for one in terms]
        lines += ["", f"**{heading}**", "", *listed] if len(terms) <= _OPEN_TERMS else _folded(heading, listed)
    if comparison.hierarchy:
        heading = f"{counted(len(comparison.hierarchy), 'other change')} to the hierarchy"
        lines += _folded(heading, [f"- {line}" for line in comparison.hierarchy])
    if comparison.no_effect:
        heading = f"{counted(len(comparison.no_effect), 'other edit')} with no effect on what is valid"
        lines += _folded(heading, [f"- {line}" for line in _unwitnessed(comparison.no_effect)])
    return "\n".join(lines) + "\n"


def as_text(comparison: Comparison, with_witnesses: bool) -> str:
    """Each witness is named, or with `with_witnesses` shown."""
    lines = [f"Not fully checked: {code(reason)}." for reason in comparison.unchecked]
    for kind, changes in (("Tightened", comparison.tightened), ("Loosened", comparison.loosened)):
        lines += [f"{kind}:"] if changes else []
        for subject, group in _by_subject(changes):
            lines.append(f"  {subject}")
            for change in group:
                lines.append(f"    {_statement(change)}")
                lines.append(indent(_triples(change) if with_witnesses else change.witness, " " * 8))
    for heading, found in (("Undecided", comparison.undecided), ("No effect on what is valid", comparison.no_effect)):
        lines += [f"{heading}:", *(f"  {line}" for line in _unwitnessed(found))] if found else []
    for heading, terms in _term_groups(comparison.terms):
        lines += [f"{heading}:", *(f"  {_term(one)}" for one in terms)]
    if comparison.hierarchy:
        lines += ["Other changes to the hierarchy:", *(f"  {line}" for line in comparison.hierarchy)]
    return (
        re.sub(
            r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", lambda span: span[2].strip(), "\n".join([*lines, verdict(comparison)])
        )
        + "\n"
    )


def _short_names(comparison: Comparison) -> tuple[str, str]:
    """The files' own names, where those differ: a folder in a CI job says nothing to a reviewer."""
    old, new = (PurePath(name).parts for name in (comparison.old, comparison.new))
    size = next((n for n in range(1, max(len(old), len(new))) if old[-n:] != new[-n:]), 0)
    if "," in comparison.old + comparison.new or not size:
        return comparison.old, comparison.new
    return "/".join(old[-size:]), "/".join(new[-size:])


def _by_subject(entries: Sequence[Entry]) -> list[tuple[str, list[Entry]]]:
    groups = grouped((joined(one.applies_to, most=_SUBJECTS), one) for one in entries)
    return sorted(groups.items(), key=lambda group: group[0].replace("`", ""))


def _sections(changes: list[VersionChange]) -> list[tuple[str, list[list[VersionChange]]]]:
    """Headings, each with its list items. Classes that have one change each, and the same, share a heading."""
    groups = _by_subject(changes)
    same = grouped(
        (_statement(group[0]) if len(group) == 1 else subject, (subject, group)) for subject, group in groups
    )
    return [(joined([subject for subject, _ in shared]), _alike(shared[0][1])) for shared in same.values()]


def _alike(changes: list[VersionChange]) -> list[list[VersionChange]]:
    """Where the same is said of several properties, it is said once."""
    groups = grouped((_statement(one).removeprefix(one.about), one) for one in changes).values()
    return [alike for group in groups for alike in ([group] if len(group) >= _ALIKE else [[one] for one in group])]


def _together(alike: list[VersionChange]) -> str:
    statement = _statement(alike[0])
    if len(alike) == 1:
        return statement
    names = joined([change.about for change in alike])
    return f"Each of these {len(alike):,}{statement.removeprefix(alike[0].about).removesuffix('.')}: {names}."


def _statement(change: VersionChange) -> str:
    parts = [change.summary, *(_CONDITIONS[condition] for condition in change.conditions)]
    if change.axiom:
        parts.append(f"({'New' if change.kind == 'tightened' else 'Old'} axiom: {code(change.axiom)})")
    return " ".join(parts)


def _witness(change: VersionChange) -> list[str]:
    """Indented, so that it belongs to the list item. Its file's name has only letters, digits and hyphens."""
    triples = _triples(change)
    fence, version = fence_for(triples, 3), "old" if change.kind == "tightened" else "new"
    summary = f"<details><summary>Data that only the {version} version accepts</summary>"
    block = [summary, "", f"{fence}turtle", f"# {change.witness}", *triples.split("\n"), fence, "", "</details>"]
    return [f"  {line}".rstrip() for line in block]


def _triples(change: VersionChange) -> str:
    """Without the comments and prefixes of the file, and without characters that could steer a terminal."""
    lines = (line for line in change.turtle.split("\n") if line and not line.startswith(("#", "@prefix")))
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines) or "# an empty graph"


def _unwitnessed(entries: Sequence[UnwitnessedChange]) -> Iterator[str]:
    for subject, group in _by_subject(entries):
        for one in group:
            reason = f" {capital(one.reason)}." if one.reason else ""
            yield f"{subject}: {one.summary}{reason}"


def _term_groups(terms: Sequence[TermChange]) -> Iterator[tuple[str, list[TermChange]]]:
    for change in ("removed", "retired", "restored", "added"):
        for kind, group in sorted(grouped((one.type, one) for one in terms if one.change == change).items()):
            yield f"{capital(change)}: {counted(len(group), kind, _PLURALS.get(kind, ''))}", group


def _term(one: TermChange) -> str:
    """With its label, unless that only repeats its name."""
    says_more = re.sub(r"\W", "", one.label).lower() not in re.sub(r"[\W_]", "", one.name).lower()
    return f"{code(one.name)} ({code(one.label)})" if says_more else code(one.name)


def _folded(heading: str, lines: list[str]) -> list[str]:
    return ["", f"<details><summary>{heading}</summary>", "", *lines, "", "</details>"]
