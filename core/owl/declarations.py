"""The classes and properties that a document is about."""

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import OWL, RDF, RDFS, is_built_in

_PROPERTY_KINDS = (OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property)


def declared_classes(graph: Graph) -> set[Term]:
    """Classes that a document declares, or gives a superclass, or names as a domain."""
    classes = {cls for kind in (OWL.Class, RDFS.Class) for cls in graph.subjects(RDF.type, kind)}
    classes |= {cls for cls, _ in graph.pairs(RDFS.subClassOf)} | {cls for _, cls in graph.pairs(RDFS.domain)}
    return {cls for cls in classes if is_iri(cls) and not is_built_in(cls)}


def declared_properties(graph: Graph) -> set[Term]:
    """Properties that a document declares or constrains. Those meant for annotations do not count."""
    properties = {p for kind in _PROPERTY_KINDS for p in graph.subjects(RDF.type, kind)}
    described = {p for key in (RDFS.domain, RDFS.range) for p, _ in graph.pairs(key)}
    properties |= described.difference(graph.subjects(RDF.type, OWL.AnnotationProperty))
    properties |= {p for _, p in graph.pairs(OWL.onProperty)}
    return {p for p in properties if is_iri(p) and not is_built_in(p)}
