"""Size a data set: to its exact counts, or to a number of triples with the counts as proportions."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from .dataset import SizedDataset, key_uses
from .node_tables import eligible_nodes, number_series
from .nodes import Description, NodeWriter
from .sizes import Demands, Sizes, sized
from .template import UNLIMITED, BulkTemplate, LinkTemplate, Pairing
from .wiring import Pool, Wiring

_SMALLEST, _LARGEST, _USUAL_NUMBER = 2000, 32_000, 17  # triples in a chunk, and chunks
_SOURCE, _TARGET, _ALONE = 1.0, 0.3, 0.2  # weights of a kind of node that has links, that gets them, and neither
_COUNTED_OUT = 20_000  # up to so many triples, the data is made in order to be measured
_FEW_COPIES = 25  # and so it is with fewer copies of a template than this, which estimates do not fit
_SAMPLED = 3000  # nodes
_CLOSE, _RATIO_SLACK = 0.002, 1.03
_STEPS, _CORRECTIONS, _SINGLE_ADDITIONS = 60, 4, 40


class Unsizable(Exception):
    """No sizes were found that meet the bounds of a pool."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool


class TooLarge(Exception):
    def __init__(self, triples: int) -> None:
        self.triples = triples


class _Trial(NamedTuple):
    sizes: Sizes
    triples: float
    scale: float | None
    added: Sequence[int]


def sized_dataset(bulk: BulkTemplate, triples: int | None, most: int) -> SizedDataset:
    """Without a number of triples, the counts are exact. Raises TooLarge if they give more than the most triples."""
    scaler = _Scaler(bulk, triples, most)
    whole = None
    if triples and bulk.recipe.others and (chunks := scaler.chunks(triples)) > 1:
        whole = scaler.fit(triples) if bulk.quotas else None
        scaler.repeat(chunks, whole)
        if scaler.is_good(dataset := scaler.dataset(), whole):
            return dataset
        scaler.repeat(1, None)
    return scaler.dataset()


