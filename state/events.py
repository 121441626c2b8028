"""The event stream: what a graph tells its caller while it runs, with stream_mode="custom"."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from typing import Any, Literal

from langgraph.config import get_stream_writer
from langgraph.types import StreamWriter
from typing_extensions import TypedDict

_FINDINGS = 10

Kind = Literal[
    "progress",
    "stage.measured",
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


_record: ContextVar[list[Event] | None] = ContextVar("record", default=None)
_outer_writer: ContextVar[StreamWriter | None] = ContextVar("outer_writer", default=None)


@contextmanager
def forwarding() -> Iterator[None]:
    """Send the events of a subgraph that runs in the block to this graph's stream, which would not get them."""
    token = _outer_writer.set(_writer())
    try:
        yield
    finally:
        _outer_writer.reset(token)


@contextmanager
def recording() -> Iterator[list[Event]]:
    """Collect the events that are sent while the block runs, for an observer inside the graph."""
    events: list[Event] = []
    token = _record.set(events)
    try:
        yield events
    finally:
        _record.reset(token)


def announce(stage: str, message: str, done: int = 0, total: int = 0) -> None:
    """Send a progress event."""
    _send(Event(kind="progress", stage=stage, message=message, done=done, total=total, data={}))


def measure(stage: str, message: str, /, findings: Iterable[str] = (), **figures: int) -> None:
    """Send a run's figures after a piece of work, such as its triples and violations. Each becomes a snapshot."""
    emit("stage.measured", stage, message, figures=figures, findings=list(islice(findings, _FINDINGS)))


def emit(kind: Kind, stage: str, message: str, /, **data: Any) -> Event:
    return _send(Event(kind=kind, stage=stage, message=message, done=0, total=0, data=data))


def _send(event: Event) -> Event:
    if (events := _record.get()) is not None:
        events.append(event)
    if write := _writer():
        write(event)
    return event


def _writer() -> StreamWriter | None:
    # Outside a graph there is no stream, and nobody to tell.
    with suppress(RuntimeError, KeyError):
        return _outer_writer.get() or get_stream_writer()
