"""Where a conversation goes next."""

from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.graph import END
from langgraph.runtime import Runtime
from langgraph.types import Send

from ...state.agent import AgentState
from .conversation import Conversation
from .model_turns import first_kept


def next_step(state: AgentState, runtime: Runtime[Conversation]) -> Any:
    """The next call of the model's last turn, or else its next turn. Calls share a draft, so they run one by one."""
    conversation, messages = runtime.context, state["messages"]
    replies = [(at, message) for at, message in enumerate(messages) if isinstance(message, AIMessage)]
    if state["ended"]:
        return END
    at, reply = replies[-1]
    results = [message for message in messages[at:] if isinstance(message, ToolMessage)]
    if waiting := [call for call in reply.tool_calls if all(call["id"] != r.tool_call_id for r in results)]:
        return Send("tools", [min(waiting, key=_bottom_up)])
    # The model may have signed off in the same turn, before it could know that an edit was refused.
    refused = any(_is_refused_edit(result, conversation) for result in results)
    if len(replies) >= conversation.turns or (not refused and conversation.done()):
        return END
    return "compact" if first_kept(state, conversation) > state["summarised"] else "model"


def _bottom_up(call: ToolCall) -> int:
    """Sort key that puts the lowest edit in the file first, since all use the line numbers that the model saw."""
    start = call["args"].get("start_line")
    return -start if call["name"] == "output_data_replace" and isinstance(start, int) else 0


def _is_refused_edit(result: ToolMessage, conversation: Conversation) -> bool:
    is_error = result.status == "error" and not result.artifact
    return is_error and bool((conversation.tools[str(result.name)].metadata or {}).get("writes"))
