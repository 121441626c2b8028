"""Shapes as the solver sees them, whether they were read from SHACL or derived from OWL.

Shapes may refer to each other in cycles, so they are filled in after they are created and
compare by identity. Nothing changes them once a contract is built.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ..rdf import traversal
from ..rdf.paths import Path, Step
from ..rdf.terms import Term

IRI, BLANK, LITERAL = "iri", "blank", "literal"
ANY_KIND = frozenset({IRI, BLANK, LITERAL})
RESOURCE = frozenset({IRI, BLANK})


class Limit(NamedTuple):
    """A lower or upper bound on a value."""

    value: Term
    inclusive: bool = True


@dataclass(eq=False, repr=False)
class Shape:
    """Constraints on one node."""

    origin: str = ""  # the axiom or shape that this came from, in words
    kinds: frozenset[str] = ANY_KIND
    classes: tuple[Term, ...] = ()
    datatypes: tuple[Term, ...] | None = None  # any of these, the first by preference
    among: tuple[Term, ...] | None = None
    by_value: bool = False  # `datatypes` and `among` test what a literal denotes, as in OWL, and not how it is written
    lows: tuple[Limit, ...] = ()
    highs: tuple[Limit, ...] = ()
    min_length: int = 0
    max_length: int | None = None
    patterns: tuple[tuple[str, str], ...] = ()
    languages: tuple[str, ...] | None = None
    all_of: tuple["Shape", ...] = ()
    any_of: tuple[tuple["Shape", ...], ...] = ()  # one member of every group
    none_of: tuple["Shape", ...] = ()
    properties: tuple["Property", ...] = ()
    closed: frozenset[Term] | None = None  # the only predicates allowed
    loops: tuple[Step, ...] = ()  # owl:hasSelf
    keys: tuple["Key", ...] = ()
    advisory: bool = False  # breaking it gives a warning, not a violation
    usual_classes: tuple[Term, ...] = ()  # the classes that this shape targets
    incomplete: bool = False  # its source demands more than this says, as with a SPARQL constraint
    negation: "Shape | None" = field(default=None, init=False)  # made when it is first needed
    approximate: bool = False  # it steers the search, and may demand more than its source does

    @property
    def is_about_the_term(self) -> bool:
        """Whether the node's spelling alone decides, with no triple and no other shape involved."""
        nested = self.all_of or self.any_of or self.none_of
        return not (nested or self.classes or self.properties or self.loops or self.keys) and self.closed is None

    def parts(self) -> Iterator["Shape"]:
        """The shapes that this one mentions."""
        yield from self.all_of
        yield from self.none_of
        for group in self.any_of:
            yield from group
        for prop in self.properties:
            if prop.each:
                yield prop.each
            yield from (qualified.shape for qualified in prop.qualified)


class Qualified(NamedTuple):
    shape: Shape
    least: int = 0
    most: int | None = None


class Order(NamedTuple):
    """sh:lessThan, or sh:lessThanOrEquals when not strict."""

    than: Step
    strict: bool


@dataclass(eq=False, repr=False)
class Property:
    """Constraints on the values of a path."""

    path: Path
    origin: str = ""
    least: int = 0
    most: int | None = None
    each: Shape | None = None
    has_values: tuple[Term, ...] = ()
    qualified: tuple[Qualified, ...] = ()
    unique_language: bool = False
    unique_members: bool = False  # on rdf:first: no other cell of the list has the same value
    equals: tuple[Step, ...] = ()
    disjoint: tuple[Step, ...] = ()
    less: tuple[Order, ...] = ()
    advisory: bool = False
    name: str = ""
    description: str = ""
    examples: tuple[Term, ...] = field(default=())

    @property
    def floor(self) -> int:
        """The fewest values that can satisfy this."""
        return max(self.least, len(self.has_values), *(qualified.least for qualified in self.qualified))


@dataclass(eq=False, repr=False)
class Key:
    """No two instances of a class share a value for every one of these steps."""

    owner: Term
    steps: tuple[Step, ...]
    origin: str = ""


def reachable(shapes: Iterable[Shape]) -> list[Shape]:
    """These shapes and all that they mention, each once."""
    return traversal.reachable(shapes, Shape.parts)


def conjuncts(shapes: Iterable[Shape]) -> list[Shape]:
    """These shapes and those that they unconditionally impose on the same node."""
    return traversal.reachable(shapes, attrgetter("all_of"))
