"""Use every property once, as `rich` does, where it makes the most sense."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import partial

from ...rdf.paths import TYPE, Step, steps_in
from ...rdf.terms import Term
from ...shapes.model import Property, Qualified, Shape, conjuncts
from .clash import Clash
from .optional_properties import OptionalProperties
from .range_heuristics import WIDE
from .value_request import ValueRequest

HOSTS_TRIED = 6

# Makes an instance of these classes.
Instantiate = Callable[[tuple[Term, ...], Step], Term]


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
                some = solver.rng.sample(hosts[step], min(len(hosts[step]), WIDE))
                chosen = sorted(some, key=partial(_host_cost, optionals, step))[:HOSTS_TRIED]
                if clash := use_somewhere(optionals, step, chosen, instantiate):
                    clashes[predicate] = clash
    return clashes


def _host_cost(optionals: OptionalProperties, step: Step, node: Term) -> float:
    suits = all(optionals.evidence.suits_subject(cls, step) for cls in optionals.targets.types(node))
    return optionals.reason(node, step).cost + (0 if suits else 8)


def use_somewhere(
    optionals: OptionalProperties, step: Step, hosts: list[Term], instantiate: Instantiate
) -> Clash | None:
    """Use a property on one of these nodes, or on a new one."""
    working = optionals.working
    if not hosts and optionals.solver.contract.from_owl and not optionals.domains.get(step):
        hosts = _likely_hosts(optionals, step)
    types = [tuple(working.values(host, TYPE)) for host in hosts[:2]]

    def on_new(classes: tuple[Term, ...], optional: bool) -> Clash | None:
        def change() -> None:
            optionals.selector.add(ValueRequest(instantiate(classes, step), step, optional=optional, added=True))

        return optionals.attempt_optional(change)

    # A plain instance of the class that the property was declared for is better than a subclass that it does not suit.
    evidence = optionals.evidence
    declared = [(cls,) for cls in list(evidence.declared.by_owner(step))[:HOSTS_TRIED] if evidence.targets(cls, step)]
    fresh = dict.fromkeys((*types, *optionals.domains.get(step, ())[:3])) or [()]
    tries = [
        *(partial(optionals.use, host, step) for host in hosts),
        *(partial(on_new, classes, True) for classes in declared[:2]),
        *(partial(optionals.use, host, step, optional=False) for host in hosts),
        *(partial(on_new, classes, False) for classes in fresh),
    ]
    first = None
    for attempt in tries:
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
