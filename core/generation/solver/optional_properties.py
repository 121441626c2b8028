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
from .class_sorts import Sort
from .evidence import NO_REASON, LinkReason
from .range_heuristics import Role
from .value_options import Need
from .value_request import ValueRequest
from .value_selection import ValueSelector

_START_OF_DEFINITION = 60
_MANY_CLASSES = 500
_WORTH_WRITING = (RDFS.comment, RDFS.seeAlso)


class OptionalProperties:
    def __init__(self, selector: ValueSelector, properties: Collection[Term]) -> None:
        self.selector, self.solver, self.working = selector, selector.solver, selector.working
        self.demands, self.heuristics, self.hints = selector.demands, selector.heuristics, selector.hints
        self.targets, self.evidence = selector.targets, selector.evidence
        contract = self.solver.contract
        self.is_large_vocabulary = len(self.heuristics.wanted) > _MANY_CLASSES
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
            if contract.from_owl and not domains:
                for cls in self.evidence.declared.by_owner(step):
                    self._by_class[cls].append((step, (cls,)))
        for cls, steps in self.evidence.declared.attributes.items() if contract.from_owl else ():
            shown = (step for step in steps if step.predicate in self.hints.terms and not self.domains.get(step))
            if not self.heuristics.is_code_list(cls):
                self._by_class[cls] += ((step, (cls,)) for step in shown)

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

    def likely_links(self, node: Term) -> list[Step]:
        """The steps that there may be evidence for. In a large vocabulary, only those declared for a near class."""
        steps = self.of(node)
        if self.is_large_vocabulary and self.solver.contract.from_owl:
            parents = self.solver.contract.taxonomy.parents
            near = (kind for cls in self.targets.types(node) for kind in (cls, *parents.get(cls, ())))
            declared = {step for kind in near for step, _ in self._by_class.get(kind, ())}
            steps = [step for step in steps if step in declared or step in self.working.on_step[node]]
        # A property that the node must have anyway gets no more values in a large vocabulary.
        steps = [step for step in steps if not (self.is_large_vocabulary and self.working.values(node, step))]
        return [step for step in steps if self.targets.may_link(node, step)]

    def _triggered(self, node: Term) -> set[Step]:
        written = (Step(p) for p in self.working.about(node))
        return {held for step in written for held in self.solver.contract.roles.implied(step)[1:]}

    def _is_usable(self, predicate: Term) -> bool:
        if predicate in (RDF.type, RDFS.label) or self.hints.ontology.is_retired(predicate):
            return False
        return not is_built_in(predicate) or predicate in _WORTH_WRITING or predicate == RDF.value

    def roles(self, node: Term, step: Step) -> list[tuple[Need, Role]]:
        """The nodes that a step could lead to; none for an attribute."""
        needs = self.demands.needs(node, step)
        return [(need, role) for need in needs for role in self.selector.roles(node, step, need)]

    def is_link(self, predicate: Term) -> bool:
        """Whether a property leads to nodes, and not to literals or addresses."""
        step = Step(predicate)
        if not self.solver.contract.from_owl:
            return bool(self.evidence.declared.by_owner(step))
        return any(self.heuristics.roles(step, need) for need in self.demands.needs(None, step))

    def reason(self, node: Term, step: Step) -> LinkReason:
        """The best reason to give a node a link by this step."""
        reasons = (self.targets.best(node, step, need, role) for need, role in self.roles(node, step))
        return min(reasons, key=lambda reason: reason.cost, default=NO_REASON)

    def has_finer(self, node: Term, step: Step) -> bool:
        """Whether a subproperty has a more telling way to say this of the node, or is meant to be used instead."""
        implying, types = self.solver.contract.roles.implying, self.targets.types(node)
        finer = [other for other in implying(step) if step not in implying(other)]
        if finer and "abstract" in self.hints.definition(step.predicate)[:_START_OF_DEFINITION]:
            return True
        evidence = self.evidence
        return any(
            evidence.targets(cls, other)
            or (evidence.links(cls, other) and evidence.distance(cls, other) + 1 <= evidence.distance(cls, step))
            for other in finer
            for cls in types
        )

    def attempt_optional(self, change: Callable[[], object]) -> Clash | None:
        """Try something optional, without changing what any existing node is."""
        outer, self.solver.settled = self.solver.settled, len(self.working.nodes)
        try:
            with self.solver.orders.refusing_circles():
                return self.solver.attempt(change)
        finally:
            self.solver.settled = outer

    def use(self, node: Term, step: Step, grow: bool = True, optional: bool = True) -> Clash | None:
        if self.belongs_to_input(node):
            return self.solver.clash(f"the input does not say that of {self.solver.short(node)}")
        if optional and self.demands.is_worked_out(node, step):
            return self.solver.clash("a rule copies its value to or from a property that the node has")
        request = ValueRequest(node, step, optional=optional, grow=grow, added=True)
        return self.attempt_optional(partial(self._add, request))

    def _add(self, request: ValueRequest) -> None:
        """What a new node is tied to is only known once it has been made."""
        node, step, before = request.node, request.step, len(self.working.nodes)
        self.selector.add(request)
        if not request.optional or len(self.working.nodes) == before:
            return
        values = filter(self.targets.around.is_own, self.working.values(node, step))
        if any(self.selector.nodes.objections.contradictions.contradict(node, step, value) for value in values):
            raise self.solver.clash("the link would contradict others")

    def belongs_to_input(self, node: Term) -> bool:
        """Whether a node is one of the input's own, or a code list. Nothing optional is said of those."""
        if node in self.solver.given_nodes:
            return True
        if node not in self.hints.terms or node in self.solver.contract.by_node:
            return False
        to_list = self.hints.code_lists.to_list.values()
        return self.hints.describes(node) or any(self.working.values(node, step.reversed()) for step in to_list)

    def suits(self, node: Term, step: Step, role: Role, value: Term) -> bool:
        """Whether an optional link to a node that exists makes sense."""
        if not self.targets.reason_for(node, step, value).supports:
            return False
        if self.working.values(node, step) and not self._takes_several(node, step, value):
            return False
        request, nodes = ValueRequest(node, step, optional=True, added=True), self.selector.nodes
        if nodes.objections.is_settled_nearby(node, step):
            return False
        return nodes.objection(request, value, nodes.preference(request, role.classes)) is None

    def _takes_several(self, node: Term, step: Step, value: Term) -> bool:
        """Whether a node that has a value may well have this one too: a whole has many parts, but has one status."""
        if self.targets.sort(value) == Sort.CODE or self.working.values(value, step.reversed()):
            return False
        if self.selector.nodes.objections.contradictions.joins_second_group(node, step, value):
            return False
        is_listing = any(self.evidence.is_main(cls, step) for cls in self.targets.types(node))
        is_new_kind = self.targets.types(value) not in map(self.targets.types, self.working.values(node, step))
        return self.solver.orders.is_part(step) or (
            is_listing and is_new_kind and not self.targets.sort(value).is_shared
        )

    def join(self, node: Term, step: Step, need: Need, value: Term) -> bool:
        if value == node or value in self.working.values(node, step) or self.demands.full(node, step):
            return False
        if self.belongs_to_input(value if step.inverse else node):
            return False
        return not self.attempt_optional(
            partial(self.selector.place, ValueRequest(node, step, added=True), need, value)
        )


def _steps(shapes: Sequence[Shape]) -> list[Step]:
    return [step for shape in conjuncts(shapes) for prop in shape.properties for step in steps_in(prop.path)]
