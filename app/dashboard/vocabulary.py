"""The ontology and shapes behind a run's data: what its terms are called, and how its classes are nested."""

from collections.abc import Mapping
from functools import cached_property

from ...core.ontology import Ontology
from ...core.rdf.graph import Graph
from ...core.rdf.terms import Term, is_iri, text
from ...core.rdf.traversal import reachable
from ...core.rdf.vocabulary import SH, is_built_in


class Vocabulary:
    def __init__(self, graph: Graph, prefixes: Mapping[str, str]) -> None:
        self.graph, self.prefixes, self.ontology = graph, dict(prefixes), Ontology(graph)
        self._names: dict[Term, str] = {}
        self._ancestors: dict[Term, list[Term]] = {}

    @cached_property
    def classes(self) -> set[Term]:
        return {*filter(_is_own, (*self.ontology.classes, *(cls for _, cls in self.graph.pairs(SH.targetClass))))}

    @cached_property
    def properties(self) -> set[Term]:
        return {*filter(_is_own, (*self.ontology.properties, *(path for _, path in self.graph.pairs(SH.path))))}

    def name(self, term: Term) -> str:
        """A class or a property in words: its label, or the one name that shapes give it, or its local name."""
        if term not in self._names:
            shapes = () if self.ontology.label(term) else self.graph.subjects(SH.path, term)
            given = {text(name) for shape in shapes for name in self.graph.objects(shape, SH.name)}
            self._names[term] = given.pop() if len(given) == 1 else self.ontology.display_name(term)
        return self._names[term]

    def class_name(self, cls: Term) -> str:
        name = self.name(cls)
        return name if name == self.ontology.label(cls) else name[:1].upper() + name[1:]

    def parents(self, cls: Term) -> list[Term]:
        return [above for above in dict.fromkeys(self.ontology.broader(cls)) if _is_own(above) and above != cls]

    def ancestors(self, cls: Term) -> list[Term]:
        """With the class itself."""
        if cls not in self._ancestors:
            self._ancestors[cls] = reachable([cls], self.parents)
        return self._ancestors[cls]


def _is_own(term: Term) -> bool:
    return is_iri(term) and not is_built_in(term)
