"""Conformant graphs to start from: the least that the solver needs for a node to reach a given shape."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.graph import Graph
from ...rdf.paths import SELF, TYPE, Path
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import RDF, SH
from ...shapes.model import Property, Qualified, Shape
from ...shapes.reader import read_contract
from ...shapes.schema import Schema
from ...shapes.sparql_as_shapes import requirements
from .checks import Data
from .constraints import Constraint, ConstraintIndex, Route
from .edits import fresh, linked
from .seed_solver import SeedSolver, Target

_TARGETS, _SUBCLASSES = 3, 12


@lru_cache(maxsize=256)
def having(path: Path, least: int = 1, shape: Shape | None = None) -> Shape:
    """Asks for values at the end of a path."""
    if path == SELF:
        return shape or Shape()
    return Shape(
        properties=(Property(path, qualified=(Qualified(shape, least),)) if shape else Property(path, least=least),)
    )


class Seeds:
    """Builds conformant graphs. It has its own copy of the contract, in which it relaxes one constraint at a time."""

    def __init__(self, index: ConstraintIndex, schema: Schema, background: Graph, seed: int) -> None:
        self._index, shapes, prefixes = index, index.shapes, schema.prefixes
        self.taxonomy, self.are_derived = Taxonomy.asserted(background), not schema.published
        self._contract = read_contract(shapes, self.taxonomy, prefixes, partial(requirements, shapes))
        known = Graph((*background, *(triple for triple in shapes if triple[1] != RDF.type)))
        self._relaxed_solver = SeedSolver(self._contract, known, prefixes, seed)
        # The solver does better with an ontology's axioms than with the shapes that spell them out.
        self.solver = self._relaxed_solver
        if self.are_derived:
            # No shape checks what a definition lets a reasoner infer, and inferring it is much of the solver's work.
            checked = replace(schema.contract, rules=[rule for rule in schema.contract.rules if rule.consequence])
            self.solver = SeedSolver(checked, schema.graph, prefixes, seed)
        self.instance, self._grown = self.solver.instance, lru_cache(maxsize=256)(self._grow)

    def model(self, shape: Term) -> Shape:
        contract = self._contract
        if shape in contract.shapes:
            return contract.shapes[shape]
        return Shape(properties=(contract.properties[shape],)) if shape in contract.properties else Shape()

    def grow(self, route: Route, goal: Shape, relaxed: Constraint | None = None) -> Iterator[Data]:
        """For a few of the route's targets, data whose node at the end of the route meets the goal."""
        has_rivals = any(self.rivals(hop.constraint, hop.child) for hop in route.hops if hop.constraint)
        seed_solver, tried = self._relaxed_solver if relaxed else self.solver, 0
        for kind, term in self._targets(route.start):
            if term in seed_solver.abstract:
                continue
            options = (
                self._grown(route, goal, relaxed, (kind, term), only) for only in (True, False)[not has_rivals :]
            )
            if (data := next((data for data in options if data is not None), None)) is not None:
                yield data
            elif kind == SH.targetClass and not seed_solver.instance(term):
                seed_solver.abstract.add(term)
                continue
            if (tried := tried + 1) == _TARGETS:
                return

    def rivals(self, constraint: Constraint, member: Term) -> tuple[Shape, ...]:
        """The other members of an sh:or. Those of a derived class test are one class to the solver, and no rivals."""
        is_class_test = self.are_derived and is_iri(constraint.shape) and not self._index.targets.of(constraint.shape)
        if constraint.parameter != SH["or"] or is_class_test:
            return ()
        return tuple(self.model(other) for other in self._index.members(constraint) if other != member)

    def usual(self, route: Route) -> Iterator[Data]:
        """An instance of the route's first class that has one. It is built once, for all who ask."""
        instances = (self.solver.instance(term) for kind, term in self._targets(route.start) if kind == SH.targetClass)
        return islice(filter(None, instances), 1)

    def _grow(
        self, route: Route, goal: Shape, relaxed: Constraint | None, target: Target, exclusive: bool
    ) -> Data | None:
        if relaxed is None:
            return self.solver.solve_for(target, self._along(route, goal, exclusive))
        with self._relaxing(relaxed):
            return self._relaxed_solver.solve_for(target, self._along(route, goal, exclusive))

    def skeleton(self, route: Route, start: Target | None = None) -> Data:
        """Only the nodes of the route, for when nothing conformant could be found."""
        kind, target = start or self._index.targets.of(route.start)[0]
        node, other = islice(fresh((), "node"), 2)
        first = {
            SH.targetClass: ((node, RDF.type, target),),
            SH.targetSubjectsOf: ((node, target, other),),
            SH.targetObjectsOf: ((other, target, node),),
        }
        data, node = first.get(kind, ()), target if kind == SH.targetNode else node
        for hop in route.hops:
            if (path := self._index.path(hop.parent)) != SELF:
                value = next(fresh(data, "node"))
                data, node = linked(data, node, path, value), value
        return data

    def _targets(self, shape: Term) -> list[Target]:
        """A class may be abstract, so those below it come into question too."""
        declared = self._index.targets.of(shape)
        classes = (cls for kind, cls in declared if kind == SH.targetClass)
        below = [(SH.targetClass, sub) for cls in classes for sub in self.taxonomy.descendants(cls)]
        found = dict.fromkeys(target for target in (*declared, *below) if target[0] != SH.target)
        return [(kind, term) for kind, term in found if kind != SH.targetClass or is_iri(term)][:_SUBCLASSES]

    def _along(self, route: Route, goal: Shape, exclusive: bool) -> Shape:
        """When exclusive, no other member of an sh:or holds, which would mask the one on the route."""
        for parent, constraint, child in reversed(route.hops):
            rivals = self.rivals(constraint, child) if exclusive and constraint else ()
            inner = Shape(all_of=(self.model(child), goal), none_of=rivals)
            # The solver picks a node's class when it makes the node, and a type that is asked for later may not fit.
            classes = goal.among or () if self._index.path(parent) == TYPE else ()
            goal = having(self._index.path(parent), 1, inner)
            goal = Shape(classes=classes, all_of=(goal,)) if len(classes) == 1 and is_iri(classes[0]) else goal
        return goal

    @contextmanager
    def _relaxing(self, constraint: Constraint) -> Iterator[None]:
        with ExitStack() as restore:
            for part, name, value in list(self._relaxations(constraint)):
                restore.callback(setattr, part, name, getattr(part, name))
                setattr(part, name, value)
            self._relaxed_solver.renew()
            yield
        self._relaxed_solver.renew()

    def _relaxations(self, constraint: Constraint) -> Iterator[tuple[Shape | Property, str, object]]:
        """The changes to the contract that let the solver go past a ceiling or a ban."""
        prop = self._contract.properties.get(constraint.shape)
        shape = prop.each if prop else self._contract.shapes.get(constraint.shape)
        members: Sequence[Shape] = [self.model(member) for member in self._index.members(constraint)]
        if prop and constraint.parameter == SH.maxCount:
            # Whatever else limits the same path has to give way too.
            alike = (p for p in self._contract.properties.values() if p.path == prop.path and p.most is not None)
            yield from ((other, "most", None) for other in alike if (other.most or 0) <= constraint.number)
        elif prop and constraint.parameter == SH.qualifiedMaxCount:
            yield prop, "qualified", tuple(qualified._replace(most=None) for qualified in prop.qualified)
        elif shape and constraint.parameter == SH["not"]:
            yield shape, "none_of", tuple(banned for banned in shape.none_of if banned not in members)
        elif shape and constraint.parameter == SH.xone:
            others = (group for group in shape.any_of if [o.all_of for o in group] != [(m,) for m in members])
            yield shape, "any_of", tuple(others)
