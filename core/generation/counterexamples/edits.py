"""Small changes to a graph. Each returns a new one, and leaves out what RDF could not say."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.path_search import walk
from ...rdf.paths import Alternative, Chain, Path, Repeat, Step
from ...rdf.terms import Term, Triple, iri, is_iri, is_literal
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF
from ..scope import DEFAULT_BASE
from .checks import Data


class Place(NamedTuple):
    """A node, and the triple by which it was reached."""

    node: Term
    link: Triple | None = None


def places(graph: Graph, start: Place, path: Path) -> list[Place]:
    return [
        Place(node, trail[0] if trail else start.link) for node, trail in walk(graph, {start.node: None}, path).items()
    ]


def fresh(data: Data, stem: str = "other") -> Iterator[Term]:
    """IRIs that the data does not use."""
    used = {term for triple in data for term in triple}
    return (node for number in count(1) if (node := iri(f"{DEFAULT_BASE}{stem}-{number}")) not in used)


def added(data: Data, triples: Iterable[Triple]) -> Data:
    return tuple(triple for triple in dict.fromkeys((*data, *triples)) if not is_literal(triple[0]))


def without(data: Data, triples: Collection[Triple | None]) -> Data:
    return tuple(triple for triple in data if triple not in triples)


def renamed(data: Data, old: Term, new: Term) -> Data:
    return added((), ((new if s == old else s, p, new if o == old else o) for s, p, o in data))


def swapped(data: Data, place: Place, new: Term) -> Data:
    """With another node at the end of one link."""
    if place.link is None:
        return renamed(data, place.node, new)
    s, p, o = place.link
    other = (s, p, new) if o == place.node else (new, p, o)
    return added((), (other if triple == place.link else triple for triple in data))


def copied(data: Data, old: Term, new: Term) -> Data:
    """With a second node, of which the same is said."""
    return added(data, [(new, p, o) for s, p, o in data if s == old])


def unshared(data: Data, place: Place) -> tuple[Data, Place]:
    """With a node that this link alone leads to, so that a change to it does not show along other links."""
    link, node = place.link, place.node
    if not link or link[2] != node or not is_iri(node) or all(t == link or t[2] != node for t in data):
        return data, place
    new = next(fresh(data))
    return swapped(copied(data, node, new), place, new), Place(new, (*link[:2], new))


def linked(data: Data, node: Term, path: Path, value: Term, turn: int = 0) -> Data:
    """With a value at the end of a path. Each turn takes another alternative, and every other one new nodes."""
    match path:
        case Step(predicate, inverse):
            return added(data, [(value, predicate, node) if inverse else (node, predicate, value)])
        case Alternative(parts):
            return linked(data, node, parts[turn % len(parts)], value, turn // len(parts))
        case Repeat(inner):
            return linked(data, node, inner, value, turn)
        case Chain(()):
            return data
        case Chain((only,)):
            return linked(data, node, only, value, turn)
        case Chain(parts):
            ahead = (end for end in walk(Graph(data), {node: None}, parts[0]) if not (is_literal(end) or turn % 2))
            if (middle := next(ahead, None)) is None:
                middle = next(new for new in fresh(data) if new not in (node, value))
                data = linked(data, node, parts[0], middle, turn)
            return linked(data, middle, Chain(parts[1:]), value, turn)


def with_least(data: Data, more: Data, holds: Callable[[Data], object]) -> Data | None:
    """The data with as few of some more triples as make a test hold. None if it fails with none and with all."""
    if holds(data):
        return data
    if (whole := added(data, more)) == data or not holds(whole):
        return None
    for triple in without(whole, data)[::-1]:
        if holds(less := without(whole, [triple])):
            whole = less
    return whole


def connected(data: Data, roots: Iterable[Term]) -> Data:
    """The triples that links, in either direction, join to these nodes."""
    near: dict[Term, list[Term]] = defaultdict(list)
    for s, p, o in data:
        near[s].append(o)
        if p != RDF.type and not is_literal(o):
            near[o].append(s)
    starts = list(roots)
    starts += [s for s, _, o in data if is_literal(o) and o in starts]
    found = set(reachable(starts, near.__getitem__))
    return tuple(triple for triple in data if triple[0] in found)
