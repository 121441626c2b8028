"""How long the patterns and queries of a shapes graph may run."""

import time
from collections.abc import Callable, Hashable
from typing import TypeVar

from ..errors import InputError
from ..rdf.patterns import PATTERN_SECONDS
from ..rdf.terms import Term

T = TypeVar("T")

QUERY_SECONDS = 10.0
# A query may take longer on more data, and each use earns time back: about that of reading the data once.
_QUERY_SECONDS_PER_TRIPLE = 50e-6
_EARNED_BY_PATTERN, _EARNED_BY_QUERY = 0.005, 0.025  # shares of the limit


class TooSlowError(InputError):
    """A pattern or a query was stopped, so there is no verdict."""


class TimeLimits:
    """The processor time left to each pattern and query in one validation.

    Each use takes from its time and earns a little back, so many slow uses end as one very slow use does. The work is
    given the seconds that it may take, and raises TimeoutError.
    """

    def __init__(self, name: Callable[[Term], str] = str, triples: int = 0, seconds: float = QUERY_SECONDS) -> None:
        self.name, self._query_seconds = name, seconds * (1 + triples * _QUERY_SECONDS_PER_TRIPLE / QUERY_SECONDS)
        self._left: dict[Hashable, float] = {}

    def pattern(self, shape: Term, pattern: Term, work: Callable[[float], T]) -> T:
        try:
            return self._spend((shape, pattern), PATTERN_SECONDS, _EARNED_BY_PATTERN, work)
        except TimeoutError as error:
            advice = "Rewrite it so that it does not repeat a part that itself repeats"
            raise TooSlowError(f"the pattern {pattern} of {self.name(shape)} ran too long. {advice}.") from error

    def query(self, shape: Term, query: str, work: Callable[[float], T]) -> T:
        try:
            return self._spend((shape, query), self._query_seconds, _EARNED_BY_QUERY, work)
        except TimeoutError as error:
            advice = "Simplify it, or raise the setting shapes_timeout"
            raise TooSlowError(f"a SPARQL query of {self.name(shape)} ran too long. {advice}.") from error

    def _spend(self, key: Hashable, limit: float, share: float, work: Callable[[float], T]) -> T:
        # The clock on the wall only shortens the next allowance. What stops the work is its own processor time.
        allowed, start = min(limit, max(self._left.get(key, limit), 0) + limit * share), time.perf_counter()
        result = work(allowed)
        self._left[key] = allowed - (time.perf_counter() - start)
        return result
