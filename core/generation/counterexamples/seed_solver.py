"""One small graph at a time from the generator's solver, each made in an empty world."""

from collections.abc import Callable
from functools import cache, partial

from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_literal
from ...rdf.vocabulary import SH
from ...shapes.contract import Contract
from ...shapes.model import Property, Qualified, Shape
from ..scope import DEFAULT_BASE, subject_matter
from ..solver.choices import Choices
from ..solver.new_nodes import mint
from ..solver.range_heuristics import RangeHeuristics
from ..solver.solver import Solver
from ..solver.value_selection import ValueSelector
from ..vocabulary_hints import VocabularyHints
from .checks import Data

Target = tuple[Term, Term]  # a kind, such as sh:targetClass, and its value
_TRIES = 3


class SeedSolver:
    def __init__(self, contract: Contract, graph: Graph, prefixes: Prefixes, seed: int) -> None:
        self.contract, self._seed = contract, seed
        glossary = VocabularyHints(graph, contract.taxonomy)
        self._solver = Solver(contract, glossary, prefixes, {})
        self._casting = RangeHeuristics(contract, glossary, subject_matter(contract, graph, glossary)[0])
        self.renew()
        self.instance = cache(self._instance)
        self.abstract: set[Term] = set()  # classes of which no instance could be made

    def renew(self) -> None:
        """For when the contract has changed, as a supply remembers what it has worked out from it."""
        self._supply = ValueSelector(self._solver, self._casting, DEFAULT_BASE)
        self._solver.choose = Choices(self._solver, self._supply)

    def plant(self, target: Target, goal: Shape) -> Data | None:
        """Conformant data with a targeted node that meets the goal."""
        return self._solve(partial(self._plant, target, goal))

    def _instance(self, cls: Term) -> Data | None:
        """A conformant node of a class, which is the subject of the first triple."""
        return self.plant((SH.targetClass, cls), Shape())

    def _plant(self, target: Target, goal: Shape) -> None:
        solver, (kind, term) = self._solver, target
        if kind == SH.targetNode:
            self._name(term)
            solver.require(term, goal)
        elif kind == SH.targetClass:
            solver.require(mint(solver, DEFAULT_BASE, (term,), (goal,), term), goal)
        elif kind == SH.targetSubjectsOf:
            node = mint(solver, DEFAULT_BASE, (), (goal, *self.contract.by_step.get(Step(term), ())), term, "subject")
            solver.require(node, Shape(all_of=(goal,), properties=(Property(Step(term), least=1),)))
        else:
            link = Property(Step(term), qualified=(Qualified(goal, 1),))
            solver.require(mint(solver, DEFAULT_BASE, (), (), term, "subject"), Shape(properties=(link,)))

    def _name(self, node: Term) -> None:
        if not is_literal(node):
            self._solver.admit(node, node)
        for shape in self.contract.by_node.get(node, ()):
            self._solver.require(node, shape, top=True)

    def _solve(self, change: Callable[[], object]) -> Data | None:
        solver, world = self._solver, self._solver.world
        for turn in range(_TRIES):
            solver.rng.seed(f"{self._seed}|{turn}")
            solver.retrying, solver.lenient = turn > 0, turn == _TRIES - 1
            self._supply.failed.clear()
            if solver.attempt(change) is None:
                # A node that sh:targetNode names is validated in every graph.
                for node in self.contract.by_node:
                    solver.attempt(partial(self._name, node))
                data = tuple(triple for node in world.nodes for triple in world.triples(node))
                world.undo(0)
                solver.watchers.clear()
                return data
        return None
