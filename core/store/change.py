"""One write to a store, and what it did to the closure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

from ..rdf.terms import Term, Triple
from .facts import By, Fact
from .rules import Rule

T = TypeVar("T")

Action = Literal["retract", "replace", "withdraw", "undo"]
# A rule's name and then its premises. One flat tuple is half the memory of a Reason.
PackedReason = tuple


class Correction(NamedTuple):
    """Who took something back, on what authority, and why."""

    action: Action
    source: Term
    by: By = "person"
    reason: str = ""
    undoes: int | None = None  # a revision


@dataclass(frozen=True)
class Change:
    """One write. A store is the sum of its changes. What a change takes back goes before what it adds comes."""

    facts: Sequence[Fact] = ()
    shapes: Sequence[Triple] = ()
    rules: Sequence[Rule] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    typed_strings: Sequence[Term] = ()
    notes: Sequence[tuple[str, str, str]] = ()  # kind, key and JSON text
    retracted: Sequence[Fact] = ()
    withdrawn_shapes: Sequence[Triple] = ()
    withdrawn_rules: Sequence[Rule] = ()
    correction: Correction | None = None

    def __bool__(self) -> bool:
        """Whether it makes a difference. A correction alone makes none."""
        return any(part for name, part in vars(self).items() if name != "correction")

    @property
    def alters_schema(self) -> bool:
        """Whether it adds or withdraws a shape or a rule."""
        return bool(self.shapes or self.rules or self.withdrawn_shapes or self.withdrawn_rules)


class Applied(NamedTuple):
    """The part of a change that was new. A triple that it removed and added again has a new proof."""

    change: Change
    removed: Sequence[Triple]
    added: Sequence[Triple]
    reasons: Sequence[PackedReason | None]  # one for each added triple, and None if it was asserted


class StoreDelta(NamedTuple):
    """What a store holds at one revision and not at another."""

    triples: list[Triple]
    facts: list[Fact]


def net(added: Sequence[Sequence[T]], removed: Sequence[Sequence[T]]) -> tuple[list[T], list[T]]:
    """What was gained and what was lost, after several additions and removals.

    >>> net([["a", "b"], ["c"]], [["b"], ["d"]])
    (['a', 'c'], ['d'])
    """
    if not any(removed):
        return list(chain.from_iterable(added)), []
    balance = Counter(chain.from_iterable(added))
    balance.subtract(chain.from_iterable(removed))
    return [each for each, n in balance.items() if n > 0], [each for each, n in balance.items() if n < 0]


def differences(steps: Sequence[Applied]) -> tuple[StoreDelta, StoreDelta]:
    """What these steps gained and lost in all."""
    triples = net([step.added for step in steps], [step.removed for step in steps])
    facts = net([step.change.facts for step in steps], [step.change.retracted for step in steps])
    return StoreDelta(legal(triples[0]), facts[0]), StoreDelta(legal(triples[1]), facts[1])


def legal(triples: Iterable[Triple]) -> list[Triple]:
    """Without those whose predicate is a blank node, which only the reasoner uses."""
    return [triple for triple in triples if triple[1][0] == "<"]
