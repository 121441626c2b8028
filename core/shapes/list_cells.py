"""RDF lists as shapes on their cells, which is the form in which the solver builds them."""

from ..rdf.paths import Chain, Repeat, Step
from ..rdf.vocabulary import RDF
from .model import RESOURCE, Property, Shape

FIRST, REST = Step(RDF.first), Step(RDF.rest)
MEMBERS = Chain((Repeat(REST, optional=True, many=True), FIRST))
# Each counted cell has a shape of its own, so a bound beyond this is left to validation.
LONGEST_LIST = 10_000
_MOST_SKIPPED = 8

_END = Shape(among=(RDF.nil,), properties=(Property(FIRST, most=0), Property(REST, most=0)))


def list_shape(
    origin: str, least: int = 0, most: int | None = None, member: Shape | None = None, unique: bool = False
) -> Shape:
    """A well-formed list of a length within these bounds, each member of which meets a shape."""
    first = Property(FIRST, origin, least=1, most=1, each=member, unique_members=unique)

    def cell(rest: Shape) -> Shape:
        return Shape(kinds=RESOURCE, properties=(first, Property(REST, origin, least=1, most=1, each=rest)))

    if most is not None and most < least:
        return Shape(origin, among=())
    if most is None or most > LONGEST_LIST:
        tail = Shape()
        tail.any_of = ((_END, cell(tail)),)
    else:
        tail = _END
        for _ in range(most - least):
            tail = Shape(any_of=((_END, cell(tail)),))
    for _ in range(min(least, LONGEST_LIST)):
        tail = cell(tail)
    # Shapes on cells cannot say that a list has no circle, or that its members differ.
    return Shape(origin, all_of=(tail,), incomplete=True)


def list_with(member: Shape, number: int) -> Shape:
    """A list in which so many members meet a shape, with at most a few others before or between them."""
    here = Property(FIRST, least=1, each=member)
    after = [Shape()] * (_MOST_SKIPPED + 1)  # by how many cells may still be skipped
    for _ in range(min(number, LONGEST_LIST)):
        row: list[Shape] = []
        for tail in after:
            options = [Shape(kinds=RESOURCE, properties=(here, Property(REST, least=1, each=tail)))]
            options += (Shape(kinds=RESOURCE, properties=(Property(REST, least=1, each=later),)) for later in row[-1:])
            row.append(Shape(any_of=(tuple(options),)))
        after = row
    return after[-1]


NON_EMPTY_LIST = list_shape("", least=1)
