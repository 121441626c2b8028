"""Parse a provider's reply into text, a JSON value and tool calls, and say what the model should repair."""

import json
from typing import Any, TypedDict
from uuid import uuid4

from ...core.budget import Usage
from .backend import Json, ProviderReply
from .prompting import ModelRequest
from .recovery import find_object, storable, without_thoughts
from .schemas import parameters_of, without_absent


class ToolCall(TypedDict):
    id: str
    name: str
    args: Json


class Reply(TypedDict):
    text: str
    value: Json | None  # parsed, but not checked against the schema
    tool_calls: list[ToolCall]
    problem: str | None
    usage: Usage
    # Opaque. Put it back unchanged as "reasoning" in this turn's assistant message. Older stored replies lack it.
    reasoning: Json | None


def read_reply(answer: ProviderReply, question: ModelRequest, emulated: bool, usage: Usage) -> Reply:
    text, calls, value, problem = without_thoughts(answer.text), answer.tool_calls, None, None
    if emulated:
        text, calls, problem = _unwrapped(text, question)
    tool_calls, faults = _checked(calls, question.tools)
    if question.schema and not calls and not problem:
        value, problem = find_object(text)
        value = value and without_absent(value, question.schema)
    problem = " ".join(filter(None, (problem, *faults))) or None
    if answer.ending == "refused":
        value, tool_calls, problem = None, [], f"The request was refused{f': {text[:200]}' if text else '.'}"
    elif answer.ending == "truncated" and (problem or value is None):
        problem = f"The reply was cut off at the limit of {question.max_tokens} tokens. Give a shorter one."
    elif not without_thoughts(answer.text) and not calls:
        problem = "The reply is empty."
    return storable(
        Reply(text=text, value=value, tool_calls=tool_calls, problem=problem, usage=usage, reasoning=answer.reasoning)
    )


def _unwrapped(text: str, question: ModelRequest) -> tuple[str, list[Any], str | None]:
    """The answer and the calls in a structured reply."""
    value, problem = find_object(text)
    if value is None:
        return text, [], problem
    if "name" in value and value.keys() & {"args", "arguments"}:
        value = {"tool_calls": [value]}
    elif question.schema and not value.keys() & {"tool_calls", "answer"}:
        value = {"answer": value}
    calls, answer = value.get("tool_calls") or [], value.get("answer")
    if not calls and answer in (None, ""):
        return text, [], problem or 'The reply has neither "tool_calls" nor an "answer".'
    if calls:  # an answer beside them was written before their results were seen
        return "", calls if isinstance(calls, list) else [calls], problem
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False), [], problem


def _checked(calls: list[Any], tools: list[Json]) -> tuple[list[ToolCall], list[str]]:
    """The well-formed tool calls, and the faults of the others. Unknown tools are left for the caller to refuse."""
    offered = {tool["function"]["name"]: tool for tool in tools}
    good: list[ToolCall] = []
    faults: list[str] = []
    for call in calls:
        if not isinstance(call, dict) or not isinstance(name := call.get("name"), str) or not name:
            faults.append('Each tool call needs a "name" and its "args".')
            continue
        args = call.get("args", call.get("arguments")) or {}
        if isinstance(args, str):
            found, problem = find_object(args)
            args = None if problem else found
        if not isinstance(args, dict):
            faults.append(f"The arguments of {name} are not a complete JSON object.")
            continue
        if name in offered:
            args = without_absent(args, parameters_of(offered[name]))
        given = call.get("id")
        fresh = isinstance(given, str) and given and all(given != other["id"] for other in good)
        good.append(ToolCall(id=str(given) if fresh else f"call_{uuid4().hex[:12]}", name=name, args=args))
    return good, faults
