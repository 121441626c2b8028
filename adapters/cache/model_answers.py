"""What each model has answered to each question, kept so that no run pays for it twice."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..storage.artifacts import digest
from ..storage.home import private
from .dated_rows import connect

FILE_NAME = "answers-1.sqlite"


class AnswerCache:
    """One that cannot be read or written is an empty one."""

    def __init__(self, home: Path, model: str, instructions: str) -> None:
        self._home = home
        self._scope = digest(f"{model}\n{instructions}")

    def get(self, questions: Sequence[str]) -> list[tuple[str, float] | None]:
        with suppress(sqlite3.Error, OSError), self._opened() as database:
            find = "SELECT answer, confidence FROM answers WHERE key = ?"
            return [database.execute(find, (self._key(question),)).fetchone() for question in questions]
        return [None] * len(questions)

    def put(self, answers: Mapping[str, tuple[str, float]]) -> None:
        rows = [(self._key(question), *answer, time.time()) for question, answer in answers.items()]
        with suppress(sqlite3.Error, OSError), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def _key(self, question: str) -> str:
        return digest(self._scope + question)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        columns = "key TEXT PRIMARY KEY, answer TEXT, confidence REAL"
        with closing(connect(private(self._home, FILE_NAME), "answers", columns)) as database, database:
            yield database
