"""SPARQL expressions as functions of a row of plain terms, for `existence`.

Logic, EXISTS, comparisons and arithmetic are computed here. All else is computed as in any query, once for each
combination of values.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from operator import methodcaller
from typing import Any, TypeVar

from rdflib import Literal, URIRef, Variable
from rdflib.plugins.sparql.operators import EBV
from rdflib.plugins.sparql.parserutils import value
from rdflib.plugins.sparql.sparql import FrozenBindings, QueryContext, SPARQLError

from ..rdf.terms import Term
from .algebra import nodes, parts
from .functions import COMPARISONS, calculated, compared
from .rdflib_bridge import RDFLIB_LOCK, Node, to_node, to_term

T = TypeVar("T")
Row = Mapping[str, Term]  # by "?name"
# Takes what the query reads, and a row. None stands for an error.
Condition = Callable[[Any, Row], bool | None]
_Value = Callable[[Row], Term | None]

_EXISTS = {"Builtin_EXISTS": True, "Builtin_NOTEXISTS": False}
_DECISIVE = {"ConditionalOrExpression": True, "ConditionalAndExpression": False}
_VOLATILE = {f"Builtin_{name}" for name in ("RAND", "NOW", "UUID", "STRUUID", "BNODE")}
_REMEMBERED = 4096  # results of one expression


class UnsupportedError(Exception):
    """Only rdflib's engine can say what this part of a query gives."""


def mentions(part: Any) -> Counter[str]:
    """How often each variable occurs in an expression or a pattern."""
    places = (place for node in nodes(part) for place in (node if isinstance(node, tuple) else (node,)))
    return Counter(f"?{place}" for place in places if isinstance(place, Variable))


def condition(expression: Any, prologue: Any, exists: Callable[[Any], Condition]) -> Condition:
    """The effective boolean value of an expression. `exists` gives the test of whether a pattern has a solution."""
    name = getattr(expression, "name", "")
    # Attributes would be evaluated, if another thread were using the expression.
    written = dict(expression.items()) if name else {}
    if name == "TrueFilter":
        return lambda *_: True
    if name in _DECISIVE:
        operands = [condition(operand, prologue, exists) for operand in (written["expr"], *written["other"])]
        return partial(_logic, _DECISIVE[name], operands)
    if name == "UnaryNot":
        inner = condition(written["expr"], prologue, exists)
        return lambda source, row: None if (truth := inner(source, row)) is None else not truth
    if name in _EXISTS and "graph" in vars(expression):
        has_solution, wanted = exists(vars(expression)["graph"]), _EXISTS[name]
        return lambda source, row: has_solution(source, row) == wanted
    if name == "RelationalExpression" and written["op"] in COMPARISONS:
        left, right = (expression_value(written[side], prologue) for side in ("expr", "other"))
        return partial(_comparison, written["op"], left, right)
    truth = _computed(expression, prologue, _truth)
    return lambda _, row: truth(row)


def expression_value(expression: Any, prologue: Any) -> _Value:
    """The value of an expression, or None for an error."""
    if isinstance(expression, Variable):
        return methodcaller("get", f"?{expression}")
    if isinstance(expression, URIRef | Literal):
        constant = to_term(expression)
        return lambda _: constant
    in_full = _computed(expression, prologue, _term)
    if getattr(expression, "name", "") not in ("AdditiveExpression", "MultiplicativeExpression"):
        return in_full
    written = dict(expression.items())
    operands = [expression_value(operand, prologue) for operand in (written["expr"], *written["other"])]
    return partial(_arithmetic, list(written["op"]), operands, in_full)


def _logic(decisive: bool, operands: list[Condition], source: Any, row: Row) -> bool | None:
    truths = [operand(source, row) for operand in operands]
    return decisive if decisive in truths else None if None in truths else not decisive


def _comparison(sign: str, left: _Value, right: _Value, _: Any, row: Row) -> bool | None:
    a, b = left(row), right(row)
    return compared(sign, a, b) if a and b else None


def _arithmetic(signs: list[str], operands: list[_Value], in_full: _Value, row: Row) -> Term | None:
    first, *rest = terms = [operand(row) or "" for operand in operands]
    try:
        return calculated(first, zip(signs, rest, strict=True)) if all(terms) else in_full(row)
    except (SPARQLError, ArithmeticError, ValueError):  # an error, or a sum of dates and durations
        return in_full(row)


def _truth(result: Any) -> bool:
    if not isinstance(truth := EBV(result), bool):
        raise UnsupportedError
    return truth


def _term(result: Any) -> Term | None:
    if isinstance(result, SPARQLError):
        return None
    if not isinstance(result, Node):
        raise UnsupportedError
    return to_term(result)


def _computed(expression: Any, prologue: Any, convert: Callable[[Any], T]) -> Callable[[Row], T | None]:
    used, names = {part.name for part in parts(expression)}, list(mentions(expression))
    if not used.isdisjoint(_EXISTS):
        raise UnsupportedError
    variables = [Variable(name[1:]) for name in names]

    def compute(*terms: Term | None) -> T | None:
        context = QueryContext(initBindings={})
        context.prologue = prologue
        bound = {variable: to_node(term) for variable, term in zip(variables, terms, strict=True) if term}
        try:
            with RDFLIB_LOCK:
                return convert(value(FrozenBindings(context, bound), expression))
        except SPARQLError:
            return None
        except TimeoutError:
            raise
        except Exception as error:  # rdflib raises anything, and that may fail the whole query
            raise UnsupportedError from error

    remembered = lru_cache(_REMEMBERED)(compute) if used.isdisjoint(_VOLATILE) else compute
    return lambda row: remembered(*map(row.get, names))
