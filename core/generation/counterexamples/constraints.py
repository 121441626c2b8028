"""The constraints of a shapes graph, and the routes by which a target reaches each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.paths import SELF, Path
from ...rdf.terms import Term, literal, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import SH, XSD
from ...shapes.components import COMPONENTS
from ...shapes.engine import Engine
from ...shapes.reader import read_path
from ...shapes.syntax import TRUE, parameters_of, references, shapes_in
from ...shapes.targets import Targets

LOWS, HIGHS = (SH.minInclusive, SH.minExclusive), (SH.maxInclusive, SH.maxExclusive)
# Those that look at one value at a time, and at no other shape.
OF_A_VALUE = frozenset(
    {SH["class"], SH.datatype, SH.nodeKind, SH.minLength, SH.maxLength, SH.pattern, SH.languageIn, SH["in"]}
    | {*LOWS, *HIGHS}
)
ZERO = literal("0", XSD.integer)
_ROUTES = 6


class Constraint(NamedTuple):
    """One value of one parameter of one shape."""

    shape: Term
    parameter: Term
    value: Term
    component: Term

    @property
    def number(self) -> int:
        return int(text(self.value))


class Hop(NamedTuple):
    """From a shape to one that it refers to. The constraint is the one that fails when the child does."""

    parent: Term
    constraint: Constraint | None
    child: Term


class Route(NamedTuple):
    start: Term
    hops: tuple[Hop, ...] = ()

    @property
    def enclosing(self) -> list[Constraint]:
        """Outermost first. A validator reports the first of them in place of whatever is broken inside."""
        return [hop.constraint for hop in self.hops if hop.constraint]

    def then(self, *hops: Hop) -> "Route":
        return Route(self.start, (*self.hops, *hops))


class ConstraintIndex:
    def __init__(self, shapes: Graph) -> None:
        self.shapes, self.targets = shapes, Targets(shapes)
        self.engine = Engine(Graph(shapes))
        self.of, self.path = cache(self._of), cache(self._path)
        self.routes = self._routes()

    def _of(self, shape: Term) -> list[Constraint]:
        about = self.shapes.about(shape)
        found = [Constraint(shape, key, value, COMPONENTS[key]) for key in COMPONENTS for value in about.get(key, ())]
        for component in self.engine.custom_components(shape):
            key = min(key for key in parameters_of(self.shapes, component) if key in about)
            found.append(Constraint(shape, key, next(iter(about[key])), component))
        return sorted(found, key=lambda c: "" if c.component in SH else c.component)

    def _path(self, shape: Term) -> Path:
        path = self.shapes.value(shape, SH.path)
        return read_path(self.shapes, path) if path else SELF

    def constraints(self) -> list[Constraint]:
        """Those that a target reaches come first, shape by shape."""
        return [c for shape in dict.fromkeys((*self.routes, *shapes_in(self.shapes))) for c in self.of(shape)]

    def is_active(self, shape: Term) -> bool:
        return (shape, SH.deactivated, TRUE) not in self.shapes

    def users(self, shape: Term) -> list[tuple[Term, Constraint | None]]:
        """The shapes that refer to this one, each with the constraint that does so."""
        return self._users.get(shape, [])

    @cached_property
    def _users(self) -> dict[Term, list[tuple[Term, Constraint | None]]]:
        found = defaultdict(list)
        for parent in shapes_in(self.shapes):
            own = {(c.parameter, c.value): c for c in self.of(parent)}
            for parameter, value, child in references(self.shapes, parent):
                found[child].append((parent, own.get((parameter, value))))
        return found

    def hops(self, shape: Term) -> Iterator[Hop]:
        """The references along which a failure is passed up. Under sh:not it is a success that is."""
        own = {(c.parameter, c.value): c for c in self.of(shape)}
        least = self.shapes.value(shape, SH.qualifiedMinCount) or ZERO
        for parameter, value, child in references(self.shapes, shape):
            if not self.is_active(child) or parameter == SH["not"]:
                continue
            if parameter != SH.qualifiedValueShape:
                yield Hop(shape, own.get((parameter, value)), child)
            elif least != ZERO:
                yield Hop(shape, own[SH.qualifiedMinCount, least], child)

    def members(self, constraint: Constraint) -> list[Term]:
        """The shapes that a constraint refers to."""
        shape, parameter, value, _ = constraint
        if parameter in (SH.qualifiedMinCount, SH.qualifiedMaxCount):
            return list(self.shapes.objects(shape, SH.qualifiedValueShape))
        return [child for *key, child in references(self.shapes, shape) if key == [parameter, value]]

    def constants(self, constraint: Constraint, most: int | None = 3) -> Iterator[tuple[Term, Term]]:
        """The classes and values that the shapes inside a constraint name, with at most so many of each list."""
        shapes = self.shapes
        for shape in reachable(self.members(constraint), lambda s: (child for *_, child in references(shapes, s))):
            yield from ((key, term) for key in (SH["class"], SH.hasValue) for term in shapes.objects(shape, key))
            for head in shapes.objects(shape, SH["in"]):
                yield from ((SH["in"], term) for term in shapes.items(head)[:most])

    def _routes(self) -> dict[Term, list[Route]]:
        """A few for each shape. Those that hide a result under the fewest other constraints come first."""
        found: dict[Term, list[Route]] = defaultdict(list)
        level = [(shape, Route(shape)) for shape in sorted(self.targets.shapes, key=_named_first)]
        while level:
            deeper, waiting = [], level[::-1]
            while waiting:
                shape, route = waiting.pop()
                if len(found[shape]) < _ROUTES and all(shape != hop.parent for hop in route.hops):
                    found[shape].append(route)
                    onward = [(hop.child, route.then(hop)) for hop in self.hops(shape)]
                    waiting += [entry for entry in onward[::-1] if not entry[1].hops[-1].constraint]
                    deeper += [entry for entry in onward if entry[1].hops[-1].constraint]
            level = deeper
        return dict(found)


def _named_first(shape: Term) -> tuple[bool, str]:
    return (False, shape) if shape.startswith("<") else (True, "")


def reached(shapes: Graph, starts: Iterable[Term], through_inactive: bool = False) -> set[tuple[Term, bool]]:
    """Each shape that these lead to, and whether its failure can be what makes a start fail."""

    def inner(entry: tuple[Term, bool]) -> Iterator[tuple[Term, bool]]:
        shape, positive = entry
        if not through_inactive and (shape, SH.deactivated, TRUE) in shapes:
            return
        for parameter, _, child in references(shapes, shape):
            is_qualified = parameter == SH.qualifiedValueShape
            both = parameter == SH.xone or (is_qualified and SH.qualifiedValueShapesDisjoint in shapes.all_predicates())
            if both or (shapes.objects(shape, SH.qualifiedMinCount) if is_qualified else parameter != SH["not"]):
                yield child, positive
            if both or (shapes.objects(shape, SH.qualifiedMaxCount) if is_qualified else parameter == SH["not"]):
                yield child, not positive

    return set(reachable(((shape, True) for shape in starts), inner))
