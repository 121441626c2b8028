"""Ollama, through its own API, which alone lets a request choose its context window."""

import json
import os
from contextvars import ContextVar
from dataclasses import replace

import httpx
from langchain_ollama import ChatOllama

from ..network import client_options
from .backend import Abilities, Json, ProviderReply, ProviderRequest
from .chat import Chat
from .schemas import portable, shallow_tool

# One size for every request, because Ollama loads the model again whenever it changes.
DEFAULT_CONTEXT = 16_384
_seconds: ContextVar[float] = ContextVar("seconds")


class Ollama(Chat):
    if_unreachable = "Start it with `ollama serve`, or set OLLAMA_HOST."
    if_unauthorised = "Check OLLAMA_API_KEY, or the credentials in OLLAMA_HOST."

    def __init__(self, chat: ChatOllama) -> None:
        super().__init__(chat, "ollama", _address(chat.base_url))
        self._ollama = chat
        self._thinking: bool | str | None = chat.reasoning
        self.if_unknown = f"Fetch it with `ollama pull {self.model}`."

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        _seconds.set(seconds)
        shown = self._ollama._client.show(self.model)
        facts, features = shown.modelinfo or {}, shown.capabilities
        wanted = context or self._ollama.num_ctx or DEFAULT_CONTEXT
        if self._thinking is None and "thinking" in (features or ()):
            # gpt-oss cannot stop thinking, and takes a level instead.
            self._thinking = self.effort if facts.get("general.architecture") == "gptoss" else self.effort != "low"
        return Abilities(
            context=min(wanted, facts.get(f"{facts.get('general.architecture')}.context_length") or wanted),
            context_source="server",
            tools=features is None or "tools" in features,
            reply_format="schema",
            reasons=bool(self._thinking),
        )

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        _seconds.set(seconds)
        window = request.abilities.context
        chat = self._ollama.model_copy(
            update={
                "num_ctx": window,
                "num_predict": request.max_tokens,
                "reasoning": self._thinking,
                "format": portable(request.schema) if request.schema else "json" if request.json_mode else None,
            }
        )
        answer = self._invoke(chat, replace(request, tools=list(map(shallow_tool, request.tools))), stream=False)
        return replace(answer, prompt_cut=answer.input_tokens >= window)


def connection(**client: float) -> Json:
    """The arguments with which a chat model or an embedder of langchain-ollama reaches the environment's server."""
    return {"base_url": os.environ.get("OLLAMA_HOST"), "client_kwargs": client_options(_address(None)) | client}


def connect(model: str) -> Ollama:
    return Ollama(ChatOllama(model=model, sync_client_kwargs={"auth": _amend}, **connection()))


def _address(given: str | None) -> str:
    host = given or os.environ.get("OLLAMA_HOST") or "127.0.0.1:11434"
    return host if "://" in host else f"http://{host}"


def _amend(request: httpx.Request) -> httpx.Request:
    """Add what the client has no argument for. ``auth`` is the one hook of httpx that may replace a request.

    With ``truncate`` off a long prompt is an error. A timeout closes the connection, which stops the model.
    """
    body = json.loads(request.content) | ({"truncate": False} if request.url.path.endswith("/chat") else {})
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    timeout = httpx.Timeout(_seconds.get(), connect=min(_seconds.get(), 5))
    return httpx.Request("POST", request.url, headers=headers, json=body, extensions={"timeout": timeout.as_dict()})
