"""Build an answer that lists or counts terms."""

from collections.abc import Iterable
from dataclasses import replace

from ..ontology.model import Facts, Reached
from ..rdf.terms import Term
from ..text.english import counted
from .answer import Answer, number
from .entailments import is_incomplete
from .indexes import AnswerIndexes
from .parsed_question import ParsedQuestion


def counting(answer: Answer | None, query: ParsedQuestion) -> Answer | None:
    if answer is None or not query.count:
        return answer
    if query.topic in ("definition", "restrictions"):
        return None
    unsure = not answer.values and is_incomplete(answer.notes)
    return replace(answer, intent="count", values=() if unsure else (number(len(answer.values)),))


def listing(query: ParsedQuestion, found: Reached, said: str, notes: Iterable[str] = ()) -> Answer:
    facts = tuple(fact for group in found.values() for fact in group)
    about = (query.thing,) if query.thing else ()
    return Answer(said, query.topic, about, tuple(found), facts, tuple(dict.fromkeys(notes)))


def listing_of(known: AnswerIndexes, query: ParsedQuestion, found: Reached, one: str, many: str = "") -> Answer:
    wording = known.wording
    name = wording.name(query.thing)
    if not found:
        return listing(query, found, f"The graph gives no {one} of {name}.")
    said = f"{name} has {counted(len(found), one, many)}: {in_order(known, found)}"
    return listing(query, found, said.removesuffix(".") + ".")


def noting_retired(known: AnswerIndexes, answer: Answer) -> Answer:
    """The answer, saying which of the listed terms are no longer to be used."""
    retired = [term for term in answer.values if term not in answer.about and known.ontology.is_retired(term)]
    return replace(answer, text=f"{answer.text} Deprecated: {in_order(known, retired)}.") if retired else answer


def in_order(known: AnswerIndexes, terms: Iterable[Term]) -> str:
    terms = list(terms)
    return known.wording.names(
        sorted(terms, key=lambda t: known.wording.name(t).casefold()) if len(terms) < 1000 else terms
    )


def noting_empty(known: AnswerIndexes, answer: Answer, empty: Iterable[tuple[Term, Facts]]) -> Answer:
    """The answer, saying which of its classes are unsatisfiable, and with the facts that show it."""
    if not (found := dict(empty)):
        return answer
    said = f"{answer.text} {in_order(known, found)} can have no instance: the axioms rule it out."
    return replace(answer, text=said, facts=(*(fact for facts in found.values() for fact in facts), *answer.facts))
