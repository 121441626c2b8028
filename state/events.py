"""The event stream: what a graph tells its caller while it runs, with stream_mode="custom"."""

from contextlib import suppress
from typing import Any, Literal

from langgraph.config import get_stream_writer
from typing_extensions import TypedDict

Kind = Literal[
    "progress",
    "model.replied",
    "model.routed",
    "tool.called",
    "tool.blocked",
    "trust.changed",
    "question.asked",
    "cache.hit",
    "concepts.retrieved",
    "answer.given",
]


class Event(TypedDict):
    kind: Kind
    stage: str
    message: str
    done: int
    total: int  # 0 while it is not known
    data: dict[str, Any]  # JSON, by kind


def announce(stage: str, message: str, done: int = 0, total: int = 0) -> None:
    _send(Event(kind="progress", stage=stage, message=message, done=done, total=total, data={}))


def emit(kind: Kind, stage: str, message: str, /, **data: Any) -> Event:
    return _send(Event(kind=kind, stage=stage, message=message, done=0, total=0, data=data))


def _send(event: Event) -> Event:
    # Outside a graph there is no stream, and nobody to tell.
    with suppress(RuntimeError, KeyError):
        get_stream_writer()(event)
    return event
