"""What owlsmith keeps under OWLSMITH_HOME, which only its user may read.

The home may be a folder that the user already had, so its own mode is left alone. Each of our entries in it is closed
instead, and that covers whatever a library such as SQLite or DuckDB puts inside.
"""

import logging
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, get_args

Entry = Literal[
    "answers",
    "answers-1.sqlite",
    "artifacts",
    "embeddings",
    "imports",
    "indexes",
    "lookups",
    "output-digests",
    "runs",
    "threads",
    "traces",
]
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def private(home: Path, entry: Entry) -> Path:
    """The path of an entry, which is made if it is missing. If it cannot be, the write that follows says why."""
    path = home / entry
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.suffix:
            path.mkdir(mode=0o700, exist_ok=True)
        elif not path.exists():
            path.touch(mode=0o600)
    restrict(home)
    return path


def restrict(home: Path) -> None:
    """Close each entry that others can open, as those of earlier releases are."""
    for path in (home / entry for entry in get_args(Entry)):
        try:
            mode = stat.S_IMODE(path.stat().st_mode)
        except OSError:
            continue
        if mode & _OTHERS:
            try:
                path.chmod(mode & ~_OTHERS)
            except OSError as error:
                _warn_once(path, error.strerror)


@cache
def _warn_once(path: Path, reason: str | None) -> None:
    logging.getLogger(__name__).warning("Other users can open %s, and that cannot be changed: %s.", path, reason)
