"""Class expressions in words, close to the Manchester syntax that Protégé shows."""

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, local_name, text
from ..rdf.vocabulary import OWL
from .inferred_hierarchy import listed

FILLERS = {OWL.someValuesFrom: "some", OWL.allValuesFrom: "only", OWL.hasValue: "value"}
COUNTS = {
    OWL.minCardinality: "min",
    OWL.maxCardinality: "max",
    OWL.cardinality: "exactly",
    OWL.minQualifiedCardinality: "min",
    OWL.maxQualifiedCardinality: "max",
    OWL.qualifiedCardinality: "exactly",
}
_MOST_DEPTH, _MOST_MEMBERS = 3, 8


def spell(graph: Graph, node: Term, prefixes: Prefixes, depth: int = 0) -> str:
    if not is_blank(node):
        return prefixes.shorten(node)
    if depth > _MOST_DEPTH:
        return "..."
    words = spell_body(graph, node, prefixes, depth)
    return f"({words})" if depth and not words.startswith(("{", "inverse")) else words


def spell_body(graph: Graph, node: Term, prefixes: Prefixes, depth: int = 0) -> str:
    """What a node's own triples say, even if it has a name."""

    def inner(part: Term) -> str:
        return spell(graph, part, prefixes, depth + 1)

    def joined(operator: Term, separator: str) -> str:
        members = listed(graph, node, operator)
        shown = [*map(inner, members[:_MOST_MEMBERS])]
        return separator.join([*shown, "..."] if len(members) > _MOST_MEMBERS else shown)

    about = graph.about(node)
    if OWL.onProperty in about:
        on = "".join(f" {inner(c)}" for p in (OWL.onClass, OWL.onDataRange) for c in graph.objects(node, p))
        clauses = [f"{word} {inner(v)}" for p, word in FILLERS.items() for v in graph.objects(node, p)]
        clauses += [f"{word} {text(v)}{on}" for p, word in COUNTS.items() for v in graph.objects(node, p)]
        if OWL.hasSelf in about:
            clauses.append("Self")
        return f"{' '.join(map(inner, about[OWL.onProperty]))} {', '.join(clauses)}"
    if OWL.oneOf in about:
        return "{" + joined(OWL.oneOf, ", ") + "}"
    for operator, word in ((OWL.intersectionOf, " and "), (OWL.unionOf, " or "), (OWL.disjointUnionOf, " or ")):
        if operator in about:
            return joined(operator, word)
    for operator, word in ((OWL.complementOf, "not"), (OWL.datatypeComplementOf, "not"), (OWL.inverseOf, "inverse")):
        if operand := graph.value(node, operator):
            return f"{word} {inner(operand)}"
    if base := graph.value(node, OWL.onDatatype):
        facets = (graph.about(facet).items() for facet in listed(graph, node, OWL.withRestrictions))
        return f"{inner(base)}[{', '.join(f'{local_name(p)} {text(v)}' for f in facets for p, vs in f for v in vs)}]"
    return "an incomplete expression"
