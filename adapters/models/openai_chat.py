"""OpenAI, and any server that speaks its protocol."""

import os
import re
from dataclasses import replace

import openai
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import SecretStr

from ...core.errors import InputError
from ..http import is_url, without_credentials
from ..network import client_options
from .backend import Abilities, Json, ProviderReply, ProviderRequest
from .chat import Chat, basic_authorisation, credentials
from .openai_extensions import shows_reasoning, with_extensions
from .schemas import portable, strict

_OWN_MODELS = re.compile(r"(?:ft:)?(?:gpt-(?!oss)|chatgpt-|o\d)")
# Families that reason unless told not to, under any vendor's prefix. Any other model shows it in its first reply.
_REASONING_MODELS = re.compile(
    r"(?:^|[/:.])o\d|gpt-(?:[5-9]|oss)|deepseek-(?:r\d|v[4-9])|gemini-(?:2\.5|[3-9])|qwen-?[3-9]|qwq|grok-[4-9]"
    r"|glm-(?:4\.[5-9]|[5-9])|minimax-m|magistral|thinking|reason(?:er|ing)",
    re.I,
)
# On chat completions these take tools only with their reasoning turned off.
_TOOLS_NEED_RESPONSES = re.compile(r"(?:ft:)?gpt-(?:5\.[4-9]|[6-9])")


class OpenAI(Chat):
    if_unreachable = "Check OPENAI_BASE_URL, and that the server is running."
    if_unauthorised = "Check OPENAI_API_KEY."
    if_unknown = "Check the model's name and OPENAI_BASE_URL, which usually ends in /v1."

    def __init__(self, chat: BaseChatOpenAI) -> None:
        super().__init__(chat, "openai", str(chat.root_client.base_url))
        self._own, self._openai = bool(_OWN_MODELS.match(self.model)), with_extensions(chat)

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        abilities = super().abilities(context, seconds)
        reasons = abilities.reasons or bool(_REASONING_MODELS.search(self.model))
        return replace(abilities, reply_format="schema", sees_schema=self._own, reasons=reasons)

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        chat, refused, responses = self._openai, request.abilities.refused_parameters, self._uses_responses(request)
        options: Json = {"timeout": seconds}
        body = dict(chat.extra_body or {})
        # In the body, because ChatOpenAI would rename it to max_completion_tokens, which other servers ignore.
        (options if responses or self._own or "max_tokens" in refused else body)["max_tokens"] = request.max_tokens
        if not responses and self._needs_responses(request):
            options["reasoning_effort"] = "none"
        elif request.abilities.reasons and not (
            chat.reasoning_effort or chat.reasoning or "reasoning_effort" in refused
        ):
            options["reasoning_effort"] = self.effort
        if responses and chat.store is None:
            # As on chat completions, the server keeps no prompt. Reasoning then travels with the conversation.
            options |= {"store": False, "include": [*(chat.include or ()), "reasoning.encrypted_content"]}
        if form := self._response_format(request):
            # In the body, because the client would parse the reply itself, and raise for one that is cut off.
            (options if responses else body)["response_format"] = form
        if "reasoning left out" in refused:
            options["must_have_reasoned"] = True
        chat = chat.model_copy(update={"use_responses_api": responses, "extra_body": body or None})
        return self._invoke(chat, request, **options)

    def lowered(self, request: ProviderRequest, complaint: str, status: int) -> Abilities | None:
        abilities, responses = request.abilities, self._uses_responses(request)
        if responses and status in (404, 405, 501) and not self._openai.use_responses_api:
            return abilities.refusing("responses")
        if request.tools and "/v1/responses" in complaint and not responses and not self._needs_responses(request):
            return replace(abilities.refusing("tools with reasoning"), reasons=True)
        for parameter, sign in (
            ("max_tokens", "max_completion_tokens"),
            ("reasoning_effort", "effort|support thinking|think value"),
            ("reasoning left out", "reasoning_content.*(?:passed back|is missing)|missing.*reasoning_content"),
        ):
            if re.search(sign, complaint) and parameter not in abilities.refused_parameters:
                return abilities.refusing(parameter)
        return super().lowered(request, complaint, status)

    def _needs_responses(self, request: ProviderRequest) -> bool:
        known = (
            _TOOLS_NEED_RESPONSES.match(self.model) or "tools with reasoning" in request.abilities.refused_parameters
        )
        return bool(request.tools and known)

    def _uses_responses(self, request: ProviderRequest) -> bool:
        if self._openai.use_responses_api is not None:  # the caller's choice, or a model that has no other API
            return self._openai.use_responses_api
        return self._needs_responses(request) and "responses" not in request.abilities.refused_parameters

    def _response_format(self, request: ProviderRequest) -> Json | None:
        if not request.schema:
            return {"type": "json_object"} if request.json_mode else None
        # Other servers enforce a schema as it is, and spare the model a null for each member that it leaves out.
        closed = strict(request.schema) if self._own else None
        described = {"name": "reply", "schema": closed or portable(request.schema), "strict": bool(closed)}
        return {"type": "json_schema", "json_schema": described}

    def _read(self, message: AIMessage, request: ProviderRequest) -> ProviderReply:
        answer = super()._read(message, request)
        # Ollama's /v1 takes no window, and shows that it cut a prompt only by reporting exactly its own.
        from_ollama = message.response_metadata.get("system_fingerprint") == "fp_ollama"
        return replace(
            answer,
            prompt_cut=from_ollama and answer.input_tokens in (2048, 4096, 8192, 16_384, 32_768),
            reasoned=answer.reasoned or shows_reasoning(message.additional_kwargs),
        )


def connection(what: str) -> Json:
    """The arguments with which a chat model or an embedder of langchain-openai reaches the environment's server."""
    address, key = os.environ.get("OPENAI_BASE_URL", "").strip(), os.environ.get("OPENAI_API_KEY", "").strip()
    if not address and not key:
        raise InputError(f"{what} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
    if address and not is_url(address):
        raise InputError("OPENAI_BASE_URL must start with http:// or https://.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds characters that no key has. Copy it again.")
    url = without_credentials(address) if address else "https://api.openai.com/v1"
    options = client_options(url, os.environ.get("OPENAI_PROXY"))
    return {
        "base_url": url,
        "api_key": SecretStr(key or "no-key"),
        "default_headers": basic_authorisation(address),
        "max_retries": 0,
        "openai_proxy": None,
        "http_client": openai.DefaultHttpxClient(**options),
        "http_async_client": openai.DefaultAsyncHttpxClient(**options),
    }


def connect(model: str) -> OpenAI:
    backend = OpenAI(ChatOpenAI(model=model, disable_streaming=True, **connection(f"the model openai:{model}")))
    backend.secrets.update(credentials(os.environ.get("OPENAI_BASE_URL", "").strip()))
    return backend
