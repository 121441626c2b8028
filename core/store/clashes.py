"""Finds contradictions: two values of a functional property, or a member of two disjoint classes.

Two names are two things unless owl:sameAs links them, and two literals are one if their values are equal.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ..ontology.same_as import either_way
from ..rdf.graph import Graph
from ..rdf.literals import value_of
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_literal
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF
from .facts import spelt

# Each node that was reached, with the triple that led to it. A start has none, or the triple that made it one.
Trails = dict[Term, tuple[Term | None, Triple] | None]

_PAIRWISE, _LISTED = (OWL.disjointWith, OWL.complementOf), (OWL.members, OWL.disjointUnionOf)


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


def functional_clashes(
    graph: Graph, added: Iterable[Triple], prefixes: Prefixes, removed: Iterable[Triple] = ()
) -> Iterator[Contradiction]:
    """The conflicts that adding and removing these triples brings to a graph that had none."""
    functional = graph.subjects(RDF.type, OWL.FunctionalProperty)
    if not functional:
        return
    suspects: dict[tuple[Term, Term], None] = {}
    linked: set[Term] = set()
    is_functional, kind, same_as = cache(functional.__contains__), OWL.FunctionalProperty, OWL.sameAs
    for s, p, o in added:
        if is_functional(p):
            suspects[s, p] = None
        if o == kind and p == RDF.type:
            suspects.update(((subject, s), None) for subject, _ in graph.pairs(s))
        elif p == same_as and s not in linked:
            linked.update(group := aliases(graph, s))
            suspects.update(((s, link), None) for name in group for link in graph.about(name) if link in functional)
    # Two values that were names of one thing may be two things now.
    parted = (name for s, p, _ in removed if p == same_as for name in aliases(graph, s))
    suspects.update(((s, link), None) for name in parted for link in functional for s in graph.subjects(link, name))
    settled: set[tuple[Term, Term]] = set()
    has_aliases = same_as in graph.all_predicates()
    for subject, link in suspects:
        if (subject, link) not in settled and (has_aliases or len(graph.objects(subject, link)) > 1):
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


def disjoint_clashes(graph: Graph, added: Sequence[Triple] | None, prefixes: Prefixes) -> Iterator[Contradiction]:
    """One clash for each node that these triples put in disjoint classes. With None, for each that is in such.

    The graph is a closure, so a node has every class above its own, and every equivalent one.
    """
    if not any(link in graph.all_predicates() for link in (*_PAIRWISE, *_LISTED)):
        return
    rivals, names_of = cache(partial(_disjoint_with, graph)), cache(partial(aliases, graph))
    if added is None:
        typings, new = ((s, RDF.type, o) for s, o in graph.pairs(RDF.type)), None
    else:
        lists = _altered_lists(graph, added)
        typings, new = _suspect_typings(graph, added, lists), cache(lambda: {*added, *lists})
    has_aliases, reported = OWL.sameAs in graph.all_predicates(), set()
    for first in typings:
        node, _, cls = first
        if not (others := rivals(cls)) or node in reported:
            continue
        names: Trails = names_of(node) if has_aliases else {node: None}
        held = ((alias, kind) for alias in names for kind in graph.objects(alias, RDF.type) if kind in others)
        for name, other in held:
            second, axioms = (name, RDF.type, other), (*others[other], *trail(names, name))
            if new is None or not new().isdisjoint((first, second, *axioms)):
                subject, one, two = (spelt([term], prefixes) for term in (node, cls, other))
                alias = f" (the second as {spelt([name], prefixes)}, which is owl:sameAs it)" if name != node else ""
                problem = f"{subject} {'would be' if new else 'is'} in both {one} and {two}{alias}"
                reported.update(names)
                yield Contradiction(f"{problem}, which are disjoint classes.", (first, second), axioms)
                break


def _suspect_typings(graph: Graph, added: Sequence[Triple], lists: Iterable[Triple]) -> Iterator[Triple]:
    """The memberships that are new, or that new axioms or owl:sameAs links bear on."""
    classes = [cls for _, _, head in lists for cls in graph.items(head)]
    linked: dict[Term, None] = {}
    for triple in added:
        s, p, _ = triple
        if p == RDF.type:
            yield triple
        elif p in _PAIRWISE:
            classes.append(s)
        elif p == OWL.sameAs and s not in linked:
            linked.update(dict.fromkeys(aliases(graph, s)))
    yield from ((name, RDF.type, cls) for name in linked for cls in graph.objects(name, RDF.type))
    yield from ((node, RDF.type, cls) for cls in dict.fromkeys(classes) for node in graph.subjects(RDF.type, cls))


def _altered_lists(graph: Graph, added: Sequence[Triple]) -> list[Triple]:
    """The axioms with a list of classes that these triples state, complete or lengthen."""

    def cells(head: Term) -> list[Term]:
        return reachable([head], lambda cell: graph.objects(cell, RDF.rest))

    parts = {RDF.first, RDF.rest, *_LISTED}
    touched = {s for s, p, o in added if p in parts or o == OWL.AllDisjointClasses}
    return [
        (owner, link, head)
        for link in (_LISTED if touched else ())
        for owner, head in graph.pairs(link)
        if not touched.isdisjoint((owner, *cells(head)))
    ]


def _disjoint_with(graph: Graph, cls: Term) -> dict[Term, tuple[Triple, ...]]:
    """The classes that are disjoint with one, each with the axioms that say so.

    Starts from the class, where ``Ontology.disjoint`` would read every such axiom of the store at each write.
    """
    found = {other: (axiom,) for link in _PAIRWISE for other, axiom in either_way(graph, cls, link)}
    for head in reachable(graph.subjects(RDF.first, cls), lambda cell: graph.subjects(RDF.rest, cell)):
        lists: list[tuple[Triple, ...]]
        lists = [((owner, OWL.disjointUnionOf, head),) for owner in graph.subjects(OWL.disjointUnionOf, head)]
        for owner in graph.subjects(OWL.members, head):
            if (kind := (owner, RDF.type, OWL.AllDisjointClasses)) in graph:
                lists.append((kind, (owner, OWL.members, head)))
        found = {other: axioms for axioms in lists for other in graph.items(head) if other != cls} | found
    return found


def _extended(trails: Trails, steps: Callable[[Term], Iterable[tuple[Term, Triple]]]) -> Trails:
    """Add all that steps reach. Only each node's last step is kept: whole paths would make a long chain quadratic."""

    def record(node: Term) -> Iterator[Term]:
        for reached, triple in steps(node):
            trails.setdefault(reached, (node, triple))
            yield reached

    reachable(trails, record)
    return trails
