"""Decide how many copies each template gets and how many links there are, so that all counts and bounds hold.

Sizes start from what is wished. Wherever the links of a pool cannot meet its bounds, one side is given a floor or a
ceiling, a side without a count first, and the wishes are shared out again.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from ...rdf.terms import Term
from .fanout import apportion
from .template import UNLIMITED, LinkTemplate, Pairing, Quota
from .wiring import Pool, Wiring

_ROUNDS = 200
_SHARING = 0.6  # n links to a class without a count lead to n ** this many nodes


class KeyUse(NamedTuple):
    """Every copy of a template takes so many numbers of a series, which must be below the capacity."""

    capacity: int
    place: int
    width: int


@dataclass
class Demands:
    """What does not change while a size is searched for. Sizes are for one period."""

    wiring: Wiring
    quotas: Sequence[Quota]
    floors: Sequence[int]
    ceilings: Sequence[int]
    periods: Sequence[int]  # how often each template's size is repeated
    keys: Mapping[str, Sequence[KeyUse]]
    idle: Collection[int]  # the templates that get copies only where another needs them
    shares: dict[LinkTemplate, float] = field(default_factory=dict)  # of the nodes, for which a condition holds


class LinkCounts:
    """How many nodes have a dealt link, and how many links go to each of its branches."""

    def __init__(self, link: LinkTemplate, eligible: int, targets: int, is_recursive: bool) -> None:
        self.eligible, self.present = eligible, round(eligible * link.presence)
        most_present = eligible - 1 if is_recursive and link.presence < 1 and not link.incoming[0] else eligible
        self.present = max(min(self.present, most_present), 0)
        self.least, self.most = (
            link.bounds[0],
            min(link.bounds[1], targets - 1 if is_recursive and targets > 1 else targets),
        )
        self.wanted = max(round(self.present * link.fanout.mean), min(self.present, 0 if link.steered else 1))
        # A share of the nodes may be off by a little, so that counts can be met exactly.
        slack = (1 + self.present // 20 if link.steered else eligible) if link.presence < 1 and self.least < 2 else 0
        self.low = max(self.present - slack, 0) * self.least
        self.high = max(max(min(self.present + slack, most_present), 0) * self.most, self.low)
        total = round(self.present * link.fanout.up_to(self.most).mean) if self.most < link.fanout.most else self.wanted
        self._weights = [branch.weight for branch in link.branches]
        self.amounts = self.split(min(max(total, self.low), self.high))

    def split(self, total: int) -> list[int]:
        return apportion(total, self._weights) if len(self._weights) > 1 else [total]


class Sizes(NamedTuple):
    copies: list[int]  # by template, in one period
    links: dict[LinkTemplate, LinkCounts]
    limited: dict[int, str]  # the templates that got fewer or more than was wished, and what caused it
    scarce: set[int]  # those that ran out of keys
    unmet: Pool | None  # a pool whose bounds no sizes were found for


def sized(demands: Demands, wishes: Sequence[int], counts: Sequence[int]) -> Sizes:
    """`wishes` has a size for each template that no quota covers, and `counts` a total for each quota."""
    return _Sizer(demands, wishes, counts).run()


class _Sizer:
    def __init__(self, demands: Demands, wishes: Sequence[int], counts: Sequence[int]) -> None:
        self.demands, self.counts, self.wiring = demands, counts, demands.wiring
        self.units = units = self.wiring.units
        self.floor, self.ceiling, self.wish = list(demands.floors), list(demands.ceilings), list(wishes)
        for place, unit in enumerate(units):
            if place != unit:
                self.floor[unit] = max(self.floor[unit], self.floor[place])
                self.ceiling[unit] = min(self.ceiling[unit], self.ceiling[place])
                self.wish[unit] = max(self.wish[unit], self.wish[place])
        self.counted = {units[place] for quota in demands.quotas for place in quota.places}
        self.size = [min(max(w, f), c) for w, f, c in zip(self.wish, self.floor, self.ceiling, strict=True)]
        self.links: dict[LinkTemplate, LinkCounts] = {}
        self.limited: dict[int, str] = {}
        self.scarce: set[int] = set()
        self.required = [
            (place, link) for place, link in self.wiring.links if link.bounds[0] and link.pairing != Pairing.PARALLEL
        ]

    def run(self) -> Sizes:
        unmet: list[Pool] = []
        for _ in range(_ROUNDS):
            before = (self.size[:], self.floor[:], self.ceiling[:])
            self._meet_quotas()
            self._respect_keys()
            self._give_targets()
            self.links = {link: self._link_counts(place, link) for place, link in self.wiring.dealt}
            unmet = [pool for pool in self.wiring.pools if not self._settle(pool)]
            if (self.size, self.floor, self.ceiling) == before:
                break
        else:
            unmet = unmet or self.wiring.pools
        return Sizes(
            [self.size[unit] for unit in self.units], self.links, self.limited, self.scarce, next(iter(unmet), None)
        )

    def _total(self, places: Collection[int]) -> int:
        return sum(self.size[self.units[place]] for place in places)

    def _meet_quotas(self) -> None:
        """Narrow quotas come first. A template that a later, unrelated quota counts too is taken last."""
        demands, done = self.demands, set[int]()
        for at, (quota, count) in enumerate(zip(demands.quotas, self.counts, strict=True)):
            members = self._members(quota.places, demands.periods)
            others = (later for later in demands.quotas[at + 1 :] if not {*quota.places} <= {*later.places})
            shared = {self.units[place] for later in others for place in later.places}
            open_ = members.keys() - done
            busy = {self.units[place] for place in quota.places if place not in demands.idle}
            own = (open_ & busy) - shared or open_ & busy or open_
            for unit in open_ - own:
                self.size[unit] = min(self.floor[unit], self.ceiling[unit])
            left = count - sum(self.size[unit] * times for unit, times in members.items() if unit not in own)
            for unit, size in self._levelled(left, {unit: members[unit] for unit in sorted(own)}).items():
                self.size[unit] = size
            done |= open_

    def _members(self, places: Collection[int], times: Sequence[int] | Mapping[int, int] | None = None) -> Counter[int]:
        members = Counter[int]()
        for place in places:
            members[self.units[place]] += times[place] if times else 1
        return members

    def _levelled(
        self, total: int, members: Mapping[int, int], floor: Sequence[int] = (), ceiling: Sequence[int] = ()
    ) -> dict[int, int]:
        """Sizes as equal as their bounds allow, that come as close to a total as they can without passing it."""
        floor, ceiling = floor or self.floor, ceiling or self.ceiling
        low, high = 0, max(total, 0) + 1
        while high - low > 1:
            level = (low + high) // 2
            reached = sum(min(max(level, floor[unit]), ceiling[unit]) * times for unit, times in members.items())
            low, high = (level, high) if reached <= total else (low, level)
        sizes = {unit: min(max(low, floor[unit]), ceiling[unit]) for unit in members}
        left = total - sum(sizes[unit] * times for unit, times in members.items())
        for unit, times in sorted(members.items(), key=lambda member: -member[1]):
            if times <= left and sizes[unit] < ceiling[unit]:
                sizes[unit], left = sizes[unit] + 1, left - times
        return sizes

    def _grow(self, members: Mapping[int, int], total: int, cause: Term) -> bool:
        """Raise floors until these units add up to at least a total, if their ceilings allow any growth."""
        sizes = self._levelled(total, members, floor=self.size)
        lack = total - sum(sizes[unit] * times for unit, times in members.items())
        for unit, times in sorted(members.items(), key=lambda member: member[1]):
            if lack > 0 and sizes[unit] < self.ceiling[unit]:
                sizes[unit], lack = sizes[unit] + 1, lack - times
        grown = [unit for unit in members if sizes[unit] > self.size[unit]]
        for unit in grown:
            self.size[unit] = self.floor[unit] = sizes[unit]
            if unit in self.counted:
                self.limited[unit] = cause
        return bool(grown)

    def _shrink(self, members: Mapping[int, int], total: int, cause: Term) -> bool:
        sizes = self._levelled(total, members, floor=self.demands.floors, ceiling=self.size)
        shrunk = [unit for unit in members if sizes[unit] < self.size[unit]]
        for unit in shrunk:
            self.size[unit] = self.ceiling[unit] = sizes[unit]
            self.limited[unit] = cause
        return bool(shrunk)

    def _respect_keys(self) -> None:
        for series, uses in self.demands.keys.items():
            taken, members = 0, Counter[int]()
            for capacity, place, width in uses:
                members[self.units[place]] += (times := width * self.demands.periods[place])
                if (taken := taken + self.size[self.units[place]] * times) > capacity:
                    alike = [use for use in uses if use.capacity == capacity]
                    for use in alike[alike.index(KeyUse(capacity, place, width)) + 1 :]:
                        members[self.units[use.place]] += use.width * self.demands.periods[use.place]
                    self._shrink(members, capacity, series)
                    self.scarce.update(members)
                    break

    def _give_targets(self) -> None:
        """A node that needs some links needs as many different nodes for them to lead to."""
        size, units = self.size, self.units
        for place, link in self.required:
            if not size[units[place]] or size[units[link.branches[0].places[0]]] > link.bounds[0]:
                continue
            targets = link.targets
            needed = link.bounds[0] + 1 if place in targets and link.bounds[0] > 1 else link.bounds[0]
            if self._total(targets) >= needed or not self._eligible(place, link):
                continue
            members = self._members(targets)
            free = {unit: times for unit, times in members.items() if unit not in self.counted}
            fixed = self._total(targets) - sum(size[unit] * times for unit, times in free.items())
            if not (self._grow(free, needed - fixed, link.predicate) or self._grow(members, needed, link.predicate)):
                self._shrink({units[place]: 1}, 0, link.predicate)

    def _eligible(self, place: int, link: LinkTemplate) -> int:
        return round(self.size[self.units[place]] * self.demands.shares.get(link, 1))

    def _link_counts(self, place: int, link: LinkTemplate) -> LinkCounts:
        targets = link.targets
        return LinkCounts(link, self._eligible(place, link), self._total(targets), place in targets)

    def _settle(self, pool: Pool) -> bool:
        """Bring the pool's links within its bounds. If they cannot be, change sizes for the next round."""
        if pool.sized_by_links:
            self._follow_links(pool)
        targets, dealt = self._total(pool.places), self._dealt(pool)
        is_recursive = any(feeder.place in pool.places for feeder in pool.feeders)
        aim = targets if pool.owned and not is_recursive else dealt
        aim = min(max(aim, pool.least * targets), pool.most * targets)
        if aim == dealt:
            return True
        is_counted = any(self.units[place] in self.counted for place in pool.places)
        needed = max(pool.least, 1 if pool.owned and is_counted and not is_recursive else 0) * targets
        if aim > dealt and self._add_sources(pool, needed, counted=False):
            return False
        self._stretch(pool, aim - dealt)
        dealt, cause = self._dealt(pool), pool.feeders[0].link.predicate
        members = self._members(pool.places)
        free = {unit: times for unit, times in members.items() if unit not in self.counted}
        fixed = targets - sum(self.size[unit] * times for unit, times in free.items())
        if dealt < pool.least * targets:
            most = dealt // pool.least
            if not (self._shrink(free, most - fixed, cause) or self._add_sources(pool, needed, counted=True)):
                self._shrink(members, most, cause)
            return False
        if dealt > pool.most * targets:
            least, room = ceil(dealt / max(pool.most, 1)), pool.most * targets
            if not (
                self._grow(free, least - fixed, cause)
                or self._drop_sources(pool, dealt - room, counted=False)
                or self._grow(members, least, cause)
            ):
                self._drop_sources(pool, dealt - room, counted=True)
            return False
        return not (
            pool.owned and is_counted and dealt > targets and self._drop_sources(pool, dealt - targets, counted=False)
        )

    def _dealt(self, pool: Pool) -> int:
        return sum(self.links[link].amounts[branch] for _, link, branch in pool.feeders)

    def _follow_links(self, pool: Pool) -> None:
        counts = [(self.links[link], branch) for _, link, branch in pool.feeders]
        links = sum(each.split(each.wanted)[branch] for each, branch in counts)
        if not pool.owned:
            widest = max(link.fanout.most for _, link, _ in pool.feeders)
            shared = max(round(links**_SHARING), widest, ceil(2 * links / (1 + pool.most)))
            links = min(shared, links // max(pool.least, 1))
        members = {unit: times for unit, times in self._members(pool.places).items() if unit not in self.counted}
        if (lack := links - self._total(pool.places)) > 0:
            total = lack + sum(self.size[unit] * times for unit, times in members.items())
            for unit, size in self._levelled(total, members, floor=self.size).items():
                self.size[unit] = size
            for place, link, _ in pool.feeders:
                self.links[link] = self._link_counts(place, link)

    def _stretch(self, pool: Pool, change: int) -> None:
        """Give the links more or fewer values within their bounds, or move some between a link's branches."""
        feeders = [(link, self.links[link], branch) for _, link, branch in pool.feeders]
        rooms = [
            each.high - sum(each.amounts) if change > 0 else min(sum(each.amounts) - each.low, each.amounts[branch])
            for _, each, branch in feeders
        ]
        sign = 1 if change > 0 else -1
        for (_, each, branch), part in zip(feeders, apportion(min(abs(change), sum(rooms)), rooms), strict=True):
            each.amounts[branch] += sign * part
            change -= sign * part
        for link, each, branch in feeders:
            for other in (at for at in range(len(link.branches)) if at != branch and change < 0):
                beside = self.wiring.pool_of[link, other]
                room = min(beside.most, 1 if beside.owned else UNLIMITED) * self._total(beside.places)
                moved = max(min(-change, each.amounts[branch], room - self._dealt(beside)), 0)
                each.amounts[branch], each.amounts[other] = each.amounts[branch] - moved, each.amounts[other] + moved
                change += moved

    def _add_sources(self, pool: Pool, links: int, counted: bool) -> bool:
        """Make enough sources for so many links, if each has as many as is usual, or with `counted` as it may have."""
        members, given = defaultdict[int, int](int), 0
        for place, link, branch in pool.feeders:
            unit, each = self.units[place], self.links[link]
            rate = min(max(len(link.solved), int(link.fanout.mean), 1), max(each.most, 1))
            usual = each.amounts[branch] if counted else max(each.amounts[branch], min(each.eligible * rate, each.high))
            given += usual
            if (counted or unit not in self.counted) and self.size[unit] < self.ceiling[unit]:
                members[unit] += max(each.most, 1) if counted else rate
        now = sum(self.size[unit] * times for unit, times in members.items())
        return given < links and self._grow(members, now + links - given, pool.feeders[0].link.predicate)

    def _drop_sources(self, pool: Pool, links: int, counted: bool) -> bool:
        members = defaultdict[int, int](int)
        for place, link, _ in pool.feeders:
            if link.bounds[0] and (counted or self.units[place] not in self.counted):
                members[self.units[place]] += link.bounds[0]
        now = sum(self.size[unit] * times for unit, times in members.items())
        return self._shrink(members, now - links, pool.feeders[0].link.predicate)
