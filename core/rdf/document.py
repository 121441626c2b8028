"""What one or more RDF files say."""

from dataclasses import dataclass, field
from pathlib import Path

from .graph import Graph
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
