"""Work out `when` and `expression` from a node's values.

The meaning is that of core/sparql. Exact arithmetic, comparisons of numbers and CONCAT are what bulk data mostly asks
for, with too many different inputs to cache, so those also have a direct form that gives the same results.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache, reduce
from typing import Any

import rdflib

from ...rdf.literals import INTEGER_LIMITS, parse, well_formed
from ...rdf.terms import Term, datatype, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, XSD
from ...sparql.algebra import parse_tree, parts, simplified
from ...sparql.functions import evaluate
from ...sparql.rdflib_bridge import rdflib_alone, to_node, to_term
from ..values.datatype_choice import NUMBERS
from .model import Computed, PropertyRecipe, RecipeExpression

NodeValues = Mapping[Term, Sequence[Term]]
Inputs = tuple[Term | None, ...]  # a value for each variable, in order
_TRUE, _FALSE = literal("true", XSD.boolean), literal("false", XSD.boolean)
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: Decimal(a) / b}
_ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_CACHED = 1 << 14


class _NotDirect(Exception):
    """The expression, or these inputs, need the general evaluation."""


def condition(expression: RecipeExpression, prefixes: Mapping[str, str]) -> Callable[[NodeValues], bool]:
    """An error counts as false, as in a FILTER."""
    decide = evaluator(expression, prefixes, as_condition=True)
    return lambda values: decide(_inputs(expression, values)) == _TRUE


def computed(prop: PropertyRecipe, prefixes: Mapping[str, str]) -> Callable[[NodeValues], Term | None]:
    """The result is in the property's datatype. An error gives None."""
    assert isinstance(prop.source, Computed)
    expression = prop.source.expression
    work_out = evaluator(expression, prefixes)

    def value(values: NodeValues) -> Term | None:
        result = work_out(_inputs(expression, values))
        return result and converted(result, prop)

    return value


def _inputs(expression: RecipeExpression, values: NodeValues) -> Inputs:
    """Of several values of a property, the first counts."""
    return tuple([found[0] if (found := values.get(p)) else None for p in expression.variables.values()])


def converted(result: Term, prop: PropertyRecipe) -> Term:
    """A result in the datatype and with the decimals that the property has, if it can be written so."""
    if not is_literal(result):
        return result
    if prop.language:
        return literal(text(result), language=prop.language)
    own = datatype(result)
    kind = prop.datatype or own
    if kind == own and prop.decimals is None:
        return result
    if kind == RDF.langString:
        return result if language(result) else literal(text(result), language="en")
    lexical, value = text(result), parse(result)
    if own in NUMBERS and value and value.space == "number" and abs(value.point) < 1e20:
        number, places = Decimal(lexical), 0 if kind in INTEGER_LIMITS else prop.decimals
        if places is not None:
            number = number.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
        lexical = repr(float(number)) if kind in (XSD.double, XSD.float) else f"{number:f}"
    return term if well_formed(term := literal(lexical, kind)) else result


def evaluator(
    expression: RecipeExpression, prefixes: Mapping[str, str], as_condition: bool = False, direct: bool = True
) -> Callable[[Inputs], Term | None]:
    declared = "".join(
        f"PREFIX {name}: <{space}>\n" for name, space in prefixes.items() if f"{name}:" in expression.text
    )
    written = f"IF(({expression.text}\n), true, false)" if as_condition else f"({expression.text}\n)"
    with rdflib_alone():
        tree, _ = parse_tree(f"{declared}ASK {{ BIND({written} AS ?result) }}")
        tree = simplified(next(part for part in parts(tree) if part.name == "Bind").expr)
    variables = [rdflib.Variable(name) for name in expression.variables]

    def general(inputs: Inputs) -> Term | None:
        with rdflib_alone():
            row = {name: to_node(term) for name, term in zip(variables, inputs, strict=True) if term}
            result = evaluate(row, tree)
            return None if result is None else to_term(result)

    try:
        quick = _direct(tree.arg1 if as_condition else tree, variables) if direct else None
    except _NotDirect:
        quick = None

    def either(inputs: Inputs) -> Term | None:
        try:
            result = quick(inputs) if quick else None
        except (_NotDirect, ArithmeticError):
            result = None
        is_decided = result is not None and (isinstance(result, bool) or not as_condition)
        return _as_term(result) if is_decided else general(inputs)

    return lru_cache(maxsize=_CACHED)(either)


def _as_term(value: Any) -> Term:
    if isinstance(value, bool):
        return _TRUE if value else _FALSE
    if isinstance(value, str):
        return value
    return f'"{value}"^^{XSD.integer}' if isinstance(value, int) else f'"{value:f}"^^{XSD.decimal}'


@lru_cache(maxsize=1 << 16, typed=True)
def _exact(term: Term) -> int | Decimal:
    value = parse(term)
    if value is None or (datatype(term) != XSD.decimal and datatype(term) not in INTEGER_LIMITS):
        raise _NotDirect
    return value.point if datatype(term) == XSD.decimal else int(value.point)


def _number(value: Any) -> int | Decimal:
    if value is None or isinstance(value, bool):
        raise _NotDirect
    return _exact(value) if isinstance(value, str) else value


def _plain(value: Any) -> str:
    """The inside of a plain string, still escaped."""
    if not isinstance(value, str) or value[-1] != '"':
        raise _NotDirect
    return value[1:-1]


def _lexical(value: Any) -> Term:
    if value is None or (term := _as_term(value))[0] == "_":
        raise _NotDirect
    return literal(text(term))


def _direct(node: Any, variables: list[rdflib.Variable]) -> Callable[[Inputs], Any]:
    """A function that gives a term, a Python number or a bool. Raises _NotDirect, now or when it is called."""
    if isinstance(node, rdflib.Variable):
        return operator.itemgetter(variables.index(node))
    if isinstance(node, rdflib.Literal | rdflib.URIRef):
        constant = to_term(node)
        return lambda _: constant
    written = dict(node.items())
    if node.name in ("AdditiveExpression", "MultiplicativeExpression"):
        first, *others = (_direct(operand, variables) for operand in (written["expr"], *written["other"]))
        steps = [(_ARITHMETIC[sign], operand) for sign, operand in zip(written["op"], others, strict=True)]
        return lambda row: reduce(lambda total, step: step[0](total, _number(step[1](row))), steps, _number(first(row)))
    if node.name == "RelationalExpression" and (order := _ORDERS.get(written["op"])):
        left, right = _direct(written["expr"], variables), _direct(written["other"], variables)
        return lambda row: order(_number(left(row)), _number(right(row)))
    if node.name == "Builtin_STR":
        inner = _direct(written["arg"], variables)
        return lambda row: _lexical(inner(row))
    if node.name == "Builtin_CONCAT" and isinstance(written["arg"], list):
        pieces = [_direct(operand, variables) for operand in written["arg"]]
        return lambda row: '"' + "".join([_plain(piece(row)) for piece in pieces]) + '"'
    raise _NotDirect
