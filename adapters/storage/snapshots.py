"""The files that are asked about, kept by content hash so that any process can open them as they were."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ...core.answers.retrieval.file_store import open_store as store_of_files
from ...core.errors import InputError
from ...core.rdf.content import family, unpacked
from ...core.rdf.document import Document, Loaded
from ...core.rdf.graph import Graph, from_lines, to_lines
from ...core.rdf.imports import imported_iris
from ...core.store import Refused, Store
from ...core.store.change import Change
from ...core.store.change_format import from_state
from ...state.ask import GraphReference
from ...state.policy import is_under_root
from ...state.settings import Settings
from ..http import is_url
from ..loader import Source, load
from ..loading.import_resolver import is_file
from ..store_file import is_store, open_store, store_stamp
from ..workspace import Workspace, open_workspace
from .artifacts import Artifacts, digest
from .files import read_file

FORMAT = 1
NO_SOURCES = digest("[]")
_SHARED = ("answers", "cache", "graph", "ontology", "rdf", "sparql", "store", "text")
_FOLDERS = ("adapters", "nodes/ask", "tools", *(f"core/{name}" for name in _SHARED))
_CODE = (*(f"{folder}/**/*.py" for folder in _FOLDERS), "core/*.py", "prompts/**/*.md")


@cache
def code_version() -> str:
    """A hash of the code that reads and answers, so that what other code has cached is not reused."""
    root = Path(__file__).parents[2]
    paths = sorted(path for pattern in _CODE for path in root.glob(pattern))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()


def take_snapshot(sources: Sequence[Source], settings: Settings) -> GraphReference:
    """Store the parsed sources, and return the reference. Unchanged files with no imports are parsed once."""
    artifacts = Artifacts(settings)
    paths = [path for source in sources if (path := _local(source, settings))]
    if len(paths) < len(sources):
        return _read(sources, settings)[0]
    stamps, made = _stamps(paths, settings), []

    def read() -> str:
        reference, whole = _read(sources, settings)
        made.append(reference)
        return json.dumps(reference if whole and reference["stamps"] == stamps else None)

    known = json.loads(artifacts.derived(f"snapshot {code_version()} {settings.local_root} {stamps}", read))
    if made or not known:
        return made[0] if made else _read(sources, settings)[0]
    try:
        artifacts.get(known["content"])
    except InputError:
        return _read(sources, settings)[0]
    return known


def refreshed(reference: GraphReference, settings: Settings) -> GraphReference:
    """A new snapshot if a local file has been edited. Where the files are not to be had, the old one serves."""
    paths = [*map(Path, reference["stamps"])]
    if not paths or not all(_local(path, settings) for path in paths):
        return reference
    if _stamps(paths, settings) == reference["stamps"]:
        return reference
    return take_snapshot(json.loads(Artifacts(settings).get(reference["sources"])), settings)


def with_store(files: GraphReference, path: Path, settings: Settings) -> GraphReference:
    """A snapshot of some files and of a store, which is read again only when it has been written to."""
    artifacts = Artifacts(settings)

    def read() -> str:
        content = json.loads(artifacts.get(files["content"]))
        with open_store(path, read_only=True) as store:
            content["stores"].append(("the store", store.export_state()))
        return artifacts.put(json.dumps(content))

    content = artifacts.derived(f"snapshot {FORMAT} {files['content']} {path} {store_stamp(path)}", read)
    try:
        artifacts.get(content)
    except InputError:
        content = read()
    return {**files, "content": content, "files": files["content"]}


def without_store(reference: GraphReference) -> GraphReference:
    content = reference.get("files", reference["content"])
    return GraphReference(
        content=content, sources=reference["sources"], stamps=reference["stamps"], notes=reference["notes"]
    )


def open_snapshot(content: str, settings: Settings, embeddings: Any = None) -> Workspace:
    stored = json.loads(Artifacts(settings).get(content))
    if stored["format"] > FORMAT:
        raise InputError("this conversation was stored by a newer owlsmith. Upgrade to carry it on.")
    loaded = Loaded(
        tuple(
            Document(name, Graph(from_lines(lines)), prefixes, frozenset(typed))
            for name, lines, prefixes, typed in stored["files"]
        )
    )
    changes = [(name, from_state(state)) for name, state in stored["stores"]]
    held = (Document(name, Graph(fact[:3] for fact in c.facts), dict(c.prefixes)) for name, c in changes)
    workspace = open_workspace(replace(loaded, roots=(*held, *loaded.roots)), settings, embeddings)
    if changes:
        # Read as a plain document, a store would lose its rules and the sources of its facts.
        store, _ = store_of_files(loaded, workspace.prefixes)
        for name, change in changes:
            _restore(store, replace(change, shapes=[]), name)
        vars(workspace)["store"] = store
        workspace.adopted = tuple(Document(name, Graph(c.shapes), dict(c.prefixes)) for name, c in changes if c.shapes)
    return workspace


def _restore(store: Store, change: Change, name: str) -> None:
    try:
        store.restore(change)
    except Refused as refusal:
        raise InputError(f"conflicts with the other files. {refusal}", name) from refusal


def _read(sources: Sequence[Source], settings: Settings) -> tuple[GraphReference, bool]:
    """The snapshot, and whether the bytes of the given files alone decide it."""
    local = [_local(source, settings) for source in sources]
    stamps, stores = _stamps(filter(None, local), settings), {}
    for path in filter(is_store, filter(None, local)):
        with open_store(path, read_only=True) as store:
            stores[path] = store.export_state()
    loaded = load([source for source, path in zip(sources, local, strict=True) if path not in stores], settings)
    if sources and not stores and not any(len(document.graph) for document in loaded.documents):
        raise InputError("holds no triples, so there is nothing to ask about.", loaded.roots[0].name)
    # A folder's name would show in proofs, and keep a copy of a file from the answers of the original.
    taken = Counter(path.name for path in loaded.paths)
    named = [replace(d, name=d.path.name) if d.path and taken[d.path.name] == 1 else d for d in loaded.documents]
    content = {
        "format": FORMAT,
        "files": [(d.name, to_lines(d.graph), d.prefixes, sorted(d.typed_strings)) for d in named],
        "stores": [(path.name, state) for path, state in stores.items()],
    }
    given = [str(path.absolute()) if path else source for source, path in zip(sources, local, strict=True)]
    artifacts = Artifacts(settings)
    reference = GraphReference(
        content=artifacts.put(json.dumps(content)),
        sources=artifacts.put(json.dumps(given, default=str)),
        stamps=stamps | _stamps((p for p in loaded.paths if str(p.absolute()) not in stamps and is_file(p)), settings),
        notes=[f"The import {entry.iri} could not be loaded: {entry.reason}" for entry in loaded.missing],
    )
    alone = all(_stands_alone(document, settings) for document in loaded.documents)
    return reference, alone and stamps == _stamps(filter(None, local), settings)


def _stands_alone(document: Document, settings: Settings) -> bool:
    """Whether a document's own bytes decide its triples: it has no imports, and is not JSON-LD with its contexts."""
    if not document.path or not is_file(document.path) or any(imported_iris(document.graph)):
        return False
    limit, name = settings.max_file_size, document.name
    return family(unpacked(read_file(document.path, limit), name, limit), name) != "json"


def _local(source: Source, settings: Settings) -> Path | None:
    """The regular file that a source names, if it may be read. A pipe could not be read a second time."""
    if not settings.allow_local_files or not isinstance(source, str | Path) or is_url(str(source)):
        return None
    return Path(source) if is_under_root(Path(source), settings) and is_file(Path(source)) else None


def _stamps(paths: Iterable[Path], settings: Settings) -> dict[str, str]:
    return {str(path.absolute()): hashlib.sha256(read_file(path, settings.max_file_size)).hexdigest() for path in paths}
