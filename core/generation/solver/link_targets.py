"""Apply the evidence to one node: which classes and individuals suit it as the target of a link."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ...rdf.paths import Step
from ...rdf.terms import Term
from .class_sorts import Sort
from .evidence import NO_REASON, Evidence, LinkReason, Strength
from .neighbourhood import Neighbourhood
from .range_heuristics import LIST, Role
from .solver import Solver
from .value_options import Need
from .value_request import Objection

BY_SHAPE = LinkReason(Strength.DECLARED, "a shape of the node asks for it")


@dataclass(frozen=True)
class Preference:
    """What one step from one node should lead to, among the members of a class."""

    types: tuple[Term, ...]
    step: Step
    least: Strength
    singled_out: Collection[Term] | None = None  # if given, no other class or individual suits
    by_neighbour: bool = False  # whether they were singled out to agree with a neighbour
    noun: str = ""  # what to call a plain instance that stands for a kind that the input lacks: "humidity unit"


class TargetChooser:
    def __init__(self, solver: Solver, evidence: Evidence) -> None:
        self.solver, self.evidence, self.around = solver, evidence, Neighbourhood(solver, evidence)
        self.heuristics, self.associations = evidence.heuristics, evidence.associations
        self.types, self.sort = self.around.types, self.around.sort
        # The nodes that a plan names. It says how many there are, and how they relate to each other.
        self.planned: Collection[Term] = ()
        self.reason = cache(self._reason)
        self.supported = cache(self._supported)
        self._by_class = cache(self._find_by_class)

    def kinds(self, value: Term) -> Sequence[Term]:
        """What the evidence knows a value by: an individual of the input by itself, and a new node by its classes."""
        return self.types(value) if self.around.is_own(value) else (value,)

    def _reason(self, types: tuple[Term, ...], step: Step, target: Term) -> LinkReason:
        if not self.solver.contract.from_owl and not any(self.evidence.links(cls, step) for cls in types):
            return BY_SHAPE
        return _best(self.evidence.of(cls, step, target) for cls in types)

    def may_link(self, node: Term, step: Step) -> bool:
        """Whether there could be evidence for a link. It is cheap, and rules out most of a large ontology."""
        evidence, types = self.evidence, self.types(node)
        return not any(evidence.links(cls, step) for cls in types) or any(evidence.bearing(cls, step) for cls in types)

    def reason_for(self, node: Term, step: Step, value: Term) -> LinkReason:
        """The evidence for a link to a node or an individual."""
        if not (kinds := self.kinds(value)):
            return NO_REASON if self.solver.contract.from_owl else BY_SHAPE
        return _best(self.reason(self.types(node), step, kind) for kind in kinds)

    def _supported(self, types: tuple[Term, ...], step: Step, family: Term) -> dict[Term, LinkReason]:
        """The class and those of its members that there is reason to link to."""
        listed = (target for cls in types for target in self.evidence.targets(cls, step))
        found = (family, *(target for target in listed if self.associations.is_member(target, family)))
        return {target: reason for target in found if (reason := self.reason(types, step, target)).supports}

    def best(self, node: Term, step: Step, need: Need, role: Role) -> LinkReason:
        """The best reason to give a node a value in this role."""
        types = self.types(node)
        if role.noun == LIST:
            return BY_SHAPE
        if role.peer:
            return _best(self.reason(types, step, cls) for cls in types)
        if role.classes:
            return _best(self.supported(types, step, role.classes[0]).values())
        is_shaped = not self.solver.contract.from_owl or any(p.floor for part in need.parts for p in part.properties)
        return BY_SHAPE if need.described and is_shaped else NO_REASON

    def preference(self, node: Term, step: Step, family: Term, optional: bool) -> Preference:
        """The targets with the best evidence for a node's class, narrowed to those that agree with its neighbours."""
        own = self._by_class(self.types(node), step, family)
        if (agreement := self.around.agreement(node, family)) is None:
            noun = self.around.kind_of_code(node, step, family) if own.singled_out is None else ""
            return Preference(own.types, step, Strength.ALLOWED, [family], True, noun) if noun else own
        if own.singled_out is not None:
            fitting = [target for target in agreement.members if target in own.singled_out]
            return replace(own, singled_out=fitting, by_neighbour=True) if fitting else own
        least, name = min(own.least, Strength.ALLOWED), self.heuristics.hints.name
        is_code = self.evidence.sorts.of(family) == Sort.CODE
        if agreement.members or (optional and not is_code):
            return Preference(own.types, step, least, agreement.members, True)
        if not agreement.is_firm:
            return own
        noun = f"{name(agreement.topic)} {name(family).partition(' of ')[0]}" if agreement.topic and is_code else ""
        return Preference(own.types, step, least, [family], True, noun)

    def _find_by_class(self, types: tuple[Term, ...], step: Step, family: Term) -> Preference:
        supported = self.supported(types, step, family)
        if named := [t for t, reason in supported.items() if t != family and reason.strength >= Strength.NAMED]:
            return Preference(types, step, Strength.DECLARED, named)
        if supported:
            return Preference(types, step, Strength.DECLARED)
        return Preference(types, step, min(self.reason(types, step, family).strength, Strength.ALLOWED))

    def against_kind(self, preference: Preference, target: Term) -> Objection | None:
        """What speaks against a class or an individual as the target."""
        strength, chosen = self.reason(preference.types, preference.step, target).strength, preference.singled_out
        if strength < preference.least:
            return Objection.AGAINST if strength == Strength.AGAINST else Objection.WEAK
        if chosen is None or target in chosen:
            return None
        is_below = not preference.by_neighbour and any(self.associations.is_member(target, wider) for wider in chosen)
        return None if is_below and strength >= Strength.DECLARED else Objection.WEAK


def _best(reasons: Iterable[LinkReason]) -> LinkReason:
    return min(reasons, key=lambda reason: reason.cost, default=NO_REASON)
