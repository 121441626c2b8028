"""Validate the shapes that read across chunks on the whole data set, before any of it is written."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ...adapters.processes.chunk_workers import ChunkWorkers, Task
from ...core.errors import InputError
from ...core.generation.bulk.chunks import Chunk
from ...core.generation.bulk.generator import Generator
from ...core.generation.bulk.writing import Format
from ...core.rdf.graph import Graph, from_lines
from ...state.events import announce

# From the number of chunks to those of this shard.
Share = Callable[[int], range]


@contextmanager
def validated_chunks(
    generator: Generator, workers: ChunkWorkers, share: Share, format: Format, check_stop: Callable[[], None]
) -> Iterator[Callable[[int], Iterator[Chunk]]]:
    """Gives a function from a number of finished chunks to the rest of this shard's. The data is settled by then.

    If a shape reads across chunks, all are made first, those of other shards too. So every shard comes to the same
    verdict and the same repair, and a stream gets no data that fails.
    """

    def made(done: int) -> Iterator[Chunk]:
        mine = share(generator.dataset.chunks)
        return workers.make(generator.maker, [(number, format, number == mine[0]) for number in mine[done:]])

    while generator.crossing and not generator.fault:
        with _held() as held:
            if _holds_as_whole(generator, workers, share(generator.dataset.chunks), format, check_stop, held):
                yield lambda done: _stored(held, done)
                return
    yield made


def _held() -> BinaryIO:
    try:
        return tempfile.TemporaryFile()
    except OSError as error:
        raise _cannot_hold(error) from error


def _holds_as_whole(
    generator: Generator,
    workers: ChunkWorkers,
    mine: range,
    format: Format,
    check_stop: Callable[[], None],
    held: BinaryIO,
) -> bool:
    chunks, excerpt = generator.dataset.chunks, Graph()
    tasks: list[Task] = [(number, format, number in mine[:1]) for number in range(chunks)]
    for number, chunk in enumerate(workers.make(generator.maker, tasks)):
        check_stop()
        if chunk.violations:
            generator.fault = f"a chunk could not be made to conform: {chunk.violations[0]}"
            return False
        announce("bulk", "Making the data, to validate it as a whole", number + 1, chunks)
        excerpt.update(from_lines(chunk.excerpt))
        try:
            held.write(pickle.dumps(chunk._replace(excerpt="")) if number in mine else b"")
            held.flush()
        except OSError as error:
            raise _cannot_hold(error) from error
    announce("bulk", f"Validating {len(excerpt):,} triples as a whole")
    return generator.holds_as_whole(excerpt)


def _stored(held: BinaryIO, done: int) -> Iterator[Chunk]:
    size, number = held.tell(), 0
    held.seek(0)
    while held.tell() < size:
        chunk, number = pickle.load(held), number + 1
        if number > done:
            yield chunk


def _cannot_hold(error: OSError) -> InputError:
    return InputError(f"the data cannot be held for validation: {error.strerror}.", tempfile.gettempdir())
