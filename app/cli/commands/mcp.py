"""`owlsmith mcp`."""

from typing import Annotated

from typer import Option

from .graph import Offline, StorePath
from .options import Pinned, UpdateEndpoint


def mcp(
    store: StorePath,
    allow_writes: Annotated[bool, Option("--allow-writes", help="Also serve graph_add and propose_mapping.")] = False,
    queue: Annotated[bool, Option("--queue", help="Leave proposed mappings for a person to decide.")] = False,
    endpoint: Annotated[str | None, Option(metavar="URL", help="Also serve queries to this SPARQL endpoint.")] = None,
    allow_updates: Annotated[bool, Option("--allow-updates", help="Also serve updates to the endpoint.")] = False,
    update_endpoint: UpdateEndpoint = None,
    prefix: Pinned = None,
    offline: Offline = False,
) -> None:
    """Serve a store's tools to an MCP client, read-only by default."""
    from ...mcp_server import serve
    from ..graph.queries import connect

    client = connect(endpoint, update_endpoint, prefix or [], offline) if endpoint else None
    serve(store, allow_writes, not queue, client, allow_updates)
