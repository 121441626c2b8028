"""`owlsmith mcp`."""

from typing import Annotated

from typer import Argument, Option

from ....core.errors import InputError
from .graph import Offline
from .options import Pinned, UpdateEndpoint


def mcp(
    store: Annotated[str | None, Argument(metavar="[STORE]", help="The file of a store whose tools to serve.")] = None,
    root: Annotated[
        str | None, Option(metavar="FOLDER", help="Serve generate, validate and the other jobs on the files under it.")
    ] = None,
    allow_writes: Annotated[
        bool, Option("--allow-writes", help="Let tools write to the store, and files under the root.")
    ] = False,
    queue: Annotated[bool, Option("--queue", help="Leave proposed mappings for a person to decide.")] = False,
    endpoint: Annotated[str | None, Option(metavar="URL", help="Also serve queries to this SPARQL endpoint.")] = None,
    allow_updates: Annotated[bool, Option("--allow-updates", help="Also serve updates to the endpoint.")] = False,
    update_endpoint: UpdateEndpoint = None,
    prefix: Pinned = None,
    offline: Offline = False,
) -> None:
    """Serve a store's tools, and the jobs on a folder's files, to an MCP client. Read-only by default."""
    if root == "" or (store is None and root is None):
        raise InputError("give a STORE, --root FOLDER, or both.")
    if store is None and (queue or endpoint or allow_updates):
        raise InputError("--queue, --endpoint and --allow-updates need a STORE.")
    from ...mcp_server.server import job_tools, serve
    from ..graph.queries import connect

    client = connect(endpoint, update_endpoint, prefix or [], offline) if endpoint else None
    jobs = job_tools(root, store, allow_writes, offline) if root else None
    serve(store, jobs, allow_writes, not queue, client, allow_updates)
