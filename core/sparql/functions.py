"""The values of SPARQL expressions, for the queries of shapes and for a store's rules.

rdflib computes them, apart from the operators and functions below, where it departs from SPARQL 1.1 (section 17) in
ways that would give wrong verdicts and facts: it has "unknown" > 18, makes 2 * 3 a decimal, and reads patterns as
Python's. A pattern that runs too long raises TimeoutError.
"""

import operator
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from typing import Any

import regex
from rdflib import Literal
from rdflib.plugins.sparql import operators
from rdflib.plugins.sparql.parserutils import Expr, value
from rdflib.plugins.sparql.sparql import SPARQLError

from ..rdf.literals import INTEGER_LIMITS, compare, has_lexical_space, parse, value_of, well_formed
from ..rdf.patterns import PATTERN_SECONDS, PatternError, compile_pattern
from ..rdf.terms import Term, datatype, is_literal, literal, text
from ..rdf.vocabulary import XSD
from .rdflib_bridge import Node, to_node, to_term

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = (*_ORDERS, "=", "!=")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_PROMOTION = (XSD.integer, XSD.decimal, XSD.float, XSD.double)
_DATE = re.compile(r"(-?[0-9]+)-([0-9]+)-([0-9]+)(T24)?")
_REPLACEMENT_MARK = re.compile(r"\\(.)|\$(\d)")


def corrected(node: Any) -> Expr | None:
    """The expression with a sound function, if rdflib's is not."""
    if isinstance(node, Expr) and (function := _CORRECTED.get(node.name)):
        # Given its operands as they are written, where rdflib's own attributes would evaluate them all first.
        return Expr(node.name, lambda call, row: function(call, row, dict(call.items())), **dict(node.items()))
    return None


def is_cast(function: Term) -> bool:
    """Whether a function is the constructor of an XSD datatype. Besides SPARQL's own, no others can be called."""
    return function in XSD and has_lexical_space(function)


def evaluate(row: Any, expression: Any) -> Any:
    """The expression's value as an rdflib term, or None for an error."""
    try:
        result = value(row, expression)
    except TimeoutError:
        raise
    except Exception:  # SPARQL gives an error no other meaning, and rdflib lets Python's own through
        return None
    return result if isinstance(result, Node) else None


def truth(row: Any, expression: Any) -> bool | None:
    """The expression's effective boolean value, or None for an error."""
    try:
        return operators.EBV(evaluate(row, expression))
    except SPARQLError:
        return None


def _term(row: Any, expression: Any) -> Term:
    if (result := evaluate(row, expression)) is None:
        raise SPARQLError("no value")
    return to_term(result)


def _decided(decisive: bool, truths: list[bool | None]) -> Literal:
    """One true operand decides ||, and one false one &&, even beside an error."""
    if decisive not in truths and None in truths:
        raise SPARQLError("no value")
    return Literal(decisive if decisive in truths else not decisive)


def _logic(decisive: bool, _: Any, row: Any, written: Any) -> Literal:
    return _decided(decisive, [truth(row, operand) for operand in (written["expr"], *written["other"])])


def _relation(_: Any, row: Any, written: Any) -> Literal:
    left, sign, other = _term(row, written["expr"]), written["op"], written["other"]
    if sign in _ORDERS:
        if (holds := compared(sign, left, _term(row, other))) is None:
            raise SPARQLError("these have no order")
        return Literal(holds)
    # rdflib reads the empty list of IN () as rdf:nil.
    operands = [other] if sign in ("=", "!=") else other if isinstance(other, list) else []
    values = [evaluate(row, operand) for operand in operands]
    found = _decided(True, [None if right is None else _equal(left, to_term(right)) for right in values])
    return found if sign in ("=", "IN") else Literal(not found.value)


def compared(sign: str, left: Term, right: Term) -> bool | None:
    """Whether one of the COMPARISONS holds of two terms, or None if they have no order."""
    if sign not in _ORDERS:
        return _equal(left, right) == (sign == "=")
    return None if (order := compare(left, right)) is None else _ORDERS[sign](order, 0)


def _equal(left: Term, right: Term) -> bool:
    if (found := parse(left)) and found.space in ("number", "NaN"):
        return compare(left, right) == 0
    return value_of(left) == value_of(right)


def _number(term: Term) -> tuple[Any, Term]:
    found = parse(term)
    kind = found and (XSD.integer if datatype(term) in INTEGER_LIMITS else datatype(term))
    if found is None or found.space != "number" or kind not in _PROMOTION:
        raise SPARQLError("not a number")
    return int(found.point) if kind == XSD.integer else found.point, kind


def _arithmetic(expression: Any, row: Any, written: Any) -> Any:
    first = _term(row, written["expr"])
    if written["op"][0] in "+-" and (found := parse(first)) and found.space != "number":
        try:
            return operators.AdditiveExpression(expression, row)  # dates and durations
        except (TypeError, OverflowError) as error:
            raise SPARQLError("no value") from error
    operands = (_term(row, operand) for operand in written["other"])
    return to_node(calculated(first, zip(written["op"], operands, strict=True)))


