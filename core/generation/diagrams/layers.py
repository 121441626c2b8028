"""Layered graph drawing, after Sugiyama, Tagawa and Toda: ranks, then an order with few crossings, then positions.

The label of each arrow is a cell of its own in a layer between two ranks, and an arrow has a thin cell in every other
layer that it passes. Cells never overlap, so no arrow crosses a box or a label.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, pairwise, starmap
from random import Random
from typing import NamedTuple

_BETWEEN_BOXES, _BETWEEN_ARROWS = 24, 10
_LEAST_GAP, _MOST_GAP = 20, 130  # between layers, where arrows bend
_SWEEPS, _MOVES = 7, 80
_EFFORT = 150  # boxes times the starts from which they are ordered
_STRAIGHT, _TO_THE_MIDDLE = 12, 0.03  # weights


class Extent(NamedTuple):
    along: float  # in the direction of the arrows
    across: float


@dataclass(eq=False)
class Cell:
    """A box, a label or a point on an arrow. Its position is that of its centre."""

    size: Extent
    layer: int
    is_box: bool = False
    before: list["Cell"] = field(default_factory=list)
    after: list["Cell"] = field(default_factory=list)
    along: float = 0
    across: float = 0
    span: tuple[float, float] = (0, 0)  # where its layer starts and ends


class ArrowRoute(NamedTuple):
    cells: list[Cell]  # from the box where an arrow starts to the one where it ends
    label: Cell


class Layering(NamedTuple):
    boxes: list[Cell]
    routes: list[ArrowRoute]
    size: Extent


def arrange(boxes: Sequence[Extent], links: Sequence[tuple[int, int]], labels: Sequence[Extent]) -> Layering:
    """Place a connected graph that has no link from a box to itself."""
    ranks = _ranks(len(boxes), links)
    cells = [Cell(size, 2 * rank, is_box=True) for size, rank in zip(boxes, ranks, strict=True)]
    routes = [_route(cells[start], cells[end], label) for (start, end), label in zip(links, labels, strict=True)]
    layers = _ordered(cells)
    _spread(layers)
    for route in routes:
        _straighten(route.cells[1:-1], layers)
    return Layering(cells, routes, _stack(layers))


def _ranks(count: int, links: Sequence[tuple[int, int]]) -> list[int]:
    """A rank for each box, such that links lead to later ranks, but for those that close a cycle, and are short."""
    targets: list[list[int]] = [[] for _ in range(count)]
    for start, end in links:
        targets[start].append(end)
    finished: list[int] = []
    seen: set[int] = set()

    def visit(box: int) -> None:
        if box not in seen:
            seen.add(box)
            for target in targets[box]:
                visit(target)
            finished.append(box)

    for box in range(count):
        visit(box)
    order = {box: place for place, box in enumerate(reversed(finished))}
    forward = [(a, b) if order[a] < order[b] else (b, a) for a, b in links]
    above = [[a for a, b in forward if b == box] for box in range(count)]
    below = [[b for a, b in forward if a == box] for box in range(count)]
    ranks = [0] * count
    for box in order:
        ranks[box] = max((ranks[other] + 1 for other in above[box]), default=0)
    for box in finished:
        if len(below[box]) >= max(len(above[box]), 1):
            ranks[box] = min(ranks[other] for other in below[box]) - 1
    used = sorted(set(ranks))
    return [used.index(rank) for rank in ranks]


def _route(start: Cell, end: Cell, label: Extent) -> ArrowRoute:
    first, last = sorted((start, end), key=lambda cell: cell.layer)
    between = [Cell(Extent(0, 0), layer) for layer in range(first.layer + 1, last.layer)]
    # Beside the end that has fewer arrows so far, where it is clearest which arrow a label belongs to.
    labelled = between[0] if len(first.after) <= len(last.before) else between[-1]
    labelled.size = label
    chain = [first, *between, last]
    for earlier, later in pairwise(chain):
        earlier.after.append(later)
        later.before.append(earlier)
    return ArrowRoute(chain if first is start else chain[::-1], labelled)


def _ordered(boxes: Sequence[Cell]) -> list[list[Cell]]:
    """The cells of each layer, in the order with the fewest crossings that a few starts lead to."""
    rng, best, fewest = Random(0), [], math.inf
    for start in range(max(2, _EFFORT // len(boxes))):
        layers = _depth_first(boxes, rng if start else None)
        for sweep in range(_SWEEPS):
            if (crossings := _crossings(layers)) < fewest:
                best, fewest = [list(layer) for layer in layers], crossings
            if not fewest:
                return best
            for layer in layers[::-1] if sweep % 2 else layers:
                _sort(layer, "after" if sweep % 2 else "before")
            for layer in layers:
                _swap_neighbours(layer)
    return best


def _depth_first(boxes: Sequence[Cell], rng: Random | None) -> list[list[Cell]]:
    """The layers as a walk from the first box fills them, which for a tree leaves no crossing."""
    layers: list[list[Cell]] = [[] for _ in range(max(box.layer for box in boxes) + 1)]
    seen, waiting = set(), [boxes[0]]
    while waiting:
        if (cell := waiting.pop()) not in seen:
            seen.add(cell)
            cell.across = len(layers[cell.layer])
            layers[cell.layer].append(cell)
            near = cell.after + cell.before
            waiting += rng.sample(near, len(near)) if rng else reversed(near)
    return layers


def _sort(layer: list[Cell], side: str) -> None:
    """A cell with no neighbour on that side keeps its place."""
    linked = [cell for cell in layer if getattr(cell, side)]
    moved = iter(sorted(linked, key=lambda cell: _mean(getattr(cell, side))))
    layer[:] = [next(moved) if getattr(cell, side) else cell for cell in layer]
    for place, cell in enumerate(layer):
        cell.across = place


def _swap_neighbours(layer: list[Cell]) -> None:
    def crossed(first: Cell, second: Cell) -> int:
        sides = ((first.before, second.before), (first.after, second.after))
        return sum(a.across > b.across for own, other in sides for a in own for b in other)

    for place in range(len(layer) - 1):
        first, second = layer[place : place + 2]
        if crossed(second, first) < crossed(first, second):
            layer[place : place + 2] = second, first
            first.across, second.across = second.across, first.across


def _crossings(layers: Sequence[Sequence[Cell]]) -> int:
    ends = ([place for cell in layer for place in sorted(c.across for c in cell.after)] for layer in layers)
    return sum(first > second for places in ends for first, second in combinations(places, 2))


def _mean(cells: Sequence[Cell]) -> float:
    return sum(cell.across for cell in cells) / len(cells)


def _spread(layers: Sequence[Sequence[Cell]]) -> None:
    """Move each cell towards its neighbours, as far as the others of its layer leave room."""
    pulls = {cell: _pulls(cell) for layer in layers for cell in layer}
    weights = {cell: sum(weight for _, weight in near) + _TO_THE_MIDDLE for cell, near in pulls.items()}
    for layer in layers:
        _place(layer, [0.0] * len(layer), weights)
    for sweep in range(_MOVES):
        for layer in layers[::-1] if sweep % 2 else layers:
            _place(layer, [sum(other.across * w for other, w in pulls[c]) / weights[c] for c in layer], weights)


def _pulls(cell: Cell) -> list[tuple[Cell, int]]:
    """A cell's neighbours, with weights. An arrow bends where it fans out from a box, and stays straight elsewhere."""

    def weight(earlier: Cell, later: Cell) -> int:
        return _STRAIGHT if len(earlier.after) == len(later.before) == 1 else 1

    return [(other, weight(other, cell)) for other in cell.before] + [(o, weight(cell, o)) for o in cell.after]


