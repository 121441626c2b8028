"""Conformant graphs to start from: the least that the solver needs for a node to reach a given shape."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache, partial
from itertools import islice

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_iri, is_literal
from ..rdf.vocabulary import RDF, SH
from ..shapes.model import Property, Qualified, Shape
from ..shapes.paths import SELF, Path, Step
from ..shapes.reader import read_contract
from ..shapes.taxonomy import Taxonomy
from ..synthesis.brief import DEFAULT_BASE, subject_matter
from ..synthesis.casting import Casting
from ..synthesis.choices import Choices
from ..synthesis.glossary import Glossary
from ..synthesis.minting import mint
from ..synthesis.requirements import requirements
from ..synthesis.solver import Solver
from ..synthesis.supply import Supply
from .catalogue import Catalogue, Constraint, Route
from .checks import Data
from .edits import fresh, linked

Target = tuple[Term, Term]
_TRIES, _TARGETS, _SUBCLASSES = 3, 3, 12


@lru_cache(maxsize=256)
def having(path: Path, least: int = 1, shape: Shape | None = None) -> Shape:
    """Asks for values at the end of a path."""
    if path == SELF:
        return shape or Shape()
    return Shape(
        properties=(Property(path, qualified=(Qualified(shape, least),)) if shape else Property(path, least=least),)
    )


class Seeds:
    """Has a contract of its own, as it lifts a constraint from it for a while."""

    def __init__(self, catalogue: Catalogue, background: Graph, prefixes: Prefixes, seed: int) -> None:
        self._catalogue, self._seed, shapes = catalogue, seed, catalogue.shapes
        self.taxonomy = Taxonomy.asserted(background)
        self._contract = read_contract(shapes, self.taxonomy, prefixes, partial(requirements, shapes))
        glossary = Glossary(Graph((*background, *(t for t in shapes if t[1] != RDF.type))), self.taxonomy)
        self._solver = Solver(self._contract, glossary, prefixes, {})
        self._casting = Casting(self._contract, glossary, subject_matter(self._contract, shapes, glossary)[0])
        self._renew()
        self.instance, self._usable_targets = cache(self._instance), cache(self._find_targets)
        self._grown = lru_cache(maxsize=256)(self._grow)

    def _renew(self) -> None:
        """A supply remembers what it has worked out from the shapes."""
        self._supply = Supply(self._solver, self._casting, DEFAULT_BASE)
        self._solver.choose = Choices(self._solver, self._supply)

    def model(self, shape: Term) -> Shape:
        contract = self._contract
        if shape in contract.shapes:
            return contract.shapes[shape]
        return Shape(properties=(contract.properties[shape],)) if shape in contract.properties else Shape()

    def grow(self, route: Route, goal: Shape, lifted: Constraint | None = None) -> Iterator[Data]:
        """For a few of the route's targets, data whose node at the end of the route meets the goal."""
        has_rivals = any(c.parameter == SH["or"] for c in route.enclosing)
        for target in self._usable_targets(route.start):
            for exclusive in (True, False)[not has_rivals :]:
                if (data := self._grown(route, goal, lifted, target, exclusive)) is not None:
                    yield data
                    break

    def _grow(
        self, route: Route, goal: Shape, lifted: Constraint | None, target: Target, exclusive: bool
    ) -> Data | None:
        with self._lifting(lifted):
            return self._solve(partial(self._plant, target, self._along(route, goal, exclusive)))

    def skeleton(self, route: Route) -> Data:
        """Only the nodes of the route, for when nothing conformant could be found."""
        kind, target = self._catalogue.targets.of(route.start)[0]
        node, other = islice(fresh((), "node"), 2)
        first = {
            SH.targetClass: ((node, RDF.type, target),),
            SH.targetSubjectsOf: ((node, target, other),),
            SH.targetObjectsOf: ((other, target, node),),
        }
        data, node = first.get(kind, ()), target if kind == SH.targetNode else node
        for hop in route.hops:
            if (path := self._catalogue.path(hop.parent)) != SELF:
                value = next(fresh(data, "node"))
                data, node = linked(data, node, path, value), value
        return data

    def _instance(self, classes: tuple[Term, ...]) -> Data | None:
        """A conformant node of these classes, which is the subject of the first triple."""
        return self._solve(partial(mint, self._solver, DEFAULT_BASE, classes, (), classes[0]))

    def _find_targets(self, shape: Term) -> list[Target]:
        """A class may be abstract, so one that the solver cannot fill gives way to those below it."""
        declared = self._catalogue.targets.of(shape)
        below = [
            (kind, sub) for kind, cls in declared if kind == SH.targetClass for sub in self.taxonomy.descendants(cls)
        ]
        options = [(kind, t) for kind, t in dict.fromkeys((*declared, *below)) if kind != SH.targetClass or is_iri(t)]
        usable = (t for t in options[:_SUBCLASSES] if t[0] != SH.targetClass or self.instance((t[1],)))
        return list(islice(usable, _TARGETS)) or options[:1]

    def _along(self, route: Route, goal: Shape, exclusive: bool) -> Shape:
        """When exclusive, no other member of an sh:or holds, which would mask the one on the route."""
        for parent, constraint, child in reversed(route.hops):
            rivals = []
            if exclusive and constraint and constraint.parameter == SH["or"]:
                rivals = [self.model(member) for member in self._catalogue.members(constraint) if member != child]
            inner = Shape(all_of=(self.model(child), goal), none_of=tuple(rivals))
            goal = having(self._catalogue.path(parent), 1, inner)
        return goal

    def _plant(self, target: Target, goal: Shape) -> None:
        solver, (kind, term) = self._solver, target
        if kind == SH.targetNode:
            self._name(term)
            solver.require(term, goal)
        elif kind == SH.targetClass:
            solver.require(mint(solver, DEFAULT_BASE, (term,), (goal,), term), goal)
        elif kind == SH.targetSubjectsOf:
            node = mint(solver, DEFAULT_BASE, (), (goal, *self._contract.by_step.get(Step(term), ())), term, "subject")
            solver.require(node, Shape(all_of=(goal, having(Step(term)))))
        else:
            solver.require(mint(solver, DEFAULT_BASE, (), (), term, "subject"), having(Step(term), 1, goal))

    def _name(self, node: Term) -> None:
        if not is_literal(node):
            self._solver.admit(node, node)
        for shape in self._contract.by_node.get(node, ()):
            self._solver.require(node, shape, top=True)

    def _solve(self, change: Callable[[], object]) -> Data | None:
        solver, world = self._solver, self._solver.world
        for turn in range(_TRIES):
            solver.rng.seed(f"{self._seed}|{turn}")
            solver.retrying, solver.lenient = turn > 0, turn == _TRIES - 1
            self._supply.failed.clear()
            if solver.attempt(change) is None:
                # A node that sh:targetNode names is validated in every graph.
                for node in self._contract.by_node:
                    solver.attempt(partial(self._name, node))
                data = tuple(triple for node in world.nodes for triple in world.triples(node))
                world.undo(0)
                solver.watchers.clear()
                return data
        return None

    @contextmanager
    def _lifting(self, constraint: Constraint | None) -> Iterator[None]:
        if constraint is None:
            yield
            return
        with ExitStack() as restore:
            for part, name, value in list(self._lifts(constraint)):
                restore.callback(setattr, part, name, getattr(part, name))
                setattr(part, name, value)
            self._renew()
            yield
        self._renew()

    def _lifts(self, constraint: Constraint) -> Iterator[tuple[Shape | Property, str, object]]:
        """The changes to the contract that let the solver go past a ceiling or a ban."""
        prop = self._contract.properties.get(constraint.shape)
        shape = prop.each if prop else self._contract.shapes.get(constraint.shape)
        members: Sequence[Shape] = [self.model(member) for member in self._catalogue.members(constraint)]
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
