"""Add what is optional: `balanced` gives each node some links and attributes, `rich` uses every property."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import partial

from ...rdf.paths import TYPE, Step, steps_in
from ...rdf.terms import Term
from ...shapes.model import Property, Qualified, Shape, conjuncts
from .clash import Clash
from .optional_properties import OptionalProperties
from .range_heuristics import Role
from .value_selection import ValueRequest

_TELLING = ("name", "title", "description", "definition", "pref label", "preferred label")
_QUOTAS = {"balanced": (2, 5), "rich": (4, 10)}  # links and attributes for one node
HOSTS_TRIED = 6

# Makes an instance of these classes.
Instantiate = Callable[[tuple[Term, ...], Step], Term]


def enrich(optionals: OptionalProperties, richness: str, new_nodes_per_property: int) -> None:
    working, hints, rng = optionals.working, optionals.hints, optionals.solver.rng
    heuristics = optionals.heuristics
    first = working.own_nodes()
    spread = Counter(step for node in first for step in optionals.of(node))
    telling = [step for step in optionals.anywhere if hints.name(step.predicate) in _TELLING]

    def cost(step: Step) -> float:
        """Unused and specific properties first; one that has subproperties says less than they do."""
        return (
            min(len(working.uses[step.predicate]), 12) / 3
            + math.log1p(spread[step]) / 2
            + (3 if heuristics.is_general(step) else 0)
            + (2 if step.inverse else 0)
            - (20 if hints.name(step.predicate) in _TELLING else 0)
            + rng.random()
        )

    def describes(role: Role) -> bool:
        return bool(role.noun) or heuristics.is_personal(role) or any(map(heuristics.is_code_list, role.classes))

    def says_nothing(node: Term, step: Step) -> bool:
        """A link to a node that has neither a class nor a shape."""
        return not any(role.classes or need.described for need, role in optionals.roles(node, step))

    def add_properties(node: Term, grow: bool) -> None:
        links, attributes = _QUOTAS[richness]
        planned = node in optionals.selector.planned
        for step in sorted((*optionals.of(node), *telling), key=cost):
            if not (links or attributes):
                return
            if working.values(node, step) or optionals.demands.full(node, step):
                continue
            roles = [role for _, role in optionals.roles(node, step)]
            if not roles:
                if attributes and not optionals.use(node, step):
                    attributes -= 1
            elif planned and not all(map(describes, roles)):
                continue  # the plan has said what it is linked to
            elif links and not (
                heuristics.is_general(step) or heuristics.is_vague(roles[0]) or says_nothing(node, step)
            ):
                links -= not optionals.use(
                    node, step, grow and len(working.uses[step.predicate]) < new_nodes_per_property
                )

    done = 0
    for grow in (True, True, False):
        nodes = working.own_nodes()
        for node in nodes[done:]:
            add_properties(node, grow)
        done = len(nodes)


def exhaust(optionals: OptionalProperties, properties: Collection[Term], instantiate: Instantiate) -> dict[Term, Clash]:
    """Use each property that is still unused, and say why for those that cannot be."""
    working, solver = optionals.working, optionals.solver
    clashes: dict[Term, Clash] = {}
    hosts: dict[Step, list[Term]] = defaultdict(list)
    tried: Counter[object] = Counter()
    seen = 0
    # A property may only apply to a kind of node that using another property brings in.
    while seen < len(nodes := working.own_nodes()):
        for node in nodes[seen:]:
            _take_other_branches(optionals, node, tried)
            for step in optionals.of(node):
                hosts[step].append(node)
        seen = len(nodes)
        for predicate in sorted(properties):
            for step in (Step(predicate), Step(predicate, True)):
                if working.uses[predicate] or not (hosts[step] or step in optionals.domains):
                    continue
                chosen = solver.rng.sample(hosts[step], min(len(hosts[step]), HOSTS_TRIED))
                if clash := use_somewhere(optionals, step, chosen, instantiate):
                    clashes[predicate] = clash
    return clashes


def use_somewhere(
    optionals: OptionalProperties, step: Step, hosts: list[Term], instantiate: Instantiate
) -> Clash | None:
    """Use a property on one of these nodes, or on a new one."""
    working = optionals.working
    if step in optionals.anywhere or (
        not hosts and optionals.solver.contract.from_owl and not optionals.domains.get(step)
    ):
        hosts = _likely_hosts(optionals, step)
    types = [tuple(working.values(host, TYPE)) for host in hosts[:2]]

    def on_new(classes: tuple[Term, ...]) -> None:
        optionals.selector.add(ValueRequest(instantiate(classes, step), step))

    tries = [partial(optionals.use, host, step, optional=optional) for optional in (True, False) for host in hosts]
    fresh = dict.fromkeys((*types, *optionals.domains.get(step, ())[:3])) or [()]
    first = None
    for attempt in (*tries, *(partial(optionals.attempt_optional, partial(on_new, classes)) for classes in fresh)):
        clash = attempt()
        if clash is None:
            return None
        first = first or clash
    return first


def _likely_hosts(optionals: OptionalProperties, step: Step) -> list[Term]:
    """For a property with no domain: nodes of the classes that its name or definition mentions."""
    hints, working, rng = optionals.hints, optionals.working, optionals.solver.rng
    said = f" {hints.name(step.predicate)} {hints.definition(step.predicate)} ".lower().replace(".", " ")
    leads_to = {cls for need in optionals.demands.needs(None, step) for cls in need.classes}
    places = {
        cls: said.find(f" {hints.name(cls).lower()} ") for cls in optionals.heuristics.wanted if working.pools[cls]
    }
    mentioned = sorted((cls in leads_to, place, cls) for cls, place in places.items() if place >= 0)
    nodes = working.own_nodes()
    typed = [node for node in rng.sample(nodes, min(len(nodes), 3 * HOSTS_TRIED)) if working.shown[node]]
    return [*(rng.choice(working.pools[cls]) for *_, cls in mentioned), *typed][:HOSTS_TRIED]


def _take_other_branches(optionals: OptionalProperties, node: Term, tried: Counter[object]) -> None:
    """Reach the properties that only an unchosen alternative or a longer path mentions."""
    working, solver = optionals.working, optionals.solver

    def worth_a_try(item: Shape | Property, props: Collection[Property]) -> bool:
        tried[item] += 1
        return tried[item] <= HOSTS_TRIED and any(
            not working.uses[s.predicate] for p in props for s in steps_in(p.path)
        )

    for requirement in [] if solver.contract.from_owl else list(working.requirements[node]):
        if isinstance(requirement, Shape):
            for option in (option for group in requirement.any_of for option in group):
                if worth_a_try(option, [prop for part in conjuncts([option]) for prop in part.properties]):
                    optionals.attempt_optional(partial(solver.require, node, option))
        elif (
            isinstance(requirement, Property)
            and not isinstance(requirement.path, Step)
            and worth_a_try(requirement, [requirement])
        ):
            one = Property(requirement.path, qualified=(Qualified(requirement.each or Shape(), 1),))
            optionals.attempt_optional(partial(solver.require, node, Shape(properties=(one,))))
