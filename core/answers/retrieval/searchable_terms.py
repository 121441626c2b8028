"""The things of a graph that a question can name: classes, properties, individuals and short values."""

import re
from collections import Counter
from functools import cached_property

from ...ontology import Ontology
from ...ontology.annotation_properties import is_naming
from ...ontology.declarations import (
    is_own_term,
    shape_classes,
    shape_properties,
)
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri, is_literal, local_name, text, words
from ...rdf.traversal import reachable
from ...rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS
from ...text.tokens import LETTERS, runs, split_identifier
from .hits import Kind

LONGEST_VALUE, LONGEST_NAME = 100, 300
_NOT_INDIVIDUALS = (OWL.Ontology, RDFS.Datatype, SH.NodeShape, SH.PropertyShape)


class SearchableTerms:
    """The searchable terms of the asserted triples. No order in it depends on the hash seed."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.ontology = ontology = Ontology(graph)
        with_domain = (s for p in ontology.end_predicates["domain"] for s, _ in graph.pairs(p) if is_own_term(s))
        classes = ontology.classes | shape_classes(graph)
        properties = ontology.properties.union(shape_properties(graph), with_domain)
        self.terms: dict[Term, Kind] = dict.fromkeys(sorted(classes - properties), "class")
        self.terms.update((term, "property") for term in sorted(properties))

    @cached_property
    def individuals(self) -> dict[Term, int]:
        """Each with the number of triples that point at it."""
        graph = self.graph
        others = {term for kind in _NOT_INDIVIDUALS for term in graph.subjects(RDF.type, kind)}.union(self.terms)
        described = [s for s in graph.all_subjects() if is_own_term(s) and s not in others]
        pointed = Counter(
            o for s in described for p, values in graph.about(s).items() if is_own_term(p) for o in values
        )
        pointed.update(o for _, o in graph.pairs(OWL.hasValue))
        named = {*described, *filter(is_own_term, pointed)} - others - self.ontology.text_nodes
        return {term: pointed[term] for term in sorted(named)}

    @cached_property
    def uses(self) -> Counter[Term]:
        """For a class, its individuals and those of the classes below it. For a property, its triples in the data."""
        graph, uses = self.graph, Counter[Term]()
        for s in graph.all_subjects():
            if s in self.individuals or not is_iri(s):
                for p, values in graph.about(s).items():
                    uses.update(list(values) if p == RDF.type else {p: len(values)})
        for cls, count in list(uses.items()):
            uses.update(dict.fromkeys(reachable([cls], self.parents)[1:], count))
        return uses

    @cached_property
    def values(self) -> dict[Term, list[Term]]:
        """The short literals of individuals, each with the properties that have it."""
        found: dict[Term, dict[Term, None]] = {}
        for s in self.individuals:
            for p, values in self.graph.about(s).items():
                for value in values if p in self.terms else ():
                    if is_literal(value) and len(text(value)) <= LONGEST_VALUE:
                        found.setdefault(value, {})[p] = None
        return {value: list(properties) for value, properties in found.items()}

    def words(self) -> frozenset[str]:
        found: set[str] = set()
        for term in {term for triple in self.graph for term in triple}:
            if is_iri(term):
                found.update(runs(f"{local_name(term)} {words(term)}".casefold()))
            elif is_literal(term) and len(written := text(term)) <= LONGEST_VALUE:
                found.update(runs(f"{written} {split_identifier(written)}".casefold()))
        long_names = (o for p in filter(is_naming, self.graph.all_predicates()) for _, o in self.graph.pairs(p))
        return frozenset(found.union(*(runs(text(o).casefold()) for o in long_names if len(o) > LONGEST_VALUE)))

    def term_words(self) -> frozenset[str]:
        """The words in the names of classes and properties."""
        names = (f"{local_name(term)} {words(term)} {self.label(term)}" for term in self.terms)
        return frozenset(word for name in names for word in runs(name.casefold()))

    def name_words(self) -> frozenset[str]:
        """The words in the names of individuals, but for a name such as "Pump 1", which only counts its class."""
        graph, found = self.graph, set[str]()
        naming = {p for p in graph.all_predicates() if is_naming(p) or "name" in local_name(p).lower()}
        for term in (s for s in graph.all_subjects() if s in self.individuals or not is_iri(s)):
            about = graph.about(term)
            names = [text(o) for p in naming.intersection(about) for o in about[p] if is_literal(o)]
            for name in names or ([words(term)] if is_iri(term) else []):
                spelt = runs(name.casefold(), LETTERS)
                if not (re.search(r"\d", name) and " ".join(spelt) in self._class_names(term)):
                    found.update(spelt)
        return frozenset(found)

    def _class_names(self, individual: Term) -> set[str]:
        classes = self.graph.objects(individual, RDF.type)
        return {name.casefold() for cls in classes if is_iri(cls) for name in (words(cls), self.label(cls))}

    def kind(self, term: Term) -> Kind:
        return self.terms.get(term, "individual")

    def label(self, term: Term) -> str:
        return self.ontology.display_name(term)

    def names(self, term: Term) -> list[str]:
        """Labels, synonyms and notations in every language, and then the local name."""
        notations = map(text, filter(is_literal, self.graph.objects(term, SKOS.notation)))
        written = (*(name.text for name in self.ontology.names(term)), *notations, words(term))
        return list(dict.fromkeys(name[:LONGEST_NAME] for name in written if name))

    def parents(self, term: Term) -> list[Term]:
        return [parent for parent in self.ontology.parents(term) if parent in self.terms]

    def types(self, individual: Term) -> list[Term]:
        return [cls for cls in self.graph.objects(individual, RDF.type) if cls in self.terms]
