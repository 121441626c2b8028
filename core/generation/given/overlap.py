"""Files that hold both vocabulary and instances, as ontology editors save them and as SHACL expects a class tree."""

from dataclasses import replace

from ...ontology.declarations import declared_classes, declared_properties
from ...rdf.document import Document, Loaded
from ...rdf.graph import Graph
from ...rdf.terms import is_blank, is_iri
from ...rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS, is_built_in
from ...shapes.schema import Inputs

_NAMING_A_VALUE = (RDF.first, OWL.hasValue, SH.hasValue)


def inputs_beside(inputs: Inputs, given: Graph) -> Inputs:
    """The inputs with the given data's class tree, and without the instances of a file that is also the data."""
    if not len(given):
        return inputs
    ontologies, shapes = (
        replace(loaded, roots=tuple(_without_instances(document, given) for document in loaded.roots))
        for loaded in (inputs.ontologies, inputs.shapes)
    )
    links = ((s, RDFS.subClassOf, o) for s, o in given.pairs(RDFS.subClassOf) if is_iri(s) and is_iri(o))
    tree = Graph(link for link in links if not any(link in document.graph for document in inputs.documents))
    return Inputs(_with_import(ontologies, tree), shapes)


def _without_instances(document: Document, given: Graph) -> Document:
    """The input's own individuals are taken on trust, so these would be neither checked nor completed."""
    graph = document.graph
    if not all(triple in given for triple in graph if not (is_blank(triple[0]) or is_blank(triple[2]))):
        return document
    terms = {*declared_classes(graph), *declared_properties(graph)}
    terms |= {o for predicate in _NAMING_A_VALUE for _, o in graph.pairs(predicate)}
    instances = {s for s, cls in graph.pairs(RDF.type) if not (is_built_in(cls) or cls in SKOS)} - terms
    return replace(document, graph=Graph(triple for triple in graph if triple[0] not in instances))


def _with_import(loaded: Loaded, graph: Graph) -> Loaded:
    return replace(loaded, imports=(*loaded.imports, Document("the given data", graph))) if len(graph) else loaded
