"""Finds which nodes fail a shape, for a whole set of nodes at a time. It says nothing of why.

`engine` then checks the few that fail one by one, and gives the results. The two must agree on every node.
"""

from collections import defaultdict
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from ..rdf.paths import Path
from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import RDF, SH
from .data_view import View
from .engine import Engine, ValidationRun
from .results import Check, Outcome, UndecidedError
from .set_components import SetConstraint, set_constraints
from .set_view import SetView
from .syntax import TAKES_SHAPE, TRUE, dependencies
from .time_limits import TimeLimits

_NONE: Set[Term] = frozenset()
# Nested shapes: from the first depth on, those of a cycle wait their turn, and at the second the stack is spared.
_WAITING_DEPTH, _MOST_DEPTH = 24, 48
# A failure moves at least one link along a chain of nodes in each pass. `engine` follows a long chain at less cost.
_MOST_PASSES = 6
_FEW = 1000  # nodes


class _Built(NamedTuple):
    path: Path
    first_step: Path | None
    constraints: list[SetConstraint]
    properties: list[tuple[Term, Term | None]]  # each with the predicate without which it cannot fail, if there is one


class _Cycle(NamedTuple):
    """Shapes that all refer to each other."""

    shapes: frozenset[Term]
    has_negation: bool


class SetEngine:
    """A usable shapes graph, each shape of which is built when the data first needs it."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.built = engine, cache(self._build)
        self._uses = cache(lambda shape: list(dependencies(engine.source, shape)))
        self._cycles: dict[Term, _Cycle | None] = {}

    def cycle(self, shape: Term) -> _Cycle | None:
        if shape not in self._cycles:
            below = reachable([shape], lambda outer: (inner for inner, _ in self._uses(outer)))
            users = grouped((inner, outer) for outer in below for inner, _ in self._uses(outer))
            members = frozenset(reachable(users.get(shape, ()), lambda inner: users.get(inner, ())))
            negates = any(negates and inner in members for outer in members for inner, negates in self._uses(outer))
            self._cycles.update(dict.fromkeys(members, _Cycle(members, negates)) or {shape: None})
        return self._cycles[shape]

    def is_shared(self, shape: Term) -> bool:
        """Whether several constraints refer to a shape."""
        shapes = self.engine.source
        return sum(len(shapes.subjects(link, shape)) for link in (*TAKES_SHAPE, RDF.first)) > 1

    def _build(self, shape: Term) -> _Built:
        engine, shapes = self.engine, self.engine.source
        path, _, first_step = engine.built(shape)
        if (shape, SH.deactivated, TRUE) in shapes:
            return _Built(path, None, [], [])
        constraints = [*set_constraints(shapes, shape), *(query.violators for query in engine.queries(shape))]
        properties = [(inner, engine.optional.get(inner)) for inner in shapes.objects(shape, SH.property)]
        return _Built(path, first_step, constraints, properties)


class _Pass:
    """One pass over the shapes of a cycle. A node that is under way or waiting is assumed to pass."""

    def __init__(self) -> None:
        self.started: dict[Term, set[Term]] = defaultdict(set)
        self.assumed: dict[Term, set[Term]] = defaultdict(set)
        self.waiting: list[tuple[Term, Set[Term]]] = []


class SetRun:
    """The nodes that were found to pass and to fail on one state of the data."""

    def __init__(self, engine: SetEngine, view: SetView, limits: TimeLimits) -> None:
        self.view: View = view
        self.sets, self.limits = view, limits
        self._engine = engine
        self._decided: dict[Term, Set[Term]] = {}
        self._owned: dict[Term, set[Term]] = {}  # those of the sets above that are not shared, and so may grow
        self._failed: dict[Term, set[Term]] = defaultdict(set)
        self._passes: dict[_Cycle, _Pass] = {}
        self._depth = 0

    def suspects(self, shape: Term, nodes: Set[Term]) -> Set[Term]:
        """The nodes that fail a shape, or all of them if they have to be checked one by one."""
        try:
            return self.failing(shape, nodes)
        except UndecidedError:
            self._passes, self._depth = {}, 0
            return nodes

    def is_cleared(self, check: Check) -> bool:
        return check.node in self._decided.get(check.shape, _NONE) and check.node not in self._failed[check.shape]

    def outcome(self, check: Check) -> Outcome:
        return (check,) if self.failing(check.shape, {check.node}) else ()

    def failing(self, shape: Term, nodes: Set[Term]) -> Set[Term]:
        """Those of the nodes that do not conform to the shape. Raises UndecidedError."""
        if new := nodes - self._decided[shape] if shape in self._decided else nodes:
            if (cycle := self._engine.cycle(shape)) is None:
                failed = self._evaluate(shape, new)
                if len(failed) > _FEW and not self._engine.is_shared(shape):
                    # Such as one branch of an sh:or. To remember these nodes would take much memory and save little.
                    return failed | (nodes & self._failed[shape])
                self._failed[shape].update(failed)
                self._decide(shape, new)
            elif cycle in self._passes:
                self._continue(self._passes[cycle], shape, new)
            else:
                self._settle(cycle, shape, new)
        return nodes & self._failed[shape]

    def _decide(self, shape: Term, nodes: Set[Term]) -> None:
        if shape in self._owned:
            self._owned[shape].update(nodes)
        elif shape in self._decided:
            self._decided[shape] = self._owned[shape] = {*self._decided[shape], *nodes}
        else:
            self._decided[shape] = nodes

    def _settle(self, cycle: _Cycle, shape: Term, nodes: Set[Term]) -> None:
        """Make passes until no node fails that was assumed to pass. With no negation, a failure is never undone."""
        for _ in range(0 if cycle.has_negation else _MOST_PASSES):
            current = self._passes[cycle] = _Pass()
            self._continue(current, shape, nodes)
            while current.waiting:
                member, waiting = current.waiting.pop()
                self._failed[member].update(self._evaluate(member, waiting))
            del self._passes[cycle]
            if all(assumed.isdisjoint(self._failed[member]) for member, assumed in current.assumed.items()):
                for member, started in current.started.items():
                    self._decide(member, started)
                return
        raise UndecidedError

    def _continue(self, current: _Pass, shape: Term, nodes: Set[Term]) -> None:
        new = nodes - current.started[shape]
        current.started[shape].update(new)
        waits = self._depth >= _WAITING_DEPTH
        current.assumed[shape].update((nodes if waits else nodes - new) - self._failed[shape])
        if new and waits:
            current.waiting.append((shape, new))
        elif new:
            self._failed[shape].update(self._evaluate(shape, new))

    def _evaluate(self, shape: Term, nodes: Set[Term]) -> Set[Term]:
        if self._depth == _MOST_DEPTH:
            raise UndecidedError
        self._depth += 1
        path, first_step, constraints, properties = self._engine.built(shape)
        if first_step:
            nearest = self.sets.value_nodes(nodes, first_step)
            nodes = set().union(*(constraint(self, nodes, nearest) for constraint in constraints))
        found, failed = self.sets.value_nodes(nodes, path), set()
        for constraint in constraints:
            failed.update(constraint(self, nodes, found))
        for inner, needed in properties if found.values else ():
            if (needed is None or self.sets.has_predicate(needed)) and (faulty := self.failing(inner, found.values)):
                failed.update(found.having(faulty))
        self._depth -= 1
        return failed


class RecheckRun(ValidationRun):
    """A run that makes only the checks which a SetRun has not cleared."""

    def __init__(self, engine: Engine, sets: SetRun) -> None:
        super().__init__(engine, sets.view, sets.limits)
        self._is_cleared = sets.is_cleared

    def outcome(self, check: Check) -> Outcome:
        return () if self._is_cleared(check) else super().outcome(check)
