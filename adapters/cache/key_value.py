"""The one key-value cache, over a folder of files or a SQLite table."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from ..storage.files import write_atomically
from .faults import fault_is_a_miss
from .sqlite_file import SqliteFile, add_times

V = TypeVar("V")


class CacheStorage(Protocol):
    """Where entries are kept, by stored key. It raises its faults."""

    @property
    def path(self) -> Path: ...

    def read(self, keys: Sequence[Any]) -> dict[Any, Any]: ...

    def write(self, entries: Mapping[Any, Any]) -> None: ...


@dataclass(frozen=True)
class KeyValueCache(Generic[V]):
    """Values by text key, shared by threads and processes. No method raises: see `fault_is_a_miss`."""

    storage: CacheStorage
    stored_key: Callable[[str], str | bytes]  # a hash, so that the key itself is not kept
    encode: Callable[[V], Any]
    decode: Callable[[Any], V]  # raises ValueError or the like for an entry that is damaged

    def get(self, key: str) -> V | None:
        return self.get_many([key]).get(key)

    def put(self, key: str, value: V) -> None:
        self.put_many({key: value})

    def get_many(self, keys: Iterable[str]) -> dict[str, V]:
        """The entries that are there. A damaged one does not hide the others."""
        found: dict[str, V] = {}
        with fault_is_a_miss(self.storage.path):
            wanted = {self.stored_key(key): key for key in keys}
            for stored, entry in self.storage.read(list(wanted)).items():
                with fault_is_a_miss(self.storage.path):
                    found[wanted[stored]] = self.decode(entry)
        return found

    def put_many(self, values: Mapping[str, V]) -> None:
        with fault_is_a_miss(self.storage.path):
            self.storage.write({self.stored_key(key): self.encode(value) for key, value in values.items()})


@dataclass(frozen=True)
class FolderStorage:
    """A file for each entry, named by its key. An entry is bytes."""

    path: Path
    before_write: Callable[[], object] | None = None

    def read(self, keys: Sequence[str]) -> dict[str, bytes]:
        found = {}
        for key in keys:
            with suppress(FileNotFoundError):
                found[key] = (self.path / key).read_bytes()
        return found

    def write(self, entries: Mapping[str, bytes]) -> None:
        if self.before_write:
            self.before_write()
        for key, content in entries.items():
            write_atomically(self.path / key, content)


class TableStorage:
    """A row for each entry: its key, the tuple that is the entry, and the time, by which old rows are pruned."""

    def __init__(self, path: Path, table: str, columns: Sequence[str], before_open: Callable[[], object]) -> None:
        """`columns` are SQL definitions, the key's first."""
        self.path, self._table = path, table
        self._names = [column.split()[0] for column in columns]
        setup = f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns)}, written REAL)"
        self._file = SqliteFile(path, setup, before_open)

    def read(self, keys: Sequence[Any]) -> dict[Any, tuple]:
        query = f"SELECT {', '.join(self._names[1:])} FROM {self._table} WHERE {self._names[0]} = ?"

        def select(database: sqlite3.Connection) -> dict[Any, tuple]:
            database.execute("BEGIN")  # or each key would take the lock anew
            return {key: row for key in keys for row in database.execute(query, (key,))}

        return self._file.run_and_close(select)

    def write(self, entries: Mapping[Any, tuple]) -> None:
        statement = f"INSERT OR REPLACE INTO {self._table} VALUES ({'?, ' * len(self._names)}?)"

        def insert(database: sqlite3.Connection) -> None:
            add_times(database, self.path, self._table)
            database.executemany(statement, [(key, *row, time.time()) for key, row in entries.items()])

        self._file.run_and_close(insert)
