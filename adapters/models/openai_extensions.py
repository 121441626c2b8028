"""The fields that other servers add to OpenAI's chat completions, which langchain-openai neither reads nor sends."""

from functools import cache
from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatResult
from langchain_openai.chat_models.base import BaseChatOpenAI

# DeepSeek, Qwen and Kimi use the first, OpenRouter the next two, and Gemini the last.
_ON_A_MESSAGE = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
# Gemini's thought signature, itself and through LiteLLM.
_ON_A_CALL = ("extra_content", "provider_specific_fields")
_KEY = "reasoning_fields"


class _Extensions(BaseChatOpenAI):
    def _create_chat_result(self, response: dict | openai.BaseModel, generation_info: dict | None = None) -> ChatResult:
        body = response.model_dump(warnings=False) if isinstance(response, openai.BaseModel) else response
        choice = (body.get("choices") or [{}])[0] if isinstance(body, dict) else {}
        if choice.get("error") or choice.get("finish_reason") == "error":  # OpenRouter's, once a reply has begun
            raise ValueError(choice.get("error") or {"code": 502, "message": "the reply ended in an error"})
        result = super()._create_chat_result(response, generation_info)
        if not result.generations:
            raise ValueError({"code": 502, "message": "the reply has no choices"})
        said, extras = choice["message"], result.generations[0].message.additional_kwargs
        own = {name: said[name] for name in _ON_A_MESSAGE if said.get(name) is not None}
        # By position, since Gemini may give its calls no ids.
        calls = [{name: call[name] for name in _ON_A_CALL if call.get(name)} for call in said.get("tool_calls") or ()]
        if own or any(calls):
            extras[_KEY] = {"message": own, "calls": calls}
        return result

    def _get_request_payload(self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any) -> dict:
        must_have_reasoned = kwargs.pop("must_have_reasoned", False)
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        turns = payload.get("messages", [])  # the Responses API has none
        for message, turn in zip(self._convert_input(input_).to_messages(), turns, strict=False):
            if fields := message.additional_kwargs.get(_KEY):
                turn.update(fields["message"])
                for call, own in zip(turn.get("tool_calls", ()), fields["calls"], strict=False):
                    call.update(own)
        # DeepSeek wants the field in every turn of the assistant, also in one that it did not write itself.
        if must_have_reasoned or any("reasoning_content" in turn for turn in turns):
            for turn in turns:
                if turn["role"] == "assistant":
                    turn.setdefault("reasoning_content", " ")
        return payload


def with_extensions(chat: BaseChatOpenAI) -> BaseChatOpenAI:
    """A copy of a chat model, with its settings and clients, that also reads and sends these fields."""
    copy = chat.model_copy()
    object.__setattr__(copy, "__class__", _extended(type(chat)))
    return copy


def shows_reasoning(extras: dict[str, Any]) -> bool:
    """Whether a reply with these `additional_kwargs` came with its reasoning, or a signature of it."""
    fields = extras.get(_KEY)
    return bool(fields) and (any(fields["message"].values()) or any(fields["calls"]))


@cache
def _extended(kind: type[BaseChatOpenAI]) -> type:
    """A subclass, so that a caller's AzureChatOpenAI or ChatDeepSeek keeps what is its own."""
    return type(kind.__name__, (_Extensions, kind), {"__module__": kind.__module__})
