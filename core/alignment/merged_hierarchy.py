"""The class hierarchies of two ontologies, joined by their matches, and what a further parent would do to it."""

from collections.abc import Iterable, Sequence

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from .entities import EntitySet, label_in_either
from .relations import upward_links
from .rulings import Key


class MergedHierarchy:
    def __init__(self, source: EntitySet, target: EntitySet, matches: Iterable[Key]) -> None:
        self._source, self._target = source, target
        across = (link for match in matches for link in upward_links(*match))
        self._parents = grouped((*source.subsumptions, *target.subsumptions, *across))
        disjoint = enumerate((*source.disjoint, *target.disjoint))
        self._groups = grouped((term, number) for number, group in disjoint for term in group)

    def parents(self, term: Term) -> Sequence[Term]:
        return self._parents.get(term, ())

    def is_under(self, narrower: Term, broader: Term) -> bool:
        return broader in reachable(self.parents(narrower), self.parents)

    def harm(self, term: Term, parent: Term) -> str | None:
        """Why a term must not get this parent: it would close a cycle, or be under two disjoint classes."""
        if self.is_under(parent, term):
            return f"the merge puts '{self._label(parent)}' under '{self._label(term)}'"
        held = grouped((group, one) for one in reachable([term], self.parents) for group in self._groups.get(one, ()))
        for other in reachable([parent], self.parents):
            for one in (one for group in self._groups.get(other, ()) for one in held.get(group, ()) if one != other):
                both = f"'{self._label(one)}' and '{self._label(other)}'"
                return f"after the merge it would be under both {both}, which are disjoint"
        return None

    def _label(self, term: Term) -> str:
        return label_in_either(self._source, self._target, term)
