"""Write bulk chunks to a stream, or to a hidden file that takes the output's name only when it is complete."""

import gzip
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...core.generation.bulk.chunks import KEY_SIZE, Chunk, Tally
from .files import copy_mode, real_path, unwritable, write_atomically

FORMAT = 1
_KEYS_AT_ONCE = 2_000_000


class Output:
    """Appends chunks and counts them. With a journal, it resumes after those that an earlier attempt finished."""

    def __init__(self, data: BinaryIO, keys: BinaryIO, journal: Path | None = None, recipe: str = "") -> None:
        self._data, self._keys, self._journal, self._recipe = data, keys, journal, recipe
        self.done, self.tally, self.keep = 0, Tally(), False
        if journal:
            self._recover(journal)

    def _recover(self, journal: Path) -> None:
        files, sizes = (self._data, self._keys), [0, 0]
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(journal.read_bytes())
            whole = all(file.seek(0, os.SEEK_END) >= size for file, size in zip(files, saved["sizes"], strict=True))
            if whole and (saved["format"], saved["recipe"]) == (FORMAT, self._recipe):
                self.done, self.tally, sizes = saved["done"], Tally(*saved["tally"]), saved["sizes"]
        for file, size in zip(files, sizes, strict=True):
            file.seek(file.truncate(size))

    def append(self, chunk: Chunk) -> None:
        for file, content in ((self._data, chunk.content), (self._keys, chunk.keys)):
            file.write(content)
            file.flush()
            if self._journal:
                os.fsync(file.fileno())
        self.done, self.tally = self.done + 1, self.tally.plus(chunk.tally)
        if self._journal:
            state = {"done": self.done, "tally": self.tally, "sizes": [self._data.tell(), self._keys.tell()]}
            write_atomically(self._journal, json.dumps({"format": FORMAT, "recipe": self._recipe, **state}))

    def repeated_keys(self) -> int:
        """How many values that have to be unique are not, across all chunks. A share is sorted at a time."""
        if not (size := self._keys.seek(0, os.SEEK_END)):
            return 0
        import numpy as np

        shares, repeated = -(-size // (KEY_SIZE * _KEYS_AT_ONCE)), 0
        for share in range(shares):
            self._keys.seek(0)
            blocks = iter(lambda: self._keys.read(KEY_SIZE * _KEYS_AT_ONCE // 4), b"")
            pairs = (np.frombuffer(block, np.uint64).reshape(-1, 2) for block in blocks)
            keys = np.concatenate([pair[pair[:, 0] % shares == share] for pair in pairs]).view(f"S{KEY_SIZE}").ravel()
            keys.sort()
            repeated += int(np.count_nonzero(keys[1:] == keys[:-1]))
        return repeated


@contextmanager
def to_stream(stream: BinaryIO) -> Iterator[Output]:
    try:
        with tempfile.TemporaryFile() as keys:
            yield Output(stream, keys)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(error, "the output") from error


@contextmanager
def to_file(
    path: Path, run: str, recipe: str, install: Callable[[Path, Path], object] = Path.replace
) -> Iterator[Output]:
    """An output that becomes `path` if `keep` is set. After an error, its finished chunks stay for a resume."""
    target = real_path(path)
    part, keys, journal = scratch = [target.with_name(f".owlsmith-{run}.{end}") for end in ("part", "keys", "json")]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            for file in (part, keys):
                file.touch()
            copy_mode(target, part)
            output = Output(
                stack.enter_context(part.open("r+b")), stack.enter_context(keys.open("r+b")), journal, recipe
            )
            yield output
        if not output.done and path.suffix.lower() == ".gz":
            part.write_bytes(gzip.compress(b"", mtime=0))  # an empty file is not valid gzip
        if output.keep:
            install(part, target)
        for file in scratch:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(error, path) from error


def agreed(path: Path, text: str) -> str:
    """Store a text unless another process has, and return the one stored. A hard link makes that atomic."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            write_atomically(draft := Path(folder, path.name), text)
            with suppress(FileExistsError):
                path.hardlink_to(draft)
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise unwritable(error, path) from error
