"""The class and property hierarchies that each reasoner gives."""

from collections.abc import Iterator
from typing import Literal

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF, RDFS, SCHEMA_ORG
from .class_hierarchy import EVERYTHING, Taxonomy
from .property_hierarchy import PropertyHierarchy

Reasoner = Literal["none", "rdfs", "owl"]

MOST_SUPERCLASSES = 1000
DOMAIN_INCLUDES = tuple(schema.domainIncludes for schema in SCHEMA_ORG)
RANGE_INCLUDES = tuple(schema.rangeIncludes for schema in SCHEMA_ORG)


def listed(graph: Graph, node: Term, operator: Term) -> list[Term]:
    return [member for head in graph.objects(node, operator) for member in graph.items(head)]


def step_of(graph: Graph, node: Term | None) -> Step | None:
    """A property expression: a named property, or the inverse of one."""
    if node is None or is_iri(node):
        return Step(node) if node else None
    inner = graph.value(node, OWL.inverseOf)
    return Step(inner, True) if inner and is_iri(inner) else None


def class_tree(graph: Graph, reasoner: Reasoner) -> Taxonomy:
    """The asserted tree; with `owl`, also what equivalences, intersections and unions imply."""
    links = list(graph.pairs(RDFS.subClassOf))
    if reasoner == "owl":
        links += [pair for a, b in graph.pairs(OWL.equivalentClass) for pair in ((a, b), (b, a))]
        links += [(whole, part) for whole, head in graph.pairs(OWL.intersectionOf) for part in graph.items(head)]
        for operator in (OWL.unionOf, OWL.disjointUnionOf):
            links += [(part, whole) for whole, head in graph.pairs(operator) for part in graph.items(head)]
    above = Taxonomy(links).parents

    def named_parents(cls: Term) -> Iterator[Term]:
        """The classes directly above, or above only through expressions."""
        reached = reachable(above[cls], lambda node: above.get(node, ()) if is_blank(node) else ())
        return filter(is_iri, reached)

    named = ((cls, parent) for cls in above if is_iri(cls) for parent in named_parents(cls))
    return Taxonomy(pair for pair in named if EVERYTHING.isdisjoint(pair) and OWL.Nothing not in pair)


def check_depth(taxonomy: Taxonomy, prefixes: Prefixes) -> None:
    """Each class inherits from all above it, so time and memory grow with the square of a tree's depth."""
    if cls := taxonomy.with_more_ancestors_than(MOST_SUPERCLASSES):
        raise InputError(
            f"{prefixes.shorten(cls)} has {len(taxonomy.ancestors(cls)) - 1:,} superclasses, and the limit is "
            f"{MOST_SUPERCLASSES:,}. Look for a mistake in its rdfs:subClassOf chain, or use a part of the ontology."
        )


def property_tree(graph: Graph, reasoner: Reasoner) -> PropertyHierarchy:
    def steps(predicate: Term) -> Iterator[tuple[Step, Step]]:
        for a, b in graph.pairs(predicate):
            first, second = step_of(graph, a), step_of(graph, b)
            # Typing has rules of its own, and OWL's top properties say nothing.
            if first and second and not any(s.predicate == RDF.type or s.predicate in OWL for s in (first, second)):
                yield first, second

    links = list(steps(RDFS.subPropertyOf)) if reasoner != "none" else []
    if reasoner == "owl":
        same = [*steps(OWL.equivalentProperty), *((a, b.reversed()) for a, b in steps(OWL.inverseOf))]
        same += [(Step(p), Step(p, True)) for p in graph.subjects(RDF.type, OWL.SymmetricProperty) if is_iri(p)]
        links += [pair for a, b in same for pair in ((a, b), (b, a))]
    return PropertyHierarchy(
        links, told=(p for includes in DOMAIN_INCLUDES + RANGE_INCLUDES for p, _ in graph.pairs(includes))
    )
