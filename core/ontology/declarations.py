"""Which terms of a graph are its classes and properties, whether declared or only used."""

from collections.abc import Iterable
from typing import Literal

from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.terms import Term, Triple, is_iri
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF, RDFS, SH, SKOS, XSD, is_built_in

# A plain "property" is an rdf:Property that does not say whether its values are things or data.
Kind = Literal["class", "object property", "data property", "property", "concept", "individual"]

_DECLARATIONS: tuple[tuple[Term, Kind], ...] = (
    (OWL.Class, "class"),
    (RDFS.Class, "class"),
    (OWL.DatatypeProperty, "data property"),
    (OWL.ObjectProperty, "object property"),
    (OWL.TransitiveProperty, "object property"),
    (OWL.SymmetricProperty, "object property"),
    (OWL.InverseFunctionalProperty, "object property"),
)
_CHARACTERISTICS = ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Annotation")
_PROPERTY_KINDS = (OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property)


def declared_classes(graph: Graph) -> set[Term]:
    """Classes that a document declares, or gives a superclass, or names as a domain."""
    classes = {cls for kind in (OWL.Class, RDFS.Class) for cls in graph.subjects(RDF.type, kind)}
    classes |= {cls for cls, _ in graph.pairs(RDFS.subClassOf)} | {cls for _, cls in graph.pairs(RDFS.domain)}
    return _own(classes)


def declared_properties(graph: Graph) -> set[Term]:
    """Properties that a document declares or constrains. Those meant for annotations do not count."""
    properties = {p for kind in _PROPERTY_KINDS for p in graph.subjects(RDF.type, kind)}
    described = {p for key in (RDFS.domain, RDFS.range) for p, _ in graph.pairs(key)}
    properties |= described.difference(graph.subjects(RDF.type, OWL.AnnotationProperty))
    properties |= {p for _, p in graph.pairs(OWL.onProperty)}
    return _own(properties)


def used_classes(graph: Graph) -> set[Term]:
    return _own({cls for _, cls in graph.pairs(RDF.type)})


def used_properties(graph: Graph) -> set[Term]:
    return _own(graph.all_predicates())


def described_classes(graph: Graph) -> set[Term]:
    """Those that any axiom speaks of."""
    related = _related(graph, RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith)
    ranges = {cls for _, cls in graph.pairs(RDFS.range) if not is_datatype(cls)}
    return (declared_classes(graph) | _own([*related, *ranges])).difference(graph.subjects(RDF.type, RDFS.Datatype))


def described_properties(graph: Graph) -> set[Term]:
    related = _related(graph, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf)
    typed = {p for kind in _CHARACTERISTICS for p in graph.subjects(RDF.type, OWL[f"{kind}Property"])}
    return declared_properties(graph) | _own([*related, *typed])


def shape_classes(graph: Graph) -> set[Term]:
    """The classes that SHACL shapes target or require."""
    return _own(cls for p in (SH.targetClass, SH["class"]) for _, cls in graph.pairs(p))


def shape_properties(graph: Graph) -> set[Term]:
    """The properties that are the whole path of a SHACL shape."""
    return _own(path for _, path in graph.pairs(SH.path))


def term_kinds(graph: Graph) -> dict[Term, Kind]:
    """One kind for each class, property and SKOS concept: the declared one, or else the one that its axioms show."""
    concepts = reachable([SKOS.Concept], lambda cls: graph.subjects(RDFS.subClassOf, cls))
    properties = (*graph.subjects(RDF.type, RDF.Property), *(p for p, _ in graph.pairs(RDFS.range)))
    by_precedence: list[tuple[Iterable[Term], Kind]] = [
        *((graph.subjects(RDF.type, declared), kind) for declared, kind in _DECLARATIONS),
        ((term for cls in concepts for term in graph.subjects(RDF.type, cls)), "concept"),
        *(([term], _kind_by_range(graph, term)) for term in properties),
        (_related(graph, RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith), "class"),
        (_related(graph, SKOS.broader, SKOS.narrower), "concept"),
    ]
    kinds: dict[Term, Kind] = {}
    for terms, kind in by_precedence:
        kinds.update({term: kind for term in terms if term not in kinds and is_own_term(term)})
    return kinds


def is_own_term(term: Term) -> bool:
    """Whether a term is an IRI, and not one of RDF, RDFS, OWL, XSD or SHACL."""
    return is_iri(term) and not is_built_in(term)


def is_assertion(triple: Triple) -> bool:
    """Whether a triple is a fact about an individual, and so data even if it is in an ontology's file."""
    _, predicate, value = triple
    if predicate == RDF.type:
        return not is_built_in(value)
    return predicate in (OWL.sameAs, OWL.differentFrom) or not is_built_in(predicate)


def _kind_by_range(graph: Graph, predicate: Term) -> Kind:
    ranges = [node for node in graph.objects(predicate, RDFS.range) if node != RDFS.Resource]
    holds_data = any(node in XSD or node in (RDFS.Literal, RDF.langString) for node in ranges)
    return "data property" if holds_data else "object property" if ranges else "property"


def _related(graph: Graph, *predicates: Term) -> list[Term]:
    return [term for predicate in predicates for pair in graph.pairs(predicate) for term in pair]


def _own(terms: Iterable[Term]) -> set[Term]:
    return set(filter(is_own_term, set(terms)))
