"""The errors that the solver raises when constraints conflict, each with the axioms that caused it."""

from .working_graph import Cause

_MOST_AXIOMS = 8


class Clash(Exception):
    """Two demands cannot both be met, given the choices that were made. `limit` names a search limit that it hit."""

    def __init__(self, problem: str, *causes: Cause, limit: str = "") -> None:
        super().__init__(problem)
        self.problem, self.causes, self.limit = problem, causes, limit

    @property
    def axioms(self) -> list[str]:
        """The axioms or shapes that led here, the nearest first."""
        found: dict[str, None] = {}
        queue = list(self.causes)
        for cause in queue:
            if cause and len(found) < 4 * _MOST_AXIOMS:
                found[cause[0]] = None
                queue.append(cause[1])
        # "ex:Shape on ex:name" already names "ex:Shape".
        return [origin for origin in found if not any(o.startswith(f"{origin} on ") for o in found)][:_MOST_AXIOMS]

    @property
    def reason(self) -> str:
        """What may be said of the goal that failed, to follow its name."""
        limit = f" of {self.limit}" if self.limit else ""
        return f"was not solved: the search gave up at its limit{limit}. Its last clash: {self.problem}"


class GaveUp(Clash):
    """The search reached a limit at which no other choice is tried."""


class Unsatisfiable(Clash):
    """A clash that arises whatever is chosen. Only a refutation gives one."""

    @property
    def reason(self) -> str:
        return f"cannot be satisfied: {self.problem}"


class NoRoom(Clash):
    """It could be built, but not within the counts that were asked for."""

    @property
    def reason(self) -> str:
        return f"does not fit the counts: {self.problem}"
