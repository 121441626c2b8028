"""The values of a rule's expressions.

rdflib computes them, apart from the operators and functions below, where it departs from SPARQL 1.1 (section 17) in
ways that would put wrong facts into a store: it has "unknown" > 18, makes 2 * 3 a decimal, and ignores REPLACE's flags.
"""

import operator
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from rdflib import Literal
from rdflib.plugins.sparql import operators
from rdflib.plugins.sparql.parserutils import Expr, value
from rdflib.plugins.sparql.sparql import Prologue, SPARQLError

from ..rdf.literals import INTEGER_LIMITS, compare, parse, value_of
from ..rdf.terms import Term, datatype, literal, text
from ..rdf.vocabulary import XSD
from ..shapes.bridge import Node, rdflib_alone, to_node, to_term
from .facts import canonical
from .plans import Bindings

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_PROMOTION = (XSD.integer, XSD.decimal, XSD.float, XSD.double)
_FLAGS = {"i": re.IGNORECASE, "s": re.DOTALL, "m": re.MULTILINE, "x": re.VERBOSE}


class _Row(dict):
    """As much of rdflib's bindings as its functions look at."""

    prologue: Prologue


def computer(
    expression: Any, inputs: Mapping[Any, str], prologue: Prologue, *, as_filter: bool
) -> Callable[[Bindings], Term | None]:
    """``inputs`` gives our name for each of the expression's variables that is in scope."""

    def compute(known: Bindings) -> Term | None:
        # An expression keeps its bindings while it runs, and the stores of all threads share it.
        with rdflib_alone():
            row = _Row((variable, to_node(known[name])) for variable, name in inputs.items() if name in known)
            row.prologue = prologue
            if as_filter:
                return "true" if _truth(row, expression) else None
            result = _attempt(row, expression)
        return None if result is None else canonical(to_term(result))

    return compute


def mended(node: Any) -> Expr | None:
    """The expression with a sound function, if rdflib's is not."""
    if isinstance(node, Expr) and (function := _MENDED.get(node.name)):
        # Given its operands as they are written, where rdflib's own attributes would evaluate them all first.
        written = dict(node.items())
        return Expr(node.name, lambda expression, row: function(expression, row, written), **written)
    return None


def _attempt(row: Any, expression: Any) -> Any:
    try:
        result = value(row, expression)
    except Exception:  # SPARQL gives an error no other meaning, and rdflib lets Python's own through
        return None
    return result if isinstance(result, Node) else None


def _truth(row: Any, expression: Any) -> bool | None:
    try:
        return operators.EBV(_attempt(row, expression))
    except SPARQLError:
        return None


def _term(row: Any, expression: Any) -> Term:
    if (result := _attempt(row, expression)) is None:
        raise SPARQLError("no value")
    return to_term(result)


def _decided(decisive: bool, truths: list[bool | None]) -> Literal:
    """One true operand decides ||, and one false one &&, even beside an error."""
    if decisive not in truths and None in truths:
        raise SPARQLError("no value")
    return Literal(decisive if decisive in truths else not decisive)


def _logic(decisive: bool, _: Any, row: Any, written: Any) -> Literal:
    return _decided(decisive, [_truth(row, operand) for operand in (written["expr"], *written["other"])])


def _relation(_: Any, row: Any, written: Any) -> Literal:
    left, sign, other = _term(row, written["expr"]), written["op"], written["other"]
    if sign in _ORDERS:
        if (order := compare(left, _term(row, other))) is None:
            raise SPARQLError("these have no order")
        return Literal(_ORDERS[sign](order, 0))
    # rdflib reads the empty list of IN () as rdf:nil.
    operands = [other] if sign in ("=", "!=") else other if isinstance(other, list) else []
    values = [_attempt(row, operand) for operand in operands]
    found = _decided(True, [None if right is None else _equal(left, to_term(right)) for right in values])
    return found if sign in ("=", "IN") else Literal(not found.value)


