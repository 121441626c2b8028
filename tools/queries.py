"""The graph tools as the agents of all three jobs have them: on the store of the current conversation."""

from typing import Any

from ..core.graph.sparql import select
from ..core.graph.unknown_terms import absent_from_query
from ..core.ontology import Ontology
from ..core.rdf.terms import is_iri
from ..core.store import Store
from .context import current
from .graph_reading import (
    ROWS,
    Sparql,
    claim_check_tool,
    link_entity_tool,
    noted,
    ontology_lookup_tool,
    sparql_select_tool,
)
from .replies import as_tool, table

_LABELLED = 20


def _store() -> Store:
    return current().store()


def sparql_select(query: Sparql) -> dict[str, Any]:
    """As the store's own tool, with the vocabulary checked, and with the names and the number of what was found."""
    from ..core.answers.grounding import check_vocabulary  # the other jobs should not wait for all of ask's code

    store, limits = _store(), current().settings.ask
    check_vocabulary(store, query)
    results = select(store, query, max_rows=limits.max_rows, timeout=limits.query_timeout)
    reply = table(results, store.prefixes) | noted(absent_from_query(store, query, results))
    if len(results.rows) > ROWS:
        reply |= {"rows": reply["rows"][:ROWS], "truncated": True}
    if results.boolean is None and not results.truncated:
        reply["count"] = len(results.rows)
    things = [*dict.fromkeys(term for row in results for term in row.values() if is_iri(term))][:_LABELLED]
    with store.reading() as graph:
        ontology = Ontology(graph)
        labels = [[store.prefixes.shorten(term), label] for term in things if (label := ontology.label(term))]
    return reply | ({"labels": labels} if labels else {})


QUERY_TOOLS = (
    ontology_lookup_tool(_store),
    link_entity_tool(_store),
    as_tool(sparql_select).model_copy(update={"description": sparql_select_tool(_store).description}),
    claim_check_tool(_store),
)
