"""Which classes and properties are one concept under several IRIs."""

from collections.abc import Hashable, Iterator

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL, RDF, RDFS
from .lexical import name_stems
from .searchable_terms import SearchableTerms

_EQUIVALENCES = (OWL.equivalentClass, OWL.equivalentProperty)
_DEFINING = (OWL.intersectionOf, OWL.unionOf, OWL.oneOf, OWL.complementOf)
_STRUCTURAL = (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.inverseOf)
_DEEPEST = 8


def merged_concepts(searchable: SearchableTerms) -> dict[Term, list[Term]]:
    """For each group, the term that the data uses most and then the others.

    Terms are merged if they are declared equivalent, if they have the same full definition, or if they have the same
    label and the same axioms. Axioms alone are not enough: siblings share a parent, and often a restriction too.
    """
    groups: dict[Term, list[Term]] = {}
    first_with: dict[Hashable, Term] = {}
    disjoint = searchable.ontology.disjoint_classes + searchable.ontology.disjoint_properties
    axioms = grouped((member, fact) for members, fact in disjoint for member in members)

    def disjointness(group: list[Term]) -> set[Triple]:
        return {fact for term in group for fact in axioms.get(term, ())}

    for term in searchable.terms:
        for key in _identity_keys(searchable, term):
            other = first_with.setdefault((searchable.kind(term), key), term)
            ours, theirs = groups.setdefault(term, [term]), groups[other]
            if ours is not theirs and disjointness(ours).isdisjoint(disjointness(theirs)):
                theirs += ours
                groups.update(dict.fromkeys(ours, theirs))
    distinct = (group for term, group in groups.items() if len(group) > 1 and term == group[0])
    ordered = (sorted(group, key=lambda term: (-searchable.uses[term], term)) for group in distinct)
    return {first: others for first, *others in ordered}


def _identity_keys(searchable: SearchableTerms, term: Term) -> Iterator[Hashable]:
    """Keys for a term's IRI, equivalents, definition, and label with axioms. Terms that share one merge."""
    graph = searchable.graph
    yield term
    yield from (_form(graph, other) for p in _EQUIVALENCES for other in graph.objects(term, p))
    yield from (parent for parent in searchable.parents(term) if term in searchable.parents(parent))
    yield from (frozenset({(p, _form(graph, o, p))}) for p in _DEFINING for o in graph.objects(term, p))
    if axioms := frozenset((p, _form(graph, o)) for p in _STRUCTURAL for o in graph.objects(term, p)):
        yield name_stems(searchable.label(term)), axioms


def _form(graph: Graph, node: Term, via: Term | None = None, depth: int = 0) -> Hashable:
    """An expression without the labels of its blank nodes, or the order of its operands."""
    if not is_blank(node) or depth > _DEEPEST:
        return node
    if via in _DEFINING and (members := graph.items(node)):
        return frozenset(_form(graph, member, None, depth + 1) for member in members)
    parts = frozenset((p, _form(graph, o, p, depth + 1)) for _, p, o in graph.triples(node) if p != RDF.type)
    return parts or node
