"""How a shapes graph is laid out: which nodes are shapes, what they refer to and what to call them."""

from collections.abc import Callable, Iterator

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, is_literal, literal
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, RDFS, SH, XSD
from ..sparql.query_text import with_variable_replaced
from .data_view import View

TRUE = literal("true", XSD.boolean)
SHAPES_NAMESPACE = "urn:owlsmith:shape:"  # of the shapes that are derived from an ontology
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf)
TAKES_SHAPE = (SH.property, SH.node, SH["not"], SH.qualifiedValueShape, SH.memberShape)
TAKES_SHAPES = (SH["and"], SH["or"], SH.xone)
LIST_PARAMETERS = (SH.memberShape, SH.minListLength, SH.maxListLength, SH.uniqueMembers)
TRIPLE_PARTS = (SH.subject, SH.predicate, SH.object)
# For a node that has several, the first counts.
PATH_OPERATORS = (SH.inversePath, SH.alternativePath, SH.zeroOrMorePath, SH.oneOrMorePath, SH.zeroOrOnePath)
# The author's spelling of a pattern, in a store of format 1 that holds it translated for Python.
WRITTEN_PATTERN = "<urn:owlsmith:writtenPattern>"


_REPEATS = {SH.zeroOrMorePath: "*", SH.oneOrMorePath: "+", SH.zeroOrOnePath: "?"}


def shapes_in(graph: Graph) -> list[Term]:
    """The nodes that are declared or used as shapes."""
    found = [*graph.subjects(RDF.type, SH.NodeShape), *graph.subjects(RDF.type, SH.PropertyShape)]
    only_on_shapes = (*TARGETS, SH.target, SH.rule, SH.sparql, SH.property, SH.node)
    found += (shape for key in only_on_shapes for shape, _ in graph.pairs(key))
    found += (shape for key in (*TAKES_SHAPE, SH.condition, SH.filterShape) for _, shape in graph.pairs(key))
    found += (shape for key in TAKES_SHAPES for _, head in graph.pairs(key) for shape in graph.items(head))
    return [shape for shape in dict.fromkeys(found) if not is_literal(shape)]


def references(graph: Graph, shape: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The parameter, its value and the shape referred to, for each shape that this one uses."""
    for parameter, values in graph.about(shape).items():
        if parameter in TAKES_SHAPE:
            yield from ((parameter, value, value) for value in values)
        elif parameter in TAKES_SHAPES:
            yield from ((parameter, head, member) for head in values for member in graph.items(head))


def dependencies(graph: Graph, shape: Term) -> Iterator[tuple[Term, bool]]:
    """The shapes that a shape's values are checked against, and whether conforming to one can count against it."""
    has_maximum = SH.qualifiedMaxCount in graph.about(shape)
    for key, _, inner in references(graph, shape):
        yield inner, key in (SH["not"], SH.xone) or (key == SH.qualifiedValueShape and has_maximum)
    if (shape, SH.qualifiedValueShapesDisjoint, TRUE) in graph:
        for parent in graph.subjects(SH.property, shape):
            for sibling in graph.objects(parent, SH.property):
                yield from ((inner, True) for inner in graph.objects(sibling, SH.qualifiedValueShape))


def list_members(graph: Graph | View, head: Term) -> list[Term] | None:
    """The members of a list, or None unless each cell has one member and one rest, and the list ends."""
    members, seen = [], set()
    while head != RDF.nil:
        first, rest = graph.objects(head, RDF.first), graph.objects(head, RDF.rest)
        if head in seen or len(first) != 1 or len(rest) != 1:
            return None
        seen.add(head)
        members += first
        (head,) = rest
    return members


def is_list(graph: Graph, head: Term) -> bool:
    return list_members(graph, head) is not None


def add_list(graph: Graph, label: str, members: list[Term]) -> Term:
    """Write a list whose cells are named after the label, and return its head."""
    head = RDF.nil
    for place, member in enumerate(reversed(members)):
        cell = f"{label}-{place}"
        graph.update([(cell, RDF.first, member), (cell, RDF.rest, head)])
        head = cell
    return head


def replace(graph: Graph, subject: Term, predicate: Term, *values: Term) -> None:
    """Make these the only values. With none, remove the property."""
    for old in [old for old in graph.objects(subject, predicate) if old not in values]:
        graph.discard(subject, predicate, old)
    graph.update((subject, predicate, value) for value in values)


def path_text(graph: Graph, path: Term, name: Callable[[Term], str] = str) -> str:
    """A well-formed path in SPARQL's syntax."""

    def operand(part: Term) -> str:
        return f"({path_text(graph, part, name)})" if is_blank(part) else name(part)

    if not is_blank(path):
        return name(path)
    if steps := graph.items(path):
        return "/".join(map(operand, steps))
    operator, inner = next((key, value) for key in PATH_OPERATORS for value in graph.objects(path, key))
    if operator == SH.alternativePath:
        return "|".join(map(operand, graph.items(inner)))
    return f"^{operand(inner)}" if operator == SH.inversePath else operand(inner) + _REPEATS[operator]


def with_path(query: str, graph: Graph, shape: Term) -> str:
    """The query with the shape's path in place of $PATH."""
    if (path := graph.value(shape, SH.path)) is None:
        return query
    return with_variable_replaced(query, "PATH", f"({path_text(graph, path)})" if is_blank(path) else path)


def custom_components(graph: Graph) -> list[Term]:
    """The constraint components that the graph declares, other than SHACL's own."""
    kinds = (SH.ConstraintComponent, *graph.subjects(RDFS.subClassOf, SH.ConstraintComponent))
    return list({node: None for kind in kinds for node in graph.subjects(RDF.type, kind) if node not in SH})


def parameters_of(graph: Graph, owner: Term) -> dict[Term, bool]:
    """The predicate of each parameter of a constraint component or a target type, and whether it is required."""
    return {
        path: {TRUE, literal("1", XSD.boolean)}.isdisjoint(graph.objects(parameter, SH.optional))
        for parameter in graph.objects(owner, SH.parameter)
        for path in graph.objects(parameter, SH.path)
    }


def target_query(graph: Graph, target: Term) -> Term | None:
    """The node that has the query of a SPARQL-based target: the target itself, or its type."""
    return next((node for node in (target, *graph.objects(target, RDF.type)) if SH.select in graph.about(node)), None)


def shape_name(graph: Graph, shape: Term, prefixes: Prefixes) -> str:
    """A name by which the author can find a shape, even one that is a blank node."""
    if is_iri(shape):
        return prefixes.shorten(shape)
    path = graph.value(shape, SH.path)
    kind = "a property shape" if path or graph.subjects(SH.property, shape) else "a shape"
    if path and is_iri(path):
        kind = f"the {prefixes.shorten(path)} property shape"
    links = (*TAKES_SHAPE, *TAKES_SHAPES, RDF.first, RDF.rest, SH.parameter)

    def owners(node: Term) -> list[Term]:
        return [] if is_iri(node) else [owner for link in links for owner in graph.subjects(link, node)]

    for node in reachable([shape], owners):
        if is_iri(node):
            return f"{kind} of {prefixes.shorten(node)}"
        if target := next((t for key in TARGETS for t in graph.objects(node, key) if not is_blank(t)), None):
            return f"{kind} for {prefixes.shorten(target)}"
    return f"{kind} with no name"
