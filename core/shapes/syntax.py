"""How a shapes graph is laid out: which nodes are shapes, what they refer to and what to call them."""

from collections.abc import Callable, Iterator

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, is_literal, literal
from ..rdf.vocabulary import RDF, SH, XSD

TRUE = literal("true", XSD.boolean)
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf)
TAKES_SHAPE = (SH.property, SH.node, SH["not"], SH.qualifiedValueShape)
TAKES_SHAPES = (SH["and"], SH["or"], SH.xone)
# In the order in which pySHACL looks for them, which decides for a node that has several.
PATH_OPERATORS = (SH.inversePath, SH.alternativePath, SH.zeroOrMorePath, SH.oneOrMorePath, SH.zeroOrOnePath)
# Keeps the author's spelling of a pattern that had to be translated for Python.
WRITTEN_PATTERN = "<urn:owlsmith:writtenPattern>"

_REPEATS = {SH.zeroOrMorePath: "*", SH.oneOrMorePath: "+", SH.zeroOrOnePath: "?"}


def shapes_in(graph: Graph) -> list[Term]:
    """The nodes that pySHACL takes for shapes."""
    found = [*graph.subjects(RDF.type, SH.NodeShape), *graph.subjects(RDF.type, SH.PropertyShape)]
    found += (shape for key in (*TARGETS, SH.property, SH.node) for shape, _ in graph.pairs(key))
    found += (shape for key in TAKES_SHAPE for _, shape in graph.pairs(key))
    found += (shape for key in TAKES_SHAPES for _, head in graph.pairs(key) for shape in graph.items(head))
    return [shape for shape in dict.fromkeys(found) if not is_literal(shape)]


def references(graph: Graph, shape: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The parameter, its value and the shape referred to, for each shape that this one uses."""
    for parameter, values in graph.about(shape).items():
        if parameter in TAKES_SHAPE:
            yield from ((parameter, value, value) for value in values)
        elif parameter in TAKES_SHAPES:
            yield from ((parameter, head, member) for head in values for member in graph.items(head))


def is_list(graph: Graph, head: Term) -> bool:
    """Whether each cell has one member and one rest, and the list ends."""
    seen = set()
    while head != RDF.nil:
        rest = graph.objects(head, RDF.rest)
        if head in seen or len(rest) != 1 or len(graph.objects(head, RDF.first)) != 1:
            return False
        seen.add(head)
        (head,) = rest
    return True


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


def shape_name(graph: Graph, shape: Term, prefixes: Prefixes) -> str:
    """A name by which the author can find a shape, even one that is a blank node."""
    if is_iri(shape):
        return prefixes.shorten(shape)
    path = graph.value(shape, SH.path)
    kind = "a property shape" if path or graph.subjects(SH.property, shape) else "a shape"
    if path and is_iri(path):
        kind = f"the {prefixes.shorten(path)} property shape"
    waiting, seen = [shape], {shape}
    for node in waiting:
        if is_iri(node):
            return f"{kind} of {prefixes.shorten(node)}"
        if target := next((t for key in TARGETS for t in graph.objects(node, key) if not is_blank(t)), None):
            return f"{kind} for {prefixes.shorten(target)}"
        for link in (*TAKES_SHAPE, *TAKES_SHAPES, RDF.first, RDF.rest, SH.parameter):
            owners = [owner for owner in graph.subjects(link, node) if owner not in seen]
            seen.update(owners)
            waiting += owners
    return f"{kind} with no name"
