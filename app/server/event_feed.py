"""Server-sent events for a run. They are read from its folder, so any process may be running it."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from ...adapters.records import EVENTS, read_events
from ...adapters.storage.runs import ACTIVE, Run
from .refusal import Refusal
from .registry import Registry

_QUIET_SECONDS = 15
# Proxies close a connection that is silent for long.
KEEP_ALIVE = ": waiting\n\n"


async def states(registry: Registry, name: str) -> AsyncIterator[Run]:
    """Poll a run, at growing intervals, until it has stopped."""
    pause = 0.01
    while True:
        run = await run_in_threadpool(lambda: registry.current(registry.get(name)))
        yield run
        if run.status not in ACTIVE:
            return
        if registry.scheduler.closed:
            raise Refusal(503, f"the server is stopping. The next one will finish the run {name}.")
        await asyncio.sleep(pause := min(pause * 1.2, 0.2))


async def events(registry: Registry, run: Run, after: int) -> AsyncIterator[dict[str, Any] | None]:
    """Each event, until the run has stopped. None after a long silence."""
    folder, size, last_sent = registry.runs.folder(run), 0, time.monotonic()
    async for _ in states(registry, run.id):
        before = size
        with suppress(FileNotFoundError):
            size = (folder / EVENTS).stat().st_size
        for event in await run_in_threadpool(read_events, folder, after) if size != before else ():
            after, last_sent = event["seq"], time.monotonic()
            yield event
        if time.monotonic() - last_sent > _QUIET_SECONDS:
            last_sent = time.monotonic()
            yield None


def message(event: str | None, data: Any, id: int | None = None) -> str:
    """Format one server-sent event. It is ASCII, since some clients end a line at U+2028 too."""
    fields = {"id": id, "event": event, "data": json.dumps(data)}
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None) + "\n"


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, content: AsyncIterator[str], status_code: int = 200) -> None:
        super().__init__(content, status_code, {"x-accel-buffering": "no"})
