"""The history of a store: every write, with who made it. Nothing is ever taken out of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from ..rdf.traversal import grouped
from ..shapes.syntax import references, shape_name, shapes_in
from ..text.english import counted
from .change import Correction
from .contents import Contents
from .facts import Fact
from .saved import Excerpt, Pattern, matches

_ANYTHING = (None, None, None)


@dataclass(frozen=True)
class HistoryEntry:
    """One write. The counts are whole even where `asserted` and `retracted` show only the first few facts."""

    revision: int
    asserted_count: int
    retracted_count: int
    asserted: tuple[Fact, ...]
    retracted: tuple[Fact, ...]  # each with the source that had asserted it
    correction: Correction | None
    undone_by: int | None
    shapes: tuple[str, ...]
    withdrawn_shapes: tuple[str, ...]
    rules: tuple[str, ...]
    withdrawn_rules: tuple[str, ...]

    def summary(self, shorten: Callable[[Term], str] = str) -> str:
        """One line: what the write did, and who corrected what."""
        counts = {"retracted": self.retracted_count, "asserted": self.asserted_count}
        parts = [f"{verb} {counted(count, 'fact')}" for verb, count in counts.items() if count]
        for verb, names in (
            ("withdrew", (*self.withdrawn_shapes, *self.withdrawn_rules)),
            ("adopted", self.shapes),
            ("added", self.rules),
        ):
            more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
            parts += [f"{verb} {', '.join(names[:3])}{more}"] if names else []
        line = "; ".join(parts)
        line += f" ({self.correction_in_words(shorten)})" if self.correction else ""
        return f"{line}, undone by {self.undone_by}" if self.undone_by else line

    def correction_in_words(self, shorten: Callable[[Term], str] = str) -> str:
        assert self.correction
        action, source, by, reason, undoes = self.correction
        said = "".join(filter(str.isprintable, " ".join(reason.split())))
        return f"{f'undo of {undoes}' if undoes else action} by a {by}, source {shorten(source)}{said and f': {said}'}"

    def lines(self, shorten: Callable[[Term], str] = str) -> Iterator[str]:
        """The facts: - before one that was retracted, and + before one that was asserted."""
        for sign, facts, count in (
            ("-", self.retracted, self.retracted_count),
            ("+", self.asserted, self.asserted_count),
        ):
            for fact in facts:
                graph = f", graph {shorten(fact.graph)}" if fact.graph else ""
                origin = f"by a {fact.by}, source {shorten(fact.source or '')}{graph}"
                yield f"{sign} {' '.join(map(shorten, fact.triple))}  ({origin})"
            if count > len(facts):
                yield f"{sign} and {count - len(facts):,} more"

    def as_dict(self) -> dict[str, Any]:
        facts = {name: [fact._asdict() for fact in getattr(self, name)] for name in ("asserted", "retracted")}
        return vars(self) | facts | {"correction": self.correction and self.correction._asdict()}


def undone_revisions(contents: Contents) -> dict[int, int]:
    """Each revision that stands undone, with the one that undid it. An undo that was itself undone does not count."""
    saved = ((revision, change.correction) for revision, change in contents.saved.parts("correction", 0).items())
    unsaved = enumerate((step.change.correction for step in contents.applied), contents.saved.revision + 1)
    undone: dict[int, int] = {}
    for revision, correction in reversed([*saved, *unsaved]):
        if correction and correction.undoes and revision not in undone:
            undone[correction.undoes] = revision
    return undone


def entries(
    contents: Contents, pattern: Pattern, revision: int | None, limit: int | None, most_facts: int | None
) -> list[HistoryEntry]:
    """Newest first. A write of nothing but prefixes or notes is left out."""
    if pattern == _ANYTHING:
        revisions = range(contents.latest, 0, -1) if revision is None else [revision]
        excerpts = ((number, contents.excerpt(number, most_facts)) for number in revisions)
    else:
        excerpts = (pair for pair in _matching(contents, pattern, most_facts) if revision in (None, pair[0]))
    undone, prefixes = undone_revisions(contents), contents.prefixes
    found = (
        HistoryEntry(
            number,
            asserted,
            retracted,
            tuple(change.facts),
            tuple(change.retracted),
            change.correction,
            undone.get(number),
            _names(change.shapes, prefixes),
            _names(change.withdrawn_shapes, prefixes),
            tuple(rule.tag for rule in change.rules),
            tuple(rule.tag for rule in change.withdrawn_rules),
        )
        for number, (change, asserted, retracted) in excerpts
        if asserted or retracted or change.alters_schema
    )
    return list(islice(found, limit))


def _matching(contents: Contents, pattern: Pattern, most: int | None) -> Iterator[tuple[int, Excerpt]]:
    mentions = contents.saved.mentions(pattern)
    asserted = grouped((start, fact) for fact, start, _ in mentions)
    retracted = grouped((end, fact) for fact, _, end in mentions if end)
    for number, (change, *_) in enumerate(contents.applied, contents.saved.revision + 1):
        for found, facts in ((asserted, change.facts), (retracted, change.retracted)):
            if chosen := [fact for fact in facts if matches(pattern, fact)]:
                found[number] = chosen
    for number in sorted({*asserted, *retracted}, reverse=True):
        came, went = asserted.get(number, []), retracted.get(number, [])
        change = replace(contents.excerpt(number, 0).change, facts=came[:most], retracted=went[:most])
        yield number, Excerpt(change, len(came), len(went))


def top_shapes(graph: Graph) -> list[Term]:
    """The shapes that have a name of their own, or that no other shape uses."""
    shapes = [shape for shape in shapes_in(graph) if graph.about(shape)]
    inner = {used for shape in shapes for _, _, used in references(graph, shape) if used[0] == "_"}
    return [shape for shape in shapes if shape not in inner]


def _names(triples: Sequence[Triple], prefixes: Prefixes) -> tuple[str, ...]:
    graph = Graph(triples)
    return tuple(shape_name(graph, shape, prefixes) for shape in top_shapes(graph) or graph.all_subjects())
