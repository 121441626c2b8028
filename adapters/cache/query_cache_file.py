"""The query cache's SQLite file, shared by threads and processes. A fault in it is a miss, never an error."""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from ..storage.home import private

T = TypeVar("T")

# A release that changes the tables, or what makes two questions the same, changes this name.
FILE_NAME = "answers-1.sqlite"
_PATIENCE = 2.0
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

# Counters have a table of their own, so that a hit rewrites one small row and no answer. In WAL mode with
# synchronous=NORMAL a commit does not wait for the disk, and a power cut costs only the last commits.
_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT, key TEXT, question TEXT, cased TEXT, path TEXT,
    checksum INTEGER, answer TEXT, retrieval TEXT, UNIQUE (scope, key, question)
);
CREATE INDEX IF NOT EXISTS trie ON captures (scope, path);
CREATE TABLE IF NOT EXISTS uses (
    id INTEGER PRIMARY KEY REFERENCES captures ON DELETE CASCADE,
    hot INTEGER, term TEXT, sightings INTEGER, touched INTEGER
);
"""


class CacheFile:
    def __init__(self, home: Path, folder: Path | None) -> None:
        self._home, self._path = None if folder else home, cache_path(home, folder)
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """What `work` returns, in one transaction, or None if the file is busy, read-only or damaged."""
        with self._lock:
            try:
                with self._connected() as connection:
                    return work(connection)
            except (sqlite3.Error, OSError, UnicodeError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                    self._discard()
                return None

    def _connected(self) -> sqlite3.Connection:
        with suppress(FileNotFoundError):  # someone emptied the cache by deleting it
            if self._connection and self._path.stat().st_ino == self._inode:
                return self._connection
        self._close()
        if self._home:
            private(self._home, "answers")
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._connection = sqlite3.connect(self._path, _PATIENCE, isolation_level="IMMEDIATE", check_same_thread=False)
        self._connection.executescript(_SETUP)
        self._inode = self._path.stat().st_ino
        return self._connection

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._inode = None, 0

    def _discard(self) -> None:
        self._close()
        for suffix in ("-wal", "-shm", ""):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()


def cache_path(home: Path, folder: Path | None) -> Path:
    return (folder or home / "answers").expanduser() / FILE_NAME


def cache_file(home: Path, folder: Path | None) -> CacheFile:
    """Opening costs more than a hit, so a process keeps its connection. A forked one must not use its parent's."""
    return _kept(home, folder, os.getpid())


@lru_cache(maxsize=8)
def _kept(home: Path, folder: Path | None, _process: int) -> CacheFile:
    return CacheFile(home, folder)
