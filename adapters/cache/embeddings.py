"""Vectors that were computed before, by embedder and text. Only a hash of each text is kept."""

import logging
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np

from ..storage.home import private
from .dated_rows import connect

VERSION = 1
_log = logging.getLogger(__name__)


class EmbeddingMemory:
    """SQLite keeps threads and processes apart. A memory that cannot be used costs time, and nothing else."""

    def __init__(self, home: Path, embedder: str) -> None:
        self.path = home / "embeddings" / f"v{VERSION}" / f"{_digest(embedder).hex()[:24]}.sqlite"
        self._home, self._warned = home, False

    def recall(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        found = {}
        with self._warning_on_failure(), closing(self._connect()) as database, database:
            database.execute("BEGIN")
            for text in texts:
                for (vector,) in database.execute("SELECT vector FROM vectors WHERE text = ?", (_digest(text),)):
                    found[text] = np.frombuffer(vector, "<f4")
        return found

    def keep(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(_digest(text), vector.astype("<f4").tobytes(), time.time()) for text, vector in vectors.items()]
        with self._warning_on_failure(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        private(self._home, "embeddings")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return connect(self.path, "vectors", "text BLOB PRIMARY KEY, vector BLOB NOT NULL")

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                _log.warning(
                    "%s cannot be used (%s), so embeddings are not kept. It is safe to delete.", self.path, error
                )
            self._warned = True


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()[:20]
