"""SQLite caches whose rows carry the time when they were written, so that they can be pruned by age."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ...core.errors import InputError

_PATIENCE = 30


def connect(path: Path, table: str, columns: str) -> sqlite3.Connection:
    """Open a cache of one table, with the column `written`. Rows from before that column get the time of their file."""
    database = sqlite3.connect(path, timeout=_PATIENCE)
    try:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns}, written REAL)")
        _add_times(database, path, table)
    except BaseException:
        database.close()
        raise
    return database


def prune_table(path: Path, table: str, before: float, dry_run: bool) -> int:
    """Delete the rows that were written before a time, and count them."""
    # After a fault here, prune_rows meets the same one and deals with it.
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, timeout=_PATIENCE)) as database:
        _add_times(database, path, table)
    return prune_rows(path, table, "written < ?", before, dry_run)


def prune_rows(path: Path, table: str, condition: str, before: float, dry_run: bool) -> int:
    """Delete and count the rows that meet a condition, leaving no trace of them or of rows deleted earlier."""
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as database:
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
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise InputError(f"cannot be pruned ({error}).", str(path)) from error
    # A damaged cache is of no use, and may still hold data.
    for suffix in () if dry_run else ("", "-wal", "-shm", "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    return 0


def _has_times(database: sqlite3.Connection, table: str) -> bool:
    return bool(database.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = 'written'", (table,)).fetchone())


def _add_times(database: sqlite3.Connection, path: Path, table: str) -> None:
    if not _has_times(database, table):
        with database:
            database.execute("BEGIN IMMEDIATE")
            if not _has_times(database, table):
                database.execute(f"ALTER TABLE {table} ADD COLUMN written REAL DEFAULT {path.stat().st_mtime!r}")
