"""Any LangChain chat model. It is told the form of a reply in words, since that works with all of them."""

from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from ..http import without_credentials
from .backend import Abilities, Backend, ProviderReply, ProviderRequest
from .prices import listed_context
from .reasoning_state import as_message, reasoning_tokens, state_of
from .recovery import without_thoughts

_LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "max_new_tokens", "max_completion_tokens", "num_predict")
_TRUNCATED = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal", "safety"}


class Chat(Backend):
    def __init__(self, chat: BaseChatModel, provider: str | None = None, address: str | None = None) -> None:
        name = getattr(chat, "model_name", None) or getattr(chat, "model", None)
        package = type(chat).__module__.partition(".")[0].removeprefix("langchain_")
        super().__init__(provider or package, name if isinstance(name, str) else type(chat).__name__)
        self._chat, self.retired = chat, (chat.profile or {}).get("status") == "deprecated"
        self.secrets.update(value.get_secret_value() for value in vars(chat).values() if isinstance(value, SecretStr))
        if address:
            self.address = without_credentials(address).partition("?")[0].rstrip("/")
            self.secrets.update(credentials(address))

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        profile = self._chat.profile or {}
        return Abilities.with_context(
            context,
            None if context else profile.get("max_input_tokens") or listed_context(self),
            tools=type(self._chat).bind_tools is not BaseChatModel.bind_tools and profile.get("tool_calling", True),
            reasons=profile.get("reasoning_output", False),
            longest_reply=profile.get("max_output_tokens"),
        )

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        limits = {name: request.max_tokens for name in _LIMIT_FIELDS if name in type(self._chat).model_fields}
        return self._invoke(self._chat.model_copy(update=limits) if limits else self._chat, request)

    def _invoke(self, chat: BaseChatModel, request: ProviderRequest, **options: Any) -> ProviderReply:
        runnable: Runnable[Any, AIMessage] = chat.bind_tools(request.tools) if request.tools else chat
        messages = [as_message(turn, self.name) for turn in request.messages]
        # The agent puts the checked reply in its state, so `stream_mode="messages"` would otherwise give it twice.
        return self._read(runnable.invoke(messages, {"tags": ["nostream"]}, **options), request)

    def _read(self, message: AIMessage, request: ProviderRequest) -> ProviderReply:
        about, usage = message.response_metadata, message.usage_metadata or {}
        reasons = {str(about.get(key)).lower() for key in ("finish_reason", "done_reason", "stop_reason")}
        reasons.add((about.get("incomplete_details") or {}).get("reason", ""))
        refusals = (block.get("refusal") for block in message.content if isinstance(block, dict))
        refusal, text = (
            message.additional_kwargs.get("refusal") or next(filter(None, refusals), None),
            str(message.text),
        )
        sent = usage.get("input_tokens", 0)
        return ProviderReply(
            text=refusal or text,
            tool_calls=[dict(call) for call in (*message.tool_calls, *message.invalid_tool_calls)],
            ending="refused" if refusal or reasons & _REFUSED else "truncated" if reasons & _TRUNCATED else "complete",
            input_tokens=sent,
            output_tokens=max(usage.get("output_tokens", 0), usage.get("total_tokens", 0) - sent),
            cached_tokens=usage.get("input_token_details", {}).get("cache_read", 0),
            reasoned=reasoning_tokens(message) > 0 or without_thoughts(text) != text.strip(),
            reasoning=state_of(message, self.name) if request.tools else None,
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
