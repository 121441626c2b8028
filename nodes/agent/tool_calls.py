"""The tool node and its middleware: a role uses only its own tools, and a gate may block a call."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from ...tools.roles import agent_tools
from .conversation import Conversation

if TYPE_CHECKING:
    from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode


@cache
def tool_node() -> "ToolNode":
    """The one tool node. It is made on first use, since it would add a tenth to the time of a run with no model."""
    from langgraph.prebuilt import ToolNode

    return ToolNode([*agent_tools().values()], wrap_tool_call=_guarded, handle_tool_errors=False)


def call_tools(state: Any, config: RunnableConfig) -> Any:
    return tool_node().invoke(state, config)


def _guarded(request: "ToolCallRequest", execute: Callable[["ToolCallRequest"], Any]) -> Command:
    """A result that has an artifact is that of a call which was not made."""
    conversation: Conversation = request.runtime.context  # pyright: ignore[reportAssignmentType]
    conversation.catch_up(request.state)
    call, tools = request.tool_call, conversation.tools

    def refused(why: str, **artifact: Any) -> ToolMessage:
        about: Any = {"tool_call_id": call["id"], "name": call["name"]}
        return ToolMessage(f"Error: {why}", status="error", artifact=artifact, **about)

    if call["name"] not in tools:
        result = refused(f"you have no tool {call['name']}. Your tools: {', '.join(tools)}.", unknown=True)
    elif conversation.gate and (reason := conversation.gate(tools[call["name"]], call["args"])):
        result = refused(f"this call was blocked, because {reason}", blocked=reason)
    else:
        with conversation.context.in_use():
            # The lookups depend on the settings, so the node does not hold them.
            result = execute(request.override(tool=tools[call["name"]]))  # pyright: ignore[reportCallIssue]
    conversation.observe(result, request.state["messages"])
    return Command(update={"messages": [result], "spent": conversation.session.spent()})
