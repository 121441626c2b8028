"""Check that a proposed subClassOf or part_of edge is new, acyclic and free of disjointness conflicts."""

from collections.abc import Iterable

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from .entities import EntitySet


class EdgeChecks:
    def __init__(self, ontology: EntitySet) -> None:
        self._parents = grouped(ontology.subsumptions)
        self._children = grouped((parent, child) for child, parent in ontology.subsumptions)
        self._wholes = {iri: list(entity.wholes) for iri, entity in ontology.entities.items() if entity.wholes}
        self._disjoint = grouped((term, number) for number, group in enumerate(ontology.disjoint) for term in group)

    def add(self, subject: Term, object: Term, *, part: bool) -> None:
        (self._wholes if part else self._parents).setdefault(subject, []).append(object)
        if not part:
            self._children.setdefault(object, []).append(subject)

    def allows(self, subject: Term, object: Term, *, part: bool) -> bool:
        """Whether the edge is not yet entailed, closes no cycle and puts no class under two disjoint classes."""
        if subject in reachable([object], self._above) or self._entails(subject, object, part=part):
            return False
        if part or not self._disjoint or not (sides := self._sides([object])):
            return True
        own = self._sides(reachable([subject], lambda term: self._children.get(term, ())))
        return all(len({*members, *own.get(group, ())}) == 1 for group, members in sides.items())

    def _entails(self, subject: Term, object: Term, *, part: bool) -> bool:
        kinds = self._kinds([subject])
        if not part:
            return object in kinds
        return object in reachable((whole for kind in kinds for whole in self._wholes.get(kind, ())), self._above)

    def _sides(self, terms: Iterable[Term]) -> dict[int, list[Term]]:
        """For each group of disjoint classes, the members that these terms fall under."""
        return grouped((group, term) for term in self._kinds(terms) for group in self._disjoint.get(term, ()))

    def _kinds(self, terms: Iterable[Term]) -> list[Term]:
        return reachable(terms, lambda term: self._parents.get(term, ()))

    def _above(self, term: Term) -> Iterable[Term]:
        return *self._parents.get(term, ()), *self._wholes.get(term, ())
