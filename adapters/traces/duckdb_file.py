"""Traces in one DuckDB file. Only one process may have it open, so it is held for a single statement."""

import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb

from ...core.errors import InputError
from ..retries import Retries
from .records import key_of, read, written

T = TypeVar("T")

LOCK_SECONDS = 10.0
_COLUMNS = "key TEXT, turn BIGINT, record TEXT, saved DOUBLE, PRIMARY KEY (key, turn)"
# Within a process, connections share the database, and two writes of one row would conflict.
_ONE_THREAD = threading.Lock()


class DuckTraces:
    def __init__(self, path: Path) -> None:
        self._path = path

    def save(self, conversation: str, turn: int, trace: dict[str, Any]) -> None:
        record = written(conversation, turn, trace)
        self._run("INSERT OR REPLACE INTO traces VALUES (?, ?, ?, ?)", key_of(conversation), turn, record, time.time())

    def load(self, conversation: str) -> list[dict[str, Any]]:
        rows = self._run("SELECT record FROM traces WHERE key = ? ORDER BY turn", key_of(conversation))
        return [read(record, str(self._path)).trace for (record,) in rows]

    def conversations(self) -> list[str]:
        rows = self._run("SELECT arg_min(record, turn) FROM traces GROUP BY key")
        return sorted(read(record, str(self._path)).conversation for (record,) in rows)

    def prune(self, before: float, dry_run: bool) -> int:
        """DuckDB leaves deleted rows in the file, so the others are copied to a new one."""

        def replace(connection: duckdb.DuckDBPyConnection) -> int:
            ((count,),) = connection.execute("SELECT count(*) FROM traces WHERE saved < ?", [before]).fetchall()
            if count and not dry_run:
                with TemporaryDirectory(dir=self._path.parent) as folder:
                    new = Path(folder, "new.duckdb")
                    quoted = str(new).replace("'", "''")
                    connection.execute(f"CHECKPOINT; ATTACH '{quoted}' AS kept; CREATE TABLE kept.traces ({_COLUMNS})")
                    connection.execute("INSERT INTO kept.traces BY NAME FROM traces WHERE saved >= ?", [before])
                    connection.execute("DETACH kept")
                    shutil.copymode(self._path, new)
                    new.replace(self._path)
            return count

        return self._connected(replace)

    def _run(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        return self._connected(lambda connection: connection.execute(statement, values).fetchall())

    def _connected(self, work: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        def attempt() -> T:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _ONE_THREAD, duckdb.connect(self._path) as connection:
                # Traces from before the column `saved` get the time of their file.
                saved = f"saved DOUBLE DEFAULT {self._path.stat().st_mtime!r}"
                connection.execute(f"CREATE TABLE IF NOT EXISTS traces ({_COLUMNS})")
                return work(connection.execute(f"ALTER TABLE traces ADD COLUMN IF NOT EXISTS {saved}"))

        try:
            return Retries.for_lock(LOCK_SECONDS).run(attempt, _is_locked)
        except (duckdb.Error, OSError) as error:
            if _is_locked(error):
                raise InputError("is held open by another program. Close it there.", str(self._path)) from error
            raise InputError(f"cannot be used for traces ({error}).", str(self._path)) from error


def _is_locked(error: Exception) -> bool:
    return any(sign in str(error) for sign in ("Could not set lock", "used by another process"))
