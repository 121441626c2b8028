"""A resolved recipe: the one description of the data that is wanted.

Every name is a full term, every value is a term in its property's datatype, and subclasses have inherited what is said
of their superclasses. Whatever is None or left out is decided as without a recipe.

>>> recipe = Recipe(classes={"<urn:Order>": ClassRecipe(cls="<urn:Order>", count=20)})
>>> Recipe.model_validate(recipe.model_dump(mode="json")) == recipe
True
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from ...errors import InputError
from ...rdf.terms import Term

FORMAT = 1

# The key of an entry of `Recipe.classes`: a class's IRI as a term, or a group's name, which never starts with "<".
GroupKey = str


class RecipePart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class CountRange(NamedTuple):
    """From `least` to `most` values, evenly drawn. The weight is among the other ranges of the property."""

    least: int
    most: int
    weight: float = 1


class RecipeExpression(RecipePart):
    """A SPARQL expression over a node's own values. It has no graph pattern, aggregate, chance or clock."""

    text: str  # its prefixed names are those of `Recipe.prefixes`
    variables: dict[str, Term] = {}  # the property behind each variable, named without "?"


class LinkTargets(RecipePart):
    """Links to generated nodes."""

    kind: Literal["link"] = "link"
    # Weights by a key of `Recipe.classes` or the id of an instance. Empty: whatever the shapes allow.
    to: dict[str, float] = {}
    owned: bool = False  # each target is made for this node alone
    skew: float | None = None  # the exponent of Zipf's law. 0 is exactly even
    inverse: Term | None = None  # each link is also written backwards, with this property


class ListedValues(RecipePart):
    """Given literals or IRIs, with weights. Nothing is made up about a given IRI beyond what the shapes require."""

    kind: Literal["values"] = "values"
    weights: dict[Term, float]


class Between(RecipePart):
    """Numbers, dates or times, evenly between two bounds, both included."""

    kind: Literal["between"] = "between"
    low: Term
    high: Term


class Normal(RecipePart):
    """Numbers or dates by mean and deviation, within these bounds and those of the shapes."""

    kind: Literal["normal"] = "normal"
    mean: Term
    deviation: Term  # a number, or a duration for dates
    low: Term | None = None
    high: Term | None = None


class Quantiles(RecipePart):
    """Numbers or dates of any distribution: each gap between neighbouring points is as likely, and even within."""

    kind: Literal["quantiles"] = "quantiles"
    points: tuple[Term, ...]  # two or more, ascending. They may repeat


class FakerValues(RecipePart):
    kind: Literal["faker"] = "faker"
    provider: str  # a method of Faker that takes no argument, from `faker_providers.PROVIDERS`


class TextPattern(RecipePart):
    """Texts that match a regular expression in whole."""

    kind: Literal["pattern"] = "pattern"
    regex: str
    is_iri: bool = False  # each text is an IRI, about which nothing else is said


class After(RecipePart):
    """Later or greater than another value of the node. A node that lacks that value lacks this one."""

    kind: Literal["after"] = "after"
    property: Term
    by: tuple[Term, Term] | None = None  # the least and the most: durations, or numbers for a number


class Series(RecipePart):
    """Evenly spaced times, or numbers: one series for each value of the property `per`, or one in all."""

    kind: Literal["series"] = "series"
    start: Term
    every: Term  # a duration, or a number for a number
    per: Term | None = None


class Walk(RecipePart):
    """Numbers that move by at most `step` from one point of a series to the next, within the bounds."""

    kind: Literal["walk"] = "walk"
    start: Term
    step: Term
    per: Term | None = None
    low: Term | None = None
    high: Term | None = None


class Computed(RecipePart):
    """The value of an expression. A node for which it is an error has no value."""

    kind: Literal["expression"] = "expression"
    expression: RecipeExpression


IndependentSource = Annotated[
    ListedValues | Between | Normal | Quantiles | FakerValues | TextPattern, Field(discriminator="kind")
]


