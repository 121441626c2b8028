"""GROUP BY with COUNT and SUM over rows of plain terms, for `existence`. They give what rdflib's give."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from rdflib import Variable

from ..rdf.literals import well_formed
from ..rdf.terms import Term, literal
from ..rdf.traversal import grouped
from ..rdf.vocabulary import XSD
from .functions import calculated
from .row_expressions import Row, UnsupportedError, expression_value

# rdflib makes one empty group where there is nothing to group. Its row has this key.
EMPTY_GROUP = "empty group"
_EXACT_NUMBERS = (f'"^^{XSD.integer}', f'"^^{XSD.decimal}')  # whose sum is the same in any order

_Aggregate = Callable[[Sequence[Row]], Term | None]


def aggregation(part: Any, prologue: Any) -> tuple[Callable[[Iterable[Row]], Iterator[Row]], set[str]]:
    """For one of rdflib's AggregateJoin: a function from rows to a row for each group, and the variables of those."""
    if not all(isinstance(key, Variable) for key in part.p.expr or ()):
        raise UnsupportedError
    keys = [f"?{key}" for key in part.p.expr or ()]
    aggregates = {f"?{each.res}": _aggregate(each, prologue) for each in part.A}

    def results(rows: Iterable[Row]) -> Iterator[Row]:
        groups = grouped((tuple(map(row.get, keys)), row) for row in rows).values() if keys else [list(rows)]
        for group in groups:
            yield {name: term for name, aggregate in aggregates.items() if (term := aggregate(group))}
        if not groups:
            yield {EMPTY_GROUP: ""}

    return results, set(aggregates)


def _aggregate(written: Any, prologue: Any) -> _Aggregate:
    is_distinct, is_variable = bool(written.distinct), isinstance(written.vars, Variable)
    if written.name == "Aggregate_Count" and type(written.vars) is str and not is_distinct:  # COUNT(*)
        return _count
    if written.name not in _FUNCTIONS or type(written.vars) is str:
        raise UnsupportedError
    return partial(
        _over_values, _FUNCTIONS[written.name], expression_value(written.vars, prologue), is_distinct, is_variable
    )


def _over_values(
    function: Callable[[Sequence[Term]], Term | None],
    value: Callable[[Row], Term | None],
    is_distinct: bool,
    is_variable: bool,
    rows: Sequence[Row],
) -> Term | None:
    terms = [term for term in map(value, rows) if term]
    if len(terms) < len(rows) and (not is_variable or (is_distinct and function is _sum)):
        raise UnsupportedError
    return function(list(dict.fromkeys(terms)) if is_distinct else terms)


def _count(items: Sequence[object]) -> Term:
    return literal(str(len(items)), XSD.integer)


def _sum(terms: Sequence[Term]) -> Term:
    if not all(term.endswith(_EXACT_NUMBERS) and well_formed(term) for term in terms):
        raise UnsupportedError
    return calculated(literal("0", XSD.integer), [("+", term) for term in terms])


def _sample(terms: Sequence[Term]) -> Term | None:
    if len(set(terms)) > 1:
        raise UnsupportedError
    return next(iter(terms), None)


_FUNCTIONS = {"Aggregate_Count": _count, "Aggregate_Sum": _sum, "Aggregate_Sample": _sample}
