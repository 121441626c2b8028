"""An inventory of the ontology in a store, and its gaps."""

from dataclasses import dataclass

from ..ontology import Ontology
from ..ontology.declarations import described_classes, described_properties, used_classes, used_properties
from ..ontology.same_as import either_way
from ..rdf.paths import Step
from ..rdf.terms import Term
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..store import Store

GAPS = ("undeclared", "unused", "unlabeled", "missing_domain", "missing_range")


@dataclass(frozen=True)
class TermUsage:
    """``uses`` counts instances or statements, inferred ones too. ``axioms`` counts what is asserted of the term."""

    iri: Term
    label: str | None
    uses: int
    axioms: int


@dataclass(frozen=True)
class Review:
    asserted: int
    closure: int
    classes: tuple[TermUsage, ...]
    properties: tuple[TermUsage, ...]
    undeclared: tuple[Term, ...]
    unused: tuple[Term, ...]
    unlabeled: tuple[Term, ...]
    missing_domain: tuple[Term, ...]
    missing_range: tuple[Term, ...]


def review(store: Store) -> Review:
    with store.reading() as graph:
        ontology = Ontology(graph)
        asserted = {fact.triple for fact in store.facts()}

        def usage(term: Term, uses: int) -> TermUsage:
            stated = graph.triples(term)
            axioms = sum(triple in asserted and _is_axiom(triple[1]) for triple in stated)
            return TermUsage(term, ontology.label(term) or None, uses, axioms)

        own_classes, own_properties = described_classes(graph), described_properties(graph)
        # The store itself writes SKOS labels, when a mapping is accepted.
        in_use = {p for p in used_properties(graph) if p not in SKOS}
        classes = [usage(cls, len(graph.subjects(RDF.type, cls))) for cls in own_classes | used_classes(graph)]
        properties = [usage(p, sum(1 for _ in graph.pairs(p))) for p in own_properties | in_use]
        declared, entries = own_classes | own_properties, classes + properties
        constrainable = sorted(own_properties.difference(graph.subjects(RDF.type, OWL.AnnotationProperty)))
        return Review(
            asserted=len(asserted),
            closure=len(graph),
            classes=tuple(sorted(classes, key=lambda entry: (-entry.uses, entry.iri))),
            properties=tuple(sorted(properties, key=lambda entry: (-entry.uses, entry.iri))),
            undeclared=tuple(sorted({entry.iri for entry in entries} - declared)),
            unused=tuple(sorted({entry.iri for entry in entries} - {entry.iri for entry in entries if entry.uses})),
            unlabeled=tuple(sorted({entry.iri for entry in entries if entry.label is None} & declared)),
            missing_domain=tuple(p for p in constrainable if not _constrains(ontology, Step(p))),
            missing_range=tuple(p for p in constrainable if not _constrains(ontology, Step(p, inverse=True))),
        )


def _is_axiom(predicate: Term) -> bool:
    return predicate in OWL or predicate in (RDF.type, RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range)


def _constrains(ontology: Ontology, step: Step) -> bool:
    """Whether a step's start has a class: its own domain, that of a property above it, or its inverse's range."""
    own, opposite = (ontology.ranges, ontology.domains) if step.inverse else (ontology.domains, ontology.ranges)
    p = step.predicate
    inverses = (inverse for inverse, _ in either_way(ontology.graph, p, OWL.inverseOf))
    return any(map(own, (p, *ontology.parents(p)))) or any(map(opposite, inverses))
