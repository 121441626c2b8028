"""The failure policy of every cache: a fault is a miss and one warning, never an error."""

import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError

# Of the storage, and of reading an entry that is damaged.
_FAULTS = (OSError, sqlite3.Error, EOFError, zlib.error, ValueError, KeyError, TypeError)
_first_faults: dict[Path, object] = {}


@contextmanager
def fault_is_a_miss(path: Path) -> Iterator[None]:
    """Leave the block if the cache at `path` fails. A process warns of each cache once."""
    try:
        yield
    except _FAULTS as error:
        if _first_faults.setdefault(path, mark := object()) is mark:
            cause = error.cause.rstrip(".") if isinstance(error, InputError) else error
            logging.getLogger(__name__).warning(
                "The cache %s failed (%s), so some work will be done again.", path, cause
            )
