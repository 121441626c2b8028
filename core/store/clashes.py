"""Finds contradictions: two values of a functional property, or a member of two disjoint classes.

Two names are two things unless owl:sameAs links them, and two literals are one if their values are equal.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from ..ontology.same_as import either_way
from ..rdf.graph import Graph
from ..rdf.literals import value_of
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_literal
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF, RDFS
from .facts import spelt

# Each node that was reached, with the triple that led to it. A start has none, or the triple that made it one.
Trails = dict[Term, tuple[Term | None, Triple] | None]


class Contradiction(NamedTuple):
    problem: str
    sides: tuple[Triple, Triple]
    axioms: tuple[Triple, ...]  # what makes the sides clash, and the links between their subjects


def aliases(graph: Graph, node: Term) -> Trails:
    """The node, and all that owl:sameAs links it with in either direction."""
    return _extended({node: None}, lambda known: either_way(graph, known))


def trail(trails: Trails, node: Term | None) -> list[Triple]:
    """The triples that lead to a node, the last one first."""
    found = []
    while node is not None and (step := trails[node]):
        node, triple = step
        found.append(triple)
    return found


def functional_clashes(graph: Graph, added: Iterable[Triple], prefixes: Prefixes) -> Iterator[Contradiction]:
    """The conflicts that these triples bring to a graph that had none."""
    functional = graph.subjects(RDF.type, OWL.FunctionalProperty)
    if not functional:
        return
    suspects: dict[tuple[Term, Term], None] = {}
    linked: set[Term] = set()
    for s, p, o in added:
        if p in functional:
            suspects[s, p] = None
        if p == RDF.type and o == OWL.FunctionalProperty:
            suspects.update(((subject, s), None) for subject, _ in graph.pairs(s))
        elif p == OWL.sameAs and s not in linked:
            linked.update(group := aliases(graph, s))
            suspects.update(((s, link), None) for name in group for link in graph.about(name) if link in functional)
    settled: set[tuple[Term, Term]] = set()
    for subject, link in suspects:
        if (subject, link) not in settled:
            names = aliases(graph, subject)
            settled.update((name, link) for name in names)
            if clash := _two_values(graph, names, link, prefixes):
                yield clash


def _two_values(graph: Graph, names: Trails, link: Term, prefixes: Prefixes) -> Contradiction | None:
    first, *others = [(name, link, value) for name in names for value in graph.objects(name, link)]
    same: set[Hashable] = {value_of(name) for name in aliases(graph, first[2])} if others else set()
    second = next((other for other in others if value_of(other[2]) not in same), None)
    if second is None:
        return None
    one, prop, old, other, new = (spelt([term], prefixes) for term in (*first, second[0], second[2]))
    problem = f"{prop} is functional, so {one} can have one value for it, and would have both {old} and {new}"
    if one != other:
        problem += f" (the second as {other}, which is owl:sameAs it)"
    if not is_literal(first[2]) and not is_literal(second[2]):
        problem += ". If these are two names for one thing, link them with owl:sameAs"
    links = (*trail(names, first[0]), *trail(names, second[0]))
    return Contradiction(f"{problem}.", (first, second), ((link, RDF.type, OWL.FunctionalProperty), *links))


def disjoint_clashes(graph: Graph, added: list[Triple], prefixes: Prefixes) -> Iterator[Contradiction]:
    """The memberships of disjoint classes that these triples have a part in."""
    new = set(added)
    nodes = [s for s, p, _ in added if p in (RDF.type, OWL.sameAs)]
    related = (
        cls for s, p, o in added if p in (OWL.disjointWith, OWL.complementOf, OWL.equivalentClass) for cls in (s, o)
    )
    nodes += (member for cls in related for member in graph.subjects(RDF.type, cls))
    for node in dict.fromkeys(nodes):
        names = aliases(graph, node)
        typings = [(name, RDF.type, cls) for name in names for cls in graph.objects(name, RDF.type)]
        # Old types come first, so a class that the node was already in is not put down to the new triples.
        classes: Trails = {}
        for typing in sorted(typings, key=new.__contains__):
            classes.setdefault(typing[2], (None, typing))
        _extended(classes, lambda cls: _above(graph, cls))
        for cls in classes:
            for other, axioms in _disjoint_with(graph, cls):
                if other not in classes:
                    continue
                (*left, first), (*right, second) = trail(classes, cls), trail(classes, other)
                links = (*trail(names, first[0]), *trail(names, second[0]))
                if not new.isdisjoint((first, second, *axioms, *left, *right, *links)):
                    subject, one, two = (spelt([term], prefixes) for term in (node, cls, other))
                    problem = f"{subject} would be in both {one} and {two}, which are disjoint classes."
                    yield Contradiction(problem, (first, second), (*axioms, *left, *right, *links))


def _disjoint_with(graph: Graph, cls: Term) -> Iterator[tuple[Term, tuple[Triple, ...]]]:
    """Starts from the class, where ``Ontology.disjoint`` would read every such axiom of the store at each write."""
    for link in (OWL.disjointWith, OWL.complementOf):
        yield from ((other, ((cls, link, other),)) for other in graph.objects(cls, link))
    for cell in graph.subjects(RDF.first, cls):
        later = graph.items(cell)[1:]
        for head in reachable([cell], lambda at: graph.subjects(RDF.rest, at)):
            lists: list[tuple[Triple, ...]]
            lists = [((owner, OWL.disjointUnionOf, head),) for owner in graph.subjects(OWL.disjointUnionOf, head)]
            for owner in graph.subjects(OWL.members, head):
                if (kind := (owner, RDF.type, OWL.AllDisjointClasses)) in graph:
                    lists.append((kind, (owner, OWL.members, head)))
            yield from ((other, axioms) for axioms in lists for other in later if other != cls)


def _above(graph: Graph, cls: Term) -> Iterator[tuple[Term, Triple]]:
    yield from ((parent, (cls, RDFS.subClassOf, parent)) for parent in graph.objects(cls, RDFS.subClassOf))
    yield from either_way(graph, cls, OWL.equivalentClass)


def _extended(trails: Trails, steps: Callable[[Term], Iterable[tuple[Term, Triple]]]) -> Trails:
    """Add all that steps reach. Only each node's last step is kept: whole paths would make a long chain quadratic."""

    def record(node: Term) -> Iterator[Term]:
        for reached, triple in steps(node):
            trails.setdefault(reached, (node, triple))
            yield reached

    reachable(trails, record)
    return trails
