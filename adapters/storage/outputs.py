"""Writing a user's output file without destroying what a person has put there.

A file counts as ours if its SHA-256 was recorded when it was written: under OWLSMITH_HOME, which survives a copy or a
Git checkout of the file, and in an extended attribute, which survives a change of home. Any other file is renamed
before the new one takes its place.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from .files import drafted, real_path
from .home import private

FORMAT = 1
_ATTRIBUTE = f"user.owlsmith.v{FORMAT}.sha256"


class Outputs:
    """Writes output files, backing up edited ones. Each write returns the line to show if it made a backup."""

    def __init__(self, home: Path) -> None:
        self._home, self._digests = home, home / "output-digests" / f"v{FORMAT}"

    def write(self, path: Path, content: str | bytes | Iterator[str], *, unedited: bool = False) -> list[str]:
        """Write a file. `unedited` says that the caller has proof, such as a manifest, that the old one is ours."""
        with drafted(path, content) as draft:
            return self.install(draft, path, unedited=unedited)

    def install(self, draft: Path, path: Path, *, unedited: bool = False) -> list[str]:
        """Move a finished file from the same folder to `path`. Raises OSError."""
        target, digest, lines = real_path(path), _digest(draft), []
        if digest:
            self._record(draft, digest)
        if not unedited and self.is_edited(target) and not (digest and _digest(target) == digest):
            backup = _set_aside(target)
            shown = backup if path.is_symlink() else path.with_name(backup.name)
            lines.append(f"{path} was edited, or not written by owlsmith, so it is kept as {shown}")
        draft.replace(target)
        return lines

    def is_edited(self, path: Path) -> bool:
        """Whether a file is there that holds something, and is not as we wrote it."""
        if not path.is_file() or not path.stat().st_size:
            return False
        if (digest := _digest(path)) is None:
            return True
        with suppress(OSError):
            return _marked(path) != digest and not (self._digests / digest).exists()
        return True

    def _record(self, draft: Path, digest: str) -> None:
        """Record a file's hash as ours. If that fails, the price is a needless backup."""
        private(self._home, "output-digests")
        with suppress(OSError):
            self._digests.mkdir(exist_ok=True)
            (self._digests / digest).touch(mode=0o600)
        if sys.platform == "linux":
            with suppress(OSError):
                os.setxattr(draft, _ATTRIBUTE, digest.encode())


def _marked(path: Path) -> str | None:
    if sys.platform == "linux":
        with suppress(OSError, ValueError):
            return os.getxattr(path, _ATTRIBUTE).decode()
    return None


def _digest(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _set_aside(target: Path) -> Path:
    """Rename a file to NAME.bak, or NAME.2.bak and so on. The ending keeps it out of a pattern such as *.ttl."""
    names = (f"{target.name}.{number}.bak" if number > 1 else f"{target.name}.bak" for number in count(1))
    while True:
        backup = target.with_name(next(names))
        with suppress(FileExistsError):
            backup.touch(exist_ok=False)  # reserves the name, since a rename would replace an earlier backup
            return target.replace(backup)
