"""Join components into one scenario, with links that the vocabulary allows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ...rdf.traversal import reachable
from ..given.seeding import with_given_joined
from .optional_properties import OptionalProperties
from .range_heuristics import Role
from .richness import Instantiate
from .value_options import Need

_LOOKED_AT = 8
_TRIED = 25


class Pointer(NamedTuple):
    """A step that leads from any of these hosts to a node in this role."""

    hosts: list[Term]
    step: Step
    need: Need
    role: Role


class PossibleLink(NamedTuple):
    node: Term
    step: Step
    need: Need
    value: Term


def connected_groups(nodes: Iterable[Term], neighbours: Callable[[Term], Iterable[Term]]) -> list[list[Term]]:
    """The connected component of each node, the largest first."""
    seen: set[Term] = set()
    groups = []
    for start in nodes:
        if start not in seen:
            groups.append(reachable([start], neighbours))
            seen.update(groups[-1])
    return sorted(groups, key=len, reverse=True)


class Connector:
    def __init__(self, optionals: OptionalProperties, instantiate: Instantiate) -> None:
        self.optionals, self.instantiate = optionals, instantiate
        self.working, self.solver, self.heuristics = optionals.working, optionals.solver, optionals.heuristics
        self.sharing = False  # whether something personal, such as an address, may get a second owner
        self.everyone: list[Term] = []  # the nodes that there were when the current round of joining began
        self.pointers: dict[Term, list[Pointer]] = defaultdict(list)
        alike: dict[object, list[Term]] = defaultdict(list)
        for node in self.working.own_nodes():
            alike[tuple(self.working.values(node, TYPE)) or self.working.nodes[node].noun].append(node)
        hosts: dict[tuple[Step, Need], list[Term]] = defaultdict(list)
        for nodes in alike.values():
            for step in optionals.of(nodes[0]):
                for need in optionals.demands.needs(nodes[0], step):
                    hosts[step, need] += nodes
        for (step, need), nodes in hosts.items():
            for role in self.heuristics.roles(step, need):
                if role.classes:
                    self.pointers[role.classes[0]].append(Pointer(nodes, step, need, role))

    def some(self, items: Sequence[Term], number: int = _LOOKED_AT) -> list[Term]:
        return self.solver.rng.sample(items, min(len(items), number))

    def point_at(self, individual: Term, cls: Term) -> bool:
        """Bring one of the input's individuals into the data."""
        pointers = [p for kind in self.solver.contract.taxonomy.ancestors(cls) for p in self.pointers.get(kind, ())]
        for hosts, step, need, _ in pointers[:_TRIED]:
            if any(self.optionals.join(host, step, need, individual) for host in self.some(hosts)):
                return True
        return any(self.through_new_host(p, individual, lambda _: True) for p in pointers[:_LOOKED_AT])

    def connect(self) -> None:
        """Specific links first, then ones through a new node, and vague ones as a last resort."""
        working, directly, vaguely = self.working, self.directly, self.vaguely
        for join in (directly, directly, self.by_bridge, directly, vaguely, directly, vaguely):
            self.sharing |= join == self.vaguely
            self.everyone = working.own_nodes()
            groups = connected_groups(self.everyone, lambda n: filterfalse(working.is_given, working.neighbours(n)))
            groups = with_given_joined(groups, self.solver.given_nodes)
            home = {node: group for group in groups for node in group}
            for group in groups[1:]:
                if group and (other := join(self.some(group), partial(_distance, home, group, groups[0]))):
                    target = home[other]
                    home.update(dict.fromkeys(group, target))
                    target += group
                    group.clear()

    def directly(self, nodes: Sequence[Term], distance: Callable[[Term], float | None]) -> Term | None:
        return self.first_link([*self.links_from(nodes), *self.links_to(nodes)], nodes, distance)

    def first_link(
        self, links: list[tuple[float, PossibleLink]], nodes: Sequence[Term], distance: Callable[[Term], float | None]
    ) -> Term | None:
        """Make the cheapest link that works, and return the node at its far end."""
        ranked = []
        for cost, link in links:
            other = link.value if link.node in nodes else link.node
            if (far := distance(other)) is not None and not self.optionals.demands.full(link.node, link.step):
                crowd = len(self.working.values(link.node, link.step)) + len(
                    self.working.values(link.value, link.step.reversed())
                )
                ranked.append((cost + far + min(crowd, 6) / 2 + self.solver.rng.random(), other, link))
        ranked.sort(key=lambda entry: entry[0])
        return next((other for _, other, link in ranked[:_TRIED] if self.optionals.join(*link)), None)

    def cost(self, step: Step, role: Role, value: Term) -> float:
        """A link reads best when its range is close to the value's own class."""
        taxonomy = self.solver.contract.taxonomy
        types = self.working.values(value, TYPE)
        affinity = max((self.heuristics.affinity(cls, step.predicate) for cls in types), default=0)
        width = min(len(taxonomy.descendants(role.classes[0])), 200) ** 0.5 / 2
        heuristics = self.heuristics
        general = (3 if heuristics.is_general(step) else 0) + (3 if heuristics.is_vague(role) else 0)
        story = 6 if value in self.optionals.selector.planned and heuristics.joins_peers(step) else 0
        uses = min(len(self.working.uses[step.predicate]), 10)
        return story + width + general - affinity + (3 if role.noun else 0) + uses / 5

    def fits(self, role: Role, value: Term) -> bool:
        links = self.working.links[value]
        owned = self.heuristics.is_personal(role) and any(v for step, v in links.items() if step.inverse)
        return (self.sharing or not owned) and all(cls in self.working.shown[value] for cls in role.classes)

    def links_from(self, nodes: Sequence[Term]) -> Iterator[tuple[float, PossibleLink]]:
        for node in nodes:
            for step in self.optionals.of(node):
                for need, role in self.optionals.roles(node, step):
                    for value in self.some(self.working.pools[role.classes[0]], 4) if role.classes else ():
                        if self.fits(role, value):
                            yield self.cost(step, role, value), PossibleLink(node, step, need, value)

    def pointers_to(self, node: Term) -> list[Pointer]:
        pointers = (
            p for cls in self.working.shown[node] for p in self.pointers.get(cls, ()) if self.fits(p.role, node)
        )
        return sorted(pointers, key=lambda pointer: self.cost(pointer.step, pointer.role, node))

    def links_to(self, nodes: Sequence[Term]) -> Iterator[tuple[float, PossibleLink]]:
        for node in nodes:
            for hosts, step, need, role in self.pointers_to(node)[:_TRIED]:
                cost = self.cost(step, role, node)
                yield from ((cost, PossibleLink(host, step, need, node)) for host in self.some(hosts))

    def by_bridge(self, nodes: Sequence[Term], distance: Callable[[Term], float | None]) -> Term | None:
        """Add a node that can point at the component and can itself be joined to the rest."""
        reached: list[Term] = []

        def joins(host: Term) -> bool:
            other = next((n for n in self.working.neighbours(host) if distance(n) is not None), None)
            reached[:] = filter(None, [other or self.directly([host], distance)])
            return bool(reached)

        pairs = [(pointer, node) for node in nodes for pointer in self.pointers_to(node)[:3]]
        return reached[0] if any(self.through_new_host(*pair, joins) for pair in pairs[:_LOOKED_AT]) else None

    def through_new_host(self, pointer: Pointer, value: Term, accept: Callable[[Term], bool]) -> bool:
        classes = tuple(self.working.values(self.solver.rng.choice(pointer.hosts), TYPE))

        def build() -> None:
            made: list[Term] = []

            def start() -> None:
                made.append(self.instantiate(classes, pointer.step))
                self.solver.link(made[0], pointer.step, value)

            if clash := self.solver.attempt(start):
                raise clash
            if not accept(made[0]):
                raise self.solver.clash("nothing links to it")

        return bool(classes) and not self.optionals.attempt_optional(build)

    def vaguely(self, nodes: Sequence[Term], distance: Callable[[Term], float | None]) -> Term | None:
        """Use properties that have no domain, and those that relate any two things."""
        everyone, links = self.everyone, []
        for node in nodes:
            for step in (*self.optionals.of(node), *self.optionals.anywhere):
                for need, role in self.optionals.roles(node, step):
                    if role.classes and step in self.optionals.anywhere:
                        values = [v for v in self.some(self.working.pools[role.classes[0]]) if self.fits(role, v)]
                        links += [(self.cost(step, role, v), PossibleLink(node, step, need, v)) for v in values]
                        links += [
                            (3, PossibleLink(v, step, need, node)) for v in self.some(everyone) if self.fits(role, node)
                        ]
                    elif role.peer:
                        kin = [v for cls in self.working.shown[node] for v in self.some(self.working.pools[cls], 3)]
                        links += [(2, PossibleLink(node, step, need, v)) for v in kin]
                        links += [(8, PossibleLink(node, step, need, v)) for v in self.some(everyone)]
        return self.first_link(links, nodes, distance)


def _distance(home: dict[Term, list[Term]], own: list[Term], main: list[Term], node: Term) -> float | None:
    """How much less a link to this node is worth than one to the main component; None if it joins nothing."""
    group = home.get(node)
    return None if group is None or group is own else 0 if group is main else 1.5
