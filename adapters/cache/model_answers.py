"""What each model has answered to each question, kept so that no run pays for it twice."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..storage.artifacts import digest
from ..storage.home import private
from .key_value import KeyValueCache, TableStorage

FILE_NAME = "answers-1.sqlite"
_COLUMNS = ("key TEXT PRIMARY KEY", "answer TEXT", "confidence REAL")


class AnswerCache:
    """The answers of one model under one set of instructions, each with its confidence."""

    def __init__(self, home: Path, model: str, instructions: str) -> None:
        scope = digest(f"{model}\n{instructions}")
        table = TableStorage(home / FILE_NAME, "answers", _COLUMNS, partial(private, home, FILE_NAME))
        self._cache = KeyValueCache[tuple[str, float]](
            table, lambda question: digest(scope + question), encode=tuple, decode=lambda row: (row[0], float(row[1]))
        )

    def get(self, questions: Sequence[str]) -> list[tuple[str, float] | None]:
        return list(map(self._cache.get_many(questions).get, questions))

    def put(self, answers: Mapping[str, tuple[str, float]]) -> None:
        self._cache.put_many(answers)
