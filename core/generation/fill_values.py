"""Replace the layout's placeholder values with realistic ones, wherever the shapes still hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from zlib import crc32

from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_literal, local_name, text
from ..rdf.vocabulary import RDF, is_built_in
from ..shapes.contract import Implication
from ..shapes.from_owl.spellings import distinct_values
from ..shapes.model import Key, Property, Shape
from .linked_dates import date_leaders
from .solver.evaluate import Evaluation
from .solver.scenario_layout import ScenarioLayout
from .values import NodeValueWriter, Subject, ValueSpec, admits
from .values.date_order import DateName, NamedDate, day_of, in_order
from .vocabulary_hints import VocabularyHints

Slot = tuple[Term, Term]  # a predicate, and the plain value that holds the place
_ATTEMPTS = 6
_LAST_ORDERED = 12  # attempt. After that, a repair may need dates in an order that their names do not suggest
_MOST_LINKS = 12
_MOST_VALUES = 50  # of one property. Each swap is checked against all the others, so the rest stay plain.


class NodeDescriber:
    """Reads the layout and never changes it, so any number of workers can share one."""

    def __init__(self, layout: ScenarioLayout, hints: VocabularyHints, writer: NodeValueWriter) -> None:
        self.layout, self.working, self.hints, self.writer = layout, layout.working, hints, writer

    def describe(self, node: Term, attempt: int = 0, with_pinned: bool = False) -> list[Triple]:
        """All the triples of a node. Another attempt gives other values."""
        slots = self._varied(node, with_pinned)
        chosen = self.choose(node, self.subject(node), slots, attempt, _ATTEMPTS, self._dates_around.get(node, ()))
        for slot, value in self._copied(node, slots, chosen):
            if self.accepts(node, chosen | {slot: value}):
                chosen[slot] = value
        return [(s, p, chosen.get((p, o), o)) for s, p, o in self.working.triples(node)]

    def _varied(self, node: Term, with_pinned: bool = False) -> dict[Slot, ValueSpec]:
        return {slot: spec for slot, spec in self.slots(node, with_pinned).items() if spec.index < _MOST_VALUES}

    def choose(
        self,
        node: Term,
        subject: Subject,
        slots: Mapping[Slot, ValueSpec],
        attempt: int,
        draws: int,
        around: Sequence[Sequence[NamedDate]] = (),
    ) -> dict[Slot, Term]:
        """A realistic value for each slot that accepts one within so many draws. `around` has neighbours' dates."""
        chosen = self._proposed(node, subject, slots, attempt, draws)
        dates = self._dates(node, chosen, chosen)
        if attempt > _LAST_ORDERED or len(dates) + len(around) < 2:
            return chosen
        values = in_order(list(dates.values()), around, crc32(f"{subject.id} {attempt}".encode()))
        moved = {slot: value for slot, value in zip(dates, values, strict=True) if value != dates[slot].value}
        if not moved or not all(admits(slots[slot], value) for slot, value in moved.items()):
            return chosen
        return chosen | moved if self.accepts(node, chosen | moved) else chosen

    def date_name(self, node: Term, predicate: Term) -> DateName:
        subject = self._subjects.get(node) or self._bare(node)
        return DateName(self.hints.meanings.link_name(predicate), next(iter(subject.classes), ""))

    def _dates(self, node: Term, free: Collection[Slot], chosen: Mapping[Slot, Term]) -> dict[Slot, NamedDate]:
        """A node's dates. Of a property that has several, the order is not known."""
        slots = ((p, *values) for p, values in self.working.about(node).items() if len(values) == 1)
        return {
            (p, o): NamedDate(self.date_name(node, p), value, (p, o) in free)
            for p, o in slots
            if day_of(value := chosen.get((p, o), o)) and not self.layout.needs_model((node, p, o))
        }

    @cached_property
    def _dates_around(self) -> dict[Term, list[list[NamedDate]]]:
        """For each node, the dates of the neighbours that it keeps to, as they are at the first attempt."""
        working = self.working
        dated = (node for node in working.nodes if self._dates(node, (), {}))
        dates = {node: list(self._dates(node, self._varied(node), {}).values()) for node in dated}
        links = ((node, o) for node in dates for values in working.about(node).values() for o in values)
        around, leaders = {}, date_leaders(dates, links)
        leading = {other for others in leaders.values() for other in others}
        for node, others in leaders.items():
            around[node] = [dates[other] for other in others]
            if node in leading:
                chosen = self.choose(node, self.subject(node), self._varied(node), 0, _ATTEMPTS, around[node])
                dates[node] = list(self._dates(node, (), chosen).values())
        return around

    def _proposed(
        self, node: Term, subject: Subject, slots: Mapping[Slot, ValueSpec], attempt: int, draws: int
    ) -> dict[Slot, Term]:
        chosen: dict[Slot, Term] = {}
        # Values that are proposed together fit together, so those that are accepted at first are kept.
        for draw in range(draws if slots else 0):
            proposed = zip(slots, self.writer.describe(subject, list(slots.values()), attempt, draw), strict=True)
            open_slots = {slot: value for slot, value in proposed if value and slot not in chosen}
            if self.accepts(node, chosen | open_slots):
                return chosen | open_slots
            for slot, value in open_slots.items():
                if self.accepts(node, chosen | {slot: value}):
                    chosen[slot] = value
        return chosen

    def _copied(self, node: Term, slots: Collection[Slot], chosen: Mapping[Slot, Term]) -> list[tuple[Slot, Term]]:
        """The value that a rule will copy into each slot, so that the two are one value."""
        found: list[tuple[Slot, Term]] = []
        for source, targets in self.layout.copies.items():
            values = [chosen.get((source.predicate, v), v) for v in self.working.values(node, source)]
            for target in targets if values else ():
                found += zip((slot for slot in slots if slot[0] == target.predicate), values, strict=False)
        return found

    def slots(self, node: Term, with_pinned: bool = False) -> dict[Slot, ValueSpec]:
        """The values that can change without any other node's requirements noticing."""
        return {
            (predicate, value): spec
            for predicate, values in self.working.about(node).items()
            if with_pinned or predicate not in self.layout.pinned
            for value, spec in values.items()
            if spec and value not in self.working.nodes and not self._is_read_by_others(node, predicate, value)
        }

    def _is_read_by_others(self, node: Term, predicate: Term, value: Term) -> bool:
        working, watchers = self.working, self.layout.watchers
        for step in working.contract.roles.implied(Step(predicate)):
            readers = (*watchers.get((node, step), ()), *watchers.get((value, step.reversed()), ()))
            if any(
                focus != node and requirement in working.requirements.get(focus, ()) for focus, requirement in readers
            ):
                return True
        return False

    def accepts(self, node: Term, changes: Mapping[Slot, Term]) -> bool:
        working, implied = self.working, self.working.contract.roles.implied
        swaps: dict[Step, dict[Term, Term]] = {}
        for (predicate, old), new in changes.items():
            for step in implied(Step(predicate)):
                swaps.setdefault(step, {})[old] = new
        changed = {
            step: dict.fromkeys(swap.get(v, v) for v in working.values(node, step)) for step, swap in swaps.items()
        }

        if working.contract.from_owl and any(len(distinct_values(new)) < len(new) for new in changed.values()):
            return False

        def values(read: Term, step: Step) -> Collection[Term]:
            if read == node and step in changed:
                return changed[step]
            if read in changed.get(step.reversed(), ()):
                return {**dict.fromkeys(working.values(read, step)), node: None}
            return working.values(read, step)

        evaluation = Evaluation(working, values)
        requirements = [prop for step in changed for prop in working.on_step.get(node, {}).get(step, ())]
        requirements += [
            d for step in changed for focus, d in self.layout.watchers.get((node, step), ()) if focus == node
        ]
        for requirement in dict.fromkeys(
            requirement for requirement in requirements if requirement in working.requirements[node]
        ):
            if isinstance(requirement, Property) and not evaluation.property_holds(node, requirement):
                return False
            if isinstance(requirement, Shape) and any(evaluation.holds(node, banned) for banned in requirement.none_of):
                return False
            if isinstance(requirement, Key) and not evaluation.key_holds(node, requirement):
                return False
            if isinstance(requirement, Implication) and not self._keeps_verdict(node, requirement, evaluation):
                return False
        targeted = (
            (new, s)
            for step, swap in swaps.items()
            for new in swap.values()
            for s in working.contract.by_step.get(step.reversed(), ())
        )
        return all(evaluation.holds(value, shape) for value, shape in targeted) and working.nodes.keys().isdisjoint(
            changes.values()
        )

    def _keeps_verdict(self, node: Term, rule: Implication, evaluation: Evaluation) -> bool:
        """A new value must not move a node into or out of a defined class."""
        return evaluation.holds(node, rule.condition) == Evaluation(self.working).holds(node, rule.condition)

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
        new = [node for node, facts in self.working.nodes.items() if facts.role == "new"]
        links, sources = ({node: self._links(node, incoming) for node in new} for incoming in (False, True))
        around = (other for pairs in (*links.values(), *sources.values()) for _, other in pairs)
        return self.writer.settle({node: self._bare(node) for node in dict.fromkeys((*new, *around))}, links, sources)

    def _bare(self, node: Term) -> Subject:
        working, hints = self.working, self.hints
        facts = working.nodes.get(node)
        above = working.contract.taxonomy.ancestors
        classes = working.shown.get(node) or sorted(working.classes(node), key=lambda cls: (-len(above(cls)), cls))
        kinds = [cls for cls in classes if not is_built_in(cls)]
        settled = ((p, o) for p, objects in working.about(node).items() for o, spec in objects.items() if spec is None)
        new = facts is not None and facts.role == "new"
        return Subject(
            node,
            hints.meanings.class_names(kinds, facts.noun if facts else ""),
            facts.ordinal if facts else 1,
            hints.definition(kinds[0]) if kinds and not (facts and facts.noun) else "",
            None if new else hints.label(node) or local_name(node),
            tuple((hints.meanings.link_name(p), text(o)) for p, o in islice(settled, _MOST_VALUES) if is_literal(o)),
        )

    def _links(self, node: Term, incoming: bool) -> tuple[tuple[str, Term], ...]:
        working = self.working
        if incoming:
            steps = (step for step in working.links.get(node, {}) if step.inverse and not step.told)
            pairs = (
                (s.predicate, v)
                for s in steps
                for v in working.values(node, s)
                if node in working.about(v).get(s.predicate, ())
            )
        else:
            pairs = (
                (p, o) for p, objects in working.about(node).items() for o, spec in objects.items() if spec is None
            )
        links = ((p, other) for p, other in pairs if p != RDF.type and not is_literal(other))
        return tuple((self.hints.meanings.link_name(p), other) for p, other in islice(links, _MOST_LINKS))
