"""The edits of a migration: renaming terms wherever they stand, and finding the triples to retract."""

from collections.abc import Iterator, Mapping

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, datatype, is_blank, is_literal, literal, text
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import SH
from ..sparql.query_text import with_iris_renamed
from .rule_plans import Branch, TriplePattern, premises, solutions


def renamed(term: Term, renames: Mapping[Term, Term]) -> Term:
    """Renames apply at once and not in a chain, so two terms can swap."""
    if is_literal(term) and term[-1] == ">" and datatype(term) in renames:
        return literal(text(term), renames[datatype(term)])
    return renames.get(term, term)


def renamed_shapes(shapes: Graph, renames: Mapping[Term, Term]) -> Graph:
    def value(p: Term, o: Term) -> Term:
        is_query = p in (SH.select, SH.ask) and is_literal(o)
        return literal(with_iris_renamed(text(o), renames)) if is_query else renamed(o, renames)

    return Graph((renamed(s, renames), renamed(p, renames), value(p, o)) for s, p, o in shapes)


def retractions(removed: Graph, asserted: Graph) -> Iterator[tuple[Triple, list[Triple]]]:
    """Each statement to remove, with the stored triples that it stands for.

    Blank nodes have other labels in the store. Triples joined by them are one statement, which stands for a stored
    structure only if it spells out all that is said of each of its blank nodes.
    """
    for statement in _statements(removed):
        patterns = [TriplePattern(*(f"?{term}" if is_blank(term) else term for term in triple)) for triple in statement]
        found: dict[Triple, None] = {}
        for bindings, trails in solutions(Branch(tuple(patterns)), asserted, None):
            matched = premises(trails)
            said = ((node, p, o) for node in bindings.values() for p, os in asserted.about(node).items() for o in os)
            if all(map(is_blank, bindings.values())) and set(matched).issuperset(said):
                found.update(dict.fromkeys(matched))
        yield statement[0], list(found)


def _statements(graph: Graph) -> Iterator[list[Triple]]:
    touching = grouped((node, triple) for triple in graph for node in filter(is_blank, triple))
    seen: set[Triple] = set()
    for first in sorted(graph, key=lambda triple: is_blank(triple[0])):
        if first not in seen:
            statement = reachable([first], lambda triple: (t for node in triple for t in touching.get(node, ())))
            seen.update(statement)
            yield statement
