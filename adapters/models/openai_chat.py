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
from .backend import Abilities, Json, ProviderReply, ProviderRequest
from .chat import Chat, basic_authorisation, credentials
from .schemas import portable, strict

_OWN_MODELS = re.compile(r"(?:ft:)?(?:gpt-(?!oss)|chatgpt-|o\d)")
_REASONING_MODELS = re.compile(r"o\d|gpt-(?:[5-9]|oss)")


class OpenAI(Chat):
    if_unreachable = "Check OPENAI_BASE_URL, and that the server is running."
    if_unauthorised = "Check OPENAI_API_KEY."
    if_unknown = "Check the model's name and OPENAI_BASE_URL, which usually ends in /v1."

    def __init__(self, chat: BaseChatOpenAI) -> None:
        super().__init__(chat, "openai", str(chat.root_client.base_url))
        self._own = bool(_OWN_MODELS.match(self.model))
        self._extra, self._effort = dict(chat.extra_body or {}), chat.reasoning_effort or chat.reasoning

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        abilities = super().abilities(context, seconds)
        reasons = abilities.reasons or bool(_REASONING_MODELS.match(self.model))
        return replace(abilities, reply_format="schema", sees_schema=self._own, reasons=reasons)

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        refused = request.abilities.refused_parameters
        options: Json = {"timeout": seconds}
        if self._own or "max_tokens" in refused:
            options["max_tokens"] = request.max_tokens
        else:  # ChatOpenAI would rename it to max_completion_tokens, which other servers ignore
            options["extra_body"] = self._extra | {"max_tokens": request.max_tokens}
        if request.abilities.reasons and not self._effort and "reasoning_effort" not in refused:
            options["reasoning_effort"] = "low"
        if request.schema:
            # Other servers enforce a schema as it is, and spare the model a null for each member that it leaves out.
            closed = strict(request.schema) if self._own else None
            described = {"name": "reply", "schema": closed or portable(request.schema), "strict": bool(closed)}
            options["response_format"] = {"type": "json_schema", "json_schema": described}
        elif request.json_mode:
            options["response_format"] = {"type": "json_object"}
        try:
            return self._invoke(self._chat, request, **options)
        except openai.ContentFilterFinishReasonError:
            return ProviderReply(ending="refused")
        except openai.LengthFinishReasonError as error:
            text, usage = error.completion.choices[0].message.content or "", error.completion.usage
            sent, received = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
            return ProviderReply(text, ending="truncated", input_tokens=sent, output_tokens=received)

    def lowered(self, request: ProviderRequest, complaint: str) -> Abilities | None:
        refused = request.abilities.refused_parameters
        for parameter, sign in (("max_tokens", "max_completion_tokens"), ("reasoning_effort", "effort")):
            if sign in complaint and parameter not in refused:
                return replace(request.abilities, refused_parameters=refused | {parameter})
        return super().lowered(request, complaint)

    def _read(self, message: AIMessage, request: ProviderRequest) -> ProviderReply:
        answer = super()._read(message, request)
        # Ollama's /v1 takes no window, and shows that it cut a prompt only by reporting exactly its own.
        from_ollama = message.response_metadata.get("system_fingerprint") == "fp_ollama"
        return replace(answer, prompt_cut=from_ollama and answer.input_tokens in (2048, 4096, 8192, 16_384, 32_768))


def connect(model: str) -> OpenAI:
    address, key = os.environ.get("OPENAI_BASE_URL", "").strip(), os.environ.get("OPENAI_API_KEY", "").strip()
    if not address and not key:
        raise InputError(f"the model openai:{model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
    if address and not is_url(address):
        raise InputError("OPENAI_BASE_URL must start with http:// or https://.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds characters that no key has. Copy it again.")
    chat = ChatOpenAI(
        model=model,
        base_url=without_credentials(address) if address else "https://api.openai.com/v1",
        api_key=SecretStr(key or "no-key"),
        default_headers=basic_authorisation(address),
        max_retries=0,
        disable_streaming=True,
    )
    backend = OpenAI(chat)
    backend.secrets.update(credentials(address))
    return backend
