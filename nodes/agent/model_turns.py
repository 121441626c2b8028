"""The steps that call the model: a turn of the conversation, and the summary of a history that has grown too long."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.runtime import Runtime

from ...prompts import blocks, prompt
from ...state.agent import AgentState
from ..model_session import Message
from .conversation import MOST_CALLS_A_TURN, OPENING, Conversation, calls_in

_SUMMARY_TOKENS = 300
_LONGEST_ASIDE = 400
_ROLES = {"system": "system", "human": "user"}


def call_model(state: AgentState, runtime: Runtime[Conversation]) -> dict[str, Any]:
    """A reply with no tool call ends the conversation, unless it is faulty or there is a reminder to give."""
    conversation, session = runtime.context, runtime.context.session
    conversation.catch_up(state)
    reply = session.account(session.send(shown(state), conversation.reply_tokens, tools=conversation.offered))
    if reply is None:
        return {"ended": True, "spent": session.spent()}
    calls: Any = reply["tool_calls"][:MOST_CALLS_A_TURN]
    metadata = {"usage": reply["usage"], "reasoning": reply.get("reasoning")}
    said = AIMessage(reply["text"], tool_calls=calls, response_metadata=metadata)
    conversation.observe(said, state["messages"])
    if calls:
        return {"messages": [said], "spent": session.spent()}
    if retort := reply["problem"] or (None if state["reminded"] else conversation.reminder):
        conversation.observe(again := HumanMessage(retort), [*state["messages"], said])
        return {"messages": [said, again], "reminded": True, "spent": session.spent()}
    return {"messages": [said], "ended": True, "spent": session.spent()}


def compact(state: AgentState, runtime: Runtime[Conversation]) -> dict[str, Any]:
    """Replace older turns with a summary. If none can be had, they are dropped and the model is told so."""
    conversation, session, messages = runtime.context, runtime.context.session, state["messages"]
    conversation.catch_up(state)
    room, kept = session.room(conversation.reply_tokens), first_kept(state, conversation)
    older = shown(state | {"messages": messages[:kept]})[OPENING:]  # pyright: ignore[reportArgumentType]
    share = room // len(older)
    record = "\n".join(
        f"{m['role']}: {json.dumps(m.get('tool_calls') or m['content'], ensure_ascii=False)[:share]}" for m in older
    )
    request = [
        {"role": "system", "content": prompt("agent/compact")},
        {"role": "user", "content": blocks(record=record)},
    ]
    reply = session.ask(request, _SUMMARY_TOKENS)
    dropped = "They were dropped for lack of room. Read less at once."
    summary = reply["text"] if reply and not reply["problem"] else dropped
    return {"summary": summary, "summarised": kept, "spent": session.spent()}


def first_kept(state: AgentState, conversation: Conversation) -> int:
    """The index of the first message that the model can still be shown: any, those of its last turn, or none."""
    session, messages, start = conversation.session, state["messages"], state["summarised"]
    room = session.room(conversation.reply_tokens)
    if session.size(shown(state), tools=conversation.offered) <= room:
        return start
    last = max((at for at in range(start, len(messages)) if messages[at].type == "ai"), default=len(messages))
    size = session.size(_as_dicts([*messages[:OPENING], *messages[last:]]), tools=conversation.offered)
    return last if last > start and size + 2 * _SUMMARY_TOKENS <= room else len(messages)


def shown(state: AgentState) -> list[Message]:
    """The prompt of the next turn."""
    messages = state["messages"]
    summary = [HumanMessage(blocks(your_earlier_turns=state["summary"]))] if state["summary"] else []
    return _as_dicts([*messages[:OPENING], *summary, *messages[state["summarised"] :]])


def _as_dicts(messages: Sequence[AnyMessage]) -> list[Message]:
    """As the gateway takes them. Results follow their calls in the order of the calls, however they were run."""
    turns: list[Message] = []
    results: dict[str, Message] = {}
    for message in messages:
        if isinstance(message, ToolMessage):
            results[message.tool_call_id]["content"] = message.text
        elif isinstance(message, AIMessage) and message.tool_calls:
            calls = calls_in(message)
            reasoning = message.response_metadata["reasoning"]
            results = {call["id"]: {"role": "tool", "tool_call_id": call["id"], "content": ""} for call in calls}
            turns += [{"role": "assistant", "content": message.text, "tool_calls": calls, "reasoning": reasoning}]
            turns += results.values()
        elif isinstance(message, AIMessage):
            turns.append({"role": "assistant", "content": message.text[:_LONGEST_ASIDE] or "(nothing)"})
        else:
            turns.append({"role": _ROLES[message.type], "content": message.text})
    return turns
