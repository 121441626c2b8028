"""The graph tools, one by one and as a set."""

from langchain_core.tools import BaseTool

from ..adapters.remote_sparql import RemoteSparql
from ..core.errors import InputError
from ..core.store import Store
from .endpoint import remote_sparql_select_tool, remote_sparql_tool
from .graph_corrections import graph_history_tool, graph_retract_tool, graph_undo_tool
from .graph_reading import (
    ROWS,
    SECONDS,
    Current,
    claim_check_tool,
    link_entity_tool,
    ontology_lookup_tool,
    propose_shapes_tool,
    review_ontology_tool,
    sparql_select_tool,
)
from .graph_writing import graph_add_tool, propose_mapping_tool

__all__ = [
    "claim_check_tool",
    "graph_add_tool",
    "graph_history_tool",
    "graph_retract_tool",
    "graph_tools",
    "graph_undo_tool",
    "link_entity_tool",
    "ontology_lookup_tool",
    "propose_mapping_tool",
    "propose_shapes_tool",
    "remote_sparql_select_tool",
    "remote_sparql_tool",
    "review_ontology_tool",
    "sparql_select_tool",
]


def graph_tools(
    store: Current,
    *,
    writes: bool | None = None,
    autonomy: bool = True,
    remote: RemoteSparql | None = None,
    allow_update: bool = False,
    max_rows: int = ROWS,
    timeout: float = SECONDS,
) -> list[BaseTool]:
    """The LangChain tools with which an agent checks, queries, extends and corrects a store.

    Args:
        store: A store, or a function that gives the current one, which gets only the reading tools.
        writes: Whether to include the tools that add and correct facts. By default, wherever ``store`` allows it.
        autonomy: Whether a proposed mapping is committed at once, or waits for a person.
        remote: An outside SPARQL endpoint, which adds remote_sparql_select.
        allow_update: Also add remote_sparql, which can change that endpoint.
        max_rows: The most rows that a query returns.
        timeout: The seconds after which a query on the store is stopped.

    Returns:
        The tools. They report bad input and refused writes to the model, and do not raise them.

    Raises:
        InputError: Writes were asked for without a store, updates without an endpoint, or a limit is out of range.
    """
    if writes and not isinstance(store, Store):
        raise InputError("the writing tools need a store, not a function that gives one.")
    if allow_update and remote is None:
        raise InputError("updates were allowed, but there is no endpoint.")
    tools = [
        claim_check_tool(store),
        sparql_select_tool(store, max_rows, timeout),
        ontology_lookup_tool(store),
        link_entity_tool(store),
        review_ontology_tool(store),
        propose_shapes_tool(store),
    ]
    if isinstance(store, Store) and writes is not False:
        tools += [graph_add_tool(store), propose_mapping_tool(store, autonomy)]
        tools += [graph_retract_tool(store), graph_history_tool(store), graph_undo_tool(store)]
    if remote:
        tools.append(remote_sparql_select_tool(remote, max_rows))
        if allow_update:
            tools.append(remote_sparql_tool(remote, True, max_rows))
    return tools
