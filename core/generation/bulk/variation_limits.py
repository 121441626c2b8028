"""How far the shapes let a copy of a triple vary: whether it may be left out, repeated or given another value."""

from collections.abc import Iterator
from functools import cached_property

from ...rdf.paths import Alternative, Step, steps_in
from ...rdf.terms import Term
from ...shapes.contract import Contract, Implication
from ...shapes.model import Key, Property, Shape, conjuncts, reachable
from ..solver.evaluate import Evaluation
from ..solver.scenario_layout import ScenarioLayout
from ..solver.working_graph import Requirement
from .recipe_seeding import BY_RECIPE


class VariationLimits:
    def __init__(self, layout: ScenarioLayout, s: Term, p: Term, o: Term) -> None:
        self.layout, self.working = layout, layout.working
        self.steps = self.working.contract.roles.implied(Step(p))
        back = [step.reversed() for step in self.steps]
        ahead = (prop for step in self.steps for prop in self.working.on_step.get(s, {}).get(step, ()))
        self.ahead = [prop for prop in ahead if prop.origin != BY_RECIPE]
        self.behind = [prop for step in back for prop in self.working.on_step.get(o, {}).get(step, ())]
        shapes = (each for each in self.working.requirements.get(s, ()) if isinstance(each, Shape))
        self.loops = s == o and any(shape.loops for shape in shapes)  # owl:hasSelf
        self.readers = [requirement for step in self.steps for requirement in self._readers(s, step)]
        self.back_readers = [requirement for step in back for requirement in self._readers(o, step)]

    def _readers(self, node: Term, step: Step) -> Iterator[Requirement]:
        """The requirements that read a step as part of something more than the step's own values."""
        watching = self.layout.watchers.get((node, step), ())
        direct = [prop for prop in self.working.on_step.get(node, {}).get(step, ()) if _is_one_step(prop)]
        live = (
            (focus, requirement)
            for focus, requirement in watching
            if requirement in self.working.requirements.get(focus, ())
        )
        return (requirement for focus, requirement in live if not (focus == node and requirement in direct))

    @cached_property
    def compared(self) -> bool:
        """Whether anything looks at the value other than to count it and to test it on its own."""
        paired = any(p.equals or p.less or p.disjoint or p.unique_language or p.has_values for p in self.ahead)
        return paired or any(not isinstance(requirement, Key) for requirement in (*self.readers, *self.back_readers))

    @property
    def required(self) -> bool:
        return self.is_read or self.floor > 0 or self.needed_by_object

    @property
    def is_read(self) -> bool:
        """An OWL definition that reads the triple does not need it: with less said, less follows."""
        read = any(not (isinstance(each, Implication) or self._only_compares(each)) for each in self.readers)
        return read or any(prop.equals for prop in self.ahead)

    def _only_compares(self, requirement: Requirement) -> bool:
        """sh:lessThan and sh:disjoint hold where either side has no value."""
        if not isinstance(requirement, Property) or not isinstance(requirement.path, Step):
            return False
        others = (*requirement.disjoint, *(order.than for order in requirement.less))
        return not requirement.equals and any(step in (requirement.path, *others) for step in self.steps)

    @property
    def floor(self) -> int:
        return max((prop.floor for prop in self.ahead), default=0)

    @property
    def most(self) -> int | None:
        return min((prop.most for prop in self.ahead if prop.most is not None), default=None)

    @property
    def needed_by_object(self) -> bool:
        return self._far_reaching(self.back_readers) or any(prop.floor for prop in self.behind)

    @property
    def exclusive(self) -> bool:
        """Whether the object has a limit on the nodes that point at it."""
        return self._far_reaching(self.back_readers) or any(map(has_ceiling, self.behind))

    @property
    def incoming(self) -> tuple[int, int | None]:
        """The fewest and the most nodes that may point at the object, if all are of the kind that is counted."""
        ceilings = [most for p in self.behind for most in (p.most, *(q.most for q in p.qualified)) if most is not None]
        return max((prop.floor for prop in self.behind), default=0), min(ceilings, default=None)

    @property
    def is_rigid(self) -> bool:
        """Whether more than the numbers of such links matters, so that only the scenario's own structure is safe."""
        paired = any(p.equals or p.less or p.disjoint or p.has_values for p in self.behind)
        return paired or self._far_reaching(self.back_readers) or self.on_a_path or any(p.equals for p in self.ahead)

    @property
    def on_a_path(self) -> bool:
        """Whether a longer path is counted or compared, so that it matters where its branches meet."""
        paths = [
            requirement
            for requirement in self.readers
            if isinstance(requirement, Property) and not isinstance(requirement.path, Step)
        ]
        return any(has_ceiling(prop) or prop.floor > 1 or prop.equals or prop.disjoint or prop.less for prop in paths)

    @property
    def keys(self) -> list[Key]:
        return [requirement for requirement in self.readers if isinstance(requirement, Key)]

    @property
    def series(self) -> Term:
        """The widest property within which the value has to be unique."""
        limited = {prop.path.predicate for prop in self.behind if isinstance(prop.path, Step) and has_ceiling(prop)}
        limited |= {step.predicate for key in self.keys for step in key.steps}
        return next((step.predicate for step in self.steps[::-1] if step.predicate in limited), self.steps[0].predicate)

    @property
    def room(self) -> int | None:
        """The most values that the property may have, or 0 if it has to keep those that it has."""
        if self.compared or self.keys:
            return 0
        limits = [prop.most for prop in self.ahead if prop.most is not None]
        counted = any(q.most is not None for prop in self.ahead for q in prop.qualified)
        shared = len(self.steps) > 1 or any(isinstance(prop.path, Alternative) for prop in self.ahead)
        return 0 if counted or (limits and shared) else min(limits, default=None)

    @property
    def replaceable(self) -> bool:
        return not (self.compared or self.behind or self.keys or any(prop.qualified for prop in self.ahead))

    @cached_property
    def demands(self) -> list[Shape]:
        """The shapes that any value has to meet."""
        by_step = self.working.contract.by_step
        targeting = (shape for step in self.steps for shape in by_step.get(step.reversed(), ()))
        return conjuncts((*(prop.each for prop in self.ahead if prop.each), *targeting))

    def met_by(self, layout: ScenarioLayout, value: Term) -> bool:
        """Whether a term, or every copy of a node whatever it leaves out, would do as the value."""
        evaluation, requirements = Evaluation(layout.working), layout.working.requirements.get(value, ())
        if any(layout.working.on_step.get(value, {}).get(step.reversed()) for step in self.steps):
            return False
        return all(
            shape in requirements or (is_flat(shape) and evaluation.holds(value, shape)) for shape in self.demands
        )

    @staticmethod
    def _far_reaching(readers: list[Requirement]) -> bool:
        return any(isinstance(requirement, Property | Shape) for requirement in readers)


