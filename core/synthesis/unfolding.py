"""What a constraint on a longer path asks of the nodes along it, so that they know before they choose values."""

from functools import lru_cache

from ..shapes.list_cells import MEMBERS, list_shape
from ..shapes.model import Property, Qualified, Shape
from ..shapes.paths import Chain, Path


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
def list_for(prop: Property) -> tuple[Property, ...]:
    """Constraints that build one list with as many members as a path through rdf:rest*/rdf:first needs."""
    parts = split(prop.path)
    if parts is None or not prop.least or MEMBERS not in (prop.path, parts[1]):
        return ()
    cells = list_shape(prop.origin, prop.least, member=prop.each, unique=True)
    if prop.path == MEMBERS:
        return cells.all_of[0].properties
    return (Property(parts[0], qualified=(Qualified(cells, 1),)),)
