"""The facts that stand, with every source of each, in the order they came."""

from collections.abc import Iterable
from typing import NamedTuple

from ..rdf.terms import Term, Triple
from .facts import Fact, Source
from .saved import Saved


class _Retraction(NamedTuple):
    fact: Fact
    earlier: tuple[Source, ...]


class AssertedFacts:
    """The saved facts, with what has been asserted and retracted since."""

    def __init__(self) -> None:
        self.rebase(Saved())

    def rebase(self, saved: Saved) -> None:
        self._saved = saved
        self.log: list[Fact | _Retraction] = []
        self._retractions = 0
        self._named: dict[Term, list[Fact | _Retraction]] = {}  # the same entries, by named graph
        self._sources: dict[Triple, tuple[Source, ...]] = {}

    def record(self, facts: Iterable[Fact]) -> tuple[list[Fact], list[Triple]]:
        """Record checked facts. Returns those that their source had not asserted already, and their triples."""
        log, known, triples = self.log, self._sources, []
        start, sources = len(log), self.sources if self._saved.fact_count else known.get
        # Most triples have one source and share it with many others, so they share one tuple too.
        shared: dict[tuple, tuple[Source]] = {}
        for fact in facts:
            triple, origin = fact[:3], fact[3:]
            alone = shared.get(origin) or shared.setdefault(origin, (_source_of(fact),))
            earlier = sources(triple)
            if earlier and alone[0] in earlier:
                continue
            log.append(fact)
            triples.append(triple)
            known[triple] = earlier + alone if earlier else alone
            if origin[0]:
                self._named.setdefault(origin[0], []).append(fact)
        return log[start:], triples  # pyright: ignore[reportReturnType]

    def retract(self, facts: Iterable[Fact]) -> list[Fact]:
        """Returns those of the facts that stood."""
        retracted = []
        for fact in facts:
            if _source_of(fact) in (earlier := self.sources(fact.triple)):
                self.log.append(entry := _Retraction(fact, earlier))
                self._retractions += 1
                self._sources[fact.triple] = _without(earlier, fact)
                if fact.graph:
                    self._named.setdefault(fact.graph, []).append(entry)
                retracted.append(fact)
        return retracted

    def rewind(self, length: int) -> None:
        while len(self.log) > length:
            entry = self.log.pop()
            if isinstance(entry, _Retraction):
                fact, self._sources[entry.fact.triple] = entry
                self._retractions -= 1
            else:
                fact = entry
                self._sources[fact.triple] = _without(self.sources(fact.triple), fact)
                if not self._sources[fact.triple] and not self._saved.fact_count:
                    del self._sources[fact.triple]
            if fact.graph in self._named and self._named[fact.graph][-1] is entry:
                self._named[fact.graph].pop()
                if not self._named[fact.graph]:
                    del self._named[fact.graph]

    def sources(self, triple: Triple) -> tuple[Source, ...]:
        known = self._sources.get(triple)
        return self._saved.sources(triple) if known is None else known

    def of(self, triple: Triple) -> list[Fact]:
        """The triple, once for each of its sources."""
        return [Fact(*triple, graph, source, by) for source, by, graph in self.sources(triple)]

    def graphs(self) -> list[Term]:
        names = dict.fromkeys((*self._saved.graphs(), *self._named))
        return [name for name in names if not self._retractions or self.standing(graph=name)]

    def standing(self, source: Term | None = None, graph: Term | None = None) -> list[Fact]:
        """All the facts, or those of one source or in one graph. Later writes do not disturb the list."""
        entries = [*self._saved.facts(source, graph), *(self._named.get(graph, ()) if graph else self.log)]
        facts: list[Fact] = entries  # pyright: ignore[reportAssignmentType]
        if self._retractions:
            kept: dict[Fact, None] = {}
            for entry in entries:
                if isinstance(entry, _Retraction):
                    kept.pop(entry.fact, None)
                else:
                    kept[entry] = None
            facts = list(kept)
        return [fact for fact in facts if fact.source == source] if source else facts

    def __len__(self) -> int:
        return self._saved.fact_count + len(self.log) - 2 * self._retractions


def _source_of(fact: Fact) -> Source:
    return Source(fact.source or "", fact.by, fact.graph)


def _without(sources: tuple[Source, ...], fact: Fact) -> tuple[Source, ...]:
    gone = _source_of(fact)
    return tuple(source for source in sources if source != gone)
