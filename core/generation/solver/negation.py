"""Ways to break a shape, each written as a shape that can be built towards."""

from functools import lru_cache

from ...rdf.paths import SELF, Step
from ...rdf.vocabulary import RDFS, XSD
from ...shapes.model import ANY_KIND, Limit, Property, Qualified, Shape, conjuncts

_COMMON_DATATYPES = (XSD.string, XSD.integer, XSD.date, XSD.boolean)
_NOTES = ("origin", "advisory", "usual_classes", "name", "description", "examples", "negation", "by_value")


@lru_cache(maxsize=4096)
def term_breakers(shape: Shape) -> tuple[Shape, ...]:
    """Ways that depend on the choice of the term itself."""
    ways: list[Shape] = []
    for part in conjuncts([shape]):
        ways += [Shape(highs=(Limit(low.value, not low.inclusive),)) for low in part.lows]
        ways += [Shape(lows=(Limit(high.value, not high.inclusive),)) for high in part.highs]
        ways += [Shape(max_length=part.min_length - 1)] if part.min_length else []
        ways += [Shape(min_length=part.max_length + 1)] if part.max_length is not None else []
        ways += [Shape(kinds=ANY_KIND - part.kinds)] if part.kinds != ANY_KIND else []
        if part.datatypes or part.languages:
            ways += [Shape(datatypes=(other,)) for other in _COMMON_DATATYPES if other not in (part.datatypes or ())]
        ways += part.none_of
        ways += [way for group in part.any_of for option in group for way in term_breakers(option)[:4]]
    return tuple(ways)


@lru_cache(maxsize=4096)
def triple_breakers(shape: Shape) -> tuple[Shape, ...]:
    """Ways that add triples to a node which meets the shape."""
    ways: list[Shape] = []
    for part in conjuncts([shape]):
        ways += [way for prop in part.properties for way in _property_breakers(prop)]
        ways += part.none_of
        ways += [Shape(none_of=group) for group in part.any_of]
        if part.closed is not None:
            outside = (p for p in (RDFS.label, RDFS.comment) if p not in part.closed)
            ways += [Shape(properties=(Property(Step(p), least=1),)) for p in outside]
    return tuple(ways)


def _property_breakers(prop: Property) -> list[Shape]:
    if prop.path == SELF:
        return [Shape(loops=(step,)) for step in prop.disjoint]
    ways = [Property(prop.path, least=prop.most + 1)] if prop.most is not None else []
    if prop.each:
        ways.append(Property(prop.path, qualified=(Qualified(Shape(none_of=(prop.each,)), 1),)))
    ways += [
        Property(prop.path, qualified=(Qualified(q.shape, q.most + 1),)) for q in prop.qualified if q.most is not None
    ]
    ways += [Property(prop.path, least=1, disjoint=(step,)) for step in prop.equals]
    ways += [
        Property(prop.path, least=1, equals=(step,))
        for step in (*prop.disjoint, *(o.than for o in prop.less if o.strict))
    ]
    return [Shape(properties=(way,)) for way in ways]


@lru_cache(maxsize=4096)
def as_ceiling(shape: Shape) -> Property | None:
    """The upper bound that says the same as "not this shape", if the shape is only a lower bound."""
    parts = conjuncts([shape])
    properties = [prop for part in parts for prop in part.properties]
    if len(properties) != 1 or not all(_says_only(part, Shape(), "all_of", "properties") for part in parts):
        return None
    prop = properties[0]
    if not prop.least or not _says_only(prop, Property(prop.path), "least"):
        return None
    return Property(prop.path, prop.origin, most=prop.least - 1)


def _says_only(item: Shape | Property, empty: Shape | Property, *fields: str) -> bool:
    return all(value == vars(empty)[name] for name, value in vars(item).items() if name not in (*fields, *_NOTES))
