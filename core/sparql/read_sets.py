"""Which triples the answer of a SHACL-SPARQL query can depend on, and how they hang from the focus node.

A variable is anchored when patterns that every relevant solution must match tie it to the focus node. Triples are only
ever added, so those patterns still match afterwards, and the focus node is found by following them back. A pattern with
no anchored end can matter to any focus node.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import rdflib
from rdflib.plugins.sparql.parserutils import CompValue

from ..rdf.path_search import any_but, splits
from ..rdf.paths import SELF, Alternative, Chain, Path, Step, may_stay, reverse
from ..rdf.terms import Term
from .algebra import prepare
from .property_paths import to_path
from .rdflib_bridge import rdflib_alone, to_term

# For each anchored variable, the path from the focus node to its value.
_Anchors = Mapping[Any, Path]


class Read(NamedTuple):
    """A step that is taken from each node that the route reaches. With no route, it is taken from anywhere."""

    route: Path | None
    step: Step
    end: Term | None = None  # the only node that the step matters for


def reads_along(route: Path | None, path: Path) -> Iterator[Read]:
    return (Read(route and Chain((route, before)), step) for before, step, _ in splits(path))


def query_reads(query: str, values: Path | None) -> list[Read]:
    """``values`` leads to what ``$value`` is bound to, if it is."""
    given = {rdflib.Variable("this"): SELF, **({rdflib.Variable("value"): values} if values else {})}
    with rdflib_alone():
        return list(dict.fromkeys(_reads(prepare(query).algebra.p, given, given)))


def _reads(node: Any, outer: _Anchors, given: _Anchors) -> Iterator[Read]:
    """``outer`` holds in every solution of the node that can matter, and ``given`` is bound before the query runs."""
    match node.name:
        case "BGP":
            anchors = {**outer, **_bound(node, outer, given)}
            for s, link, o in node.triples:
                yield from _pattern_reads(s, _path(link), o, anchors)
        case "Join":
            anchors = {**outer, **_bound(node, outer, given)}
            yield from (read for side in (node.p1, node.p2) for read in _reads(side, anchors, given))
        case "Union":
            yield from (read for side in (node.p1, node.p2) for read in _reads(side, outer, given))
        case "LeftJoin":
            # A new match for the optional part also removes a solution, whatever the patterns after it say.
            left = {**given, **_bound(node.p1, outer, given)}
            yield from _reads(node.p1, outer, given)
            yield from _reads(node.p2, left, given)
            yield from _exists_reads(node.expr, {**left, **_bound(node.p2, left, given)}, given)
        case "Minus":
            yield from _reads(node.p1, outer, given)
            yield from _reads(node.p2, {}, {})
        case "values":
            return
        case "Project":
            yield from _reads(node.p, given, given)
        case _:
            yield from _reads(node.p, outer, given)
            expressions = [value for key, value in node.items() if key != "p"]
            yield from _exists_reads(expressions, {**given, **_bound(node.p, outer, given)}, given)


def _exists_reads(expression: Any, anchors: _Anchors, given: _Anchors) -> Iterator[Read]:
    if isinstance(expression, CompValue):
        if expression.name in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
            # rdflib translates the pattern in a FILTER or BIND, and leaves it as parsed anywhere else.
            is_translated = expression.graph.name not in ("GroupGraphPatternSub", "SubSelect")
            yield from _reads(expression.graph, anchors, given) if is_translated else [Read(None, any_but())]
            return
        expression = list(expression.values())
    if isinstance(expression, list):
        for part in expression:
            yield from _exists_reads(part, anchors, given)


def _bound(node: Any, outer: _Anchors, given: _Anchors) -> dict[Any, Path]:
    """The anchored variables that every solution of the node binds."""
    match node.name:
        case "BGP":
            anchors = dict(outer)
            hops = [(s, _path(link), o) for s, link, o in node.triples]
            hops += [(o, reverse(path), s) for s, path, o in hops]
            while hop := next((h for h in hops if h[0] in anchors and h[2] not in anchors and _varies(h[2])), None):
                anchors[hop[2]] = Chain((anchors[hop[0]], hop[1]))
            return {start: anchors[start] for start, _, _ in hops if start in anchors}
        case "Join":
            left = _bound(node.p1, outer, given)
            return left | _bound(node.p2, {**outer, **left}, given)
        case "Union":
            left, right = _bound(node.p1, outer, given), _bound(node.p2, outer, given)
            return {name: Alternative((route, right[name])) for name, route in left.items() if name in right}
        case "LeftJoin" | "Minus":
            return _bound(node.p1, outer, given)
        case "Project":
            return {name: route for name, route in _bound(node.p, given, given).items() if name in node.PV}
        case "Extend":
            inner = _bound(node.p, outer, given)
            alias = {**given, **inner}.get(node.expr) if isinstance(node.expr, rdflib.Variable) else None
            return inner | ({node.var: alias} if alias else {})
        case "AggregateJoin" | "values":
            return {}
        case _:
            return _bound(node.p, outer, given)


def _pattern_reads(s: Any, path: Path, o: Any, anchors: _Anchors) -> Iterator[Read]:
    if o in anchors and (s not in anchors or _length(anchors[o]) < _length(anchors[s])):
        s, path, o = o, reverse(path), s
    if isinstance(path, Step):
        yield Read(anchors.get(s), path, to_term(o) if isinstance(o, rdflib.URIRef) else None)
        return
    yield from reads_along(anchors.get(s), path)
    if s not in anchors and _varies(s) and _varies(o) and may_stay(path):
        yield Read(None, any_but())  # a path of no steps matches every node of the graph


def _length(route: Path) -> int:
    return sum(1 for _ in splits(route))


def _varies(node: Any) -> bool:
    return isinstance(node, rdflib.Variable | rdflib.BNode)


def _path(link: Any) -> Path:
    return to_path(link, any_but)  # rdflib only follows a negated set forwards
