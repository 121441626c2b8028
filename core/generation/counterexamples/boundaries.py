"""The edges of what shapes allow: the valid data that a tighter version of them would reject first."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...rdf.literals import INTEGER_LIMITS
from ...rdf.paths import SELF, TYPE, may_stay, single_steps
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, datatype, is_iri, literal, local_name, text
from ...rdf.vocabulary import SH, XSD
from ...shapes.model import BLANK, IRI, LITERAL, Limit, Shape
from ...shapes.reader import NODE_KINDS
from ...text.english import counted
from ..values.datatype_choice import NUMBERS, ORDERED
from .constraints import HIGHS, LOWS, ZERO, Constraint, ConstraintIndex
from .near_misses import past

BoundaryKind = Literal["member", "bound", "branch", "absent", "unbounded"]
_KINDS = {IRI: "an IRI", BLANK: "a blank node", LITERAL: "a literal"}
_COUNTS = (SH.minCount, SH.maxCount, SH.qualifiedMinCount, SH.qualifiedMaxCount)
_FAR, _LONG = 10**9, 1000
_FAR_DATES = {XSD.date: "{}-01-01", XSD.dateTime: "{}-01-01T00:00:00Z", XSD.gYear: "{}"}
_FAR_DATES[XSD.dateTimeStamp] = _FAR_DATES[XSD.dateTime]


class Boundary(NamedTuple):
    """Something to be true of the values of one shape at one node."""

    shape: Term
    kind: BoundaryKind
    name: str  # for a file
    words: str
    constraint: Constraint | None = None
    term: Shape | None = None  # one of them meets these constraints on a term
    branch: Term | None = None  # one of them conforms to this shape
    alone: bool = True  # and to no other member of its list, which would accept the value without this one
    amount: int | None = None  # there are so many, or so many that a qualified constraint counts
    equal_to: Term | None = None  # one of them is also a value of this property


def boundaries(index: ConstraintIndex, prefixes: Prefixes) -> Iterator[Boundary]:
    """Of the shapes that valid data meets. Those under sh:not are shapes that it fails."""
    for shape in index.routes:
        for constraint in index.of(shape):
            yield from _of_constraint(index, constraint, prefixes)
        yield from _of_shape(index, shape)


def _of_constraint(index: ConstraintIndex, constraint: Constraint, prefixes: Prefixes) -> Iterator[Boundary]:
    shapes, (shape, parameter, value, _) = index.shapes, constraint
    name, short = local_name(parameter), prefixes.shorten

    def at(kind: BoundaryKind, label: str, words: str) -> Boundary:
        return Boundary(shape, kind, f"{name}-{label}", words, constraint)

    if parameter == SH["in"]:
        for member in dict.fromkeys(shapes.items(value)):
            label = local_name(member) if is_iri(member) else text(member)
            yield at("member", label, f"the value {short(member)}")._replace(term=Shape(among=(member,)))
    elif parameter == SH.languageIn:
        for tag in dict.fromkeys(map(text, shapes.items(value))):
            yield at("member", tag, f"a value in the language {tag}")._replace(term=Shape(languages=(tag,)))
    elif parameter == SH.nodeKind and len(NODE_KINDS[value]) > 1:
        for kind in sorted(NODE_KINDS[value]):
            yield at("member", kind, _KINDS[kind])._replace(term=Shape(kinds=frozenset([kind])))
    elif parameter in (SH["or"], SH.xone):
        for number, member in enumerate(index.members(constraint), 1):
            yield at("branch", str(number), f"a value that meets member {number}")._replace(branch=member)
    elif parameter in (*LOWS, *HIGHS):
        if ends := _nearest(constraint, shapes.value(shape, SH.datatype)):
            words = "the bound itself" if ends[0].inclusive and ends[1].inclusive else "a value just inside the bound"
            yield at("bound", "at", words)._replace(term=Shape(lows=ends[:1], highs=ends[1:]))
    elif parameter in (SH.minLength, SH.maxLength):
        size = constraint.number
        yield at("bound", "at", counted(size, "character"))._replace(term=Shape(min_length=size, max_length=size))
    elif parameter in _COUNTS and value != ZERO:
        is_repeat = parameter in _COUNTS[1::2] and (shape, _COUNTS[_COUNTS.index(parameter) - 1], value) in shapes
        if not is_repeat:
            yield at("bound", "at", counted(constraint.number, "value"))._replace(amount=constraint.number)
    elif parameter == SH.lessThanOrEquals:
        yield at("bound", "at", f"the same value as {short(value)}")._replace(equal_to=value)


def _nearest(bound: Constraint, kind: Term | None) -> tuple[Limit, Limit] | None:
    """The lowest and highest of the values that are at a bound, or at most a step inside it."""
    if bound.parameter in (SH.minInclusive, SH.maxInclusive):
        return Limit(bound.value), Limit(bound.value)
    side = 1 if bound.parameter in LOWS else -1
    if not (inside := next(past(bound.value, side, kind if kind in ORDERED else datatype(bound.value)), None)):
        return None
    own, other = Limit(bound.value, inclusive=False), Limit(inside)
    return (own, other) if side == 1 else (other, own)


def _of_shape(index: ConstraintIndex, shape: Term) -> Iterator[Boundary]:
    """Where a shape has no constraint, and a later version may add one."""
    path, (first, beside) = index.path(shape), _beside(index, shape)
    said, limited = {c.parameter: c.value for c in beside if c.value != ZERO}, {c.parameter for c in beside}
    if shape == first and path != SELF and not may_stay(path) and path != TYPE:
        if said.keys().isdisjoint((SH.minCount, SH.qualifiedMinCount, SH.hasValue)) and not _is_its_target(
            index, shape
        ):
            yield Boundary(shape, "absent", "absent", "no value", amount=0)
        if SH.maxCount not in limited and SH.qualifiedValueShape not in index.shapes.about(shape):
            several = max(int(text(said.get(SH.minCount, ZERO))), 1) + 1
            yield Boundary(shape, "unbounded", "several", f"{several:,} or more values", amount=several)
    kind = index.shapes.value(shape, SH.datatype)
    if not kind or not limited.isdisjoint((SH["in"], SH.pattern, SH.hasValue)):
        return
    if kind == XSD.string and SH.maxLength not in limited:
        yield Boundary(shape, "unbounded", "long", f"{_LONG:,} characters", term=Shape(min_length=_LONG))
    for side, parameters, name in ((0, LOWS, "low"), (1, HIGHS, "high")):
        if limited.isdisjoint(parameters) and (far := _far(kind, side)):
            yield Boundary(shape, "unbounded", name, f"a value as {name} as {text(far)}", term=Shape(among=(far,)))


def _is_its_target(index: ConstraintIndex, shape: Term) -> bool:
    """Whether a property shape applies only to the nodes that use its path."""
    own = {
        (SH.targetObjectsOf if s.inverse else SH.targetSubjectsOf, s.predicate) for s in single_steps(index.path(shape))
    }
    return all(len(route.hops) < 2 and own.issuperset(index.targets.of(route.start)) for route in index.routes[shape])


def _beside(index: ConstraintIndex, shape: Term) -> tuple[Term, list[Constraint]]:
    """Of the property shapes that share a node shape and a path with this one, the first, and all their constraints."""
    owners = index.shapes.subjects(SH.property, shape)
    others = (other for owner in owners for other in index.shapes.objects(owner, SH.property))
    same = [other for other in others if index.path(other) == index.path(shape) and index.is_active(other)] or [shape]
    return same[0], [constraint for one in same for constraint in index.of(one)]


def _far(kind: Term, side: int) -> Term | None:
    """A value that is further out than a bound is likely to be."""
    if kind in _FAR_DATES:
        return literal(_FAR_DATES[kind].format((1000, 9000)[side]), kind)
    if kind not in NUMBERS:
        return None
    limit = INTEGER_LIMITS.get(kind, (None, None))[side]
    return literal(str((-_FAR, _FAR)[side] if limit is None else max(min(limit, _FAR), -_FAR)), kind)
