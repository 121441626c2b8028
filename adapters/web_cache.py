"""Downloaded imports and JSON-LD contexts, kept on disk."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from .files import write_atomically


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

    def __init__(self, home: Path) -> None:
        self._folder = home / "imports"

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
        with suppress(InputError):
            write_atomically(self._path(url), json.dumps(header).encode() + b"\n" + download.content)

    def _path(self, url: str) -> Path:
        return self._folder / hashlib.sha256(url.encode()).hexdigest()
