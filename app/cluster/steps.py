"""The threads that steps run in."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

# By default there are only a few more than cores, and steps mostly wait for a model.
_MOST = 512


class StepThreads(ThreadPoolExecutor):
    """Aegra ends a run that is late or cancelled, but nothing can end the thread that its step is in."""

    def __init__(self) -> None:
        super().__init__(_MOST)
        self._since: dict[Future[Any], float] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = super().submit(fn, *args, **kwargs)
        self._since[future] = time.monotonic()
        future.add_done_callback(self._since.pop)
        return future

    def longest(self) -> float:
        """For how many seconds the oldest unfinished step has gone on."""
        now = time.monotonic()
        return now - min(self._since.copy().values(), default=now)
