"""The joint hierarchy of ontologies and their matches, indexed so that a check does not walk its whole depth."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain, pairwise
from operator import or_

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from .entities import EntitySet

Link = tuple[Term, Term]


class Hierarchy:
    """The merged subclass graph, as strongly connected components that are numbered from the bottom up."""

    def __init__(self, ontologies: Sequence[EntitySet], matches: Iterable[Link] = ()) -> None:
        self._groups = [group for ontology in ontologies for group in ontology.disjoint]
        self._links = [link for ontology in ontologies for link in ontology.subsumptions]
        self._links += (link for one, other in matches for link in ((one, other), (other, one)))
        self._down = grouped((broader, narrower) for narrower, broader in self._links)
        entities = (entity for ontology in ontologies for entity in ontology.entities.values())
        roots = (entity.iri for entity in entities if not entity.parents)
        others = chain(self._down, *self._groups, *(ontology.entities for ontology in ontologies))
        self.components, self._firsts = strong_components(chain(roots, others), self._down)

    def is_above(self, high: Term, low: Term) -> bool:
        """Whether `high` is at or above `low`. In a tree the numbers decide, and elsewhere they prune the search."""
        top, lowest = self.components[high], self._lowest

        def may_be_below(components: Iterable[int]) -> Iterator[int]:
            return (component for component in components if component <= top and lowest[component] >= lowest[top])

        def step(component: int) -> Iterable[int]:
            return () if component >= self._firsts[top] else may_be_below(self._up.get(component, ()))

        return any(
            component >= self._firsts[top] for component in reachable(may_be_below([self.components[low]]), step)
        )

    def can_go_under(self, subject: Term, parent: Term) -> bool:
        """Whether making `subject` a subclass of `parent` adds no cycle and no disjointness conflict."""
        if self._groups:
            under, barred, beneath = self._disjointness
            if barred[component := self.components[parent]] & (under[component] | beneath[self.components[subject]]):
                return False
        return not self.is_above(subject, parent)

    def is_contradictory(self, term: Term) -> bool:
        """Whether a class is under two disjoint classes."""
        if not self._groups or term not in self.components:
            return False
        under, barred, _ = self._disjointness
        return bool(under[self.components[term]] & barred[self.components[term]])

    def may_share_a_subclass(self, terms: Iterable[Term]) -> bool:
        """Whether a class may be at or below two of the terms. False is always right, and in a tree so is True."""
        spans = sorted((self._lowest[self.components[term]], self.components[term]) for term in terms)
        return any(start <= end for (_, end), (start, _) in pairwise(spans))

    def are_same(self, one: Term, other: Term) -> bool:
        return one in self.components and self.components[one] == self.components.get(other)

    @cached_property
    def _edges(self) -> list[tuple[int, int]]:
        components = self.components
        return sorted(
            {(components[low], components[high]) for low, high in self._links if components[low] != components[high]}
        )

    @cached_property
    def _up(self) -> dict[int, list[int]]:
        return grouped(self._edges)

    @cached_property
    def _lowest(self) -> list[int]:
        """The least number at or below each component."""
        lowest = list(range(len(self._firsts)))
        for low, high in self._edges:
            lowest[high] = min(lowest[high], lowest[low])
        return lowest

    @cached_property
    def _disjointness(self) -> tuple[list[int], list[int], list[int]]:
        """Sets of classes as bits: those that a component is under, is disjoint with, and has something under."""
        bits = {term: 1 << at for at, term in enumerate(dict.fromkeys(chain(*self._groups)))}
        under, barred = [0] * len(self._firsts), [0] * len(self._firsts)
        for group in self._groups:
            everyone = reduce(or_, map(bits.__getitem__, group))
            for term in group:
                under[self.components[term]] |= bits[term]
                barred[self.components[term]] |= everyone ^ bits[term]
        for low, high in reversed(self._edges):
            under[low] |= under[high]
            barred[low] |= barred[high]
        beneath = under.copy()
        for low, high in self._edges:
            beneath[high] |= beneath[low]
        return under, barred, beneath


def strong_components(starts: Iterable[Term], down: Mapping[Term, Sequence[Term]]) -> tuple[dict[Term, int], list[int]]:
    """Strongly connected components by Gabow's path-based search, without recursion.

    Also gives each component's first number: all components from there up to its own are at or below it.
    """
    components: dict[Term, int] = {}
    firsts: list[int] = []
    places: dict[Term, int] = {}
    pending: list[Term] = []
    bounds: list[tuple[int, int]] = []
    path: list[tuple[int, Iterator[Term]]] = [(-1, iter(starts))]
    while path:
        place, children = path[-1]
        for child in children:
            if child in components:
                continue
            if child in places:
                while bounds[-1][0] > places[child]:
                    bounds.pop()
                continue
            places[child] = len(pending)
            bounds.append((len(pending), len(firsts)))
            path.append((len(pending), iter(down.get(child, ()))))
            pending.append(child)
            break
        else:
            path.pop()
            if bounds and bounds[-1][0] == place:
                while len(pending) > place:
                    components[pending.pop()] = len(firsts)
                firsts.append(bounds.pop()[1])
    return components, firsts


def disagreements(source: EntitySet, target: EntitySet) -> list[str]:
    """Notes on cycles and disjointness conflicts that come from IRIs in both ontologies, and not from matches."""
    if {*source.entities, *source.labels}.isdisjoint(chain(target.entities, target.labels)):
        return []
    both = Hierarchy([source, target])
    cycles = [(side, a, b) for side in (source, target) for a, b in side.subsumptions if both.are_same(a, b)]
    clashes = [(side, term) for side in (source, target) for term in side.entities if both.is_contradictory(term)]
    alone = [Hierarchy([side]) for side in (source, target)] if cycles or clashes else []
    effects = (
        [
            f"makes '{side.label(low)}' the same as '{side.label(high)}', which is above it in {side.name}"
            for side, low, high in cycles
            if not any(own.are_same(low, high) for own in alone)
        ],
        [
            f"puts '{side.label(term)}' under two disjoint classes"
            for side, term in clashes
            if not any(own.is_contradictory(term) for own in alone)
        ],
    )
    return [
        f"The ontologies disagree about terms that both use, so even without matches the merge {found[0]}"
        + (f" (one of {len(set(found)):,} such cases)." if len(set(found)) > 1 else ".")
        for found in effects
        if found
    ]
