"""Backtracking: the queues of checks and choices, and attempts that are undone when they clash."""

import heapq
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from itertools import count

from ...rdf.terms import Term
from .clash import Clash, GaveUp
from .working_graph import Cause, Requirement, WorkingGraph

MOST_DEPTH = 80
DEPTH_LIMIT = f"{MOST_DEPTH} nested choices"
_DEEP = 48
# A goal is given up after this many failed attempts. One that wasted much work counts as several.
_PATIENCE = 400
_WORK_PER_FAILURE = 100

Chooser = Callable[[Term, Requirement], None]


class Search(ABC):
    def __init__(self, working: WorkingGraph) -> None:
        self.working = working
        self.choose: Chooser  # set by whoever makes the choices
        self.on_resume: Callable[[], None] = lambda: None  # lets a long search report its progress
        self.cause: Cause = None
        self.depth = 0
        self.making: tuple[Hashable, ...] = ()  # the roles of the new nodes whose requirements are being met
        self._checks: deque[tuple[Term, Requirement, Term | None]] = deque()
        self._choices: list[tuple[tuple[int, ...], Term, Requirement]] = []
        self._postponed: list[tuple[Term, Requirement, tuple[Hashable, ...]]] = []
        self._order = count()
        self._failures = self._start = 0

    @abstractmethod
    def _check(self, node: Term, requirement: Requirement, new: Term | None) -> None:
        """Push a requirement's consequences to the node's values, or raise a clash."""

    def clash(self, problem: str, *others: Cause) -> Clash:
        return Clash(problem, self.cause, *others)

    def attempt(self, change: Callable[[], object], choose: bool = True) -> Clash | None:
        """Make a change and all that follows from it, or leave no trace and say why not.

        Without `choose`, the choices that it calls for are left to the enclosing attempt.
        """
        working = self.working
        mark, outer = len(working.trail), (self._checks, self._choices, self.cause, self.making)
        if self.depth == 0:
            self._failures, self._start, self._postponed = 0, mark, []
        elif self.depth > MOST_DEPTH:
            return self._too_deep()
        self._checks, self._choices = deque(), []
        self.depth += 1
        try:
            change()
            self._settle(choose)
            if self.depth == 1:
                self._resume()
            for choice in self._choices:
                heapq.heappush(outer[1], choice)
        except RecursionError:
            if self.depth > 1:
                raise
            working.undo(mark)
            return self._too_deep()
        except Clash as clash:
            self._failures += 1 + (len(working.trail) - mark) // _WORK_PER_FAILURE
            working.undo(mark)
            if self.depth > 1 and isinstance(clash, GaveUp):
                raise
            if self.depth > 1 and self._failures > _PATIENCE + (mark - self._start) // 20:
                raise GaveUp(clash.problem, *clash.causes, limit=clash.limit or f"{_PATIENCE} backtracks") from None
            return clash.with_traceback(None)
        finally:
            self._checks, self._choices, self.cause, self.making = outer
            self.depth -= 1
        return None

    def first_of(self, changes: Iterable[Callable[[], object]], otherwise: str, *causes: Cause) -> None:
        """Keep the first change that works."""
        first = None
        for change in changes:
            clash = self.attempt(change)
            if clash is None:
                return
            first = first or clash
        raise first or self.clash(otherwise, *causes)

    def take_open_choices(self) -> list[tuple[Term, Requirement]]:
        """Hand over the choices that attempts without `choose` have left, outside any other attempt."""
        waiting, self._choices = sorted(self._choices), []
        return [(node, requirement) for _, node, requirement in waiting]

    def propagate(self) -> None:
        """Work out what follows from the changes so far, and leave the choices for later."""
        cause = self.cause
        self._settle(choose=False)
        self.cause = cause

    def postpone(self) -> None:
        """Leave this attempt's choices until the goal's others are made.

        They then cost no stack, so a chain of required nodes may be of any length. A clash in one fails the goal.
        """
        self._settle(choose=False)
        for _, node, requirement in sorted(self._choices):
            self.working.push(self._postponed, (node, requirement, self.making))
        self._choices.clear()

    @property
    def is_deep(self) -> bool:
        return self.depth > _DEEP

    def lazily(self, change: Callable[[], object]) -> None:
        """Make a change, and postpone its choices if the search is deep."""
        change()
        if self.is_deep:
            self.postpone()

    def _resume(self) -> None:
        for node, requirement, making in self._postponed:
            self.on_resume()
            self.making = making
            self._decide(node, requirement)
            self._settle(choose=True)

    def _settle(self, choose: bool) -> None:
        while self._checks or (choose and self._choices):
            if self._checks:
                node, requirement, value = self._checks.popleft()
                if requirement in self.working.requirements[node]:
                    self.cause = self.working.requirements[node][requirement]
                    self._check(node, requirement, value)
            else:
                self._decide(*heapq.heappop(self._choices)[1:])

    def _decide(self, node: Term, requirement: Requirement) -> None:
        self.cause = self.working.requirements[node][requirement]
        self.choose(node, requirement)

    def _too_deep(self) -> Clash:
        return Clash("what it requires is nested too deep", self.cause, limit=DEPTH_LIMIT)
