"""Make the nodes that a SPARQL target or a rule selects meet their shapes, and make sure that there are some."""

from functools import partial

from ...rdf.paths import steps_in
from ...rdf.terms import Term, is_iri
from ...shapes.model import Shape
from ..rules_and_targets import AdvancedFeatures
from .every_property import HOSTS_TRIED
from .goals import Goals
from .new_nodes import new_node
from .optional_properties import OptionalProperties

# What one shape adds may be selected by another, so selection is repeated.
_MOST_PASSES = 8


class TargetSelector:
    def __init__(self, features: AdvancedFeatures, optionals: OptionalProperties, goals: Goals) -> None:
        self.features, self.optionals, self.goals = features, optionals, goals
        self.solver, self.working = optionals.solver, optionals.working
        optionals.demands.copies = features.copies
        self.solver.constants |= dict.fromkeys(term for target in features.targets for term in sorted(target.terms))

    def reach_targets(self) -> None:
        """Give each SPARQL target a focus node, before optional values can stand in the way of its shape."""
        working, solver = self.working, self.solver
        if targets := [target for target in self.features.targets if target.wants_example]:
            self.bind_selected()
        for name, shape, pattern, _ in targets:
            if any(shape in requirements for requirements in working.requirements.values()):
                continue
            both = Shape(all_of=(pattern, shape))
            classes = pattern.classes or self._classes_with(pattern)
            hosts = [node for cls in classes[:1] for node in working.pools[cls]][:HOSTS_TRIED]
            self.goals.stream(name)
            if not any(self.optionals.attempt_optional(partial(solver.require, host, both)) is None for host in hosts):
                self.goals.achieve(name, "shape", partial(self._example, name, both, classes))

    def bind_selected(self) -> bool:
        """Make the selected nodes meet their shapes, and say whether that added to the data."""
        solver, tried = self.solver, set()
        start = size = self._size()
        for _ in range(_MOST_PASSES if self.features.adds_focus_nodes else 0):
            for node, shape in [pair for pair in self.features.unbound(self.working) if pair not in tried]:
                tried.add((node, shape))
                self.goals.stream(node, shape.origin)
                solver.attempt(partial(solver.require, node, shape, top=True))
            before, size = size, self._size()
            if size == before:
                break
        return size > start

    def _size(self) -> int:
        return sum(map(len, self.working.uses.values()))

    def _classes_with(self, pattern: Shape) -> tuple[Term, ...]:
        """A class whose shapes mention a property of the pattern, if there is one."""
        steps = (step for prop in pattern.properties for step in steps_in(prop.path) if not step.inverse)
        return tuple(cls for step in steps for cls in self.optionals.heuristics.users.get(step.predicate, ()))[:1]

    def _example(self, name: Term, shape: Shape, classes: tuple[Term, ...]) -> None:
        noun = self.solver.hints.name(name).removesuffix(" shape") if is_iri(name) else "node"
        node = new_node(self.solver, self.goals.scope.base, classes, (shape,), name, "" if classes else noun)
        self.solver.require(node, shape)
