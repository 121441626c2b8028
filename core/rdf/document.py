"""The results of parsing and loading: documents, datasets and their imports."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .graph import Graph, from_lines, to_lines
from .terms import Term

# The fourth term names the graph, and is None in the default graph.
Quad = tuple[Term, Term, Term, Term | None]


@dataclass(frozen=True)
class Document:
    """One parsed file. Named graphs are merged, and blank nodes are numbered in reading order."""

    name: str
    graph: Graph
    prefixes: dict[str, str] = field(default_factory=dict)
    # Strings that the file spells with ^^xsd:string. RDF makes no difference, but rdflib and so
    # pySHACL do, in sh:in and sh:hasValue: output repeats the input's spelling.
    typed_strings: frozenset[Term] = frozenset()
    # The local file that was read, if one was.
    path: Path | None = None


@dataclass(frozen=True)
class Dataset:
    """One parsed file with its graph names: each quad once, in reading order."""

    quads: tuple[Quad, ...]
    prefixes: dict[str, str] = field(default_factory=dict)
    typed_strings: frozenset[Term] = frozenset()
    path: Path | None = None  # the local file that was read, if one was


@dataclass(frozen=True)
class MissingImport:
    iri: str
    imported_by: str
    reason: str


@dataclass(frozen=True)
class Loaded:
    """The files that were asked for, and what they import. No two share a blank node."""

    roots: tuple[Document, ...] = ()
    imports: tuple[Document, ...] = ()
    missing: tuple[MissingImport, ...] = ()

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.roots + self.imports

    @property
    def paths(self) -> tuple[Path, ...]:
        """The local files that the documents came from, which no output may replace."""
        return tuple(document.path for document in self.documents if document.path)

    def merged(self) -> Graph:
        return Graph(triple for document in self.documents for triple in document.graph)

    def to_json(self) -> dict[str, Any]:
        def stored(d: Document) -> dict[str, Any]:
            return {
                "name": d.name,
                "prefixes": d.prefixes,
                "typed": sorted(d.typed_strings),
                "triples": to_lines(d.graph),
            }

        roots, imports = ([*map(stored, documents)] for documents in (self.roots, self.imports))
        return {"roots": roots, "imports": imports, "missing": [*map(asdict, self.missing)]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Loaded":
        def document(d: dict[str, Any]) -> Document:
            return Document(d["name"], Graph(from_lines(d["triples"])), d["prefixes"], frozenset(d["typed"]))

        roots, imports = (tuple(map(document, stored[key])) for key in ("roots", "imports"))
        return cls(roots, imports, tuple(MissingImport(**missing) for missing in stored["missing"]))
