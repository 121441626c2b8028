"""Which terms of a graph are its classes and properties, whether declared or only used."""

from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import OWL, RDF, RDFS, is_built_in

_CHARACTERISTICS = ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Annotation")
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


def used_classes(graph: Graph) -> set[Term]:
    return _own({cls for _, cls in graph.pairs(RDF.type)})


def used_properties(graph: Graph) -> set[Term]:
    return _own(set(graph.all_predicates()))


def described_classes(graph: Graph) -> set[Term]:
    """Those that any axiom speaks of."""
    related = _related(graph, RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith)
    ranges = {cls for _, cls in graph.pairs(RDFS.range) if not is_datatype(cls)}
    return (declared_classes(graph) | _own(related | ranges)).difference(graph.subjects(RDF.type, RDFS.Datatype))


def described_properties(graph: Graph) -> set[Term]:
    related = _related(graph, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf)
    typed = {p for kind in _CHARACTERISTICS for p in graph.subjects(RDF.type, OWL[f"{kind}Property"])}
    return declared_properties(graph) | _own(related | typed)


def _related(graph: Graph, *predicates: Term) -> set[Term]:
    return {term for predicate in predicates for pair in graph.pairs(predicate) for term in pair}


def _own(terms: set[Term]) -> set[Term]:
    return {term for term in terms if is_iri(term) and not is_built_in(term)}
