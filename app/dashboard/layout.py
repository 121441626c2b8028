"""Places for the nodes of a picture. The same input gives the same places, and nodes that have one keep it."""

from collections.abc import Iterable, Mapping
from math import cos, sin, sqrt

import numpy as np

Point = tuple[float, float]
_SPACING = 60.0  # pixels for one unit of the layout
_LETTER, _MARGIN, _ROW = 6.6, 12.0, 44.0
_ROOM = 9000  # square pixels for each node, at the least
_LONGEST_STEP = 130  # by which a picture grows with each node, at the most
_PASSES = 120
_GOLDEN_ANGLE = 2.4
_CENTRE = ""  # a node that is weakly linked to all others, so that the parts of a graph stay together


def arrange(
    letters: Mapping[str, int], links: Iterable[tuple[str, str]], placed: Mapping[str, Point], frame: Point
) -> dict[str, Point]:
    """Give each node a place in pixels. `letters` is the length of its label. A new picture fills the `frame`."""
    import networkx as nx

    if not (names := [*letters]):
        return {}
    graph = nx.Graph()
    graph.add_nodes_from(names)
    graph.add_edges_from((one, other) for one, other in links if one != other and one in letters and other in letters)
    kept = {name: np.array(placed[name]) / _SPACING for name in names if name in placed}
    centre = np.mean([*kept.values()], axis=0) if kept else np.zeros(2)
    start = {_CENTRE: centre, **kept}
    for turn, name in enumerate((name for name in names if name not in kept), 1):
        near = next((start[other] for other in graph[name] if other in start), None)
        offset = np.array([cos(turn * _GOLDEN_ANGLE), sin(turn * _GOLDEN_ANGLE)])
        start[name] = centre + offset * sqrt(turn) if near is None else near + offset
    # Links between hubs pull harder, which leaves the room for labels to the nodes around them.
    for one, other, link in graph.edges(data=True):
        link["weight"] = min(len(graph[one]), len(graph[other])) ** 0.3
    graph.add_edges_from(((_CENTRE, name) for name in names), weight=0.4 / sqrt(len(names)))
    found = nx.spring_layout(graph, k=1, pos=start, fixed=[_CENTRE, *kept], iterations=200, seed=0, method="force")
    points = np.array([found[name] for name in names]) * _SPACING
    if not kept:
        size = np.array(frame) * max(sqrt(len(names) * _ROOM / (frame[0] * frame[1])), 1)
        points = _filling(points, np.minimum(size, _LONGEST_STEP * (len(names) - 1)))
    _separate(points, np.array([*letters.values()]), np.array([name not in kept for name in names]))
    return {name: (round(x, 1), round(y, 1)) for name, (x, y) in zip(names, points.tolist(), strict=True)}


def _filling(points: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Turn the points so that they are widest from left to right, and stretch them to the size."""
    points = points - points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1]
    factors = size / np.maximum(np.ptp(points, axis=0), 1)
    return points * np.minimum(factors, 2 * factors.min())


def _separate(points: np.ndarray, letters: np.ndarray, is_free: np.ndarray) -> None:
    """Push apart the boxes that nodes and their labels take up, each pair along the axis where that is less."""
    order = np.arange(len(points))
    wanted = np.stack(np.broadcast_arrays((letters[:, None] + letters) * _LETTER / 2 + _MARGIN, _ROW), axis=-1)
    for _ in range(_PASSES):
        apart = points[:, None] - points
        overlap = wanted - np.abs(apart)
        clash = (overlap > 1).all(axis=-1) & (order[:, None] != order) & is_free[:, None]
        if not clash.any():
            return
        away = np.where(apart == 0, np.sign(order[:, None] - order)[..., None], np.sign(apart))
        along = np.eye(2)[overlap.argmin(axis=-1)]
        points += (away * overlap * along * clash[..., None]).sum(axis=1) * 0.55
