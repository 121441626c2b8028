"""The inputs of the value generator: the constraints on one value, and the node that it is about."""

from dataclasses import dataclass
from typing import Literal

from ...rdf.terms import Term
from ...shapes.model import Limit

Edge = tuple[Term, str, Term]  # a link between two nodes, with the property's name


@dataclass(frozen=True)
class ValueSpec:
    """One value of one property: the constraints it must meet, then what the property means."""

    predicate: Term
    # An "iri" value is an address that the data does not describe: a page, a mailbox, a licence.
    kind: Literal["literal", "iri", "either"] = "either"
    datatype: Term | None = None
    # Language ranges, of which the tag must match one. With a datatype of rdf:langString and no
    # range, the locale's language is used.
    languages: tuple[str, ...] = ()
    low: Limit | None = None
    high: Limit | None = None
    min_length: int = 0
    max_length: int | None = None
    patterns: tuple[tuple[str, str], ...] = ()  # sh:pattern and sh:flags
    unique: bool = False  # part of a key: no other node may have this value
    index: int = 0  # which of the node's values for this property; each must differ from the others

    name: str = ""  # the property's label, as words
    description: str = ""
    examples: tuple[Term, ...] = ()  # skos:example and the like: a value, or prose about values
    unit: str = ""

    # The rest come from Meanings.explained, which reads the ontology.
    meaning: str = ""  # what a well-known property with a misleading name is to be read as
    synonyms: tuple[str, ...] = ()  # its name in English, and those of its equivalents
    broader: tuple[str, ...] = ()  # its labels, then the names of the properties above it, nearest first
    defined_as: str = ""  # the noun phrase that its definition starts with
    stated_range: tuple[str, str] | None = None  # the lowest and highest number, by its definition
    lists_values: bool = True  # what follows "e.g." in the description may be values
    is_general: bool = False  # it is offered for almost any class, so a node need not have a use for it
    form: str = ""  # the datatype that suits it on this node's class


@dataclass(frozen=True)
class Subject:
    """The node that values are about."""

    id: Term
    classes: tuple[str, ...] = ()  # its class's name as words, then its ancestors', nearest first
    ordinal: int = 1  # it is the n-th node of its class
    definition: str = ""  # what the ontology says its class is
    label: str | None = None  # set for the input's own individuals, whose names are given
    constants: tuple[tuple[str, str], ...] = ()  # the property name and text of each literal that is already settled
    # These, down to `stage`, come from NodeValueWriter.settle, which sees all the nodes.
    rank: int = 0  # its place among the nodes whose names come from the same templates
    serial: int = 0  # its place among all the new nodes
    wording: str = ""  # a template for its name, in place of its kind's
    copy: int = 0  # the number that sets its name apart, where no other words do
    shared: tuple[tuple[str, str], ...] = ()  # picks taken over from neighbours: a list, and the name of a row
    era: float | None = None  # from 0 to 1: how late in the scenario its dates fall
    period: tuple[int, int] | None = None  # when it starts and ends, where its links or its state decide that
    born: int | None = None
    stage: str = ""  # planned, ongoing or ended
    # Property name and target of each outgoing link, then name and source of each incoming one.
    # These neighbours come without links of their own.
    links: tuple[tuple[str, "Subject"], ...] = ()
    linked_from: tuple[tuple[str, "Subject"], ...] = ()
