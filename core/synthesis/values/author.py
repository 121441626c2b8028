"""Realistic values for a node."""

from collections.abc import Sequence

from ...rdf.terms import Term
from .wants import Subject, Want


class Author:
    def __init__(self, seed: int, locale: str = "en_US") -> None:
        self.seed, self.language = seed, locale[:2].lower()

    def name(self, subject: Subject) -> str:
        return subject.label or f"{(*subject.classes, 'item')[0].capitalize()} {subject.ordinal}"

    def describe(self, subject: Subject, wants: Sequence[Want], attempt: int = 0) -> list[Term | None]:
        return [None] * len(wants)
