"""Answer questions about classes that can have no instance."""

from dataclasses import replace

from ..text.english import counted
from .answer import Answer, number, truth
from .entailments import REASONED, is_incomplete
from .indexes import AnswerIndexes
from .listings import counting, in_order, listing
from .parsed_question import ParsedQuestion


def unsatisfiable_classes(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Which classes are unsatisfiable."""
    query, found = (
        replace(query, topic="unsatisfiable"),
        known.entailments.unsatisfiable(sorted(known.ontology.classes)),
    )
    if found.terms:
        said = f"{counted(len(found.terms), 'class', 'classes')} can have no instance: {in_order(known, found.terms)}."
        return counting(listing(query, found.terms, said, found.notes), query)
    if is_incomplete(found.notes):
        return listing(query, {}, "It cannot be said whether any class is unsatisfiable.", found.notes)
    intent, value = ("count", number(0)) if query.count else ("yes/no", truth(False))
    return Answer(
        "No class is unsatisfiable: the OWL reasoner found that each can have an instance.", intent, (), (value,)
    )


def satisfiable(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Can X have instances. With the topic "unsatisfiable", the opposite is asked."""
    if query.thing not in known.ontology.classes:
        return None
    found, name = known.entailments.unsatisfiable([query.thing]), known.wording.name(query.thing)
    if not found.terms and is_incomplete(found.notes):
        return Answer(
            f"It cannot be said whether {name} can have an instance.", "yes/no", (query.thing,), notes=found.notes
        )
    holds = bool(found.terms) == (query.topic == "unsatisfiable")
    said = f"{'Yes' if holds else 'No'}, {name} can have {'no instance' if found.terms else 'instances'}."
    facts = found.terms.get(query.thing, ())
    return Answer(said, "yes/no", (query.thing,), (truth(holds),), facts, (REASONED,))
