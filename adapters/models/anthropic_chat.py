"""Anthropic's API."""

import os

from anthropic import DefaultHttpxClient
from langchain_anthropic import ChatAnthropic

from ...core.errors import InputError
from ..network import client_options
from .backend import ProviderReply, ProviderRequest
from .chat import Chat


class Anthropic(Chat):
    if_unreachable = "Check the network, and ANTHROPIC_BASE_URL if you set it."
    if_unauthorised = "Check ANTHROPIC_API_KEY."

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        # At the default effort, thinking would use up the reply's limit.
        levels = (self._chat.profile or {}).get("reasoning_effort_levels", ())
        effort = {"reasoning_effort": self.effort} if self.effort in levels else {}
        return self._invoke(self._chat, request, max_tokens=request.max_tokens, timeout=seconds, **effort)


def connect(model: str) -> Anthropic:
    if not os.environ.get("ANTHROPIC_API_KEY", "").strip():
        raise InputError(f"the model anthropic:{model} needs ANTHROPIC_API_KEY.")
    chat = ChatAnthropic.model_validate({"model": model, "max_retries": 0, "disable_streaming": True})
    address = chat.anthropic_api_url or "https://api.anthropic.com"
    chat.http_client = DefaultHttpxClient(**client_options(address, chat.anthropic_proxy))
    return Anthropic(chat, "anthropic", address)
