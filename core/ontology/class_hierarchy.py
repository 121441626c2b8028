"""The class tree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_iri
from ..rdf.traversal import distances
from ..rdf.vocabulary import OWL, RDFS

EVERYTHING = frozenset({OWL.Thing, RDFS.Resource})


class Taxonomy:
    """Subclass links between named classes. Cycles are allowed and mean equivalence."""

    def __init__(self, links: Iterable[tuple[Term, Term]] = ()) -> None:
        self.parents: dict[Term, list[Term]] = defaultdict(list)
        self.children: dict[Term, list[Term]] = defaultdict(list)
        for child, parent in sorted(set(links)):
            if child != parent:
                self.parents[child].append(parent)
                self.children[parent].append(child)
        self._above: dict[Term, dict[Term, int]] = {}
        self._below: dict[Term, dict[Term, int]] = {}

    @classmethod
    def asserted(cls, graph: Graph) -> "Taxonomy":
        return cls(pair for pair in graph.pairs(RDFS.subClassOf) if all(map(is_iri, pair)))

    def ancestors(self, cls: Term) -> Mapping[Term, int]:
        """The class and all above it, nearest first, with their distances."""
        if cls not in self._above:
            self._above[cls] = distances(cls, lambda below: self.parents.get(below, ()))
        return self._above[cls]

    def with_more_ancestors_than(self, limit: int) -> Term | None:
        """A class that has more superclasses than this, if any does."""
        if len(self.parents) < limit:
            return None
        leaves = [cls for cls in self.parents if cls not in self.children]
        return next((cls for cls in (*leaves, *self.parents) if len(self.ancestors(cls)) > limit + 1), None)

    def descendants(self, cls: Term) -> Mapping[Term, int]:
        """The class and all below it, nearest first, with their distances."""
        if cls not in self._below:
            self._below[cls] = distances(cls, lambda above: self.children.get(above, ()))
        return self._below[cls]

    def narrowest(self, classes: Iterable[Term]) -> list[Term]:
        """The classes without those that another of them implies."""
        kept: list[Term] = []
        for cls in classes:
            if not any(cls in self.ancestors(other) for other in kept):
                kept = [other for other in kept if other not in self.ancestors(cls)] + [cls]
        return kept
