"""Loading files, URLs and inline documents, with all that they import."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..core.graph.rdflib_input import as_inline_file, is_rdflib_graph
from ..core.rdf.content import family, unpacked
from ..core.rdf.document import Dataset, Document, Loaded, MissingImport
from ..core.rdf.graph import Graph
from ..core.rdf.imports import BUILT_IN, declared_keys, imported_iris, ontology_key
from ..core.rdf.parse import parse, parse_quads
from ..core.rdf.read_jsonld import Fetch
from ..core.rdf.relative_iris import LOCAL_BASE, Location
from ..core.store.rules import Rule, read_rules
from ..core.text.decoding import decoded
from ..state.policy import is_under_root, require_under_root
from ..state.settings import Settings
from .http import is_url
from .loading.download import ACCEPT_CONTEXT, DocumentCopy, Downloader
from .loading.import_resolver import Folder, file_path, is_file
from .loading.locations import Locations, read_inline, read_local
from .loading.locations import Source as FileSource
from .storage.files import read_file

if TYPE_CHECKING:
    import rdflib

    Source = FileSource | rdflib.Graph
else:
    Source = FileSource

MAX_IMPORTS = 500
_PARALLEL_FETCHES = 40


def load(
    sources: Sequence[Source],
    settings: Settings,
    *,
    scope: str = "b",
    follow_imports: bool = True,
    among: Sequence[Source] = (),
) -> Loaded:
    """Read RDF documents and all that they import.

    Args:
        sources: Each is a path, a URL, ``{name, content}`` or an rdflib graph.
        settings: The file and network policy, the mirrors and the size limit.
        scope: The start of every blank node label, which keeps two loads apart.
        follow_imports: Whether to read what `owl:imports` names.
        among: The job's other sources, so that two inline files of one name keep their relative IRIs apart.

    Returns:
        The documents, their imports, and each import that could not be read, with the reason.

    Raises:
        InputError: A source cannot be read or parsed, or the policy forbids it.
    """
    files = [*map(_as_file, sources)]
    closure = _ImportClosure(settings, scope, [*files, *(other for other in among if isinstance(other, Mapping))])
    for source in files:
        closure.add_root(source)
    roots = len(closure.documents)
    missing = closure.follow_imports() if follow_imports else ()
    return Loaded(tuple(closure.documents[:roots]), tuple(closure.documents[roots:]), missing)


def load_dataset(source: Source, settings: Settings, *, scope: str = "b") -> Dataset:
    """One file with its named graphs kept apart, and without its imports."""
    closure = _ImportClosure(settings, "b")
    copy = closure.open(source)
    fetch = partial(closure.context, referrer=copy)
    base, limit = closure.base(copy), settings.max_file_size
    dataset = parse_quads(copy.content, copy.name, base, scope=scope, fetch=fetch, max_size=limit)
    if copy.keep:
        copy.keep()
    return replace(dataset, path=copy.path)


def parse_options(path: Path, start: bytes, settings: Settings) -> tuple[str | Location, Fetch]:
    """The base and the fetcher of JSON-LD contexts for a local file that the caller reads, and that has this start."""
    closure = _ImportClosure(settings, "b")
    copy = DocumentCopy(str(path), start, None, path, (path.parent,), settings.allow_private_addresses)
    return closure.base(copy), partial(closure.context, referrer=copy)


def read_source(source: Source, settings: Settings) -> tuple[str, bytes | str]:
    """The name and content of a file that is not RDF, under the same policy."""
    copy = _ImportClosure(settings, "b").open(source)
    return copy.name, unpacked(copy.content, copy.name, settings.max_file_size)


def load_rules(source: Source, settings: Settings, prefixes: Mapping[str, str] | None = None) -> list[Rule]:
    copy = _ImportClosure(settings, "b").open(source)
    return read_rules(decoded(copy.content, copy.name), copy.name, prefixes)


def _as_file(source: Any) -> FileSource:
    return as_inline_file(source) if is_rdflib_graph(source) else source


@dataclass
class _Import:
    iri: str
    by: DocumentCopy
    # Web addresses that a catalog gives for the IRI.
    alternatives: list[str] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, bool]:
        """A failure under one policy says nothing about the same IRI under another."""
        return ontology_key(self.iri), self.by.allow_private


class _ImportClosure:
    """The documents read so far, and the imports that they still need."""

    def __init__(self, settings: Settings, scope: str, sources: Sequence[FileSource] = ()) -> None:
        self._settings, self._scope = settings, scope
        self._downloader = Downloader(settings)
        self._locations = Locations(settings.local_root, sources)
        self._folders: dict[Path, Folder] = {}
        self._known = set(BUILT_IN)
        self._places: set[str] = set()
        self._pending: deque[_Import] = deque()
        self.documents: list[Document] = []

    def add_root(self, source: Source) -> None:
        self._accept(self.open(source))

    def open(self, source: Source) -> DocumentCopy:
        source = _as_file(source)
        if isinstance(source, Mapping):
            return DocumentCopy(*read_inline(source))
        if isinstance(source, str) and is_url(source):
            self._known.add(ontology_key(source))
            return self._downloader.latest(source)
        path, content = read_local(source, self._settings)
        return DocumentCopy(str(path), content, None, path, (path.parent,), self._settings.allow_private_addresses)

    def follow_imports(self) -> tuple[MissingImport, ...]:
        """Read every import, and return the missing ones. Each round tries local files, then the web in parallel."""
        tried: dict[tuple[str, bool], _Import] = {}
        while self._pending:
            wave = []
            while self._pending:
                pending = self._pending.popleft()
                if self._is_unresolved(pending) and not self._resolve(pending, self._local_copies(pending)):
                    wave.append(pending)
            wave = [
                pending
                for pending in wave
                if self._is_unresolved(pending) and tried.setdefault(pending.key, pending) is pending
            ]
            room = max(MAX_IMPORTS - len(tried) + len(wave), 0)
            for pending in wave[room:]:
                pending.failures.append(InputError(f"not fetched: a run follows at most {MAX_IMPORTS} imports."))
            self._fetch(wave[:room])
        missing: dict[str, MissingImport] = {}
        for pending in filter(self._is_unresolved, tried.values()):
            missing.setdefault(ontology_key(pending.iri), MissingImport(pending.iri, pending.by.name, _reason(pending)))
        return tuple(missing.values())

    def _fetch(self, wave: list[_Import]) -> None:
        def start(pending: _Import) -> Iterator[DocumentCopy | InputError]:
            addresses = (*pending.alternatives, pending.iri)
            copies = chain.from_iterable(
                self._downloader.copies(address, pending.by.allow_private) for address in addresses
            )
            first = []
            for copy in copies:
                first.append(copy)
                if isinstance(copy, DocumentCopy):
                    break
            return chain(first, copies)

        # Only the waiting is concurrent. Parsing goes in order, which fixes the blank node labels.
        pool = ThreadPoolExecutor(_PARALLEL_FETCHES)
        try:
            for pending, copies in zip(wave, pool.map(start, wave), strict=True):
                if self._is_unresolved(pending):
                    self._resolve(pending, copies)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _is_unresolved(self, pending: _Import) -> bool:
        return ontology_key(pending.iri) not in self._known

    def _resolve(self, pending: _Import, copies: Iterable[DocumentCopy | InputError]) -> bool:
        """Take the first copy that parses."""
        for copy in copies:
            try:
                if isinstance(copy, InputError):
                    raise copy
                self._accept(copy)
            except InputError as error:
                pending.failures.append(error)
            else:
                self._known.add(ontology_key(pending.iri))
                return True
        return False

    def _accept(self, copy: DocumentCopy) -> None:
        # Two IRIs can lead to one file, and reading it twice would double its blank nodes.
        place = os.path.realpath(copy.path) if copy.path else copy.base
        if place not in self._places:
            document = self._parse(copy, f"{self._scope}{len(self.documents)}_")
            self.documents.append(document)
            self._known |= declared_keys(document.graph)
            self._pending += (_Import(iri, copy) for iri in imported_iris(document.graph))
        if place:
            self._places.add(place)
        if copy.keep:
            copy.keep()

    def _parse(self, copy: DocumentCopy, scope: str) -> Document:
        limit = self._settings.max_file_size
        document = parse(
            copy.content,
            copy.name,
            self.base(copy),
            scope=scope,
            fetch=lambda url: self.context(url, copy),
            max_size=limit,
        )
        return replace(document, path=copy.path)

    def base(self, copy: DocumentCopy) -> str | Location:
        return copy.base or self._locations.of(copy.name, copy.content, copy.path)

    def context(self, url: str, referrer: DocumentCopy) -> bytes:
        """Fetch a JSON-LD context as an import is fetched, under the policy of the document that names it."""
        pending = _Import(url, referrer)
        if path := self._named_file(pending):
            return self._read(path)
        for copy in self._downloader.copies(url, referrer.allow_private, ACCEPT_CONTEXT):
            try:
                if isinstance(copy, InputError):
                    raise copy
                if family(copy.content, copy.name) != "json":
                    raise InputError("is not JSON.", copy.name)
            except InputError as error:
                pending.failures.append(error)
            else:
                if copy.keep:
                    copy.keep()
                return copy.content if isinstance(copy.content, bytes) else copy.content.encode()
        raise InputError(f"{_reason(pending)} Put the context into the file, or name a mirror for it.")

    def _read(self, path: Path) -> bytes:
        require_under_root(path, self._settings)
        return read_file(path, self._settings.max_file_size)

    def _is_found(self, path: Path) -> bool:
        """A path outside the root counts as found, so that its refusal does not tell whether there is such a file."""
        return not is_under_root(path, self._settings) or is_file(path)

    def _local(self, path: Path, inherited: tuple[Path, ...], base: str | None = None) -> DocumentCopy:
        folders = tuple(dict.fromkeys((path.parent, *inherited)))
        content = self._read(path)
        return DocumentCopy(str(path), content, base, path, folders, self._settings.allow_private_addresses)

    def _local_copies(self, pending: _Import) -> Iterator[DocumentCopy | InputError]:
        try:
            for path in self._local_paths(pending):
                # Relative IRIs mean what they would at the imported address, but never give away a local path.
                on_the_web = is_url(pending.iri) and not pending.iri.startswith(LOCAL_BASE)
                base = pending.iri.partition("#")[0] if on_the_web else None
                try:
                    yield self._local(path, pending.by.folders, base)
                except InputError as error:
                    yield error
        except ValueError as error:
            yield error if isinstance(error, InputError) else InputError(f"is not a usable address ({error}).")

    def _local_paths(self, pending: _Import) -> Iterator[Path]:
        """The local files that may be an import. Only a local document has folders, so no other gets a file read."""
        if path := self._named_file(pending):
            yield path
        for folder in pending.by.folders:
            yield from (path for path in self._folder(folder).files_of(pending.iri) if path != pending.by.path)
        for folder in pending.by.folders:
            for address in self._folder(folder).catalogued(pending.iri):
                if (path := file_path(address)) is None:
                    pending.alternatives.append(address)
                elif self._is_found(path):
                    yield path
                else:
                    pending.failures.append(
                        InputError("is named in the catalog, but there is no such file.", str(path))
                    )

    def _named_file(self, pending: _Import) -> Path | None:
        """The file that a local document names by a relative or a file: IRI."""
        by = pending.by
        if by.folders and pending.iri.startswith(LOCAL_BASE):
            return self._locations.file(pending.iri, by.folders, self._is_found)
        path = file_path(pending.iri) if by.folders else None
        return path if path and self._is_found(path) else None

    def _folder(self, path: Path) -> Folder:
        if path not in self._folders:
            is_allowed = partial(is_under_root, settings=self._settings)
            self._folders[path] = Folder(path, self._preview, self._settings.max_file_size, is_allowed)
        return self._folders[path]

    def _preview(self, path: Path) -> Graph:
        """The triples of a file that may be unrelated, and so must cause no traffic."""
        for document in self.documents:
            if document.path == path:
                return document.graph
        limit = self._settings.max_file_size
        copy = self._local(path, ())
        return parse(copy.content, copy.name, self.base(copy), max_size=limit).graph


def _reason(pending: _Import) -> str:
    address = pending.iri.partition("#")[0]
    reasons = (error.cause if error.source == address and not error.line else str(error) for error in pending.failures)
    return " ".join(dict.fromkeys(reasons))
