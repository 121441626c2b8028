"""Keep the solver from the input's individuals that would make an example large."""

from copy import copy

from ...ontology import Ontology
from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import RDF, SH, is_built_in
from ...shapes.schema import Schema
from ..code_lists import CodeLists
from ..inheritance import inherited_shapes


def without_linked_individuals(schema: Schema) -> Schema:
    """The schema, with the same contract and validator, but without the individuals that have required links.

    Under published shapes, an example that used one would have to repeat all that it leads to. The members of code
    lists, and the individuals that a shape names, stay.
    """
    if not schema.published:
        return schema
    graph, contract, ontology = schema.graph, schema.contract, Ontology(schema.graph)
    named = {term for key in (SH.hasValue, SH.targetNode, RDF.first) for _, term in graph.pairs(key)}
    kept = named | CodeLists(ontology, contract.taxonomy).all_members | ontology.classes | ontology.properties
    linked: set[Term] = set()
    for cls in {cls for _, cls in graph.pairs(RDF.type) if not is_built_in(cls)}:
        paths = {prop.path for shape in inherited_shapes(contract, cls) for prop in shape.properties if prop.floor}
        required = [path.predicate for path in paths if isinstance(path, Step) and not path.inverse]
        for individual in graph.subjects(RDF.type, cls):
            values = (value for p in required if p != RDF.type for value in graph.objects(individual, p))
            if is_iri(individual) and any(graph.objects(value, RDF.type) and value not in kept for value in values):
                linked.add(individual)
    if not (linked := linked - kept):
        return schema
    reduced = copy(schema)
    reduced.validator = schema.validator
    reduced.graph = Graph(triple for triple in graph if triple[0] not in linked)
    return reduced
