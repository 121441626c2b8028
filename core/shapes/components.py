"""The constraint components of SHACL Core (section 4), and SHACL 1.2's for lists.

Each is built once for one value of its parameter. It is then given a focus node and its value nodes, and yields the
sh:value of each result, or None for a result that has none.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Protocol

from ..rdf.graph import Graph
from ..rdf.literals import compare, language_matches, well_formed
from ..rdf.patterns import compile_pattern
from ..rdf.terms import Term, datatype, is_blank, is_literal, language, text
from ..rdf.vocabulary import SH
from .data_view import View
from .results import Check, Outcome, Result
from .syntax import TRUE, list_members
from .time_limits import TimeLimits


class Context(Protocol):
    """What a constraint may ask of the validation that it is part of."""

    view: View
    limits: TimeLimits

    def outcome(self, check: Check) -> Outcome: ...


Constraint = Callable[[Context, Term, Collection[Term]], Iterable[Result]]
_Faults = Callable[[Context, Term, Collection[Term]], Iterable[Term | None]]
_Test = Callable[[Context, Term], object]

FIRST_CHARACTERS = {
    **{SH.IRI: "<", SH.BlankNode: "_", SH.Literal: '"'},
    **{SH.BlankNodeOrIRI: "_<", SH.BlankNodeOrLiteral: '_"', SH.IRIOrLiteral: '<"'},
}


def core_constraints(shapes: Graph, shape: Term) -> Iterator[Constraint]:
    """The constraints of a usable shape, other than sh:property and those written in SPARQL."""
    for parameter, arguments in shapes.about(shape).items():
        if parameter == SH.closed:
            yield _closed(shapes, shape)
        elif build := _BUILDERS.get(parameter):
            for argument in arguments:
                yield partial(_results, build(shapes, shape, argument), shape, COMPONENTS[parameter], argument)


def faults_of(parameter: Term, shapes: Graph, shape: Term, argument: Term) -> _Faults:
    """The test for one value of a parameter other than sh:closed."""
    return _BUILDERS[parameter](shapes, shape, argument)


def _results(
    faults: _Faults, shape: Term, component: Term, argument: Term, run: Context, focus: Term, values: Collection[Term]
) -> list[Result]:
    return [Result(shape, component, focus, value, argument=argument) for value in faults(run, focus, values)]


def _each(holds: _Test) -> _Faults:
    return lambda run, _, values: [value for value in values if not holds(run, value)]


def _together(holds: Callable[[Context, Collection[Term]], object]) -> _Faults:
    return lambda run, _, values: () if holds(run, values) else (None,)


def _conforms(run: Context, shape: Term, node: Term) -> bool:
    return not run.outcome(Check(shape, node))


def _class(_: Graph, __: Term, cls: Term) -> _Faults:
    return _each(lambda run, value: not is_literal(value) and run.view.is_instance(value, cls))


def _datatype(_: Graph, __: Term, kind: Term) -> _Faults:
    return _each(lambda _, value: is_literal(value) and datatype(value) == kind and well_formed(value))


def _node_kind(_: Graph, __: Term, kind: Term) -> _Faults:
    return _each(lambda _, value: value[0] in FIRST_CHARACTERS[kind])


def _bounded(is_minimum: bool, limit: Term) -> Callable[[int], bool]:
    number = int(text(limit))
    return (lambda size: size >= number) if is_minimum else (lambda size: size <= number)


def _count(is_minimum: bool, _: Graph, __: Term, limit: Term) -> _Faults:
    fits = _bounded(is_minimum, limit)
    return _together(lambda _, values: fits(len(values)))


def _range(orders: tuple[int, ...], _: Graph, __: Term, bound: Term) -> _Faults:
    """A comparison that cannot be made has no order, and so is a violation."""
    return _each(lambda _, value: compare(value, bound) in orders)


def _length(is_minimum: bool, _: Graph, __: Term, limit: Term) -> _Faults:
    fits = _bounded(is_minimum, limit)
    return _each(lambda _, value: not is_blank(value) and fits(len(text(value))))


def _pattern(shapes: Graph, shape: Term, pattern: Term) -> _Faults:
    search = compile_pattern(text(pattern), text(shapes.value(shape, SH.flags) or '""')).search

    def matches(run: Context, value: Term) -> object:
        if is_blank(value):
            return False
        return run.limits.pattern(shape, pattern, lambda seconds: search(text(value), timeout=seconds))

    return _each(matches)


def _language_in(shapes: Graph, _: Term, head: Term) -> _Faults:
    ranges = [*map(text, shapes.items(head))]
    return _each(lambda _, value: any(language_matches(language(value), wanted) for wanted in ranges))


def _unique_language(*_: object) -> _Faults:
    return lambda _, __, values: [None for tag, uses in Counter(map(language, values)).items() if tag and uses > 1]


def _equals(_: Graph, __: Term, other: Term) -> _Faults:
    return lambda run, focus, values: sorted({*values} ^ {*run.view.objects(focus, other)})


def _disjoint(_: Graph, __: Term, other: Term) -> _Faults:
    return lambda run, focus, values: sorted({*values}.intersection(run.view.objects(focus, other)))


def _less(orders: tuple[int, ...], _: Graph, __: Term, other: Term) -> _Faults:
    return lambda run, focus, values: [
        value for later in run.view.objects(focus, other) for value in values if compare(value, later) not in orders
    ]


def _node(wanted: bool, _: Graph, __: Term, inner: Term) -> _Faults:
    return _each(lambda run, value: _conforms(run, inner, value) == wanted)


def _logical(combine: Callable[[Iterable[bool]], bool], shapes: Graph, _: Term, head: Term) -> _Faults:
    members = shapes.items(head)
    return _each(lambda run, value: combine(_conforms(run, member, value) for member in members))


def sibling_shapes(shapes: Graph, shape: Term) -> list[Term]:
    """The shapes to which a value must not conform if it is to count for a qualified shape."""
    counted = shapes.objects(shape, SH.qualifiedValueShape)
    parents = shapes.subjects(SH.property, shape) if (shape, SH.qualifiedValueShapesDisjoint, TRUE) in shapes else ()
    return [
        other
        for parent in parents
        for sibling in shapes.objects(parent, SH.property)
        for other in shapes.objects(sibling, SH.qualifiedValueShape)
        if other not in counted
    ]


def _qualified_count(is_minimum: bool, shapes: Graph, shape: Term, limit: Term) -> _Faults:
    fits, counted = _bounded(is_minimum, limit), list(shapes.objects(shape, SH.qualifiedValueShape))
    siblings = sibling_shapes(shapes, shape)

    def counts(run: Context, inner: Term, value: Term) -> bool:
        return _conforms(run, inner, value) and not any(_conforms(run, other, value) for other in siblings)

    return _together(lambda run, values: all(fits(sum(counts(run, inner, v) for v in values)) for inner in counted))


def allowed_predicates(shapes: Graph, shape: Term) -> set[Term]:
    """Those that a closed shape allows."""
    allowed = {path for inner in shapes.objects(shape, SH.property) for path in shapes.objects(inner, SH.path)}
    allowed.update(link for head in shapes.objects(shape, SH.ignoredProperties) for link in shapes.items(head))
    return allowed


def _closed(shapes: Graph, shape: Term) -> Constraint:
    allowed = allowed_predicates(shapes, shape)
    return lambda run, focus, values: [
        Result(shape, SH.ClosedConstraintComponent, focus, extra, link, TRUE)
        for value in values
        for link in run.view.predicates(value)
        if link not in allowed
        for extra in run.view.objects(value, link)
    ]


def _has_value(_: Graph, __: Term, wanted: Term) -> _Faults:
    return _together(lambda _, values: wanted in values)


def _in(shapes: Graph, _: Term, head: Term) -> _Faults:
    members = set(shapes.items(head))
    return _each(lambda _, value: value in members)


def _each_list(holds: Callable[[Context, list[Term]], bool]) -> _Faults:
    """A value that is no well-formed list breaks every constraint on lists."""
    return _each(lambda run, value: (members := list_members(run.view, value)) is not None and holds(run, members))


def _member_shape(_: Graph, __: Term, inner: Term) -> _Faults:
    return _each_list(lambda run, members: all(_conforms(run, inner, member) for member in members))


def _list_length(is_minimum: bool, _: Graph, __: Term, limit: Term) -> _Faults:
    fits = _bounded(is_minimum, limit)
    return _each_list(lambda _, members: fits(len(members)))


def _unique_members(_: Graph, __: Term, switch: Term) -> _Faults:
    return _each_list(lambda _, members: switch != TRUE or len(set(members)) == len(members))


_BUILDERS: dict[Term, Callable[[Graph, Term, Term], _Faults]] = {
    SH["class"]: _class,
    SH.datatype: _datatype,
    SH.nodeKind: _node_kind,
    SH.minCount: partial(_count, True),
    SH.maxCount: partial(_count, False),
    SH.minExclusive: partial(_range, (1,)),
    SH.minInclusive: partial(_range, (0, 1)),
    SH.maxExclusive: partial(_range, (-1,)),
    SH.maxInclusive: partial(_range, (-1, 0)),
    SH.minLength: partial(_length, True),
    SH.maxLength: partial(_length, False),
    SH.pattern: _pattern,
    SH.languageIn: _language_in,
    SH.uniqueLang: _unique_language,
    SH.equals: _equals,
    SH.disjoint: _disjoint,
    SH.lessThan: partial(_less, (-1,)),
    SH.lessThanOrEquals: partial(_less, (-1, 0)),
    SH["not"]: partial(_node, False),
    SH["and"]: partial(_logical, all),
    SH["or"]: partial(_logical, any),
    SH.xone: partial(_logical, lambda met: sum(met) == 1),
    SH.node: partial(_node, True),
    SH.qualifiedMinCount: partial(_qualified_count, True),
    SH.qualifiedMaxCount: partial(_qualified_count, False),
    SH.hasValue: _has_value,
    SH["in"]: _in,
    SH.memberShape: _member_shape,
    SH.minListLength: partial(_list_length, True),
    SH.maxListLength: partial(_list_length, False),
    SH.uniqueMembers: _unique_members,
}


def _component(parameter: Term) -> Term:
    name = text(parameter).removeprefix(str(SH))
    return SH[f"{name[0].upper()}{name[1:]}ConstraintComponent"]


# The component of each parameter. sh:property is not among them: it has no results but those of its shape.
COMPONENTS = {
    **{parameter: _component(parameter) for parameter in (*_BUILDERS, SH.closed)},
    SH.sparql: SH.SPARQLConstraintComponent,
}
