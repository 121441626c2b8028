"""How many values each node has for a property, drawn alone or so that they add up to an exact total."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from random import Random

from ..recipes.model import CountRange

DRAWS = 1 << 32  # a draw is a whole number below this
_BLOCK, _VARIANTS = 256, 4


def redraw(draw: int) -> int:
    """Another draw that follows from one. It is MurmurHash3's finaliser, after a step that keeps 0 from staying 0."""
    draw = (draw + 0x9E3779B9) % DRAWS
    draw = (draw ^ draw >> 16) * 0x85EBCA6B % DRAWS
    draw = (draw ^ draw >> 13) * 0xC2B2AE35 % DRAWS
    return draw ^ draw >> 16


def apportion(total: int, weights: Sequence[float]) -> list[int]:
    """Whole numbers in proportion to some weights, that add up to a total.

    >>> apportion(10, [1, 1, 2])
    [2, 3, 5]
    """
    running = list(accumulate(weights if any(weights) else [1] * len(weights)))
    ends = [*(round(total * part / running[-1]) for part in running[:-1]), total]
    return [end - start for start, end in zip([0, *ends], ends[: len(weights)], strict=False)]


@dataclass(frozen=True)
class Fanout:
    """A distribution of numbers of values."""

    ranges: tuple[CountRange, ...]

    @classmethod
    def between(cls, least: int, most: int) -> "Fanout":
        return cls((CountRange(least, most),))

    @classmethod
    def exactly(cls, number: int) -> "Fanout":
        return cls.between(number, number)

    @cached_property
    def least(self) -> int:
        return min(part.least for part in self.ranges)

    @cached_property
    def most(self) -> int:
        return max(part.most for part in self.ranges)

    @cached_property
    def mean(self) -> float:
        return sum((least + most) / 2 * weight for least, most, weight in self.ranges) / self._running[-1]

    @cached_property
    def _running(self) -> list[float]:
        return list(accumulate(part.weight for part in self.ranges))

    def at(self, share: float) -> int:
        """The number that a share from 0 up to 1 stands for."""
        point = share * self._running[-1]
        place = min(bisect_right(self._running, point), len(self.ranges) - 1)
        least, most, weight = self.ranges[place]
        return min(most, least + int((1 - (self._running[place] - point) / weight) * (most - least + 1) + 1e-9))

    def with_chance(self, chance: float) -> "Fanout":
        """The same, but for a share of nodes that have no value."""
        if chance >= 1:
            return self
        return Fanout((CountRange(0, 0, self._running[-1] * (1 - chance) / chance), *self.ranges))

    def without_zero(self) -> tuple[float, "Fanout"]:
        """The share of nodes that have a value, and the numbers that those have."""
        ranges = [
            CountRange(max(least, 1), most, weight * (most - max(least, 1) + 1) / (most - least + 1))
            for least, most, weight in self.ranges
            if most
        ]
        return sum(part.weight for part in ranges) / self._running[-1], Fanout(tuple(ranges))

    def less(self, taken: int) -> "Fanout":
        """The numbers of values that are left once each node has so many."""
        return Fanout(tuple(CountRange(max(low - taken, 0), max(high - taken, 0), w) for low, high, w in self.ranges))

    def up_to(self, most: int) -> "Fanout":
        """With each greater number lowered to this one."""
        if most >= self.most:
            return self
        ranges = []
        for low, high, weight in self.ranges:
            kept = max(most - low + 1, 0) / (high - low + 1) if high > most else 1
            ranges += [CountRange(low, min(high, most), weight * kept), CountRange(most, most, weight * (1 - kept))]
        return Fanout(tuple(part for part in ranges if part.weight))


ONE = Fanout.exactly(1)


@lru_cache(maxsize=1024)
def lookup_table(fanout: Fanout) -> tuple[int, ...]:
    """The number for each value of a byte."""
    return tuple(fanout.at((byte + 0.5) / 256) for byte in range(256))


@dataclass(frozen=True)
class Degrees:
    """Numbers `total` links from 0, node by node. Either end is found from the other in constant time and memory.

    The nodes' numbers of links follow the fanout as closely as the total lets them, from `least` to `most`.

    >>> degrees = Degrees(1000, 3000, Fanout.between(1, 5), 1, 5, seed=0)
    >>> degrees.links(999).stop, degrees.node(degrees.links(700)[0])
    (3000, 700)
    """

    nodes: int
    total: int
    fanout: Fanout
    least: int
    most: int
    seed: int

    def links(self, node: int) -> range:
        block, place = divmod(node, _BLOCK)
        start, ends = self._block(block)
        return range(start + ends[place], start + ends[place + 1])

    def node(self, link: int) -> int:
        block = ((link + 1) * self.nodes - 1) // self.total // _BLOCK
        start, ends = self._block(block)
        return block * _BLOCK + bisect_right(ends, link - start) - 1

    @cached_property
    def _recent(self) -> dict[int, tuple[int, tuple[int, ...]]]:
        return {}

    def _block(self, block: int) -> tuple[int, tuple[int, ...]]:
        if found := self._recent.get(block):
            return found
        first, last = block * _BLOCK, min((block + 1) * _BLOCK, self.nodes)
        start, end = self.total * first // self.nodes, self.total * last // self.nodes
        variant = f"{self.seed} {redraw(block) % _VARIANTS}"
        if len(self._recent) > _BLOCK:
            self._recent.clear()
        found = start, _running_totals(last - first, end - start, self.fanout, self.least, self.most, variant)
        self._recent[block] = found
        return found


@lru_cache(maxsize=8192)
def _running_totals(nodes: int, total: int, fanout: Fanout, least: int, most: int, seed: str) -> tuple[int, ...]:
    if total in (nodes * least, nodes * most):
        return tuple(total // nodes * node for node in range(nodes + 1))
    rng = Random(seed)
    degrees = [min(max(fanout.at((node + rng.random()) / nodes), least), most) for node in range(nodes)]
    rng.shuffle(degrees)
    while lack := total - sum(degrees):
        sign = 1 if lack > 0 else -1
        free = [node for node, degree in enumerate(degrees) if least <= degree + sign <= most]
        # A number that the fanout does not have is the last resort.
        usual = [node for node in free if any(low <= degrees[node] + sign <= high for low, high, _ in fanout.ranges)]
        chosen = (usual or free)[: abs(lack)]
        step = 1 if usual else abs(lack) // len(chosen)
        for node in chosen:
            degrees[node] = min(max(degrees[node] + sign * step, least), most)
    return (0, *accumulate(degrees))
