"""The asserted facts, with every source of each, in the order they came."""

from collections.abc import Collection, Iterator

from ..rdf.terms import Term, Triple
from .facts import Fact, Source


class AssertedFacts:
    def __init__(self) -> None:
        self._sources: dict[Triple, tuple[Source, ...]] = {}
        # Most triples have one source and share it with many others, so they share one tuple too.
        self._shared: dict[tuple, tuple[Source]] = {}
        self._named: dict[Term, dict[Triple, None]] = {}
        self._triples: list[Triple] = []
        self._origins: list[Source] = []

    def record(self, fact: Fact) -> Triple | None:
        """Record a checked fact. Returns its triple, unless this source has asserted it before."""
        triple, origin = fact[:3], fact[3:]
        alone = self._shared.get(origin)
        if alone is None:
            alone = self._shared[origin] = (Source(fact.source or "", fact.by, fact.graph),)
        earlier = self._sources.get(triple, ())
        if alone[0] in earlier:
            return None
        self._triples.append(triple)
        self._origins.append(alone[0])
        self._sources[triple] = earlier + alone if earlier else alone
        if fact.graph:
            self._named.setdefault(fact.graph, {})[triple] = None
        return triple

    def rewind(self, length: int) -> None:
        while len(self._origins) > length:
            triple, origin = self._triples.pop(), self._origins.pop()
            if left := tuple(source for source in self.sources(triple) if source != origin):
                self._sources[triple] = left
            else:
                self._sources.pop(triple, None)
            if origin.graph in self._named and all(source.graph != origin.graph for source in left):
                self._named[origin.graph].pop(triple, None)
                if not self._named[origin.graph]:
                    del self._named[origin.graph]

    def sources(self, triple: Triple) -> tuple[Source, ...]:
        return self._sources.get(triple, ())

    def graphs(self) -> Collection[Term]:
        return self._named.keys()

    def in_graph(self, graph: Term) -> Collection[Triple]:
        return self._named.get(graph, ())

    def between(self, start: int, end: int) -> Iterator[Fact]:
        """A snapshot, which later writes do not disturb."""
        entries = zip(self._triples[start:end], self._origins[start:end], strict=True)
        return (Fact(*triple, graph, source, by) for triple, (source, by, graph) in entries)

    def __len__(self) -> int:
        return len(self._origins)
