"""Validate the shapes that read across chunks on the whole data set, before any of it is written."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence

from ...adapters.processes.chunk_workers import ChunkWorkers, Task
from ...core.errors import InputError
from ...core.generation.bulk.chunks import Chunk, ChunkMaker
from ...core.generation.bulk.writing import Format
from ...core.rdf.graph import Graph, from_lines
from ...state.events import announce


def validated_chunks(
    maker: ChunkMaker, workers: ChunkWorkers, tasks: Sequence[Task], format: Format, check_stop: Callable[[], None]
) -> Iterator[Chunk]:
    """The chunks of `tasks`. If a shape reads across chunks, all are made first, those of other shards too.

    So every shard comes to the same verdict and the same repair, and a stream gets no data that fails.
    """
    wanted = {task[0]: task for task in tasks}
    while tasks and maker.crossing:
        every = [wanted.get(number, (number, format, False)) for number in range(maker.chunks)]
        excerpt = Graph()
        try:
            with tempfile.TemporaryFile() as held:
                for number, chunk in enumerate(workers.make(maker, every)):
                    check_stop()
                    if chunk.violations:
                        yield chunk
                        return
                    announce("bulk", "Making the data, to validate it as a whole", number + 1, maker.chunks)
                    excerpt.update(from_lines(chunk.excerpt))
                    if number in wanted:
                        pickle.dump(chunk._replace(excerpt=""), held)
                announce("bulk", f"Validating {len(excerpt):,} triples as a whole")
                if maker.holds_as_whole(excerpt):
                    held.seek(0)
                    yield from (pickle.load(held) for _ in tasks)
                    return
        except OSError as error:
            raise InputError(
                f"the data cannot be held for validation: {error.strerror}.", tempfile.gettempdir()
            ) from error
        if maker.fault:
            return
    yield from workers.make(maker, tasks)
