"""What speaks against a link that would conform: a circle, two roles for one node, a second owner, weak evidence."""

from collections.abc import Collection

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ..values.phrases import ending
from .class_sorts import Sort
from .link_contradictions import LinkContradictions
from .link_targets import Preference, TargetChooser
from .value_request import Objection
from .working_graph import triple_of

_SMALL = 120  # nodes. Up to here, whatever something has is its own.
_OF_ONE_HOLDER = ending("membership|employment|affiliation|participation|enrol?lment|subscription|tenure")


class Objections:
    def __init__(self, targets: TargetChooser) -> None:
        self.targets, self.around, self.evidence, self.solver = (
            targets,
            targets.around,
            targets.evidence,
            targets.solver,
        )
        self.working, self.orders, self.hints = self.solver.working, self.solver.orders, self.solver.hints
        self.types, self.sort = targets.types, targets.sort
        self.contradictions = LinkContradictions(self.around)

    def to_value(self, node: Term, step: Step, value: Term, preference: Preference | None) -> Objection | None:
        """What speaks against a link to a node or an individual that exists."""
        around = self.around
        if objection := self.to_any(node, step, value):
            return objection
        if not around.is_own(value) and around.ranks_the_unordered(node, value):
            return Objection.AGAINST
        found = (
            [self.targets.against_kind(preference, kind) for kind in self.targets.kinds(value)] if preference else []
        )
        objection = min(filter(None, found)) if found and all(found) else None
        if objection or not around.is_own(value):
            return objection
        if preference and preference.by_neighbour and self.working.nodes[value].noun != preference.noun:
            return Objection.WEAK
        if not self.working.about(value).keys() - {TYPE.predicate} and around.clashes(node, value):
            return Objection.AGAINST
        if self._is_taken(node, step, value) or (
            step.inverse and self.contradictions.joins_second_group(node, step, value)
        ):
            return Objection.SHARED
        is_off_topic = around.is_about_something_else(value, node) or around.is_about_something_else(node, value)
        return Objection.WEAK if is_off_topic else None

    def to_any(self, node: Term, step: Step, value: Term, circular: Collection[str] = ()) -> Objection | None:
        """The objections that count even where there is no room for further nodes."""
        if value == node or self.orders.closed_by(triple_of(node, step, value), circular):
            return Objection.CIRCLE
        return Objection.TWICE if self._has_other_role(node, step, value) else None

    def to_optional(self, node: Term, step: Step, value: Term) -> Objection | None:
        """What speaks against a link that need not be made at all, beyond what speaks against any."""
        working, sort, is_counted = self.working, self.sort(value), self.solver.is_counted
        if not self.around.is_own(value):
            return Objection.SHARED if self._is_sample(value) and not self.around.refers(step) else None
        between = [other for other, values in working.links[node].items() if value in values]
        # A club's chair is one of the people who belong to it.
        is_own_member = sort == Sort.PERSON and self.sort(node) == Sort.ORGANISATION and not step.inverse
        if between and not (is_own_member and all(other.inverse for other in between)):
            return Objection.TWICE
        if self._repeats_part_in_life(node, value) or self._repeats_part_in_life(value, node):
            return Objection.TWICE
        if self.gives_second_whole(node, step):
            return Objection.SHARED
        if self.contradictions.contradict(node, step, value):
            return Objection.WEAK
        others = len(working.values(value, step.reversed()))
        if sort.is_shared:
            return Objection.SHARED if sort in (Sort.PERSON, Sort.AGENT) and others > 1 and not is_counted else None
        if self._spans_wholes(node, step, value):
            return Objection.WEAK
        is_once = Sort.EVENT in (self.sort(node), sort) or not self._is_role(node, step)
        is_second = others and not (is_counted or self.orders.is_part(step.reversed()))
        return Objection.SHARED if is_second and is_once else None

    def gives_second_whole(self, node: Term, step: Step) -> bool:
        is_part = self.orders.is_part(step.reversed()) and bool(self.orders.wholes(node))
        return is_part and self.sort(node) != Sort.CODE

    def is_settled_nearby(self, node: Term, step: Step) -> bool:
        """Whether a linked node already says what plays this role."""
        return self.contradictions.is_said_nearby(node, step) and self._is_role(node, step)

    def _is_sample(self, individual: Term) -> bool:
        """Whether an individual of the input is sample data, and so belongs to the story that the input tells."""
        kinds = self.hints.graph.objects(individual, TYPE.predicate)
        is_shared = any(self.evidence.sorts.of(cls).is_shared for cls in kinds)
        return not is_shared and self.evidence.heuristics.has_facts(individual)

    def _has_other_role(self, node: Term, step: Step, value: Term) -> bool:
        """Whether the node already leads to the value by a property that this one neither implies nor follows from."""
        implied = self.hints.properties.implied
        steps = (other for other, values in self.working.links.get(node, {}).items() if value in values)
        rivals = (other for other in steps if other.inverse == step.inverse and not other.told)
        return any(other not in implied(step) and step not in implied(other) for other in rivals)

    def _is_role(self, node: Term, step: Step) -> bool:
        """Whether a link is named for the part that its target plays, as "target" is, and not for what is owned."""
        evidence = self.evidence
        defining = (evidence.is_essential(cls, step) and not evidence.is_main(cls, step) for cls in self.types(node))
        return self.around.refers(step) or any(defining)

    def _is_taken(self, node: Term, step: Step, value: Term) -> bool:
        """Whether the link would give a second owner to what has one."""
        orders, solver, name = self.orders, self.solver, self.hints.name
        if orders.is_hierarchy(step):
            is_second = orders.is_part(step) and any(whole != node for whole in orders.wholes(value))
            return is_second and self.sort(value) != Sort.CODE
        if not self.working.values(value, step.reversed()) or self.sort(value).is_shared:
            return False
        if self.sort(node).is_agent and any(_OF_ONE_HOLDER.search(name(cls)) for cls in self.types(value)):
            return True
        if self._is_role(node, step) or self.types(node) == self.types(value):
            return False
        if not (solver.is_counted or solver.given_nodes or self.targets.planned) and len(self.working.nodes) < _SMALL:
            return True
        # An order line belongs to one order.
        return any(name(a).startswith(f"{name(b)} ") for a in self.types(value) for b in self.types(node))

    def _spans_wholes(self, node: Term, step: Step, value: Term) -> bool:
        """Whether parts of two different wholes would be linked, as if a wall of one house bounded another."""
        orders = self.orders
        if not orders.is_hierarchy(step):
            pairs = [(node, value)] if orders.wholes(node) else []
        else:
            part, whole = (value, node) if orders.is_part(step) else (node, value)
            beside = (other for other in self.around.near(part) if part not in orders.wholes(other))
            pairs = [(whole, other) for other in beside if not self.sort(other).is_shared]
        return any(orders.wholes(b) and orders.outermost(a).isdisjoint(orders.outermost(b)) for a, b in pairs)

    def _repeats_part_in_life(self, agent: Term, other: Term) -> bool:
        """Whether an agent would be in two events of a kind, or a person be tied to another by two routes.

        Nothing says which such stories can be true: with two births, two people are each other's parent.
        """
        if not self.sort(agent).is_agent or self.sort(other) not in (Sort.EVENT, Sort.PERSON):
            return False
        near = {node for node in self.around.near(agent) if self.sort(node) in (Sort.EVENT, Sort.PERSON)}
        if self.sort(other) == Sort.EVENT and not self.solver.is_counted and self.types(other) in map(self.types, near):
            return True
        return self.sort(agent) == Sort.PERSON and not near.isdisjoint(self.around.near(other))
