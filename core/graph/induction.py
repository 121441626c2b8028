"""Induces SHACL shapes from the instances in a graph. They are proposals until someone adopts them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..errors import InputError
from ..ontology.declarations import used_classes
from ..rdf.graph import Graph
from ..rdf.literals import well_formed
from ..rdf.terms import Term, datatype, is_blank, is_iri, is_literal, literal, local_name
from ..rdf.vocabulary import OWL, RDF, RDFS, SH, XSD, Namespace
from ..shapes.validator import Validator

OBSERVED = Namespace("urn:owlsmith:observed:")
_NODE_KINDS = (("BlankNode", is_blank), ("IRI", is_iri), ("Literal", is_literal))

Constraints = dict[Term, Term]


@dataclass(frozen=True)
class ObservedShape:
    name: Term
    target: Term
    instances: int
    properties: dict[Term, Constraints]


def induce(graph: Graph, classes: Iterable[Term] = (), min_instances: int = 1) -> list[ObservedShape]:
    """One shape for each class with enough instances, which all pass it.

    The only counts proposed are "at least one" and "at most one": that nobody has over seven children is chance.
    """
    used, requested = used_classes(graph), set(classes)
    if unknown := sorted(requested - used):
        raise InputError(f"{unknown[0]} has no instances to learn from.")
    shapes, taken = [], Counter[str]()
    for cls in sorted(used):
        # Counted for every class, so that a shape has the same name whichever others are asked for.
        taken[local := local_name(cls)] += 1
        members = graph.subjects(RDF.type, cls)
        if len(members) >= min_instances and (cls in requested or not requested) and (seen := _observe(graph, members)):
            name = OBSERVED[local + (f".{taken[local]}" if taken[local] > 1 else "")]
            shapes.append(ObservedShape(name, cls, len(members), seen))
    _drop_failing(shapes, graph)
    return shapes


def shacl(shapes: Iterable[ObservedShape]) -> Graph:
    graph = Graph()
    for shape in shapes:
        graph.add(shape.name, RDF.type, SH.NodeShape)
        graph.add(shape.name, SH.targetClass, shape.target)
        graph.add(shape.name, RDFS.comment, literal(f"Observed in {shape.instances} instance(s)."))
        for path, constraints in shape.properties.items():
            node = f"_:observed{len(graph)}"
            graph.add(shape.name, SH.property, node)
            graph.update((node, key, value) for key, value in {SH.path: path, **constraints}.items())
    return graph


def _observe(graph: Graph, members: Collection[Term]) -> dict[Term, Constraints]:
    seen: dict[Term, list[Collection[Term]]] = defaultdict(list)
    for member in members:
        for predicate, values in graph.about(member).items():
            if predicate not in (RDF.type, OWL.sameAs):
                seen[predicate].append(values)
    return {predicate: _constraints(graph, seen[predicate], len(members)) for predicate in sorted(seen)}


def _constraints(graph: Graph, seen: list[Collection[Term]], members: int) -> Constraints:
    one, constraints = literal("1", XSD.integer), {}
    if len(seen) == members:
        constraints[SH.minCount] = one
    if all(len(values) == 1 for values in seen):
        constraints[SH.maxCount] = one
    values = {value for values in seen for value in values}
    kinds = [kind for kind, test in _NODE_KINDS if any(map(test, values))]
    if len(kinds) < len(_NODE_KINDS):
        constraints[SH.nodeKind] = SH["Or".join(kinds)]
    if kinds == ["Literal"]:
        if len(datatypes := set(map(datatype, values))) == 1 and all(map(well_formed, values)):
            constraints[SH.datatype] = datatypes.pop()
    elif shared := set.intersection(*(set(filter(is_iri, graph.objects(value, RDF.type))) for value in values)):
        # The narrowest has the fewest instances, and then the most ancestors.
        constraints[SH["class"]] = min(
            shared, key=lambda cls: (len(graph.subjects(RDF.type, cls)), -len(graph.objects(cls, RDFS.subClassOf)), cls)
        )
    return constraints


def _drop_failing(shapes: list[ObservedShape], graph: Graph) -> None:
    """The validator has the last word: it refuses a few literals that XSD allows, such as the year 12000."""
    datatypes = [
        ObservedShape(shape.name, shape.target, shape.instances, typed)
        for shape in shapes
        if (typed := {p: {SH.datatype: c[SH.datatype]} for p, c in shape.properties.items() if SH.datatype in c})
    ]
    by_name = {shape.name: shape for shape in shapes}
    for violation in Validator(shacl(datatypes)).screen(graph).violations:
        by_name[violation.root].properties[violation.path or ""].pop(SH.datatype, None)
