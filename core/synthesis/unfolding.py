"""What a constraint on a longer path asks of the nodes along it, so that they know before they choose values."""

from functools import lru_cache

from ..rdf.vocabulary import RDF
from ..shapes.model import Property, Qualified, Shape
from ..shapes.paths import Chain, Path, Repeat, Step

FIRST, REST = Step(RDF.first), Step(RDF.rest)
MEMBERS = Chain((Repeat(REST, optional=True, many=True), FIRST))
# Longer lists would nest deeper than the solver does.
_LONGEST_LIST = 25


@lru_cache(maxsize=4096)
def unfold(prop: Property) -> tuple[Property, ...]:
    if not isinstance(prop.path, Chain) or len(prop.path.parts) < 2:
        return ()
    first, *others = prop.path.parts
    rest: Path = others[0] if len(others) == 1 else Chain(tuple(others))
    found = []
    if prop.each or prop.most is not None:
        found.append(Property(first, each=Shape(properties=(Property(rest, most=prop.most, each=prop.each),))))
    if prop.path == MEMBERS and 0 < prop.least <= _LONGEST_LIST:
        found.append(Property(FIRST, least=1, each=prop.each))
        if prop.least > 1:
            found.append(_leading_to(REST, Property(MEMBERS, least=prop.least - 1, each=prop.each)))
    elif rest == MEMBERS and prop.least:
        found.append(_leading_to(first, Property(MEMBERS, least=prop.least, each=prop.each)))
    return tuple(found)


def _leading_to(path: Path, onward: Property) -> Property:
    return Property(path, qualified=(Qualified(Shape(properties=(onward,)), 1),))
