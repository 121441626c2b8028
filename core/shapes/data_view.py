"""What the shapes see: the data, the input's class tree, and the types of the input's individuals.

Nothing is copied or computed ahead, so a question costs the same however large the data is.
"""

from collections.abc import Collection, Iterator, Set
from functools import cached_property

from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_iri
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, RDFS


class Background:
    """The ontology and shapes files, and the two parts of them that the data is validated with."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.tree, self.types = (
            Graph((s, link, o) for s, o in graph.pairs(link) if is_iri(s) and is_iri(o))
            for link in (RDFS.subClassOf, RDF.type)
        )

    @cached_property
    def defined(self) -> Set[Term]:
        """The input's individuals and classes."""
        return {term for part in (self.tree, self.types) for s, _, o in part for term in (s, o)}


class View:
    """One state of the data. It remembers answers, so take a new view after a change."""

    def __init__(self, data: Graph, background: Background | None = None) -> None:
        self.data = data
        self._background = background or Background(Graph())
        self._pointed_at: dict[Term, bool] = {}
        self._uses: dict[tuple[Term, Term | None], bool] = {}
        self._ancestors: dict[Term, Collection[Term]] = {}

    def objects(self, s: Term, p: Term) -> Collection[Term]:
        own = self.data.objects(s, p)
        if p == RDF.type and (given := self._background.types.objects(s, p)) and self._is_pointed_at(s):
            return dict.fromkeys((*own, *given))
        if p == RDFS.subClassOf:
            return dict.fromkeys((*own, *self._background.tree.objects(s, p)))
        return own

    def subjects(self, p: Term, o: Term) -> Collection[Term]:
        own = self.data.subjects(p, o)
        if p == RDF.type and (given := self._background.types.subjects(p, o)):
            return dict.fromkeys((*own, *filter(self._is_pointed_at, given)))
        if p == RDFS.subClassOf:
            return dict.fromkeys((*own, *self._background.tree.subjects(p, o)))
        return own

    def step(self, node: Term, step: Step) -> Collection[Term]:
        return self.subjects(step.predicate, node) if step.inverse else self.objects(node, step.predicate)

    def predicates(self, s: Term) -> Collection[Term]:
        return dict.fromkeys((*self.data.about(s), *(p for p in (RDF.type, RDFS.subClassOf) if self.objects(s, p))))

    def uses(self, p: Term, o: Term | None = None) -> bool:
        """Whether any triple has this predicate, and this object if one is given."""
        if (p, o) not in self._uses:
            self._uses[p, o] = any(self.match(None, p, o))
        return self._uses[p, o]

    def match(self, s: Term | None = None, p: Term | None = None, o: Term | None = None) -> Iterator[Triple]:
        if p is None:
            everywhere = (*self.data.all_predicates(), RDF.type, RDFS.subClassOf) if s is None else self.predicates(s)
            for predicate in dict.fromkeys(everywhere):
                yield from self.match(s, predicate, o)
        elif s is not None and o is not None:
            if o in self.objects(s, p):
                yield s, p, o
        elif s is not None:
            yield from ((s, p, value) for value in self.objects(s, p))
        elif o is not None:
            yield from ((subject, p, o) for subject in self.subjects(p, o))
        else:
            yield from ((subject, p, value) for subject, value in self.data.pairs(p))
            lent = [pair for pair in self._background.types.pairs(p) if self._is_pointed_at(pair[0])]
            for subject, value in (*self._background.tree.pairs(p), *lent):
                if (subject, p, value) not in self.data:
                    yield subject, p, value

    def ancestors(self, cls: Term) -> Collection[Term]:
        """The class and every class above it."""
        if cls not in self._ancestors:
            self._ancestors[cls] = dict.fromkeys(reachable([cls], lambda below: self.objects(below, RDFS.subClassOf)))
        return self._ancestors[cls]

    def is_instance(self, node: Term, cls: Term) -> bool:
        return any(cls in self.ancestors(kind) for kind in self.objects(node, RDF.type))

    def is_borrowed(self, node: Term) -> bool:
        """Whether the node is the input's, and the data says nothing new about it.

        Most of what the input says about such a node is out of view, so it would fail shapes that it meets.
        """
        if node not in self._background.defined:
            return False
        kinds = {above for cls in self._background.types.objects(node, RDF.type) for above in self.ancestors(cls)}
        return all(
            (node, p, o) in self._background.graph or (p == RDF.type and o in kinds)
            for p, values in self.data.about(node).items()
            for o in values
        )

    def _is_pointed_at(self, node: Term) -> bool:
        if node not in self._pointed_at:
            links = self.data.all_predicates()
            self._pointed_at[node] = any(self.data.subjects(p, node) for p in links if p != RDF.type)
        return self._pointed_at[node]
