"""The individuals of one side, each with its classes, names and values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from urllib.parse import unquote

from ...ontology import Ontology
from ...ontology.annotation_properties import NAMING
from ...ontology.declarations import term_kinds, used_classes, used_properties
from ...rdf.document import Document, Loaded
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_blank, is_iri, is_literal, literal, local_name, text, words
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS, is_built_in
from ...text.tokens import compact
from .values import Value, codes_in, text_value, value_of

# These stand where a property would: for all names, for the model numbers and the like in them, and for the IRIs that
# an individual is said to be the same as.
NAME, NAME_CODE, SAME = "name", "name's code", "same as"

_GIVEN = ("givenname", "firstname", "forename")
_FAMILY = ("familyname", "lastname", "surname")
_OTHER_NAMES = ("fullname", "displayname", "legalname", "fn")
_LINKS_TO_SAME = (OWL.sameAs, SKOS.exactMatch)
_NO_INDIVIDUALS = (
    OWL.Ontology,
    OWL.AnnotationProperty,
    RDFS.Datatype,
    SKOS.ConceptScheme,
    SH.NodeShape,
    SH.PropertyShape,
)
_MOST_VALUES = 30  # of one property of one individual


@dataclass(frozen=True, slots=True)
class Individual:
    iri: Term
    label: str
    classes: tuple[Term, ...]  # the narrowest
    values: dict[str, list[Value]]  # by property, with those of the nameless nodes that it links to


def spelling(predicate: Term) -> str:
    """The local name of a property without case, separators or a leading "has"."""
    return compact(words(predicate).removeprefix("has ")) if is_iri(predicate) else predicate


def _year_of(value: Term) -> Term:
    """Exports pad a year to its first of January, which would then clash with the full date."""
    return literal(found[1]) if (found := re.match(r'"(\d{4})-01-01', value)) else value


def with_used_terms(loaded: Loaded) -> Loaded:
    """Data often declares none of its terms. Their use entails these declarations, which let them be matched."""
    graph = loaded.merged()
    known = {*term_kinds(graph), *graph.subjects(RDF.type, OWL.AnnotationProperty)}
    individuals = Individuals(loaded).iris
    classes = {cls for term in individuals for cls in graph.objects(term, RDF.type)} & used_classes(graph)
    unused = {p for term in (*known, *graph.subjects(RDF.type, OWL.Ontology)) for p in graph.about(term)}
    unused -= {p for term in individuals for p in graph.about(term)}
    declared = [(term, RDF.type, RDFS.Class) for term in sorted(classes - known)]
    declared += [(term, RDF.type, RDF.Property) for term in sorted(used_properties(graph) - known - unused)]
    more = (Document("the terms that its data uses", Graph(declared)),) if declared else ()
    # Where the files have no terms of their own, those of their imports are the ones to be matched.
    if loaded.imports and not any(term_kinds(root.graph) for root in loaded.roots):
        return replace(loaded, imports=(*loaded.imports, *more))
    return replace(loaded, roots=(*loaded.roots, *more))


class Individuals:
    """The named subjects of the side's own files that are no class, property or concept."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self.graph = loaded.roots[0].graph if len(loaded.documents) == 1 else loaded.merged()
        self.model = Ontology(self.graph)
        self._value, self._names = cache(value_of), cache(self._read_names)
        self._spelling = cache(spelling)

    @cached_property
    def iris(self) -> list[Term]:
        graph, model = self.graph, self.model
        others = {*term_kinds(graph), *model.classes, *model.properties, *model.text_nodes}
        others.update(term for cls in _NO_INDIVIDUALS for term in graph.subjects(RDF.type, cls))
        own = {s for root in self._loaded.roots for s in root.graph.all_subjects() if is_iri(s) and not is_built_in(s)}
        return sorted(own - others - used_classes(graph) - {*graph.all_predicates()})

    @cached_property
    def by_iri(self) -> dict[Term, Individual]:
        types = cache(lambda told: tuple(sorted(self.model.most_specific(c for c in told if self._is_class(c)))))
        return {
            term: Individual(
                term, self.label(term), types(tuple(self.graph.objects(term, RDF.type))), self._values(term)
            )
            for term in self.iris
        }

    @cached_property
    def holders(self) -> dict[str, list[Individual]]:
        """Those that have each property."""
        return grouped((p, one) for one in self.by_iri.values() for p in one.values)

    def label(self, term: Term) -> str:
        return next(iter(self._names(term)), "") or unquote(local_name(term))

    def is_naming(self, predicate: Term) -> bool:
        """Whether a property gives a name, or a part of one."""
        return (
            self.model.use_of(predicate) in NAMING[:3] or self._spelling(predicate) in _GIVEN + _FAMILY + _OTHER_NAMES
        )

    @staticmethod
    def _is_class(term: Term) -> bool:
        return is_iri(term) and not is_built_in(term)

    def _read_names(self, node: Term) -> list[str]:
        texts = grouped(
            (self._spelling(p), text(value))
            for p, values in self.graph.about(node).items()
            for value in values
            if is_literal(value) and text(value).strip()
        )
        names = [one.text for one in self.model.annotations(node, NAMING[:3])]
        names += (name for key in _OTHER_NAMES for name in texts.get(key, ()))
        parts = [part for key in _GIVEN + _FAMILY for part in texts.get(key, ())]
        # A title is a name only where there is no other: a person's is "Dr".
        return [*dict.fromkeys(names + ([" ".join(parts)] if parts else []))] or texts.get("title", [])

    def _values(self, term: Term) -> dict[str, list[Value]]:
        local = words(term)
        # As an ontology editor names an individual, and unlike "#me" or "item7".
        is_name = local.replace(" ", "").isalpha() and (" " in local or local_name(term)[:1].isupper())
        names = self._names(term) or ([local] if is_name else [])
        found: list[tuple[str, Value | None]] = [(NAME, text_value(name)) for name in names]
        found += [(NAME_CODE, code) for _, name in found if name for code in codes_in(name)]
        same = (o for link in _LINKS_TO_SAME for o in self.graph.objects(term, link) if is_iri(o))
        found += ((SAME, Value("code", other, (), text(other))) for other in same)
        found += self._statements(term, term, depth=2)
        values = grouped(dict.fromkeys((p, value) for p, value in found if value))
        return {p: sorted(own)[:_MOST_VALUES] for p, own in sorted(values.items())}

    def _statements(self, node: Term, owner: Term, depth: int) -> Iterator[tuple[Term, Value | None]]:
        """A linked node stands for its name and its IRI. One with no name, such as an address, adds its own values."""
        graph, classes = self.graph, {*self.graph.objects(owner, RDF.type)}
        for p, values in graph.about(node).items():
            is_passed = (is_built_in(p) and p != RDFS.comment) or p in _LINKS_TO_SAME or self.is_naming(p)
            if is_passed or (node != owner and p in graph.about(owner)):
                continue
            for value in values:
                if is_literal(value):
                    if text(value) not in self._names(node):
                        yield p, self._value(_year_of(value) if "year" in self._spelling(p) else value)
                    continue
                if not is_blank(value):
                    yield p, self._value(value)
                if names := self._names(value):
                    yield p, text_value(names[0])
                elif depth and classes.isdisjoint(graph.objects(value, RDF.type)):
                    yield from self._statements(value, owner, depth - 1)
