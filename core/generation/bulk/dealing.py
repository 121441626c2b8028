"""Dealt links: all links of a pool are numbered, so a node finds its targets, and a target its sources, on its own."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import ceil
from zlib import crc32

from .fanout import ONE, Degrees
from .pairing import Interleaving, Spread
from .sizes import LinkCounts, Sizes
from .template import UNLIMITED, LinkTemplate
from .wiring import Pool, Wiring


class DealtLink:
    """The links of one link template. Each period repeats them among its own nodes."""

    def __init__(
        self, place: int, link: LinkTemplate, copies: int, counts: LinkCounts, eligible: Sequence[int] | None, seed: int
    ) -> None:
        self.place, self.link, self.copies, self.amounts = place, link, copies, counts.amounts
        self.eligible = eligible  # the copies for which the link's condition holds
        self.pools: list[tuple[DealtPool, int]] = []  # by branch, with the number of its first link there
        self.total = total = sum(counts.amounts)
        most = max(counts.most, counts.least, 1)
        present = max(counts.present, ceil(total / most))
        present = min(present, total // counts.least) if counts.least else present
        self.most = min(most, max(link.fanout.most, 2 * ceil(total / max(present, 1)), counts.least))
        seed = crc32(f"{seed} {place} {link.predicate} {link.solved}".encode())
        self._degrees = Degrees(present, total, link.fanout, counts.least, self.most, seed)
        self._branches = Interleaving(counts.amounts) if len(counts.amounts) > 1 else None
        # Among nodes of one kind the last have the links and the first get them, so that they form no circle.
        self._skipped = counts.eligible - present if place in link.targets else 0
        share = ONE.with_chance(present / counts.eligible) if present else ONE
        is_partial = present < counts.eligible - self._skipped
        self._presence = Degrees(counts.eligible, present, share, 0, 1, seed + 1) if is_partial else None
        self._candidates = counts.eligible

    def targets(self, index: int) -> list[tuple[int, int, int]]:
        """The template and index of each target of a copy, and the link's place among those to that target."""
        period, node = divmod(index, self.copies)
        if self.eligible is not None:
            node = bisect_left(self.eligible, node)
            if node == len(self.eligible) or self.eligible[node] != index:
                return []
        if not self.total or not self._skipped <= node < self._candidates:
            return []
        node -= self._skipped
        if self._presence:
            if not (present := self._presence.links(node)):
                return []
            node = present[0]
        found, numbers = [], self._degrees.links(node)
        for number in numbers:
            branch, number = self._branches.split(number) if self._branches else (0, number)
            pool, first = self.pools[branch]
            target = pool.target(first + number, period)
            # A node keeps a link to itself only where it needs that one, and so some circle is required.
            if target[0] != self.place or target[1] != index or pool.least:
                found.append(target)
            elif not pool.is_watched:
                found.append(pool.target(first + number, period, len(numbers)))
        return found

    def source(self, branch: int, number: int, period: int) -> int:
        node = self._degrees.node(self._branches.join(branch, number) if self._branches else number)
        node = (self._presence.node(node) if self._presence else node) + self._skipped
        return period * self.copies + (node if self.eligible is None else self.eligible[node])


class DealtPool:
    def __init__(self, pool: Pool, copies: Sequence[int], links: Mapping[LinkTemplate, DealtLink]) -> None:
        self.places, self.least, self._most = pool.places, pool.least, pool.most
        self._copies = [copies[place] for place in pool.places]
        self._starts = [0, *accumulate(self._copies)]
        self.feeders = [(links[link], branch) for _, link, branch in pool.feeders]
        self._firsts = [0, *accumulate(link.amounts[branch] for link, branch in self.feeders)]
        self.is_tracked = any(link.tracked for _, link, _ in pool.feeders)
        self.is_mirrored = any(link.inverse for _, link, _ in pool.feeders)
        self.is_watched = self.is_tracked or self.is_mirrored or bool(pool.least)
        self._skew = 0 if pool.owned else pool.feeders[0].link.skew
        self._is_recursive = any(place in pool.places for place, _, _ in pool.feeders)
        # If every node has a link to its own kind, each leads to the next: some circle cannot be avoided.
        own = sum(link.amounts[branch] for link, branch in self.feeders if link.place in pool.places)
        self._turn = 1 if own >= self._starts[-1] else 0

    @property
    def starts(self) -> list[int]:
        return self._firsts[:-1]

    @cached_property
    def _spread(self) -> Spread:
        links, targets = self._firsts[-1], self._starts[-1]
        together = max(link.most for link, _ in self.feeders)
        least = max(self.least, 1 if links >= targets and self._skew is None else 0)
        bounds = (least, min(self._most, links, UNLIMITED))
        return Spread(links, targets, bounds, self._skew, together, together == 1 and not self._is_recursive)

    def target(self, number: int, period: int, further: int = 0) -> tuple[int, int, int]:
        position, rank = self._spread.target(number)
        position = (position + self._turn + further) % self._starts[-1]
        at = bisect_right(self._starts, position) - 1
        return self.places[at], period * self._copies[at] + position - self._starts[at], rank

    def sources(self, place: int, index: int) -> Iterator[tuple[DealtLink, int]]:
        """Each link that leads to a copy, with the index of the node that has it."""
        if not self._firsts[-1]:
            return
        at = self.places.index(place)
        period, position = divmod(index, self._copies[at])
        for number in self._spread.links((self._starts[at] + position - self._turn) % self._starts[-1]):
            feeder = bisect_right(self._firsts, number) - 1
            link, branch = self.feeders[feeder]
            source = link.source(branch, number - self._firsts[feeder], period)
            if source != index or link.place != place or self.least:
                yield link, source


def deal(
    wiring: Wiring, sizes: Sizes, eligible: Mapping[LinkTemplate, Sequence[int]], seed: int
) -> tuple[dict[LinkTemplate, DealtLink], list[DealtPool]]:
    links = {
        link: DealtLink(place, link, sizes.copies[place], sizes.links[link], eligible.get(link), seed)
        for place, link in wiring.dealt
    }
    pools = {pool: DealtPool(pool, sizes.copies, links) for pool in wiring.pools}
    firsts = {
        (dealt.link, branch): (pool, first)
        for pool in pools.values()
        for (dealt, branch), first in zip(pool.feeders, pool.starts, strict=True)
    }
    for link, dealt in links.items():
        dealt.pools = [firsts[link, branch] for branch in range(len(link.branches))]
    return links, list(pools.values())
