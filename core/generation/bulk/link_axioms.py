"""Find the links that may break an asymmetric, irreflexive or disjoint property, as copies do only by chance.

A sample of chunks would miss that. These axioms concern few triples, so every chunk is checked against them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...ontology.reasoning.axioms import signature
from ...ontology.reasoning.reading import read_axioms
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank
from ...rdf.traversal import grouped, reachable
from ...rdf.vocabulary import OWL, RDF

_FORBIDDING = ("asymmetric", "irreflexive", "disjoint properties")
_COMPOSING = ("chain", "transitive")
_MARKS = (OWL.AsymmetricProperty, OWL.IrreflexiveProperty, OWL.AllDisjointProperties)


@dataclass(frozen=True)
class LinkAxioms:
    ontology: Graph  # the axioms that forbid a link, and those that imply such links
    properties: frozenset[Term]
    composed: frozenset[Term]  # those that a chain or transitivity may join to others

    def suspects(self, triples: Sequence[Triple]) -> list[Triple]:
        """The links that could break an axiom: loops, two between one pair of nodes, and parts of a longer path."""
        links = [triple for triple in triples if triple[1] in self.properties]
        pairs = Counter(frozenset(link[::2]) for link in links)
        return [(s, p, o) for s, p, o in links if s == o or p in self.composed or pairs[frozenset((s, o))] > 1]


def link_axioms(graph: Graph) -> LinkAxioms | None:
    if OWL.propertyDisjointWith not in graph.all_predicates() and not any(graph.subjects(RDF.type, m) for m in _MARKS):
        return None
    axioms = [axiom for axiom in read_axioms(graph) if axiom.kind in (*_FORBIDDING, *_COMPOSING, "subproperty")]
    related = grouped((term, other) for terms in map(signature, axioms) for term in terms for other in terms)

    def around(kinds: tuple[str, ...]) -> frozenset[Term]:
        named = (term for axiom in axioms if axiom.kind in kinds for term in signature(axiom))
        return frozenset(reachable(named, related.__getitem__))

    def within(triple: Triple) -> list[Triple]:
        return [inner for node in triple[::2] if is_blank(node) for inner in graph.triples(node)]

    properties = around(_FORBIDDING)
    triples = (axiom.triple for axiom in axioms if not properties.isdisjoint(signature(axiom)))
    return LinkAxioms(Graph(reachable(triples, within)), properties, around(_COMPOSING))
