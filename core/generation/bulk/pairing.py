"""Which target each numbered link leads to, and which links lead to each target, in little memory at any size."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from math import exp, gcd, log

_EXACT_RANKS = 256
_SINGLE_RANKS, _GROWTH = 32, 1.1  # later ranks are taken in groups that grow by this factor


class Interleaving:
    """Merges sequences of given lengths into one, each spread evenly over it.

    >>> merged = Interleaving([2, 1])
    >>> [merged.split(place) for place in range(3)], merged.join(0, 1)
    ([(1, 0), (0, 0), (0, 1)], 2)
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self._before = (0, *accumulate(lengths))

    def split(self, place: int) -> tuple[int, int]:
        """The sequence that a place is in, and its place within that."""
        before, low, high = self._before, 0, len(self._before) - 1
        while high - low > 1:
            middle = (low + high) // 2
            left, whole = before[middle] - before[low], before[high] - before[low]
            earlier = place * left // whole
            if (place + 1) * left // whole > earlier:
                place, high = earlier, middle
            else:
                place, low = place - earlier, middle
        return low, place

    def join(self, sequence: int, place: int) -> int:
        return self._join(sequence, place, 0, len(self._before) - 1)

    def _join(self, sequence: int, place: int, low: int, high: int) -> int:
        if high - low == 1:
            return place
        middle = (low + high) // 2
        left, whole = self._before[middle] - self._before[low], self._before[high] - self._before[low]
        if sequence < middle:
            return ((self._join(sequence, place, low, middle) + 1) * whole - 1) // left
        return self._join(sequence, place, middle, high) * whole // (whole - left)


class Spread:
    """Deals links out to targets in rounds. Each round gives one to each target that is to have that many.

    So neighbouring links lead to different targets, and a link's round is its place among those of its target.

    Args:
        links: How many there are, which the bounds must allow.
        targets: How many there are. The first ones get most.
        bounds: The fewest and the most links for one target.
        skew: The exponent of Zipf's law. With None, the numbers fall in a straight line.
        together: The most links that one source has. So many neighbouring links never share a target.
        shuffled: Whether links are dealt in a scattered order, which suits sources that have one each.

    >>> spread = Spread(6, 3, (0, 6), 1, together=1, shuffled=False)
    >>> [spread.target(link) for link in range(6)], list(spread.links(1))
    ([(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)], [1, 4])
    """

    def __init__(
        self, links: int, targets: int, bounds: tuple[int, int], skew: float | None, together: int, shuffled: bool
    ) -> None:
        even, extra = divmod(links, targets)
        is_even = skew == 0 or links in (bounds[0] * targets, bounds[1] * targets)
        runs = [(extra, even + 1), (targets - extra, even)] if is_even else []
        runs = runs or _degrees(links, targets, bounds, skew, min(together, targets))
        self._widths: list[int] = []  # of the rounds, in stretches
        self._first_links, self._first_rounds = [0], [0]
        width = targets
        for size, degree in sorted(runs, key=lambda run: run[1]):
            if size and (rounds := degree - self._first_rounds[-1]):
                self._widths.append(width)
                self._first_links.append(self._first_links[-1] + width * rounds)
                self._first_rounds.append(degree)
            width -= size
        self._links, self._stride = links, int(links * 0.618) if shuffled and not is_even and links > 2 else 1
        while gcd(self._stride, links) > 1:
            self._stride += 1

    def target(self, link: int) -> tuple[int, int]:
        """Its target, and its place among that target's links."""
        link = link * self._stride % self._links
        stretch = bisect_right(self._first_links, link) - 1
        rounds, target = divmod(link - self._first_links[stretch], self._widths[stretch])
        return target, self._first_rounds[stretch] + rounds

    def links(self, target: int) -> Iterator[int]:
        back = pow(self._stride, -1, self._links) if self._stride > 1 else 1
        for stretch, width in enumerate(self._widths):
            if target >= width:
                return
            dealt = range(self._first_links[stretch] + target, self._first_links[stretch + 1], width)
            yield from (link * back % self._links for link in dealt)


def _degrees(
    links: int, targets: int, bounds: tuple[int, int], skew: float | None, alike: int
) -> list[tuple[int, int]]:
    """Runs of targets, each as how many there are and how many links each gets. The first `alike` are one run."""
    edges = [0, alike]
    while edges[-1] < targets:
        edges.append(min(targets, edges[-1] + 1 if edges[-1] < _SINGLE_RANKS else int(edges[-1] * _GROWTH)))
    sizes = [end - start for start, end in pairwise(edges)]
    ranks = [start + (size + 1) / 2 for start, size in zip(edges, sizes, strict=False)]
    weights = [1 - rank / (targets + 1) if skew is None else max(rank**-skew, 1e-200) for rank in ranks]
    least, most = bounds

    def degrees(scale: float) -> list[int]:
        return [max(least, int(min(scale * weight + 0.5, most))) for weight in weights]

    low, high = -1.0, log(links / weights[-1]) + 1
    for _ in range(48):
        middle = (low + high) / 2
        is_over = sum(size * degree for size, degree in zip(sizes, degrees(exp(middle)), strict=True)) > links
        low, high = (low, middle) if is_over else (middle, high)
    runs = list(zip(sizes, degrees(exp(low)), strict=True))
    while left := links - sum(size * degree for size, degree in runs):
        raised = []
        for size, degree in runs:
            more = min(size, left) if degree < most else 0
            left -= more
            raised += [(more, degree + 1), (size - more, degree)]
        runs = [run for run in raised if run[0]]
    return runs


@lru_cache(maxsize=256)
def zipf(skew: float) -> Callable[[float, int], int]:
    """A function from a share in [0, 1) and a number of targets to a target, of which the first is the likeliest.

    >>> [zipf(1)(share, 3) for share in (0.5, 0.6, 0.9)]
    [0, 1, 2]
    """
    head = list(accumulate(rank**-skew for rank in range(1, _EXACT_RANKS + 1)))
    power, edge = 1 - skew, _EXACT_RANKS + 0.5

    def pick(share: float, targets: int) -> int:
        if targets <= _EXACT_RANKS:
            return min(bisect_right(head, share * head[targets - 1]), targets - 1)
        # Beyond the first ranks, the sum is as good as its integral.
        tail = ((targets + 0.5) ** power - edge**power) / power if power else log((targets + 0.5) / edge)
        if (point := share * (head[-1] + tail) - head[-1]) < 0:
            return bisect_right(head, point + head[-1])
        rank = max(point * power + edge**power, 1e-300) ** (1 / power) if power else edge * exp(point)
        return min(int(rank - 0.5), targets - 1)

    return pick