def _place(layer: Sequence[Cell], wanted: Sequence[float], weights: Mapping[Cell, float]) -> None:
    """The positions nearest to those wanted that keep the order and the gaps, by pooling adjacent violators."""
    offsets = [0.0, *accumulate(starmap(_distance, pairwise(layer)))]
    pools: list[tuple[float, float, int]] = []  # where the layer would start for these cells, their weight and number
    for cell, position, offset in zip(layer, wanted, offsets, strict=True):
        start, weight, number = position - offset, weights[cell], 1
        while pools and pools[-1][0] > start:
            other, more, count = pools.pop()
            start, weight, number = (start * weight + other * more) / (weight + more), weight + more, number + count
        pools.append((start, weight, number))
    starts = (start for start, _, number in pools for _ in range(number))
    for cell, start, offset in zip(layer, starts, offsets, strict=True):
        cell.across = start + offset


def _distance(first: Cell, second: Cell) -> float:
    gap = _BETWEEN_BOXES if first.is_box or second.is_box else _BETWEEN_ARROWS
    return (first.size.across + second.size.across) / 2 + gap


def _straighten(cells: Sequence[Cell], layers: Sequence[list[Cell]]) -> None:
    """Put as many successive cells of an arrow in one line as their neighbours leave room for."""
    runs: list[tuple[list[Cell], float, float]] = []
    for cell in cells:
        layer = layers[cell.layer]
        at = layer.index(cell)
        low = layer[at - 1].across + _distance(layer[at - 1], cell) if at else -math.inf
        high = layer[at + 1].across - _distance(cell, layer[at + 1]) if layer[at + 1 :] else math.inf
        if runs and max(low, runs[-1][1]) <= min(high, runs[-1][2]):
            run, earlier_low, earlier_high = runs.pop()
            runs.append(([*run, cell], max(low, earlier_low), min(high, earlier_high)))
        else:
            runs.append(([cell], low, high))
    for run, low, high in runs:
        across = min(max(_mean(run), low), high)
        for cell in run:
            cell.across = across


def _stack(layers: Sequence[Sequence[Cell]]) -> Extent:
    """Set the layers one after another from zero, further apart where arrows have further to bend."""
    least = min(cell.across - cell.size.across / 2 for layer in layers for cell in layer)
    along = 0.0
    for layer in layers:
        thickness = max(cell.size.along for cell in layer)
        bend = max((abs(cell.across - other.across) for cell in layer for other in cell.after), default=None)
        for cell in layer:
            cell.along = along + (cell.size.along if cell.is_box and cell.before else thickness) / 2
            cell.span = along, along + thickness
        along += thickness + (0 if bend is None else min(_LEAST_GAP + min(bend / 5, 16) + bend / 20, _MOST_GAP))
    for cell in (cell for layer in layers for cell in layer):
        cell.across -= least
    return Extent(along, max(cell.across + cell.size.across / 2 for layer in layers for cell in layer))
