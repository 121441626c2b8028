"""The loop in which an agent calls tools until its work is done."""

import json
from collections.abc import Callable, Mapping

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..adapters.models import ToolCall
from ..prompts import blocks, prompt
from ..state.events import emit
from .model_session import Message, ModelSession

REPLY_TOKENS = 3000
_SUMMARY_TOKENS = 300
_MOST_CALLS_A_TURN = 30
_OPENING = 2  # the system prompt and the task, which are never compacted

# Given a tool and its arguments, why the call must not be made, if there is a reason.
Gate = Callable[[BaseTool, dict], str | None]


def specs(tools: Mapping[str, BaseTool]) -> list[dict]:
    return [convert_to_openai_tool(tool) for tool in tools.values()]


def spare_room(session: ModelSession, system: str, tools: Mapping[str, BaseTool]) -> int:
    """Count the tokens that the task may take, leaving some for the turns that follow."""
    taken = session.size([{"role": "system", "content": system}], tools=specs(tools))
    return max(session.room(session.reply_size(REPLY_TOKENS)) - taken, 0) * 3 // 4


def converse(
    session: ModelSession,
    system: str,
    task: str,
    tools: Mapping[str, BaseTool],
    done: Callable[[], bool],
    turns: int,
    reminder: str | None = None,
    gate: Gate | None = None,
) -> None:
    """Let the model call tools until `done()` holds, for at most `turns` replies.

    A reply with no tool call ends the conversation, unless there is a `reminder` to give, once.
    """
    messages: list[Message] = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    offered, length = specs(tools), session.reply_size(REPLY_TOKENS)
    for _ in range(turns):
        if session.size(messages, tools=offered) > session.room(length):
            messages = _compacted(session, messages, offered, session.room(length))
        reply = session.ask(messages, length, tools=offered)
        if reply is None:
            return
        calls = reply["tool_calls"][:_MOST_CALLS_A_TURN]
        if calls:
            results = {call["id"]: _result(session.role, call, tools, gate) for call in sorted(calls, key=_bottom_up)}
            messages.append({"role": "assistant", "content": reply["text"], "tool_calls": calls})
            messages += [{"role": "tool", "tool_call_id": c["id"], "content": results[c["id"]][0]} for c in calls]
            # The model may have signed off in the same turn, before it could know that an edit was refused.
            if any(refused for _, refused in results.values()):
                continue
        elif reply["problem"] or reminder:
            messages.append({"role": "assistant", "content": reply["text"][:400] or "(nothing)"})
            messages.append({"role": "user", "content": reply["problem"] or reminder})
            reminder = None
        else:
            return
        if done():
            return


def _bottom_up(call: ToolCall) -> int:
    """Sort key that puts the lowest edit in the file first, since all use the line numbers that the model saw."""
    start = call["args"].get("start_line")
    return -start if call["name"] == "output_data_replace" and isinstance(start, int) else 0


def _result(role: str, call: ToolCall, tools: Mapping[str, BaseTool], gate: Gate | None) -> tuple[str, bool]:
    """Run a tool call. Returns what the model is told, and whether that is the refusal of an edit."""
    if call["name"] not in tools:
        return f"Error: you have no tool {call['name']}. Your tools: {', '.join(tools)}.", False
    tool = tools[call["name"]]
    if gate and (reason := gate(tool, call["args"])):
        emit("tool.blocked", role, f"Blocked {tool.name}: {reason}", tool=tool.name, args=call["args"], reason=reason)
        return f"Error: this call was blocked, because {reason}", False
    said = tool.invoke({"type": "tool_call", "id": call["id"], "name": call["name"], "args": call["args"]})
    emit("tool.called", role, f"Called {tool.name}", tool=tool.name, args=call["args"], result=str(said.content))
    return str(said.content), said.status == "error" and bool((tool.metadata or {}).get("writes"))


def _compacted(session: ModelSession, messages: list[Message], offered: list[dict], room: int) -> list[Message]:
    """Replace older turns with a summary. If none can be had, they are dropped and the model is told so."""
    starts = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    opening, latest = messages[:_OPENING], messages[starts[-1] :] if starts else []
    if session.size([*opening, *latest], tools=offered) + 2 * _SUMMARY_TOKENS > room:
        latest = []
    older = messages[_OPENING : len(messages) - len(latest)]
    if not older:
        return messages
    share = room // len(older)
    record = "\n".join(
        f"{m['role']}: {json.dumps(m.get('tool_calls') or m['content'], ensure_ascii=False)[:share]}" for m in older
    )
    request = [
        {"role": "system", "content": prompt("agent/compact")},
        {"role": "user", "content": blocks(record=record)},
    ]
    reply = session.ask(request, _SUMMARY_TOKENS)
    summary = (
        reply["text"] if reply and not reply["problem"] else "They were dropped for lack of room. Read less at once."
    )
    return [*opening, {"role": "user", "content": blocks(your_earlier_turns=summary)}, *latest]
