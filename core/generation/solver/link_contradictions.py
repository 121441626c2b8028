"""Whether an optional link would contradict the links that its two ends already have."""

from functools import cache
from itertools import islice

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ...rdf.traversal import reachable
from ...text.stop_words import word_set
from .class_sorts import Sort
from .neighbourhood import Neighbourhood

_TOPICS = word_set("topic theme subject about")
_WITNESSES = (Sort.PERSON, Sort.AGENT, Sort.EVENT)
_LOOKED_AT = 12


class LinkContradictions:
    def __init__(self, around: Neighbourhood) -> None:
        self.around, self.working, self.orders = around, around.working, around.solver.orders
        self.types, self.sort = around.types, around.sort
        self._is_counted = around.solver.is_counted  # then a few people may have to be in everything
        self._is_topic = cache(lambda predicate: around.hints.name(predicate).lower().rpartition(" ")[2] in _TOPICS)

    def contradict(self, node: Term, step: Step, value: Term) -> bool:
        if self._closes_triangle(node, step, value) or self._differ_in_topic(node, value):
            return True
        if self.sort(value).is_shared or self.orders.is_hierarchy(step):
            return False
        subject, target = (value, node) if step.inverse else (node, value)
        return self._lie_apart(node, value) or self._leads_to_rival(subject, target)

    def _differ_in_topic(self, node: Term, value: Term) -> bool:
        """Whether both say what they are about, and it is not the same."""
        theirs = self.working.about(value)
        shared = ((own, theirs[p]) for p, own in self.working.about(node).items() if p in theirs and self._is_topic(p))
        nodes = self.working.nodes
        return any(
            own.keys().isdisjoint(other) and all(one in nodes for one in (*own, *other)) for own, other in shared
        )

    def joins_second_group(self, node: Term, step: Step, value: Term) -> bool:
        """Whether something would be "in" a second series or collection, though it can share the topic of only one."""
        member, forward = (value, step.reversed()) if step.inverse else (node, step)
        is_membership = self.around.hints.name(step.predicate).lower().startswith(("in ", "is in "))
        return is_membership and bool(self.working.values(member, forward)) and not self.sort(member).is_shared

    def is_said_nearby(self, node: Term, step: Step) -> bool:
        """Whether a linked node of another class has this step to something that is not shared.

        What is said of a policy holds for its rules, so a second value would contradict the first.
        """
        if step.inverse or self.orders.is_hierarchy(step) or self.sort(node).is_shared:
            return False
        others = (other for other in self._unshared(node) if self.types(other) != self.types(node))
        ends = (end for other in others for end in self.working.about(other).get(step.predicate, ()))
        return any(self.around.is_own(end) and not self.sort(end).is_shared for end in ends)

    def _unshared(self, node: Term) -> list[Term]:
        near = self.around.near(node)[:_LOOKED_AT]
        return [other for other in near if self.around.is_own(other) and not self.sort(other).is_shared]

    def _closes_triangle(self, node: Term, step: Step, value: Term) -> bool:
        """Whether two of a kind would be linked directly and through a person or an event too.

        A post does not report to another of the same holder, and what an event made of a thing is no part of it.
        """
        is_pair = self.types(node) == self.types(value)
        if self._is_counted or not (is_pair or self.sort(value) in _WITNESSES or self.sort(node) in _WITNESSES):
            return False
        for third in set(self.around.near(node)).intersection(self.around.near(value)):
            for one, other, witness in ((node, value, third), (node, third, value), (value, third, node)):
                if self.sort(witness) in _WITNESSES and self.types(one) == self.types(other) != self.types(witness):
                    is_part = one in self.orders.wholes(other) or other in self.orders.wholes(one)
                    is_part |= witness == third and self.orders.is_hierarchy(step)
                    if self.sort(witness) == Sort.EVENT or not is_part:
                        return True
        return False

    def _surroundings(self, node: Term) -> set[Term]:
        """A node and all that it is part of. One that is part of nothing lies where its neighbours do."""
        wholes = self.orders.wholes
        beside = () if wholes(node) else (other for other in self._unshared(node) if wholes(other))
        return set(reachable([node, *(other for other in beside if node not in wholes(other))], wholes))

    def _lie_apart(self, node: Term, value: Term) -> bool:
        """Whether the two are in different wholes of one class, as on two floors."""
        own, theirs = self._surroundings(node), self._surroundings(value)
        own, theirs = own - theirs, theirs - own
        kinds, other_kinds = set(map(self.types, own - {node})), set(map(self.types, theirs - {value}))
        return self.types(value) in kinds or not other_kinds.isdisjoint(map(self.types, own))

    def _leads_to_rival(self, subject: Term, target: Term) -> bool:
        """Whether the target points back at another of the subject's class, or the reverse.

        An asset does not have a policy whose rules are about another asset.
        """
        if self.types(subject) == self.types(target):
            return False
        ends = ((target, subject, False), (subject, target, True))
        return any(
            other != rival and self.types(other) == self.types(rival)
            for start, rival, inverse in ends
            for near in self._linked(start, inverse)
            for other in (near, *(() if self.sort(near).is_shared else self._linked(near, inverse)))
        )

    def _linked(self, node: Term, inverse: bool) -> list[Term]:
        """The nodes that triples lead to from a node, or back from it, other than parts and wholes."""
        about = self.working.about
        found = (
            other
            for step, values in self.working.links.get(node, {}).items()
            if step.inverse == inverse and not step.told and step != TYPE
            for other in islice(values, _LOOKED_AT)
            if self.around.is_own(other) and not self.orders.is_hierarchy(step)
            if (
                node in about(other).get(step.predicate, ())
                if inverse
                else other in about(node).get(step.predicate, ())
            )
        )
        return list(islice(found, _LOOKED_AT))
