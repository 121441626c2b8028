"""The graph that holds a store's closure: all in memory, or read from the store's file as far as it is asked about."""

from collections.abc import Callable, Collection, Iterator, Mapping

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from .saved import Pattern, Saved

# A look-up that has more answers than this reads the others only if they are asked for.
PAGE = 200
# Reading this many triples in one pass takes as long as one look-up.
_TRIPLES_PER_READ, _FREE_READS = 8, 2000
_NOTHING: dict = {}
_Index = dict[Term, dict[Term, dict[Term, None]]]


class Closure(Graph):
    def distinct_objects(self, p: Term) -> list[Term]:
        return list(self._pos.get(p, ()))

    def same_but_for_case(self, term: Term) -> Term | None:
        """A subject that differs from the term only in case."""
        folded = term.casefold()
        return next((subject for subject in self.all_subjects() if subject.casefold() == folded), None)

    def rebase(self, saved: Saved, *, is_current: bool) -> None:
        """Start from what has been saved. If that is current, it equals what this graph holds already."""


class SavedClosure(Closure):
    """The saved triples with the changes since.

    Its two indexes hold what has been read or added, and `_read` says which look-ups they answer in full.
    """

    def __init__(self, holds: Callable[[Term], bool]) -> None:
        """`holds` picks the predicates whose triples belong in this graph."""
        self._holds = holds
        self.rebase(Saved(), is_current=False)

    def rebase(self, saved: Saved, *, is_current: bool) -> None:
        if not is_current or self._removed:
            self._pages: dict[Pattern, list[Triple]] = {}
        self._saved = saved
        self._removed: set[Triple] = set()
        if not is_current:
            self._by_subject: _Index = {}
            self._by_predicate: _Index = {}
            self._read: set[Pattern] = set()
            self._sizes = {p: size for p, size in saved.predicates.items() if self._holds(p)}
            self._size = sum(self._sizes.values())
            self._is_whole = not self._size

    @property
    def _spo(self) -> _Index:  # pyright: ignore[reportIncompatibleVariableOverride]
        """What Graph does with its indexes, and is not done otherwise here, needs all of them."""
        self._read_all()
        return self._by_subject

    @property
    def _pos(self) -> _Index:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._read_all()
        return self._by_predicate

    def add(self, s: Term, p: Term, o: Term) -> bool:
        if not self._is_whole and (s, p, o) in self:
            return False
        objects = self._by_subject.setdefault(s, {}).setdefault(p, {})
        if o in objects:
            return False
        objects[o] = None
        self._by_predicate.setdefault(p, {}).setdefault(o, {})[s] = None
        self._sizes[p] = self._sizes.get(p, 0) + 1
        self._size += 1
        return True

    def discard(self, s: Term, p: Term, o: Term) -> None:
        if (s, p, o) not in self:
            return
        self._removed.add((s, p, o))
        for index, a, b, c in ((self._by_subject, s, p, o), (self._by_predicate, p, o, s)):
            if c in index.get(a, _NOTHING).get(b, ()):
                del index[a][b][c]
                if not index[a][b]:
                    del index[a][b]
                if not index[a]:
                    del index[a]
        self._size -= 1
        self._sizes[p] -= 1
        if not self._sizes[p]:
            del self._sizes[p]

    def __contains__(self, triple: Triple) -> bool:
        s, p, o = triple
        if self._is_whole or p not in self._sizes or self._has_read((s, None, None)) or (s, p, None) in self._read:
            return o in self._by_subject.get(s, _NOTHING).get(p, _NOTHING)
        if s in self._by_predicate.get(p, _NOTHING).get(o, _NOTHING):
            return True
        return triple not in self._removed and bool(self._saved.match(triple))

    def objects(self, s: Term, p: Term) -> Collection[Term]:
        if self._is_whole or p not in self._sizes or self._has_read((s, None, None)) or self._has_read((s, p, None)):
            return self._by_subject.get(s, _NOTHING).get(p, _NOTHING).keys()
        return _ManyTerms(self, (s, p, None))

    def subjects(self, p: Term, o: Term) -> Collection[Term]:
        if self._is_whole or p not in self._sizes or (None, p, None) in self._read or self._has_read((None, p, o)):
            return self._by_predicate.get(p, _NOTHING).get(o, _NOTHING).keys()
        return _ManyTerms(self, (None, p, o))

    def about(self, s: Term) -> Mapping[Term, Collection[Term]]:
        if self._is_whole or self._has_read((s, None, None)):
            return self._by_subject.get(s, _NOTHING)
        return {p: objects for p in self._sizes if (objects := self.objects(s, p))}

    def pairs(self, p: Term) -> Iterator[tuple[Term, Term]]:
        if self._is_whole or p not in self._sizes or self._has_read((None, p, None)):
            return ((s, o) for o, subjects in self._by_predicate.get(p, _NOTHING).items() for s in subjects)
        return ((s, o) for s, _, o in self.paged((None, p, None)))

    def all_predicates(self) -> Collection[Term]:
        return self._sizes.keys()

    def distinct_objects(self, p: Term) -> list[Term]:
        saved = [] if self._is_whole else self._saved.distinct_objects(p)
        held = (o for o in saved if (self.subjects(p, o) if self._removed else self._saved.match((None, p, o), 1)))
        return list(dict.fromkeys((*held, *self._by_predicate.get(p, ()))))

    def same_but_for_case(self, term: Term) -> Term | None:
        if self._is_whole:
            return super().same_but_for_case(term)
        return next(filter(self.about, self._saved.same_but_for_case(term)), None)

    def paged(self, pattern: Pattern) -> Iterator[Triple]:
        """The matches of a look-up that has many. Whoever needs only the first few does not wait for the rest."""
        page = dict.fromkeys(triple for triple in self._pages.get(pattern, ()) if triple not in self._removed)
        yield from page
        yield from (triple for triple in self.whole(pattern) if triple not in page)

    def whole(self, pattern: Pattern) -> list[Triple]:
        s, p, o = pattern
        assert p
        if not self._is_whole and pattern not in self._read:
            self._index(pattern, self._saved.match(pattern))
        if s:
            return [(s, p, value) for value in self.objects(s, p)]
        return [(subject, p, o) for subject in self.subjects(p, o)] if o else [(a, p, b) for a, b in self.pairs(p)]

    def _has_read(self, pattern: Pattern) -> bool:
        """Read the matches unless they are many, and say whether the indexes have them all."""
        if self._is_whole or pattern in self._read:
            return True
        if pattern in self._pages:
            return False
        if len(self._read) > _FREE_READS + self._size // _TRIPLES_PER_READ:
            self._read_all()
        elif len(found := self._saved.match(pattern, PAGE + 1)) <= PAGE:
            self._index(pattern, found)
        else:
            self._pages[pattern] = found
            return False
        return True

    def _index(self, pattern: Pattern, found: list[Triple]) -> None:
        """Put the saved matches ahead of what has been added since."""
        s, p, o = pattern
        index, key, inner = (self._by_subject, s, p) if s else (self._by_predicate, p or "", o)
        entries: dict[Term, dict[Term, None]] = {}
        for triple in found:
            if triple not in self._removed and self._holds(triple[1]):
                entries.setdefault(triple[1] if s else triple[2], {})[triple[2] if s else triple[0]] = None
        known = index.get(key, _NOTHING)
        for name in known if inner is None else known.keys() & {inner}:
            entries.setdefault(name, {}).update(known[name])
        if entries and inner is None:
            index[key] = entries
        elif entries:
            index.setdefault(key, {}).update(entries)
        self._read.add(pattern)

    def _read_all(self) -> None:
        if not self._is_whole:
            saved = self._saved.match((None, None, None))
            whole = Graph(triple for triple in saved if triple[1] in self._sizes and triple not in self._removed)
            whole.update((s, p, o) for s, about in self._by_subject.items() for p, os in about.items() for o in os)
            self._by_subject, self._by_predicate, self._is_whole = whole._spo, whole._pos, True


class _ManyTerms(Collection[Term]):
    """The objects or subjects of a look-up that has many, such as the instances of a class."""

    def __init__(self, graph: SavedClosure, pattern: Pattern) -> None:
        self._graph, self._pattern = graph, pattern

    def __contains__(self, term: object) -> bool:
        s, p, o = (part or str(term) for part in self._pattern)
        return (s, p, o) in self._graph

    def __iter__(self) -> Iterator[Term]:
        return (o if self._pattern[0] else s for s, _, o in self._graph.paged(self._pattern))

    def __bool__(self) -> bool:
        return any(self)

    def __len__(self) -> int:
        return len(self._graph.whole(self._pattern))
