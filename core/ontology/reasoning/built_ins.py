"""The common built-ins of SWRL (section 8 of the submission): comparisons, arithmetic and strings."""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_EVEN, Decimal
from functools import reduce
from typing import Any

from ...rdf.literals import compare, parse, value_of
from ...rdf.terms import Term, is_literal, literal, local_name, text
from ...rdf.vocabulary import XSD, Namespace
from .data_ranges import matches

SWRLB = Namespace("http://www.w3.org/2003/11/swrlb#")
_TESTS: dict[str, Callable[..., object]] = {
    "equal": lambda a, b: value_of(a) == value_of(b),
    "notEqual": lambda a, b: value_of(a) != value_of(b),
    "lessThan": lambda a, b: compare(a, b) == -1,
    "lessThanOrEqual": lambda a, b: compare(a, b) in (-1, 0),
    "greaterThan": lambda a, b: compare(a, b) == 1,
    "greaterThanOrEqual": lambda a, b: compare(a, b) in (0, 1),
    "stringEqualIgnoreCase": lambda a, b: text(a).lower() == text(b).lower(),
    "contains": lambda a, b: text(b) in text(a),
    "containsIgnoreCase": lambda a, b: text(b).lower() in text(a).lower(),
    "startsWith": lambda a, b: text(a).startswith(text(b)),
    "endsWith": lambda a, b: text(a).endswith(text(b)),
    "matches": lambda *arguments: matches(*map(text, arguments)),
}
# For the rest, the first argument is the result of the function on the others.
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda *numbers: sum(numbers),
    "multiply": lambda *numbers: reduce(operator.mul, numbers),
    "subtract": operator.sub,
    "divide": operator.truediv,
    "integerDivide": lambda a, b: int(a / b),
    "mod": lambda a, b: a - b * int(a / b),
    "pow": operator.pow,
    "unaryPlus": operator.pos,
    "unaryMinus": operator.neg,
    "abs": abs,
    "ceiling": math.ceil,
    "floor": math.floor,
    "round": lambda a: math.floor(a * 2 + 1) // 2,
    "roundHalfToEven": lambda a: Decimal(a).to_integral_value(ROUND_HALF_EVEN),
}
_STRINGS: dict[str, Callable[..., Term]] = {
    "stringConcat": lambda *parts: literal("".join(parts)),
    "stringLength": lambda a: literal(str(len(a)), XSD.integer),
    "upperCase": lambda a: literal(a.upper()),
    "lowerCase": lambda a: literal(a.lower()),
    "normalizeSpace": lambda a: literal(" ".join(a.split())),
    "substringBefore": lambda a, b: literal(a.partition(b)[0] if b and b in a else ""),
    "substringAfter": lambda a, b: literal(a.partition(b)[2] if b else a),
    "booleanNot": lambda a: literal("false" if a in ("true", "1") else "true", XSD.boolean),
}


def is_test(name: Term) -> bool:
    return name in SWRLB and local_name(name) in _TESTS


def is_function(name: Term) -> bool:
    return name in SWRLB and (local_name(name) in _ARITHMETIC or local_name(name) in _STRINGS)


def passes(name: Term, arguments: Sequence[Term]) -> bool:
    """A built-in does not hold of arguments of the wrong number or type."""
    try:
        if is_test(name):
            return bool(_TESTS[local_name(name)](*arguments))
    except (TypeError, ValueError):
        return False
    found = result(name, arguments[1:])
    return found is not None and value_of(found) == value_of(arguments[0])


def result(name: Term, operands: Sequence[Term]) -> Term | None:
    """The value of a function, or None where it has none."""
    if not all(map(is_literal, operands)):
        return None
    try:
        if local_name(name) in _STRINGS:
            return _STRINGS[local_name(name)](*map(text, operands))
        points = [value.point for value in map(parse, operands) if value and value.space == "number"]
        if len(points) < len(operands):
            return None
        if any(isinstance(point, float) for point in points):
            return literal(repr(float(_ARITHMETIC[local_name(name)](*map(float, points)))), XSD.double)
        number = Decimal(_ARITHMETIC[local_name(name)](*points))
        return literal(str(int(number)), XSD.integer) if number == int(number) else literal(f"{number:f}", XSD.decimal)
    except (ArithmeticError, TypeError, ValueError):
        return None
