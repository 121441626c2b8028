"""Where the boxes, labels and arrows of a diagram go."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...rdf.traversal import grouped, reachable
from .layers import ArrowRoute, Cell, Extent, Layering, arrange

MARGIN = 16
_BETWEEN_PARTS = 40
_PAGE_WIDTH, _PAGE_HEIGHT = 940, 760  # what can be seen at once, at full size
_BETWEEN_PORTS = 22
_ARROWHEAD = 8


class Dimensions(NamedTuple):
    width: float
    height: float


class Point(NamedTuple):
    x: float
    y: float


class Line(NamedTuple):
    """An arrow, as cubic Bézier curves that end at the back of its head."""

    start: Point
    curves: list[tuple[Point, Point, Point]]
    tip: Point
    label: Point  # the centre


class Drawing(NamedTuple):
    size: Dimensions
    boxes: dict[int, Point]  # the centre of each
    lines: dict[int, Line]


class _Part(NamedTuple):
    """A connected part of a diagram."""

    boxes: list[int]
    arrows: list[int]
    layering: Layering
    is_downward: bool

    @property
    def size(self) -> Dimensions:
        along, across = self.layering.size
        return Dimensions(across, along) if self.is_downward else Dimensions(along, across)


def place(boxes: Sequence[Dimensions], links: Sequence[tuple[int, int]], labels: Sequence[Dimensions]) -> Drawing:
    """Each connected part runs downwards or to the right, whichever fits a page better. The parts fill rows."""
    near, parts, seen = grouped((*links, *((end, start) for start, end in links))), [], set[int]()
    for first in range(len(boxes)):
        if first not in seen:
            members = sorted(reachable([first], lambda box: near.get(box, ())))
            seen.update(members)
            options = (_arranged(members, boxes, links, labels, is_downward) for is_downward in (False, True))
            parts.append(min(options, key=_crowding))
    parts.sort(key=lambda part: (0 not in part.boxes, -part.size.height))
    area = sum(part.size.width * part.size.height for part in parts)
    room = max(_PAGE_WIDTH, math.sqrt(2 * area), *(part.size.width for part in parts))
    centres, lines = {}, {}
    left = top = right = bottom = float(MARGIN)
    for part in parts:
        if left + part.size.width > MARGIN + room:
            left, top = MARGIN, bottom + _BETWEEN_PARTS
        frame = _Frame(part, Point(left, top))
        centres |= {box: frame.centre(cell) for box, cell in zip(part.boxes, part.layering.boxes, strict=True)}
        lines |= {arrow: frame.line(route) for arrow, route in zip(part.arrows, part.layering.routes, strict=True)}
        right, bottom = max(right, left + part.size.width), max(bottom, top + part.size.height)
        left += part.size.width + _BETWEEN_PARTS
    return Drawing(Dimensions(math.ceil(right) + MARGIN, math.ceil(bottom) + MARGIN), centres, lines)


def _arranged(
    members: list[int],
    boxes: Sequence[Dimensions],
    links: Sequence[tuple[int, int]],
    labels: Sequence[Dimensions],
    downward: bool,
) -> _Part:
    def extent(size: Dimensions) -> Extent:
        return Extent(size.height, size.width) if downward else Extent(*size)

    places = {box: at for at, box in enumerate(members)}
    arrows = [arrow for arrow, (start, _) in enumerate(links) if start in places]
    own = [(places[links[arrow][0]], places[links[arrow][1]]) for arrow in arrows]
    layering = arrange([extent(boxes[box]) for box in members], own, [extent(labels[arrow]) for arrow in arrows])
    return _Part(members, arrows, layering, downward)


def _crowding(part: _Part) -> tuple[float, float]:
    """By how much a part has to shrink to fit a page, which may scroll down but not sideways. Then its height."""
    return max(1, part.size.width / _PAGE_WIDTH, math.sqrt(part.size.height / _PAGE_HEIGHT)), part.size.height


class _Frame:
    """Turns a part's positions, which are along and across its layers, into points of the picture."""

    def __init__(self, part: _Part, corner: Point) -> None:
        self._part, self._corner = part, corner
        self._ports: dict[tuple[Cell, Cell], float] = {}
        for box in part.layering.boxes:
            for side in (box.before, box.after):
                self._ports |= _ports(box, side)

    def _point(self, along: float, across: float) -> Point:
        x, y = (across, along) if self._part.is_downward else (along, across)
        return Point(self._corner.x + x, self._corner.y + y)

    def centre(self, cell: Cell) -> Point:
        return self._point(cell.along, cell.across)

    def line(self, route: ArrowRoute) -> Line:
        """Straight through each layer, and curved between two."""
        first, *between, last = route.cells
        way = 1 if last.along > first.along else -1
        out, into = self._ports[first, between[0]], self._ports[last, between[-1]]
        tip = last.along - way * last.size.along / 2
        stops = [(first.along + way * first.size.along / 2, out), (first.span[::way][1], out)]
        stops += [(along, cell.across) for cell in between for along in cell.span[::way]]
        stops += [(last.span[::way][0] - way * _ARROWHEAD, into), (tip - way * _ARROWHEAD, into)]
        curves = [
            (self._point((a + c) / 2, b), self._point((a + c) / 2, d), self._point(c, d))
            for (a, b), (c, d) in pairwise(stops)
            if abs(a - c) > 0.01
        ]
        return Line(self._point(*stops[0]), curves, self._point(tip, into), self.centre(route.label))


def _ports(box: Cell, side: Sequence[Cell]) -> dict[tuple[Cell, Cell], float]:
    """Where each arrow meets one side of a box: as near as it can to where it goes, and apart from the others."""
    half = box.size.across / 2 - 10
    step = min(_BETWEEN_PORTS, 2 * half / max(len(side) - 1, 1))
    found, least = {}, box.across - half
    for at, cell in enumerate(sorted(side, key=lambda cell: cell.across)):
        most = box.across + half - step * (len(side) - 1 - at)
        is_facing = abs(cell.across - box.across) <= half
        fanned = box.across + (at - (len(side) - 1) / 2) * max(step, half / len(side))
        found[box, cell] = min(max(cell.across if is_facing else fanned, least), most)
        least = found[box, cell] + step
    return found
