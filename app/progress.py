"""The line that shows how far a run has come."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress(shown: bool) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    if not shown:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("Starting", total=None)

        def show(event: Mapping[str, Any]) -> None:
            if event["kind"] != "progress":
                return
            counted = {"completed": event["done"], "total": event["total"]} if event["total"] else {}
            display.update(task, description=event["message"], **counted)

        yield show
