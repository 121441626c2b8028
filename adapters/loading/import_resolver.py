"""Finding an import among local files: beside the ontology, or through its catalog."""

import gzip
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from ...core.errors import InputError
from ...core.rdf.content import HEAD_SIZE, extension, head
from ...core.rdf.graph import Graph
from ...core.rdf.imports import declared_keys, ontology_key
from ...core.rdf.read_xml import xml_root
from ...core.rdf.relative_iris import LOCAL_BASE
from ...core.rdf.terms import is_iri, text
from ..storage.files import read_file

CATALOG = "catalog-v001.xml"
EXTENSIONS = (".ttl", ".owl", ".rdf", ".rdfs", ".xml", ".jsonld", ".json", ".nt", ".nq", ".trig", ".n3")
EXTENSIONS += (".owx", ".ofn", ".omn", ".obo")


def file_path(iri: str) -> Path | None:
    """The path that a file: IRI names, unless it is on another machine."""
    from urllib.request import url2pathname

    parts = urlsplit(iri)
    local = parts.scheme == "file" and parts.netloc in ("", "localhost") and not parts.path.startswith("//")
    return Path(url2pathname(parts.path)) if local else None


def is_file(path: Path) -> bool:
    # Path.is_file raises for a name that is too long, and names come from documents.
    return os.path.isfile(path)  # noqa: PTH113


@dataclass(frozen=True)
class _Summary:
    declared: set[str]
    namespaces: Counter[str]  # of the IRIs that the file describes


class Folder:
    """The files of one folder. Each that is allowed is looked into at most once, and only if an import calls for it."""

    def __init__(
        self, path: Path, read: Callable[[Path], Graph], limit: int, is_allowed: Callable[[Path], bool]
    ) -> None:
        self._path, self._read, self._limit = path, read, limit
        try:
            self._files = sorted(file for file in path.iterdir() if is_file(file) and is_allowed(file))
        except OSError:
            self._files = []
        self._heads: dict[Path, str] = {}
        self._summaries: dict[Path, _Summary | InputError] = {}
        self._catalog: list[tuple[str, str, bool]] | None = None

    def files_of(self, iri: str) -> Iterator[Path]:
        """The files that are the ontology with this IRI, and any of its name that cannot be read."""
        key = ontology_key(iri)
        parent, _, segment = key.rpartition("/")
        name = unquote(segment)
        same_name = [file for file in self._files if _stem(file.name) == _stem(name)]
        for file in same_name:
            summary = self._summary(file)
            if isinstance(summary, InputError) or key in summary.declared:
                yield file
        # A prefixed name can split the IRI in two.
        fragments = (parent.partition("//")[2], segment)
        for file in self._files:
            if (
                file not in same_name
                and (start := self._head(file))
                and all(fragment in start for fragment in fragments)
            ):
                summary = self._summary(file)
                if isinstance(summary, _Summary) and key in summary.declared:
                    yield file
        for file in same_name:
            summary = self._summary(file)
            if (
                isinstance(summary, _Summary)
                and key not in summary.declared
                and _resembles(summary, key, file.name == name)
            ):
                yield file

    def catalogued(self, iri: str) -> Iterator[str]:
        """The addresses that the folder's catalog gives for an IRI."""
        if self._catalog is None:
            self._catalog = []  # so that a broken catalog is reported once
            if (self._path / CATALOG) in self._files:
                self._catalog = _catalog_entries(self._path / CATALOG, self._limit)
        for name, target, is_prefix in self._catalog:
            if is_prefix and iri.startswith(name):
                yield target + iri.removeprefix(name)
            elif not is_prefix and ontology_key(name) == ontology_key(iri):
                yield target

    def _head(self, file: Path) -> str:
        """The start of a file, if it may declare an ontology."""
        if file not in self._heads:
            start = ""
            if extension(file.name) in EXTENSIONS and file.name != CATALOG:
                try:
                    with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rb") as stream:
                        start = head(stream.read(HEAD_SIZE))
                except (OSError, EOFError, zlib.error):
                    start = ""  # an unrelated file's damage is not this run's concern
            self._heads[file] = start if "Ontology" in start else ""
        return self._heads[file]

    def _summary(self, file: Path) -> _Summary | InputError:
        if file not in self._summaries:
            try:
                graph = self._read(file)
            except InputError as error:
                self._summaries[file] = error
            else:
                spaces = Counter(_namespace(text(subject)) for subject in graph.all_subjects() if is_iri(subject))
                self._summaries[file] = _Summary(declared_keys(graph), spaces)
        return self._summaries[file]


def _stem(name: str) -> str:
    name = name.lower().removesuffix(".gz")
    return name.removesuffix(extension(name)) if extension(name) in EXTENSIONS else name


def _namespace(address: str) -> str:
    return ontology_key(address.partition("#")[0] if "#" in address else address.rpartition("/")[0])


def _resembles(summary: _Summary, key: str, same_file_name: bool) -> bool:
    """Whether a file with the right name but not the right IRI is the import all the same.

    A name alone is too little: skos/core is not a project's own core.ttl.
    """
    # What a file names relative to itself would be in the import's namespace if it stood at that address.
    inside = sum(count for space, count in summary.namespaces.items() if space == key or _is_relative(space))
    if 2 * inside > summary.namespaces.total():
        return True
    same_site = any(space.split("/")[:3] == key.split("/")[:3] for space in summary.namespaces)
    return all(map(_is_relative, summary.declared)) and (same_file_name or same_site)


def _is_relative(key: str) -> bool:
    return f"{key}/".startswith(f"{ontology_key(LOCAL_BASE)}/")


def _catalog_entries(path: Path, limit: int) -> list[tuple[str, str, bool]]:
    """The name, the address and whether both are prefixes, for each entry: exact ones first, then the longest."""
    entries = []
    for element in xml_root(read_file(path, limit), str(path)).iter("{*}uri", "{*}rewriteURI"):
        name = element.get("name") or element.get("uriStartString")
        target = element.get("uri") or element.get("rewritePrefix")
        if name and target:
            address = path.absolute().as_uri()
            for holder in (*reversed(list(element.iterancestors())), element):
                address = urljoin(address, holder.get("{http://www.w3.org/XML/1998/namespace}base", ""))
            entries.append((name, urljoin(address, target.replace("\\", "/")), element.get("name") is None))
    return sorted(entries, key=lambda entry: (entry[2], -len(entry[0])))
