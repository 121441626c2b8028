"""Reading a local file or a pipe of any size a piece at a time, under the file policy."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...core.rdf.content import unpacked_blocks
from ...core.rdf.document import Dataset
from ...core.rdf.parse_pieces import BLOCK, parse_pieces
from ...core.rdf.relative_iris import Location
from ...state.settings import Settings
from ..http import is_url
from ..loader import Source, load_dataset, parse_options
from ..storage.files import reading
from .locations import local_path


@contextmanager
def open_pieces(source: Source, settings: Settings) -> Iterator[Callable[[], Iterator[Dataset]]]:
    """A function that reads the source from its start, each time it is called. A URL or inline data is one piece."""
    if not isinstance(source, str | Path) or is_url(str(source)):
        dataset = load_dataset(source, settings)
        yield lambda: iter([dataset])
        return
    stored = path = local_path(source, settings)

    def blocks() -> Iterator[bytes]:
        with reading(path), stored.open("rb") as file:
            yield from unpacked_blocks(file, str(path), BLOCK)

    with ExitStack() as stack:
        with reading(path), path.open("rb") as file:
            if not file.seekable():  # a pipe can be read only once
                stored = Path(stack.enter_context(tempfile.TemporaryDirectory()), "data")
                with stored.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        location, fetch = parse_options(path, next(blocks(), b""), settings)
        assert isinstance(location, Location)
        yield lambda: parse_pieces(blocks, str(path), location, fetch, settings.max_file_size)
