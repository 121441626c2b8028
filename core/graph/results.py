"""What a query gives, from the store or from an endpoint."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import InputError
from ..rdf.terms import Term, Triple

MAX_ROWS = 10_000
TIMEOUT = 30.0
TRIPLE_COLUMNS: tuple[str, ...] = ("subject", "predicate", "object")


@dataclass(frozen=True)
class Results:
    """A row lacks the variables that are unbound in it. ASK gives no rows, and its answer in ``boolean``.

    CONSTRUCT and DESCRIBE give ``triples``, and the same as rows of a subject, a predicate and an object.
    """

    variables: tuple[str, ...] = ()
    rows: tuple[dict[str, Term], ...] = ()
    truncated: bool = False
    boolean: bool | None = None
    triples: tuple[Triple, ...] | None = None

    def __iter__(self) -> Iterator[dict[str, Term]]:
        return iter(self.rows)

    def __bool__(self) -> bool:
        return bool(self.boolean or self.rows)


def check_limits(max_rows: int, timeout: float) -> None:
    if max_rows < 1:
        raise InputError("the row limit must be at least 1.")
    if not 0 < timeout <= 86_400:
        raise InputError("the time limit must be above 0 and at most 86,400 seconds.")
