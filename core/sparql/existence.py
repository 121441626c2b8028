"""Decides whether a query has a solution without rdflib's engine, which takes many times as long for each node.

A constraint's query has none for nearly every node, and that is all there is to know of it. This covers triple
patterns, paths, OPTIONAL, UNION, BIND and FILTER with EXISTS. Bindings are passed from left to right, so a query is
refused where that could differ from evaluating each group on its own.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import lru_cache, partial
from typing import Any, NamedTuple, Protocol

from rdflib import BNode, Variable

from ..rdf.paths import Path, Step, follow, may_stay, reverse
from ..rdf.terms import Term, Triple
from .algebra import prepare, ticker
from .property_paths import to_path
from .rdflib_bridge import rdflib_alone, to_term
from .row_expressions import Row, UnsupportedError, condition, expression_value, mentions

# With these around a pattern, a query has a solution only if the pattern has.
_MODIFIERS = ("Project", "Distinct", "Reduced", "OrderBy", "Slice")


class Links(Protocol):
    """What a query reads."""

    def step(self, node: Term, step: Step) -> Collection[Term]: ...

    def match(self, s: Term | None = None, p: Term | None = None, o: Term | None = None) -> Iterator[Triple]: ...


class _Source(NamedTuple):
    links: Links
    tick: Callable[[], None]


class _Pattern(NamedTuple):
    """A triple pattern. Each end is a term, or a variable as "?name", and the predicate is a path or a variable."""

    start: str
    path: Path | str
    end: str
    back: Path | str


_Operator = Callable[[_Source, Row], Iterable[Row]]


class _Group(NamedTuple):
    solutions: _Operator  # those that extend a row
    certain: Set[str]  # the variables that every solution binds
    possible: Set[str]
    needed: tuple[_Pattern, ...] = ()  # that every solution matches


def has_solution(query: str, links: Links, given: Mapping[str, Term], seconds: float) -> bool | None:
    """Whether a SELECT or an ASK has a solution, or None if `algebra.solutions` must say. Raises TimeoutError."""
    if (plan := _plan(query, frozenset(given))) is None:
        return None
    group, is_exact = plan
    try:
        found = _exists(group.solutions, _Source(links, ticker(seconds)), {f"?{name}": given[name] for name in given})
    except UnsupportedError:
        return None
    return found if is_exact or not found else None


def needed_steps(query: str, given: Collection[str], variable: str) -> list[Step]:
    """Steps that must each lead somewhere from one of the given variables, if the query is to have a solution."""
    plan, start = _plan(query, frozenset(given)), f"?{variable}"
    patterns = plan[0].needed if plan else ()
    ways = (path for each in patterns for near, path in (each[:2], each[2:]) if near == start)
    return [path for path in ways if isinstance(path, Step)]


@lru_cache(maxsize=2048)
def _plan(query: str, given: frozenset[str]) -> tuple[_Group, bool] | None:
    """The query's pattern, and whether each of its solutions gives one of the query."""
    with rdflib_alone():
        prepared = prepare(query)
        part, is_exact = prepared.algebra.p, True
        while part.name in _MODIFIERS:
            part, is_exact = part.p, is_exact and part.name != "Slice"
        grouping = part
        while grouping.name in ("Extend", "Filter", "AggregateJoin"):
            grouping = grouping.p
        if grouping.name == "Group" and grouping.expr:
            part, is_exact = grouping.p, False
        try:
            return _Compiler(part, {f"?{name}" for name in given}, prepared.prologue).group(part, set()), is_exact
        except UnsupportedError:
            return None


class _Compiler:
    def __init__(self, whole: Any, given: Set[str], prologue: Any) -> None:
        self._mentions = mentions(whole)
        self._given, self._prologue = given, prologue

    def group(self, part: Any, outer: Set[str]) -> _Group:
        """`outer` has the variables that may be bound when the part is reached."""
        outer = outer - self._given
        match part.name:
            case "BGP":
                patterns = [_pattern(*triple) for triple in part.triples]
                _check_empty_paths(patterns)
                named = {place for each in patterns for place in each[:3] if isinstance(place, str) and place[0] == "?"}
                return _Group(partial(_matches, patterns), named, named, tuple(patterns))
            case "Join":
                left = self.group(part.p1, outer)
                right = self.group(part.p2, outer | left.possible)
                joined = partial(_join, left.solutions, right.solutions)
                needed = left.needed + right.needed
                return _Group(joined, left.certain | right.certain, left.possible | right.possible, needed)
            case "Union":
                left, right = self.group(part.p1, outer), self.group(part.p2, outer)
                either = partial(_union, left.solutions, right.solutions)
                return _Group(either, left.certain & right.certain, left.possible | right.possible)
            case "LeftJoin":
                left = self.group(part.p1, outer)
                right = self.group(part.p2, outer | left.possible)
                if not right.possible & outer <= left.certain:
                    raise UnsupportedError
                if part.p2.name == "BGP" and getattr(part.expr, "name", "") == "TrueFilter":
                    read_elsewhere = (self._mentions - mentions(part.p2)).keys() & right.possible
                    if read_elsewhere <= left.certain | self._given:
                        return left  # it only fetches values for the report
                kept = self._filtered(right, part.expr, outer, outer | left.possible)
                optional = partial(_optional, left.solutions, kept)
                return left._replace(solutions=optional, possible=left.possible | right.possible)
            case "Filter":
                inner = self.group(part.p, outer)
                hidden = set() if part.no_isolated_scope else outer
                return inner._replace(solutions=self._filtered(inner, part.expr, hidden, outer))
            case "Extend":
                inner, name = self.group(part.p, outer), f"?{part.var}"
                if name in outer | inner.possible | self._given or not outer.isdisjoint(mentions(part.expr)):
                    raise UnsupportedError
                extended = partial(_extend, inner.solutions, name, expression_value(part.expr, self._prologue))
                return inner._replace(solutions=extended, possible=inner.possible | {name})
        raise UnsupportedError

    def _filtered(self, inner: _Group, expression: Any, hidden: Set[str], outer: Set[str]) -> _Operator:
        """`hidden` has the variables that a row may bind, though the expression must not see them."""
        if not hidden.isdisjoint(mentions(expression)):
            raise UnsupportedError

        def exists(pattern: Any) -> Callable[[Any, Row], bool]:
            return partial(_exists, self.group(pattern, outer | inner.possible).solutions)

        holds = condition(expression, self._prologue, exists)
        return lambda source, row: (found for found in inner.solutions(source, row) if holds(source, found))


