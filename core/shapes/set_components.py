"""The constraint components, applied to a set of focus nodes at a time. Each gives the nodes that violate it.

A value is tested once, however many nodes have it. Where sets give no short cut, the test of `components` is used.
"""

from collections.abc import Callable, Iterator, Set
from functools import partial
from itertools import filterfalse
from typing import Protocol

from ..rdf.graph import Graph
from ..rdf.literals import common_form
from ..rdf.terms import Term, text
from ..rdf.vocabulary import SH
from .components import COMPONENTS, FIRST_CHARACTERS, Context, allowed_predicates, faults_of, sibling_shapes
from .set_view import SetView, ValueNodes


class SetContext(Context, Protocol):
    """What a constraint may ask of the validation that it is part of."""

    sets: SetView

    def failing(self, shape: Term, nodes: Set[Term]) -> Set[Term]: ...


SetConstraint = Callable[[SetContext, Set[Term], ValueNodes], Set[Term]]
# Gives those among some values that are at fault.
_ValueTest = Callable[[SetContext, Set[Term]], Set[Term]]


def set_constraints(shapes: Graph, shape: Term) -> Iterator[SetConstraint]:
    """The constraints of a usable shape, other than sh:property and those written in SPARQL."""
    for parameter, arguments in shapes.about(shape).items():
        for argument in arguments if parameter in COMPONENTS and parameter != SH.sparql else ():
            if build := _OF_NODES.get(parameter):
                yield build(shapes, shape, argument)
            else:
                test = _OF_VALUES.get(parameter) or partial(_each_value, parameter)
                yield partial(_with_faulty_value, test(shapes, shape, argument))


def _with_faulty_value(test: _ValueTest, run: SetContext, _: Set[Term], found: ValueNodes) -> Set[Term]:
    faulty = found.values and test(run, found.values)
    return faulty and found.having(faulty)


def _each_value(parameter: Term, shapes: Graph, shape: Term, argument: Term) -> _ValueTest:
    faults = faults_of(parameter, shapes, shape, argument)
    return lambda run, values: set(filter(None, faults(run, "", values)))


def _class(_: Graph, __: Term, cls: Term) -> _ValueTest:
    return lambda run, values: values - run.sets.instances(cls)


def _datatype(shapes: Graph, shape: Term, kind: Term) -> _ValueTest:
    is_common, faulty = common_form(kind).fullmatch, _each_value(SH.datatype, shapes, shape, kind)
    return lambda run, values: faulty(run, set(filterfalse(is_common, values)))


def _node_kind(_: Graph, __: Term, kind: Term) -> _ValueTest:
    allowed = FIRST_CHARACTERS[kind]
    return lambda _, values: {value for value in values if value[0] not in allowed}


def _in(shapes: Graph, _: Term, head: Term) -> _ValueTest:
    members = set(shapes.items(head))
    return lambda _, values: values - members


def _closed(shapes: Graph, shape: Term, _: Term) -> _ValueTest:
    allowed = allowed_predicates(shapes, shape)
    return lambda run, values: {value for value in values if not allowed.issuperset(run.sets.predicates_of(value))}


def _node(_: Graph, __: Term, inner: Term) -> _ValueTest:
    return lambda run, values: run.failing(inner, values)


def _not(_: Graph, __: Term, inner: Term) -> _ValueTest:
    return lambda run, values: values - run.failing(inner, values)


def _and(shapes: Graph, _: Term, head: Term) -> _ValueTest:
    members = shapes.items(head)

    def faulty(run: SetContext, values: Set[Term]) -> Set[Term]:
        passing = values
        for member in members:
            passing = passing - run.failing(member, passing)
        return values - passing

    return faulty


def _or(shapes: Graph, _: Term, head: Term) -> _ValueTest:
    members = shapes.items(head)

    def faulty(run: SetContext, values: Set[Term]) -> Set[Term]:
        for member in members:
            values = values and run.failing(member, values)
        return values

    return faulty


def _xone(shapes: Graph, _: Term, head: Term) -> _ValueTest:
    members = shapes.items(head)

    def faulty(run: SetContext, values: Set[Term]) -> Set[Term]:
        once, twice = set(), set()
        for member in members:
            passing = values - run.failing(member, values)
            twice |= once & passing
            once |= passing
        return (values - once) | twice

    return faulty


def _beyond(is_minimum: bool, limit: int, nodes: Set[Term], found: ValueNodes, counted: Set[Term]) -> Set[Term]:
    """The nodes that have too few of the counted values, or too many."""
    if not is_minimum:
        return found.having(counted, limit + 1)
    return nodes - found.having(counted, limit) if limit else set()


def _count(is_minimum: bool, _: Graph, __: Term, limit: Term) -> SetConstraint:
    number = int(text(limit))
    return lambda _, nodes, found: _beyond(is_minimum, number, nodes, found, found.values)


def _qualified_count(is_minimum: bool, shapes: Graph, shape: Term, limit: Term) -> SetConstraint:
    number, siblings = int(text(limit)), sibling_shapes(shapes, shape)

    def violators(run: SetContext, nodes: Set[Term], found: ValueNodes) -> Set[Term]:
        failed = set()
        for inner in shapes.objects(shape, SH.qualifiedValueShape):
            counted = found.values - run.failing(inner, found.values)
            for other in siblings:
                counted = run.failing(other, counted)
            failed.update(_beyond(is_minimum, number, nodes, found, counted))
        return failed

    return violators


def _has_value(_: Graph, __: Term, wanted: Term) -> SetConstraint:
    return lambda _, nodes, found: nodes - found.having({wanted})


def _each_node(parameter: Term, least: int, shapes: Graph, shape: Term, argument: Term) -> SetConstraint:
    """For a constraint that looks at a node's values together, and that holds if there are fewer than `least`."""
    faults = faults_of(parameter, shapes, shape, argument)

    def violators(run: SetContext, nodes: Set[Term], found: ValueNodes) -> Set[Term]:
        asked = found.having(found.values, least) if least else nodes
        return {node for node in asked if faults(run, node, found.values_of(node))}

    return violators


_OF_VALUES: dict[Term, Callable[[Graph, Term, Term], _ValueTest]] = {
    SH["class"]: _class,
    SH.datatype: _datatype,
    SH.nodeKind: _node_kind,
    SH["in"]: _in,
    SH.closed: _closed,
    SH.node: _node,
    SH["not"]: _not,
    SH["and"]: _and,
    SH["or"]: _or,
    SH.xone: _xone,
}
# The constraints that one value alone does not decide.
_OF_NODES: dict[Term, Callable[[Graph, Term, Term], SetConstraint]] = {
    SH.minCount: partial(_count, True),
    SH.maxCount: partial(_count, False),
    SH.qualifiedMinCount: partial(_qualified_count, True),
    SH.qualifiedMaxCount: partial(_qualified_count, False),
    SH.hasValue: _has_value,
    SH.uniqueLang: partial(_each_node, SH.uniqueLang, 2),
    SH.equals: partial(_each_node, SH.equals, 0),
    SH.disjoint: partial(_each_node, SH.disjoint, 1),
    SH.lessThan: partial(_each_node, SH.lessThan, 1),
    SH.lessThanOrEquals: partial(_each_node, SH.lessThanOrEquals, 1),
}
