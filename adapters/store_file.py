"""A store in one SQLite file: the list of its writes, each with a checksum.

The file keeps SQLite's rollback journal and not a write-ahead log, so between writes it is whole and alone: it can
be copied, or read from a folder that cannot be written to.
"""

import hashlib
import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.store import Fact, Store
from ..core.store.change_format import from_state, to_state
from ..core.store.contents import Change
from .storage.files import check_output, draft_beside, unwritable

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"OWLS")
WAIT_SECONDS = 300.0

_TABLES = (
    # `rest` is all but the facts, as JSON. A write's facts are those after the last fact of the write before.
    "CREATE TABLE writes (revision INTEGER PRIMARY KEY, last_fact INTEGER NOT NULL, rest TEXT NOT NULL,"
    " checksum INTEGER NOT NULL)",
    "CREATE TABLE facts (id INTEGER PRIMARY KEY, subject TEXT NOT NULL, predicate TEXT NOT NULL,"
    " object TEXT NOT NULL, graph TEXT, source TEXT NOT NULL, asserted_by TEXT NOT NULL)",
)
_UNCLAIMED_FACTS = "SELECT 1 FROM facts WHERE id > (SELECT coalesce(max(last_fact), 0) FROM writes) LIMIT 1"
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


def open_store(path: Path | str, *, create: bool = False, read_only: bool = False, wait: float = WAIT_SECONDS) -> Store:
    """Open a store file. Close the store, or use it in a `with` block.

    Args:
        path: The file.
        create: Start an empty store if there is no file.
        read_only: Refuse every write.
        wait: The seconds to wait for another writer.

    Raises:
        InputError: The file is missing, damaged, locked, not a store, or from a newer owlsmith.
    """
    path = Path(path)
    if create and not read_only and not path.exists():
        _make_folder(path)
    else:
        _require_file(path)
    journal = _File(path, read_only, wait)
    try:
        journal.prepare(create and not read_only)
        store = Store(journal=journal)
        with store.reading():  # so that damage shows now
            return store
    except BaseException:
        journal.close()
        raise


def save_store(store: Store, path: Path | str) -> None:
    """Write a store to a new file at `path`, which appears whole or not at all.

    Raises:
        InputError: The file exists already, or cannot be written.
    """
    path = Path(path)
    taken = InputError("already exists, and a store is never replaced. Choose another name.", str(path))
    if os.path.lexists(path):
        raise taken
    _make_folder(path)
    draft = draft_beside(path)
    try:
        with open_store(draft, create=True) as copy:
            copy.restore(store.snapshot())
        # Unlike a rename, this fails if the name has been taken meanwhile.
        os.link(draft, path)
    except FileExistsError as error:
        raise taken from error
    except OSError as error:
        raise unwritable(error, path) from error
    finally:
        draft.unlink(missing_ok=True)


def check_store(path: Path) -> None:
    """Raise InputError as `open_store` would for a file that is no sound store, without loading its facts."""
    with closing(_existing(path)) as journal:
        journal.prepare(create=False)


def store_stamp(path: Path) -> str:
    """A text that changes with every write to a store. It is read from the checksums, so it is quick at any size."""
    with closing(_existing(path)) as journal:
        return journal.stamp()


def _existing(path: Path) -> "_File":
    _require_file(path)
    return _File(path, read_only=True, wait=WAIT_SECONDS)


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("is not a file, so it is no store." if path.exists() else "no such store.", str(path))


def is_store(path: Path | str) -> bool:
    """Whether a file has a store's header. Not for one that this process has open: a close would drop its locks."""
    if not (os.access(path, os.R_OK) and Path(path).is_file()):
        return False
    with Path(path).open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION_ID


def _make_folder(path: Path) -> None:
    check_output(path, ())
    path.parent.mkdir(parents=True, exist_ok=True)


