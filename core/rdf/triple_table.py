"""A read-only graph for large data, which indexes only what is asked of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from .graph import Graph
from .relation import Relation
from .terms import Term, Triple

_EMPTY = Relation()


class TripleTable(Graph):
    """Triples grouped by predicate. It takes a fraction of a Graph's time and memory to make, and cannot be changed.

    The list may repeat a triple, and is not copied. Iteration gives the triples in the order of the list.
    """

    def __init__(self, triples: Sequence[Triple]) -> None:
        self.rows = triples
        self._columns: dict[Term, list[Term]] = defaultdict(list)  # subjects and objects, in turn
        self._relations: dict[Term, Relation] = {}
        columns = self._columns
        for s, p, o in triples:
            column = columns[p]
            column.append(s)
            column.append(o)

    @classmethod
    def of(cls, triples: Iterable[Triple]) -> "TripleTable":
        """A table of the triples, unless they are one."""
        return triples if isinstance(triples, TripleTable) else cls(list(triples))

    def relation(self, p: Term) -> Relation:
        if (found := self._relations.get(p)) is not None:
            return found
        if p not in self._columns:
            return _EMPTY
        column = self._columns[p]
        found = Relation(column[::2], column[1::2])
        if len(found.nodes) < len(found) and len(set(found.pairs())) < len(found):
            found = Relation.of(found.pairs())
        self._relations[p], self._columns[p] = found, []
        return found

    def objects(self, s: Term, p: Term) -> Collection[Term]:
        return self.relation(p).values_of(s)

    def subjects(self, p: Term, o: Term) -> Collection[Term]:
        return self.relation(p).inverse.values_of(o)

    def pairs(self, p: Term) -> Iterator[tuple[Term, Term]]:
        return iter(self.relation(p).pairs())

    def about(self, s: Term) -> Mapping[Term, Collection[Term]]:
        found: dict[Term, dict[Term, None]] = {}
        for _, p, o in self._by_subject.get(s, ()):
            found.setdefault(p, {})[o] = None
        return found

    def all_subjects(self) -> Collection[Term]:
        return self._by_subject.keys()

    def all_predicates(self) -> Collection[Term]:
        return self._columns.keys()

    @cached_property
    def _by_subject(self) -> Mapping[Term, list[Triple]]:
        index = defaultdict(list)
        for triple in self.rows:
            index[triple[0]].append(triple)
        return index

    def __iter__(self) -> Iterator[Triple]:
        return iter(self.rows if len(self) == len(self.rows) else dict.fromkeys(self.rows))

    def __len__(self) -> int:
        return sum(len(self.relation(p)) for p in self._columns)
