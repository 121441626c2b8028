"""What each model has answered to each question, kept so that no run pays for it twice."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .artifacts import digest

FORMAT = 1


class AnswerCache:
    """One that cannot be read or written is an empty one."""

    def __init__(self, home: Path, model: str, instructions: str) -> None:
        self._path = home / f"answers-{FORMAT}.sqlite"
        self._scope = digest(f"{model}\n{instructions}")

    def get(self, questions: Sequence[str]) -> list[tuple[str, float] | None]:
        with suppress(sqlite3.Error, OSError), self._opened() as database:
            find = "SELECT answer, confidence FROM answers WHERE key = ?"
            return [database.execute(find, (self._key(question),)).fetchone() for question in questions]
        return [None] * len(questions)

    def put(self, answers: Mapping[str, tuple[str, float]]) -> None:
        rows = [(self._key(question), *answer) for question, answer in answers.items()]
        with suppress(sqlite3.Error, OSError), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def _key(self, question: str) -> str:
        return digest(self._scope + question)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT, confidence REAL)")
            yield database
