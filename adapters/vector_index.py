"""Nearest-neighbour search over vectors of length 1, and the registry of its back ends."""

import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.recall.vectors import VectorIndex

MakeIndex = Callable[[np.ndarray], VectorIndex]

_CHROMA_TURN = threading.Lock()


class ExactIndex:
    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors

    def nearest(self, queries: np.ndarray, k: int) -> Sequence[Sequence[int]]:
        return np.argsort(-queries @ self._vectors.T, axis=1, kind="stable")[:, :k].tolist()


class ChromaIndex:
    def __init__(self, vectors: np.ndarray) -> None:
        with _CHROMA_TURN:
            client, _ = _chroma()
        name, self._size = uuid.uuid4().hex, len(vectors)
        # With no embedding function: Chroma's own would download a model.
        self._collection = client.create_collection(
            name, configuration={"hnsw": {"space": "ip", "ef_search": 400}}, embedding_function=None
        )
        weakref.finalize(self, client.delete_collection, name).atexit = False
        for start in range(0, len(vectors), most := client.get_max_batch_size()):
            part = vectors[start : start + most]
            self._collection.add(ids=list(map(str, range(start, start + len(part)))), embeddings=part)

    def nearest(self, queries: np.ndarray, k: int) -> Sequence[Sequence[int]]:
        found = self._collection.query(query_embeddings=queries, n_results=min(k, self._size), include=[])
        return [list(map(int, ids)) for ids in found["ids"]]


@cache
def _chroma() -> tuple[Any, tempfile.TemporaryDirectory]:
    """A folder of this process alone. Two processes cannot share one, and the in-memory client is the application's."""
    import chromadb
    from chromadb.config import Settings

    folder = tempfile.TemporaryDirectory(prefix="owlsmith-chroma-", ignore_cleanup_errors=True)
    # Chroma would otherwise take a server's address from the environment or from a .env file.
    local = Settings(anonymized_telemetry=False, chroma_api_impl="chromadb.api.rust.RustBindingsAPI")
    return chromadb.PersistentClient(folder.name, local), folder


_BACK_ENDS: dict[str, MakeIndex] = {"chroma": ChromaIndex, "exact": ExactIndex}


def register_index(name: str, make: MakeIndex) -> None:
    """Make a back end available to ``settings.retrieval.index``. It is given one or more vectors, a row each."""
    _BACK_ENDS[name] = make


def index_maker(name: str) -> MakeIndex:
    if name not in _BACK_ENDS:
        raise InputError(f"the setting retrieval.index cannot be {name!r}. There are: {', '.join(_BACK_ENDS)}.")
    return _BACK_ENDS[name]
