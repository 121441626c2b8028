"""Downloaded imports and JSON-LD contexts, kept on disk."""

import hashlib
import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.errors import InputError
from ..storage.files import write_atomically
from ..storage.home import Entry, private


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content: bytes
    private: bool
    fetched: float

    def is_fresh(self, days: float) -> bool:
        return 0 <= time.time() - self.fetched < days * 86_400


class WebCache:
    """One file for each address: a line of JSON, then the content. The cache never makes a run fail."""

    def __init__(self, home: Path, entry: Literal["imports", "lookups"] = "imports") -> None:
        self._home = home
        self._entry: Entry = entry
        self._folder = home / "imports" if entry == "imports" else home / entry / "imports"

    def get(self, url: str) -> Download | None:
        try:
            header, _, content = self._path(url).read_bytes().partition(b"\n")
            facts = json.loads(header)
            whole = facts["sha256"] == hashlib.sha256(content).hexdigest()
            return Download(facts["url"], content, facts["private"], facts["fetched"]) if whole else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, url: str, download: Download) -> None:
        digest = hashlib.sha256(download.content).hexdigest()
        header = {"url": download.url, "private": download.private, "fetched": download.fetched, "sha256": digest}
        private(self._home, self._entry)
        with suppress(InputError):
            write_atomically(self._path(url), json.dumps(header).encode() + b"\n" + download.content)

    def files(self) -> list[Path]:
        """The entries that may hold a user's data: a lookup names a label, and a private host is the user's own."""
        paths = (path for path in self._folder.glob("*") if re.fullmatch(r"[0-9a-f]{64}", path.name))
        return [path for path in paths if self._entry == "lookups" or not _is_public(path)]

    def _path(self, url: str) -> Path:
        return self._folder / hashlib.sha256(url.encode()).hexdigest()


def _is_public(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError), path.open("rb") as file:
        return not json.loads(file.readline())["private"]
    return False
