"""Checks nodes against usable shapes. A shape is built once, and a node is checked once against it.

Recursive shapes, which SHACL leaves undefined, are followed to any depth.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..rdf.graph import Graph
from ..rdf.paths import SELF, Path, Repeat, Step, follow
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import SH
from .components import Constraint, core_constraints
from .data_view import View
from .reader import read_path
from .results import Check, Outcome, Result
from .syntax import TRUE, custom_components, parameters_of
from .time_limits import TimeLimits

if TYPE_CHECKING:
    from .sparql_constraints import SparqlConstraint

# The core parameters that a property with no values can violate.
_FAIL_WHEN_ABSENT = {SH.minCount, SH.hasValue, SH.qualifiedMinCount, SH.equals, SH.sparql}
_LOWER_BOUNDS = {
    *(SH.minCount, SH.hasValue, SH.qualifiedMinCount, SH.qualifiedValueShape),
    *(SH.path, SH.message, SH.severity, SH.name, SH.description),
}
# Shapes nested deeper than this wait their turn, so a long chain cannot exhaust Python's stack.
_NESTING = 24
# Recursion through sh:not may have no stable answer, and SHACL leaves it undefined.
_CHANGES_OF_MIND = 8


class _Built(NamedTuple):
    path: Path
    constraints: list[Constraint]
    # Set for lower bounds on a repeated path. If its first step meets them, the rest need not be followed.
    first_step: Path | None


class Engine:
    """A usable shapes graph, each shape of which is built when the data first needs it."""

    def __init__(self, shapes: Graph) -> None:
        self.source = shapes
        self._built: dict[Term, _Built] = {}
        self._custom = {component: parameters_of(shapes, component) for component in custom_components(shapes)}
        self.fail_when_absent = _FAIL_WHEN_ABSENT.union(*self._custom.values())
        # The property shapes that have nothing to say about a node without their predicate.
        self.optional = {
            shape: path
            for shape, path in shapes.pairs(SH.path)
            if is_iri(path) and self.fail_when_absent.isdisjoint(shapes.about(shape))
        }

    def custom_components(self, shape: Term) -> list[Term]:
        """Those for which the shape has every required parameter."""
        about = self.source.about(shape)
        return [
            component
            for component, parameters in self._custom.items()
            if all(key in about for key, is_required in parameters.items() if is_required)
        ]

    def queries(self, shape: Term) -> "list[SparqlConstraint]":
        """The constraints of a shape that are written in SPARQL."""
        if not (custom := self.custom_components(shape)) and SH.sparql not in self.source.about(shape):
            return []
        from .sparql_constraints import sparql_constraints  # loads rdflib's SPARQL parser, which takes a while

        return list(sparql_constraints(self.source, shape, custom))

    def built(self, shape: Term) -> _Built:
        if shape not in self._built:
            shapes, path = self.source, self.source.value(shape, SH.path)
            constraints, custom = (
                [*core_constraints(shapes, shape), *self.queries(shape)],
                self.custom_components(shape),
            )
            route = read_path(shapes, path) if path else SELF
            bounds_only = not custom and all(key in _LOWER_BOUNDS for key in shapes.about(shape) if key in SH)
            first_step = route.path if bounds_only and isinstance(route, Repeat) else None
            self._built[shape] = _Built(route, constraints, first_step)
        return self._built[shape]


class ValidationRun:
    """The checks made on one state of the data.

    A check that is under way or waiting is taken to pass. If it then fails, the checks that relied on it are made
    again. So a cycle conforms unless something on it is wrong, wherever the run enters it.
    """

    def __init__(self, engine: Engine, view: View, limits: TimeLimits | None = None) -> None:
        self.view, self.limits = view, limits or TimeLimits()
        # The results that say "could not be evaluated", by their check. Under sh:not they would pass for a success.
        self.errors: dict[Check, list[Result]] = {}
        self._engine = engine
        self._outcomes: dict[Check, Outcome] = {}
        self._under_way: list[Check] = []
        self._waiting: list[Check] = []
        self._stale: dict[Check, None] = {}
        self._readers: dict[Check, list[Check]] = defaultdict(list)
        self._changes: dict[Check, int] = defaultdict(int)

    def outcome(self, check: Check) -> Outcome:
        if check not in self._outcomes:
            self._outcomes[check] = ()
            if len(self._under_way) < _NESTING:
                self._make(check)
            else:
                self._waiting.append(check)
        if self._under_way:
            self._readers[check].append(self._under_way[-1])
        else:
            while self._waiting or self._stale:
                self._make(self._waiting.pop() if self._waiting else self._stale.popitem()[0])
        return self._outcomes[check]

    def results(self, check: Check) -> Iterator[tuple[Result, Term]]:
        """The results of a check and of its property shapes, each with the nearest named shape."""
        waiting, followed = [(check, check.shape)], set()
        for parent, root in waiting:
            for entry in self.outcome(parent):
                if isinstance(entry, Result):
                    yield entry, root
                elif (parent, entry) not in followed:
                    followed.add((parent, entry))
                    waiting.append((entry, entry.shape if is_iri(entry.shape) else root))

    def own_results(self, check: Check) -> list[Result]:
        """The results of the shape's constraints other than sh:property."""
        _, constraints, first_step = self._engine.built(check.shape)
        if first_step:
            nearest = sorted(self.follow(check.node, first_step))
            if not any(result for constraint in constraints for result in constraint(self, check.node, nearest)):
                return []
        values = self.values(check) if constraints else ()
        found = [result for constraint in constraints for result in constraint(self, check.node, values)]
        if found and (errors := [result for result in found if result.error]):
            self.errors[check] = errors
        return found

    def property_checks(self, shapes: Iterable[Term], node: Term) -> list[Check]:
        """The checks that these property shapes call for, less those that cannot fail."""
        present, optional = self.view.predicates(node), self._engine.optional
        return [Check(shape, node) for shape in shapes if shape not in optional or optional[shape] in present]

    def values(self, check: Check) -> list[Term]:
        path = self._engine.built(check.shape).path
        if type(path) is Step and not path.inverse:
            return list(self.view.objects(check.node, path.predicate))
        return [check.node] if path is SELF else sorted(self.follow(check.node, path))

    def follow(self, node: Term, path: Path) -> Collection[Term]:
        return follow(node, path, self._step)

    def _step(self, node: Term, step: Step) -> Collection[Term]:
        return self.view.subjects(step.predicate, node) if step.inverse else self.view.objects(node, step.predicate)

    def _make(self, check: Check) -> None:
        if (check.shape, SH.deactivated, TRUE) in self._engine.source:
            return
        self._under_way.append(check)
        outcome: list[Result | Check] = [*self.own_results(check)]
        if properties := self._engine.source.objects(check.shape, SH.property):
            for value in self.values(check):
                outcome += filter(self.outcome, self.property_checks(properties, value))
        self._under_way.pop()
        if bool(outcome) != bool(self._outcomes[check]):
            self._changes[check] += 1
            if self._changes[check] > _CHANGES_OF_MIND:
                return
            self._stale.update(dict.fromkeys(self._readers.pop(check, ())))
        self._outcomes[check] = outcome or ()
