"""Anthropic's API."""

import os

from langchain_anthropic import ChatAnthropic

from ...core.errors import InputError
from .backend import ProviderReply, ProviderRequest
from .chat import Chat


class Anthropic(Chat):
    if_unreachable = "Check the network, and ANTHROPIC_BASE_URL if you set it."
    if_unauthorised = "Check ANTHROPIC_API_KEY."

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        return self._invoke(self._chat, request, max_tokens=request.max_tokens, timeout=seconds)


def connect(model: str) -> Anthropic:
    if not os.environ.get("ANTHROPIC_API_KEY", "").strip():
        raise InputError(f"the model anthropic:{model} needs ANTHROPIC_API_KEY.")
    chat = ChatAnthropic.model_validate({"model": model, "max_retries": 0, "disable_streaming": True})
    # At the default effort, thinking would use up the reply's limit.
    if "low" in (chat.profile or {}).get("reasoning_effort_levels", ()):
        chat.reasoning_effort = "low"
    return Anthropic(chat, "anthropic", chat.anthropic_api_url)
