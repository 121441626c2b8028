"""SPARQL 1.1 over a store."""

from ..errors import InputError
from ..sparql.parser import for_mirror
from ..store import Store
from .mirror import run
from .results import MAX_ROWS, TIMEOUT, Results, check_limits


def select(store: Store, query: str, *, max_rows: int = MAX_ROWS, timeout: float = TIMEOUT) -> Results:
    """Run a SELECT or an ASK query on a store.

    The default graph is the closure, and GRAPH sees what was asserted in named graphs.

    Args:
        store: The store to read. Its prefixes need no declaring.
        query: SPARQL 1.1, without SERVICE or FROM.
        max_rows: The most rows to return. If there are more, the result is marked ``truncated``.
        timeout: The seconds after which the query is stopped.

    Returns:
        The variables and rows, with terms exactly as they were stored, or for ASK the ``boolean``.

    Raises:
        InputError: The query is faulty, is an update, or ran out of time or memory.
    """
    check_limits(max_rows, timeout)
    parsed = for_mirror(query, store.prefixes.namespaces)
    match run(store, parsed.text, max_rows, timeout):
        case bool(answer):
            return Results(boolean=answer)
        case str(fault):
            raise InputError(f"{fault.rstrip('.')}.", "query")
        case answer:
            variables, rows, truncated = answer
    if parsed.selects_all:
        variables = [name for name in parsed.variables if name in variables]
        rows = [{name: row[name] for name in variables if name in row} for row in rows]
    return Results(tuple(variables), tuple(rows), truncated)
