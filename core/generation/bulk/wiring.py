"""Which templates have to be sized together: those that parallel links join, and those that share a pool of targets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...rdf.traversal import grouped, reachable
from .template import UNLIMITED, LinkTemplate, NodeTemplate, Pairing


class Feeder(NamedTuple):
    """One branch of a dealt link."""

    place: int
    link: LinkTemplate
    branch: int


@dataclass(eq=False)
class Pool:
    """Targets, and the links that are dealt out to them together."""

    places: tuple[int, ...]
    feeders: list[Feeder] = field(default_factory=list)
    least: int = 0  # links for each target
    most: int = UNLIMITED
    owned: bool = False
    sized_by_links: bool = False  # there are as many targets as the links call for


class Wiring:
    def __init__(self, templates: Sequence[NodeTemplate]) -> None:
        self.links = [(place, link) for place, template in enumerate(templates) for link in template.all_links]
        self.dealt = [(place, link) for place, link in self.links if link.pairing is Pairing.DEALT]
        parallel = [(place, to) for place, k in self.links if k.pairing is Pairing.PARALLEL for to in k.targets]
        # For each template, the first of those that have as many copies as it has.
        self.units = _components(len(templates), parallel)
        dealt = [(place, to) for place, link in self.dealt for to in link.targets]
        self.components = _components(len(templates), [*parallel, *dealt])
        pools: dict[Hashable, Pool] = {}
        # Links among the targets themselves come first, where they lead to earlier nodes and so form no circle.
        for place, link in sorted(self.dealt, key=lambda entry: entry[0] not in entry[1].targets):
            for at, branch in enumerate(link.branches):
                pool = pools.setdefault((link.pool, branch.places), Pool(branch.places))
                pool.feeders.append(Feeder(place, link, at))
                pool.least, pool.most = max(pool.least, link.incoming[0]), min(pool.most, link.incoming[1])
                pool.owned |= link.owned
        self.pools = list(pools.values())
        self.pool_of = {(feeder.link, feeder.branch): pool for pool in self.pools for feeder in pool.feeders}

    def size_by_links(self, pools: Iterable[Pool]) -> None:
        """Mark these pools, but for any that would close a circle which no recipe asked for, and so never end."""
        below: dict[int, list[int]] = defaultdict(list)
        for pool in pools:
            sources, targets = {self.units[f.place] for f in pool.feeders}, [self.units[to] for to in pool.places]
            is_asked = all(feeder.link.steered for feeder in pool.feeders)
            if is_asked or sources.isdisjoint(reachable(targets, below.__getitem__)):
                pool.sized_by_links = True
                for source in sources:
                    below[source] += targets


def _components(size: int, pairs: Sequence[tuple[int, int]]) -> list[int]:
    near = grouped([*pairs, *((b, a) for a, b in pairs)])
    first: dict[int, int] = {}
    for place in range(size):
        if place not in first:
            first |= dict.fromkeys(reachable([place], lambda at: near.get(at, ())), place)
    return [first[place] for place in range(size)]
