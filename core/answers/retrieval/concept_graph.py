"""Classes and properties as a hypergraph: what the axioms relate, and what the data uses together."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from ...rdf.graph import Graph
from ...rdf.terms import Term, is_blank, is_literal
from ...rdf.traversal import reachable
from ...rdf.vocabulary import OWL, RDF, RDFS, SH
from .searchable_terms import SearchableTerms

Relation = Literal["parent", "equivalent", "inverse", "domain", "range", "restriction", "subject", "object"]

_NAMED_LINKS: dict[Term, Relation] = {
    RDFS.subClassOf: "parent",
    RDFS.subPropertyOf: "parent",
    OWL.equivalentClass: "equivalent",
    OWL.equivalentProperty: "equivalent",
    OWL.inverseOf: "inverse",
}
_MOST_MEMBERS, _MOST_STEPS, _MOST_VISITS = 12, 4, 400


class Hyperedge(NamedTuple):
    """A restriction joins its class, its property and its fillers. ``subject`` and ``object`` come from the data."""

    relation: Relation
    members: tuple[Term, ...]


class ConceptGraph:
    def __init__(self, searchable: SearchableTerms) -> None:
        self._searchable = searchable
        # For each property, how many of its triples have a subject, or an object, of each class.
        self.subjects: dict[Term, Counter[Term]] = {}
        self.objects: dict[Term, Counter[Term]] = {}
        self._observe()
        self.edges = list(dict.fromkeys(edge for edge in self._edges() if len(set(edge.members)) > 1))
        self.neighbours: dict[Term, dict[Term, None]] = {term: {} for term in searchable.terms}
        for edge in self.edges:
            owner, *others = edge.members
            # A long enumeration relates each member to its owner, and not to each of the others.
            for a in edge.members if len(others) < _MOST_MEMBERS else (owner,):
                for b in others:
                    if a != b:
                        self.neighbours[a][b] = self.neighbours[b][a] = None

    def routes(self, start: Term, weights: Mapping[Term, float]) -> dict[Term, tuple[Term, ...]]:
        """The terms on the best short way to each near term. A way avoids hubs, and terms of little weight."""
        found: dict[Term, tuple[Term, ...]] = {}
        queue: list[tuple[float, Term, tuple[Term, ...]]] = [(0, start, ())]
        while queue and len(found) < _MOST_VISITS:
            cost, term, way = heapq.heappop(queue)
            if term not in found:
                found[term] = way[1:]
                for other in self.neighbours[term] if len(way) < _MOST_STEPS else ():
                    if other not in found:
                        step = (1 + math.log(len(self.neighbours[other])) / 10) / weights[other]
                        heapq.heappush(queue, (cost + step, other, (*way, term)))
        return found

    def _observe(self) -> None:
        searchable, graph = self._searchable, self._searchable.graph
        types = {s: found for s in graph.all_subjects() if s not in searchable.terms and (found := searchable.types(s))}
        for s in graph.all_subjects():
            for p, values in graph.about(s).items() if s not in searchable.terms else ():
                if p in searchable.terms:
                    if p not in self.subjects:
                        self.subjects[p], self.objects[p] = Counter(), Counter()
                    for cls in types.get(s, ()):
                        self.subjects[p][cls] += len(values)
                    for value in values:
                        for cls in types.get(value, ()):
                            self.objects[p][cls] += 1

    def _edges(self) -> Iterator[Hyperedge]:
        searchable, graph = self._searchable, self._searchable.graph
        for term, kind in searchable.terms.items():
            for predicate, relation in _NAMED_LINKS.items():
                for other in graph.objects(term, predicate):
                    yield Hyperedge("restriction" if is_blank(other) else relation, (term, *self._terms_in(other)))
            for operator in (OWL.unionOf, OWL.intersectionOf, OWL.disjointUnionOf, OWL.propertyChainAxiom):
                for head in graph.objects(term, operator):
                    yield Hyperedge("restriction", (term, *self._terms_in(head)))
            if kind == "property":
                domains, ranges = searchable.ontology.domains(term), searchable.ontology.ranges(term)
                yield from (Hyperedge("domain", (term, cls)) for end in domains for cls in self._terms_in(end))
                yield from (Hyperedge("range", (term, cls)) for end in ranges for cls in self._terms_in(end))
                yield from (Hyperedge("subject", (term, cls)) for cls in self.subjects.get(term, ()))
                yield from (Hyperedge("object", (term, cls)) for cls in self.objects.get(term, ()))
            for shape in (term, *graph.subjects(SH.targetClass, term)):
                for part in graph.objects(shape, SH.property):
                    said = (o for p in (SH.path, SH["class"]) for o in graph.objects(part, p))
                    yield Hyperedge("restriction", (term, *(t for o in said for t in self._terms_in(o))))

    def _terms_in(self, expression: Term) -> list[Term]:
        return [term for term in mentioned(self._searchable.graph, expression) if term in self._searchable.terms]


def mentioned(graph: Graph, expression: Term) -> list[Term]:
    """The IRIs in an expression or a list, however deep. An IRI mentions itself."""

    def parts(node: Term) -> list[Term]:
        return [o for _, p, o in graph.triples(node) if p != RDF.type and not is_literal(o)] if is_blank(node) else []

    return [node for node in reachable([expression], parts) if not is_blank(node)]
