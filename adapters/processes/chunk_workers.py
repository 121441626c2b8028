"""Child processes that make the chunks of a bulk run side by side."""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from typing import Self

from ...core.errors import InputError
from ...core.generation.bulk.chunks import Chunk, ChunkMaker
from ...core.generation.bulk.writing import Format
from ...core.processes.child import ChildProcess, ChildStopped
from ...core.processes.serving import ParentChannel

Task = tuple[int, Format, bool]  # the arguments of ChunkMaker.chunk


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class ChunkWorkers:
    """Workers that start at once, to import while the template is compiled. With none, chunks are made here."""

    def __init__(self, number: int) -> None:
        self._processes = [ChildProcess(__name__) for _ in range(number)]
        self._threads = ThreadPoolExecutor(max(number, 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def make(self, maker: ChunkMaker, tasks: Sequence[Task]) -> Iterator[Chunk]:
        """The chunk of each task, in order. Only a few are made ahead of the one that is taken."""
        if not self._processes:
            yield from (maker.chunk(*task) for task in tasks)
            return
        # Each process with the pickled maker, until that has been sent to it.
        idle: SimpleQueue[tuple[ChildProcess, bytes | None]] = SimpleQueue()
        pickled = pickle.dumps(maker)
        for process in self._processes:
            idle.put((process, pickled))

        def ask(task: Task) -> Chunk:
            process, unsent = idle.get()
            try:
                answer = process.ask((unsent, task))
            except ChildStopped as error:
                raise InputError("a worker process was ended, perhaps for lack of memory.") from error
            finally:
                idle.put((process, None))
            if isinstance(answer, InputError):
                raise answer
            return answer

        submitted = (self._threads.submit(ask, task) for task in tasks)
        ahead: deque[Future[Chunk]] = deque(islice(submitted, len(self._processes) + 2))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(islice(submitted, 1))


def serve(parent: ParentChannel) -> None:
    """In the child: answer each task with its chunk, or with the InputError that it raised."""
    gc.disable()
    maker: ChunkMaker | None = None
    for pickled, task in parent:
        if pickled:
            is_first, maker = maker is None, pickle.loads(pickled)
            if is_first:
                gc.freeze()
        assert maker
        try:
            parent.send(maker.chunk(*task))
        except InputError as error:  # such as a query that runs too long
            parent.send(error)
        # Once a chunk, when there is least to look at.
        gc.collect()
