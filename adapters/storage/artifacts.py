"""Inputs and derived texts by content hash, in a folder that any process of a deployment can read."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from ...core.errors import InputError
from ...state.settings import Settings
from ..cache.key_value import FolderStorage, KeyValueCache
from .files import write_atomically
from .home import private


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Artifacts:
    """The artifact store. A run's state holds references to it in place of large texts."""

    def __init__(self, settings: Settings) -> None:
        self.folder = settings.artifacts or private(settings.home, "artifacts")

    def put(self, text: str) -> str:
        """Store a text and return the reference to it."""
        reference = digest(text)
        if self._read(reference) != text:
            write_atomically(self._path(reference), text)
        return reference

    def get(self, reference: str) -> str:
        text = self._read(reference) if re.fullmatch(r"[0-9a-f]{64}", reference) else None
        if text is None or digest(text) != reference:
            raise InputError(
                "the stored copy of this run's inputs is missing or damaged. Start the run again.", str(self.folder)
            )
        return text

    def derived(self, key: str, make: Callable[[], str]) -> str:
        """What was kept under a key, or else what `make` gives, which is then kept. A fault is a miss."""
        # The name makes write_atomically compress it.
        cache = KeyValueCache(FolderStorage(self.folder), lambda key: f"cache-{digest(key)}.gz", str.encode, _unzipped)
        if (text := cache.get(key)) is None:
            cache.put(key, text := make())
        return text

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.gz"

    def _read(self, name: str) -> str | None:
        try:
            return _unzipped(self._path(name).read_bytes())
        except (OSError, EOFError, zlib.error):
            return None


def _unzipped(content: bytes) -> str:
    return gzip.decompress(content).decode()
