"""Keep the dates of a copy in order with those that a recipe sets, and with those of the copies it is linked to."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from zlib import crc32

from ...rdf.terms import Triple
from ..values.date_order import NamedDate, day_of, in_order, moved
from .date_leaders import earliest_set, free_dates
from .nodes import Description, NodeWriter, checker
from .steered_nodes import SteeredWriter
from .template import DAYS_BACK, Copy

_DATES_KEPT = 1 << 12
_MOST_LEADERS = 8  # of the nodes that link to one


class DateOrderingWriter(SteeredWriter):
    """Describes the copies of a template as usual, and then moves their free dates."""

    def __init__(self, nodes: NodeWriter, place: int) -> None:
        super().__init__(nodes, place)
        dataset, template, leaders = self.dataset, self.template, nodes.date_leaders[place]
        self._leading = leaders
        self._free, self._no_copies = free_dates(template), [range(0)] * len(dataset.templates)
        slots = (*template.values, *(slot for prop in template.steered for slot in prop.slots))
        self._fits = {slot.predicate: checker(slot.limits) for slot in slots if slot.limits}
        pools = dict.fromkeys(
            pool for dealt in dataset.dealt.values() if dealt.place in leaders for pool, _ in dealt.pools
        )
        self._pools = [pool for pool in pools if place in pool.places]
        self._twins = [source for source, _ in dataset.parallel.get(place, ()) if source in leaders]
        self._later = earliest_set(dataset).get(place, [])
        self._dates_of = lru_cache(maxsize=_DATES_KEPT)(self._settled_dates)

    def describe(self, index: int, attempt: int, into: Description) -> None:
        """A later attempt is a repair, for which the shapes alone decide."""
        if attempt:
            super().describe(index, attempt, into)
            return
        found, name = Description(self._no_copies), self.name(index)
        super().describe(index, attempt, found)
        triples, names = found.triples, self.template.dates
        places = [at for at, (s, p, o) in enumerate(triples) if p in names and s == name and day_of(o)]
        own = [NamedDate(names[p], o, p in self._free) for _, p, o in (triples[at] for at in places)]
        draw = crc32(f"{self.place} {index}".encode())
        later = ([each._replace(value=moved(each.value, -(draw % DAYS_BACK)))] for each in self._later)
        values = in_order(own, (*map(self._dates_of, islice(self._linked(index, found), _MOST_LEADERS)), *later), draw)
        ordered = {at: (name, triples[at][1], value) for at, value in zip(places, values, strict=True)}
        if all(self._is_allowed(new) for at, new in ordered.items() if new != triples[at]):
            triples = list(dict.fromkeys(ordered.get(at, triple) for at, triple in enumerate(triples)))
        into.triples += triples
        into.keys += found.keys
        into.targets += [target for target in found.targets if target[1] not in into.own[target[0]]]

    def _is_allowed(self, triple: Triple) -> bool:
        return triple[1] not in self._fits or self._fits[triple[1]](triple[2])

    def _linked(self, index: int, found: Description) -> Iterator[Copy]:
        yield from ((place, at) for place, at, _ in found.targets if place in self._leading)
        yield from ((source, index) for source in self._twins)
        for pool in self._pools:
            sources = pool.sources(self.place, index)
            yield from ((dealt.place, at) for dealt, at in sources if dealt.place in self._leading)

    def _settled_dates(self, copy: Copy) -> list[NamedDate]:
        writer, found = self.nodes.of(copy[0]), Description(self.dataset.everything)
        writer.describe(copy[1], 0, found)
        name, names = writer.name(copy[1]), writer.template.dates
        return [NamedDate(names[p], o, False) for s, p, o in found.triples if p in names and s == name and day_of(o)]
