"""Give each node the optional links that there is most reason for, and the optional values that can be believable."""

import math
from collections import Counter
from collections.abc import Sequence

from ...rdf.paths import Step
from ...rdf.terms import Term
from ..values.date_order import DateName, is_death
from .class_sorts import Sort
from .optional_properties import OptionalProperties
from .range_heuristics import Role

_TELLING = ("name", "title", "description", "definition", "pref label", "preferred label")
_QUOTAS = {"balanced": (2, 8), "rich": (4, 12), "large": (1, 4)}  # links and attributes for one node
_PAIRS = (("latitude", "longitude"), ("lat", "long"), ("min", "max"), ("lower", "upper"), ("start", "end"), ("x", "y"))
_COMPANIONS = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_PLANNED_ATTRIBUTES = 12
_FIRST = 20  # what is taken off the cost of a property that comes before all others
_FEW_PROPERTIES = 100
_MOST_MISSES = 12


class Enricher:
    def __init__(self, optionals: OptionalProperties, richness: str, nodes_per_property: int) -> None:
        self.optionals, self.working, self.hints = optionals, optionals.working, optionals.hints
        self.evidence, self.targets, self.orders = optionals.evidence, optionals.targets, optionals.solver.orders
        self.planned = optionals.targets.planned
        is_large = optionals.is_large_vocabulary
        self.most_links, self.most_attributes = _QUOTAS["large" if is_large else richness]
        self.nodes_per_property = nodes_per_property
        self.spread = Counter(step for node in self.working.own_nodes() for step in optionals.of(node))
        self.telling = [step for step in optionals.anywhere if self.hints.name(step.predicate) in _TELLING]
        # A vocabulary with many properties shows enough of them without nodes that are there only to be linked to.
        self.is_small = richness == "rich" or len(self.spread) < _FEW_PROPERTIES
        self._made: Counter[Term] = Counter()
        self._misses: Counter[Step] = Counter()  # the nodes that could not have an attribute that none has
        self._is_link: dict[tuple[object, Step], bool] = {}

    def enrich(self) -> None:
        """The nodes that one round makes get their turn in the next, and the last round makes none."""
        done = 0
        for grow in (True, True, False) if self.is_small else (True, False):
            nodes = self.working.own_nodes()[done:]
            done += len(nodes)
            links = {
                node: [s for s in self.optionals.likely_links(node) if self._leads_to_node(node, s)] for node in nodes
            }
            # Parts come first, so that other links can keep within one whole.
            first = {node: self._part_steps(node, links[node]) for node in nodes}
            for node in nodes:
                self._add_links(node, first[node], grow)
            for node in nodes:
                self._add_attributes(
                    node, [step for step in self.optionals.of(node) if not self._leads_to_node(node, step)]
                )
                self._add_links(node, [step for step in links[node] if step not in first[node]], grow)

    def _part_steps(self, node: Term, steps: Sequence[Step]) -> list[Step]:
        """The steps to a node's parts. It has one whole, so a step to a peer goes before one to something larger."""
        upward = [step for step in steps if self.orders.is_part(step.reversed())]
        nearer = [step for step in upward if self._leads_to_peer(node, step)]
        return [step for step in steps if self.orders.is_part(step) or (step in nearer and nearer != upward)]

    def _leads_to_node(self, node: Term, step: Step) -> bool:
        key = tuple(self.working.on_step[node].get(step, ())), step
        if key not in self._is_link:
            self._is_link[key] = bool(self.optionals.roles(node, step))
        return self._is_link[key]

    def _uses(self, step: Step) -> int:
        return len(self.working.uses[step.predicate])

    def _is_open(self, node: Term, step: Step) -> bool:
        return not (self.working.values(node, step) or self.optionals.demands.full(node, step))

    def _cost(self, step: Step) -> float:
        """Unused and specific properties first."""
        return (
            min(self._uses(step), 12) / 3
            + math.log1p(self.spread[step]) / 2
            + (2 if step.inverse else 0)
            - (_FIRST if self.hints.name(step.predicate) in _TELLING else 0)
            + self.optionals.solver.rng.random()
        )

    def _add_attributes(self, node: Term, steps: Sequence[Step]) -> None:
        types, before, is_planned = self.targets.types(node), len(self.working.for_model), node in self.planned
        room = max(self.most_attributes, _PLANNED_ATTRIBUTES) if is_planned else self.most_attributes
        steps = [*steps, *(step for step in self.telling if not self._leads_to_node(node, step))]
        for step in sorted((step for step in steps if self._misses[step] < _MOST_MISSES), key=self._cost):
            suits = step in self.telling or all(self.evidence.suits_subject(cls, step) for cls in types)
            if suits and self._is_open(node, step) and not self._is_shown_enough(step):
                if not self.optionals.use(node, step):
                    room -= 1
                    for other in self._companions(step, steps):
                        if self._is_open(node, other):
                            self.optionals.use(node, other)
                elif not self._uses(step):
                    self._misses[step] += 1
            # Each value that is left to a model costs tokens.
            if room <= 0 or (not is_planned and len(self.working.for_model) - before >= self.most_links):
                return

    def _is_shown_enough(self, step: Step) -> bool:
        """One date of death shows the property. The other nodes are alive."""
        return bool(self._uses(step)) and is_death(DateName(self.hints.meanings.link_name(step.predicate)))

    def _companions(self, step: Step, steps: Sequence[Step]) -> list[Step]:
        """The attributes that are only of use with this one, as a longitude is with a latitude."""
        words = self.hints.name(step.predicate).split()
        wanted = [_COMPANIONS.get(word, word) for word in words]
        return (
            [other for other in steps if self.hints.name(other.predicate).split() == wanted] if wanted != words else []
        )

    def _add_links(self, node: Term, steps: Sequence[Step], grow: bool) -> None:
        """A link that belongs to what the node is comes first, and may exceed the quota."""
        optionals, types, evidence = self.optionals, self.targets.types(node), self.evidence

        def is_essential(step: Step) -> bool:
            is_early = self._uses(step) < self.nodes_per_property
            return any(evidence.is_essential(cls, step) or (is_early and evidence.is_main(cls, step)) for cls in types)

        essential = set(filter(is_essential, steps))
        distances = {step: min((evidence.distance(cls, step) for cls in types), default=0) for step in steps}
        for step in sorted(steps, key=lambda s: self._cost(s) + distances[s] - (_FIRST if s in essential else 0)):
            if self._made[node] >= self.most_links * (2 if step in essential else 1):
                return
            limit = self.nodes_per_property * (3 if step in essential and self.is_small else 1)
            # The less sure a link is, the fewer there are of it.
            is_unsure = distances[step] >= 1 and not (self.targets.sort(node).is_agent or optionals.solver.is_counted)
            if (is_unsure and step not in essential and self._uses(step) >= limit) or not self._is_worth(node, step):
                continue
            may_grow = grow and self._uses(step) < (limit if self.is_small or optionals.solver.is_counted else 1)
            if self._leads_to_peer(node, step):
                # A new peer would want a peer of its own, and such links say the least.
                may_grow = may_grow and self.is_small and not self._uses(step)
                if self._uses(step) >= self.nodes_per_property - 1:
                    continue
            if not optionals.use(node, step, may_grow):
                self._made[node] += 1

    def _is_worth(self, node: Term, step: Step) -> bool:
        optionals = self.optionals
        if not self._is_open(node, step):
            return False
        roles = [role for _, role in optionals.roles(node, step)]
        if node in self.planned and not all(self._describes(step, role) for role in roles):
            return False  # the plan has said what it is linked to
        if self.targets.sort(node) in (Sort.CODE, Sort.TIME):
            # What a code or a time applies to is said of that thing.
            ends = (self.evidence.sorts.of(cls) for role in roles for cls in role.classes)
            if self.working.nodes[node].noun or Sort.CODE not in ends:
                return False
        if not optionals.reason(node, step).supports or optionals.has_finer(node, step):
            return False
        return not optionals.selector.nodes.objections.is_settled_nearby(node, step)

    def _describes(self, step: Step, role: Role) -> bool:
        """Whether a link only describes its subject, as an address or a status does."""
        heuristics = self.optionals.heuristics
        is_listed = any(map(heuristics.is_code_list, role.classes))
        return is_listed or (not role.noun and not role.peer and heuristics.is_personal_value(step, role))

    def _leads_to_peer(self, node: Term, step: Step) -> bool:
        types = self.targets.types(node)
        listed = [target for cls in types for target in self.evidence.targets(cls, step)]
        return all(target in types for target in listed) if listed else self.optionals.heuristics.joins_peers(step)
