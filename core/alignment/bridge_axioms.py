"""Matches as OWL or SKOS axioms, in a draft that an agent can edit, validate and query."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.parse import parse
from ..rdf.terms import Term, Triple, is_blank
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF, SKOS
from ..shapes.draft_graph import DraftGraph, named
from ..shapes.validator import Validator
from ..shapes.verdict import Verdict
from ..store import Fact, Store, canonical
from ..store.change import Change
from ..store.unchecked import unchecked_store
from .conflicts import validate
from .duplicates import are_duplicates
from .entities import EntitySet, Pair
from .matching import Candidate
from .merged_hierarchy import MergedHierarchy
from .outputs import Sides
from .relations import EXACT, axiom_of

_LINKS = (OWL.equivalentClass, OWL.equivalentProperty, SKOS.exactMatch)
_SHAPES = "@prefix sh: <http://www.w3.org/ns/shacl#> ." + "".join(
    f"<urn:owlsmith:OneTarget> sh:targetSubjectsOf {link} ; sh:property [ sh:path {link} ; sh:maxCount 1 ] ."
    f"<urn:owlsmith:OneSource> sh:targetObjectsOf {link} ;"
    f" sh:property [ sh:path [ sh:inversePath {link} ] ; sh:maxCount 1 ] ."
    for link in _LINKS
)
# Up to this size an agent queries both ontologies whole, and beyond it the terms around its pairs.
WHOLE_TRIPLES = 10_000
_NEIGHBOURS, _MOST_TERMS = 40, 600


def axiom(source: EntitySet, target: EntitySet, one: Term, other: Term, relation: str = EXACT) -> Triple:
    """The triple that states a match, for the kinds of its terms."""
    return axiom_of(one, relation, other, (source.with_individuals[one].kind, target.with_individuals[other].kind))


class BridgeAxioms(DraftGraph):
    def __init__(self, sides: Sides, pairs: Iterable[Pair], focus: Sequence[Term] = ()) -> None:
        """`focus` are the terms that an agent is investigating."""
        self.sides, self.focus = sides, focus
        axioms = (axiom(sides.source, sides.target, one, other) for one, other in pairs if one != other)
        super().__init__(Graph(axioms), sides.prefixes)
        self._store: Store | None = None

    def change(self, removed: Sequence[Triple], added: Sequence[Triple]) -> tuple[int, int]:
        source, target = self.sides.source, self.sides.target
        for s, p, o in added:
            if s not in source.entities or o not in target.entities or axiom(source, target, s, o)[1] != p:
                raise InputError(f"nothing was changed: {' '.join(map(self.shown, (s, p, o)))} is not a match.")
        gone = [triple for triple in removed if triple in self.data]
        for triple in gone:
            self.data.discard(*triple)
        self._store = None
        return len(gone), sum(self.data.add(*triple) for triple in added)

    def problems(self) -> list[str]:
        """The conflicts among the draft's matches: rivals, subclass cycles and breaches of disjointness."""
        matches = (Candidate(s, o, 0.5 if s in self.focus else 1.0, False, ()) for s, _, o in self.data)
        return [found.explanation for found in validate(matches, self.sides.source, self.sides.target).conflicts]

    def validate(self) -> Verdict:
        """Check that no term has two counterparts. Duplicates count as one."""
        source, target, counted, first_target, first_source = self.sides.source, self.sides.target, Graph(), {}, {}
        for s, p, o in self.data:
            one, other = first_source.setdefault(o, s), first_target.setdefault(s, o)
            if not ((one != s and are_duplicates(source, one, s)) or (other != o and are_duplicates(target, other, o))):
                counted.add(s, p, o)
        return self._validator.screen(counted)

    @cached_property
    def _validator(self) -> Validator:
        return Validator(parse(_SHAPES, "matches").graph, prefixes=self.prefixes)

    @property
    def is_whole(self) -> bool:
        return sum(len(document.graph) for document in self.sides.documents) <= WHOLE_TRIPLES

    def store(self) -> Store:
        """The ontologies and the draft's matches, each fact with its source."""
        if self._store is None:
            shown = None if self.is_whole else self._around_focus()
            facts = [
                Fact(named(s), p, named(o), source=f"<urn:owlsmith:{side}>", by="file")
                for side, loaded in zip(("source", "target"), self.sides.loaded, strict=True)
                for document in loaded.documents
                for s, p, o in (document.graph if shown is None else _descriptions(document.graph, shown))
                if all(map(canonical, (s, p, o)))
            ]
            for s, p, o in self.data:
                if shown is None or s in shown or o in shown:
                    facts.append(Fact(s, p, o, source="<urn:owlsmith:draft>", by="rule"))
            self._store = unchecked_store(Change(facts, prefixes=self.namespaces))
        return self._store

    def _around_focus(self) -> dict[Term, None]:
        """The terms in focus, some that mention them, and the nearest of those above them in the merge."""
        near = [*self.focus]
        for graph in (document.graph for document in self.sides.documents):
            for term in self.focus:
                users = (s for p in graph.all_predicates() for s in graph.subjects(p, term) if not is_blank(s))
                near += [*users][:_NEIGHBOURS]
                near += (o for _, p, o in _descriptions(graph, [term]) if p != RDF.type and graph.about(o))
        merged = MergedHierarchy(self.sides.source, self.sides.target, ((s, EXACT, o) for s, _, o in self.data))
        return dict.fromkeys(reachable(near, merged.parents)[:_MOST_TERMS])


def _descriptions(graph: Graph, terms: Iterable[Term]) -> list[Triple]:
    nodes = reachable(terms, lambda node: (o for _, _, o in graph.triples(node) if is_blank(o)))
    return [triple for node in nodes for triple in graph.triples(node)]
