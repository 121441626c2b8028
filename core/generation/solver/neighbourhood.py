"""What a node is, and what the nodes around it show it to be about."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ..values import codes_clash
from ..values.kinds import may_be_person
from .class_sorts import Sort
from .evidence import Evidence
from .new_nodes import known_addresses
from .solver import Solver

_NEIGHBOURS, _STEPS_AWAY = 12, 3  # how far to look
_SOME, _MOST = 0.25, 0.5  # of the subclasses of a class
_RANKING = re.compile(
    r"(?:is )?(?:(?:greater|less|more|fewer|higher|lower)(?: than| or equal)[ a-z]*|at (?:least|most))"
)


class Agreement(NamedTuple):
    """The members of a class that go with what a node is about."""

    members: list[Term]
    topic: Term | None  # the class of the neighbour that decides
    is_firm: bool = True  # whether most kinds of the two classes come in pairs, so that a wrong pair would be noticed


class Neighbourhood:
    def __init__(self, solver: Solver, evidence: Evidence) -> None:
        self.solver, self.working, self.evidence = solver, solver.working, evidence
        self.hints, self.taxonomy, self.associations = evidence.hints, evidence.taxonomy, evidence.associations
        self._narrowest = cache(lambda types: tuple(self.taxonomy.narrowest(types)))
        self._addresses = cache(lambda cls, noun: list(known_addresses(solver, (cls,), noun)))
        self._paired_with = cache(self._find_paired_with)
        self._is_ranking = cache(self._find_is_ranking)
        self._may_depend = cache(self._find_may_depend)

    def types(self, node: Term) -> tuple[Term, ...]:
        """The narrowest of the classes that are written for a node."""
        return self._narrowest(tuple(self.working.values(node, TYPE)))

    def sort(self, node: Term) -> Sort:
        return next((self.evidence.sorts.of(cls) for cls in self.types(node)), Sort.OTHER)

    def is_own(self, value: Term) -> bool:
        """Whether a value is a node of the data, and not an individual of the input."""
        return value in self.working.nodes and not self.working.is_given(value)

    def near(self, node: Term) -> list[Term]:
        """The nodes that one is linked to, as far as is worth looking."""
        return list(dict.fromkeys(islice(self.working.neighbours(node), 4 * _NEIGHBOURS)))

    def refers(self, step: Step) -> bool:
        """Whether a step only refers to its target, and does not name something that the subject has."""
        return step.inverse or self.associations.is_verb(step.predicate)

    def agreement(self, node: Term, family: Term) -> Agreement | None:
        """The members of a class that suit a node, as a unit suits what it measures. None if any would."""
        if not self._may_depend(family):
            return None
        associations = self.associations
        given = (other for other in self.near(node) if self.working.is_given(other))
        named = (term for other in given for term in associations.either_way(other) if term not in associations.classes)
        if members := [term for term in named if associations.is_member(term, family)]:
            return Agreement(members, None)
        for ring in self._rings(node):
            kinds = (cls for other in ring for cls in self.types(other))
            if paired := [(cls, wider) for cls in kinds for wider in self._paired_with(cls, family)]:
                partners = {term: None for cls, wider in paired for term in associations.partners(cls, wider, family)}
                cls, wider = paired[0]
                is_firm = associations.pairing_by_name(wider, family) > _MOST
                return Agreement([*partners], cls, is_firm)
        return None

    def _find_may_depend(self, family: Term) -> bool:
        members = len(self.taxonomy.descendants(family)) + len(self.hints.individuals.get(family, ())) - 1
        return members > 1 and not (self.evidence.sorts.of(family).is_agent or self.evidence.stand_ins.is_wide(family))

    def _find_paired_with(self, cls: Term, family: Term) -> list[Term]:
        """Those of a class and its parents whose kinds are named like the kinds of another class."""
        above, pairing = self.taxonomy.ancestors, self.associations.pairing_by_name
        wider = () if family in above(cls) else (cls, *self.taxonomy.parents.get(cls, ()))
        return [kind for kind in wider if kind not in above(family) and pairing(kind, family) >= _SOME]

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
                if other not in seen and self.is_own(other)
            )
            ring = list(islice(dict.fromkeys(near), _NEIGHBOURS))
            seen.update(ring)
            yield ring
            ring = [other for other in ring if not self.sort(other).is_shared]

    def is_about_something_else(self, value: Term, node: Term) -> bool:
        """Whether what a value is already linked to calls for another kind of node than this one."""
        for cls in () if self.sort(value).is_shared else self.types(node):
            for parent in self.taxonomy.parents.get(cls, ()):
                agreement = self.agreement(value, parent)
                if agreement and not any(kind in agreement.members for kind in self.taxonomy.ancestors(cls)):
                    return True
        return False

    def in_common(self, node: Term, step: Step, family: Term) -> list[Term]:
        """The members of a class that a node's neighbours lead to, where it should lead to the same.

        A measurement is of the thing whose property it measures, and an event is in the town of its venue.
        """
        working, sort, types = self.working, self.evidence.sorts.of(family), self.types(node)
        is_own_choice = sort in (Sort.PERSON, Sort.EVENT, Sort.CODE) or self.sort(node).is_agent
        if is_own_choice or family in working.shown[node] or self.solver.orders.is_part(step):
            return []
        found: list[Term] = []
        for other in next(self._rings(node)):
            if self.types(other) == types or self.sort(other) in (Sort.CODE, Sort.PERSON):
                continue
            alike = working.values(other, step) if sort.is_shared else ()
            if not alike and (self.refers(step) or sort == Sort.PLACE):
                alike = [value for value in self.near(other) if family in working.shown[value]]
            found += alike if len(alike) == 1 else ()
        return [value for value in found if value != node and self.is_own(value)]

    def kind_of_code(self, node: Term, step: Step, family: Term) -> str:
        """What to call a well-known code so that it suits a node, if that narrows the choice: "temperature unit"."""
        hints = self.hints
        if hints.individuals.get(family) or self.evidence.sorts.of(family) != Sort.CODE:
            return ""
        usual = self._addresses(family, "")
        near = (cls for other in (node, *next(self._rings(node))) for cls in self.types(other))
        topics = (self.evidence.heuristics.noun(step), *(hints.meanings.class_names((cls,))[0] for cls in near))
        head = hints.name(family).partition(" of ")[0]
        nouns = (f"{topic.removesuffix(head).strip()} {head}" for topic in topics)
        return next((noun for noun in nouns if self._addresses(family, noun) not in ([], usual)), "")

    def clashes(self, node: Term, address: Term) -> bool:
        """Whether a well-known code contradicts one that a node has, as the file type JSON does the media type CSV."""
        return any(codes_clash(other, address) for other in self.near(node))

    def ranks_the_unordered(self, node: Term, individual: Term) -> bool:
        """Whether a node would have an operator such as "greater than", and only terms that are no number or date."""
        given = (individual, *(other for other in self.near(node) if self.working.is_given(other)))
        terms = [term for term in given if not self._is_ranking(term)]
        return 0 < len(terms) < len(given) and not any(map(self.hints.meanings.is_ordered, terms))

    def _find_is_ranking(self, term: Term) -> bool:
        return any(
            _RANKING.fullmatch(name.lower()) for name in (self.hints.name(term), self.hints.ontology.label(term))
        )

    def misfit(self, node: Term, classes: Sequence[Term]) -> int:
        """How badly some further classes would suit a node: 0 for subclasses, and most for those of another sort."""
        types, sort, sorts = self.types(node), self.sort(node), self.evidence.sorts
        if all(kind in self.taxonomy.ancestors(cls) for cls in classes for kind in types):
            return 0
        return 1 if all(sorts.of(cls) == sort for cls in classes) else 2

    def acts_as_person(self, node: Term) -> bool:
        """Whether a node that is only said to be an agent has a link whose definition speaks of a person."""
        steps = (
            step for step, values in self.working.links[node].items() if values and step.predicate != TYPE.predicate
        )
        terms = (*(step.predicate for step in steps), *(cls for other in self.near(node) for cls in self.types(other)))
        is_open = self.sort(node) == Sort.AGENT and all(may_be_person(self.hints.name(c)) for c in self.types(node))
        return is_open and any(map(self.associations.speaks_of_person, terms))
