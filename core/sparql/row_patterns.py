"""Matches triple patterns against rows of plain terms, for `existence`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from rdflib import BNode, Variable

from ..rdf.paths import Alternative, Chain, Path, Repeat, Step, follow, may_stay, reverse
from ..rdf.terms import Term, Triple
from .property_paths import to_path
from .rdflib_bridge import to_term
from .row_expressions import Row, UnsupportedError


class LinkSource(Protocol):
    """What a query reads."""

    def step(self, node: Term, step: Step) -> Collection[Term]: ...

    def match(self, s: Term | None = None, p: Term | None = None, o: Term | None = None) -> Iterator[Triple]: ...


class TimedSource(NamedTuple):
    links: LinkSource
    tick: Callable[[], None]


class PathPattern(NamedTuple):
    """Each end is a term, or a variable as "?name". The predicate is a path or a variable."""

    start: str
    path: Path | str
    end: str
    back: Path | str
    is_counted: bool  # whether two ways along the path are two solutions


def read_patterns(triples: Sequence[tuple[Any, Any, Any]], is_counted: bool) -> list[PathPattern]:
    """The patterns of one of rdflib's basic graph patterns. Raises UnsupportedError."""

    def place(node: Any) -> str:
        return f"?{node}" if isinstance(node, Variable) else f"? {node}" if isinstance(node, BNode) else to_term(node)

    def refuse() -> Path:
        raise UnsupportedError

    patterns = []
    for s, p, o in triples:
        path = place(p) if isinstance(p, Variable) else to_path(p, refuse)
        back = path if isinstance(path, str) else reverse(path)
        patterns.append(PathPattern(place(s), path, place(o), back, is_counted))
    # A path of no steps links a term that is no node of the data only if it is bound by then, so order would count.
    staying = [each for each in patterns if not isinstance(each.path, str) and may_stay(each.path)]
    if len(staying) > 1 or (staying and any(isinstance(each.path, str) for each in patterns)):
        raise UnsupportedError
    return patterns


def matches(patterns: list[PathPattern], source: TimedSource, row: Row) -> Iterator[Row]:
    """The solutions that extend a row. Of the patterns with a known end, that with the fewest matches goes first."""
    source.tick()
    if not patterns:
        yield row
        return
    best: tuple[PathPattern, str, Collection[Term]] | None = None
    for pattern in patterns:
        if (found := _far_ends(pattern, source, row)) is None:
            continue
        if best is None or len(found[1]) < len(best[2]):
            best = (pattern, *found)
        if len(found[1]) <= 1:
            break
    if best is None:
        pattern = max(patterns, key=lambda each: sum(row.get(end, end)[0] != "?" for end in (each.start, each.end)))
        rows = _scanned(pattern, source, row)
    else:
        pattern, far, ends = best
        rows = ({**row, far: end} if far else row for end in ends)
    rest = [other for other in patterns if other is not pattern]
    for extended in rows:
        yield from matches(rest, source, extended)


def _far_ends(pattern: PathPattern, source: TimedSource, row: Row) -> tuple[str, Collection[Term]] | None:
    """If an end of the path is known: the variable at the other end, or "" if that is known too, and its matches."""
    start, end = row.get(pattern.start, pattern.start), row.get(pattern.end, pattern.end)
    near, path, far = (end, pattern.back, start) if start[0] == "?" else (start, pattern.path, end)
    if near[0] == "?" or isinstance(path, str):
        return None
    if type(path) is Step:
        ends = source.links.step(near, path)
        return (far, ends) if far[0] == "?" else ("", (far,) if far in ends else ())
    if start[0] == "?" and pattern.end[0] != "?":
        return None  # a long way back from a constant, such as from a class to its instances, is a last resort
    ends = _ends(near, path, pattern.is_counted, source)
    return (far, ends) if far[0] == "?" else ("", [node for node in ends if node == far])


def _ends(node: Term, path: Path, is_counted: bool, source: TimedSource) -> Collection[Term]:
    """The nodes that a path reaches: once each, or as often as SPARQL counts them."""
    source.tick()
    if not is_counted or isinstance(path, Step | Repeat):
        return follow(node, path, source.links.step)
    if any(isinstance(part, Repeat) for part in path.parts):
        raise UnsupportedError
    if isinstance(path, Alternative):
        return [end for part in path.parts for end in _ends(node, part, True, source)]
    assert isinstance(path, Chain)
    nodes = [node]
    for part in path.parts:
        nodes = [end for start in nodes for end in _ends(start, part, True, source)]
    return nodes


def _scanned(pattern: PathPattern, source: TimedSource, row: Row) -> Iterator[Row]:
    """The matches of a pattern that has a variable for its predicate, or for its subject."""
    start, path, end, back, is_counted = pattern
    if not isinstance(path, str | Step):
        if end[0] == "?" or isinstance(back, str):
            raise UnsupportedError
        yield from ({**row, start: node} for node in _ends(end, back, is_counted, source))
        return
    places = (start, path, end) if isinstance(path, str) else (start, path.predicate, end)
    places = places[::-1] if isinstance(path, Step) and path.inverse else places
    for triple in source.links.match(*(row.get(place) if place[0] == "?" else place for place in places)):
        source.tick()
        extended = dict(row)
        if all(extended.setdefault(a, b) == b for a, b in zip(places, triple, strict=True) if a[0] == "?"):
            yield extended
