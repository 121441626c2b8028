"""Walk the constraints of one version from its targets, beside what the other version asks of the same nodes."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from ...rdf.paths import Path
from ...rdf.terms import is_iri
from ...rdf.vocabulary import SH
from ...shapes.syntax import SHAPES_NAMESPACE
from ..counterexamples.constraints import Constraint, Hop, Route
from ..counterexamples.seed_solver import Target
from .implication import Implications
from .normal_form import NodeDemand, NodeDemands, ShapesNormalForm, ShapeUse

# stated: the other version says the same. implied: it follows. warned: it follows only from what is no violation there.
Standing = Literal["stated", "implied", "warned", "unproven"]


class Occurrence(NamedTuple):
    """A constraint, as one target reaches it."""

    target: Target
    paths: tuple[Path, ...]  # from the targeted node to the one that the demand is made of
    route: Route
    demand: NodeDemand
    here: NodeDemands
    other: NodeDemands  # what the other version asks of that node
    standing: Standing

    @property
    def constraint(self) -> Constraint:
        return self.demand.constraint

    @property
    def reported(self) -> Constraint:
        return next(iter(self.route.enclosing), self.constraint)


class _Visit(NamedTuple):
    target: Target
    paths: tuple[Path, ...]
    routes: dict[ShapeUse, Route]
    other: NodeDemands


class Occurrences:
    def __init__(self, form: ShapesNormalForm, implications: Implications) -> None:
        self._form, self._implications = form, implications
        self._standing = cache(self._judged)

    def everywhere(self) -> Iterator[Occurrence]:
        return self._walk(
            (target, self._form.targeting(self._form.target_key(target))) for target in self._form.targets
        )

    def at(self, target: Target) -> Iterator[Occurrence]:
        """With what a class inherits."""
        uses = self._form.of_class(target[1]) if target[0] == SH.targetClass else self._form.targeting(target)
        return self._walk([(target, uses)])

    def _walk(self, starts: Iterable[tuple[Target, list[ShapeUse]]]) -> Iterator[Occurrence]:
        """Nearest to a target first. A nested shape is walked once for each thing that it is compared with."""
        form, implications = self._form, self._implications
        waiting = [
            _Visit(target, (), {use: Route(use.shape) for use in uses}, implications.at_target(target))
            for target, uses in starts
        ]
        seen = set()
        for target, paths, routes, other in waiting:
            here = form.demands(routes)
            if (key := (here, other, target if len(paths) < 2 else None)) in seen:
                continue
            seen.add(key)
            for demand in here.demands:
                assert demand.use
                route, standing = routes[demand.use].then(*demand.hops), self._standing(other, demand)
                if standing == "unproven" and (branches := self._changed_branches(other, demand)):
                    waiting += [
                        _Visit(target, paths, {ShapeUse(hop.child, severity=demand.severity): route.then(hop)}, old)
                        for hop, old in branches
                    ]
                else:
                    yield Occurrence(target, paths, route, demand, here, other, standing)
            for path, uses in here.of_values.items():
                if not implications.has_no_value(other, path):
                    onward = {use: routes[start].then(*hops) for use, (start, hops) in uses.items()}
                    waiting.append(_Visit(target, (*paths, path), onward, implications.at_values(other, path)))

    def _judged(self, other: NodeDemands, demand: NodeDemand) -> Standing:
        form, implications = self._form, self._implications
        if not implications.ensures(other, form, demand):
            return "unproven"
        if demand.severity == SH.Violation and not implications.is_violation(other, form, demand):
            return "warned"
        return "stated" if implications.states(other, form, demand) else "implied"

    def _changed_branches(self, other: NodeDemands, demand: NodeDemand) -> list[tuple[Hop, NodeDemands]]:
        """Where an sh:or lists the same named shapes in both versions, the change is inside one of those."""
        form, constraint = self._form, demand.constraint
        if constraint.parameter != SH["or"]:
            return []
        hops = {
            _names(form.of_shape(hop.child)): hop
            for hop in form.index.hops(constraint.shape)
            if hop.constraint == constraint
        }
        for before in other.own(SH["or"]):
            changed = [
                old
                for old in other.form.members(before)
                if not any(self._implications.covers(old, new) for new in form.members(constraint))
            ]
            if changed and all(_names(old) and _names(old) in hops for old in changed):
                return [(hops[_names(old)], old) for old in changed]
        return []


def _names(node: NodeDemands) -> frozenset[str]:
    return frozenset(name for name in node.named if is_iri(name) and not name.startswith(f"<{SHAPES_NAMESPACE}"))
