"""Show how far a run has come: on a terminal as a bar, and in a log as a line now and then."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic
from typing import Any

Show = Callable[[Mapping[str, Any]], None]
_LOG_SECONDS = 20.0


@contextmanager
def progress(shown: bool) -> Iterator[Show]:
    if not shown:
        yield lambda _: None
        return
    with _bar() if sys.stderr.isatty() else log_lines(_LOG_SECONDS) as show:
        yield lambda event: show(event) if event["kind"] == "progress" else None


@contextmanager
def _bar() -> Iterator[Show]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("Starting", total=None)

        def show(event: Mapping[str, Any]) -> None:
            counted = {"completed": event["done"], "total": event["total"]} if event["total"] else {}
            display.update(task, description=event["message"], **counted)

        yield show


@contextmanager
def log_lines(seconds: float) -> Iterator[Show]:
    """Write the latest event to standard error at this interval, so that a short run writes nothing."""
    start, ended, latest = monotonic(), Event(), "Starting"

    def show(event: Mapping[str, Any]) -> None:
        nonlocal latest
        latest = event["message"] + (f" ({event['done'] / event['total']:.0%})" if event["total"] else "")

    def write() -> None:
        while not ended.wait(seconds):
            print(f"[{monotonic() - start:.0f} s] {latest}", file=sys.stderr, flush=True)

    writer = Thread(target=write, daemon=True)
    writer.start()
    try:
        yield show
    finally:
        ended.set()
        writer.join()
