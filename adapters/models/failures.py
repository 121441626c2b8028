"""Classify a provider's exception, and describe it without the keys that it may hold."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from ...state.settings import Settings
from ..http import without_secrets
from ..network import connection_advice
from ..retries import Retries, retry_after
from .backend import Backend, Json
from .errors import ModelUnavailable

Kind = Literal["timeout", "too long", "unreachable", "transient", "refused", "unpaid", "final"]

# Servers also echo a key in part, or masked in the middle.
_KEY_LIKE = re.compile(r"\b(?:sk-|gh[opsu]_|github_pat_)[\w*.-]{6,}|(?<=Bearer )[^\s'\"]{8,}|(?<=://)[^/\s]+(?=@)")
_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|prompt is too long|input is too long|maximum (?:model|prompt) length", re.I
)
_LACKING = re.compile(r"support|available|enable|requires|must be|unknown|unrecogni[sz]ed", re.I)
_REFUSED = re.compile(r"content_filter|content_policy|invalid_prompt|data_inspection_failed")
_UNPAID = re.compile(r"insufficient_quota|credit_balance|billing_|(?:spend|usage)_limit|credit balance is too low")
# The Responses API reports these in a reply of status 200.
_STATUS_OF_CODE = {"server_error": 500, "rate_limit_exceeded": 429}
# By name, because the providers' libraries use two HTTP packages and are imported only when needed.
_CONNECT = {"ConnectError", "ConnectTimeout", "ProxyError", "ConnectionRefusedError", "gaierror"}
_TIMEOUT = {"TimeoutError", "TimeoutException", "TimeoutExpired", "ModelTimeoutError"}
_DROPPED = {"ReadError", "WriteError", "RemoteProtocolError", "ConnectionResetError"}


@dataclass(frozen=True)
class ProviderFailure:
    kind: Kind
    status: int | None
    detail: str
    retry_after: float = 0

    @property
    def names_a_limit(self) -> bool:
        """Whether the server lacks a feature. A complaint about one schema says nothing about the next."""
        return bool(_LACKING.search(self.detail)) and "invalid schema" not in self.detail.lower()

    def is_worth_retrying(self, longest_wait: float) -> bool:
        return self.kind == "transient" and self.retry_after <= longest_wait

    def unavailable(self, backend: Backend, tries: int) -> ModelUnavailable:
        cause = f"answered {self.status}" if self.status else "failed"
        if self.kind == "unreachable":
            cause, way_out = (
                "cannot be reached",
                connection_advice(self.detail, backend.address) or backend.if_unreachable,
            )
        elif self.kind == "unpaid":
            way_out = "Add credit to the account, or raise its spending limit."
        elif self.status in (401, 403):
            way_out = backend.if_unauthorised
        elif self.status == 404:
            way_out = backend.if_unknown
        elif self.status == 429:
            wait = f" It asks for a wait of {self.retry_after:.0f} s." if self.retry_after >= 1 else ""
            way_out = f"Check your quota, or lower the setting model_concurrency.{wait}"
        elif self.kind == "transient":
            way_out = "Try again later, or choose another model."
        else:
            way_out = "Check the model and its address, or choose another."
        where = f" at {backend.address}" if backend.address else ""
        often = f" in the last of {tries} tries" if tries > 1 else ""
        return ModelUnavailable(f"the model {backend.name}{where} {cause}{often} ({self.detail[:240]}). {way_out}")


def model_retries(settings: Settings, deadline: float | None = None) -> Retries:
    return Retries(settings.model_retries, deadline, first_pause=0.5)


def diagnose(error: BaseException, secrets: Iterable[str]) -> ProviderFailure:
    chain = list(_causes(error))
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    body = _body(error)
    codes = f"{body.get('code')} {body.get('type')}"
    # An error that comes with status 200, as OpenRouter's do, has its status as its code.
    given = (getattr(error, "status_code", None), body.get("code"), _STATUS_OF_CODE.get(str(body.get("code"))))
    status = next((status for status in given if isinstance(status, int) and 400 <= status < 600), None)
    said = _message(chain[-1] if kinds & (_CONNECT | _DROPPED) else error)
    detail = " ".join(_KEY_LIKE.sub("***", without_secrets(said, secrets, 4)).split()).rstrip(".")
    # Ollama's exception drops the headers, but the one that it replaces has them.
    headers = next(filter(None, (getattr(getattr(link, "response", None), "headers", None) for link in chain)), {})
    if kinds & _CONNECT:
        return ProviderFailure("unreachable", None, detail)
    if kinds & _TIMEOUT:
        return ProviderFailure("timeout", None, detail)
    if "ContextOverflowError" in kinds or status == 413 or (status != 429 and _TOO_LONG.search(detail)):
        return ProviderFailure("too long", status, detail)
    if _REFUSED.search(codes) or "flagged_input" in _metadata(body):
        return ProviderFailure("refused", status, detail)
    # OpenRouter adds Retry-After to a 402 if only the requests in flight exceed the balance.
    if _UNPAID.search(f"{codes} {detail.lower()}") or (status == 402 and not retry_after(headers)):
        return ProviderFailure("unpaid", status, detail)
    if status in (402, 408, 429) or (status or 0) >= 500 or kinds & _DROPPED or getattr(error, "is_retryable", False):
        return ProviderFailure("transient", status, detail, retry_after(headers))
    return ProviderFailure("final", status, detail)


def tls_advice(error: BaseException) -> str:
    """A sentence to append to a message, if an untrusted certificate is behind the error."""
    advice = connection_advice(" ".join(map(str, _causes(error))))
    return f" {advice}" if advice else ""


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _body(error: BaseException) -> Json:
    """The provider's error object. langchain-openai raises one that came with status 200 as a ValueError's argument."""
    given = getattr(error, "body", None) or getattr(error, "error", None)
    if not given and isinstance(error, ValueError) and error.args:
        given = error.args[0] if isinstance(error.args[0], dict) else getattr(error.args[0], "__dict__", None)
    return _unwrapped(given)


def _unwrapped(body: Any) -> Json:
    body = body[0] if isinstance(body, list) and body else body  # Gemini's is a list of one
    body = body.get("error") or body if isinstance(body, dict) else body
    return body if isinstance(body, dict) else {"message": body}


def _metadata(body: Json) -> Json:
    return body["metadata"] if isinstance(body.get("metadata"), dict) else {}


def _message(error: BaseException) -> str:
    body = _body(error)
    said = str(body.get("message") or error) or type(error).__name__
    # OpenRouter says only "Provider returned error", and attaches what the provider said.
    if upstream := _metadata(body).get("raw"):
        with suppress(ValueError, TypeError):
            upstream = json.loads(upstream)
        return f"{said}: {_unwrapped(upstream).get('message') or upstream}"
    return said
