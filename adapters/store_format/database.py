"""The connection to a store's file, with SQLite's errors in a user's words.

The file keeps SQLite's rollback journal and not a write-ahead log, so between writes it is whole and alone: it can
be copied, or read from a folder that cannot be written to.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...core.errors import InputError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"OWLS")

_CACHE_KILOBYTES = 128_000
_FOREIGN = "is not an owlsmith store. It was not changed."
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not an owlsmith store, or its start is damaged. It was not changed.",
    sqlite3.SQLITE_BUSY: "is still locked by another writer. Try again when that one has finished.",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only, or it was moved while open.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of the file and its folder.",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full. The write was rolled back.",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk reports an error.",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value this large. The write was rolled back.",
}


class StoreDatabase:
    """The store lets one thread in at a time."""

    def __init__(self, path: Path, *, create: bool, wait: float) -> None:
        self.name, self.path, self.is_closed, self._wait = str(path), path.absolute(), False, wait
        address = self.path.as_uri()
        with self.explained():
            if path.exists() and path.stat().st_size:
                self._peek(address)
            # Even a reader asks for write access, if it can have it, to roll back what a killed writer left.
            self._db = sqlite3.connect(
                f"{address}?mode={'rwc' if create else 'rw'}",
                timeout=wait,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )

    def configure(self) -> None:
        # FULL would leave the journal's removal, which is the commit, to be flushed later.
        self.rows("PRAGMA synchronous = EXTRA")
        self.rows(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")

    def reopened(self) -> "StoreDatabase":
        return StoreDatabase(self.path, create=False, wait=self._wait)

    def rows(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._in_words(error) from error

    def value(self, statement: str, values: Sequence[Any] = ()) -> Any:
        return next((row[0] for row in self.rows(statement, values)), None)

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.explained():
            self._db.executemany(statement, rows)

    def version(self) -> int:
        """Raises InputError for a file that this owlsmith must not touch."""
        with self.explained():
            return self._version(self._db)

    def is_empty(self) -> bool:
        return not any(self.value(f"PRAGMA {key}") for key in ("schema_version", "application_id"))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """No write ends during the block."""
        if self._db.in_transaction:
            yield
        else:
            with self._transaction("BEGIN"):
                yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    def close(self) -> None:
        self.is_closed = True
        self._db.close()

    def damaged(self, finding: str) -> InputError:
        return InputError(f"is damaged ({finding}). It was not changed. Restore it from a copy.", self.name)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._in_words(error) from error

    def _in_words(self, error: Exception) -> InputError:
        cause = "has been closed." if self.is_closed else _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        return InputError(cause, self.name) if cause else self.damaged(f"{error!s:.80}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        try:
            self.rows(begin)
            yield
            with self.explained():
                self._db.commit()
        finally:
            with self.explained():
                self._db.rollback()

    def _peek(self, address: str) -> None:
        """Refuse another program's database before opening it properly, which could replay its logs into it."""
        with closing(sqlite3.connect(f"{address}?immutable=1", uri=True)) as db:
            try:
                self._version(db)
            except sqlite3.DatabaseError as error:
                # Without locks, a write under way looks like damage. The proper look tells them apart.
                if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
                    raise

    def _version(self, db: sqlite3.Connection) -> int:
        owner, version = (db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version"))
        if owner != APPLICATION_ID:
            raise InputError(_FOREIGN, self.name)
        if version > FORMAT_VERSION:
            cause = f"was written by a newer owlsmith, in format {version}. This one reads format {FORMAT_VERSION}."
            raise InputError(f"{cause} Upgrade owlsmith. The file was not changed.", self.name)
        if version < 1:
            raise self.damaged("it names no format")
        return version
