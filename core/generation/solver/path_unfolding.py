"""Turn a constraint on a sequence path into constraints on the nodes along it."""

from functools import lru_cache

from ...rdf.paths import Chain, Path
from ...shapes.list_cells import MEMBERS, list_shape, list_with
from ...shapes.model import Property, Shape
from .complement import exactly


def split(path: Path) -> tuple[Path, Path] | None:
    """The first part of a sequence path, and the remainder."""
    if not isinstance(path, Chain) or len(path.parts) < 2:
        return None
    first, *others = path.parts
    return first, others[0] if len(others) == 1 else Chain(tuple(others))


@lru_cache(maxsize=4096)
def limits_along(prop: Property) -> tuple[Property, ...]:
    """What every node after the first part of the path has to keep to."""
    parts = split(prop.path)
    if parts is None or not (prop.each or prop.most is not None):
        return ()
    onward = Property(parts[1], most=prop.most, each=prop.each)
    return (Property(parts[0], each=Shape(properties=(onward,))),)


@lru_cache(maxsize=4096)
def list_for(prop: Property) -> Shape | None:
    """A shape that builds a list with the members that a path through rdf:rest*/rdf:first requires."""
    parts = split(prop.path)
    if parts is None or not prop.floor or MEMBERS not in (prop.path, parts[1]):
        return None
    wanted = [*((exactly(value), 1) for value in prop.has_values), *((q.shape, q.least) for q in prop.qualified)]
    cells = list_shape(prop.origin, prop.floor, member=prop.each, unique=prop.floor > 1)
    whole = Shape(all_of=(cells, *(list_with(member, number) for member, number in wanted if number)))
    return whole if prop.path == MEMBERS else Shape(properties=(Property(parts[0], least=1, each=whole),))
