"""The templates of generated data. Each node of a solved scenario is one, of which any number of copies can be made.

Copy `index` of a template is a function of the seed alone, so any process can make any node, and link to any other.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, text
from ..recipes.model import PropertyRecipe, Recipe
from ..values import ValueSpec
from ..values.date_order import DateName
from .fanout import ONE, Fanout
from .unique_values import Numbering

DAYS_BACK = 1520  # the most by which a copy's dates are earlier than its value template's
UNLIMITED = 1 << 60

Copy = tuple[int, int]  # a template's place, and an index among its copies


class ValueTemplate(NamedTuple):
    """The values of a node, as format strings: {0} is its number, {1} what tells it from namesakes, {2} its
    dates, and each further field a draw from one of the pools."""

    formats: tuple[str, ...]
    samples: tuple[Term, ...]  # values that are known to fit, for when a filled template does not
    pools: tuple[Sequence[Any], ...] = ()
    days: tuple[int, ...] = ()
    distinct: int = UNLIMITED  # after this many nodes, names are likely to repeat
    slowness: int = 1  # divides the days by which dates move, to keep them above a bound


class ValueSlot(NamedTuple):
    """A literal, an address that the data does not describe, or one of the input's individuals."""

    predicate: Term
    chance: float  # of being written
    solved: Term  # as in the scenario
    place: int = -1  # among a value template's formats
    options: tuple[Term, ...] = ()  # to choose from, if it has no place
    limits: ValueSpec | None = None  # what a filled template has to be checked against
    key: Numbering | None = None


class Pairing(Enum):
    """How the copies of a link find their targets."""

    DRAWN = "drawn"  # each by chance
    DEALT = "dealt"  # all together, so that the number that lead to each target is known and bounded
    PARALLEL = "parallel"  # each to the copy with its own index, so that the scenario's structure repeats


class TargetBranch(NamedTuple):
    """Templates whose copies are taken as one list of targets."""

    places: tuple[int, ...]
    weight: float = 1


@dataclass(frozen=True, eq=False)
class LinkTemplate:
    """The links of one property that lead to one kind of node."""

    predicate: Term
    solved: tuple[int, ...]  # the targets in the scenario
    branches: tuple[TargetBranch, ...]
    pairing: Pairing = Pairing.DRAWN
    presence: float = 1  # the share of nodes that get a number from the fanout
    fanout: Fanout = ONE
    bounds: tuple[int, int] = (1, 1)  # of a node's number of links, where counts call for other numbers than those
    incoming: tuple[int, int] = (0, UNLIMITED)  # of a target's number of these links
    owned: bool = False  # each target should have exactly one
    skew: float | None = None
    inverse: Term | None = None  # each link is also written backwards, with this property
    pool: Hashable = None  # dealt links with the same one share the bounds of a target
    tracked: bool = False  # whoever validates a target has to see all of these links to it
    steered: bool = False  # by a recipe

    @property
    def targets(self) -> list[int]:
        return [place for branch in self.branches for place in branch.places]

    @property
    def required(self) -> bool:
        return self.presence == 1 and self.bounds[0] > 0


@dataclass(frozen=True, eq=False)
class SteeredProperty:
    """A property of which a recipe says something."""

    predicate: Term
    recipe: PropertyRecipe
    fanout: Fanout
    spec: ValueSpec | None = None  # what the shapes ask of a value
    slots: tuple[ValueSlot, ...] = ()  # how values are made without a recipe
    link: LinkTemplate | None = None
    cells: tuple[tuple[Term, ...], ...] = ()  # the values in each row of a table
    classes: tuple[Term, ...] = ()  # that the shapes ask of an IRI which is made up
    key: Numbering | None = None  # where the values are numbered
    key_series: str = ""  # set if they have to be unique


@dataclass
class NodeTemplate:
    solved: Term
    scenario: int
    stem: str = ""  # what comes before a copy's number; with neither this nor a numbering there is one copy
    numbering: Numbering | None = None
    classes: frozenset[Term] = frozenset()
    borrowed: bool = False  # one of the input's individuals, of which the shapes make the data say more
    targeted: bool = False  # by sh:targetNode, or counted by such a node. Its first copy is in every view
    reference: bool = False  # a code or the like: there are a few, which all the data shares
    least: int = 0  # copies
    most: int = UNLIMITED
    idle: bool = False  # it has copies only where another template needs them
    group: str = ""  # of the recipe
    examples_of: tuple[Term, ...] = ()  # the shapes without a target that its copies are examples of
    iri_template: tuple[str, Mapping[str, Term]] | None = None  # with the property behind each variable
    values: list[ValueSlot] = field(default_factory=list)
    links: list[LinkTemplate] = field(default_factory=list)
    steered: list[SteeredProperty] = field(default_factory=list)  # each after those that it needs
    ordered: list[tuple[Term, Term, bool]] = field(default_factory=list)  # lesser, greater, and whether strictly
    languages: dict[Term, tuple[str, ...]] = field(default_factory=dict)  # in which a property's texts are written
    untranslated: set[str] = field(default_factory=set)  # the recipe's languages that some made-up text is not in
    dates: dict[Term, DateName] = field(default_factory=dict)  # the properties whose values are dates
    value_templates: list[ValueTemplate] = field(default_factory=list)

    @property
    def single(self) -> bool:
        return not (self.stem or self.numbering)

    @property
    def all_links(self) -> list[LinkTemplate]:
        return [*self.links, *(prop.link for prop in self.steered if prop.link)]

    @property
    def noun(self) -> str:
        return self.stem.rpartition("/")[2].strip("<_:-") or text(self.solved)


@dataclass(frozen=True)
class Quota:
    """How many copies some templates have together."""

    name: str
    places: tuple[int, ...]
    count: int
    fixed: bool = False  # it is no proportion
    line: int | None = None


class ViewDepth(NamedTuple):
    """The shapes that chunks are validated against, and along which links they or the rules read."""

    shapes: Graph
    into: frozenset[Term] | None  # the properties of whose values more than the types is read. None is all
    back: frozenset[Term]  # those whose values are validated with the link, by the chunk that has it

    def describes(self, predicate: Term, is_own: bool) -> bool:
        """Whether a view has the target of a link in full, given whose link it is."""
        return self.into is None or predicate in self.into or (is_own and predicate in self.back)


@dataclass(frozen=True)
class BulkTemplate:
    templates: list[NodeTemplate]
    seed: int
    recipe: Recipe
    quotas: list[Quota]
    facts: Mapping[Term, Sequence[Triple]]  # what is restated of each of the input's individuals, once it is used
    first_numbers: dict[str, int]  # by stem, where the input has names of its own under it
    base: str
    locale: str
    depth: ViewDepth
    whole_rule: str  # a rule that reads across all the data, which is then made in one piece
    in_one_piece: bool = False  # the view of any chunk would have most of the data

    @property
    def size(self) -> int:
        """The triples of one copy of every template."""
        return sum(len(t.values) + len(t.steered) + sum(len(k.solved) for k in t.links) for t in self.templates)
