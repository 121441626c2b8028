"""Write a literal's value in another datatype. OWL compares literals by value, so 4 is an xsd:int too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...rdf.literals import INTEGER_LIMITS, owl_value, parse, well_formed
from ...rdf.paths import Step, steps_in
from ...rdf.terms import Term, datatype, is_literal, literal, text
from ...rdf.vocabulary import XSD
from ..contract import Contract
from ..model import Property, Qualified, Shape, reachable


def in_datatype(term: Term, datatypes: Sequence[Term]) -> Term | None:
    """The literal itself if it has one of the datatypes, or else its value in the first of them that holds it.

    >>> text(in_datatype(literal("5.0", XSD.decimal), [XSD.int]))
    '5'
    >>> in_datatype(literal("300", XSD.integer), [XSD.byte, XSD.double]) is None
    True
    """
    if is_literal(term) and datatype(term) in datatypes:
        return term if well_formed(term) else None
    if (value := parse(term)) is None:
        return None
    for kind in datatypes:
        is_whole = kind in INTEGER_LIMITS and isinstance(value.point, Decimal)
        other = literal(f"{value.point.to_integral_value():f}" if is_whole else text(term), kind)
        if owl_value(other) == owl_value(term):
            return other
    return None


def distinct_values(terms: Iterable[Term]) -> list[Term]:
    """The first term of each value."""
    first: dict[object, Term] = {}
    for term in terms:
        first.setdefault(owl_value(term), term)
    return list(first.values())


def list_other_datatypes(contract: Contract) -> None:
    """Let each fixed text or time also be written in the datatypes that its property is given.

    SHACL compares terms, so without this no literal would be both the "EUR" of a restriction and an xsd:token.
    Numbers need none of it: their derived shapes compare by value.
    """
    rules = (shape for rule in contract.rules for shape in (rule.condition, rule.consequence) if shape)
    on_step: dict[Step, list[Property]] = defaultdict(list)
    datatypes: dict[Step, set[Term]] = defaultdict(set)
    for prop in (prop for shape in reachable([*contract.targeted(), *rules]) for prop in shape.properties):
        for step in (step._replace(told=False) for step in steps_in(prop.path)):
            on_step[step].append(prop)
            datatypes[step].update(shape.datatypes[0] for shape in _literal_shapes(prop) if shape.datatypes)
    for step, props in on_step.items():
        related = (held for narrower in contract.roles.implying(step) for held in contract.roles.implied(narrower))
        kinds = sorted({kind for held in related for kind in datatypes.get(held, ())} - {XSD.decimal, *INTEGER_LIMITS})
        for prop in props if kinds else ():
            for shape in _literal_shapes(prop):
                shape.among = shape.among and _with_datatypes(shape.among, kinds)
            for value in prop.has_values:
                if len(spellings := _with_datatypes([value], kinds)) > 1:
                    prop.has_values = tuple(other for other in prop.has_values if other != value)
                    prop.qualified += (Qualified(Shape(prop.origin, among=spellings, by_value=True), 1),)


def _literal_shapes(prop: Property) -> list[Shape]:
    fillers = filter(None, (prop.each, *(qualified.shape for qualified in prop.qualified)))
    return [shape for shape in reachable(fillers) if shape.by_value]


def _with_datatypes(terms: Sequence[Term], datatypes: Sequence[Term]) -> tuple[Term, ...]:
    others = (in_datatype(term, [kind]) for term in terms for kind in datatypes)
    return tuple(dict.fromkeys((*terms, *filter(None, others))))
