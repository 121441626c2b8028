"""Why something cannot be built."""

from .world import Cause

_MOST_AXIOMS = 8


class Clash(Exception):
    """Two demands cannot both be met."""

    def __init__(self, problem: str, *causes: Cause) -> None:
        super().__init__(problem)
        self.problem, self.causes = problem, causes

    @property
    def axioms(self) -> list[str]:
        """The axioms or shapes that led here, the nearest first."""
        found: dict[str, None] = {}
        queue = list(self.causes)
        for cause in queue:
            if cause:
                found[cause[0]] = None
                queue.append(cause[1])
        # "ex:Shape on ex:name" already names "ex:Shape".
        return [origin for origin in found if not any(o.startswith(f"{origin} on ") for o in found)][:_MOST_AXIOMS]


class GaveUp(Clash):
    """The search ran out of patience; this is its last clash."""


class NoRoom(Clash):
    """It could be built, but not within the counts that were asked for."""


def amount(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
