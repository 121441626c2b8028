"""Join components into one scenario, with links that there is evidence for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import filterfalse, islice
from typing import NamedTuple, TypeVar

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term
from ...rdf.traversal import reachable
from ..given.seeding import with_given_joined
from ..inheritance import inherited_shapes
from .every_property import Instantiate
from .optional_properties import OptionalProperties
from .range_heuristics import Role
from .value_options import Need
from .value_request import ValueRequest

Item = TypeVar("Item")
_LOOKED_AT = 8
_TRIED = 25
_MOST_BRIDGES = 6
_MOST_REQUIRED = 6  # values of a node that is made only to link to another


class Way(NamedTuple):
    """A step that leads to an instance of one class, or to one individual."""

    step: Step
    need: Need
    role: Role
    target: Term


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
    role: Role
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
        self.bridges = 0  # how many more nodes may be made only to join two parts
        self._ways: dict[object, list[Way]] = {}

    @cached_property
    def pointers(self) -> dict[Term, list[Pointer]]:
        """For each class or individual, the steps that there is evidence for leading to it."""
        pointers: dict[Term, list[Pointer]] = defaultdict(list)
        alike: dict[object, list[Term]] = defaultdict(list)
        for node in self.working.own_nodes():
            alike[tuple(self.working.values(node, TYPE)) or self.working.nodes[node].noun].append(node)
        hosts: dict[Way, list[Term]] = defaultdict(list)
        for nodes in alike.values():
            for way in self.ways_from(nodes[0]):
                hosts[way] += nodes
        for (step, need, role, target), nodes in hosts.items():
            pointers[target].append(Pointer(nodes, step, need, role))
        return pointers

    def ways_from(self, node: Term) -> list[Way]:
        """The links that there is evidence for, from a node or from any other of its classes."""
        key = self.optionals.targets.types(node) or node
        if key not in self._ways:
            self._ways[key] = list(self._find_ways(node))
        return self._ways[key]

    def _find_ways(self, node: Term) -> Iterator[Way]:
        optionals, targets = self.optionals, self.optionals.targets
        for step in optionals.likely_links(node):
            for need, role in optionals.roles(node, step):
                supported = targets.supported(targets.types(node), step, role.classes[0]) if role.classes else ()
                if supported and not optionals.has_finer(node, step):
                    yield from (Way(step, need, role, target) for target in supported)

    def some(self, items: Sequence[Item], number: int = _LOOKED_AT) -> list[Item]:
        return self.solver.rng.sample(items, min(len(items), number))

    def point_at(self, individual: Term, cls: Term) -> bool:
        """Bring one of the input's individuals into the data."""
        kinds = (individual, *self.solver.contract.taxonomy.ancestors(cls))
        pointers = [p for kind in kinds for p in self.pointers.get(kind, ())]
        for hosts, step, need, role in pointers[:_TRIED]:
            free = (host for host in self.some(hosts) if self.optionals.suits(host, step, role, individual))
            if any(self.optionals.join(host, step, need, individual) for host in free):
                return True
        return any(self.through_new_host(p, individual, lambda _: True) for p in pointers[:_LOOKED_AT])

    def connect(self) -> None:
        """Direct links first, then ones through a new node. Parts that no sensible link joins stay apart."""
        working, directly = self.working, self.directly
        self.bridges = 0 if self.optionals.targets.planned else _MOST_BRIDGES
        for join in (directly, directly, self.by_bridge, directly):
            everyone = working.own_nodes()
            groups = connected_groups(everyone, lambda n: filterfalse(working.is_given, working.neighbours(n)))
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
        suits, join = self.optionals.suits, self.optionals.join
        for _, other, (node, step, need, role, value) in ranked[:_TRIED]:
            if suits(node, step, role, value) and join(node, step, need, value):
                return other
        return None

    def possible(self, link: PossibleLink) -> Iterator[tuple[float, PossibleLink]]:
        """The link with its cost, if there is evidence for it."""
        node, step, _, role, value = link
        targets = self.optionals.targets
        supported = targets.supported(targets.types(node), step, role.classes[0])
        reason = next((supported[cls] for cls in targets.types(value) if cls in supported), None)
        if reason and self.fits(step, role, value):
            uses = min(len(self.working.uses[step.predicate]), 10)
            yield reason.cost / 2 + uses / 5, link

    def fits(self, step: Step, role: Role, value: Term) -> bool:
        working = self.working
        is_personal = self.heuristics.is_personal_value(step, role)
        if is_personal and any(owners for back, owners in working.links[value].items() if back.inverse):
            return False
        # What was made as one property's code is no use to another, nor is a plain instance of its class.
        return role.noun == working.nodes[value].noun and all(cls in working.shown[value] for cls in role.classes)

    def links_from(self, nodes: Sequence[Term]) -> Iterator[tuple[float, PossibleLink]]:
        for node in nodes:
            ways = [way for way in self.ways_from(node) if self.working.pools.get(way.target)]
            for step, need, role, target in self.some(ways, _TRIED):
                for value in self.some(self.working.pools[target], _LOOKED_AT // 2):
                    yield from self.possible(PossibleLink(node, step, need, role, value))

    def pointers_to(self, node: Term) -> list[Pointer]:
        pointers = (p for cls in self.optionals.targets.types(node) for p in self.pointers.get(cls, ()))
        return list(islice((p for p in pointers if self.fits(p.step, p.role, node)), _TRIED))

    def links_to(self, nodes: Sequence[Term]) -> Iterator[tuple[float, PossibleLink]]:
        for node in nodes:
            for hosts, step, need, role in self.pointers_to(node):
                for host in self.some(hosts):
                    yield from self.possible(PossibleLink(host, step, need, role, node))

    def by_bridge(self, nodes: Sequence[Term], distance: Callable[[Term], float | None]) -> Term | None:
        """Add a node that can point at the component and can itself be joined to the rest."""
        reached: list[Term] = []
        if self.bridges <= 0:
            return None

        def joins(host: Term) -> bool:
            other = next((n for n in self.working.neighbours(host) if distance(n) is not None), None)
            reached[:] = filter(None, [other or self.directly([host], distance)])
            return bool(reached)

        pairs = [(pointer, node) for node in nodes for pointer in self.pointers_to(node)[:3]]
        return reached[0] if any(self.through_new_host(*pair, joins) for pair in pairs[:_LOOKED_AT]) else None

    def through_new_host(self, pointer: Pointer, value: Term, accept: Callable[[Term], bool]) -> bool:
        step, need, role = pointer.step, pointer.need, pointer.role
        hosts = (h for h in self.some(pointer.hosts) if self.optionals.targets.reason_for(h, step, value).supports)
        classes = next((tuple(self.working.values(host, TYPE)) for host in hosts), ())

        def build() -> None:
            made: list[Term] = []

            def start() -> None:
                made.append(self.instantiate(classes, step))
                if not self.optionals.suits(made[0], step, role, value):
                    raise self.solver.clash("there is no reason for the link")
                self.optionals.selector.place(ValueRequest(made[0], step, added=True), need, value)

            if clash := self.solver.attempt(start):
                raise clash
            if not accept(made[0]):
                raise self.solver.clash("nothing links to it")

        shapes = (shape for cls in classes for shape in inherited_shapes(self.solver.contract, cls))
        if not classes or sum(prop.floor for shape in shapes for prop in shape.properties) > _MOST_REQUIRED:
            return False
        self.bridges -= 1
        return not self.optionals.attempt_optional(build)


def _distance(home: dict[Term, list[Term]], own: list[Term], main: list[Term], node: Term) -> float | None:
    """How much less a link to this node is worth than one to the main component; None if it joins nothing."""
    group = home.get(node)
    return None if group is None or group is own else 0 if group is main else 1.5
