"""Finding the JSON object in what a model wrote."""

import json
import math
import re
from typing import Any

from .backend import Json

_THOUGHTS = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)|(?![\s`]*(?:json\s*)?[{\[]).*?</think>", re.S)
_START = re.compile(r'\{\s*(?:"|\}|\Z)')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)|[{}\[\],:]', re.S)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[}\]])', re.S)
_FENCED = re.compile(r"```(?:json)?\s*(?=\{)", re.I)
_MAX_DEPTH = 64


def without_thoughts(text: str) -> str:
    """A reply without its <think> part. Some chat templates open the tag, so that only its end is there."""
    thoughts = _THOUGHTS.match(text)
    return text[thoughts.end() if thoughts else 0 :].strip()


def find_object(text: str) -> tuple[Json | None, str | None]:
    """The object and what is wrong with it. Of an unfinished object, the complete members."""
    fence = None if text.startswith("{") else _FENCED.search(text)
    start = _START.search(text, fence.end() if fence else 0)
    if start is None or re.fullmatch(r"(?:```\w*)?\s*\[\s*", text[: start.start()]):
        return None, "The reply is not a JSON object."
    body, finished = _complete_part(text[start.start() :])
    try:
        value = _loads(_TRAILING_COMMA.sub(lambda found: found[1] or "", body))
    except json.JSONDecodeError as error:
        return None, f"The reply is not valid JSON: {error.msg} at `{error.doc[error.pos : error.pos + 30]}`."
    return (value, None) if finished else (value or None, "The JSON object is not finished.")


def storable(value: Any) -> Any:
    """The value without what a checkpoint cannot hold: infinities and halves of surrogate pairs."""
    return _loads(json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode())


def _complete_part(text: str) -> tuple[str, bool]:
    """Up to the object's end, or else up to its last complete member, and closed there."""
    closers: list[str] = []
    previous = ""
    cut: tuple[int, str] | None = None
    for token in _TOKEN.finditer(text):
        sign, end = token[0], None
        if sign in ("{", "["):
            closers.append("}" if sign == "{" else "]")
            if len(closers) > _MAX_DEPTH:
                break
        elif sign in ("}", "]"):
            closers.pop()
            if not closers:
                return text[: token.end()], True
            end = token.end()
        elif sign == ",":
            end = token.start()
        elif re.fullmatch(r'"(?:[^"\\]|\\.)*+"', sign, re.S) and (previous == ":" or closers[-1] == "]"):
            end = token.end()
        # Half of a list is a shorter list, but half of one of its items is not an item.
        if end is not None and "]" not in closers[:-1]:
            cut = end, "".join(reversed(closers))
        previous = sign
    return (text[: cut[0]] + cut[1] if cut else "{}"), False


def _loads(text: str) -> Any:
    return json.loads(text, strict=False, parse_float=_finite, parse_constant=_finite, parse_int=_whole)


def _finite(digits: str) -> float | None:
    return number if math.isfinite(number := float(digits)) else None


def _whole(digits: str) -> int | float | None:
    """Checkpoints hold integers of at most 64 bits."""
    return int(digits) if len(digits) <= 20 and abs(int(digits)) < 2**63 else _finite(digits)
