"""The in-memory contents of a store, with changes applied and rolled back. Nothing here validates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import DCT, SKOS
from .asserted_facts import AssertedFacts
from .facts import Fact
from .proofs import Proof, prove
from .reasoner import Reasoner
from .rule_engine import run_rules
from .rules import Rule

if TYPE_CHECKING:
    from ..shapes.validator import Validator

COMMON_PREFIXES = {
    "skos": str(SKOS),
    "dct": str(DCT),
    "prov": "http://www.w3.org/ns/prov#",
    "schema": "https://schema.org/",
}


@dataclass(frozen=True)
class Change:
    """One write. A store is the sum of its changes, and what is inferred is worked out again from them."""

    facts: Sequence[Fact] = ()
    shapes: Sequence[Triple] = ()
    rules: Sequence[Rule] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    typed_strings: Sequence[Term] = ()
    notes: Sequence[tuple[str, str, str]] = ()  # kind, key and JSON text

    def __bool__(self) -> bool:
        return any(vars(self).values())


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


class Mark(NamedTuple):
    facts: int
    triples: int
    notes: int
    typed_strings: int


class Contents:
    def __init__(self) -> None:
        self.asserted, self.reasoner = AssertedFacts(), Reasoner()
        self.closure = self.reasoner.closure
        self.schema = StoreSchema(Graph(), (), {})
        self.notes: dict[str, dict[str, str]] = {}
        self.typed_strings: dict[Term, None] = {}
        self._replaced_notes: list[tuple[str, str, str | None]] = []

    @property
    def prefixes(self) -> Prefixes:
        return self.schema.prefixes

    def apply(self, change: Change) -> Change:
        """Returns the part of the change that was new."""
        old, start = self.schema, len(self.reasoner.order)
        shapes = [triple for triple in change.shapes if triple not in old.shapes]
        rules = [rule for rule in dict.fromkeys(change.rules) if rule not in old.rules]
        # A prefix keeps its first meaning, so that a query written yesterday asks the same today.
        prefixes = {name: space for name, space in change.prefixes.items() if name not in old.declared}
        if shapes or rules or prefixes:
            self.schema = StoreSchema(Graph([*old.shapes, *shapes]), (*old.rules, *rules), {**old.declared, **prefixes})
        typed_strings = [term for term in change.typed_strings if term not in self.typed_strings]
        self.typed_strings.update(dict.fromkeys(typed_strings))
        for kind, key, value in change.notes:
            self._replaced_notes.append((kind, key, self.notes.setdefault(kind, {}).get(key)))
            self.notes[kind][key] = value
        facts, triples = [], []
        for fact in change.facts:
            if triple := self.asserted.record(fact):
                facts.append(fact)
                triples.append(triple)
        self.reasoner.tell(triples, len(self.asserted))
        run_rules(self.reasoner, start, self.schema.rules, rules)
        return Change(facts, shapes, rules, prefixes, typed_strings, change.notes)

    def suppose(self, triple: Triple) -> list[Triple]:
        """Add a triple that nobody asserts, and return it with all that follows. Rewind afterwards."""
        start = len(self.reasoner.order)
        self.reasoner.tell([triple], len(self.asserted) + 1)
        run_rules(self.reasoner, start, self.schema.rules)
        return self.reasoner.since(start)

    def prove(self, triple: Triple) -> Proof:
        return prove(triple, self.reasoner, self.asserted)

    def sizes(self) -> Mark:
        return Mark(len(self.asserted), len(self.reasoner.order), len(self._replaced_notes), len(self.typed_strings))

    def mark(self) -> tuple[Mark, StoreSchema]:
        return self.sizes(), self.schema

    def rewind(self, mark: tuple[Mark, StoreSchema]) -> None:
        sizes, self.schema = mark
        self.asserted.rewind(sizes.facts)
        self.reasoner.rewind(sizes.triples)
        while len(self.typed_strings) > sizes.typed_strings:
            self.typed_strings.popitem()
        while len(self._replaced_notes) > sizes.notes:
            kind, key, value = self._replaced_notes.pop()
            if value is None:
                self.notes[kind].pop(key, None)
            else:
                self.notes[kind][key] = value

    def whole(self) -> Change:
        """One change that makes an empty store equal to this one."""
        schema = self.schema
        notes = [(kind, key, value) for kind, entries in self.notes.items() for key, value in entries.items()]
        facts = list(self.asserted.between(0, len(self.asserted)))
        return Change(
            facts, list(schema.shapes), schema.rules, dict(schema.declared), sorted(self.typed_strings), notes
        )
