"""The vocabulary of the built-in rules, which are those of OWL 2 RL for hierarchies, equivalence and properties."""

from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import OWL, RDF, RDFS

TYPE, SUBCLASS, SUBPROPERTY = RDF.type, RDFS.subClassOf, RDFS.subPropertyOf
DOMAIN, RANGE, INVERSE = RDFS.domain, RDFS.range, OWL.inverseOf
TRANSITIVE, SYMMETRIC = OWL.TransitiveProperty, OWL.SymmetricProperty

# An axiom about a property: the rule it feeds, the class or property that it names, and the axiom itself.
Axiom = tuple[str, Term, Triple]


class HierarchyRules(NamedTuple):
    """The two predicates that order classes or properties, and the names of the three rules about them."""

    below: Term
    equivalence: Term
    transitivity: str
    inclusion: str  # equivalent terms are below each other
    mutuality: str  # terms that are below each other are equivalent


_BOTH = (
    HierarchyRules(SUBCLASS, OWL.equivalentClass, "RDFS-SUB-TRANS", "OWL-EQUIV-CLASS", "OWL-MUTUAL-SUB"),
    HierarchyRules(SUBPROPERTY, OWL.equivalentProperty, "RDFS-SUBPROP-TRANS", "OWL-EQUIV-PROP", "OWL-MUTUAL-SUBPROP"),
)
HIERARCHIES = {hierarchy.below: hierarchy for hierarchy in _BOTH}
EQUIVALENCES = {hierarchy.equivalence: hierarchy for hierarchy in _BOTH}

_SAYS = {DOMAIN: "RDFS-DOMAIN", RANGE: "RDFS-RANGE", SUBPROPERTY: "RDFS-SUBPROP"}
AXIOMATIC = {*_SAYS, INVERSE, *HIERARCHIES, *EQUIVALENCES}


def read_axiom(triple: Triple) -> tuple[tuple[Term, Axiom], ...]:
    """The properties that a triple is an axiom about, each with what it says of it."""
    s, p, o = triple
    if p in _SAYS:
        return () if p == SUBPROPERTY and s == o else ((s, (_SAYS[p], o, triple)),)
    if p == INVERSE:
        return (s, ("OWL-INVERSE", o, triple)), (o, ("OWL-INVERSE", s, triple))
    if o == SYMMETRIC and p == TYPE:
        return ((s, ("OWL-SYMMETRIC", s, triple)),)
    return ()


def axioms_about(graph: Graph, link: Term) -> list[Axiom]:
    stated = [*graph.triples(link), *((other, INVERSE, link) for other in graph.subjects(INVERSE, link))]
    return list(dict.fromkeys(axiom for triple in stated for about, axiom in read_axiom(triple) if about == link))
