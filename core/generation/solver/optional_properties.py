"""The optional properties that a node could have, and making use of one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial

from ...rdf.literals import is_datatype
from ...rdf.paths import Step, steps_in
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, RDFS, is_built_in
from ...shapes.model import Shape, conjuncts
from .clash import Clash
from .range_heuristics import Role
from .value_options import Need
from .value_selection import ValueRequest, ValueSelector

_WORTH_WRITING = (RDFS.comment, RDFS.seeAlso)


class OptionalProperties:
    def __init__(self, selector: ValueSelector, properties: Collection[Term]) -> None:
        self.selector, self.solver, self.working = selector, selector.solver, selector.working
        self.demands, self.heuristics, self.hints = selector.demands, selector.heuristics, selector.hints
        contract = self.solver.contract
        self._usable = cache(self._is_usable)
        mentioned = {s.predicate for shapes in contract.by_class.values() for s in _steps(shapes)}
        # For each property, the sets of classes that its domain accepts.
        self.domains: dict[Step, list[tuple[Term, ...]]] = {}
        self._by_class: dict[Term, list[tuple[Step, tuple[Term, ...]]]] = defaultdict(list)
        self.anywhere: list[Step] = []  # no domain, and no class that mentions it
        for predicate in sorted(properties):
            step = Step(predicate)
            if not contract.from_owl and step not in contract.by_step:
                continue
            needs = self.demands.needs(None, step.reversed())
            domains = [tuple(contract.taxonomy.narrowest(need.classes)) for need in needs if need.classes]
            if len(domains) < len(needs):
                domains += [(cls,) for cls in self.hints.expected(predicate, "domain") if not is_datatype(cls)]
            self.domains[step] = list(dict.fromkeys(domains))
            for classes in self.domains[step]:
                self._by_class[classes[0]].append((step, classes))
            if contract.from_owl and needs and not domains and predicate not in mentioned:
                self.anywhere.append(step)

    def of(self, node: Term) -> list[Step]:
        kinds = self.working.shown[node]
        shaped = [step for step, props in self.working.on_step[node].items() if props and not step.told]
        if self.solver.contract.from_owl:
            # Using a property brings its superproperties' constraints along, but is no reason to use those.
            triggered = self._triggered(node)
            shaped = [step for step in shaped if not step.inverse and step not in triggered]
        declared = (
            s for cls in kinds for s, classes in self._by_class.get(cls, ()) if all(c in kinds for c in classes)
        )
        return [step for step in dict.fromkeys((*shaped, *declared)) if self._usable(step.predicate)]

    def _triggered(self, node: Term) -> set[Step]:
        written = (Step(p) for p in self.working.about(node))
        return {held for step in written for held in self.solver.contract.roles.implied(step)[1:]}

    def _is_usable(self, predicate: Term) -> bool:
        if predicate in (RDF.type, RDFS.label) or self.hints.ontology.is_retired(predicate):
            return False
        return not is_built_in(predicate) or predicate in _WORTH_WRITING or predicate == RDF.value

    def roles(self, node: Term, step: Step) -> list[tuple[Need, Role]]:
        """The nodes that a step could lead to; none for an attribute."""
        return [(need, role) for need in self.demands.needs(node, step) for role in self.heuristics.roles(step, need)]

    def attempt_optional(self, change: Callable[[], object]) -> Clash | None:
        """Try something optional, without changing what any existing node is."""
        outer, self.solver.settled = self.solver.settled, len(self.working.nodes)
        try:
            return self.solver.attempt(change)
        finally:
            self.solver.settled = outer

    def use(self, node: Term, step: Step, grow: bool = True, optional: bool = True) -> Clash | None:
        if self.belongs_to_input(node):
            return self.solver.clash(f"the input does not say that of {self.solver.short(node)}")
        if optional and self.demands.is_worked_out(node, step):
            return self.solver.clash("a rule copies its value to or from a property that the node has")
        return self.attempt_optional(partial(self.selector.add, ValueRequest(node, step, optional=optional, grow=grow)))

    def belongs_to_input(self, node: Term) -> bool:
        """Whether a node is one of the input's own, or a code list. Nothing optional is said of those."""
        if node in self.solver.given_nodes:
            return True
        if node not in self.hints.terms or node in self.solver.contract.by_node:
            return False
        to_list = self.hints.code_lists.to_list.values()
        return self.hints.describes(node) or any(self.working.values(node, step.reversed()) for step in to_list)

    def join(self, node: Term, step: Step, need: Need, value: Term) -> bool:
        if value == node or value in self.working.values(node, step) or self.demands.full(node, step):
            return False
        if self.belongs_to_input(value if step.inverse else node):
            return False
        return not self.attempt_optional(partial(self.selector.place, ValueRequest(node, step), need, value))


def _steps(shapes: Sequence[Shape]) -> list[Step]:
    return [step for shape in conjuncts(shapes) for prop in shape.properties for step in steps_in(prop.path)]
