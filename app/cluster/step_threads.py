"""The thread pool that steps run in, which knows how long the oldest has been running."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

# By default there are only a few more than cores, and steps mostly wait for a model.
_MOST = 512


class StepThreads(ThreadPoolExecutor):
    """A pool that times its tasks. Aegra ends a late or cancelled run, but cannot end the thread of its step."""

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
