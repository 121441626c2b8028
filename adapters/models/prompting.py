"""Putting a question in the form that a model can take."""

import json
from dataclasses import dataclass
from typing import Any

from ...core.budget import estimate_tokens
from ...prompts import prompt
from .backend import Abilities, Json, ProviderRequest
from .schemas import closed_object, parameters_of, sketch, strict

# What a chat template adds: markers around each message, a default system prompt, and how to call tools.
_PER_MESSAGE, PER_PROMPT, _PER_TOOLSET = 8, 48, 128


@dataclass(frozen=True)
class ModelRequest:
    messages: list[Json]
    schema: Json | None
    tools: list[Json]
    max_tokens: int

    def emulates_tools(self, abilities: Abilities) -> bool:
        return bool(self.tools) and not abilities.tools


def reply_limit(max_tokens: int, abilities: Abilities, reasoning_tokens: int) -> int:
    """The token limit to send: the answer's, with room for reasoning, which counts towards it."""
    limit = max_tokens + (min(reasoning_tokens, abilities.context // 4) if abilities.reasons else 0)
    return min(limit, abilities.longest_reply or limit)


def as_request(question: ModelRequest, abilities: Abilities, reasoning_tokens: int) -> ProviderRequest:
    messages, schema, tools = question.messages, question.schema, question.tools
    if not (tools and abilities.tools):
        messages = _without_tool_turns(messages)
    if "reasoning state" in abilities.refused_parameters:
        messages = [{key: value for key, value in message.items() if key != "reasoning"} for message in messages]
    if question.emulates_tools(abilities):
        messages = _instructed(messages, _tool_instructions(tools, schema))
        schema, tools = calls_schema(tools, schema), []
    elif schema and (tools or abilities.reply_format != "schema" or not abilities.sees_schema):
        messages = _instructed(messages, prompt("agent/reply_json").format(form=sketch(schema)))
    # A grammar for the reply would leave a model no way to call a tool.
    form = abilities.reply_format if schema and not tools else "text"
    tools = [tool | {"function": tool["function"] | {"parameters": parameters_of(tool)}} for tool in tools]
    limit = reply_limit(question.max_tokens, abilities, reasoning_tokens)
    return ProviderRequest(messages, schema if form == "schema" else None, form == "json", tools, limit, abilities)


def prompt_size(request: ProviderRequest) -> int:
    size = PER_PROMPT
    for message in request.messages:
        size += _PER_MESSAGE + estimate_tokens(_content(message)) + (message.get("reasoning") or {}).get("tokens", 0)
        size += sum(_PER_MESSAGE + estimate_tokens(_json(call)) for call in message.get("tool_calls") or ())
    if request.tools:
        size += _PER_TOOLSET + estimate_tokens(_json(request.tools))
    return size + (schema_size(request) if request.abilities.sees_schema else 0)


def schema_size(request: ProviderRequest) -> int:
    return estimate_tokens(_json(strict(request.schema) or request.schema)) if request.schema else 0


def calls_schema(tools: list[Json], answer: Json | None) -> Json:
    """The structured reply that stands in for tool calls."""
    calls = [
        closed_object({"name": {"type": "string", "enum": [tool["function"]["name"]]}, "args": parameters_of(tool)})
        for tool in tools
    ]
    answers = [answer or {"type": "string"}, {"type": "null"}]
    return closed_object({"tool_calls": {"type": "array", "items": {"anyOf": calls}}, "answer": {"anyOf": answers}})


def transcript(messages: list[Json]) -> tuple[str, str]:
    """The system prompt and the rest, for a program that takes a single prompt."""
    system = "\n\n".join(_content(message) for message in messages if message["role"] == "system")
    turns = [message for message in messages if message["role"] != "system"]
    # Tagged even when alone, because a prompt that starts with a slash would be a command.
    return system or "Answer the user's last message.", "\n\n".join(
        f"<{turn['role']}>\n{_content(turn)}\n</{turn['role']}>" for turn in turns
    )


def _tool_instructions(tools: list[Json], answer: Json | None) -> str:
    lines = (
        f"- {tool['function']['name']} {sketch(parameters_of(tool))}: {tool['function'].get('description', '')}"
        for tool in tools
    )
    return prompt("agent/reply_tools").format(
        tools="\n".join(lines), answer=sketch(answer) if answer else '"your answer"'
    )


def _without_tool_turns(messages: list[Json]) -> list[Json]:
    """Earlier calls and results as ordinary turns, which alternate as many chat templates demand."""
    names: dict[str, str] = {}
    turns: list[Json] = []
    for message in messages:
        role, content = message["role"], _content(message)
        if calls := message.get("tool_calls"):
            names |= {call["id"]: call["name"] for call in calls}
            content = _json({"tool_calls": [{"name": c["name"], "args": c["args"]} for c in calls], "answer": None})
        elif role == "tool":
            role, content = "user", f"Result of {names.get(message['tool_call_id'], 'the call')}:\n{content}"
        if names and turns and turns[-1]["role"] == role:
            content = f"{turns.pop()['content']}\n\n{content}"
        turns.append({"role": role, "content": content})
    return turns


def _instructed(messages: list[Json], instructions: str) -> list[Json]:
    if messages and messages[0]["role"] == "system":
        return [{"role": "system", "content": f"{_content(messages[0])}\n\n{instructions}"}, *messages[1:]]
    return [{"role": "system", "content": instructions}, *messages]


def _content(message: Json) -> str:
    return message.get("content") or ""


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
