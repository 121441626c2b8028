"""The templates of bulk data. Each node of a solved scenario is one, of which any number of copies can be made.

Copies of a template are alike to the shapes that look at them, so a link may lead to any of them. The exceptions are
links that a shape counts from their far end: those lead to a copy of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...rdf.terms import Term
from ..values import ValueSpec
from .unique_values import Numbering

DAYS_BACK = 1520  # the most by which a copy's dates are earlier than its value template's


class ValueTemplate(NamedTuple):
    """The values of a node, as format strings: {0} is its number, {1} what tells it from namesakes, {2} its
    dates, and each further field a draw from one of the pools."""

    formats: tuple[str, ...]
    samples: tuple[Term, ...]  # values that are known to fit, for when a filled template does not
    pools: tuple[Sequence[Any], ...] = ()
    days: tuple[int, ...] = ()
    distinct: int = 1 << 62  # after this many nodes, names are likely to repeat
    slowness: int = 1  # divides the days by which dates move, to keep them above a bound


class ValueSlot(NamedTuple):
    """A literal, or an address that the data does not describe."""

    predicate: Term
    chance: float  # of being written
    solved: Term  # as in the scenario
    place: int = -1  # among a value template's formats
    options: tuple[Term, ...] = ()  # to choose from, if it has no place
    limits: ValueSpec | None = None  # what a filled template has to be checked against
    key: Numbering | None = None


class LinkTemplate(NamedTuple):
    predicate: Term
    chance: float
    targets: tuple[int, ...]  # the scenario's template first, then others that would do
    owned: bool = False  # it leads to a new copy, if there can be one
    exclusive: bool = False  # and nothing else will do
    room: int = 0  # for further values
    local: bool = False  # it stays within its chunk
    sharers: int = 0  # how many copies may lead to one exclusive target, if that is more than one


@dataclass
class NodeTemplate:
    solved: Term
    scenario: int
    stem: str = ""  # what comes before a copy's number; with neither this nor a numbering there is one copy
    numbering: Numbering | None = None
    classes: frozenset[Term] = frozenset()
    borrowed: bool = False  # one of the input's individuals, written only where a link leads to it
    targeted: bool = False  # by sh:targetNode
    reference: bool = False  # a code or the like: there are a few, which all the data shares
    values: list[ValueSlot] = field(default_factory=list)
    links: list[LinkTemplate] = field(default_factory=list)
    brings: list[int] = field(default_factory=list)  # the templates that have to link to each copy
    value_templates: list[ValueTemplate] = field(default_factory=list)

    @property
    def single(self) -> bool:
        return not (self.stem or self.numbering)

    @property
    def burden(self) -> tuple[int, int]:
        """The other nodes that a copy needs, and then the values."""
        needed = sum(link.chance == 1 for link in self.links) + len(self.brings)
        return needed, sum(value.chance == 1 for value in self.values)


@dataclass(frozen=True)
class BulkTemplate:
    templates: list[NodeTemplate]
    seed: int
    counts: dict[Term, int]  # the proportions that were asked for
    first_numbers: dict[str, int]  # by stem, where the input has names of its own under it

    @property
    def size(self) -> int:
        """The triples of one copy of every template."""
        return sum(len(template.values) + len(template.links) for template in self.templates)
