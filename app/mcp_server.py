"""`owlsmith mcp`: the graph tools, served over standard input and output."""

import asyncio
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from mcp import MCPError, stdio_server, types
from mcp.server.lowlevel import Server

from .. import prompts
from ..adapters.remote_sparql import RemoteSparql
from ..adapters.store_file import open_store
from ..tools.graph import graph_tools


def server_for(tools: Sequence[BaseTool]) -> Server:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_listed, tools)])

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in by_name:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {call.name}. There are: {', '.join(by_name)}.")
        # Called as a model would, a tool answers with a message that says whether it failed.
        request = {"type": "tool_call", "id": "mcp", "name": call.name, "args": call.arguments or {}}
        reply = await by_name[call.name].ainvoke(request)
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.status == "error")

    return Server(
        "owlsmith",
        version=version("owlsmith"),
        instructions=files(prompts).joinpath("agent/graph_server.md").read_text(encoding="utf-8"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _listed(tool: BaseTool) -> types.Tool:
    writes, retracts, remote = (bool((tool.metadata or {}).get(key)) for key in ("writes", "retracts", "remote"))
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=convert_to_openai_function(tool)["parameters"],
        annotations=types.ToolAnnotations(
            read_only_hint=not writes, destructive_hint=retracts or (writes and remote), open_world_hint=remote
        ),
    )


def serve(path: str, writes: bool, autonomy: bool, remote: RemoteSparql | None, allow_update: bool) -> None:
    async def run(server: Server) -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with open_store(path, read_only=not writes) as store:
        tools = graph_tools(store, writes=writes, autonomy=autonomy, remote=remote, allow_update=allow_update)
        asyncio.run(run(server_for(tools)))
