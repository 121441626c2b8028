"""Decides whether a query has a solution without rdflib's engine, which takes many times as long for each node.

A constraint's query has none for nearly every node, and that is all there is to know of it. This covers triple
patterns, paths, OPTIONAL, UNION, BIND, FILTER with EXISTS, subqueries, COUNT and SUM. Bindings are passed from left to
right, so a query is refused where that could differ from evaluating each group on its own.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ..rdf.paths import Step
from ..rdf.terms import Term
from .algebra import parts, prepare, ticker
from .rdflib_bridge import rdflib_alone
from .row_aggregates import EMPTY_GROUP, aggregation
from .row_expressions import Row, UnsupportedError, condition, expression_value, mentions
from .row_patterns import LinkSource, PathPattern, TimedSource, matches, read_patterns

# With these around a pattern, a query has a solution only if the pattern has.
_MODIFIERS = ("Project", "Distinct", "Reduced", "OrderBy", "Slice")
_COMPUTING = ("Filter", "Extend", "LeftJoin", "AggregateJoin")

# Gives the solutions that extend a row.
_Operator = Callable[[TimedSource, Row], Iterable[Row]]


class _Group(NamedTuple):
    solutions: _Operator
    certain: Set[str]  # the variables that every solution binds
    possible: Set[str]
    needed: tuple[PathPattern, ...] = ()  # that every solution matches


def has_solution(query: str, links: LinkSource, given: Mapping[str, Term], seconds: float) -> bool | None:
    """Whether a query has a solution, or None if `algebra.solutions` must say. Raises TimeoutError."""
    if (plan := _plan(query, frozenset(given))) is None:
        return None
    group, is_exact = plan
    try:
        found = _exists(
            group.solutions, TimedSource(links, ticker(seconds)), {f"?{name}": given[name] for name in given}
        )
    except UnsupportedError:
        return None
    return found if is_exact or not found else None


def needed_steps(query: str, given: Collection[str], variable: str) -> list[Step]:
    """Steps that must each lead somewhere from one of the given variables, if the query is to have a solution."""
    plan, start = _plan(query, frozenset(given)), f"?{variable}"
    patterns = plan[0].needed if plan else ()
    ways = (way for each in patterns for way in ((each.start, each.path), (each.end, each.back)))
    return [path for near, path in ways if near == start and isinstance(path, Step)]


@lru_cache(maxsize=2048)
def _plan(query: str, given: frozenset[str]) -> tuple[_Group, bool] | None:
    """The query's pattern, and whether each of its solutions gives one of the query."""
    with rdflib_alone():
        prepared = prepare(query)
        part, bound = prepared.algebra.p, {f"?{name}" for name in given}
        is_exact = not any(each.name in ("Slice", "Group") for each in parts(part))
        projected = {f"?{variable}" for variable in prepared.algebra.PV or ()} - bound
        while part.name in _MODIFIERS:
            part = part.p
        try:
            group = _Compiler(part, bound, prepared.prologue).group(part, set(), is_counted=False)
        except UnsupportedError:
            return None

    def solutions(source: TimedSource, row: Row) -> Iterator[Row]:
        """The row of an empty group is a solution only if it binds something."""
        return (each for each in group.solutions(source, row) if EMPTY_GROUP not in each or projected & each.keys())

    return (group if is_exact else group._replace(solutions=solutions)), is_exact