class _File:
    """The journal of a store. The store lets one thread in at a time."""

    def __init__(self, path: Path, read_only: bool, wait: float) -> None:
        self._name, self._read_only = str(path), read_only
        address = path.absolute().as_uri()
        with self._explained():
            if path.exists() and path.stat().st_size:
                self._peek(address)
            # Even a reader asks for write access, if it can have it, to roll back what a killed writer left.
            self._db = sqlite3.connect(
                f"{address}?mode={'rw' if read_only else 'rwc'}",
                timeout=wait,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )

    def prepare(self, create: bool) -> None:
        with self._explained():
            # FULL would leave the journal's removal, which is the commit, to be flushed later.
            self._db.execute("PRAGMA synchronous = EXTRA")
            if create and _is_empty(self._db):
                with self._transaction():
                    if _is_empty(self._db):
                        self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                        for table in _TABLES:
                            self._db.execute(table)
            self._check_format(self._db)
            if (finding := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise self._damaged(finding.splitlines()[-1])
            if self._db.execute(_UNCLAIMED_FACTS).fetchone():
                raise self._damaged("its last write is gone")

    def after(self, revision: int) -> Iterator[Change]:
        # Rows never change once written, so these reads need no common transaction.
        with self._explained():
            rows = self._db.execute("SELECT * FROM writes WHERE revision >= ? ORDER BY revision", [revision]).fetchall()
            if revision and (not rows or rows[0][0] != revision):
                raise self._damaged(f"write {revision} is gone")
            first = rows.pop(0)[1] if revision else 0
        for expected, (number, last, rest, checksum) in enumerate(rows, revision + 1):
            facts = self._facts(first, last)
            if number != expected or _checksum(rest, facts) != checksum:
                raise self._damaged(f"write {expected} is not as it was written")
            yield replace(from_state(json.loads(rest)), facts=facts)
            first = last

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self._read_only:
            raise InputError("was opened read-only, so nothing can be written to it.", self._name)
        with self._transaction():
            with self._explained():
                self._check_format(self._db)  # a newer owlsmith may have upgraded it since it was opened
            yield

    def append(self, revision: int, changes: Sequence[Change]) -> None:
        with self._explained():
            for number, change in enumerate(changes, revision + 1):
                self._db.executemany("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?)", change.facts)
                rest = json.dumps({key: part for key, part in to_state(replace(change, facts=())).items() if part})
                self._db.execute(
                    "INSERT INTO writes VALUES (?, (SELECT coalesce(max(id), 0) FROM facts), ?, ?)",
                    [number, rest, _checksum(rest, change.facts)],
                )

    def stamp(self) -> str:
        with self._explained():
            self._check_format(self._db)
            rows = self._db.execute("SELECT revision, last_fact, checksum FROM writes ORDER BY revision").fetchall()
        return hashlib.sha256(repr(rows).encode()).hexdigest()

    def close(self) -> None:
        self._db.close()

    def _facts(self, first: int, last: int) -> list[Fact]:
        one = sys.intern  # a term is in many facts, and would otherwise be in memory once for each
        with self._explained():
            rows = self._db.execute("SELECT * FROM facts WHERE id > ? AND id <= ? ORDER BY id", [first, last])
            try:
                return [Fact(one(s), one(p), one(o), g and one(g), one(at), one(by)) for _, s, p, o, g, at, by in rows]  # pyright: ignore[reportArgumentType]
            except (TypeError, ValueError) as error:
                raise self._damaged("a fact is not as it was written") from error

    def _peek(self, address: str) -> None:
        """Refuse another program's database before opening it properly, which could replay its logs into it."""
        with closing(sqlite3.connect(f"{address}?immutable=1", uri=True)) as db:
            try:
                self._check_format(db)
            except sqlite3.DatabaseError as error:
                # Without locks, a write under way looks like damage. The proper look tells them apart.
                if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
                    raise

    def _check_format(self, db: sqlite3.Connection) -> None:
        owner, version = (db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version"))
        if owner != APPLICATION_ID:
            raise InputError(_FOREIGN, self._name)
        if version > FORMAT_VERSION:
            cause = f"was written by a newer owlsmith, in format {version}. This one reads format {FORMAT_VERSION}."
            raise InputError(f"{cause} Upgrade owlsmith. The file was not changed.", self._name)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._explained():
                self._db.execute("BEGIN IMMEDIATE")
            yield
            with self._explained():
                self._db.commit()
        finally:
            with self._explained():
                self._db.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise InputError("has been closed.", self._name) from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            raise (InputError(cause, self._name) if cause else self._damaged(f"{error!s:.80}")) from error

    def _damaged(self, finding: str) -> InputError:
        return InputError(f"is damaged ({finding}). It was not changed. Restore it from a copy.", self._name)


def _is_empty(db: sqlite3.Connection) -> bool:
    return not any(db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("schema_version", "application_id"))


def _checksum(rest: object, facts: Iterable[Fact]) -> int:
    """SQLite notices a broken page, but not a changed letter."""
    total = zlib.crc32(str(rest).encode())
    for s, p, o, graph, source, by in facts:
        total = zlib.crc32(f"{s} {p} {o} {graph} {source} {by}\n".encode(), total)
    return total
