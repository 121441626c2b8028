"""Reading local files within a limit, and writing them without ever leaving half of one."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from ...core.errors import InputError
from ...core.rdf.content import too_large

DRAFT = r"\.owlsmith-[0-9a-f]{16}\.tmp"  # the name of what a killed process may leave of a write


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Word what goes wrong in reading a user's file."""
    try:
        if path.is_dir():
            raise InputError("is a folder, not a file.", str(path))
        yield
    except FileNotFoundError as error:
        raise InputError("no such file.", str(path)) from error
    except OSError as error:
        raise InputError(f"cannot be read: {_reason(error)}.", str(path)) from error


def read_file(path: Path, limit: int) -> bytes:
    with reading(path):
        if path.stat().st_size > limit:
            raise too_large(str(path), limit)
        with path.open("rb") as file:
            content = file.read(limit + 1)  # a pipe has no size to check beforehand
    if len(content) > limit:
        raise too_large(str(path), limit)
    return content


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that would replace an input or could not be written."""
    try:
        target = real_path(path)
        for source in inputs:
            if real_path(source) == target or (target.exists() and source.exists() and target.samefile(source)):
                raise InputError(f"would overwrite the input {source}. Choose another output file.", str(path))
        _check_replaceable(target, path)
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"cannot be written: {folder} is a file, not a folder.", str(path))
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"cannot be written: no permission to write in {folder}.", str(path))
    except OSError as error:
        raise unwritable(error, path) from error


def is_among(path: Path, files: Iterable[str | Path]) -> bool:
    return path.exists() and any(Path(file).exists() and path.samefile(file) for file in files)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, gzipped if its name ends in .gz. A user's output goes through `outputs.Outputs`."""
    with drafted(path, content) as draft:
        draft.replace(real_path(path))


@contextmanager
def drafted(path: Path, content: str | bytes | Iterator[str]) -> Iterator[Path]:
    """A hidden file with the content and the mode that `path` should have, for the caller to rename."""
    pieces = [content] if isinstance(content, str | bytes) else content
    target = real_path(path)
    draft = draft_beside(target)
    try:
        _check_replaceable(target, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            copy_mode(target, draft)
            is_packed = path.suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else nullcontext(file) as sink:
                for piece in pieces:
                    sink.write(piece.encode() if isinstance(piece, str) else piece)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    except OSError as error:
        raise unwritable(error, path) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def draft_beside(target: Path) -> Path:
    """A new hidden name in the same folder, because a rename is atomic only within one file system."""
    return target.parent / f".owlsmith-{secrets.token_hex(8)}.tmp"


def copy_mode(target: Path, draft: Path) -> None:
    """Give a draft the permissions of the file that it will replace, if there is one."""
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)


def unwritable(error: OSError, name: Path | str) -> InputError:
    return InputError(f"cannot be written: {_reason(error)}.", str(name))


def real_path(path: Path) -> Path:
    # Unlike Path.resolve before Python 3.13, this does not raise on a loop of links.
    return Path(os.path.realpath(path))


def _check_replaceable(target: Path, path: Path) -> None:
    if target.is_dir():
        raise InputError("is a folder. Give the name of a file to write.", str(path))
    if os.path.lexists(target) and not target.is_file():
        raise InputError("is not a regular file, so it cannot be replaced.", str(path))
    # A rename would succeed, and so ignore that someone protected the file.
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError("cannot be written: the file is read-only.", str(path))


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
