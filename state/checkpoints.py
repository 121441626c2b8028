"""The SQLite checkpointer that lets a run outlive its process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

from ..core.errors import InputError


@contextmanager
def open_checkpointer(path: Path) -> Iterator[SqliteSaver]:
    try:
        with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
            yield SqliteSaver(connection)
    except sqlite3.DatabaseError as error:
        raise InputError(f"the run's checkpoints cannot be used ({error}). Start the run again.", str(path)) from error
