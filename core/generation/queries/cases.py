"""The ways in which a query can get an answer, each as plain triple patterns and conditions on their variables."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...rdf.terms import Term, Triple
from .tree import Operand, QueryTriple, substituted

T = TypeVar("T")
_MOST_EXPANSIONS = 400


@dataclass
class QueryCase:
    """One choice among a query's branches, optional parts, path lengths and group sizes."""

    triples: list[Triple] = field(default_factory=list)
    about_input: list[QueryTriple] = field(default_factory=list)  # those that only the ontology can match
    conditions: list[Operand] = field(default_factory=list)
    computed: list[Operand] = field(default_factory=list)  # expressions that should have a value, and not an error
    absent: list[Triple] = field(default_factory=list)  # a variable that no triple binds stands for anything
    # 1 if a variable's value should be above all others of its property, -1 if below, and 0 if just unlike them.
    ranks: list[tuple[Term, int]] = field(default_factory=list)

    def substituted(self, values: dict[Term, Any]) -> "QueryCase":
        return substituted(self, values)

    def extend(self, other: "QueryCase") -> None:
        for name, items in vars(other).items():
            setattr(self, name, list(dict.fromkeys((*getattr(self, name), *items))))


class ImpossibleCase(Exception):
    """The choices that were made ask for two things that exclude each other."""


class Picker:
    """Takes the first option, except at the places that `preset` names. It counts the options at each place."""

    def __init__(self, preset: dict[int, int]) -> None:
        self.preset, self.sizes = preset, list[int]()

    def __call__(self, options: Sequence[T]) -> T:
        if not options:
            raise ImpossibleCase
        self.sizes.append(len(options))
        return options[self.preset.get(len(self.sizes) - 1, 0)]


def all_cases(expand: Callable[[Picker], QueryCase]) -> Iterator[QueryCase]:
    """Each different case, those that depart least from the first options first."""
    waiting, seen = deque[dict[int, int]]([{}]), list[QueryCase]()
    for _ in range(_MOST_EXPANSIONS):
        if not waiting:
            return
        picker = Picker(preset := waiting.popleft())
        try:
            if (case := expand(picker)) not in seen:
                seen.append(case)
                yield case
        except ImpossibleCase:
            pass
        for place in range(max(preset, default=-1) + 1, len(picker.sizes)):
            waiting += (preset | {place: option} for option in range(1, picker.sizes[place]))
