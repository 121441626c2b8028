"""The rules of the round loop: what to hand out next, and when to stop."""

import math
from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import takewhile

from typing_extensions import TypedDict

_USUAL_BATCH = 6
_MOST_SOLVER_ROUNDS = 3
_EMPTY_ROUNDS, _SAME_ROUNDS, _IDLE_ROUNDS = 3, 4, 5  # after so many in a row, a run has stalled


class Round(TypedDict):
    """What one round left behind."""

    delegated: int  # workers that had something to do
    fresh: int  # shapes that got their first nodes
    completed: int  # shapes whose nodes exist and have no violation
    violations: int
    signature: str  # a hash of the nodes that have violations


class Stall(StrEnum):
    EMPTY_DELEGATION = "the supervisor gave the workers nothing to do"
    NO_PROGRESS = "no shape was completed and no violation was removed"
    SAME_VIOLATIONS = "the same nodes kept their violations"


def stall(history: Sequence[Round]) -> Stall | None:
    """Say why the run cannot progress, if it cannot."""
    if _trailing(history, lambda r: not r["delegated"]) >= _EMPTY_ROUNDS:
        return Stall.EMPTY_DELEGATION
    if (
        _trailing(history, lambda r: bool(r["violations"]) and r["signature"] == history[-1]["signature"])
        >= _SAME_ROUNDS
    ):
        return Stall.SAME_VIOLATIONS
    if _rounds_without_progress(history) >= _IDLE_ROUNDS:
        return Stall.NO_PROGRESS
    return None


def _trailing(history: Sequence[Round], test: Callable[[Round], bool]) -> int:
    return len(list(takewhile(test, reversed(history))))


def _rounds_without_progress(history: Sequence[Round]) -> int:
    """Progress is new nodes, or beating the best round so far: going back and forth does not count."""
    idle, best = 0, (0, 0)
    for current in history:
        score = (current["completed"], -current["violations"])
        idle, best = (0, score) if score > best or current["fresh"] else (idle + 1, best)
    return idle


def batch_size(units: int, workers: int, with_model: bool) -> int:
    """Rounds of equal size: a few for the solver, and for a model as many as keep its batches small."""
    rounds = max(round(units / (workers * _USUAL_BATCH)), 1)
    return max(math.ceil(units / (workers * (rounds if with_model else min(rounds, _MOST_SOLVER_ROUNDS)))), 1)


def even_batches(units: Sequence[str], workers: int) -> list[list[str]]:
    """Share units out evenly, keeping their order."""
    size = math.ceil(len(units) / workers) or 1
    return [list(units[start : start + size]) for start in range(0, len(units), size)]
