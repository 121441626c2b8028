"""Downloaded imports and JSON-LD contexts, kept on disk."""

import hashlib
import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from ..storage.home import private
from .key_value import FolderStorage, KeyValueCache


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content: bytes
    private: bool
    fetched: float

    def is_fresh(self, days: float) -> bool:
        return 0 <= time.time() - self.fetched < days * 86_400


class WebCache(KeyValueCache[Download]):
    """Downloads by address. Each is a file: a line of JSON, then the content."""

    def __init__(self, home: Path, entry: Literal["imports", "lookups"] = "imports") -> None:
        folder = home / "imports" if entry == "imports" else home / entry / "imports"
        storage = FolderStorage(folder, partial(private, home, entry))
        super().__init__(storage, lambda url: _digest(url.encode()), _packed, _unpacked)


def personal_downloads(home: Path) -> list[Path]:
    """The entries that may hold a user's data: a lookup names a label, and a private host is the user's own."""
    imports, lookups = (
        [path for path in WebCache(home, entry).storage.path.glob("*") if re.fullmatch(r"[0-9a-f]{64}", path.name)]
        for entry in ("imports", "lookups")
    )
    return [path for path in imports if not _is_public(path)] + lookups


def _packed(download: Download) -> bytes:
    header = {"url": download.url, "private": download.private, "fetched": download.fetched}
    return json.dumps(header | {"sha256": _digest(download.content)}).encode() + b"\n" + download.content


def _unpacked(entry: bytes) -> Download:
    line, _, content = entry.partition(b"\n")
    header = json.loads(line)
    if header["sha256"] != _digest(content):
        raise ValueError("an entry does not match its checksum")
    return Download(header["url"], content, header["private"], float(header["fetched"]))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_public(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError), path.open("rb") as file:
        return not json.loads(file.readline())["private"]
    return False
