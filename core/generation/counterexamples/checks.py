"""Which constraints a small graph breaks."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_iri
from ...rdf.vocabulary import RDF, RDFS, SH
from ...shapes.data_view import Background, View
from ...shapes.results import Check, Result
from .cached_checks import CheckCache, ReplayedRun
from .constraints import Constraint, ConstraintIndex, Route

Data = tuple[Triple, ...]


class BrokenConstraint(NamedTuple):
    constraint: Constraint
    focus: Term
    value: Term | None


class Checker:
    """The background is what the input says of classes and individuals, and a plain validator does not see."""

    def __init__(self, index: ConstraintIndex, background: Graph) -> None:
        self.index, self.background = index, Background(background)
        self.check_cache = CheckCache[Result]()
        self._tree = Background(self.background.tree)
        self._alone = cache(self._shape_with_only)

    def check(self, data: Data) -> "CheckedGraph":
        """The data with the background."""
        return CheckedGraph(self, View(Graph(self.typed(data)), self._tree))

    def check_plainly(self, data: Data) -> "CheckedGraph":
        return CheckedGraph(self, View(Graph(data)))

    def typed(self, data: Data) -> Data:
        """With the types of the input's individuals that it points at."""
        types = self.background.types
        lent = ((o, RDF.type, cls) for _, p, o in data if p != RDF.type for cls in types.objects(o, RDF.type))
        return tuple(dict.fromkeys((*data, *lent)))

    def tree(self, data: Data) -> Data:
        """The part of the class tree that is above the classes in the data."""
        view = View(Graph(), self._tree)
        classes = dict.fromkeys(above for _, _, o in data if is_iri(o) for above in view.ancestors(o))
        return tuple((cls, RDFS.subClassOf, up) for cls in classes for up in view.objects(cls, RDFS.subClassOf))

    def admits(self, constraint: Constraint, value: Term) -> bool:
        """Whether a constraint on single values accepts this one, given only what the input says of it."""
        checked = self.check(((constraint.shape, RDF.value, value),))
        return not checked.own_results(Check(self._alone(constraint), value))

    def _shape_with_only(self, constraint: Constraint) -> Term:
        shapes = self.index.engine.source
        shape = f"_:alone{len(shapes)}"
        shapes.update([(shape, SH.flags, flags) for flags in shapes.objects(constraint.shape, SH.flags)])
        shapes.add(shape, constraint.parameter, constraint.value)
        return shape


class CheckedGraph(ReplayedRun):
    """One graph under examination."""

    def __init__(self, checker: Checker, view: View) -> None:
        super().__init__(checker.index.engine, view, checker.check_cache)
        self._index = checker.index
        self.targeted = self._index.targets.find(view)

    def failures(self) -> list[BrokenConstraint]:
        """What a validator reports."""
        checks = (Check(shape, node) for node, shapes in self.targeted.items() for shape in shapes)
        return list(dict.fromkeys(failure for check in checks for failure in self.failures_of(check)))

    def failures_of(self, check: Check) -> list[BrokenConstraint]:
        """Those of a shape and of its property shapes."""
        return list(self._attributed(result for result, _ in self.results(check))) if self.outcome(check) else []

    def roots(self, route: Route) -> list[Term]:
        return [node for node, shapes in self.targeted.items() if route.start in shapes]

    def sites(self, route: Route) -> list[tuple[Term, Term]]:
        """Each targeted node with a node at the end of the route, where all on the way meet their shapes."""
        found = [(root, root) for root in self.roots(route)]
        for parent, _, child in route.hops:
            ends = ((root, value) for root, node in found for value in self.values(Check(parent, node)))
            found = [(root, value) for root, value in dict.fromkeys(ends) if not self.outcome(Check(child, value))]
        return found

    def chain(self, route: Route, constraint: Constraint) -> tuple[Term, list[BrokenConstraint]] | None:
        """A targeted node, and the failures that lead from it down to the constraint, if it is broken that way."""
        for root in self.roots(route):
            if chain := self._descend(Check(route.start, root), route, 0, constraint):
                return root, chain
        return None

    def _descend(self, check: Check, route: Route, depth: int, constraint: Constraint) -> list[BrokenConstraint]:
        outcome = self.outcome(check)
        own = list(self._attributed(entry for entry in outcome if isinstance(entry, Result) and not entry.error))
        if depth == len(route.hops):
            return [failure for failure in own if failure.constraint == constraint][:1]
        _, enclosing, child = route.hops[depth]
        for value in self.values(check) if outcome else ():
            here = [failure for failure in own if failure.constraint == enclosing and failure.value in (None, value)]
            if enclosing and not here:
                continue
            # An sh:xone that fails because two other members hold does not fail because of this one.
            if enclosing and enclosing.parameter == SH.xone and self.matches(enclosing, value):
                continue
            if below := self._descend(Check(child, value), route, depth + 1, constraint):
                return [*here[:1], *below]
        return []

    def matches(self, constraint: Constraint, value: Term) -> int:
        """How many of the shapes that a constraint refers to the value conforms to."""
        return sum(not self.outcome(Check(member, value)) for member in self._index.members(constraint))

    def _attributed(self, results: Iterable[Result]) -> Iterator[BrokenConstraint]:
        for result in results:
            alike = [c for c in self._index.of(result.shape) if c.component == result.component]
            if len(alike) > 1:
                alike = [c for c in alike if c.value in (result.source, result.argument)]
            yield from (BrokenConstraint(constraint, result.focus, result.value) for constraint in alike)
