"""Breadth-first search over anything. Nothing recurses, and the order never depends on the hash seed."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Note = TypeVar("Note")
Edge = TypeVar("Edge")


def reachable(starts: Iterable[Node], step: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The starts and all that steps lead to, each once, nearest first.

    >>> reachable([1], lambda number: [2 * number % 7])
    [1, 2, 4]
    """
    queue = list(dict.fromkeys(starts))
    seen = set(queue)
    for node in queue:
        for other in step(node):
            if other not in seen:
                seen.add(other)
                queue.append(other)
    return queue


def distances(start: Node, step: Callable[[Node], Iterable[Node]]) -> dict[Node, int]:
    """Each reachable node with the least number of steps to it, nearest first."""
    found, queue = {start: 0}, [start]
    for node in queue:
        for other in step(node):
            if other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return found


def paths(
    starts: Mapping[Node, tuple[Edge, ...]], step: Callable[[Node], Iterable[tuple[Node, Edge]]]
) -> dict[Node, tuple[Edge, ...]]:
    """Each reachable node with the edges of a shortest path to it, after those that its start came with."""
    found, queue = dict(starts), list(starts)
    for node in queue:
        for other, edge in step(node):
            if other not in found:
                found[other] = (*found[node], edge)
                queue.append(other)
    return found


def grouped(pairs: Iterable[tuple[Node, Note]]) -> dict[Node, list[Note]]:
    """The second members of some pairs by the first: an adjacency list."""
    groups: dict[Node, list[Note]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