def calculated(first: Term, steps: Iterable[tuple[str, Term]]) -> Term:
    """A number after each operator, from left to right, with its operand. Raises SPARQLError."""
    total, kind = _number(first)
    for sign, operand in steps:
        number, other = _number(operand)
        kind = max(kind, other, XSD.decimal if sign == "/" else XSD.integer, key=_PROMOTION.index)
        convert = int if kind == XSD.integer else Decimal if kind == XSD.decimal else float
        try:
            total = _ARITHMETIC[sign](convert(total), convert(number))
        except ArithmeticError as error:
            raise SPARQLError("no value") from error
    spelling = repr(total).replace("inf", "INF").replace("nan", "NaN") if isinstance(total, float) else None
    return literal(spelling or f"{Decimal(total):f}", kind)


def _cast(expression: Any, row: Any, written: Any) -> Any:
    kind, operands = to_term(written["iri"]), written.get("expr") or []
    if len(operands) != 1:
        raise SPARQLError("a cast takes one value")
    term = _term(row, operands[0])
    found = parse(term)
    if kind == XSD.string:
        return operators.Function(expression, row)
    if found is None:
        raise SPARQLError("no value")
    lexical = text(term).strip()
    if found.space in ("number", "boolean"):
        if kind == XSD.boolean:
            return Literal(bool(found.point))
        if (kind in INTEGER_LIMITS or found.space == "boolean") and abs(found.point) != float("inf"):
            lexical = str(int(found.point))
        elif kind == XSD.decimal and "e" in lexical.lower():
            lexical = f"{Decimal(lexical):f}"
    elif (found.space, kind) == (XSD.dateTime, XSD.date):
        lexical = re.sub("T[0-9:.]+", "", lexical)
    elif (found.space, kind) == (XSD.date, XSD.dateTime):
        lexical = _DATE.sub(r"\g<0>T00:00:00", lexical, count=1)
    if not well_formed(cast := literal(lexical, kind)):
        raise SPARQLError("cannot be cast")
    # A cast gives a value, so "007" becomes 7.
    return Literal(lexical, datatype=text(kind)) if kind in (*_PROMOTION, XSD.boolean) else to_node(cast)


def _date_part(name: str, expression: Any, row: Any, written: Any) -> Any:
    """rdflib reads only the years 1 to 9999."""
    term = _term(row, written["arg"])
    found, parts = parse(term), is_literal(term) and _DATE.match(text(term))
    if not (found and parts and found.space in (XSD.dateTime, XSD.date)):
        raise SPARQLError("not a date")
    year, month, day = map(int, parts.groups()[:3])
    if parts[4]:  # 24:00:00 is the start of the next day
        lasts = well_formed(literal(f"{parts[1]}-{month:02}-{day + 1:02}", XSD.date))
        year, month, day = (year, month, day + 1) if lasts else (year + month // 12, month % 12 + 1, 1)
    return Literal({"YEAR": year, "MONTH": month, "DAY": day}[name])


def _coalesce(_: Any, row: Any, written: Any) -> Any:
    results = (evaluate(row, operand) for operand in (written["arg"] if isinstance(written["arg"], list) else ()))
    return next((result for result in results if result is not None), SPARQLError("no value"))


def _substring(expression: Any, *_: Any) -> Literal:
    string, start = operators.string(expression.arg), int(operators.numeric(expression.start)) - 1
    end = len(string) if expression.length is None else start + int(operators.numeric(expression.length))
    return Literal(string[max(start, 0) : max(end, 0)], lang=string.language)


def _pattern(expression: Any) -> regex.Pattern[str]:
    try:
        return compile_pattern(str(operators.string(expression.pattern)), str(expression.flags or ""))
    except PatternError as error:
        raise SPARQLError(str(error)) from error


def _matches(expression: Any, *_: Any) -> Literal:
    return Literal(bool(_pattern(expression).search(str(operators.string(expression.text)), timeout=PATTERN_SECONDS)))


def _replace(expression: Any, *_: Any) -> Literal:
    string, replacement = operators.string(expression.arg), str(operators.string(expression.replacement))

    def filled(found: regex.Match[str]) -> str:
        if "q" in (expression.flags or ""):
            return replacement
        groups = dict(enumerate((found[0], *found.groups())))
        return _REPLACEMENT_MARK.sub(lambda mark: mark[1] or groups.get(int(mark[2])) or "", replacement)

    return Literal(_pattern(expression).sub(filled, str(string), timeout=PATTERN_SECONDS), lang=string.language)


def _typed(_: Any, row: Any, written: Any) -> Any:
    lexical, kind = _term(row, written["arg1"]), _term(row, written["arg2"])
    if lexical[-1] != '"' or kind[0] != "<":
        raise SPARQLError("not a string and a datatype")
    return to_node(literal(text(lexical), kind))


def _is_numeric(_: Any, row: Any, written: Any) -> Literal:
    found = parse(_term(row, written["arg"]))
    return Literal(found is not None and found.space in ("number", "NaN"))


_CORRECTED: dict[str, Callable[[Any, Any, Any], Any]] = {
    "ConditionalOrExpression": partial(_logic, True),
    "ConditionalAndExpression": partial(_logic, False),
    "RelationalExpression": _relation,
    "AdditiveExpression": _arithmetic,
    "MultiplicativeExpression": _arithmetic,
    "Function": _cast,
    "Builtin_COALESCE": _coalesce,
    "Builtin_SUBSTR": _substring,
    "Builtin_REGEX": _matches,
    "Builtin_REPLACE": _replace,
    **{f"Builtin_{name}": partial(_date_part, name) for name in ("YEAR", "MONTH", "DAY")},
    "Builtin_STRDT": _typed,
    "Builtin_isNUMERIC": _is_numeric,
}
