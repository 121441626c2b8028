"""Tools for a remote SPARQL endpoint."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import Field

from ..adapters.remote_sparql import RemoteSparql
from ..core.rdf.prefixes import Prefixes
from .graph_reading import ROWS, Sparql
from .replies import as_tool, table


def remote_sparql_select_tool(endpoint: RemoteSparql, max_rows: int = ROWS) -> BaseTool:
    def remote_sparql_select(query: Sparql) -> dict[str, Any]:
        """Query an outside SPARQL endpoint, read-only. Use LIMIT. If "truncated" is true, rows are missing."""
        return table(endpoint.select(query, max_rows), Prefixes(endpoint.prefixes))

    return _described(as_tool(remote_sparql_select, remote=True), endpoint)


def remote_sparql_tool(endpoint: RemoteSparql, allow_update: bool = False, max_rows: int = ROWS) -> BaseTool:
    """``remote_sparql`` if updates are allowed, and otherwise ``remote_sparql_select``."""
    if not allow_update:
        return remote_sparql_select_tool(endpoint, max_rows)

    def remote_sparql(
        query: Annotated[str, Field(description="A SPARQL 1.1 SELECT or ASK query, or an update.")],
        update: Annotated[bool, Field(description="Must be true for an update, such as INSERT or DELETE.")] = False,
    ) -> dict[str, Any]:
        """Query or change an outside SPARQL endpoint.

        An update is not validated and cannot be undone. If one fails without a clear refusal, it may still have been
        applied: query before you send it again.
        """
        if not update:
            return table(endpoint.select(query, max_rows), Prefixes(endpoint.prefixes))
        endpoint.update(query)
        return {"updated": True}

    return _described(as_tool(remote_sparql, writes=True, remote=True), endpoint)


def _described(tool: BaseTool, endpoint: RemoteSparql) -> BaseTool:
    pinned = ", ".join(f"{prefix}: <{namespace}>" for prefix, namespace in endpoint.prefixes.items())
    tool.description += f"\n\nThe endpoint is {endpoint.name}" + (f"\nDeclared for you: {pinned}" if pinned else "")
    return tool
