"""Processes that make chunks.

They are fresh interpreters that import this module alone. So nothing is forked from a thread, and the caller's
script is not run again, as it would be by multiprocessing.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import Any, Self

from ...core.errors import InputError
from ...core.generation.bulk.chunks import Chunk, ChunkMaker
from ...core.generation.bulk.writing import Format

Task = tuple[int, Format, bool]  # the arguments of Foundry.chunk
# Ctrl-C ends a worker at once and in silence, even while it imports.
_START = f"import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); from {__name__} import serve; serve()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class ChunkWorkers:
    """They start at once, so that they import while the mould is compiled. With none, chunks are made here."""

    def __init__(self, number: int) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment}
        self._processes = [subprocess.Popen([sys.executable, "-P", "-c", _START], **pipes) for _ in range(number)]
        self._threads = ThreadPoolExecutor(max(number, 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass

    def make(self, foundry: ChunkMaker, tasks: Sequence[Task]) -> Iterator[Chunk]:
        """In order, and never far ahead of whoever takes them."""
        if not self._processes:
            yield from (foundry.chunk(*task) for task in tasks)
            return
        idle: SimpleQueue[tuple[Any, bytes]] = SimpleQueue()
        briefing = pickle.dumps(foundry)
        for process in self._processes:
            idle.put((process, briefing))

        def ask(task: Task) -> Chunk:
            process, unsent = idle.get()
            try:
                process.stdin.write(unsent + pickle.dumps(task))
                process.stdin.flush()
                answer = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                raise InputError("a worker process was ended, perhaps for lack of memory.") from error
            finally:
                idle.put((process, b""))
            if isinstance(answer, InputError):
                raise answer
            return answer

        submitted = (self._threads.submit(ask, task) for task in tasks)
        ahead: deque[Future[Chunk]] = deque(islice(submitted, len(self._processes) + 2))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(islice(submitted, 1))


def serve() -> None:
    messages: SimpleQueue[Any] = SimpleQueue()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.disable()

    def listen() -> None:
        """The pipe closes when the parent ends, however it ends, and this process then goes too."""
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(sys.stdin.buffer))

    def watch() -> None:
        try:
            listen()
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    foundry: ChunkMaker = messages.get()
    gc.freeze()
    with suppress(BrokenPipeError):
        while True:
            if isinstance(message := messages.get(), ChunkMaker):
                foundry = message
                continue
            try:
                pickle.dump(foundry.chunk(*message), answers)
            except InputError as error:  # such as a query that runs too long
                pickle.dump(error, answers)
            answers.flush()
            # Once a chunk, when there is least to look at.
            gc.collect()
    os._exit(0)
