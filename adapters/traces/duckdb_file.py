"""Traces in one DuckDB file. Only one process may have it open, so it is held for a single statement."""

import random
import threading
import time
from pathlib import Path
from typing import Any

import duckdb

from ...core.errors import InputError
from .records import key_of, read, written

PATIENCE = 10.0
_TABLE = "CREATE TABLE IF NOT EXISTS traces (key TEXT, turn BIGINT, record TEXT, PRIMARY KEY (key, turn))"
# Within a process, connections share the database, and two writes of one row would conflict.
_ONE_THREAD = threading.Lock()


class DuckTraces:
    def __init__(self, path: Path) -> None:
        self._path = path

    def save(self, conversation: str, turn: int, trace: dict[str, Any]) -> None:
        record = written(conversation, turn, trace)
        self._run("INSERT OR REPLACE INTO traces VALUES (?, ?, ?)", key_of(conversation), turn, record)

    def load(self, conversation: str) -> list[dict[str, Any]]:
        rows = self._run("SELECT record FROM traces WHERE key = ? ORDER BY turn", key_of(conversation))
        return [read(record, str(self._path)).trace for (record,) in rows]

    def conversations(self) -> list[str]:
        rows = self._run("SELECT arg_min(record, turn) FROM traces GROUP BY key")
        return sorted(read(record, str(self._path)).conversation for (record,) in rows)

    def _run(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with _ONE_THREAD, duckdb.connect(self._path) as connection:
                    return connection.execute(_TABLE).execute(statement, values).fetchall()
            except (duckdb.Error, OSError) as error:
                if not any(sign in str(error) for sign in ("Could not set lock", "used by another process")):
                    raise InputError(f"cannot be used for traces ({error}).", str(self._path)) from error
                if time.monotonic() > deadline:
                    raise InputError("is held open by another program. Close it there.", str(self._path)) from error
            time.sleep(random.uniform(0.02, 0.1))
