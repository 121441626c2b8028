"""Reads a document's ontology IRIs and its owl:imports."""

import re

from .graph import Graph
from .quads import legal_iri
from .terms import is_blank, is_iri, text
from .vocabulary import OWL, RDF, STANDARD_PREFIXES


def ontology_key(address: str) -> str:
    """One spelling for the IRIs that publishers use interchangeably.

    >>> ontology_key("https://example.org/shop#") == ontology_key("http://example.org/shop/")
    True
    """
    return re.sub(r"^https:", "http:", address).rstrip("#/")


# The code knows these vocabularies. Read as ontologies, they would add rdfs:Class and the like as classes to fill.
BUILT_IN = frozenset(map(ontology_key, STANDARD_PREFIXES.values()))


def declared_keys(graph: Graph) -> set[str]:
    """The keys of the ontology IRIs and version IRIs that a graph holds."""
    imported = {target for _, target in graph.pairs(OWL.imports)}
    # OWL 1 tools type each import as owl:Ontology and say no more about it.
    names = [s for s in graph.subjects(RDF.type, OWL.Ontology) if s not in imported or len(graph.about(s)) > 1]
    names += [name for pair in graph.pairs(OWL.versionIRI) for name in pair]
    return {ontology_key(text(name)) for name in names if is_iri(name)}


def imported_iris(graph: Graph) -> list[str]:
    """In reading order. Some files give the address as a string."""
    return list(dict.fromkeys(legal_iri(text(o)) for _, o in graph.pairs(OWL.imports) if not is_blank(o)))
