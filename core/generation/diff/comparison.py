"""The result of comparing two versions."""

from dataclasses import dataclass, field
from typing import Literal

from .sentences import Direction
from .terms import TermChange
from .witnesses import Condition


@dataclass(frozen=True)
class VersionChange:
    """A change with its witness. The words are one line of Markdown, with all that the input says in code spans."""

    kind: Direction
    shape: str | None  # these three as in the manifest of counterexamples, in the version that rejects the witness
    path: str | None
    component: str
    witness: str  # the name of its file
    applies_to: list[str]
    summary: str
    about: str  # the paths that the summary starts with, if it does
    before: str | None  # what the old version asks, as words that follow "must"
    after: str | None
    axiom: str | None
    focus: str | None
    severity: str
    checked_against: Literal["shapes", "axioms"]
    conditions: list[Condition]
    also_breaks: list[str]
    turtle: str


@dataclass(frozen=True)
class UnwitnessedChange:
    """A difference in what the versions say, with no data that shows it."""

    applies_to: list[str]
    summary: str
    reason: str = ""
    may_be: Direction | None = None  # None if it may be either


@dataclass(frozen=True)
class Comparison:
    old: str  # the names of the inputs
    new: str
    changes: list[VersionChange] = field(default_factory=list)
    undecided: list[UnwitnessedChange] = field(default_factory=list)
    no_effect: list[UnwitnessedChange] = field(default_factory=list)
    terms: list[TermChange] = field(default_factory=list)
    hierarchy: list[str] = field(default_factory=list)  # changed links that no unchanged constraint depends on
    unchecked: list[str] = field(default_factory=list)  # why the comparison covers less than the inputs say
    derived_shapes: dict[str, str] = field(default_factory=dict)  # for ontologies, the Turtle of "old" and "new"

    @property
    def tightened(self) -> list[VersionChange]:
        return [change for change in self.changes if change.kind == "tightened"]

    @property
    def loosened(self) -> list[VersionChange]:
        return [change for change in self.changes if change.kind == "loosened"]
