"""The MCP server."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from mcp import MCPError, stdio_server, types
from mcp.server.lowlevel import Server

from ... import prompts
from ...adapters.remote_sparql import RemoteSparql
from ...adapters.store_file import open_store
from ...state.policy import confined
from ...state.settings import load_settings
from ...tools.graph import graph_tools

if TYPE_CHECKING:
    from .job_tools import JobTools


def server_for(tools: Sequence[BaseTool], jobs: "JobTools | None" = None) -> Server:
    by_name = {tool.name: tool for tool in tools}
    listed = [*map(_listed, tools), *(jobs.listed() if jobs else ())]
    instructions = [_prompt("graph_server.md")] if tools else []
    instructions += [_prompt("file_server.md").format(root=jobs.root)] if jobs else []

    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if jobs and call.name in jobs.by_name:
            return await jobs.call(call.name, call.arguments or {}, context.session.report_progress)
        if call.name not in by_name:
            names = ", ".join(tool.name for tool in listed)
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {call.name}. There are: {names}.")
        # Called as a model would, a tool answers with a message that says whether it failed.
        request = {"type": "tool_call", "id": "mcp", "name": call.name, "args": call.arguments or {}}
        reply = await by_name[call.name].ainvoke(request)
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.status == "error")

    return Server(
        "owlsmith",
        version=version("owlsmith"),
        instructions="\n".join(instructions),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _prompt(name: str) -> str:
    return files(prompts).joinpath(f"agent/{name}").read_text(encoding="utf-8")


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


def job_tools(root: str, store: str | None, writes: bool, offline: bool) -> "JobTools":
    settings = confined(load_settings(offline=offline or None), Path(root))
    # A server of a store alone does not wait for the graphs to load.
    from .job_tools import JobTools

    serving = settings.serve.model_copy(update={"store": Path(store).absolute() if store else None})
    return JobTools(settings.model_copy(update={"serve": serving}), writes)


def serve(
    path: str | None,
    jobs: "JobTools | None",
    writes: bool,
    autonomy: bool,
    remote: RemoteSparql | None,
    allow_update: bool,
) -> None:
    """Serve the tools of the store at `path`, if there is one, and the jobs, until standard input closes."""

    async def run(server: Server) -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with ExitStack() as opened:
        tools = []
        if path is not None:
            store = opened.enter_context(open_store(path, read_only=not writes))
            tools = graph_tools(store, writes=writes, autonomy=autonomy, remote=remote, allow_update=allow_update)
        asyncio.run(run(server_for(tools, jobs)))
