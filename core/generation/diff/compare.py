"""Compare two versions: find the differences, look for a witness of each, and list the rest."""

from collections import Counter
from collections.abc import Callable, Iterator

from ...errors import InputError
from ...ontology.inferred_hierarchy import Reasoner
from ...rdf.document import Loaded
from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL
from ...rdf.write import serialise
from ...shapes.schema import Inputs, Schema
from ...shapes.syntax import shapes_in
from ...shapes.time_limits import QUERY_SECONDS
from ...sparql.rdflib_bridge import rdflib_alone
from ...text.english import joined
from ..counterexamples.naming import plain
from ..counterexamples.prepared import with_comments
from .candidates import Difference, Differences
from .comparison import Comparison, UnwitnessedChange, VersionChange
from .hierarchy import HierarchyLink, PropertyLink
from .sentences import Direction
from .signatures import Signatures
from .terms import term_changes, terms_of
from .unapplied import unapplied
from .versions import SchemaVersion
from .witnesses import Witness, WitnessSearch
from .wording import ChangeWording

Progress = Callable[[int, int], None]
_DIRECTIONS: tuple[Direction, ...] = ("tightened", "loosened")
_NO_WITNESS = {
    "tightened": "no data was found that only the old version accepts, and no proof that there is none",
    "loosened": "no data was found that only the new version accepts, and no proof that there is none",
}


def compare_versions(
    old: Loaded,
    new: Loaded,
    shared: Loaded | None = None,
    reasoner: Reasoner = "owl",
    seed: int = 0,
    query_seconds: float = QUERY_SECONDS,
    progress: Progress = lambda *_: None,
) -> Comparison:
    """`shared` holds ontologies that belong to both versions."""
    readings = [
        [Schema(inputs, reasoner, query_seconds=query_seconds) for inputs in pair]
        for pair in _readings(old, new, shared or Loaded())
    ]
    first, second = readings[0]
    for schema in (first, second):
        if not (shapes_in(schema.graph) or terms_of(schema.graph)):
            raise InputError("has no shapes, classes or properties to compare.", schema.inputs.names)
    prefixes = _shared_prefixes(first, second)
    old_name, new_name = (", ".join(document.name for document in loaded.roots) for loaded in (old, new))
    result = Comparison(old_name, new_name)
    result.terms.extend(term_changes(first, second, prefixes.shorten))
    for name, schema in (("old", first), ("new", second)):
        missing = schema.inputs.missing
        result.unchecked.extend(f"the {name} version's import {entry.iri} could not be loaded" for entry in missing)
    with rdflib_alone():
        for pair in readings:
            for schema in pair:
                if not schema.published:  # so that an axiom is spelled alike in both
                    schema.prefixes = prefixes
            before, after = (SchemaVersion(schema, seed, prefixes) for schema in pair)
            _Comparer(before, after, result).run(progress, with_axioms=pair is readings[0])
    return result


def _readings(old: Loaded, new: Loaded, shared: Loaded) -> list[list[Inputs]]:
    """Each way in which the files are a contract. An ontology that also holds some shapes is read both ways."""

    def as_shapes(version: Loaded) -> Inputs:
        return Inputs(shared, version)

    def as_axioms(version: Loaded) -> Inputs:
        missing = version.missing + shared.missing
        return Inputs(Loaded(version.roots, version.imports + shared.documents, missing), Loaded())

    versions = (old, new)
    are_profiles = [bool(Inputs(version, Loaded()).sorted_by_content().shapes.roots) for version in versions]
    have_shapes = [any(shapes_in(document.graph) for document in version.roots) for version in versions]
    if not any(are_profiles):
        return [[*map(as_axioms, versions)], *([[*map(as_shapes, versions)]] if any(have_shapes) else [])]
    return [[(as_shapes if has else as_axioms)(version) for version, has in zip(versions, have_shapes, strict=True)]]


def _shared_prefixes(old: Schema, new: Schema) -> Prefixes:
    """The new version's. Where the old one has another namespace for a prefix, that gets "old" in front."""
    found = dict(new.prefixes.namespaces)
    for name, namespace in old.prefixes.namespaces.items():
        if namespace not in found.values():
            found.setdefault(f"old-{name}".rstrip("-") if name in found else name, namespace)
    return Prefixes(found)


