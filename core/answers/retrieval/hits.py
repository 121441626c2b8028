"""What retrieval returns."""

from dataclasses import dataclass
from typing import Literal

from ...rdf.terms import Term

Kind = Literal["class", "property", "individual"]


@dataclass(frozen=True)
class Hit:
    iri: Term
    label: str
    kind: Kind
    score: float  # between 0 and 1, and comparable within one list only


@dataclass(frozen=True)
class Retrieval:
    """Best first. Terms are classes and properties, and individuals include SKOS concepts."""

    terms: list[Hit]
    individuals: list[Hit]


@dataclass(frozen=True)
class Passage:
    iri: Term
    text: str
