"""The results of `Answerer.answer`."""

from dataclasses import dataclass

from ..rdf.terms import Term, Triple, literal
from ..rdf.vocabulary import XSD


@dataclass(frozen=True)
class Answer:
    """An answer in words and as data. With no values, the question was understood and the graph does not say.

    `facts` are the triples that it rests on, which `Store.why` can prove, and `notes` say what it may have missed.
    """

    text: str
    intent: str
    about: tuple[Term, ...] = ()  # what a pronoun in the next question may mean
    values: tuple[Term, ...] = ()  # all of them, where the text lists only the first
    facts: tuple[Triple, ...] = ()
    notes: tuple[str, ...] = ()
    question: str = ""  # in a form that needs no earlier turn, to be the next turn's `previous`
    is_cut_short: bool = False  # the reasoner ran out of time or failed, so another try may find more


@dataclass(frozen=True)
class Ambiguous:
    """A name in the question fits several terms. Ask again with one of them in `chosen`, under `mention`."""

    mention: str
    candidates: tuple[Term, ...]


def number(count: int) -> Term:
    return literal(str(count), XSD.integer)


def truth(holds: bool) -> Term:
    return literal(str(holds).lower(), XSD.boolean)
