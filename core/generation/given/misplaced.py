"""Notice instance data that was passed as an ontology. Reference data and code lists belong there, and get no hint."""

from collections.abc import Iterator

from ...ontology.declarations import declared_classes, declared_properties
from ...rdf.document import Document
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import DCT, RDF, SH, SKOS, is_built_in
from ...shapes.model import reachable
from ...shapes.schema import Schema
from ...shapes.validator import Validator

_MOST_LINKS = 2  # properties between the entries: a catalogue has one to a category, and a scenario has many
_MOST_CHECKED = 50


def instance_files(schema: Schema) -> list[Document]:
    """The files given as ontologies that have instances, and declare no class or property."""
    return [
        document
        for document in schema.inputs.ontologies.roots
        if _classes_used(document) and not (declared_classes(document.graph) or declared_properties(document.graph))
    ]


def misplaced_data(schema: Schema) -> Iterator[str]:
    """A hint for each file of instances that would not do as reference data."""
    for document in instance_files(schema):
        if not _is_reference_data(schema, document):
            yield (
                f"{document.name} holds instance data. As an ontology, its nodes can be linked to, but its triples are "
                "not written or completed. To keep and complete them, give it with --from."
            )


def _classes_used(document: Document) -> set[Term]:
    return {cls for _, cls in document.graph.pairs(RDF.type) if not (is_built_in(cls) or cls in SKOS)}


def _is_reference_data(schema: Schema, document: Document) -> bool:
    """Whether it is a code list, or its entries are complete and of classes that the vocabulary links to."""
    contract, graph = schema.contract, document.graph
    if any(p in SKOS for p in graph.all_predicates()):
        return True
    props = (prop for shape in reachable(contract.targeted()) for prop in shape.properties)
    values = [shape for prop in props for shape in (prop.each, *(q.shape for q in prop.qualified)) if shape]
    values += [shape for step, shapes in contract.by_step.items() if step.inverse for shape in shapes]
    linked_to = {cls for shape in reachable(values) for cls in (*shape.classes, *shape.usual_classes)}
    linkable = {kind for cls in linked_to for kind in contract.taxonomy.descendants(cls)}
    entries = {node for cls in _classes_used(document) for node in graph.subjects(RDF.type, cls) if is_iri(node)}
    links = {p for _, p, o in graph if o in entries and not (is_built_in(p) or p in DCT)}
    if len(links) > _MOST_LINKS or any(linkable.isdisjoint(graph.objects(node, RDF.type)) for node in entries):
        return False
    # The schema's own validator passes over the individuals of the input.
    rest = Graph(triple for other in schema.inputs.documents if other is not document for triple in other.graph)
    found = Validator(schema.shapes, rest, schema.prefixes).validate(graph, sorted(entries)[:_MOST_CHECKED])
    return all(violation.severity != SH.Violation for violation in found.violations)
