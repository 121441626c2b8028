"""The pairs of terms that one predicate links, for work on whole sets of nodes at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain, compress

from .terms import Term
from .traversal import grouped

# Below this share of the pairs, it is quicker to look nodes up than to read every pair.
_LOOKED_UP = 1 / 8
_SHORT = 8  # values of one node


class Relation:
    """Distinct pairs, as two parallel lists. Each index is made when it is first needed, and nothing may be changed.

    >>> knows = Relation.of([("<ada>", "<bo>"), ("<ada>", "<cy>"), ("<bo>", "<cy>")])
    >>> knows.having(knows.values, 2), knows.restricted({"<bo>"}).values
    ({'<ada>'}, {'<cy>'})
    """

    def __init__(self, starts: Sequence[Term] = (), ends: Sequence[Term] = ()) -> None:
        self.starts, self.ends = starts, ends

    @classmethod
    def of(cls, pairs: Iterable[tuple[Term, Term]]) -> "Relation":
        """Each of the pairs once, in their order."""
        terms = list(chain.from_iterable(dict.fromkeys(pairs)))
        return cls(terms[::2], terms[1::2])

    @classmethod
    def union(cls, parts: Iterable["Relation"]) -> "Relation":
        filled = [part for part in parts if part]
        return filled[0] if len(filled) == 1 else cls.of(chain.from_iterable(part.pairs() for part in filled))

    def __len__(self) -> int:
        return len(self.starts)

    def pairs(self) -> Iterable[tuple[Term, Term]]:
        return zip(self.starts, self.ends, strict=True)

    @cached_property
    def nodes(self) -> Set[Term]:
        """The terms that have a value."""
        return set(self.starts)

    @cached_property
    def values(self) -> Set[Term]:
        return set(self.ends)

    @cached_property
    def inverse(self) -> "Relation":
        return Relation(self.ends, self.starts)

    @cached_property
    def _index(self) -> Mapping[Term, Collection[Term]]:
        index: dict[Term, Collection[Term]] = dict(zip(self.starts, zip(self.ends), strict=True))
        if len(index) < len(self):
            # A tuple takes a fraction of a dict's memory, but is slow to search if it is long.
            for start, ends in grouped(self.pairs()).items():
                index[start] = tuple(ends) if len(ends) <= _SHORT else dict.fromkeys(ends)
        return index

    def extended(self, pairs: Iterable[tuple[Term, Term]]) -> "Relation":
        """With these pairs too. Its index is made from this one's, which is much quicker than from all the pairs.

        >>> Relation.of([("<a>", "<b>")]).extended([("<a>", "<b>"), ("<a>", "<c>")]).values_of("<a>")
        ('<b>', '<c>')
        """
        new = [(s, o) for s, o in dict.fromkeys(pairs) if o not in self.values_of(s)]
        larger = Relation([*self.starts, *(s for s, _ in new)], [*self.ends, *(o for _, o in new)])
        index = dict(self._index)
        for start, added in grouped(new).items():
            ends = (*self.values_of(start), *added)
            index[start] = ends if len(ends) <= _SHORT else dict.fromkeys(ends)
        larger._index = index
        return larger

    def values_of(self, node: Term) -> Collection[Term]:
        return self._index.get(node, ())

    def restricted(self, nodes: Set[Term]) -> "Relation":
        """The pairs that start at one of the nodes."""
        if self.nodes <= nodes:
            return self
        if len(nodes) < len(self) * _LOOKED_UP:
            found = [(node, self._index[node]) for node in nodes & self.nodes]
            return Relation([node for node, ends in found for _ in ends], [end for _, ends in found for end in ends])
        kept = list(map(nodes.__contains__, self.starts))
        return Relation(list(compress(self.starts, kept)), list(compress(self.ends, kept)))

    def having(self, values: Set[Term], least: int = 1) -> Set[Term]:
        """The nodes that have at least so many of these values, which is one or more."""
        if not values or (least > 1 and len(self.nodes) == len(self)):
            return set()
        takes_all = values is self.values or self.values <= values
        if takes_all and least == 1:
            return self.nodes
        starts = self.starts if takes_all else compress(self.starts, map(values.__contains__, self.ends))
        return set(starts) if least == 1 else {node for node, count in Counter(starts).items() if count >= least}
