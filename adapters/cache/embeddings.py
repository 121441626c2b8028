"""Vectors that were computed before, by embedder and text. Only a hash of each text is kept."""

from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

from ..storage.home import private
from .key_value import KeyValueCache, TableStorage

VERSION = 1
_COLUMNS = ("text BLOB PRIMARY KEY", "vector BLOB NOT NULL")


def embedding_cache(home: Path, embedder: str) -> KeyValueCache[np.ndarray]:
    """The vectors of one embedder, by text."""
    path = home / "embeddings" / f"v{VERSION}" / f"{_digest(embedder).hex()[:24]}.sqlite"
    return KeyValueCache(
        TableStorage(path, "vectors", _COLUMNS, partial(private, home, "embeddings")),
        _digest,
        encode=lambda vector: (vector.astype("<f4").tobytes(),),
        decode=lambda row: np.frombuffer(row[0], "<f4"),
    )


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()[:20]