def _pattern(s: Any, p: Any, o: Any) -> _Pattern:
    def place(node: Any) -> str:
        return f"?{node}" if isinstance(node, Variable) else f"? {node}" if isinstance(node, BNode) else to_term(node)

    def refuse() -> Path:
        raise UnsupportedError

    if isinstance(p, Variable):
        return _Pattern(place(s), place(p), place(o), place(p))
    path = to_path(p, refuse)
    return _Pattern(place(s), path, place(o), reverse(path))


def _check_empty_paths(patterns: list[_Pattern]) -> None:
    """A path of no steps links a term that is no node of the data only if it is bound by then, so order would count."""
    staying = [each for each in patterns if not isinstance(each.path, str) and may_stay(each.path)]
    if len(staying) > 1 or (staying and any(isinstance(each.path, str) for each in patterns)):
        raise UnsupportedError


def _exists(solutions: _Operator, source: _Source, row: Row) -> bool:
    return next(iter(solutions(source, row)), None) is not None


def _join(left: _Operator, right: _Operator, source: _Source, row: Row) -> Iterator[Row]:
    return (both for found in left(source, row) for both in right(source, found))


def _union(left: _Operator, right: _Operator, source: _Source, row: Row) -> Iterator[Row]:
    yield from left(source, row)
    yield from right(source, row)


def _optional(left: _Operator, right: _Operator, source: _Source, row: Row) -> Iterator[Row]:
    for found in left(source, row):
        both = None
        for both in right(source, found):
            yield both
        if both is None:
            yield found


def _extend(
    inner: _Operator, name: str, value: Callable[[Row], Term | None], source: _Source, row: Row
) -> Iterator[Row]:
    for found in inner(source, row):
        yield found if (term := value(found)) is None else {**found, name: term}


def _matches(patterns: list[_Pattern], source: _Source, row: Row) -> Iterator[Row]:
    """The solutions of triple patterns. Of those that have a known end, the one with the fewest matches goes first."""
    source.tick()
    if not patterns:
        yield row
        return
    best: tuple[_Pattern, str, Collection[Term]] | None = None
    for pattern in patterns:
        if (found := _far_ends(pattern, source.links, row)) is None:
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
        rows = ({**row, far: end} for end in ends)
    rest = [other for other in patterns if other is not pattern]
    for extended in rows:
        yield from _matches(rest, source, extended)


def _far_ends(pattern: _Pattern, links: Links, row: Row) -> tuple[str, Collection[Term]] | None:
    """One end of a path and the terms that it can have, if the other end is known."""
    start, end = row.get(pattern.start, pattern.start), row.get(pattern.end, pattern.end)
    near, path, far = (end, pattern.back, start) if start[0] == "?" else (start, pattern.path, end)
    if near[0] == "?" or isinstance(path, str):
        return None
    if type(path) is not Step and start[0] == "?" and pattern.end[0] != "?":
        return None  # a long way back from a constant, such as from a class to its instances, is a last resort
    ends = links.step(near, path) if type(path) is Step else follow(near, path, links.step)
    return (far, ends) if far[0] == "?" else ("", (far,) if far in ends else ())


def _scanned(pattern: _Pattern, source: _Source, row: Row) -> Iterator[Row]:
    """The matches of a pattern that has a variable for its predicate, or for its subject."""
    start, path, end, back = pattern
    if not isinstance(path, str | Step):
        if end[0] == "?" or isinstance(back, str):
            raise UnsupportedError
        yield from ({**row, start: node} for node in follow(end, back, source.links.step))
        return
    places = (start, path, end) if isinstance(path, str) else (start, path.predicate, end)
    places = places[::-1] if isinstance(path, Step) and path.inverse else places
    for triple in source.links.match(*(row.get(place) if place[0] == "?" else place for place in places)):
        extended = dict(row)
        if all(extended.setdefault(a, b) == b for a, b in zip(places, triple, strict=True) if a[0] == "?"):
            yield extended
