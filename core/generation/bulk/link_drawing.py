"""Drawn links: each finds its target by chance, with no need to know of any other link."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from itertools import accumulate, chain

from .dataset import SizedDataset
from .fanout import DRAWS, redraw
from .pairing import zipf
from .template import Copy, LinkTemplate

# From the index of a link's source and a draw to its target. None if no target may be chosen.
Picker = Callable[[int, int], Copy | None]

_HUBS, _HUB_SHARE = 4, 8  # one in so many links leads to one of the first few nodes
_FEW_FOR_A_CHUNK = 64
_REDRAWS = 8


class DrawnLink:
    """Without a recipe's word on it, a link stays in its chunk or leads to a hub, where that saves work."""

    def __init__(self, dataset: SizedDataset, place: int, link: LinkTemplate) -> None:
        self._dataset, self._place, self._link = dataset, place, link
        copies = dataset.copies
        branches = [
            (places, branch.weight)
            for branch in link.branches
            if (places := [to for to in branch.places if copies[to]])
        ]
        self.places = [to for places, _ in branches for to in places]
        pickers = [self._picker(places) for places, _ in branches]
        running = list(accumulate(weight for _, weight in branches))

        def weighted(index: int, draw: int) -> Copy | None:
            return pickers[bisect_right(running, draw / DRAWS * running[-1])](index, redraw(draw))

        self.pick: Picker = pickers[0] if len(pickers) == 1 else weighted

    def several(self, index: int, draw: int, number: int, avoided: Collection[Copy] = ()) -> list[Copy]:
        """So many different targets. The avoided ones and later nodes of the source's kind are a last resort."""
        found: dict[Copy, None] = {}
        for _ in range(number + _REDRAWS if self.places else 0):
            if (target := self.pick(index, draw)) and target not in avoided:
                found[target] = None
                if len(found) == number:
                    return list(found)
            draw = redraw(draw)
        me, link = (self._place, index), self._link
        is_needed = link.presence == 1 and link.fanout.least > 0
        if not link.steered:
            number = min(number, link.bounds[0])
        first = ((to, at) for to in self.places for at in self._near(to, index))
        earlier = (copy for copy in first if is_needed or self._place not in self.places or copy < me)
        rest = (copy for copy in earlier if copy != me and copy not in avoided)
        for target in chain(rest, (copy for copy in (*avoided, me) if is_needed and copy[0] in self.places)):
            if len(found) >= number:
                break
            found[target] = None
        return list(found)

    def _near(self, to: int, index: int) -> range:
        dataset = self._dataset
        if dataset.periods[to] > 1:
            return dataset.indexes(to, self._chunk(index))
        return range(dataset.copies[to] if to != self._place or self._link.fanout.least else index)

    def _chunk(self, index: int) -> int:
        dataset = self._dataset
        is_spread = dataset.periods[self._place] > 1 or not dataset.is_periodic
        return index * dataset.chunks // dataset.copies[self._place] if is_spread else 0

    def _picker(self, places: list[int]) -> Picker:
        dataset, skew = self._dataset, self._link.skew
        starts = [0, *accumulate(dataset.copies[to] for to in places)]
        is_large = starts[-1] > _FEW_FOR_A_CHUNK * dataset.chunks
        if skew is None and (
            dataset.is_periodic or (dataset.bulk.depth.describes(self._link.predicate, True) and is_large)
        ):
            return self._nearby(places, starts)
        # Among nodes of one kind a link leads to an earlier one, so that links form no circle.
        first = starts[places.index(self._place)] if self._place in places else None
        law = zipf(0.5 if skew is None else skew)

        def anywhere(index: int, draw: int) -> Copy | None:
            if not (targets := starts[-1] if first is None else first + index):
                return None
            position = law(draw / DRAWS, targets)
            at = bisect_right(starts, position) - 1
            return places[at], position - starts[at]

        return anywhere

    def _nearby(self, places: list[int], starts: list[int]) -> Picker:
        """To a node of the same chunk that is no further on than the source, so that early nodes get more."""
        dataset, source = self._dataset, self._place
        copies, chunks, sources = dataset.copies, dataset.chunks, dataset.copies[self._place]
        is_spread = {to: dataset.periods[to] > 1 or not dataset.is_periodic for to in (*places, source)}
        if source in places:
            places = places[: places.index(source) + 1]
        table = [places[bisect_right(starts, byte * starts[len(places)] >> 8) - 1] for byte in range(256)]
        hub, hubs = places[0], min(_HUBS, len(dataset.indexes(places[0], 0)))
        pace = sources if is_spread[source] else sources * chunks

        def nearby(index: int, draw: int) -> Copy | None:
            to = table[draw & 255]
            size, share = copies[to], draw >> 11
            if not is_spread[to]:
                end = index if to == source else size
                return (to, share * share * end >> 42) if end else None
            end = index if to == source else -(-(index + 1) * size // pace)
            start = -(-size * (index * chunks // pace) // chunks)
            if (draw >> 8) % _HUB_SHARE and start < end:
                return to, start + (share * (end - start) >> 21)
            if hub != source:
                return hub, share * share * hubs >> 42
            return (hub, share * share * min(hubs, index) >> 42) if index else None

        return nearby