class _Comparer:
    def __init__(self, old: SchemaVersion, new: SchemaVersion, result: Comparison) -> None:
        self._old, self._new, self._result = old, new, result
        self._sides = {"tightened": (old, new), "loosened": (new, old)}  # the one that accepts, the one that rejects
        self._differences = {kind: Differences(*self._sides[kind], kind) for kind in _DIRECTIONS}
        self._searches = {kind: WitnessSearch(*self._sides[kind]) for kind in _DIRECTIONS}
        self._wording = ChangeWording(new.prefixes)
        self._names = Counter(change.witness.lower().removesuffix(".ttl") for change in result.changes)

    def run(self, progress: Progress, with_axioms: bool) -> None:
        result = self._result
        found: list[tuple[Direction, Difference]]
        found = [(kind, one) for kind in _DIRECTIONS for one in self._differences[kind].of_constraints()]
        links = [(kind, link) for kind in _DIRECTIONS for link in self._differences[kind].links()]
        for done, (kind, difference) in enumerate(found):
            progress(done, len(found) + len(links))
            self._settle(kind, difference)
        for done, (kind, link) in enumerate(links, len(found)):
            progress(done, len(found) + len(links))
            self._settle_link(link, is_new=kind == "tightened")
        for kind in _DIRECTIONS:
            result.no_effect.extend(UnwitnessedChange(*entry) for entry in self._differences[kind].redundant())
        result.undecided.extend(self._unapplied(with_axioms))
        for name, version in (("old", self._old), ("new", self._new)):
            if version.is_derived and result.changes:
                schema = version.schema
                turtle = serialise(schema.shapes, "turtle", schema.prefixes.namespaces, schema.typed_strings)
                result.derived_shapes[name] = turtle

    def _settle(self, kind: Direction, difference: Difference) -> None:
        if witness := self._searches[kind].find(difference.leads):
            self._result.changes.append(self._change(kind, difference, witness))
        else:
            words = difference.said_at().words
            self._result.undecided.append(UnwitnessedChange(difference.subjects, words, _NO_WITNESS[kind], kind))

    def _settle_link(self, link: HierarchyLink | PropertyLink, is_new: bool) -> None:
        """A link of a term that was added comes with that term. Data may still use one that was removed."""
        other = self._old if is_new else self._new
        lower = link.lower.predicate if isinstance(link, PropertyLink) else link.lowers[0]
        is_shared = other.mentions(lower)
        if is_new and not is_shared:
            return
        words = self._link_words(link, is_new)
        subject = self._wording.term(
            link.upper if isinstance(link, HierarchyLink) and link.kind == "instance" else lower
        )
        found: list[tuple[Direction, Difference]] = [
            (kind, difference)
            for kind in (_DIRECTIONS if is_shared else _DIRECTIONS[:1])
            if (difference := self._differences[kind].of_link(link, (kind == "tightened") == is_new, subject, words))
        ]
        for kind, difference in found:
            self._settle(kind, difference)
        if is_shared and not found:
            self._result.hierarchy.append(words)

    def _link_words(self, link: HierarchyLink | PropertyLink, is_new: bool) -> str:
        term, now = self._wording.term, "now" if is_new else "no longer"
        if isinstance(link, HierarchyLink):
            many = len(link.lowers) > 1
            what = "a subclass" if link.kind == "subclass" else "instances" if many else "an instance"
            return f"{self._wording.terms(link.lowers)} {'are' if many else 'is'} {now} {what} of {term(link.upper)}."
        lower, upper = term(link.lower.predicate), term(link.upper.predicate)
        if link.upper == Step(link.lower.predicate, inverse=True):
            return f"{lower} is {now} symmetric."
        return f"{lower} {now} implies {'the inverse of ' if link.upper.inverse else ''}{upper}."

    def _change(self, kind: Direction, difference: Difference, witness: Witness) -> VersionChange:
        rejecting, found = self._sides[kind][1], witness.lead.occurrence
        sentence = difference.said_at(witness.lead)
        constraint = found.reported if rejecting.is_derived else difference.constraint or found.constraint
        entry = rejecting.names.entry(constraint)
        stem = f"{kind}-{entry['id']}"
        self._names[stem.lower()] += 1
        number = self._names[stem.lower()]
        accepts, rejects = ("old", "new") if kind == "tightened" else ("new", "old")
        others = [rejecting.names.words(other) for other in witness.also_breaks]
        focus = rejecting.prefixes.shorten(witness.focus)
        lines = [
            f"{', '.join(difference.subjects)}: {sentence.words}",
            f"The {accepts} version accepts this. The {rejects} one rejects {focus}.",
        ]
        return VersionChange(
            kind=kind,
            shape=entry["shape"],
            path=entry["path"],
            component=entry["component"],
            witness=f"{stem}.ttl" if number == 1 else f"{stem}_{number}.ttl",
            applies_to=difference.subjects,
            summary=sentence.words,
            about=sentence.about,
            before=sentence.before,
            after=sentence.after,
            axiom=difference.axiom,
            focus=plain(witness.focus),
            severity=text(found.demand.severity),
            checked_against="axioms" if rejecting.is_derived else "shapes",
            conditions=list(witness.conditions),
            also_breaks=list(dict.fromkeys(others)),
            turtle=with_comments(lines, rejecting.turtle(witness.data)),
        )

    def _unapplied(self, with_axioms: bool) -> Iterator[UnwitnessedChange]:
        signatures = Signatures(self._old.form, self._new.form)
        before, after = (unapplied(version, signatures, with_axioms) for version in (self._old, self._new))
        shown = {change.axiom.partition(" EquivalentTo ")[0] for change in self._result.changes if change.axiom}
        gone, come = ([a[key] for key in a if key not in b] for a, b in ((before, after), (after, before)))
        for (subject, term, predicate, reason), group in grouped((one[:4], one) for one in gone + come).items():
            if term and not (self._old.mentions(term) and self._new.mentions(term)):
                continue
            if term and predicate == OWL.equivalentClass and self._new.prefixes.shorten(term) in shown:
                continue
            removed, added = (joined([one.words for one in group if one in side]) for side in (gone, come))
            words = (
                f"Changed {removed} to {added}."
                if removed and added
                else f"{'Added' if added else 'Removed'}: {added or removed}."
            )
            yield UnwitnessedChange([subject], f"Changed: {added}." if added == removed else words, reason)
