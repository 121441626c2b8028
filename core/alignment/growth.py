"""Which edges can be added to an ontology, given those added before."""

from collections.abc import Iterable

from ..rdf.terms import Term
from .ontology import Ontology, grouped, reached


class Growth:
    def __init__(self, *ontologies: Ontology) -> None:
        entities = [entity for ontology in ontologies for entity in ontology.entities.values()]
        pairs = [(entity.iri, parent) for entity in entities for parent in entity.parents]
        pairs += [link for ontology in ontologies for link in ontology.links]
        groups = [group for ontology in ontologies for group in ontology.disjoint]
        self._parents = grouped(pairs)
        self._children = grouped((parent, child) for child, parent in pairs)
        self._wholes = {entity.iri: list(entity.wholes) for entity in entities if entity.wholes}
        self._disjoint = grouped((term, number) for number, group in enumerate(groups) for term in group)

    def add(self, subject: Term, object: Term, *, part: bool) -> None:
        (self._wholes if part else self._parents).setdefault(subject, []).append(object)
        if not part:
            self._children.setdefault(object, []).append(subject)

    def allows(self, subject: Term, object: Term, *, part: bool) -> bool:
        """The edge is news, closes no cycle and puts no class under two disjoint classes."""
        if subject in reached([object], self._above) or self.entails(subject, object, part=part):
            return False
        if part or not (sides := self.sides([object])):
            return True
        return not clash(sides, self.sides(self.below([subject])))

    def entails(self, subject: Term, object: Term, *, part: bool) -> bool:
        kinds = self.above([subject])
        if not part:
            return object in kinds
        return object in reached((whole for kind in kinds for whole in self._wholes.get(kind, ())), self._above)

    def above(self, terms: Iterable[Term]) -> list[Term]:
        return reached(terms, lambda term: self._parents.get(term, ()))

    def below(self, terms: Iterable[Term]) -> list[Term]:
        return reached(terms, lambda term: self._children.get(term, ()))

    def sides(self, terms: Iterable[Term]) -> dict[int, list[Term]]:
        """For each group of disjoint classes, the members that these terms fall under."""
        if not self._disjoint:
            return {}
        return grouped((group, term) for term in self.above(terms) for group in self._disjoint.get(term, ()))

    def _above(self, term: Term) -> Iterable[Term]:
        return *self._parents.get(term, ()), *self._wholes.get(term, ())


def clash(one: dict[int, list[Term]], other: dict[int, list[Term]]) -> bool:
    """Whether joining the first to the second brings two members of a group together."""
    return any(len({*members, *other.get(group, ())}) > 1 for group, members in one.items())
