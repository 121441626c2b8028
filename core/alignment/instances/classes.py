"""Whether the classes of two individuals let them be the same, by the matches between the two ontologies."""

from collections.abc import Iterable, Sequence
from functools import cache

from ...rdf.terms import Term
from ...rdf.traversal import grouped, reachable
from ..relations import BROAD, NARROW
from ..rulings import Key
from .individuals import Individuals

# In log-odds, for a pair whose classes are not known to have anything in common.
_UNKNOWN, _UNLIKE = -0.5, -2.0
# Each is of a class that the other side has too, and has not put the other in. Only a key outweighs that.
APART = -5.0


class ClassFit:
    def __init__(self, sides: Sequence[Individuals], matches: Iterable[Key]) -> None:
        matches = [*matches]
        up = [(a, b) for a, relation, b in matches if relation != NARROW]
        up += [(b, a) for a, relation, b in matches if relation != BROAD]
        self._sides, self._across = sides, grouped(up)
        self.above, self.weight = cache(self._above), cache(self._weight)
        used = [{c for one in side.by_iri.values() for c in self.above(one.classes)} for side in sides]
        self._shared = used[0] & used[1]

    def _above(self, classes: tuple[Term, ...]) -> frozenset[Term]:
        """The classes, and all that are above them in the merge."""

        def parents(cls: Term) -> list[Term]:
            told = (parent for side in self._sides for parent in side.model.named(side.model.links_up.get(cls, ())))
            return [*told, *self._across.get(cls, ())]

        return frozenset(reachable(classes, parents))

    def _weight(self, own: tuple[Term, ...], theirs: tuple[Term, ...]) -> float | None:
        """Evidence from the classes, or None if they rule the pair out."""
        first, second = self.above(own), self.above(theirs)
        groups = (group for side in self._sides for cls in first for group in side.model.disjoint.get(cls, ()))
        if any(
            first.intersection(group.members) - second and second.intersection(group.members) - first
            for group in groups
        ):
            return None
        if first & second:
            return 0.0
        known = [bool(classes & self._shared) for classes in (first, second)]
        if all(known):
            return APART
        return _UNLIKE if any(known) and own and theirs else _UNKNOWN
