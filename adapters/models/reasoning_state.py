"""What a model wants back of its own reasoning when its tool calls are answered.

The state is JSON. `model` says whose it is, and `tokens` what it adds to a prompt. `content` and `extras` are the parts
of LangChain's message that the provider packages keep reasoning in, and from which they send it back.
"""

import re

from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages

from ...core.budget import estimate_tokens
from .backend import Json

_CALL_BLOCKS = ("tool_use", "function_call", "tool_call", "invalid_tool_call")
_ABOUT_REASONING = re.compile(r"reasoning|thinking|thought|signature")


def reasoning_tokens(message: AIMessage) -> int:
    """The tokens of a reply that went into reasoning, as reported or else as estimated from its text."""
    usage = message.usage_metadata or {}
    # Gemini leaves them out of the reply's tokens, but not out of the total.
    unlisted = usage.get("total_tokens", 0) - usage.get("input_tokens", 0) - usage.get("output_tokens", 0)
    shown = "".join(block.get("reasoning") or "" for block in message.content_blocks if block["type"] == "reasoning")
    return usage.get("output_token_details", {}).get("reasoning") or max(unlisted, 0) or estimate_tokens(shown)


def state_of(message: AIMessage, model: str) -> Json | None:
    blocks = [block for block in message.content if isinstance(block, dict)]
    reasoned = any(
        _ABOUT_REASONING.search(str([block.get("type"), *block, *block.get("extras", ())])) for block in blocks
    )
    extras = {key: value for key, value in message.additional_kwargs.items() if value and _ABOUT_REASONING.search(key)}
    if not (reasoned or extras):
        return None
    about = {
        key: value for key, value in message.response_metadata.items() if key in ("model_provider", "output_version")
    }
    content = blocks if reasoned else []
    return {"model": model, "tokens": reasoning_tokens(message), "content": content, "extras": extras, "about": about}


def as_message(turn: Json, model: str) -> BaseMessage:
    """A turn as LangChain's message, with its reasoning if that is this model's. Another could not verify it."""
    plain = {key: value for key, value in turn.items() if key != "reasoning"} | {"content": turn.get("content") or ""}
    (message,), state = convert_to_messages([plain]), turn.get("reasoning")
    if state and state["model"] == model:
        message.content = _blocks(state["content"], plain) if state["content"] else message.content
        message.additional_kwargs |= state["extras"]
        message.response_metadata |= state["about"]
    return message


def _blocks(written: list[Json], turn: Json) -> list[str | Json]:
    """The blocks in their order, which Anthropic checks, but with only the calls and the text that the caller kept."""
    kept = {call["id"] for call in turn.get("tool_calls") or ()}
    blocks = [b for b in written if b.get("type") not in _CALL_BLOCKS or b.get("call_id", b.get("id")) in kept]
    if "".join(b["text"] for b in blocks if b.get("type") == "text").strip() != turn["content"]:
        blocks = [block for block in blocks if block.get("type") != "text"]
        first_call = next((at for at, block in enumerate(blocks) if block.get("type") in _CALL_BLOCKS), len(blocks))
        blocks[first_call:first_call] = [{"type": "text", "text": turn["content"]}] if turn["content"] else []
    return [dict(block) for block in blocks]
