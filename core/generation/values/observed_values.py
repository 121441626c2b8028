"""The values that a property has on the ontology's own individuals, and in the example data of its annotations."""

from collections.abc import Sequence
from functools import cache

from ...ontology import Ontology
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_literal
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF

_MOST_READ, _MOST_KEPT = 500, 24


class ObservedValues:
    def __init__(self, ontology: Ontology, examples: Graph) -> None:
        self._ontology, self._graphs = ontology, (ontology.graph, examples)
        self._by_class = cache(self._read)

    def of(self, predicate: Term, classes: Sequence[Term]) -> list[Term]:
        """Those of the nearest class whose individuals have any."""
        by_class = self._by_class(predicate)
        return next((by_class[cls] for cls in classes if cls in by_class), []) if by_class else []

    def _read(self, predicate: Term) -> dict[Term, list[Term]]:
        ontology = self._ontology
        if ontology.use_of(predicate):  # A name or a definition suits only its owner.
            return {}
        found = grouped(
            (cls, value)
            for graph in self._graphs
            for owner, value in _some(
                sorted(pair for pair in graph.pairs(predicate) if is_literal(pair[1])), _MOST_READ
            )
            for kind in graph.objects(owner, RDF.type)
            if kind in ontology.classes
            for cls in ontology.told(kind)
        )
        return {cls: _some(sorted(set(values)), _MOST_KEPT) for cls, values in found.items()}


def _some(items: list, most: int) -> list:
    return items[:: len(items) // most + 1]
