"""Classify a provider's exception, and describe it without the keys that it may hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ...state.settings import Settings
from ..http import without_secrets
from ..retries import Retries, retry_after
from .backend import Backend
from .errors import ModelUnavailable

Kind = Literal["timeout", "too long", "unreachable", "transient", "final"]

# Servers also echo a key in part, or masked in the middle.
_KEY_LIKE = re.compile(r"\b(?:sk-|gh[opsu]_|github_pat_)[\w*.-]{6,}|(?<=Bearer )[^\s'\"]{8,}|(?<=://)[^/\s]+(?=@)")
_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|prompt is too long|input is too long|maximum (?:model|prompt) length", re.I
)
_LACKING = re.compile(r"support|available|enable|requires|must be|unknown|unrecogni[sz]ed", re.I)
# By name, because the providers' libraries use two HTTP packages and are imported only when needed.
_CONNECT = {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "gaierror"}
_TIMEOUT = {"TimeoutError", "TimeoutException", "TimeoutExpired", "ModelTimeoutError"}
_DROPPED = {"ReadError", "WriteError", "RemoteProtocolError", "ConnectionResetError", "IncompleteStreamError"}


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
            cause, way_out = "cannot be reached", backend.if_unreachable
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
    status = getattr(error, "status_code", None)
    status = status if isinstance(status, int) and status >= 400 else None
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
    transient = status in (408, 429) or (status or 0) >= 500 or bool(kinds & _DROPPED)
    if transient and getattr(error, "code", None) != "insufficient_quota":
        return ProviderFailure("transient", status, detail, retry_after(headers))
    return ProviderFailure("final", status, detail)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _message(error: BaseException) -> str:
    body = getattr(error, "body", None) or getattr(error, "error", None)
    if isinstance(body, dict):
        body = body.get("error", body)
    if isinstance(body, dict):
        body = body.get("message")
    return str(body or error) or type(error).__name__
