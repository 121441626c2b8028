"""What a provider's exception means, told without the keys that it may hold."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

from .backend import Backend
from .errors import ModelUnavailable

Kind = Literal["timeout", "too long", "unreachable", "passing", "final"]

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
        elif self.kind == "passing":
            way_out = "Try again later, or choose another model."
        else:
            way_out = "Check the model and its address, or choose another."
        where = f" at {backend.address}" if backend.address else ""
        often = f" in the last of {tries} tries" if tries > 1 else ""
        return ModelUnavailable(f"the model {backend.name}{where} {cause}{often} ({self.detail[:240]}). {way_out}")


def diagnose(error: BaseException, secrets: Iterable[str]) -> ProviderFailure:
    chain = list(_causes(error))
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    status = getattr(error, "status_code", None)
    status = status if isinstance(status, int) and status >= 400 else None
    said = _message(chain[-1] if kinds & (_CONNECT | _DROPPED) else error)
    detail = " ".join(_KEY_LIKE.sub("***", hidden(said, secrets)).split()).rstrip(".")
    # Ollama's exception drops the headers, but the one that it replaces has them.
    headers = next(filter(None, (getattr(getattr(link, "response", None), "headers", None) for link in chain)), {})
    if kinds & _CONNECT:
        return ProviderFailure("unreachable", None, detail)
    if kinds & _TIMEOUT:
        return ProviderFailure("timeout", None, detail)
    if "ContextOverflowError" in kinds or status == 413 or (status != 429 and _TOO_LONG.search(detail)):
        return ProviderFailure("too long", status, detail)
    passing = status in (408, 429) or (status or 0) >= 500 or bool(kinds & _DROPPED)
    if passing and getattr(error, "code", None) != "insufficient_quota":
        return ProviderFailure("passing", status, detail, _retry_after(headers))
    return ProviderFailure("final", status, detail)


def hidden(text: str, secrets: Iterable[str], shortest: int = 4) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, "***")
    return text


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


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds or a date, as in RFC 9110, or OpenAI's milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else 0
