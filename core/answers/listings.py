"""Build an answer that lists or counts terms."""

from collections.abc import Iterable
from dataclasses import replace

from ..ontology.model import Reached
from ..rdf.terms import Term
from ..text.english import counted
from .answer import Answer, number
from .indexes import AnswerIndexes
from .parsed_question import ParsedQuestion

_INCOMPLETE = "The list may be incomplete: {} is defined by conditions, and a full OWL reasoner may find more."


def counting(answer: Answer | None, query: ParsedQuestion) -> Answer | None:
    if answer is None or not query.count:
        return answer
    if query.topic in ("definition", "restrictions"):
        return None
    unsure = not answer.values and any("incomplete" in note for note in answer.notes)
    return replace(answer, intent="count", values=() if unsure else (number(len(answer.values)),))


def listing(query: ParsedQuestion, found: Reached, said: str, notes: Iterable[str] = ()) -> Answer:
    facts = tuple(fact for group in found.values() for fact in group)
    return Answer(said, query.topic, (query.thing,) if query.thing else (), tuple(found), facts, tuple(notes))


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


def incomplete(known: AnswerIndexes, cls: Term) -> list[str]:
    ontology = known.ontology
    unsure = cls in ontology.classes and ontology.is_defined(cls)
    return [_INCOMPLETE.format(known.wording.name(cls))] if unsure else []
