"""A term as a proof shows it: a class expression or a list in words, since its blank node's label says nothing."""

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank
from ..rdf.vocabulary import OWL, RDF
from .manchester import spell

_EXPRESSIONS = (
    *(OWL.onProperty, OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.oneOf, OWL.inverseOf),
    *(OWL.onDatatype, OWL.datatypeComplementOf),
)
_GROUPS = (OWL.AllDisjointClasses, OWL.AllDisjointProperties, OWL.AllDifferent)
_MOST_MEMBERS = 12


def term_in_words(graph: Graph, prefixes: Prefixes, term: Term) -> str:
    """An unnamed individual keeps its label, by which it is told from others."""
    if not is_blank(term):
        return prefixes.shorten(term)
    if RDF.first in graph.about(term):
        members = [_member(graph, prefixes, member) for member in graph.items(term)]
        return f"({', '.join(members if len(members) <= _MOST_MEMBERS else [*members[:_MOST_MEMBERS], '...'])})"
    if members := group_members(graph, term):
        return f"[the group {term_in_words(graph, prefixes, members)}]"
    return _member(graph, prefixes, term)


def group_members(graph: Graph, node: Term) -> Term | None:
    """The list of a node that says that its members are all disjoint, or all different."""
    if any((node, RDF.type, kind) in graph for kind in _GROUPS):
        head = graph.value(node, OWL.members) or graph.value(node, OWL.distinctMembers)
        return head if head and RDF.first in graph.about(head) else None
    return None


def _member(graph: Graph, prefixes: Prefixes, term: Term) -> str:
    if is_blank(term) and any(predicate in graph.about(term) for predicate in _EXPRESSIONS):
        said = spell(graph, term, prefixes)
        return said if said.startswith("{") else f"({said})"
    return prefixes.shorten(term)
