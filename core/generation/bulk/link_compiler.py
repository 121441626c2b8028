"""Compile the links of solved scenarios: to which templates their copies may lead, how many there are, and whose."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...rdf.paths import TYPE, Step, follow
from ...rdf.terms import Term, is_blank
from ...rdf.vocabulary import RDF
from ...shapes.model import Shape
from ..recipes.model import CountRange
from ..solver.range_heuristics import Role
from ..solver.working_graph import WorkingGraph
from ..values.date_order import continues
from .fanout import ONE, Fanout
from .template import UNLIMITED, LinkTemplate, NodeTemplate, Pairing, TargetBranch
from .variation_limits import VariationLimits, has_ceiling, is_flat

OWNED = "owned"  # the pool of all links that own their targets
_USUAL_PARTS = 5
# Further values beyond the scenario's: from how many to how many, and how often.
_FURTHER = ((0, 0, 0.8), (1, 1, 0.12), (2, 3, 0.06), (4, 15, 0.02))
# A class that is named after another and one of these is a part of it, as an order line is of an order.
_PARTS = frozenset({"line", "item", "entry", "row", "detail", "position", "step", "section", "part", "segment"})


class SolvedLink(NamedTuple):
    """One link of a scenario."""

    place: int
    predicate: Term
    target: int
    limits: VariationLimits
    chance: float  # of being written, if nothing requires it
    keyed: bool
    steered: bool  # by a recipe


class _Plan(NamedTuple):
    """All that two links of a node must have in common to be copied as one."""

    targets: tuple[int, ...]
    pairing: Pairing
    incoming: tuple[int, int] = (0, UNLIMITED)
    owned: bool = False
    pool: Hashable = None
    tracked: bool = False
    inverse: Term | None = None


# The templates of a recipe's groups that a link should lead to, in place of the scenario's node.
Redirect = Callable[[SolvedLink], tuple[int, ...]]


class LinkCompiler:
    """`watched` has the steps whose values must all be in view when a node is validated."""

    def __init__(
        self, templates: list[NodeTemplate], links: Sequence[SolvedLink], watched: Collection[Step], redirect: Redirect
    ) -> None:
        self.templates, self.links, self.watched, self.redirect = templates, links, watched, redirect
        self.between: dict[tuple[int, int], list[SolvedLink]] = defaultdict(list)
        self.into: dict[int, list[SolvedLink]] = defaultdict(list)
        for link in links:
            self.between[link.place, link.target].append(link)
            self.into[link.target].append(link)
        self.kin = self._kin()
        # By kind of node and order: whether it lies below others, above others, or both.
        self.sides: dict[tuple[tuple[int, ...], str], set[bool]] = defaultdict(set)
        for link in links:
            for order, forward in link.limits.layout.orders.of(link.predicate):
                self.sides[self.kin[link.place], order].add(forward)
                self.sides[self.kin[link.target], order].add(not forward)

    def compile(self) -> None:
        owning = {(link.predicate, self.kin[link.target]) for link in self.links if self._owns(link)}
        merged: dict[tuple[int, Term, _Plan], list[SolvedLink]] = defaultdict(list)
        for link in self.links:
            if plan := self._plan(link, (link.predicate, self.kin[link.target]) in owning):
                merged[link.place, link.predicate, plan].append(link)
        shared = Counter((place, predicate) for place, predicate, _ in merged)
        values = Counter((link.place, link.predicate) for link in self.links)
        for (place, predicate, plan), links in merged.items():
            template = self._link(links, plan, values[place, predicate], shared[place, predicate])
            self.templates[place].links.append(template)
        kinds = {self._kind(to) for t in self.templates for link in t.links if link.owned for to in link.targets}
        pointed = {to for template in self.templates for link in template.links for to in link.targets}
        for place, template in enumerate(self.templates):
            template.idle |= place not in pointed and self._kind(place) in kinds and not template.single

    def _kind(self, place: int) -> Hashable:
        template = self.templates[place]
        types = frozenset(slot.solved for slot in template.values if slot.predicate == RDF.type)
        return template.stem, template.numbering, types, template.reference, template.examples_of, template.group

    def _kin(self) -> list[tuple[int, ...]]:
        """For each template, those that any link to it may lead to as well: the shapes cannot tell them apart."""
        asked = {shape for link in self.links for shape in _asked_of_target(link.limits) if not is_flat(shape)}
        workings = {self.templates[link.place].scenario: link.limits.working for link in self.links}
        agreeing = {scenario: _agreeing(working) for scenario, working in workings.items()}
        groups: dict[Hashable, list[int]] = defaultdict(list)
        signatures: list[Hashable] = []
        for place, template in enumerate(self.templates):
            working, node = workings.get(template.scenario), template.solved
            if template.single or working is None or node in agreeing[template.scenario]:
                signatures.append(place)
            else:
                behind = (
                    prop for step, props in working.on_step.get(node, {}).items() if step.inverse for prop in props
                )
                rigid = (link.predicate for link in self.into[place] if link.limits.is_rigid)
                bound = asked.intersection(working.requirements.get(node, ()))
                signatures.append((self._kind(place), frozenset((*behind, *rigid, *bound))))
            groups[signatures[-1]].append(place)
        shared = {signature: tuple(places) for signature, places in groups.items()}
        return [shared[signature] for signature in signatures]

    def _owns(self, link: SolvedLink) -> bool:
        target, layout = self.templates[link.target], link.limits.layout
        if target.single or target.reference:
            return False
        facts = layout.working.nodes.get(target.solved)
        role = Role(tuple(layout.working.values(target.solved, TYPE))[:1], facts.noun if facts else "")
        is_personal = is_blank(target.solved) or layout.optionals.heuristics.is_personal_value(
            Step(link.predicate), role
        )
        dates = (tuple(self.templates[place].dates.values()) for place in (link.target, link.place))
        return is_personal or link.keyed or self._leads_to_parts(link) or continues(*dates)

    def _leads_to_parts(self, link: SolvedLink) -> bool:
        hints, working = link.limits.layout.optionals.hints, link.limits.working
        wholes, parts = (
            [hints.name(cls).lower().split() for cls in working.classes(self.templates[place].solved)]
            for place in (link.place, link.target)
        )
        if link.limits.layout.orders.is_part(Step(link.predicate)):
            return True
        heads = {name[-1] for name in wholes}
        return any(name[-1] in _PARTS and name[-2] in (*heads, "line") for name in parts if len(name) > 1)

    def _plan(self, link: SolvedLink, owned: bool) -> _Plan | None:
        """None for a link that is written as the inverse of another."""
        limits, target = link.limits, self.templates[link.target]
        least, most = limits.incoming
        back = self._mirror(link)
        if back and _precedence(back) < _precedence(link):
            return None
        if limits.is_rigid or (link.place == link.target and limits.loops and not target.single):
            return _Plan((link.target,), Pairing.PARALLEL, (int(limits.needed_by_object), UNLIMITED))
        tracked = most is not None or link.keyed or any(step.reversed() in self.watched for step in limits.steps)
        listed = self.redirect(link)
        targets = listed or (self.kin[link.target] if not (back or self._may_circle(link)) else (link.target,))
        if not (tracked or least or owned or back):
            return _Plan(targets, Pairing.DRAWN)
        pool = self._pool(link)
        counts = [sum(self._pool(other) == pool for other in self.into[place]) for place in targets]
        if not listed and not all(self._is_sole(link, *pair) for pair in zip(targets, counts, strict=True)):
            # Other links count towards the same bounds, so each kind keeps to what it has in the scenario.
            targets, counts = (link.target,), [counts[targets.index(link.target)]]
            least, most = min(least, counts[0]), most and counts[0]
        most = 1 if link.keyed or is_blank(target.solved) else UNLIMITED if most is None else most
        most = most if listed else max(most, *counts)
        if back:
            mirror = back.limits
            least, most = max(least, mirror.floor), min(most, mirror.most or UNLIMITED)
            tracked = tracked or not all(prop.each for prop in mirror.behind)
            return _Plan(targets, Pairing.DEALT, (least, most), owned, pool, tracked, back.predicate)
        pool = OWNED if owned and not least and most in (1, UNLIMITED) else pool
        return _Plan(targets, Pairing.DEALT, (least, most), owned and least < 2, pool, tracked)

    def _mirror(self, link: SolvedLink) -> SolvedLink | None:
        """The link that says the same from the other end."""
        back = self.between.get((link.target, link.place), [])
        is_pair = len(back) == 1 == len(self.between[link.place, link.target]) and link.place != link.target
        is_copied = not (self.templates[link.place].single or self.templates[link.target].single)
        return back[0] if is_pair and is_copied and self._mirrors(link, back[0]) else None

    def _mirrors(self, link: SolvedLink, back: SolvedLink) -> bool:
        """Whether two links between the same nodes are one fact, and each end has that property for no other."""
        both = (link, back)
        is_inverse = Step(back.predicate, inverse=True) in link.limits.steps
        if not (is_inverse or all(each.limits.floor for each in both)) or all(each.steered for each in both):
            return False
        if any(each.limits.is_rigid or each.keyed or each.limits.is_read for each in both):
            return False
        first, second = sorted(both, key=_precedence)
        working, node = second.limits.working, self.templates[second.place].solved
        sources = {
            self.templates[each.place].solved for each in self.into[second.place] if each.predicate == first.predicate
        }
        is_qualified = any(len(prop.qualified) > 1 for prop in second.limits.ahead)
        return set(working.values(node, Step(second.predicate))) == sources and not is_qualified

    def _may_circle(self, link: SolvedLink) -> bool:
        """Whether other targets of the same kind could close a circle, which the scenario's own do not."""
        kin, orders = self.kin[link.target], link.limits.layout.orders.of(link.predicate)
        return link.place in kin or any(len(self.sides[kin, order]) > 1 for order, _ in orders)

    def _pool(self, link: SolvedLink) -> Hashable:
        is_qualified = any(prop.qualified for prop in link.limits.behind)
        kind = self.templates[link.place].classes if is_qualified else None
        return link.predicate, kind, link.limits.is_rigid, bool(self._mirror(link))

    def _is_sole(self, link: SolvedLink, place: int, count: int) -> bool:
        """Whether the links of one pool are all that count towards the bounds of a template."""
        others = self.into[place]
        working, node = (others[0] if others else link).limits.working, self.templates[place].solved
        if not others and self.templates[place].scenario != self.templates[link.place].scenario:
            return not link.limits.incoming[0]
        bounded = (prop for prop in link.limits.behind if prop.floor or has_ceiling(prop))
        return all(len(follow(node, prop.path, working.values)) == count for prop in bounded)

    def _link(self, links: list[SolvedLink], plan: _Plan, values: int, sharing: int) -> LinkTemplate:
        """`values` is how many the node has for the property, in `sharing` link templates."""
        first, number = links[0], len(links)
        limits, solved = first.limits, tuple(link.target for link in links)
        is_fixed = limits.is_read or self.templates[first.place].single
        is_kinds = sharing > 1 or any(prop.qualified or prop.has_values for prop in limits.ahead)
        least = number if is_fixed or (limits.floor and is_kinds) else min(number, limits.floor)
        link = LinkTemplate(first.predicate, solved, (TargetBranch(plan.targets),), plan.pairing)
        link = replace(link, incoming=plan.incoming, owned=plan.owned, pool=plan.pool, tracked=plan.tracked)
        if plan.pairing is Pairing.PARALLEL:
            least = int(bool(least or plan.incoming[0] or self._owns(first)))
            return replace(link, fanout=ONE.with_chance(1 if least else first.chance), bounds=(least, 1))
        ends = [self.templates[place] for place in plan.targets]
        room = 0 if all(end.single or end.reference for end in ends) else limits.room
        most = UNLIMITED if room is None else number + max(room - values, 0) // sharing
        if plan.inverse:
            backwards = self.between[first.target, first.place][0].limits.incoming
            least, most = max(least, min(backwards[0], number)), max(min(most, backwards[1] or UNLIMITED), number)
        if plan.owned and self._leads_to_parts(first):
            fanout = Fanout.between(max(least, 1), min(most, max(number, _USUAL_PARTS)))
        else:
            # An ontology sets no maximum on most links, which is no reason for a switch to have two states.
            is_plural = number > 1 or limits.most is not None or not limits.working.contract.from_owl
            further = _FURTHER[: 1 if plan.owned or not is_plural else 3 if plan.pairing is Pairing.DEALT else None]
            fanout = Fanout(tuple(CountRange(number + a, number + b, weight) for a, b, weight in further)).up_to(most)
        if plan.pairing is Pairing.DEALT and first.place in plan.targets and not (least or plan.incoming[0]):
            return replace(link, inverse=plan.inverse, presence=first.chance, fanout=fanout, bounds=(1, most))
        fanout = fanout.with_chance(1 if least else first.chance)
        return replace(link, inverse=plan.inverse, fanout=fanout, bounds=(least, most))


def _agreeing(working: WorkingGraph) -> set[Term]:
    """The nodes on which it turns that a target agrees with a neighbour, as a unit does with what is measured."""
    ends = {node for triple in working.matched for node in triple[::2]}
    return {*ends, *(other for s, _, _ in working.matched for other in working.neighbours(s))}


def _asked_of_target(limits: VariationLimits) -> list[Shape]:
    return [*limits.demands, *(q.shape for prop in limits.ahead for q in prop.qualified)]


def _precedence(link: SolvedLink) -> tuple[bool, bool, Term, int]:
    """Of a link and its inverse, the one that is copied: the recipe's, or the one from the many to the one."""
    return not link.steered, link.limits.most != 1, link.predicate, link.place
