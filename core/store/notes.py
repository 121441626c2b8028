"""A small key-value area that lasts as long as the store, for what is not a fact, such as a review queue."""

import json
from typing import Any

from ..errors import InputError
from .change import Change
from .write_log import Log


class Notes:
    """Values are JSON, and come back as copies. Read and put inside ``Store.transaction`` to do both as one step."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def get(self, kind: str, key: str, default: Any = None) -> Any:
        with self._log.reading() as contents:
            written = contents.notes.get(kind, {}).get(key)
        return default if written is None else json.loads(written)

    def put(self, kind: str, key: str, value: Any) -> None:
        if not isinstance(kind, str) or not isinstance(key, str):
            raise InputError("the kind and the key of a note must be strings.")
        try:
            written = json.dumps(value, allow_nan=False, ensure_ascii=False)
            f"{kind}{key}{written}".encode()
        except (TypeError, ValueError) as error:
            raise InputError(f"the note {key!a} cannot be written as JSON: {error}.") from error
        with self._log.writing() as contents:
            contents.apply(Change(notes=[(kind, key, written)]))

    def items(self, kind: str) -> list[tuple[str, Any]]:
        """In the order in which the keys were first put."""
        with self._log.reading() as contents:
            return [(key, json.loads(written)) for key, written in contents.notes.get(kind, {}).items()]
