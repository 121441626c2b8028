"""What people have decided about the rows of one integrate run, in an SQLite file in its folder."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError

FORMAT = 1
_NAME = "decisions.sqlite"
_LOCK_SECONDS = 60
_TABLE = """CREATE TABLE decisions (
    task TEXT, subject_id TEXT, object_id TEXT, decision TEXT, relation TEXT, comment TEXT, revision INTEGER,
    PRIMARY KEY (task, subject_id, object_id))"""


class RowKey(NamedTuple):
    """A row stays the same row when its relation is changed."""

    task: str
    subject_id: str
    object_id: str


class RowDecision(NamedTuple):
    decision: str = ""  # accept, reject, or nothing once it has been taken back
    relation: str = ""
    comment: str = ""


class Change(NamedTuple):
    key: RowKey
    was: RowDecision  # as the person saw it
    now: RowDecision


class Decided(NamedTuple):
    revision: int  # it grows with each write, from 0
    rows: dict[RowKey, RowDecision]  # oldest first


@dataclass(frozen=True)
class RunDecisions:
    """Any number of threads and processes may read and write at once."""

    folder: Path

    def read(self, after: int = 0) -> Decided:
        """The decisions that were written after a revision."""
        if not (self.folder / _NAME).exists():
            return Decided(0, {})
        with self._transaction() as database:
            return _read(database, after)

    def write(self, changes: Sequence[Change], check: Callable[[Mapping[RowKey, RowDecision]], None]) -> list[RowKey]:
        """Make the changes, and return the keys of those passed over because someone else changed the row first.

        `check` is given the new decisions, and those that share a term with them. If it raises, nothing is written.
        """
        with self._transaction() as database:
            revision, stored = _read(database, 0)
            overtaken = {key: None for key, was, now in changes if stored.get(key, was) not in (was, now)}
            fresh = {key: now for key, _, now in changes if key not in overtaken and stored.get(key) != now}
            terms = {term for key in fresh for term in (key.subject_id, key.object_id)}
            check(
                {key: one for key, one in stored.items() if key.subject_id in terms or key.object_id in terms} | fresh
            )
            records = ((*key, *now, revision + 1) for key, now in fresh.items())
            database.executemany("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", records)
        return list(overtaken)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        path = self.folder / _NAME
        try:
            with closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                [(format,)] = database.execute("PRAGMA user_version")
                if format > FORMAT:
                    raise InputError(
                        "these decisions were written by a newer owlsmith. Upgrade to read them.", str(path)
                    )
                if not format:
                    database.execute(_TABLE)
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"the run's decisions cannot be used ({error}).", str(path)) from error


def _read(database: sqlite3.Connection, after: int) -> Decided:
    [(revision,)] = database.execute("SELECT coalesce(max(revision), 0) FROM decisions")
    records = database.execute("SELECT * FROM decisions WHERE revision > ? ORDER BY revision, rowid", (after,))
    return Decided(revision, {RowKey(*record[:3]): RowDecision(*record[3:6]) for record in records})
