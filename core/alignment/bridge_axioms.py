"""Matches as OWL or SKOS axioms, in a draft graph that the validation tools edit and query."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.parse import parse
from ..rdf.terms import Term, Triple
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import OWL, RDFS, SKOS
from ..shapes.draft_graph import DraftGraph
from ..shapes.validator import Validator
from ..shapes.verdict import Verdict
from ..store import Fact, Store
from .entities import EntitySet
from .phrases import can_match

_LINKS = (OWL.equivalentClass, OWL.equivalentProperty, SKOS.exactMatch)
_SHAPES = "@prefix sh: <http://www.w3.org/ns/shacl#> ." + "".join(
    f"<urn:owlsmith:OneTarget> sh:targetSubjectsOf {link} ; sh:property [ sh:path {link} ; sh:maxCount 1 ] ."
    f"<urn:owlsmith:OneSource> sh:targetObjectsOf {link} ;"
    f" sh:property [ sh:path [ sh:inversePath {link} ] ; sh:maxCount 1 ] ."
    for link in _LINKS
)


def axiom(source: EntitySet, target: EntitySet, one: Term, other: Term) -> Triple:
    """The triple that states a match: an OWL equivalence if both terms are of one kind, or else skos:exactMatch."""
    kinds = source.entities[one].kind, target.entities[other].kind
    if "concept" in kinds or not can_match(*kinds):
        return one, SKOS.exactMatch, other
    return one, OWL.equivalentClass if "class" in kinds else OWL.equivalentProperty, other


class BridgeAxioms(DraftGraph):
    def __init__(
        self, source: EntitySet, target: EntitySet, prefixes: Mapping[str, str], axioms: Iterable[Triple] = ()
    ) -> None:
        super().__init__(Graph(axioms), prefixes)
        self.source, self.target = source, target
        self._store = Store(prefixes=self.namespaces)

    def change(self, removed: Sequence[Triple], added: Sequence[Triple]) -> tuple[int, int]:
        for s, p, o in added:
            is_match = s in self.source.entities and o in self.target.entities
            if not is_match or axiom(self.source, self.target, s, o)[1] != p:
                raise InputError(f"nothing was changed: {' '.join(map(self.shown, (s, p, o)))} is not a match.")
        gone = [triple for triple in removed if triple in self.data]
        for triple in gone:
            self.data.discard(*triple)
        return len(gone), sum(self.data.add(*triple) for triple in added)

    def problems(self) -> list[str]:
        """Conflicts are expected until the last one is removed, so the draft is validated once, at the end."""
        return []

    def validate(self) -> Verdict:
        return self._validator.screen(self.data)

    @cached_property
    def _validator(self) -> Validator:
        return Validator(parse(_SHAPES, "matches").graph, prefixes=self.prefixes)

    def store(self) -> Store:
        return self._store

    def fill_store(self, terms: Iterable[Term]) -> None:
        """Replace the store's facts by the merged hierarchy among these terms and the disjoint classes above them.

        The classes in between are left out, since the closure of a deep hierarchy grows with the square of its depth.
        """
        terms, upward = list(terms), self._upward
        above = set(reachable(terms, lambda term: upward.get(term, ())))
        groups = ([term for term in group if term in above] for group in (*self.source.disjoint, *self.target.disjoint))
        disjoint = [pair for group in groups for pair in combinations(group, 2)]
        shown = dict.fromkeys((*terms, *(term for pair in disjoint for term in pair)))

        def nearest(term: Term) -> list[Term]:
            found = reachable(upward.get(term, ()), lambda high: () if high in shown else upward.get(high, ()))
            return [high for high in found if high in shown and high != term]

        facts = [(low, RDFS.subClassOf, high) for low in shown for high in nearest(low)]
        facts += ((one, OWL.disjointWith, other) for one, other in disjoint)
        self._store = Store(prefixes=self.namespaces)
        self._store.add([Fact(*triple, source="<urn:owlsmith:merge>", by="rule") for triple in facts])

    @cached_property
    def _upward(self) -> dict[Term, list[Term]]:
        matches = (pair for s, _, o in self.data for pair in ((s, o), (o, s)))
        return grouped((*self.source.subsumptions, *self.target.subsumptions, *matches))
