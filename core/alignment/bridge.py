"""The draft in which matches become axioms, and the part of the merged hierarchy that proposals are checked in."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations

from ..agents.pad import Pad
from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.parse import parse
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import OWL, RDFS, SKOS
from ..shapes.validator import Validator
from ..shapes.verdict import Verdict
from ..store import Fact, Store
from .ontology import Ontology, grouped, reached
from .phrases import can_match

_LINKS = (OWL.equivalentClass, OWL.equivalentProperty, SKOS.exactMatch)
_SHAPES = "@prefix sh: <http://www.w3.org/ns/shacl#> ." + "".join(
    f"<urn:owlsmith:OneTarget> sh:targetSubjectsOf {link} ; sh:property [ sh:path {link} ; sh:maxCount 1 ] ."
    f"<urn:owlsmith:OneSource> sh:targetObjectsOf {link} ;"
    f" sh:property [ sh:path [ sh:inversePath {link} ] ; sh:maxCount 1 ] ."
    for link in _LINKS
)


def axiom(source: Ontology, target: Ontology, one: Term, other: Term) -> Triple:
    """OWL's equivalences hold only between two classes, or two properties that are not of different kinds."""
    kinds = source.entities[one].kind, target.entities[other].kind
    if "concept" in kinds or not can_match(*kinds):
        return one, SKOS.exactMatch, other
    return one, OWL.equivalentClass if "class" in kinds else OWL.equivalentProperty, other


class Bridge(Pad):
    def __init__(
        self, source: Ontology, target: Ontology, prefixes: Mapping[str, str], axioms: Iterable[Triple] = ()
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

    def bring_into_store(self, terms: Iterable[Term]) -> None:
        """All that is above these terms once the ontologies are merged. The closure of the rest would be wasted."""
        facts = []
        for side, ontology in (("source", self.source), ("target", self.target)):
            origin = f"<urn:owlsmith:{side}>"
            facts += (Fact(a, RDFS.subClassOf, b, source=origin, by="file") for a, b in ontology.subsumptions)
        pairs = (pair for s, _, o in self.data for pair in ((s, o), (o, s)))
        facts += (Fact(a, RDFS.subClassOf, b, source="<urn:owlsmith:matches>", by="rule") for a, b in pairs)
        upward = grouped((fact.subject, fact) for fact in facts)
        above = dict.fromkeys(reached(terms, lambda term: (fact.object for fact in upward.get(term, ()))))
        facts = [fact for term in above for fact in upward.get(term, ())]
        for side, ontology in (("source", self.source), ("target", self.target)):
            groups = ([term for term in group if term in above] for group in ontology.disjoint)
            pairs = (pair for group in groups for pair in combinations(group, 2))
            facts += (Fact(a, OWL.disjointWith, b, source=f"<urn:owlsmith:{side}>", by="file") for a, b in pairs)
        self._store.add(facts)