class Mixture(RecipePart):
    """Each value comes from one of several sources, by weight. None stands for a value made as without a recipe."""

    kind: Literal["mix"] = "mix"
    parts: tuple[tuple[IndependentSource | None, float], ...]


ValueSource = Annotated[
    IndependentSource | LinkTargets | Mixture | After | Series | Walk | Computed, Field(discriminator="kind")
]


class PropertyRecipe(RecipePart):
    """What the nodes of a group have for one property.

    A node has it if `when` holds and it is among the share `presence`. With neither, every node has it. It then gets
    `count` values, or without a count as few as the shapes allow, and at least one.
    """

    count: tuple[CountRange, ...] | None = None
    presence: float | None = None
    when: RecipeExpression | None = None
    source: ValueSource | None = None
    # Of the literals that the source makes. Bounds may be numbers where this is xsd:string.
    datatype: Term | None = None
    language: str | None = None
    decimals: int | None = None  # the places to which drawn numbers are rounded
    line: int | None = None

    @property
    def is_left_out(self) -> bool:
        return self.presence == 0 or (self.count is not None and not any(most for _, most, _ in self.count))

    @property
    def needs(self) -> list[Term]:
        """The node's other properties, which must be decided first."""
        found = [*self.when.variables.values()] if self.when else []
        match self.source:
            case Computed(expression=expression):
                found += expression.variables.values()
            case After(property=other) | Series(per=str(other)) | Walk(per=str(other)):
                found.append(other)
        return list(dict.fromkeys(found))


class ClassRecipe(RecipePart):
    """A group of nodes that are made alike. No node is in two groups, and a class may have several."""

    cls: Term
    also: tuple[Term, ...] = ()  # further types of each node
    count: int | None = None  # of this group alone, its named instances included. None: as many as links need
    fixed: bool = False  # the count is no proportion: it stays as it is under a number of triples
    # The nodes have only these types and properties, and what the shapes require.
    closed: bool = False
    blank: bool = False  # the nodes are blank nodes
    names: tuple[str, ...] = ()  # to draw from. The label, and other values that mention the name, follow
    # Node n takes row n, starting again after the last. An empty cell is an empty tuple: the node has no value.
    rows: tuple[dict[Term, tuple[Term, ...]], ...] = ()
    properties: dict[Term, PropertyRecipe] = {}  # each after those that it needs
    line: int | None = None

    @property
    def types(self) -> tuple[Term, ...]:
        return (self.cls, *self.also)


class NamedInstance(RecipePart):
    """One node, made once at any size. Its group decides the properties that it says nothing of."""

    id: str  # no key of `Recipe.classes` is the same
    group: GroupKey
    label: str = ""  # its name, in whichever property holds names
    iri: Term | None = None
    note: str = ""  # what a model should know when it writes the values
    values: dict[Term, tuple[Term, ...]] = {}  # literals and given IRIs. An empty tuple: it has none
    links: dict[Term, tuple[str, ...]] = {}  # to other instances, by id
    line: int | None = None


class Recipe(RecipePart):
    """Each group that a link or an instance names is in `classes`, if need be with no count."""

    name: str = "the recipe"  # for messages: its file
    prefixes: dict[str, str] = {}
    languages: tuple[str, ...] = ()  # tags. A made-up text gets those that are true of it
    locale: str | None = None
    story: str = ""
    cast: tuple[str, ...] = ()  # names, places and dates that a model should use throughout
    # Classes that are not listed get instances as without a recipe, and a group takes in its unlisted subclasses.
    others: bool = False
    classes: dict[GroupKey, ClassRecipe] = {}
    instances: tuple[NamedInstance, ...] = ()
    declared: tuple[Term, ...] = ()  # the classes and properties that it uses, and the input does not have
    files: tuple[str, ...] = ()  # the local files that it was read from, its tables included

    def error(self, cause: str, line: int | None) -> InputError:
        return InputError(cause, self.name, line)
