"""Any LangChain chat model. It is told the form of a reply in words, since that works with all of them."""

from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from ..http import without_credentials
from .backend import ASSUMED_CONTEXT, Abilities, Backend, ProviderReply, ProviderRequest
from .prices import listed_context

_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "max_new_tokens", "max_completion_tokens", "num_predict")
_TRUNCATED = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal", "safety"}


class Chat(Backend):
    def __init__(self, chat: BaseChatModel, provider: str | None = None, address: str | None = None) -> None:
        name = getattr(chat, "model_name", None) or getattr(chat, "model", None)
        package = type(chat).__module__.partition(".")[0].removeprefix("langchain_")
        super().__init__(provider or package, name if isinstance(name, str) else type(chat).__name__)
        self._chat = chat
        self.secrets.update(value.get_secret_value() for value in vars(chat).values() if isinstance(value, SecretStr))
        if address:
            self.address = without_credentials(address).partition("?")[0].rstrip("/")
            self.secrets.update(credentials(address))

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        profile = self._chat.profile or {}
        return Abilities(
            context=context or profile.get("max_input_tokens") or listed_context(self) or ASSUMED_CONTEXT,
            tools=type(self._chat).bind_tools is not BaseChatModel.bind_tools and profile.get("tool_calling", True),
            reasons=profile.get("reasoning_output", False),
            longest_reply=profile.get("max_output_tokens"),
        )

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        limits = {name: request.max_tokens for name in _LIMIT_FIELDS if name in type(self._chat).model_fields}
        return self._invoke(self._chat.model_copy(update=limits) if limits else self._chat, request)

    def _invoke(self, chat: BaseChatModel, request: ProviderRequest, **options: Any) -> ProviderReply:
        runnable: Runnable[Any, AIMessage] = chat.bind_tools(request.tools) if request.tools else chat
        turns = [{key: value for key, value in turn.items() if key != "reasoning"} for turn in request.messages]
        messages = convert_to_messages([turn | {"content": turn.get("content") or ""} for turn in turns])
        return self._read(runnable.invoke(messages, **options), request)

    def _read(self, message: AIMessage, request: ProviderRequest) -> ProviderReply:
        about, usage = message.response_metadata, message.usage_metadata or {}
        reasons = {str(about.get(key)).lower() for key in ("finish_reason", "done_reason", "stop_reason")}
        reasons.add((about.get("incomplete_details") or {}).get("reason", ""))
        refusal = message.additional_kwargs.get("refusal")
        return ProviderReply(
            text=refusal or str(message.text),
            tool_calls=[dict(call) for call in (*message.tool_calls, *message.invalid_tool_calls)],
            ending="refused" if refusal or reasons & _REFUSED else "truncated" if reasons & _TRUNCATED else "complete",
            input_tokens=usage.get("input_tokens", 0),
            output_tokens=usage.get("output_tokens", 0),
            cached_tokens=usage.get("input_token_details", {}).get("cache_read", 0),
        )


def basic_authorisation(address: str) -> dict[str, str]:
    """The credentials of an address as a header, since httpx logs the address of each request."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.username is None:
        return {}
    pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}


def credentials(address: str) -> set[str]:
    parts = urlsplit(address if "://" in address else f"//{address}")
    secret = parts.password or parts.username
    return {secret, unquote(secret), basic_authorisation(address)["Authorization"].split()[1]} if secret else set()
