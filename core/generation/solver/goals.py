"""Try for each goal of a layout, and record what is known of those that fail."""

from collections.abc import Callable
from typing import Literal

from ...rdf.terms import Term
from ...text.english import counted
from ..scope import Scope
from .clash import Clash, NoRoom, Unsatisfiable
from .every_property import HOSTS_TRIED
from .new_nodes import NODE_LIMIT
from .value_selection import ValueSelector

# Is told what is being done, and how many of how many parts of it are done. A total of 0 is not known.
Progress = Callable[[str, int, int], None]
Kind = Literal["class", "node", "property", "shape"]
_TRIES = 8
_NODES_PER_REPORT = 500


class Goals:
    def __init__(self, selector: ValueSelector, scope: Scope, progress: Progress) -> None:
        self.solver, self.working, self.refuter = selector.solver, selector.working, selector.refuter
        self.scope, self._progress, self._reported = scope, progress, 0
        self.failures: dict[Term, Clash] = {}
        self.may_be_undone = False  # whether the trail is kept after a goal is met
        self._kinds: dict[Term, Kind] = {}  # any other failure is that of a property
        self.solver.on_resume = self._report_progress

    def stream(self, *purpose: object) -> None:
        """Seed the solver for one purpose, so that its draws do not depend on what was drawn before."""
        self.solver.rng.seed("|".join(map(str, (self.scope.seed, *purpose))))

    def achieve(self, goal: Term, kind: Kind, change: Callable[[], object]) -> bool:
        """Try for a goal several times, and at last without the shapes that only warn."""
        solver, first = self.solver, None
        self._kinds[goal] = kind
        for turn in range(_TRIES):
            # One impossible class may be needed by many, and a refutation finds that sooner than a search.
            if (turn == 1 or (turn == 0 and self.refuter.refuted)) and (proof := self._refute(goal, thorough=False)):
                self.failures[goal] = proof
                return False
            self.stream(goal, len(self.working.pools[goal]), turn)
            solver.retrying, solver.lenient = turn > 0, turn >= _TRIES - 2 and not solver.contract.from_owl
            solver.sensible = turn < _TRIES // 2
            clash = solver.attempt(change) if turn else self._without_circles(change)
            solver.retrying, solver.lenient, solver.sensible = False, False, True
            if clash is None:
                self.failures.pop(goal, None)
                if not self.may_be_undone:
                    self.working.trail.clear()
                self._report_progress()
                return True
            first = clash if turn == _TRIES - 2 else first or clash
            if clash.limit == NODE_LIMIT:
                self.failures[goal] = clash
                return False
        if first:
            self.failures[goal] = self._blame_counts(change) or _limited(first, f"{_TRIES} tries")
        return False

    def _without_circles(self, change: Callable[[], object]) -> Clash | None:
        """Allow circles only in the orders where the search found no way without one."""
        orders = self.solver.orders
        while True:
            orders.refused.clear()
            with orders.refusing_circles():
                clash = self.solver.attempt(change)
            if clash is None or not orders.refused:
                return clash
            orders.circular |= orders.refused

    def explain(self) -> None:
        """Replace each failed search by a refutation, where there is one. A refuted class may help to refute others."""
        while True:
            known = len(self.refuter.refuted)
            for goal, clash in self.failures.items():
                if not isinstance(clash, Unsatisfiable):
                    searched = clash if goal in self._kinds else _limited(clash, f"{HOSTS_TRIED} nodes to use it on")
                    self.failures[goal] = self._refute(goal, thorough=True) or searched
            if len(self.refuter.refuted) == known:
                return

    def _refute(self, goal: Term, thorough: bool) -> Unsatisfiable | None:
        match self._kinds.get(goal, "property"):
            case "class":
                return self.refuter.of_class(goal, thorough)
            case "node":
                return self.refuter.of_node(goal)
            case "property":
                return self.refuter.of_property(goal)
            case "shape":
                return None  # a SPARQL target may select nodes in ways that its pattern does not show

    def _report_progress(self) -> None:
        if len(self.working.nodes) >= self._reported + _NODES_PER_REPORT:
            self._reported, classes = len(self.working.nodes), self.scope.classes
            done = sum(bool(self.working.pools.get(cls)) for cls in classes)
            self._progress(f"Laying out the scenario: {self._reported:,} nodes", done, len(classes))

    def _blame_counts(self, change: Callable[[], object]) -> Clash | None:
        """A goal that can be met once the counts are lifted is not the input's fault."""
        solver, mark = self.solver, len(self.working.trail)
        caps, solver.caps = solver.caps, {}
        possible = caps and solver.attempt(change) is None
        exceeded = [cls for cls, number in caps.items() if len(self.working.pools[cls]) > number]
        self.working.undo(mark)
        solver.caps = caps
        limits = (f"{solver.short(cls)} is limited to {counted(caps[cls], 'instance')}" for cls in exceeded)
        return NoRoom(" and ".join(limits)) if possible and exceeded else None


def _limited(clash: Clash, limit: str) -> Clash:
    return clash if clash.limit else Clash(clash.problem, *clash.causes, limit=limit)