def delicate_steps(contract: Contract) -> set[Step]:
    """The steps whose values, if two chunks each added some, could break a shape that neither chunk breaks.

    Those are the steps within a choice, a negation, a counted shape, a definition or a longer path.
    """
    shapes = reachable([*contract.targeted(), *(rule.consequence for rule in contract.rules if rule.consequence)])
    props = [prop for shape in shapes for prop in shape.properties]
    nested = [part for shape in shapes for group in (shape.none_of, *shape.any_of) for part in group]
    nested += [q.shape for prop in props for q in prop.qualified if q.most is not None]
    inner = [
        prop for shape in reachable((*nested, *(r.condition for r in contract.rules))) for prop in shape.properties
    ]
    compared = [prop for prop in props if prop.equals or prop.less or prop.disjoint]
    long = [prop for prop in props if not (isinstance(prop.path, Step) or _is_one_step(prop))]
    return {step for prop in (*inner, *compared, *long) for step in steps_in(prop.path)}


def _is_one_step(prop: Property) -> bool:
    """A choice of predicates whose values are only counted and tested."""
    choice = isinstance(prop.path, Alternative) and all(isinstance(part, Step) for part in prop.path.parts)
    return choice and not (prop.equals or prop.less or prop.disjoint or prop.qualified)


def has_ceiling(prop: Property) -> bool:
    return prop.most is not None or any(q.most is not None for q in prop.qualified)


def is_flat(shape: Shape, depth: int = 4) -> bool:
    """Whether a node's name and types decide."""
    if shape.properties or shape.loops or shape.keys or shape.closed is not None or not depth:
        return False
    return all(is_flat(part, depth - 1) for part in shape.parts())
