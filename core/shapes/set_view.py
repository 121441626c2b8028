"""What the shapes see, as sets of nodes: the instances of a class, and the values that a path gives many nodes."""

from collections import defaultdict
from collections.abc import Collection, Set
from functools import cached_property
from typing import TypeAlias

from ..rdf.graph import Graph
from ..rdf.paths import SELF, Alternative, Chain, Path, Repeat, Step, follow, reverse
from ..rdf.relation import Relation
from ..rdf.terms import Term
from ..rdf.vocabulary import RDF, RDFS
from .data_view import Background, View

_EXTENDED = (RDF.type, RDFS.subClassOf)  # by the background


# The value nodes of some focus nodes. Each kind has the `values`, `values_of` and `having` of a Relation.
ValueNodes: TypeAlias = "Relation | _Themselves | _Reached"


class SetView(View):
    """A view for work on the whole of the data. Each answer costs a pass over a predicate's triples, and is kept."""

    def __init__(self, data: Graph, background: Background | None = None) -> None:
        super().__init__(data, background)
        self._relations: dict[Path, Relation] = {}
        self._instances: dict[Term, Set[Term]] = {}
        self._borrowed: dict[Term, bool] = {}

    def relation(self, path: Step | Alternative) -> Relation:
        """The pairs that a step links, or an alternative of steps."""
        if (found := self._relations.get(path)) is None:
            found = self._relations[path] = self._new_relation(path)
        return found

    def step(self, node: Term, step: Step) -> Collection[Term]:
        return self.relation(step).values_of(node)

    def value_nodes(self, nodes: Set[Term], path: Path) -> ValueNodes:
        if path is SELF:
            return _Themselves(nodes)
        if isinstance(path, Step) or (isinstance(path, Alternative) and all(isinstance(p, Step) for p in path.parts)):
            return self.relation(path).restricted(nodes)
        return _Reached(self, nodes, path)

    def reached(self, nodes: Set[Term], path: Path) -> Set[Term]:
        """The nodes that a path reaches from any of these."""
        match path:
            case Step():
                return self.relation(path).restricted(nodes).values
            case Chain(parts):
                for part in parts:
                    nodes = self.reached(nodes, part)
                return nodes
            case Alternative(parts):
                return set().union(*(self.reached(nodes, part) for part in parts))
            case Repeat(inner, optional, many):
                found = set(nodes if optional else ())
                while nodes:
                    new = self.reached(nodes, inner) - found
                    found |= new
                    nodes = new if many else set()
                return found

    @cached_property
    def classes(self) -> dict[Term, list[list[Term]]]:
        """Each class that has instances, with those of each of its subclasses."""
        direct, below = defaultdict(list), defaultdict(list)
        for node, kind in self.relation(Step(RDF.type)).pairs():
            direct[kind].append(node)
        for kind, nodes in direct.items():
            for cls in self.ancestors(kind):
                below[cls].append(nodes)
        return dict(below)

    def instances(self, cls: Term) -> Set[Term]:
        if cls not in self._instances:
            self._instances[cls] = set().union(*self.classes.get(cls, ()))
        return self._instances[cls]

    def has_predicate(self, predicate: Term) -> bool:
        return predicate in self.data.all_predicates() or predicate in _EXTENDED

    def predicates_of(self, node: Term) -> Collection[Term]:
        return self.predicates(node) if node in self._background.defined else self.data.about(node)

    def without_borrowed(self, nodes: Set[Term]) -> Set[Term]:
        borrowed = set(filter(self.is_borrowed, nodes & self._background.defined))
        return nodes - borrowed if borrowed else nodes

    def is_borrowed(self, node: Term) -> bool:
        if node not in self._borrowed:
            self._borrowed[node] = super().is_borrowed(node)
        return self._borrowed[node]

    def _is_pointed_at(self, node: Term) -> bool:
        return node in self._lent

    @cached_property
    def _lent(self) -> Set[Term]:
        """The input's individuals that the data points at."""
        typed = set(self._background.types.all_subjects())
        links = [link for link in self.data.all_predicates() if link != RDF.type] if typed else ()
        return set().union(*(typed & self._stated(link).values for link in links))

    def _stated(self, predicate: Term) -> Relation:
        return self.data.relation(predicate) if predicate in _EXTENDED else self.relation(Step(predicate))

    def _new_relation(self, path: Step | Alternative) -> Relation:
        if isinstance(path, Alternative):
            return Relation.union(self.relation(part) for part in path.parts if isinstance(part, Step))
        if path.inverse:
            return self.relation(path.reversed()).inverse
        own, types = self.data.relation(path.predicate), self._background.types
        if path.predicate == RDFS.subClassOf:
            return Relation.union([own, self._background.tree.relation(RDFS.subClassOf)])
        if path.predicate != RDF.type or not self._lent:
            return own
        said = own.nodes & self._lent
        stated = {pair for pair in own.pairs() if pair[0] in said} if said else ()
        lent = ((node, cls) for node in sorted(self._lent) for cls in types.objects(node, RDF.type))
        more = Relation.of(pair for pair in lent if pair not in stated)
        return Relation([*own.starts, *more.starts], [*own.ends, *more.ends])


class _Themselves:
    """The focus nodes of a node shape, each of which is its own value node."""

    def __init__(self, nodes: Set[Term]) -> None:
        self.values = nodes

    def values_of(self, node: Term) -> Collection[Term]:
        return (node,)

    def having(self, values: Set[Term], least: int = 1) -> Set[Term]:
        return self.values & values if least == 1 else set()


class _Reached:
    """The values along a longer path. Its pairs are never listed, as there can be far more of them than triples."""

    def __init__(self, view: SetView, nodes: Set[Term], path: Path) -> None:
        self._view, self._nodes, self._path = view, nodes, path
        self.values = view.reached(nodes, path)

    def values_of(self, node: Term) -> Collection[Term]:
        return follow(node, self._path, self._view.step)

    def having(self, values: Set[Term], least: int = 1) -> Set[Term]:
        found = self._nodes & self._view.reached(values, reverse(self._path))
        if least == 1:
            return found
        return {node for node in found if sum(value in values for value in self.values_of(node)) >= least}
