"""Exact arithmetic for the numbers that pyoxigraph cannot hold: integers past 64 bits, and decimals past 18 places.

To the engine such a number is an unknown literal, and each operation on it an error, which drops the row or blanks the
sum. Rewritten queries call these functions where that happens. As in SPARQL, None stands for an error.
"""

import math
import operator
from collections.abc import Callable
from decimal import MAX_PREC, ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Context, Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pyoxigraph as ox

from ..rdf.literals import INTEGER_LIMITS, well_formed
from ..rdf.terms import Term, datatype, is_literal, literal, text
from ..rdf.vocabulary import XSD

# The order in which XPath promotes them.
_KINDS = (XSD.integer, XSD.decimal, XSD.float, XSD.double)
_EXACT = Context(prec=MAX_PREC)
_QUOTIENT_PLACES = 24
_COMPLEMENT = str.maketrans("0123456789", "9876543210")


class _Number(NamedTuple):
    kind: int  # a place in _KINDS
    value: Decimal


@lru_cache(maxsize=1 << 16)
def _read(term: Term) -> _Number | None:
    kind = datatype(term) if is_literal(term) else None
    kind = XSD.integer if kind in INTEGER_LIMITS else kind
    return _Number(_KINDS.index(kind), Decimal(text(term))) if kind in _KINDS and well_formed(term) else None


def _written(kind: int, value: Decimal | float) -> ox.Literal:
    if kind > 1:
        form = repr(float(value)).replace("inf", "INF").replace("nan", "NaN")
    else:
        form = f"{_EXACT.normalize(Decimal(value)) or Decimal(0):f}"
    return ox.Literal(form, datatype=ox.NamedNode(text(_KINDS[kind])))


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*nodes: Any) -> Any:
        numbers = [_read(str(node)) for node in nodes]
        return function(*numbers) if all(numbers) else None

    return call


def _arithmetic(exact: Callable[..., Decimal], rounded: Callable[..., float], a: _Number, b: _Number) -> ox.Literal:
    kind = max(a.kind, b.kind)
    return _written(kind, rounded(float(a.value), float(b.value)) if kind > 1 else exact(a.value, b.value))


def _divide(a: _Number, b: _Number) -> ox.Literal | None:
    kind = max(a.kind, b.kind, 1)
    if kind > 1:
        top, bottom = float(a.value), float(b.value)
        return _written(kind, top / bottom if bottom else top * math.copysign(math.inf, bottom))
    digits = len(a.value.as_tuple().digits) + max(a.value.adjusted() - b.value.adjusted(), 0) + _QUOTIENT_PLACES
    return _written(kind, Context(prec=digits).divide(a.value, b.value)) if b.value else None


def _holds(relation: Callable[[Any, Any], bool], a: _Number, b: _Number) -> bool:
    return relation(float(a.value), float(b.value)) if max(a.kind, b.kind) > 1 else relation(a.value, b.value)


def _among(node: Any, *members: Any) -> ox.Literal | None:
    number, others = _read(str(node)), filter(None, (_read(str(member)) for member in members))
    return number and ox.Literal(any(_holds(operator.eq, number, other) for other in others))


def _whole(rounding: str, offset: str, number: _Number) -> ox.Literal:
    return _written(number.kind, _EXACT.add(number.value, Decimal(offset)).to_integral_value(rounding))


def _convert(node: Any, target: ox.NamedNode) -> ox.Literal | None:
    term, kind = str(node), _KINDS.index(str(target))
    is_text = is_literal(term) and datatype(term) == XSD.string
    number = _read(literal(text(term).strip(), str(target)) if is_text else term)
    if number is None or (kind < 2 and not number.value.is_finite()):
        return None
    return _written(kind, number.value if kind else number.value.to_integral_value(ROUND_DOWN))


def _order(node: Any) -> Any:
    """For a number, a string that sorts as its value does. Any other term is its own key."""
    if (number := _read(str(node))) is None:
        return node
    value = number.value
    if not value.is_finite() or not value:
        return ox.Literal("\x01" + ("5" if value.is_nan() else "0" if value < 0 else "4" if value else "2"))
    digits = f"{10**9 + value.adjusted():010}" + "".join(map(str, value.as_tuple().digits)).rstrip("0")
    return ox.Literal(f"\x013{digits}" if value > 0 else f"\x011{digits.translate(_COMPLEMENT)}~")


class _Total:
    """SUM, or AVG."""

    def __init__(self, *, is_mean: bool, is_distinct: bool) -> None:
        self._is_mean, self._is_distinct, self._nodes = is_mean, is_distinct, []

    def accumulate(self, node: Any) -> None:
        self._nodes.append(node)

    def finish(self) -> ox.Literal | None:
        nodes = dict.fromkeys(self._nodes) if self._is_distinct else self._nodes
        numbers = [number for node in nodes if (number := _read(str(node)))]
        if not numbers or len(numbers) < len(nodes):
            return None
        kind, total = max(number.kind for number in numbers), Decimal(0)
        if kind > 1:
            total = Decimal(sum(float(number.value) for number in numbers))
        for number in numbers if kind < 2 else ():
            total = _EXACT.add(total, number.value)
        return (
            _divide(_Number(kind, total), _Number(0, Decimal(len(numbers)))) if self._is_mean else _written(kind, total)
        )


_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "gt", "le", "ge")}
_NUMERIC = {
    "add": partial(_arithmetic, _EXACT.add, operator.add),
    "subtract": partial(_arithmetic, _EXACT.subtract, operator.sub),
    "multiply": partial(_arithmetic, _EXACT.multiply, operator.mul),
    "divide": _divide,
    "minus": lambda number: _written(number.kind, number.value.copy_negate()),
    "plus": lambda number: _written(*number),
    "abs": lambda number: _written(number.kind, number.value.copy_abs()),
    "ceil": partial(_whole, ROUND_CEILING, "0"),
    "floor": partial(_whole, ROUND_FLOOR, "0"),
    "round": partial(_whole, ROUND_FLOOR, "0.5"),
    "truth": lambda number: ox.Literal(bool(number.value)),
    **{name: lambda a, b, test=test: ox.Literal(_holds(test, a, b)) for name, test in _RELATIONS.items()},
}
FUNCTIONS = {
    **{name: _on_numbers(function) for name, function in _NUMERIC.items()},
    "among": _among,
    "convert": _convert,
    "order": _order,
    "isnumeric": lambda node: ox.Literal(_read(str(node)) is not None),
}
AGGREGATES = {
    name + modifier: partial(_Total, is_mean=name == "avg", is_distinct=bool(modifier))
    for name in ("sum", "avg")
    for modifier in ("", "distinct")
}
