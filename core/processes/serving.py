"""What runs inside a `ChildProcess`: the messages from and to its parent, and limits on its memory and time."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO


class ParentChannel:
    """The child's end of the pipes. Iterating gives each request, for as long as the parent lives."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._replies = replies
        self._received: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def __iter__(self) -> Iterator[Any]:
        while True:
            yield self.receive()

    def receive(self) -> Any:
        return self._received.get()

    def send(self, message: object) -> None:
        try:
            pickle.dump(message, self._replies)
            self._replies.flush()
        except BrokenPipeError:
            os._exit(0)

    def _listen(self, requests: BinaryIO) -> None:
        """The pipe closes however the parent ends, and a thread sees that even in the middle of a request."""
        try:
            while True:
                self._received.put(pickle.load(requests))
        finally:
            os._exit(0)


@contextmanager
def limited(memory: int, seconds: float | None = None) -> Iterator[None]:
    """Refuse this process more than `memory` bytes during the block. Windows has no such limit.

    The parent keeps the time. `seconds` only ends an orphan in native code where SIGIO does not, as on macOS.
    """
    if sys.platform == "win32":
        yield
        return
    import resource

    # Rust aborts when it is refused memory, which must not leave a core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or memory < soft:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (memory, hard))
    if seconds is not None:
        signal.alarm(int(min(seconds, 1e8)) + 2)
    try:
        yield
    finally:
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def main() -> None:
    """Run `serve(parent)` of the module that the command line names."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A library that prints, or a program that reads its input, must not get between the child and its parent.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # Before the listener starts, since reading a request may import modules too.
    serve = import_module(sys.argv[1]).serve
    serve(ParentChannel(requests, replies))
