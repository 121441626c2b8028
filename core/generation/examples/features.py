"""Rank what could be said of an instance by how much it sets its class apart from those above it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from ...rdf.paths import TYPE, Step, single_steps
from ...rdf.terms import Term, local_name, text
from ...rdf.vocabulary import is_built_in
from ...shapes.model import conjuncts
from ..inheritance import inherited_shapes
from ..solver.declared_links import DeclaredLink
from ..solver.evidence import LinkReason, Strength
from ..solver.optional_properties import OptionalProperties

_NAMES = ("name", "title", "pref label", "preferred label", "full name")
_FAR = 99  # the distance of a property that no class above this one has
_NEAR = 2  # how far above a class a range may be, and still be a last resort for it
_MOST_STEPS, _MOST_HOSTS = 40, 6


class Feature(NamedTuple):
    """A property that an instance could have, or with `hosts`, one by which a node of those classes points at it."""

    step: Step
    distance: int  # how far above the class it is declared. 0 if it is declared, or singled out, for the class itself
    is_link: bool
    is_supported: bool = True  # whether the input gives a reason for the link
    hosts: tuple[Term, ...] = ()


class Features:
    def __init__(self, optionals: OptionalProperties, properties: tuple[Term, ...]) -> None:
        self.optionals, self.evidence, self.hints = optionals, optionals.evidence, optionals.hints
        self.contract, self.taxonomy = optionals.solver.contract, optionals.solver.contract.taxonomy
        self._properties = properties
        self.owner, self.incoming, self.burden = cache(self._owner), cache(self._incoming), cache(self._burden)

    @cached_property
    def _owners(self) -> dict[Step, set[Term]]:
        """For each step, the classes whose own shapes or restrictions mention it, and its domains."""
        found = defaultdict(set)
        for cls, shapes in self.contract.by_class.items():
            parts = conjuncts(shapes)
            options = conjuncts(option for part in parts for group in part.any_of for option in group)
            for prop in (prop for part in (*parts, *options) for prop in part.properties if prop.most != 0):
                for step in single_steps(prop.path):
                    found[step._replace(told=False)].add(cls)
        for step, domains in self.optionals.domains.items():
            found[step].update(cls for classes in domains for cls in classes)
        return found

    def _owner(self, cls: Term, step: Step) -> tuple[Term | None, int]:
        """The nearest class that a step is declared for, with its distance. An equivalent class is at none."""
        above, owners = self.taxonomy.ancestors(cls), self._owners.get(step, ())
        near = next(
            (kind for kind in above if kind in owners and not is_built_in(kind)), cls if cls in owners else None
        )
        return near, _FAR if near is None else 0 if cls in self.taxonomy.ancestors(near) else above[near]

    def _burden(self, cls: Term) -> float:
        """Roughly how much an instance requires. A value that has to be a node counts most."""
        required = [prop for shape in inherited_shapes(self.contract, cls) for prop in shape.properties if prop.floor]
        links = {prop.path for prop in required if prop.qualified or (prop.each and prop.each.classes)}
        return len(links) + len({prop.path for prop in required}) / 2

    def is_enough(self, cls: Term) -> bool:
        """Whether a plain instance will do as a value. A subclass would suggest more than the input says."""
        shapes = conjuncts(self.contract.by_class.get(cls, ()))
        is_abstract = any(s.any_of or any(prop.path == TYPE for prop in s.properties) for s in shapes)
        return not (is_abstract or self.optionals.heuristics.is_code_list(cls) or self.hints.ontology.is_retired(cls))

    def is_name(self, step: Step) -> bool:
        return not step.inverse and self.hints.name(step.predicate).removeprefix("has ") in _NAMES

    def outgoing(self, node: Term, cls: Term) -> list[Feature]:
        """The properties that a node could have, the most telling first."""
        optionals, evidence = self.optionals, self.evidence
        steps = sorted(optionals.of(node), key=lambda step: (self.owner(cls, step)[1], step))
        ranked = []
        for step in (s for at, s in enumerate(steps) if at < _MOST_STEPS or not self.owner(cls, s)[1]):
            (owner, distance), is_link = self.owner(cls, step), bool(optionals.roles(node, step))
            if not (evidence.suits_subject(cls, step) if not is_link else not optionals.has_finer(node, step)):
                continue
            reason = optionals.reason(node, step) if is_link else None
            if reason and reason.strength == Strength.AGAINST:
                continue
            if reason and reason.supports and self.is_singled_out(cls, step):
                distance = 0
            feature = Feature(
                step, distance, is_link, not reason or (reason.supports and not self._is_hollow(node, step))
            )
            ranked.append(
                (
                    distance,
                    -self._weight(node, owner if distance and owner else cls, feature),
                    reason.cost if reason else 0,
                    feature,
                )
            )
        return [feature for *_, feature in sorted(ranked)]

    def _is_hollow(self, node: Term, step: Step) -> bool:
        """Whether a link could only lead to a bare type: a class from elsewhere, whose instances have no names."""
        wanted, has_name = self.optionals.heuristics.wanted, self.hints.meanings.has_name
        return all(
            not (need.described or wanted.intersection(role.classes) or has_name(role.classes, role.noun))
            and not any(self.hints.individuals.get(cls) for cls in role.classes)
            and not role.peer
            for need, role in self.optionals.roles(node, step)
        )

    def is_singled_out(self, cls: Term, step: Step) -> bool:
        """Whether words or an example tie the class itself to a target, as a temperature sensor to temperature."""
        is_named = any(reason.strength == Strength.NAMED for reason in self.evidence.targets(cls, step).values())
        return is_named or self.is_declared_for(cls, step)

    def is_declared_for(self, cls: Term, step: Step) -> bool:
        return any(link.owner == cls for link in self.evidence.links(cls, step))

    def _weight(self, node: Term, cls: Term, feature: Feature) -> int:
        """Among properties of one class: those that its definition or its shape recommends, and not mere relatives."""
        step, evidence = feature.step, self.evidence
        props = self.optionals.demands.constraints(node, step)
        is_spoken_of = evidence.associations.speaks_of(cls, step.predicate)
        is_about_it = f" {self.hints.name(cls)} of".lower() in f" {self.hints.name(step.predicate)}".lower()
        is_to_peer = feature.is_link and self._leads_to_peer(cls, step)
        roles = [role for _, role in self.optionals.roles(node, step)]
        is_to_subject = any(
            not role.noun and self.optionals.heuristics.wanted.intersection(role.classes) for role in roles
        )
        is_chosen = not roles and any(need.among for need in self.optionals.demands.needs(node, step))
        return (
            4 * (is_spoken_of or is_about_it or evidence.is_essential(cls, step))
            + (4 if any(prop.advisory and prop.floor for prop in props) else 0)
            + (2 if feature.is_link and evidence.is_main(cls, step) else 0)
            + (2 if is_to_subject or is_chosen else 0)
            + (2 if _namespace(step.predicate) == _namespace(cls) else 0)
            + (1 if self.hints.name(step.predicate).startswith(("start", "begin")) else 0)
            - (5 if is_to_peer else 0)
            - (2 if step.inverse or is_built_in(step.predicate) else 0)
        )

    def _leads_to_peer(self, cls: Term, step: Step) -> bool:
        targets, above = self.evidence.targets(cls, step), self.taxonomy.ancestors(cls)
        return all(target in above for target in targets) if targets else self.optionals.heuristics.joins_peers(step)

    @cached_property
    def _leading_to(self) -> dict[Term, dict[Step, list[DeclaredLink]]]:
        found: dict[Term, dict[Step, list[DeclaredLink]]] = defaultdict(dict)
        for step in map(Step, self._properties):
            for link in (link for links in self.evidence.declared.by_owner(step).values() for link in links):
                if not is_built_in(link.owner) and not self.hints.ontology.is_retired(link.owner):
                    found[link.target].setdefault(step, []).append(link)
        return found

    def _incoming(self, cls: Term) -> list[Feature]:
        """The links that there is reason to make to an instance, the most telling first."""
        above, ranked = self.taxonomy.ancestors(cls), []
        declared = ((far, *each) for kind, far in above.items() for each in self._leading_to.get(kind, {}).items())
        for distance, step, links in islice(declared, _MOST_STEPS):
            if not (hosts := sorted(self._hosts(cls, step, links), key=lambda pair: (pair[1].cost, pair[0]))):
                continue
            host, reason = hosts[0]
            is_named = self.evidence.associations.is_named_after(step.predicate, cls)
            distance = 0 if reason.strength == Strength.NAMED else distance
            best = tuple(kind for kind, why in hosts if why.strength == reason.strength)[:_MOST_HOSTS]
            feature = Feature(step.reversed(), distance, True, reason.supports or not distance, best)
            ranked.append((not feature.is_supported, distance, host in above, not is_named, reason.cost, feature))
        return [feature for *_, feature in sorted(ranked)]

    def _hosts(self, cls: Term, step: Step, links: list[DeclaredLink]) -> Iterator[tuple[Term, LinkReason]]:
        known, is_listed = self.evidence.associations.classes, self.optionals.heuristics.is_enumerated

        def is_near(target: Term) -> bool:
            return self.taxonomy.ancestors(cls)[target] <= _NEAR and not is_built_in(target)

        partners = (host for host in self.evidence.targets(cls, step.reversed()) if host in known)
        owners = (link.owner for link in links[:_MOST_STEPS])
        for host in dict.fromkeys((*owners, *islice(partners, _MOST_HOSTS))):
            reason = self.evidence.of(host, step, cls)
            is_declared = any(link.owner == host and link.source != "words" and is_near(link.target) for link in links)
            if not is_listed(host) and (reason.supports or (is_declared and reason.strength > Strength.AGAINST)):
                yield host, reason


def _namespace(term: Term) -> str:
    return text(term).removesuffix(local_name(term))
