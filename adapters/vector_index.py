"""Nearest-neighbour search over vectors of length 1, and the registry of its back ends."""

import io
import os
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ..core.answers.retrieval.vectors import VectorIndex
from ..core.errors import InputError
from .cache.faults import fault_is_a_miss
from .storage.files import write_atomically
from .storage.home import private

MakeIndex = Callable[[np.ndarray], VectorIndex]

VERSION = 1
_KEPT = 16
_CHROMA_LOCK = threading.Lock()


class ExactIndex:
    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors

    def nearest(self, queries: np.ndarray, k: int) -> Sequence[Sequence[int]]:
        return np.argsort(-queries @ self._vectors.T, axis=1, kind="stable")[:, :k].tolist()


class ChromaIndex:
    """An index in Chroma. Processes cannot share its folder, so it is kept as an archive that each unpacks."""

    def __init__(self, vectors: np.ndarray, home: Path) -> None:
        import chromadb

        key = sha256(f"{chromadb.__version__} {vectors.shape} {vectors.dtype}".encode() + vectors.tobytes())
        archive = private(home, "indexes") / f"v{VERSION}" / f"{key.hexdigest()[:32]}.zip"
        if not (folder := _unpacked(archive)):
            folder = _built(vectors)
            with fault_is_a_miss(archive.parent):
                _keep(Path(folder.name), archive)
        client = _client(folder)
        self._collection, self._size = client.get_collection("vectors", embedding_function=None), len(vectors)
        weakref.finalize(self, _discard, client, folder)

    def nearest(self, queries: np.ndarray, k: int) -> Sequence[Sequence[int]]:
        found = self._collection.query(query_embeddings=queries, n_results=min(k, self._size), include=[])
        return [list(map(int, ids)) for ids in found["ids"]]


def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="owlsmith-chroma-", ignore_cleanup_errors=True)


def _client(folder: tempfile.TemporaryDirectory) -> Any:
    import chromadb
    from chromadb.config import Settings

    # Chroma would otherwise take a server's address from the environment or from a .env file.
    local = Settings(anonymized_telemetry=False, chroma_api_impl="chromadb.api.rust.RustBindingsAPI")
    with _CHROMA_LOCK:
        return chromadb.PersistentClient(folder.name, local)


def _discard(client: Any, folder: tempfile.TemporaryDirectory) -> None:
    client.close()
    folder.cleanup()


def _built(vectors: np.ndarray) -> tempfile.TemporaryDirectory:
    folder = _scratch()
    with _client(folder) as client:
        # With no embedding function: Chroma's own would download a model.
        collection = client.create_collection(
            "vectors", configuration={"hnsw": {"space": "ip", "ef_search": 400}}, embedding_function=None
        )
        for start in range(0, len(vectors), most := client.get_max_batch_size()):
            part = vectors[start : start + most]
            collection.add(ids=list(map(str, range(start, start + len(part)))), embeddings=part)
    return folder


def _unpacked(archive: Path) -> tempfile.TemporaryDirectory | None:
    """A scratch folder with the content of an archive, or None if that is missing or damaged."""
    folder = _scratch()
    try:
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(folder.name)
    except (OSError, zipfile.BadZipFile):
        folder.cleanup()
        return None
    with suppress(OSError):
        os.utime(archive)
    return folder


def _keep(folder: Path, archive: Path) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for file in sorted(folder.rglob("*")):
            packed.write(file, file.relative_to(folder))
    write_atomically(archive, content.getvalue())
    for unused in sorted(archive.parent.glob("*.zip"), key=os.path.getmtime)[:-_KEPT]:
        unused.unlink(missing_ok=True)


_REGISTERED: dict[str, MakeIndex] = {}


def register_index(name: str, make: MakeIndex) -> None:
    """Add a nearest-neighbour back end, or replace the one of that name.

    Args:
        name: What `settings.retrieval.index` calls it.
        make: Given one or more vectors of length 1, a row each, it returns an object with `nearest(queries, k)`.
    """
    _REGISTERED[name] = make


def index_maker(name: str, home: Path) -> MakeIndex:
    back_ends = {"chroma": partial(ChromaIndex, home=home), "exact": ExactIndex, **_REGISTERED}
    if name not in back_ends:
        raise InputError(f"the setting retrieval.index cannot be {name!r}. There are: {', '.join(back_ends)}.")
    return back_ends[name]
