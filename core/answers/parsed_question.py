"""A parsed question: the terms and properties that fill the slots of its pattern."""

from dataclasses import dataclass

from ..rdf.terms import Term
from .property_words import Steps


@dataclass(frozen=True)
class ParsedQuestion:
    thing: Term = ""  # X, what the question is about
    value: tuple[Term, ...] = ()  # Y, a second thing, with the literals that are written like it
    kind: Term = ""  # K, the class that the results must be in
    steps: Steps = ()  # the properties that a noun or a verb may mean
    topic: str = ""  # H or C: a word of the ontology's own structure
    count: bool = False
    who: bool = False