class _Compiler:
    def __init__(self, whole: Any, given: Set[str], prologue: Any) -> None:
        self._mentions, self._given, self._prologue = mentions(whole), given, prologue

    def group(self, part: Any, outer: Set[str], *, is_counted: bool) -> _Group:
        """`outer` has the variables that may be bound by then. `is_counted` says that the number of rows matters."""
        outer, inside = outer - self._given, partial(self.group, is_counted=is_counted)
        match part.name:
            case "BGP":
                patterns = read_patterns(part.triples, is_counted)
                named = {place for each in patterns for place in each[:3] if isinstance(place, str) and place[0] == "?"}
                return _Group(partial(matches, patterns), named, named, tuple(patterns))
            # rdflib's other join drops repeated rows, and meets any error on the right even if the left has no row.
            case "Join" if part.lazy or not (is_counted or any(each.name in _COMPUTING for each in parts(part.p2))):
                left = inside(part.p1, outer)
                right = inside(part.p2, outer | left.possible)
                joined, needed = partial(_join, left.solutions, right.solutions), left.needed + right.needed
                return _Group(joined, left.certain | right.certain, left.possible | right.possible, needed)
            case "Union":
                left, right = inside(part.p1, outer), inside(part.p2, outer)
                either = partial(_union, left.solutions, right.solutions)
                return _Group(either, left.certain & right.certain, left.possible | right.possible)
            case "LeftJoin":
                left = inside(part.p1, outer)
                return self._left_join(part, left, inside(part.p2, outer | left.possible), outer, is_counted)
            case "Filter":
                inner = inside(part.p, outer)
                hidden = set() if part.no_isolated_scope else outer
                return inner._replace(solutions=self._filtered(inner, part.expr, hidden, outer))
            case "Extend":
                inner, name = inside(part.p, outer), f"?{part.var}"
                if name in (outer | inner.possible) - self._given or not outer.isdisjoint(mentions(part.expr)):
                    raise UnsupportedError
                extended = partial(_extend, inner.solutions, name, expression_value(part.expr, self._prologue))
                return inner._replace(solutions=extended, possible=inner.possible | {name})
            case "AggregateJoin":
                results, names = aggregation(part, self._prologue)
                inner = self.group(part.p.p, outer, is_counted=True)
                return _Group(partial(_aggregated, inner.solutions, results), set(), names)
            case "ToMultiSet" if outer.isdisjoint(mentions(part)):
                select = part.p.p if part.p.name == "Distinct" and not is_counted else part.p
                if select.name == "Project":
                    inner, kept = inside(select.p, set()), {f"?{variable}" for variable in select.PV}
                    projected = partial(_projected, inner.solutions, self._given, kept)
                    return _Group(projected, inner.certain & kept, inner.possible & kept)
        raise UnsupportedError

    def _left_join(self, part: Any, left: _Group, right: _Group, outer: Set[str], is_counted: bool) -> _Group:
        if not right.possible & outer <= left.certain:
            raise UnsupportedError
        if part.p2.name == "BGP" and getattr(part.expr, "name", "") == "TrueFilter" and not is_counted:
            read_elsewhere = (self._mentions - mentions(part.p2)).keys() & right.possible
            if read_elsewhere <= left.certain | self._given:
                return left  # it only fetches values for the report
        optional = partial(_optional, left.solutions, self._filtered(right, part.expr, outer, outer | left.possible))
        return left._replace(solutions=optional, possible=left.possible | right.possible)

    def _filtered(self, inner: _Group, expression: Any, hidden: Set[str], outer: Set[str]) -> _Operator:
        """`hidden` has the variables that a row may bind, though the expression must not see them."""
        if not hidden.isdisjoint(mentions(expression)):
            raise UnsupportedError

        def exists(pattern: Any) -> Callable[[Any, Row], bool]:
            if any(each.name == "ToMultiSet" for each in parts(pattern)):
                raise UnsupportedError
            return partial(_exists, self.group(pattern, outer | inner.possible, is_counted=False).solutions)

        holds = condition(expression, self._prologue, exists)
        return lambda source, row: (found for found in inner.solutions(source, row) if holds(source, found))


def _exists(solutions: _Operator, source: TimedSource, row: Row) -> bool:
    return next(iter(solutions(source, row)), None) is not None


def _join(left: _Operator, right: _Operator, source: TimedSource, row: Row) -> Iterator[Row]:
    return (both for found in left(source, row) for both in right(source, found))


def _union(left: _Operator, right: _Operator, source: TimedSource, row: Row) -> Iterator[Row]:
    yield from left(source, row)
    yield from right(source, row)


def _optional(left: _Operator, right: _Operator, source: TimedSource, row: Row) -> Iterator[Row]:
    for found in left(source, row):
        both = None
        for both in right(source, found):
            yield both
        if both is None:
            yield found


def _extend(
    inner: _Operator, name: str, value: Callable[[Row], Term | None], source: TimedSource, row: Row
) -> Iterator[Row]:
    for found in inner(source, row):
        if (term := value(found)) is None:
            yield found
        elif found.get(name, term) == term:
            yield {**found, name: term}
        else:
            raise UnsupportedError


def _aggregated(
    inner: _Operator, results: Callable[[Iterable[Row]], Iterator[Row]], source: TimedSource, row: Row
) -> Iterator[Row]:
    return ({**row, **result} for result in results(inner(source, row)))


def _projected(inner: _Operator, given: Set[str], kept: Set[str], source: TimedSource, row: Row) -> Iterator[Row]:
    for found in inner(source, {name: row[name] for name in given}):
        yield {**row, **{name: found[name] for name in kept if name in found}}
