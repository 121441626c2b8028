"""The classes and constraints that follow for one node from its shapes, for use in a refutation."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache

from ...rdf.paths import Path, Repeat, Step
from ...rdf.terms import Term
from ...rdf.traversal import grouped
from ...shapes.contract import Contract
from ...shapes.model import RESOURCE, Property, Qualified, Shape
from .clash import Unsatisfiable
from .complement import complement, exactly, is_atomic
from .path_unfolding import limits_along, split
from .value_options import Need
from .working_graph import Cause

# A shape, why it applies, and whether a target applies it, in which case what only warns does not count.
Applied = tuple[Shape, Cause, bool]
_HAS_TRIPLES = Shape(kinds=RESOURCE)
_ANY = Shape()


def disjoint_groups(contract: Contract) -> dict[Term, list[int]]:
    """For each class, the places in the contract of the disjoint groups that it is in."""
    return grouped((cls, index) for index, group in enumerate(contract.disjoint) for cls in group.classes)


class Consequences:
    """What the contract ties to a class or to a step."""

    def __init__(self, contract: Contract, short: Callable[[Term], str]) -> None:
        self.contract, self.short = contract, short
        self.refuted: dict[Term, Unsatisfiable] = {}  # the classes that are known to have no instance
        self.along = cache(_along)
        self.groups = disjoint_groups(contract)

    def path(self, prop: Property) -> Path:
        """In OWL a repeated step stands for a transitive property, which is the same relation."""
        return prop.path.path if self.contract.from_owl and isinstance(prop.path, Repeat) else prop.path

    def implied(self, step: Step) -> list[Step]:
        """A requirement can be met through a subproperty, so what applies only to a written predicate is left out."""
        return [held for held in self.contract.roles.implied(step) if not held.told]

    def of_step(self, step: Step, cause: Cause) -> list[Applied]:
        return [(shape, cause, True) for held in self.implied(step) for shape in self.contract.by_step.get(held, ())]


class NodeFacts:
    """Each fact is kept with its cause. Adding one that contradicts the classes raises `Unsatisfiable`."""

    def __init__(self, consequences: Consequences) -> None:
        self._known = consequences
        self.shapes: dict[Shape, Cause] = {}
        self.classes: dict[Term, Cause] = {}
        self.properties: dict[Property, Cause] = {}
        self.banned: dict[Shape, Cause] = {}
        self.alternatives: dict[tuple[Shape, ...], Cause] = {}
        self._groups: dict[int, Term] = {}

    @property
    def need(self) -> Need:
        return Need(tuple(self.shapes))

    def open_alternatives(self) -> list[tuple[tuple[Shape, ...], Cause]]:
        return [(group, cause) for group, cause in self.alternatives.items() if self.shapes.keys().isdisjoint(group)]

    def extended(self, applied: Iterable[Applied]) -> "NodeFacts":
        facts = copy(self)
        for name in ("shapes", "classes", "properties", "banned", "alternatives", "_groups"):
            setattr(facts, name, dict(getattr(self, name)))
        waiting = list(applied)
        for shape, cause, targeted in waiting:
            if shape not in facts.shapes and not shape.approximate and not (targeted and shape.advisory):
                waiting += facts._add(shape, (shape.origin, cause) if shape.origin else cause)
        return facts

    def _add(self, shape: Shape, cause: Cause) -> list[Applied]:
        self.shapes[shape] = cause
        further: list[Applied] = [(part, cause, False) for part in shape.all_of]
        for cls in shape.classes:
            further += self._classify(cls, cause)
        for prop in shape.properties:
            if not prop.advisory:
                further += self._constrain(prop, (prop.origin, cause) if prop.origin else cause)
        for step in shape.loops:
            further += (*self._known.of_step(step, cause), *self._known.of_step(step.reversed(), cause))
        for group in shape.any_of:
            self.alternatives.setdefault(group, cause)
            further += [(group[0], cause, False)] if len(group) == 1 else []
        for banned in shape.none_of:
            self.banned.setdefault(banned, cause)
            if not is_atomic(banned) and (opposite := complement(banned)):
                further.append((opposite, cause, False))
        if shape.among is not None and len(shape.among) == 1:
            further += ((named, cause, True) for named in self._known.contract.by_node.get(shape.among[0], ()))
        return further

    def _constrain(self, prop: Property, cause: Cause) -> list[Applied]:
        self.properties.setdefault(prop, cause)
        path, further = self._known.path(prop), []
        if along := self._known.along(prop):
            further.append((along, cause, False))
        if prop.floor and isinstance(path, Step):
            further += self._known.of_step(path, cause) + ([] if path.inverse else [(_HAS_TRIPLES, cause, False)])
        return further

    def _classify(self, cls: Term, cause: Cause) -> list[Applied]:
        contract, short = self._known.contract, self._known.short
        further: list[Applied] = [(shape, cause, True) for shape in contract.everywhere]
        for kind in contract.taxonomy.ancestors(cls):
            if kind in self.classes:
                continue
            self.classes[kind] = why = cause if kind == cls else (f"{short(cls)} SubClassOf {short(kind)}", cause)
            if refuted := self._known.refuted.get(kind):
                raise Unsatisfiable(refuted.problem, why, *refuted.causes)
            for index in self._known.groups.get(kind, ()):
                if (other := self._groups.setdefault(index, kind)) != kind:
                    problem = f"it would be both a {short(other)} and a {short(kind)}, which are disjoint"
                    raise Unsatisfiable(problem, (contract.disjoint[index].origin, None), self.classes[other], why)
            further += ((shape, cause, True) for shape in contract.by_class.get(kind, ()))
        return further


def demands(prop: Property) -> list[tuple[Shape | None, int]]:
    """Each kind of value that a constraint requires, and how many of it. None is any value."""
    found: list[tuple[Shape | None, int]] = [(exactly(value), 1) for value in prop.has_values]
    found += [(qualified.shape, qualified.least) for qualified in prop.qualified if qualified.least]
    return found + ([(None, prop.least)] if prop.least else [])


def _along(prop: Property) -> Shape | None:
    """What a constraint on a sequence path says of the path's first part."""
    parts = split(prop.path)
    if parts is None:
        return None
    onward = (Property(parts[1], qualified=(Qualified(shape or _ANY, 1),)) for shape, _ in demands(prop))
    required = (Property(parts[0], qualified=(Qualified(Shape(properties=(step,)), 1),)) for step in onward)
    return Shape(properties=(*limits_along(prop), *required))
