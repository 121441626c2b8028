"""The contents of a store: what is saved, and the changes applied to it or rolled back. Nothing here validates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import DCT, SKOS
from .asserted_facts import AssertedFacts
from .change import Applied, Change
from .proofs import Proof, prove
from .reasoner import Reasoner
from .retraction import concluded_by, retract
from .rule_engine import run_rules
from .rules import Rule
from .saved import Excerpt, Saved

if TYPE_CHECKING:
    from ..shapes.validator import Validator

COMMON_PREFIXES = {
    "skos": str(SKOS),
    "dct": str(DCT),
    "prov": "http://www.w3.org/ns/prov#",
    "schema": "https://schema.org/",
}


class StoreSchema:
    """The parts that seldom change. A change replaces the whole, so what was built from it stays right."""

    def __init__(self, shapes: Graph, rules: tuple[Rule, ...], declared: Mapping[str, str]) -> None:
        self.shapes, self.rules, self.declared = shapes, rules, declared
        self.prefixes = Prefixes({**declared, **{k: v for k, v in COMMON_PREFIXES.items() if k not in declared}})
        self._validator: Validator | None = None

    def validator(self) -> "Validator":
        from ..shapes.validator import Validator  # loads pySHACL, which a reader never needs

        self._validator = self._validator or Validator(self.shapes, prefixes=self.prefixes)
        return self._validator

    def news(self, change: Change) -> Change:
        """The change, with only those shapes, rules and prefixes that make a difference."""
        if not (change.alters_schema or change.prefixes):
            return change
        return replace(
            change,
            shapes=[triple for triple in dict.fromkeys(change.shapes) if triple not in self.shapes],
            rules=[rule for rule in dict.fromkeys(change.rules) if rule not in self.rules],
            # A prefix keeps its first meaning, so that a query written yesterday asks the same today.
            prefixes={name: space for name, space in change.prefixes.items() if name not in self.declared},
            withdrawn_shapes=[triple for triple in dict.fromkeys(change.withdrawn_shapes) if triple in self.shapes],
            withdrawn_rules=[rule for rule in dict.fromkeys(change.withdrawn_rules) if rule in self.rules],
        )

    def after(self, *changes: Change) -> "StoreSchema":
        if not any(change.alters_schema or change.prefixes for change in changes):
            return self
        shapes, rules, declared = dict.fromkeys(self.shapes), list(self.rules), dict(self.declared)
        for change in changes:
            for triple in change.withdrawn_shapes:
                del shapes[triple]
            shapes.update(dict.fromkeys(change.shapes))
            rules = [*(rule for rule in rules if rule not in change.withdrawn_rules), *change.rules]
            declared.update(change.prefixes)
        return StoreSchema(Graph(shapes), tuple(rules), declared)


class Mark(NamedTuple):
    """How far each log had come."""

    changes: int
    facts: int
    added: int
    removed: int
    notes: int
    typed_strings: int
    schema: StoreSchema


class Contents:
    def __init__(self, *, is_saved: bool = False) -> None:
        self.asserted, self.reasoner = AssertedFacts(), Reasoner(is_saved=is_saved)
        self.closure, self.saved = self.reasoner.closure, Saved()
        self.applied: list[Applied] = []  # the changes after the saved revision
        self._replaced_notes: list[tuple[str, str, str | None]] = []
        self._new_strings: list[Term] = []
        self._forget()

    def _forget(self) -> None:
        self.schema = StoreSchema(Graph(), (), {})
        self._notes: dict[str, dict[str, str]] = {}
        self._typed_strings: dict[Term, None] = {}
        self._schema_at = self._notes_at = self._strings_at = 0  # the saved revisions that they have been read up to

    def rebase(self, saved: Saved, *, is_current: bool) -> None:
        """Start from what has been saved. If that is current, it holds just the changes that were applied here."""
        if not is_current:
            if self.applied:
                self._forget()
            self.schema = self.schema.after(*saved.parts("schema", self._schema_at).values())
        self._schema_at = saved.revision
        self.asserted.rebase(saved)
        self.reasoner.rebase(saved, is_current=is_current)
        self.saved, self.applied, self._replaced_notes, self._new_strings = saved, [], [], []

    @property
    def prefixes(self) -> Prefixes:
        return self.schema.prefixes

    @property
    def notes(self) -> dict[str, dict[str, str]]:
        if self._notes_at < self.saved.revision:
            for change in self.saved.parts("notes", self._notes_at).values():
                for kind, key, value in change.notes:
                    self._notes.setdefault(kind, {})[key] = value
            self._notes_at = self.saved.revision
        return self._notes

    @property
    def typed_strings(self) -> dict[Term, None]:
        if self._strings_at < self.saved.revision:
            for change in self.saved.parts("typed_strings", self._strings_at).values():
                self._typed_strings.update(dict.fromkeys(change.typed_strings))
            self._strings_at = self.saved.revision
        return self._typed_strings

    @property
    def latest(self) -> int:
        """The revision of the last change, which may be in an open transaction."""
        return self.saved.revision + len(self.applied)

    def apply(self, change: Change) -> Applied:
        """A change that makes no difference gets no revision."""
        reasoner, asserted, mark = self.reasoner, self.asserted, self.mark()
        change = self.schema.news(change)
        self.schema = self.schema.after(change)
        strings = [term for term in dict.fromkeys(change.typed_strings) if term not in self.typed_strings]
        self._new_strings += strings
        self._typed_strings.update(dict.fromkeys(strings))
        for kind, key, value in change.notes:
            self._replaced_notes.append((kind, key, self.notes.setdefault(kind, {}).get(key)))
            self._notes[kind][key] = value
        retracted = asserted.retract(change.retracted)
        facts, triples = asserted.record(change.facts)
        lost = [
            fact.triple for fact in retracted if not (asserted.sources(fact.triple) or reasoner.reason(fact.triple))
        ]
        if lost := lost + (concluded_by(reasoner, change.withdrawn_rules) if change.withdrawn_rules else []):
            reasoner.allow(len(asserted) + len(retracted))
            retract(reasoner, lost, asserted.sources, [rule for rule in self.schema.rules if rule not in change.rules])
        start = len(reasoner.order)
        reasoner.tell(triples, len(asserted))
        run_rules(reasoner, start, self.schema.rules, change.rules)
        new = replace(change, facts=facts, retracted=retracted, typed_strings=strings)
        added, removed = reasoner.order[mark.added :], [each.triple for each in reasoner.removals[mark.removed :]]
        applied = Applied(new, removed, added, reasoner.new_reasons(added))
        if new:
            self.applied.append(applied)
        return applied

    def replay(self, change: Change) -> None:
        """Apply a change of some history. It keeps its revision, even if it makes no difference."""
        before, applied = self.latest, self.apply(change)
        if self.latest == before:
            self.applied.append(applied)

    def suppose(self, triple: Triple) -> list[Triple]:
        """Add a triple that nobody asserts, and return it with all that follows. Rewind afterwards."""
        start = len(self.reasoner.order)
        self.reasoner.tell([triple], len(self.asserted) + 1)
        run_rules(self.reasoner, start, self.schema.rules)
        return self.reasoner.since(start)

    def prove(self, triple: Triple) -> Proof:
        return prove(triple, self.reasoner, self.asserted)

    def excerpt(self, revision: int, most: int | None = None) -> Excerpt:
        """A change, with no more than so many of the facts that it asserted, and of those that it retracted."""
        if revision <= self.saved.revision:
            return self.saved.excerpt(revision, most)
        change = self.applied[revision - self.saved.revision - 1].change
        shown = replace(change, facts=change.facts[:most], retracted=change.retracted[:most])
        return Excerpt(shown, len(change.facts), len(change.retracted))

    def mark(self) -> Mark:
        reasoner = self.reasoner
        logs = (
            self.applied,
            self.asserted.log,
            reasoner.order,
            reasoner.removals,
            self._replaced_notes,
            self._new_strings,
        )
        changes, facts, added, removed, notes, strings = map(len, logs)
        return Mark(changes, facts, added, removed, notes, strings, self.schema)

    def rewind(self, mark: Mark) -> None:
        self.schema = mark.schema
        del self.applied[mark.changes :]
        self.asserted.rewind(mark.facts)
        self.reasoner.rewind(mark.added, mark.removed)
        while len(self._new_strings) > mark.typed_strings:
            self._typed_strings.pop(self._new_strings.pop(), None)
        while len(self._replaced_notes) > mark.notes:
            kind, key, value = self._replaced_notes.pop()
            if value is None:
                self._notes[kind].pop(key, None)
            else:
                self._notes[kind][key] = value

    def whole(self) -> Change:
        """One change that makes an empty store equal to this one, but for its history."""
        schema, facts = self.schema, self.asserted.standing()
        notes = [(kind, key, value) for kind, entries in self.notes.items() for key, value in entries.items()]
        return Change(
            facts, list(schema.shapes), schema.rules, dict(schema.declared), sorted(self.typed_strings), notes
        )