class _Scaler:
    def __init__(self, bulk: BulkTemplate, triples: int | None, most: int) -> None:
        self.bulk, self.triples, self.most = bulk, triples, most
        self.templates = templates = bulk.templates
        self.wiring = wiring = Wiring(templates)
        self.counted = {place for quota in bulk.quotas for place in quota.places}
        follows = not (bulk.recipe.others and triples)
        wiring.size_by_links(
            p for p in wiring.pools if (p.owned or follows or p.most < UNLIMITED) and not self.counted >= {*p.places}
        )
        self.idle = {place for place, template in enumerate(templates) if template.idle}
        self.weights, self.keys = self._weights(), key_uses(templates)
        rng = Random(bulk.seed)
        self.phases = [rng.random() for _ in templates]
        self.costs = [self._cost(place) for place in range(len(templates))]
        self.shares: dict[LinkTemplate, float] = {}
        self.repeat(1, None)

    def chunks(self, triples: float) -> int:
        """It follows from the input alone, so that neither workers nor shards change the data."""
        smallest, largest = (max(size, 2 * self.bulk.size) for size in (_SMALLEST, _LARGEST))
        if self.bulk.whole_rule or self.bulk.in_one_piece:
            return 1
        return max(-(-int(triples) // largest), min(_USUAL_NUMBER, int(triples) // smallest), 1)

    def repeat(self, chunks: int, whole: _Trial | None) -> None:
        """Let each chunk have the same sizes, but for what is linked to something scarce: that is in the first."""
        room = [template.most for template in self.templates]
        for uses in self.keys.values():
            for capacity, place, width in uses:
                room[place] = min(room[place], capacity // width // len(uses))
        for quota in self.bulk.quotas if whole else ():
            if whole and sum(whole.sizes.copies[place] for place in quota.places) < 10 * chunks:
                room = [0 if place in quota.places else size for place, size in enumerate(room)]
        components = self.wiring.components
        scarce = {components[place] for place, size in enumerate(room) if size < 4 * chunks}
        periods = [1 if component in scarce else chunks for component in components]
        floors = [template.least for template in self.templates]
        ceilings = [template.most // times for template, times in zip(self.templates, periods, strict=True)]
        self.demands = Demands(
            self.wiring, self.bulk.quotas, floors, ceilings, periods, self.keys, self.idle, self.shares
        )

    def is_good(self, dataset: SizedDataset, whole: _Trial | None) -> bool:
        """Whether sizes that repeat in each chunk are as good as any."""
        assert self.triples
        periods, copies = self.demands.periods, dataset.copies
        first = sum(copies[place] * cost for place, cost in enumerate(self.costs) if periods[place] == 1)
        ratios = [
            sum(copies[at] for at in quota.places) / max(sum(whole.sizes.copies[at] for at in quota.places), 1)
            for quota in self.bulk.quotas
            if whole
        ]
        return (
            first <= _LARGEST
            and max(periods) > 1
            and abs(dataset.triples - self.triples) <= 0.01 * self.triples
            and max(ratios, default=1) <= min(ratios, default=1) * _RATIO_SLACK
        )

    def _weights(self) -> list[float]:
        """How many copies each template gets beside a class with a count of 1. The kinds of node are kept level."""
        pointed = {to for _, link in self.wiring.links for to in link.targets}
        owned = {place for pool in self.wiring.pools if pool.sized_by_links and pool.owned for place in pool.places}
        kinds = Counter(template.stem for template in self.templates if not template.idle)
        return [
            0.0
            if place in owned or template.idle
            else (_TARGET if place in pointed else _SOURCE if template.all_links else _ALONE) / kinds[template.stem]
            for place, template in enumerate(self.templates)
        ]

    def _cost(self, place: int) -> float:
        """The triples of a copy, but for its dealt links."""
        template = self.templates[place]
        links = (link for link in template.all_links if link.pairing is not Pairing.DEALT)
        return (
            sum(slot.chance for slot in template.values)
            + sum(link.presence * link.fanout.mean * (2 if link.inverse else 1) for link in links)
            + sum((prop.recipe.presence or 1) * prop.fanout.mean for prop in template.steered if not prop.link)
        )

    def _trial(self, scale: float | None, added: Sequence[int] = ()) -> _Trial:
        """Up to a scale of 1, more and more templates get a first copy. From there on, all grow in proportion."""
        bulk, periods = self.bulk, self.demands.periods
        covers = bulk.recipe.others and not (bulk.quotas and self.triples and self.triples < 2 * bulk.size)
        cover, growth = (1, 0) if scale is None else (min(scale, 1), max(scale - 1, 0)) if covers else (0, scale)
        growth /= max((quota.count for quota in bulk.quotas if not quota.fixed), default=1) or 1
        wishes = [
            int(phase + (cover if covers else 0) + growth * weight / times) if weight else 0
            for phase, weight, times in zip(self.phases, self.weights, periods, strict=True)
        ]
        for place in added:
            wishes[place] += 1
        counts = [
            quota.count if quota.fixed or scale is None else max(round(growth * quota.count), min(quota.count, 1))
            for quota in bulk.quotas
        ]
        sizes = sized(self.demands, wishes, counts)
        if sizes.unmet:
            raise Unsizable(sizes.unmet)
        triples = sum(n * times * cost for n, times, cost in zip(sizes.copies, periods, self.costs, strict=True))
        for place, link in self.wiring.dealt:
            triples += sum(sizes.links[link].amounts) * periods[place] * (2 if link.inverse else 1)
        return _Trial(sizes, triples, scale, added)

    def fit(self, triples: float) -> _Trial:
        """The sizes that come closest. The scale is first extended, and then narrowed down between two."""
        low, high = (0.0, self._trial(0)), None
        scale = 2.0
        for step in range(_STEPS if low[1].triples < triples else 0):
            found = self._trial(scale)
            if abs(found.triples - triples) <= _CLOSE * triples:
                return found
            earlier = low
            low, high = ((scale, found), high) if found.triples < triples else (low, (scale, found))
            if high is None:
                if scale > UNLIMITED >> 12:
                    break
                slope = (found.triples - earlier[1].triples) / (scale - max(earlier[0], 1 if step else 0))
                scale = min(scale + max((triples - found.triples) / max(slope, 1e-9), scale / 100), scale * 1000)
            elif high[0] - low[0] < 1e-4 * high[0]:
                break
            else:
                share = (triples - low[1].triples) / (high[1].triples - low[1].triples)
                scale = low[0] + (high[0] - low[0]) * (share if step % 3 else min(max(share, 0.3), 0.7))
        best = self._topped_up(*low, triples) if high and triples <= _COUNTED_OUT else low[1]
        is_nearer = high and (high[1].triples - triples < abs(triples - best.triples) or not best.triples)
        return high[1] if high and is_nearer else best

    def _topped_up(self, scale: float, best: _Trial, triples: float) -> _Trial:
        """Add single nodes, where the next step of the scale would bring too many."""
        free = [p for p, t in enumerate(self.templates) if self.weights[p] and p not in self.counted and t.classes]
        free.sort(key=lambda place: (sum(link.required for link in self.templates[place].links), self.costs[place]))
        added: list[int] = []
        for place in (free[:4] * _SINGLE_ADDITIONS)[:_SINGLE_ADDITIONS]:
            found = self._trial(scale, [*added, place])
            if abs(found.triples - triples) < abs(best.triples - triples) or not best.triples:
                best, added = found, [*added, place]
            if best.triples >= triples * (1 - _CLOSE) - 1 and best.triples:
                break
        return best

    def dataset(self) -> SizedDataset:
        """Sizes rest on an estimate of each node's triples, which is corrected from the nodes that they give."""
        if not self.triples:
            return self._built(None, self._trial(None))
        aim, best = float(self.triples), None
        for turn in range(_CORRECTIONS):
            trial = self.fit(aim)
            dataset = self._built(aim, trial)
            if self.triples <= max(_COUNTED_OUT, _FEW_COPIES * self.bulk.size):
                dataset.triples = len(dataset.facts) + _count_out(dataset)
            elif not turn:
                self._measure_costs(dataset)
                continue
            if best is None or abs(dataset.triples - self.triples) < abs(best.triples - self.triples):
                best = dataset
            miss = self.triples - dataset.triples
            if abs(miss) <= max(2 * _CLOSE * self.triples, 1) or miss > self.triples / 2 > 10:
                break
            aim = max(aim + miss, 1)
        assert best
        return best

    def _measure_costs(self, dataset: SizedDataset) -> None:
        """What conditions and expressions give, and how many links find a target, is told from a sample of nodes."""
        step, measured = sum(dataset.copies) // _SAMPLED + 1, dict[int, float]()
        nodes = NodeWriter(dataset, templated=False)
        for place, template in enumerate(self.templates):
            dealt = {link.predicate for link in template.all_links if link.pairing is Pairing.DEALT}
            dealt |= {link.link.inverse or "" for pool in dataset.watched.get(place, ()) for link, _ in pool.feeders}
            copies, found = dataset.copies[place], Description(dataset.everything)
            indexes = range(copies - 1, -1, -min(step, copies // 30 + 1) if template.steered else -step)
            for index in indexes:
                nodes.of(place).describe(index, 0, found)
            if indexes and not any(link.predicate in dealt for link in template.links if link.pairing is Pairing.DRAWN):
                measured[place] = sum(p not in dealt for _, p, _ in found.triples) / len(indexes)
        for place, cost in measured.items():
            self.costs[place] = cost

    def _built(self, aim: float | None, trial: _Trial) -> SizedDataset:
        """A dealt link with a condition needs the list of the nodes that meet it, which may change later sizes."""
        eligible: dict[LinkTemplate, Sequence[int]] = {}
        turn = 0
        while True:
            if aim is None and trial.triples > self.most:
                raise TooLarge(round(trial.triples))
            periods = self.demands.periods
            chunks = self.chunks(self.triples or trial.triples)
            dataset = SizedDataset(self.bulk, self.wiring, trial.sizes, periods, chunks, eligible)
            dataset.triples = round(trial.triples) + len(dataset.facts)
            found = eligible_nodes(dataset)
            if found == eligible and all(len(at) == trial.sizes.links[link].eligible for link, at in found.items()):
                break
            if (turn := turn + 1) > len(self.wiring.dealt) + 3:
                raise Unsizable(self.wiring.pool_of[next(iter(found)), 0])
            eligible = found
            sources = {link: place for place, link in self.wiring.dealt}
            self.shares.update({link: len(at) / max(dataset.copies[sources[link]], 1) for link, at in found.items()})
            trial = self.fit(aim) if aim and turn == 1 else self._trial(trial.scale, trial.added)
        number_series(dataset)
        return dataset


def _count_out(dataset: SizedDataset) -> int:
    nodes, found = NodeWriter(dataset, templated=False), Description(dataset.everything)
    for place, copies in enumerate(dataset.copies):
        for index in range(copies):
            nodes.of(place).describe(index, 0, found)
    return len(found.triples)
