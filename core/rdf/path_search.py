"""Searches property paths outwards from one triple, for incremental work that starts from what was just added.

A step here may stand for many predicates, as a variable or a negated set does in SPARQL.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from .graph import Graph
from .paths import SELF, Alternative, Chain, Path, Repeat, Step
from .terms import Term, Triple

# The triples that led to a node, as the last one and the trail before it.
Trail: TypeAlias = "tuple[Triple, Trail] | None"


def any_but(excluded: Iterable[Term] = (), inverse: bool = False) -> Step:
    return Step("!" + "".join(excluded), inverse)


def is_open(step: Step) -> bool:
    return step.predicate[0] == "!"


def admits(step: Step, predicate: Term) -> bool:
    # An IRI holds no angle bracket, so it is a substring of the excluded ones only by being one of them.
    return predicate not in step.predicate if is_open(step) else predicate == step.predicate


def splits(path: Path) -> Iterator[tuple[Path, Step, Path]]:
    """Each step of a path, with the paths that can come before and after it."""
    match path:
        case Step():
            yield SELF, path, SELF
        case Alternative(parts):
            for part in parts:
                yield from splits(part)
        case Chain(parts):
            for place, part in enumerate(parts):
                for before, step, after in splits(part):
                    yield Chain((*parts[:place], before)), step, Chain((after, *parts[place + 1 :]))
        case Repeat(inner, _, many):
            around = Repeat(inner, optional=True, many=True) if many else SELF
            yield from (
                (Chain((around, before)), step, Chain((after, around))) for before, step, after in splits(inner)
            )


def walk(graph: Graph, starts: Mapping[Term, Trail], path: Path) -> dict[Term, Trail]:
    """The nodes that a path reaches from any of the starts, each with one way there."""
    found: dict[Term, Trail] = {}
    match path:
        case Step():
            for node, trail in starts.items():
                for end, triple in _hops(graph, node, path):
                    found.setdefault(end, (triple, trail))
        case Chain(parts):
            found.update(starts)
            for part in parts:
                found = walk(graph, found, part)
        case Alternative(parts):
            for part in reversed(parts):
                found.update(walk(graph, starts, part))
        case Repeat(inner, optional, many):
            found.update(starts if optional else {})
            while starts:
                new = {end: trail for end, trail in walk(graph, starts, inner).items() if end not in found}
                found.update(new)
                starts = new if many else {}
    return found


def triples_of(trail: Trail) -> Iterator[Triple]:
    while trail is not None:
        triple, trail = trail
        yield triple


def _hops(graph: Graph, node: Term, step: Step) -> Iterator[tuple[Term, Triple]]:
    links: Iterable[Term] = (step.predicate,)
    if is_open(step):
        links = [link for link in (graph.all_predicates() if step.inverse else graph.about(node)) if admits(step, link)]
    for link in links:
        if step.inverse:
            yield from ((s, (s, link, node)) for s in graph.subjects(link, node))
        else:
            yield from ((o, (node, link, o)) for o in graph.objects(node, link))
