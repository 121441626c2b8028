"""Apply the evidence to one node: which targets suit it, given what it and they are already linked to."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ...text.stemming import is_verb_form
from ...text.stop_words import HAVE, PREPOSITIONS
from ..values import codes_clash
from .class_sorts import Sort
from .evidence import NO_REASON, Evidence, Reason, Strength
from .new_nodes import known_addresses
from .range_heuristics import LIST, Role
from .solver import Solver
from .value_options import Need
from .working_graph import triple_of

SAMPLE = 24  # candidates looked at, so that a large pool costs no more than a small one
_NEIGHBOURS, _STEPS_AWAY = 12, 3  # how far to look for what a node is about
_SOME = 0.25  # of the subclasses of a class
_SMALL = 120  # nodes. Up to here, whatever something has is its own.
BY_SHAPE = Reason(Strength.DECLARED, "a shape of the node asks for it")


class Objection(IntEnum):
    """What can be wrong with a link that conforms, the mildest first."""

    SHARED = 1  # the target already has an owner
    WEAK = 2  # there is better reason for another target
    TWICE = 3  # the two nodes are linked in another role
    AGAINST = 4
    SECOND_CLASS = 5
    CIRCLE = 6


@dataclass(frozen=True)
class Preference:
    """What one step from one node should lead to, among the members of a class."""

    types: tuple[Term, ...]
    step: Step
    least: Strength
    singled_out: Collection[Term] | None = None  # if given, no other class or individual suits
    by_neighbour: bool = False  # whether they were singled out to agree with a neighbour
    noun: str = ""  # what to call a plain instance that stands for a kind that the input lacks: "humidity unit"


class Agreement(NamedTuple):
    members: list[Term]
    topic: Term | None  # the class of the neighbour, unless that is a plain instance too
    is_firm: bool = True  # whether most kinds of the two classes come in pairs, so that a wrong pair would be noticed


class LinkTargets:
    def __init__(self, solver: Solver, evidence: Evidence) -> None:
        self.solver, self.working, self.orders, self.evidence = solver, solver.working, solver.orders, evidence
        self.heuristics, self.associations, self.taxonomy = (
            evidence.heuristics,
            evidence.associations,
            evidence.taxonomy,
        )
        self._by_class = cache(self._find_by_class)
        self._narrowest = cache(lambda types: tuple(self.taxonomy.narrowest(types)))
        self.refers = cache(self._refers)
        self._addresses = cache(self._find_addresses)
        # The nodes that a plan names. It says how many there are, and how they relate to each other.
        self.planned: Collection[Term] = ()
        self.reason = cache(self._reason)

    def types(self, node: Term) -> tuple[Term, ...]:
        return self._narrowest(tuple(self.working.values(node, TYPE)))

    def kinds(self, value: Term) -> Sequence[Term]:
        """What the evidence knows a value by: an individual of the input by itself, and a new node by its classes."""
        is_own = value in self.working.nodes and not self.working.is_given(value)
        return self.types(value) if is_own else (value,)

    def _reason(self, types: tuple[Term, ...], step: Step, target: Term) -> Reason:
        if not self.solver.contract.from_owl and not any(self.evidence.links(cls, step) for cls in types):
            return BY_SHAPE
        return min((self.evidence.of(cls, step, target) for cls in types), key=_cost, default=NO_REASON)

    def reason_for(self, node: Term, step: Step, value: Term) -> Reason:
        reasons = (self.reason(self.types(node), step, kind) for kind in self.kinds(value))
        return min(reasons, key=_cost, default=NO_REASON if self.solver.contract.from_owl else BY_SHAPE)

    def supported(self, types: tuple[Term, ...], step: Step, family: Term) -> dict[Term, Reason]:
        """The class and those of its members that there is reason to link to."""
        listed = (target for cls in types for target in self.evidence.targets(cls, step))
        found = (family, *(target for target in listed if self.associations.is_member(target, family)))
        return {target: reason for target in found if (reason := self.reason(types, step, target)).supports}

    def best(self, node: Term, step: Step, need: Need, role: Role) -> Reason:
        """The best reason to give a node a value in this role."""
        types = self.types(node)
        if role.noun == LIST:
            return BY_SHAPE
        if not (role.classes or role.peer):
            is_shaped = any(prop.floor for part in need.parts for prop in part.properties)
            return BY_SHAPE if need.described and (is_shaped or not self.solver.contract.from_owl) else NO_REASON
        if role.peer:
            return min((self.reason(types, step, cls) for cls in types), key=_cost, default=NO_REASON)
        return min(self.supported(types, step, role.classes[0]).values(), key=_cost, default=NO_REASON)

    def preference(self, node: Term, step: Step, family: Term, optional: bool) -> Preference:
        own = self._by_class(self.types(node), step, family)
        if (agreement := self._by_neighbours(node, family)) is None:
            noun = self._kind_of_code(node, step, family) if own.singled_out is None else ""
            return Preference(own.types, step, Strength.ALLOWED, [family], True, noun) if noun else own
        if own.singled_out is not None:
            fitting = [target for target in agreement.members if target in own.singled_out]
            return replace(own, singled_out=fitting, by_neighbour=True) if fitting else own
        least, name = min(own.least, Strength.ALLOWED), self.heuristics.hints.name
        if agreement.members:
            return Preference(own.types, step, least, agreement.members, True)
        is_code = self.evidence.sorts.of(family) == Sort.CODE
        if optional and not is_code:
            return Preference(own.types, step, least, [], True)
        if not agreement.is_firm:
            return own
        noun = f"{name(agreement.topic)} {name(family).partition(' of ')[0]}" if agreement.topic and is_code else ""
        return Preference(own.types, step, least, [family], True, noun)

    def _kind_of_code(self, node: Term, step: Step, family: Term) -> str:
        """What to call a well-known code so that it suits a node, if that narrows the choice: "temperature unit"."""
        hints = self.heuristics.hints
        if hints.individuals.get(family) or not (usual := self._addresses(family, "")):
            return ""
        near = (cls for other in (node, *next(self._rings(node))) for cls in self.types(other))
        topics = (self.heuristics.noun(step), *(hints.meanings.class_names((cls,))[0] for cls in near))
        head = hints.name(family).partition(" of ")[0]
        nouns = (f"{topic.removesuffix(head).strip()} {head}" for topic in topics)
        return next((noun for noun in nouns if self._addresses(family, noun) not in ([], usual)), "")

    def _find_addresses(self, cls: Term, noun: str) -> list[Term]:
        return list(known_addresses(self.solver, (cls,), noun))

    def clashes(self, node: Term, address: Term) -> bool:
        """Whether a well-known code contradicts one that a node has, as the file type JSON does the media type CSV."""
        return any(codes_clash(other, address) for other in islice(self.working.neighbours(node), SAMPLE))

    def _find_by_class(self, types: tuple[Term, ...], step: Step, family: Term) -> Preference:
        supported = self.supported(types, step, family)
        if named := [t for t, reason in supported.items() if t != family and reason.strength >= Strength.NAMED]:
            return Preference(types, step, Strength.DECLARED, named)
        if supported:
            return Preference(types, step, Strength.DECLARED)
        return Preference(types, step, min(self.reason(types, step, family).strength, Strength.ALLOWED))

    def _by_neighbours(self, node: Term, family: Term) -> Agreement | None:
        """The members of a class that agree with what a node is about. None if they do not depend on that."""
        associations, above = self.associations, self.taxonomy.ancestors
        if len(self.taxonomy.descendants(family)) + len(self.heuristics.hints.individuals.get(family, ())) < 3:
            return None
        if self.evidence.sorts.of(family).is_agent or self.evidence.stand_ins.is_wide(family):
            return None
        given = (other for other in islice(self.working.neighbours(node), _NEIGHBOURS) if self.working.is_given(other))
        named = (term for other in given for term in associations.either_way(other) if term not in associations.classes)
        if members := [term for term in named if associations.is_member(term, family)]:
            return Agreement(members, None)
        for ring in self._rings(node):
            kinds = [cls for other in ring for cls in self.types(other) if family not in above(cls)]
            paired = [
                (cls, wider)
                for cls in kinds
                for wider in (cls, *self.taxonomy.parents.get(cls, ()))
                if wider not in above(family) and associations.pairing_by_name(wider, family) >= _SOME
            ]
            if paired:
                partners = {t: None for cls, wider in paired for t in associations.partners(cls, wider, family)}
                cls, wider = paired[0]
                return Agreement(
                    [*partners], cls if cls != wider else None, associations.pairing_by_name(wider, family) > 0.5
                )
        return None

    def _rings(self, node: Term) -> Iterator[list[Term]]:
        """The nodes one link away, then two, and so on, but not past one that many things share."""
        working, seen, ring = self.working, {node}, [node]
        for _ in range(_STEPS_AWAY):
            near = (
                other
                for start in ring
                for step, values in working.links.get(start, {}).items()
                if not step.told and (len(values) == 1 or start == node) and step != TYPE
                for other in islice(values, _NEIGHBOURS)
                if other in working.nodes and other not in seen and not working.is_given(other)
            )
            ring = list(dict.fromkeys(islice(near, _NEIGHBOURS)))
            seen.update(ring)
            yield ring
            ring = [other for other in ring if not self.sort(other).is_shared]

    def against_kind(self, preference: Preference, target: Term) -> Objection | None:
        """What speaks against a class or an individual as the target."""
        strength = self.reason(preference.types, preference.step, target).strength
        if strength < preference.least:
            return Objection.AGAINST if strength == Strength.AGAINST else Objection.WEAK
        chosen = preference.singled_out
        if chosen is None or target in chosen:
            return None
        below = not preference.by_neighbour and any(self.associations.is_member(target, wider) for wider in chosen)
        return None if below and strength >= Strength.DECLARED else Objection.WEAK

    def against_value(self, node: Term, step: Step, value: Term, preference: Preference | None) -> Objection | None:
        """What speaks against a link to a node or an individual that exists."""
        if value == node or self.orders.closed_by(triple_of(node, step, value)):
            return Objection.CIRCLE
        found = [self.against_kind(preference, kind) for kind in self.kinds(value)] if preference else []
        objection = min(filter(None, found)) if found and all(found) else None
        if self._has_other_role(node, step, value):
            return max(Objection.TWICE, objection or Objection.TWICE)
        if objection or value not in self.working.nodes or self.working.is_given(value):
            return objection
        if preference and preference.by_neighbour and self.working.nodes[value].noun != preference.noun:
            return Objection.WEAK
        if not self.working.about(value).keys() - {TYPE.predicate} and self.clashes(node, value):
            return Objection.AGAINST
        if self._is_about_something_else(value, node) or self._is_about_something_else(node, value):
            return Objection.WEAK
        return Objection.SHARED if self._is_taken(node, step, value) else None

    def _is_taken(self, node: Term, step: Step, value: Term) -> bool:
        """Whether the link would give a second owner to what has one."""
        orders = self.orders
        if orders.is_hierarchy(step):
            part, whole = (value, node) if orders.is_part(step) else (node, value)
            return any(other != whole for other in orders.wholes(part)) and self.sort(part) != Sort.CODE
        if not self.working.values(value, step.reversed()) or self.sort(value).is_shared:
            return False
        if self.refers(step) or self._plays_role(node, step) or self.types(node) == self.types(value):
            return False
        is_small = (
            not (self.solver.caps or self.solver.given_nodes or self.planned) and len(self.working.nodes) < _SMALL
        )
        name = self.heuristics.hints.name
        return is_small or any(name(a).startswith(f"{name(b)} ") for a in self.types(value) for b in self.types(node))

    def _refers(self, step: Step) -> bool:
        """Whether a property is named by a verb, as "observed by" is, and not by what the subject has."""
        words = self.heuristics.hints.name(step.predicate).lower().split()
        is_english = self.heuristics.hints.ontology.names_in_iri(step.predicate) or len(words) > 1
        is_verb = words[-1] in PREPOSITIONS or (is_english and words[0] not in HAVE and is_verb_form(words[0]))
        return step.inverse or is_verb

    def in_common(self, node: Term, step: Step, family: Term) -> list[Term]:
        """The members of a class that a node's neighbours lead to, where it should lead to the same.

        A measurement is of the thing whose property it measures, and an event is in the town of its venue.
        """
        working, sort, types = self.working, self.evidence.sorts.of(family), self.types(node)
        if sort in (Sort.PERSON, Sort.EVENT) or family in working.shown[node] or self.orders.is_part(step):
            return []
        if self.sort(node).is_agent:
            return []
        found = []
        for other in next(self._rings(node)):
            if self.types(other) == types or self.sort(other) in (Sort.CODE, Sort.PERSON):
                continue
            alike = working.values(other, step) if sort.is_shared else ()
            if not alike and (self.refers(step) or sort == Sort.PLACE):
                alike = {n: None for n in islice(working.neighbours(other), SAMPLE) if family in working.shown[n]}
            found += alike if len(alike) == 1 and sort != Sort.CODE else ()
        return [value for value in found if value != node and not working.is_given(value)]

    def _has_other_role(self, node: Term, step: Step, value: Term) -> bool:
        """Whether the node already leads to the value by a property that has nothing to do with this one."""
        implied = self.heuristics.hints.properties.implied
        for other, values in self.working.links.get(node, {}).items():
            if value in values and other.inverse == step.inverse and not other.told and other not in implied(step):
                written = triple_of(node, other, value)
                back = value in self.working.nodes and not self.working.about(written[0]).get(written[1])
                if step not in implied(other) or back:
                    return True
        return False

    def _is_about_something_else(self, value: Term, node: Term) -> bool:
        """Whether what a value is already linked to calls for another kind of node than this one."""
        if self.sort(value).is_shared:
            return False
        for cls in self.types(node):
            for parent in self.taxonomy.parents.get(cls, ()):
                agreement = self._by_neighbours(value, parent)
                if agreement and not any(kind in agreement.members for kind in self.taxonomy.ancestors(cls)):
                    return True
        return False

    def against_optional(self, node: Term, step: Step, value: Term) -> Objection | None:
        """What speaks against a link that need not be made at all, beyond what speaks against any."""
        working, orders = self.working, self.orders
        if value not in working.nodes or working.is_given(value):
            kinds = self.heuristics.hints.graph.objects(value, TYPE.predicate)
            is_sample = self.heuristics.has_facts(value) and not any(self.evidence.sorts.of(k).is_shared for k in kinds)
            return Objection.SHARED if is_sample and not self.refers(step) else None
        if any(value in values for values in working.links[node].values()):
            return Objection.TWICE
        if self._repeats_part_in_life(node, value) or self._repeats_part_in_life(value, node):
            return Objection.TWICE
        if self.sort(value).is_shared:
            is_busy = self.sort(value) in (Sort.PERSON, Sort.AGENT) and len(working.values(value, step.reversed())) > 1
            return Objection.SHARED if is_busy and not self.solver.caps else None
        if self._spans_wholes(node, step, value):
            return Objection.WEAK
        is_second = working.values(value, step.reversed()) and not self.solver.caps
        is_role = self.refers(step) or self._plays_role(node, step)
        is_once = Sort.EVENT in (self.sort(node), self.sort(value)) or not is_role
        return Objection.SHARED if is_second and is_once and not orders.is_part(step.reversed()) else None

    def _plays_role(self, node: Term, step: Step) -> bool:
        """Whether a class is defined by a link that is named for a role, as "target" is, and not for what it owns."""
        evidence = self.evidence
        return any(evidence.is_essential(cls, step) and not evidence.is_main(cls, step) for cls in self.types(node))

    def _spans_wholes(self, node: Term, step: Step, value: Term) -> bool:
        """Whether parts of two different wholes would be linked, as if a wall of one house bounded another."""
        orders = self.orders
        if not orders.is_hierarchy(step):
            pairs = [(node, value)] if orders.wholes(node) else []
        else:
            part, whole = (value, node) if orders.is_part(step) else (node, value)
            pairs = [(whole, other) for other in islice(self.working.neighbours(part), _NEIGHBOURS)]
            pairs = [(a, b) for a, b in pairs if part not in orders.wholes(b) and not self.sort(b).is_shared]
        return any(orders.wholes(b) and orders.outermost(a).isdisjoint(orders.outermost(b)) for a, b in pairs)

    def _repeats_part_in_life(self, person: Term, other: Term) -> bool:
        """Whether a person would be in two events of a kind, or be tied to another both directly and by an event.

        Nothing says which such stories can be true: with two births, two people are each other's parent.
        """
        if not self.sort(person).is_agent or self.sort(other) not in (Sort.EVENT, Sort.PERSON):
            return False
        near = {n for n in islice(self.working.neighbours(person), 200) if self.sort(n) in (Sort.EVENT, Sort.PERSON)}
        if self.sort(other) == Sort.EVENT and not self.solver.caps and self.types(other) in map(self.types, near):
            return True
        return self.sort(person) == Sort.PERSON and not near.isdisjoint(islice(self.working.neighbours(other), 200))

    def misfit(self, node: Term, classes: Sequence[Term]) -> int:
        """How badly some further classes would suit a node: 0 for subclasses, and most for those of another sort."""
        types, sort, sorts = self.types(node), self.sort(node), self.evidence.sorts
        if all(kind in self.taxonomy.ancestors(cls) for cls in classes for kind in types):
            return 0
        return 1 if all(sorts.of(cls) == sort for cls in classes) else 2

    def sort(self, node: Term) -> Sort:
        return next((self.evidence.sorts.of(cls) for cls in self.types(node)), Sort.OTHER)


def _cost(reason: Reason) -> float:
    return reason.cost
