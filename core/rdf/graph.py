"""An indexed set of triples."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from .relation import Relation
from .terms import Term, Triple
from .vocabulary import RDF

_Index = dict[Term, dict[Term, dict[Term, None]]]
_NOTHING: dict = {}


class Graph:
    """Triples with exact terms. Every answer comes in insertion order, whatever the hash seed.

    Look-ups return live views: copy one before changing the graph while iterating over it.
    """

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self._spo: _Index = {}
        self._pos: _Index = {}
        self._size = 0
        self.update(triples)

    def add(self, s: Term, p: Term, o: Term) -> bool:
        """Add a triple, and say whether it is new."""
        objects = self._spo.setdefault(s, {}).setdefault(p, {})
        if o in objects:
            return False
        objects[o] = None
        self._pos.setdefault(p, {}).setdefault(o, {})[s] = None
        self._size += 1
        return True

    def update(self, triples: Iterable[Triple]) -> None:
        for s, p, o in triples:
            self.add(s, p, o)

    def discard(self, s: Term, p: Term, o: Term) -> None:
        if (s, p, o) in self:
            _unlink(self._spo, s, p, o)
            _unlink(self._pos, p, o, s)
            self._size -= 1

    def objects(self, s: Term, p: Term) -> Collection[Term]:
        return self._spo.get(s, _NOTHING).get(p, _NOTHING).keys()

    def subjects(self, p: Term, o: Term) -> Collection[Term]:
        return self._pos.get(p, _NOTHING).get(o, _NOTHING).keys()

    def value(self, s: Term, p: Term) -> Term | None:
        return next(iter(self.objects(s, p)), None)

    def pairs(self, p: Term) -> Iterator[tuple[Term, Term]]:
        """The subject and object of every triple with this predicate."""
        return ((s, o) for o, subjects in self._pos.get(p, _NOTHING).items() for s in subjects)

    def relation(self, p: Term) -> Relation:
        """The same pairs, as a copy for work on sets of nodes."""
        return Relation.of(self.pairs(p))

    def about(self, s: Term) -> Mapping[Term, Collection[Term]]:
        """Predicate to objects, for one subject."""
        return self._spo.get(s, _NOTHING)

    def triples(self, s: Term) -> list[Triple]:
        """The triples of one subject, as a copy."""
        return [(s, p, o) for p, objects in self.about(s).items() for o in objects]

    def all_subjects(self) -> Collection[Term]:
        return self._spo.keys()

    def all_predicates(self) -> Collection[Term]:
        return self._pos.keys()

    def items(self, head: Term) -> list[Term]:
        """The members of an RDF list, as far as it is well formed."""
        members, seen = [], set()
        cell: Term | None = head
        while cell is not None and cell not in seen and (first := self.value(cell, RDF.first)) is not None:
            seen.add(cell)
            members.append(first)
            cell = self.value(cell, RDF.rest)
        return members

    def __contains__(self, triple: Triple) -> bool:
        return triple[2] in self.objects(triple[0], triple[1])

    def __iter__(self) -> Iterator[Triple]:
        return ((s, p, o) for s, about in self._spo.items() for p, objects in about.items() for o in objects)

    def __len__(self) -> int:
        return self._size


class Extension(Graph):
    """A graph that starts as another, and copies only the parts of it that it adds to. Neither may lose a triple."""

    def __init__(self, base: Graph) -> None:
        self._base, self._spo, self._pos, self._size = base, dict(base._spo), dict(base._pos), len(base)

    def add(self, s: Term, p: Term, o: Term) -> bool:
        if (s, p, o) in self:
            return False
        for index, shared, a, b in ((self._spo, self._base._spo, s, p), (self._pos, self._base._pos, p, o)):
            if a in shared and index[a] is shared[a]:
                index[a] = dict(shared[a])
            if b in shared.get(a, ()) and index[a][b] is shared[a][b]:
                index[a][b] = dict(shared[a][b])
        return super().add(s, p, o)


def _unlink(index: _Index, a: Term, b: Term, c: Term) -> None:
    del index[a][b][c]
    if not index[a][b]:
        del index[a][b]
        if not index[a]:
            del index[a]


def to_lines(triples: Iterable[Triple]) -> str:
    """N-Triples text, the form in which triples enter checkpoints and artifacts."""
    return "".join(f"{s} {p} {o} .\n" for s, p, o in triples)


def from_lines(lines: str) -> Iterator[Triple]:
    """Read back what ``to_lines`` wrote. Other N-Triples go through the parser."""
    for line in lines.split("\n"):
        if line:
            s, p, o = line[:-2].split(" ", 2)
            yield s, p, o
