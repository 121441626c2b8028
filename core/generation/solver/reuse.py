"""Rank the nodes and individuals that exist as values for a link."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ...shapes.model import Shape
from .evaluate import Evaluation, term_fits
from .link_targets import Preference, TargetChooser
from .range_heuristics import Role
from .value_options import Need

SAMPLE = 24  # candidates looked at, so that a large pool costs no more than a small one
_FEW = 8
_LONG_LIST, _PER_QUALIFIER = 10, 3  # members, and the cost of each word that narrows a member's name
_ROOM, _ROOM_PER_INSTANCE = 1500, 4  # nodes, and more for each instance that a count asks for


class Reuse:
    def __init__(self, targets: TargetChooser) -> None:
        self.solver = solver = targets.solver
        self.targets, self.heuristics = targets, targets.heuristics
        self.working, self.hints, self.taxonomy = solver.working, solver.hints, solver.contract.taxonomy
        self._room = _ROOM + _ROOM_PER_INSTANCE * sum(solver.caps.values())

    @property
    def is_large(self) -> bool:
        """A large scenario makes no node for the sake of variety, and spends less on each choice."""
        return len(self.working.nodes) >= self._room

    def sample(self, pool: Sequence[Term], taken: Collection[Term] = ()) -> list[Term]:
        """Some of a pool at random, without those that are taken."""
        size = _FEW if self.is_large else SAMPLE
        if len(taken) > size // 2:
            pool = [value for value in pool if value not in taken]
        return [value for value in self.solver.rng.sample(pool, min(len(pool), size)) if value not in taken]

    def candidates(
        self,
        node: Term,
        step: Step,
        need: Need,
        role: Role,
        extra: Sequence[Shape],
        taken: Collection[Term],
        liked: Preference | None,
    ) -> list[Term]:
        """Those that already are what the role asks for, the best first."""
        working, rng = self.working, self.solver.rng

        def fits(value: Term) -> bool:
            typed = value not in working.nodes or all(cls in working.classes(value) for cls in role.classes)
            return value not in taken and typed and all(term_fits(value, part) for part in need.parts)

        named = () if role.noun else (liked and liked.singled_out) or ()
        pool = [value for term in islice(named, _FEW) for value in self._standing_for(term, taken)]
        common = self.targets.around.in_common(node, step, role.classes[0]) if liked and not role.noun else []
        pool += common + self._pool(
            node, step, need, replace(role, noun=liked.noun) if liked and liked.noun else role, taken
        )
        chains = {value: self.chain(value, step) for value in pool if fits(value)}
        near = set(islice(working.neighbours(node), 200))
        listed = any(self.heuristics.is_code_list(cls) for cls in role.classes)
        evaluation = Evaluation(working)

        def cost(value: Term) -> float:
            given = value not in working.nodes or working.is_given(value)
            return (
                (0 if given == listed else 3)
                + (4 if value in near else -10 if value in common else 0)
                - (math.log1p(self.targets.associations.usualness(value)) if given and listed else 0)
                + (self._speciality(value, role) if given and listed else 0)
                + (0 if given or all(evaluation.plainly_meets(value, part) for part in extra) else 20)
                + (self.targets.reason_for(node, step, value).cost if liked else 0)
                + min(len(working.values(value, step.reversed())), 6)
                + 2 * len(chains[value])
                + rng.random()
            )

        return sorted(chains, key=cost)

    def _speciality(self, member: Term, role: Role) -> float:
        """What counts against a member of a long list that has a special meaning: "next policy", beside "print"."""
        is_long = any(len(self.hints.individuals.get(cls, ())) > _LONG_LIST for cls in role.classes)
        return _PER_QUALIFIER * self.targets.associations.qualifier_count(member) if is_long else 0

    def _standing_for(self, term: Term, taken: Collection[Term]) -> list[Term]:
        """Some instances of a class, or an individual itself."""
        if term not in self.targets.associations.classes:
            return [term]
        plain = [node for node in self.sample(self.working.pools[term], taken) if not self.working.nodes[node].noun]
        return plain + self.sample(self.hints.individuals.get(term, []), taken)

    def _pool(self, node: Term, step: Step, need: Need, role: Role, taken: Collection[Term]) -> list[Term]:
        working = self.working
        if role.noun:
            # One property may mean different things to different classes, as dct:type does.
            alike = set(working.values(node, TYPE))
            used = [
                t
                for t in working.uses[step.predicate][-SAMPLE - len(taken) :]
                if not alike or step.inverse or alike & set(working.values(t[0], TYPE))
            ]
            pool = [end for s, _, o in used if (end := s if step.inverse else o) in working.nodes]
            shaped = () if role.classes else need.parts
            return pool + [other for part in shaped for other in self.sample(working.pools.get(part, ()), taken)]
        pool = self.sample(min((working.pools[cls] for cls in role.classes), key=len), taken)
        # What was made as one property's code is no use to another, unless the counts leave no choice.
        pool = [other for other in pool if self.solver.is_counted or not working.nodes[other].noun]
        listed = min(role.classes, key=lambda cls: len(self.hints.individuals.get(cls, ())))
        usual = [member for member in self.targets.associations.usual_members(listed) if member not in taken]
        return pool + usual + self.sample(self.hints.individuals.get(listed, []), taken)

    def chain(self, value: Term, step: Step, most: int = SAMPLE) -> Collection[Term]:
        """A node and those that it reaches by repeating a step, as far as is worth looking."""
        reached, waiting = {value: None}, [value]
        if step.reversed() in self.solver.contract.roles.implied(step):
            return reached
        links = self.working.links
        for current in waiting:
            for end in links[current].get(step, ()):
                if len(reached) == most:
                    return reached
                if end not in reached:
                    reached[end] = None
                    waiting.append(end)
        return reached