def _equal(left: Term, right: Term) -> bool:
    return compare(left, right) == 0 or value_of(left) == value_of(right)


def _number(term: Term) -> tuple[Any, Term]:
    found = parse(term)
    kind = found and (XSD.integer if datatype(term) in INTEGER_LIMITS else datatype(term))
    if found is None or found.space != "number" or kind not in _PROMOTION:
        raise SPARQLError("not a number")
    return int(found.point) if kind == XSD.integer else found.point, kind


def _arithmetic(expression: Any, row: Any, written: Any) -> Any:
    first = _term(row, written["expr"])
    if written["op"][0] in "+-" and (found := parse(first)) and found.space != "number":
        return operators.AdditiveExpression(expression, row)  # dates and durations
    total, kind = _number(first)
    for sign, operand in zip(written["op"], written["other"], strict=True):
        number, other = _number(_term(row, operand))
        kind = max(kind, other, XSD.decimal if sign == "/" else XSD.integer, key=_PROMOTION.index)
        convert = int if kind == XSD.integer else Decimal if kind == XSD.decimal else float
        total = _ARITHMETIC[sign](convert(total), convert(number))
    spelling = repr(total).replace("inf", "INF").replace("nan", "NaN") if isinstance(total, float) else None
    return to_node(literal(spelling or f"{Decimal(total):f}", kind))


def _cast(expression: Any, row: Any, written: Any) -> Any:
    kind, operands = to_term(written["iri"]), written.get("expr") or []
    found = parse(_term(row, operands[0])) if len(operands) == 1 else None
    if found and found.space in ("number", "boolean") and kind in (XSD.integer, XSD.boolean):
        return Literal(int(found.point) if kind == XSD.integer else bool(found.point))
    return operators.Function(expression, row)


def _coalesce(_: Any, row: Any, written: Any) -> Any:
    results = (_attempt(row, operand) for operand in (written["arg"] if isinstance(written["arg"], list) else ()))
    return next((result for result in results if result is not None), SPARQLError("no value"))


def _substring(expression: Any, *_: Any) -> Literal:
    string, start = operators.string(expression.arg), int(operators.numeric(expression.start)) - 1
    end = len(string) if expression.length is None else start + int(operators.numeric(expression.length))
    return Literal(string[max(start, 0) : max(end, 0)], lang=string.language)


def _replace(expression: Any, *_: Any) -> Literal:
    string, replacement = operators.string(expression.arg), operators.string(expression.replacement)
    flags = sum(_FLAGS[flag] for flag in set(expression.flags or ""))

    def filled(found: re.Match[str]) -> str:
        return re.sub(r"\\(.)|\$(\d)", lambda mark: mark[1] or found[int(mark[2])] or "", replacement)

    return Literal(re.sub(str(operators.string(expression.pattern)), filled, string, flags=flags), lang=string.language)


def _typed(_: Any, row: Any, written: Any) -> Any:
    lexical, kind = _term(row, written["arg1"]), _term(row, written["arg2"])
    if lexical[-1] != '"' or kind[0] != "<":
        raise SPARQLError("not a string and a datatype")
    return to_node(literal(text(lexical), kind))


def _is_numeric(_: Any, row: Any, written: Any) -> Literal:
    found = parse(_term(row, written["arg"]))
    return Literal(found is not None and found.space in ("number", "NaN"))


_MENDED: dict[str, Callable[[Any, Any, Any], Any]] = {
    "ConditionalOrExpression": partial(_logic, True),
    "ConditionalAndExpression": partial(_logic, False),
    "RelationalExpression": _relation,
    "AdditiveExpression": _arithmetic,
    "MultiplicativeExpression": _arithmetic,
    "Function": _cast,
    "Builtin_COALESCE": _coalesce,
    "Builtin_SUBSTR": _substring,
    "Builtin_REPLACE": _replace,
    "Builtin_STRDT": _typed,
    "Builtin_isNUMERIC": _is_numeric,
}
