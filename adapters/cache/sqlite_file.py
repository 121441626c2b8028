"""A cache's SQLite file, shared by threads and processes: transactions on it, and pruning it by age."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ...core.errors import InputError
from ..retries import Retries

T = TypeVar("T")

_LOCK_SECONDS = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class SqliteFile:
    """A file that is opened, and given its tables by the script `setup`, when it is first used.

    If it is found damaged it is deleted only with `replace_damaged`, since what is left of it may have been paid for.
    """

    def __init__(
        self, path: Path, setup: str, before_open: Callable[[], object] | None = None, *, replace_damaged: bool = False
    ) -> None:
        self.path, self._setup, self._before_open, self._replace_damaged = path, setup, before_open, replace_damaged
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def run(self, work: Callable[[sqlite3.Connection], T], seconds: float = _LOCK_SECONDS) -> T:
        """What `work` returns, in one transaction. For `seconds`, it is tried again while the file is locked.

        SQLite's own timeout is not enough. Where waiting could deadlock it reports a lock at once, as it does when
        two processes switch a new file to WAL mode together. Raises sqlite3.Error or OSError.
        """

        def attempt() -> T:
            with self._lock:
                try:
                    with self._connected() as connection:
                        return work(connection)
                except sqlite3.Error as error:
                    if self._replace_damaged and _code(error) in (*_DAMAGED, sqlite3.SQLITE_ERROR):
                        self._close()
                        with suppress(OSError):
                            _delete(self.path)
                    raise

        return Retries.for_lock(seconds).run(attempt, lambda error: _code(error) == sqlite3.SQLITE_BUSY)

    def run_and_close(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """As `run`, but the connection is not kept for the next transaction."""
        with self._lock:
            try:
                return self.run(work)
            finally:
                self._close()

    def _connected(self) -> sqlite3.Connection:
        with suppress(FileNotFoundError):  # someone emptied the cache by deleting it
            if self._connection and self.path.stat().st_ino == self._inode:
                return self._connection
        self._close()
        if self._before_open:
            self._before_open()
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._connection = sqlite3.connect(self.path, 1, isolation_level="IMMEDIATE", check_same_thread=False)
        self._connection.executescript(self._setup)
        self._inode = self.path.stat().st_ino
        return self._connection

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._inode = None, 0


def add_times(database: sqlite3.Connection, path: Path, table: str) -> None:
    """Give a table of release 0.1.0 the column `written`. Its rows get the time of their file."""

    def has_times() -> bool:
        return bool(database.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = 'written'", (table,)).fetchone())

    if not has_times():
        with database:
            database.execute("BEGIN IMMEDIATE")
            if not has_times():
                database.execute(f"ALTER TABLE {table} ADD COLUMN written REAL DEFAULT {path.stat().st_mtime!r}")


def prune_table(path: Path, table: str, before: float, dry_run: bool) -> int:
    """Delete the rows that were written before a time, and count them."""
    # After a fault here, prune_rows meets the same one and deals with it.
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as database:
        add_times(database, path, table)
    return prune_rows(path, table, "written < ?", before, dry_run)


def prune_rows(path: Path, table: str, condition: str, before: float, dry_run: bool) -> int:
    """Delete and count the rows that meet a condition, leaving no trace of them or of rows deleted earlier."""
    try:
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
                return 0
            (count,) = database.execute(f"SELECT count(*) FROM {table} WHERE {condition}", (before,)).fetchone()
            if not dry_run:
                database.execute("PRAGMA foreign_keys = ON")
                database.execute(f"DELETE FROM {table} WHERE {condition}", (before,))
                database.execute("VACUUM")
                if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise InputError("is in use, so it was not fully pruned. Try again later.", str(path))
            return count
    except sqlite3.DatabaseError as error:
        if _code(error) not in _DAMAGED:
            raise InputError(f"cannot be pruned ({error}).", str(path)) from error
    # A damaged cache is of no use, and may still hold data.
    if not dry_run:
        _delete(path)
    return 0


def _code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for an error of another kind."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _delete(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
