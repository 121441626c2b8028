"""SPARQL 1.1 over a store."""

from collections.abc import Sequence
from itertools import islice

from ..errors import InputError
from ..rdf.terms import Term, Triple, is_blank
from ..rdf.traversal import reachable
from ..sparql.parser import for_mirror
from ..store import Store
from .mirror import run
from .results import MAX_ROWS, TIMEOUT, TRIPLE_COLUMNS, Results, check_limits
from .typed_terms import is_mentioned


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
    return _answer(store, query, ("SELECT", "ASK"), max_rows, timeout)


def run_query(store: Store, query: str, *, max_rows: int = MAX_ROWS, timeout: float = TIMEOUT) -> Results:
    """As ``select``, and also for CONSTRUCT and DESCRIBE, which give ``triples``: at most ``max_rows`` of them.

    A resource is described by its triples in the closure, with those of the blank nodes that they lead to.
    """
    return _answer(store, query, ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"), max_rows, timeout)


def _answer(store: Store, query: str, forms: Sequence[str], max_rows: int, timeout: float) -> Results:
    check_limits(max_rows, timeout)
    parsed = for_mirror(query, store.prefixes.namespaces)
    if parsed.form not in forms:
        raise InputError(f"is a {parsed.form}, and must be SELECT or ASK here.", "query")
    match run(store, query, max_rows, timeout, parsed):
        case bool(answer):
            return Results(boolean=answer)
        case str(fault):
            raise InputError(f"{fault.rstrip('.')}.", "query")
        case answer:
            variables, rows, truncated = answer
    if parsed.form == "CONSTRUCT":
        return _graph(_relabelled(store, [tuple(row.values()) for row in rows]), max_rows, truncated)
    if parsed.form == "DESCRIBE":
        resources = [*parsed.described, *(term for row in rows for term in row.values())]
        return _graph(_descriptions(store, resources, max_rows + 1), max_rows, truncated)
    if parsed.selects_all:
        variables = [name for name in parsed.variables if name in variables]
        rows = [{name: row[name] for name in variables if name in row} for row in rows]
    return Results(tuple(variables), tuple(rows), truncated)


def _graph(triples: Sequence[Triple], max_rows: int, truncated: bool) -> Results:
    kept = tuple(triples[:max_rows])
    rows = tuple(dict(zip(TRIPLE_COLUMNS, triple, strict=True)) for triple in kept)
    return Results(TRIPLE_COLUMNS, rows, truncated or len(triples) > max_rows, triples=kept)


def _relabelled(store: Store, triples: Sequence[Triple]) -> list[Triple]:
    """The engine gives the blank nodes of a template random labels, and the same query must give the same text."""
    with store.reading() as graph:
        blanks = dict.fromkeys(term for triple in triples for term in triple if is_blank(term))
        made = (node for node in blanks if not is_mentioned(graph, node))
        labels = {node: f"_:constructed{number}" for number, node in enumerate(made)}
    return list(dict.fromkeys((labels.get(s, s), p, labels.get(o, o)) for s, p, o in triples))


def _descriptions(store: Store, resources: Sequence[Term], most: int) -> list[Triple]:
    found: list[Triple] = []
    with store.reading() as graph:

        def describe(node: Term) -> list[Term]:
            own = list(islice(((node, p, o) for p, os in graph.about(node).items() for o in os), most - len(found)))
            found.extend(own)
            return [o for _, _, o in own if is_blank(o)]

        reachable(resources, describe)
    return found
