"""The event stream: what a graph tells its caller while it runs, with stream_mode="custom"."""

from langgraph.config import get_stream_writer
from typing_extensions import TypedDict


class Event(TypedDict):
    stage: str
    message: str
    done: int
    total: int  # 0 while it is not known


def announce(stage: str, message: str, done: int = 0, total: int = 0) -> None:
    get_stream_writer()(Event(stage=stage, message=message, done=done, total=total))
