"""Getting a document by its IRI: from a mirror, the disk cache or the web."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...core.errors import InputError
from ...core.rdf.read_jsonld import with_context
from ...core.rdf.relative_iris import LOCAL_BASE
from ...state.settings import Settings
from ..cache.downloads import Download, WebCache
from ..http import HttpClient, is_url
from ..storage.files import read_file
from .import_resolver import EXTENSIONS, file_path, is_file
from .link_headers import alternate, linked_context

ACCEPT_RDF = (
    "text/turtle, application/rdf+xml;q=0.9, application/n-triples;q=0.8, application/ld+json;q=0.7, "
    "application/trig;q=0.6, application/n-quads;q=0.6, text/n3;q=0.5, application/owl+xml;q=0.4, "
    "application/xml;q=0.3, text/plain;q=0.2, */*;q=0.1"
)
ACCEPT_CONTEXT = "application/ld+json, application/json;q=0.9, */*;q=0.1"


@dataclass(frozen=True)
class DocumentCopy:
    """The unparsed content of one copy of a document, and what that document may refer to."""

    name: str
    content: bytes | str
    base: str | None = None
    path: Path | None = None
    # What the document may in turn refer to: the folders to search, and whether private addresses are open.
    folders: tuple[Path, ...] = ()
    allow_private: bool = False
    # Called once the content has parsed, so that an error page never enters the cache.
    keep: Callable[[], None] | None = None


class Downloader:
    """Fetches documents from mirrors, the disk cache and the web."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._http, self._cache = HttpClient(settings), WebCache(settings.home)

    def latest(self, url: str) -> DocumentCopy:
        """What is at an address that the user gave, which is never taken from the cache."""
        return _copy(self._download(url, self._settings.allow_private_addresses, ACCEPT_RDF), allow_private=True)

    def copies(self, iri: str, allow_private: bool, accept: str = ACCEPT_RDF) -> Iterator[DocumentCopy | InputError]:
        """Each copy of a document, or why one could not be had, best first. Nothing is fetched before it is needed."""
        address = iri.partition("#")[0]
        for prefix, mirror in sorted(self._settings.mirrors.items(), key=lambda entry: -len(entry[0])):
            if iri.startswith(prefix):
                # A mirror stands in for a web site, and its documents get no more trust than the site's.
                for copy in self._mirrored(mirror, address[len(prefix) :], accept):
                    yield replace(copy, base=address, allow_private=False) if isinstance(copy, DocumentCopy) else copy
        if iri.startswith(LOCAL_BASE):
            yield InputError("no such file beside the one that refers to it.")
        elif is_url(address):
            yield from self._downloads(address, allow_private, accept)
        else:
            yield InputError("not found among the local files that may be read, and it is not a web address.")

    def _mirrored(self, mirror: str, rest: str, accept: str) -> Iterator[DocumentCopy | InputError]:
        # The rest of the IRI is a document's choice, and must not lead out of the mirror.
        steps = unquote(rest).replace("\\", "/").split("/")
        if ".." in steps:
            return
        if is_url(mirror):
            url = mirror + rest if urlsplit(mirror).path or not rest else f"{mirror}/{rest.lstrip('/')}"
            yield from self._downloads(url, True, accept)
            return
        folder = file_path(mirror) or Path(mirror).expanduser()
        path = folder.joinpath(*steps)
        names = (f"{path}{suffix}{zipped}" for suffix in ("", *EXTENSIONS) for zipped in ("", ".gz"))
        found = next((file for file in map(Path, names) if file.is_relative_to(folder) and is_file(file)), None)
        # Whoever may not read local files is not told where they are, either.
        name = str(found or path) if self._settings.allow_local_files else (found or path).name
        if found is None:
            yield InputError("is not in the mirror.", name)
            return
        try:
            yield DocumentCopy(name, read_file(found, self._settings.max_file_size), path=found)
        except InputError as error:
            yield error

    def _downloads(self, url: str, allow_private: bool, accept: str) -> Iterator[DocumentCopy | InputError]:
        key = f"{url} {accept}"
        cached = self._cache.get(key)
        if cached and cached.private and not allow_private:
            cached = None
        if cached and cached.is_fresh(self._settings.import_cache_days):
            yield _copy(cached, allow_private)
            cached = None
        try:
            download = self._download(url, allow_private, accept)
        except InputError as error:
            yield error
        else:
            yield replace(_copy(download, allow_private), keep=lambda: self._cache.put(key, download))
        if cached:
            yield _copy(cached, allow_private)

    def _download(self, url: str, allow_private: bool, accept: str) -> Download:
        response = self._http.get(url, headers={"accept": accept}, allow_private=allow_private)
        if other := alternate(response, accept):
            response = self._http.get(
                other, headers={"accept": accept}, allow_private=allow_private and response.private
            )
        context = linked_context(response) if accept == ACCEPT_RDF else None
        content = with_context(response.content, response.url, context) if context else response.content
        return Download(response.url, content, response.private, time.time())


def _copy(download: Download, allow_private: bool) -> DocumentCopy:
    return DocumentCopy(download.url, download.content, download.url, allow_private=allow_private and download.private)
