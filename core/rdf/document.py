"""What one or more RDF files say."""

from dataclasses import dataclass, field

from .graph import Graph
from .terms import Term


@dataclass(frozen=True)
class Document:
    """One parsed file. Named graphs are merged, and blank nodes are numbered in reading order."""

    name: str
    graph: Graph
    prefixes: dict[str, str] = field(default_factory=dict)
    # Strings that the file spells with ^^xsd:string. RDF makes no difference, but rdflib and so
    # pySHACL do, in sh:in and sh:hasValue: output repeats the input's spelling.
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

    def merged(self) -> Graph:
        return Graph(triple for document in self.documents for triple in document.graph)
