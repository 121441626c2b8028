"""Describe nodes: swap the layout's plain values for realistic ones, wherever the shapes still hold."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_literal, local_name
from ..rdf.vocabulary import RDF, is_built_in
from ..shapes.contract import Implication
from ..shapes.from_owl.spellings import distinct_values
from ..shapes.model import Key, Property, Shape
from .solver.evaluate import Evaluation
from .solver.scenario_layout import ScenarioLayout
from .values import NodeValueWriter, Subject, ValueSpec
from .vocabulary_hints import VocabularyHints

Slot = tuple[Term, Term]  # a predicate, and the plain value that holds the place
_ATTEMPTS = 6
_MOST_LINKS = 12
_MOST_VALUES = 50  # of one property. Each swap is checked against all the others, so the rest stay plain.


class Filler:
    """Reads the layout and never changes it, so any number of workers can share one."""

    def __init__(self, layout: ScenarioLayout, glossary: VocabularyHints, author: NodeValueWriter) -> None:
        self.layout, self.world, self.glossary, self.author = layout, layout.world, glossary, author

    def describe(self, node: Term, attempt: int = 0, with_pinned: bool = False) -> list[Triple]:
        """All the triples of a node. Another attempt gives other values."""
        slots = {slot: want for slot, want in self.slots(node, with_pinned).items() if want.index < _MOST_VALUES}
        subject, wants = self.subject(node), list(slots.values())
        chosen: dict[Slot, Term] = {}
        # Values that are proposed together fit together, so those that are accepted at first are kept.
        for turn in range(_ATTEMPTS if slots else 0):
            proposed = zip(slots, self.author.describe(subject, wants, attempt, turn), strict=True)
            open_slots = {slot: value for slot, value in proposed if value and slot not in chosen}
            if self.accepts(node, chosen | open_slots):
                chosen |= open_slots
                break
            for slot, value in open_slots.items():
                if self.accepts(node, chosen | {slot: value}):
                    chosen[slot] = value
        for slot, value in self._copied(node, slots, chosen):
            if self.accepts(node, chosen | {slot: value}):
                chosen[slot] = value
        return [(s, p, chosen.get((p, o), o)) for s, p, o in self.world.triples(node)]

    def _copied(self, node: Term, slots: Collection[Slot], chosen: Mapping[Slot, Term]) -> list[tuple[Slot, Term]]:
        """The value that a rule will copy into each slot, so that the two are one value."""
        found: list[tuple[Slot, Term]] = []
        for source, targets in self.layout.copies.items():
            values = [chosen.get((source.predicate, v), v) for v in self.world.values(node, source)]
            for target in targets if values else ():
                found += zip((slot for slot in slots if slot[0] == target.predicate), values, strict=False)
        return found

    def slots(self, node: Term, with_pinned: bool = False) -> dict[Slot, ValueSpec]:
        """The values that can change without any other node's duties noticing."""
        return {
            (predicate, value): want
            for predicate, values in self.world.about(node).items()
            if with_pinned or predicate not in self.layout.pinned
            for value, want in values.items()
            if want and value not in self.world.nodes and not self._is_read_by_others(node, predicate, value)
        }

    def _is_read_by_others(self, node: Term, predicate: Term, value: Term) -> bool:
        world, watchers = self.world, self.layout.watchers
        for step in world.contract.roles.implied(Step(predicate)):
            readers = (*watchers.get((node, step), ()), *watchers.get((value, step.reversed()), ()))
            if any(focus != node and duty in world.duties.get(focus, ()) for focus, duty in readers):
                return True
        return False

    def accepts(self, node: Term, changes: Mapping[Slot, Term]) -> bool:
        world, implied = self.world, self.world.contract.roles.implied
        swaps: dict[Step, dict[Term, Term]] = {}
        for (predicate, old), new in changes.items():
            for step in implied(Step(predicate)):
                swaps.setdefault(step, {})[old] = new
        changed = {
            step: dict.fromkeys(swap.get(v, v) for v in world.values(node, step)) for step, swap in swaps.items()
        }

        if world.contract.from_owl and any(len(distinct_values(new)) < len(new) for new in changed.values()):
            return False

        def values(read: Term, step: Step) -> Collection[Term]:
            if read == node and step in changed:
                return changed[step]
            if read in changed.get(step.reversed(), ()):
                return {**dict.fromkeys(world.values(read, step)), node: None}
            return world.values(read, step)

        look = Evaluation(world, values)
        duties = [prop for step in changed for prop in world.on_step.get(node, {}).get(step, ())]
        duties += [d for step in changed for focus, d in self.layout.watchers.get((node, step), ()) if focus == node]
        for duty in dict.fromkeys(duty for duty in duties if duty in world.duties[node]):
            if isinstance(duty, Property) and not look.property_holds(node, duty):
                return False
            if isinstance(duty, Shape) and any(look.holds(node, banned) for banned in duty.none_of):
                return False
            if isinstance(duty, Key) and not look.key_holds(node, duty):
                return False
            if isinstance(duty, Implication) and not self._keeps_verdict(node, duty, look):
                return False
        targeted = (
            (new, s)
            for step, swap in swaps.items()
            for new in swap.values()
            for s in world.contract.by_step.get(step.reversed(), ())
        )
        return all(look.holds(value, shape) for value, shape in targeted) and world.nodes.keys().isdisjoint(
            changes.values()
        )

    def _keeps_verdict(self, node: Term, rule: Implication, look: Evaluation) -> bool:
        """A new value must not move a node into or out of a defined class."""
        return look.holds(node, rule.condition) == Evaluation(self.world).holds(node, rule.condition)

    def subject(self, node: Term) -> Subject:
        """A node with its neighbours."""
        subjects = self._subjects
        links, sources = (
            tuple((name, subjects.get(other) or self._bare(other)) for name, other in self._links(node, incoming))
            for incoming in (False, True)
        )
        return replace(subjects.get(node) or self._bare(node), links=links, linked_from=sources)

    @cached_property
    def _subjects(self) -> dict[Term, Subject]:
        """Settled for all new nodes at once, so that every worker has the same name for each."""
        new = [node for node, facts in self.world.nodes.items() if facts.role == "new"]
        links, sources = ({node: self._links(node, incoming) for node in new} for incoming in (False, True))
        around = (other for pairs in (*links.values(), *sources.values()) for _, other in pairs)
        return self.author.settle({node: self._bare(node) for node in dict.fromkeys((*new, *around))}, links, sources)

    def _bare(self, node: Term) -> Subject:
        world, glossary = self.world, self.glossary
        facts = world.nodes.get(node)
        kinds = [cls for cls in (world.shown.get(node) or world.classes(node)) if not is_built_in(cls)]
        names = dict.fromkeys((*filter(None, [facts and facts.noun]), *map(glossary.name, kinds)))
        new = facts is not None and facts.role == "new"
        return Subject(
            node,
            tuple(names),
            facts.ordinal if facts else 1,
            glossary.definition(kinds[0]) if kinds and not (facts and facts.noun) else "",
            None if new else glossary.label(node) or local_name(node),
        )

    def _links(self, node: Term, incoming: bool) -> tuple[tuple[str, Term], ...]:
        world = self.world
        if incoming:
            steps = (step for step in world.links.get(node, {}) if step.inverse and not step.told)
            pairs = (
                (s.predicate, v)
                for s in steps
                for v in world.values(node, s)
                if node in world.about(v).get(s.predicate, ())
            )
        else:
            pairs = ((p, o) for p, objects in world.about(node).items() for o, want in objects.items() if want is None)
        links = ((p, other) for p, other in pairs if p != RDF.type and not is_literal(other))
        return tuple((self.glossary.name(p), other) for p, other in islice(links, _MOST_LINKS))
