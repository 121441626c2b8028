"""What a translation did."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["class", "property", "value"]


@dataclass(frozen=True)
class ReplacedTerm:
    term: str
    role: Role
    uses: int
    by: list[str]
    relation: str  # broadMatch where the output says less than the input did


@dataclass(frozen=True)
class KeptTerm:
    term: str
    role: Role
    uses: int
    reason: str


@dataclass(frozen=True)
class TranslationReport:
    """Terms are full IRIs, and each list has the most used first."""

    into: list[str]  # the namespaces of the terms that were written
    read: int  # triples
    changed: int  # of those that were read
    written: int
    replaced: list[ReplacedTerm]
    untranslated: list[KeptTerm]  # their triples are in the output as they were
    notes: list[str] = field(default_factory=list)
    prefixes: dict[str, str] = field(default_factory=dict)
    format: int = 1
