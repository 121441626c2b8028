"""A folder for each conversation and a file for each turn, so that two writers never meet."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.rdf.content import MAX_SIZE
from ..storage.files import DRAFT, read_file, write_atomically
from .records import Record, key_of, read, written

_OURS = re.compile(rf"[0-9a-f]{{32}}/(?:[0-9]+\.json|{DRAFT})")


class JsonTraces:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, conversation: str, turn: int, trace: dict[str, Any]) -> None:
        with suppress(OSError):  # the write says why
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self._folder / key_of(conversation) / f"{turn}.json", written(conversation, turn, trace))

    def load(self, conversation: str) -> list[dict[str, Any]]:
        records = map(_record, (self._folder / key_of(conversation)).glob("[0-9]*.json"))
        return [record.trace for record in sorted(records, key=lambda record: record.turn)]

    def conversations(self) -> list[str]:
        one_each = {path.parent: path for path in sorted(self._folder.glob("*/[0-9]*.json"))}
        return sorted(_record(path).conversation for path in one_each.values())

    def prune(self, before: float, dry_run: bool) -> int:
        """The folder is a setting, and may hold other things than traces."""
        ours = (path for path in self._folder.glob("*/*") if _OURS.fullmatch(f"{path.parent.name}/{path.name}"))
        old = [path for path in ours if path.stat().st_mtime < before]
        for path in () if dry_run else old:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
        return len(old)


def _record(path: Path) -> Record:
    return read(read_file(path, MAX_SIZE), str(path))
