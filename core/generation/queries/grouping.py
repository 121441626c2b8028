"""The members of a group: how many there are, what they share, and what their aggregates come to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...rdf.terms import Term, Triple, datatype, is_literal, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import XSD
from .cases import Picker, QueryCase
from .tree import AGGREGATES, Operand, Operation, Select, call, integer, is_variable, substituted, variables, walk

_USUAL_SIZES = (2, 1)
_LARGER_SIZES = (3, 5, 8, 13, 21)  # to outnumber the groups that there are


def group_sizes(query: Select, most: int) -> list[int]:
    """The numbers of members to try. Those near a number in the query are for a HAVING that counts."""
    literals = (node for node in walk(query) if isinstance(node, str) and node and is_literal(node))
    numbers = [int(text(term)) for term in literals if datatype(term) == XSD.integer and _is_small(text(term))]
    near = sorted(size for number in numbers for size in (number - 1, number, number + 1) if 0 < size <= most)
    return list(dict.fromkeys((*_USUAL_SIZES, *near, *_LARGER_SIZES)))


def _is_small(digits: str) -> bool:
    return digits.isdecimal() and len(digits) < 5


def per_member(
    triples: Sequence[Triple],
    keys: Sequence[Term],
    aggregates: Sequence[Operand],
    is_link: Callable[[Term], bool],
    pick: Picker,
) -> list[Term]:
    """The variables that each member has a value of its own for: those that lead to what is aggregated.

    A key that is an attribute, such as a name, mostly stands for the node that has it, which is then shared too.
    """
    if not aggregates:
        return []
    counted = variables(aggregates)
    measured = variables([found for found in aggregates if isinstance(found, Operation) and found.name != "COUNT"])
    owners = [s for s, p, o in triples if o in keys and s not in keys and is_variable(s) and not is_link(p)]
    named = [s for s in owners if s not in counted and not any(t[0] == s and t[2] in measured for t in triples)]

    def beyond(shared: list[Term]) -> list[Term]:
        def neighbours(name: Term) -> list[Term]:
            return [other for t in triples if name in t for other in variables(t) if other not in shared]

        starts = [name for name in counted or variables(triples) if name not in shared]
        return reachable(starts or [name for name in variables(triples) if name not in shared], neighbours)

    options = [found for found in (beyond([*keys, *named]), beyond([*keys])) if found]
    return pick(options if options[1:] != options[:1] else options[:1]) if options else []


def without_aggregates(
    value: Operand, members: Sequence[Mapping[Term, Term]], case: QueryCase, is_ranked: bool
) -> Operand:
    """An expression over a group as one over its members' variables. The case gains what that takes."""
    if not isinstance(value, Operation):
        return substituted(value, members[0])
    if value.name not in AGGREGATES:
        return replace(value, arguments=tuple(without_aggregates(a, members, case, is_ranked) for a in value.arguments))
    if not value.arguments:
        return integer(len(members))
    is_bound = all(name in variables(case.triples) for name in variables(substituted(value, members[0])))
    values = [substituted(value.arguments[0], names) for names in members if is_bound]
    if value.distinct:
        values = list(dict.fromkeys(values))
        case.ranks += [(name, 0) for name in variables(values)]
    if value.name == "COUNT" or not values:
        return integer(len(values))
    match value.name:
        case "SUM" | "AVG":
            total = _sum([*values, integer(0)])
            return total if value.name == "SUM" else call("/", total, integer(len(values)))
        case "MIN" | "MAX":
            sign = 1 if value.name == "MAX" else -1
            extreme = values[-1 if sign > 0 else 0]
            case.conditions += [
                call(">=" if sign > 0 else "<=", extreme, other) for other in values if other != extreme
            ]
            case.ranks += ranks_for(extreme, sign) if is_ranked else []
            return extreme
        case "GROUP_CONCAT":
            return Operation(
                "CONCAT", tuple(part for each in values for part in (value.separator, call("STR", each)))[1:]
            )
    return values[0]


def ranks_for(value: Operand, sign: int) -> list[tuple[Term, int]]:
    """Which way each variable of an expression has to go, for the expression to be high (1) or low (-1)."""
    if not isinstance(value, Operation):
        return [(name, sign) for name in variables(value)]
    last = len(value.arguments) - 1
    signs = (-sign if value.name in ("-", "/") and at == last else sign for at in range(last + 1))
    return [rank for operand, own in zip(value.arguments, signs, strict=True) for rank in ranks_for(operand, own)]


def _sum(values: Sequence[Operand]) -> Operand:
    """Balanced, so that a large group does not nest deeply."""
    half = len(values) // 2
    return call("+", _sum(values[:half]), _sum(values[half:])) if half else values[0]
