"""Run the generator's solver for one small conformant graph at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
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
from ..solver.new_nodes import new_node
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
        hints = VocabularyHints(graph, contract.taxonomy)
        self._solver = Solver(contract, hints, prefixes, {})
        self._heuristics = RangeHeuristics(contract, hints, subject_matter(contract, graph, hints)[0])
        self.renew()
        self.instance = cache(self._instance)
        self.abstract: set[Term] = set()  # classes of which no instance could be made

    def renew(self) -> None:
        """Forget what was worked out from the contract, which has changed."""
        self._selector = ValueSelector(self._solver, self._heuristics, DEFAULT_BASE)
        self._solver.choose = Choices(self._solver, self._selector)

    def allow_types(self, classes: Iterable[Term]) -> None:
        """Let nodes be given these classes, which the input may not mention."""
        self._solver.constants.update(dict.fromkeys(classes))

    @contextmanager
    def also_requiring(self, shapes: Iterable[tuple[Target, Shape]]) -> Iterator[None]:
        """With more shapes in the contract, for a while."""
        contract = self.contract
        with ExitStack() as restore:
            for (kind, term), shape in shapes:
                if kind == SH.targetClass:
                    listed = contract.by_class.setdefault(term, [])
                elif kind in (SH.targetSubjectsOf, SH.targetObjectsOf):
                    listed = contract.by_step.setdefault(Step(term, kind == SH.targetObjectsOf), [])
                else:
                    continue
                listed.append(shape)
                restore.callback(listed.remove, shape)
            self.renew()
            restore.callback(self.renew)
            yield

    def solve_for(self, target: Target, goal: Shape) -> Data | None:
        """Conformant data with a targeted node that meets the goal."""
        return self._solve(partial(self._require_target, target, goal))

    def _instance(self, cls: Term) -> Data | None:
        """A conformant node of a class, which is the subject of the first triple."""
        return self.solve_for((SH.targetClass, cls), Shape())

    def _require_target(self, target: Target, goal: Shape) -> None:
        solver, (kind, term) = self._solver, target
        if kind == SH.targetNode:
            self._name(term)
            solver.require(term, goal)
        elif kind == SH.targetClass:
            solver.require(new_node(solver, DEFAULT_BASE, (term,), (goal,), term), goal)
        elif kind == SH.targetSubjectsOf:
            node = new_node(
                solver, DEFAULT_BASE, (), (goal, *self.contract.by_step.get(Step(term), ())), term, "subject"
            )
            solver.require(node, Shape(all_of=(goal,), properties=(Property(Step(term), least=1),)))
        else:
            link = Property(Step(term), qualified=(Qualified(goal, 1),))
            solver.require(new_node(solver, DEFAULT_BASE, (), (), term, "subject"), Shape(properties=(link,)))

    def _name(self, node: Term) -> None:
        if not is_literal(node):
            self._solver.admit(node, node)
        for shape in self.contract.by_node.get(node, ()):
            self._solver.require(node, shape, top=True)

    def _solve(self, change: Callable[[], object]) -> Data | None:
        solver, working = self._solver, self._solver.working
        for turn in range(_TRIES):
            solver.rng.seed(f"{self._seed}|{turn}")
            solver.retrying, solver.lenient = turn > 0, turn == _TRIES - 1
            self._selector.failed.clear()
            if solver.attempt(change) is None:
                # A node that sh:targetNode names is validated in every graph.
                for node in self.contract.by_node:
                    solver.attempt(partial(self._name, node))
                data = tuple(triple for node in working.nodes for triple in working.triples(node))
                working.undo(0)
                solver.watchers.clear()
                return data
        return None
