"""Whether a result is an answer, whether two differ, and a result as SPARQL JSON."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...graph.mirror import QueryStopped
from ...graph.results import Results
from ...rdf.terms import Term, datatype, is_blank, is_iri, is_literal, language, text
from ...rdf.vocabulary import XSD
from .engine import QueryEngine
from .query_files import NamedQuery
from .tree import Exists, Minus, Operation, Select, in_scope, query_text, variables, walk

_ENOUGH_ROWS = 10
MOST_COMPARED = 5000  # rows


def is_answered(query: Select, results: Results) -> bool:
    """An aggregate gives a row even where nothing matches, such as a count of 0. That is no answer."""
    if query.aggregates and not query.keys and not query.is_ask:
        return any(not is_literal(term) or text(term) not in ("0", "") for row in results for term in row.values())
    return any(results.rows) or (bool(results) and not query.columns)


def has_answer(engine: QueryEngine, query: NamedQuery) -> bool:
    """False too for a query that was stopped."""
    try:
        return is_answered(query.tree, engine.run(query.text, _ENOUGH_ROWS))
    except QueryStopped:
        return False


@lru_cache(maxsize=2048)
def is_monotonic(query: Select) -> bool:
    """Whether a query that has an answer keeps one, whatever data is added."""
    for node in walk(query):
        if isinstance(node, Operation) and (node.name == "BOUND" or any(isinstance(a, Exists) for a in node.arguments)):
            return False
        if isinstance(node, Select) and (node.having or (node is not query and (node.aggregates or node.limit))):
            return False
        if isinstance(node, Minus):
            return False
    return True


def is_ranked(query: Select) -> bool:
    """Whether a result turns on how a value compares with all the others."""
    parts = [node for node in walk(query) if isinstance(node, Select)]
    has_extremes = any(found.name in ("MIN", "MAX") for found in query.aggregates)
    is_cut = any(part.order and part.limit is not None for part in parts)
    return has_extremes or is_cut or any(found.name != "COUNT" for part in parts[1:] for found in part.aggregates)


def comparable(engine: QueryEngine, query: Select) -> Results:
    """A query's result. Without an order, a limit picks any rows, so it is left out."""
    return engine.run(query_text(query if query.order else replace(query, limit=None, offset=0)), MOST_COMPARED)


def differ(original: Results, mutant: Select, changed: Results) -> bool:
    """Whether a changed query gives other rows. A column that it no longer binds at all does not count."""
    computed = (each.variable for each in (*mutant.keys, *mutant.columns) if each.value != each.variable)
    bound = {*in_scope(mutant.where), *computed}
    names = [column.variable[1:] for column in mutant.columns if {*variables(column.value)} <= bound]
    before, after = (Counter(tuple(map(row.get, names)) for row in found) for found in (original, changed))
    if mutant.distinct:
        before, after = set(before), set(after)
    return changed.truncated or not names or before != after


def sparql_json(query: Select, results: Results) -> dict[str, Any]:
    """In the SPARQL 1.1 Query Results JSON Format. Rows that the query leaves in any order are sorted."""
    if results.boolean is not None:
        return {"head": {}, "boolean": results.boolean}
    names = results.variables
    rows = results.rows if query.order else sorted(results.rows, key=lambda row: [row.get(name, "") for name in names])
    bindings = [{name: _json_term(row[name]) for name in names if name in row} for row in rows]
    return {"head": {"vars": list(names)}, "results": {"bindings": bindings}}


def _json_term(term: Term) -> dict[str, str]:
    if is_iri(term) or is_blank(term):
        return {"type": "uri" if is_iri(term) else "bnode", "value": text(term)}
    if tag := language(term):
        return {"type": "literal", "value": text(term), "xml:lang": tag}
    kind = {} if datatype(term) == XSD.string else {"datatype": text(datatype(term))}
    return {"type": "literal", "value": text(term), **kind}
