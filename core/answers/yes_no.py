"""Answer yes/no questions. "No" needs a reason in the graph: what it leaves out may still be true."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from ..ontology.model import Facts
from ..ontology.reasoning.axioms import Expression
from ..rdf.literals import value_of
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_iri, is_literal, text, words
from ..rdf.vocabulary import OWL, RDF, RDFS
from ..text.english import with_article
from .answer import Answer, truth
from .entailments import having, is_incomplete
from .hierarchies import relatives
from .indexes import AnswerIndexes
from .listings import noting_empty
from .parsed_question import ParsedQuestion
from .property_values import ends, linked, may_be, may_start
from .property_words import Steps
from .question_words import words_of
from .structure_answers import sort_of, topic
from .value_answers import fitting, inside, objects

_MOST_REASONS = 4
_NOTHING = ("", "0", "0.0", "false", "no", "none")


def _verdict(
    known: AnswerIndexes, query: ParsedQuestion, claim: str, yes: Facts | None, no: Facts | None = None
) -> Answer:
    about = (query.thing,)
    if yes is None and no is None:
        return Answer(f"The graph does not say whether {claim}.", "yes/no", about)
    if yes is not None:
        notes = () if no is None else ("The graph also rules this out, so it contradicts itself here.",)
        return Answer(f"Yes, {claim}.".replace("..", "."), "yes/no", about, (truth(True),), yes, notes)
    reasons = [fact for fact in dict.fromkeys(no or ()) if is_iri(fact[0]) or fact[1] == OWL.members]
    telling = [fact for fact in reasons if fact[1] != RDFS.subClassOf or is_blank(fact[2])]
    shown = map(known.wording.say, (reasons if len(reasons) <= _MOST_REASONS else telling)[:_MOST_REASONS])
    return Answer(" ".join(["No.", *shown]), "yes/no", about, (truth(False),), no or ())


def _reasoned(known: AnswerIndexes, query: ParsedQuestion, claim: str, expression: Expression) -> Answer:
    """The reasoner's verdict on whether the thing that is asked about is in an expression."""
    yes, no, found = known.entailments.either(query.thing, expression)
    answer = (
        _of_empty_class(known, query, claim, None, found.empty)
        if found.empty
        else _verdict(known, query, claim, yes, no)
    )
    return replace(answer, notes=found.notes)


def _of_empty_class(
    known: AnswerIndexes, query: ParsedQuestion, claim: str, stated: Facts | None, empty: Iterable[tuple[Term, Facts]]
) -> Answer:
    """Anything holds of every instance of a class that can have none."""
    answer = _verdict(known, query, claim, stated or ())
    said = answer.text if stated is not None else "Yes, but only as anything is true of all members of an empty class."
    return noting_empty(known, replace(answer, text=said), empty)


def subsumption(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is X a Y; is X a kind of Y."""
    ontology, wording, lower, upper = known.ontology, known.wording, query.thing, query.value[0]
    if upper in ontology.classes and lower not in ontology.properties:
        claim = f"{known.as_subject(lower)} is {with_article(wording.name(upper))}"
        yes, no = ontology.falls_under(lower, upper), ontology.excluded_from(lower, upper)
        gaps, clash = known.entailments.gaps, ontology.contradiction(lower) if lower in ontology.classes else None
        if clash:
            return _of_empty_class(known, query, claim, yes, [(lower, clash)])
        is_open = yes is None and no is None and (gaps.has_expressions or upper in gaps.classes)
        answer = _reasoned(known, query, claim, upper) if is_open else _verdict(known, query, claim, yes, no)
        if not answer.values and lower in ontology.classes and (converse := ontology.falls_under(upper, lower)):
            said = f"{answer.text} It says that {known.as_subject(upper)} is {with_article(wording.name(lower))}."
            return replace(answer, text=said, facts=converse)
        return answer
    if is_literal(upper) or sort_of(known, lower) != sort_of(known, upper) or sort_of(known, lower) == "individual":
        return None
    claim = f"{wording.name(lower)} is under {wording.name(upper)}"
    return _verdict(known, query, claim, relatives(known, lower, upward=True)[0].terms.get(upper))


def among_structure(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    return among(known, query) if sort_of(known, query.thing) != "individual" else None


def among(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is Y a parent of X; is Y the domain of X."""
    other, wording = query.value[0], known.wording
    turned = replace(query, thing=other, value=(query.thing,))
    is_individual = is_literal(other) or sort_of(known, other) == "individual"
    if query.topic in ("descendants", "kinds", "types", "examples") or (query.topic == "instances" and is_individual):
        strict = query.topic == "descendants" and is_individual
        return None if strict or is_literal(other) else subsumption(known, turned)
    if query.topic == "ancestors" and sort_of(known, query.thing) != "individual":
        return subsumption(known, query)
    if query.topic in ("definition", "restrictions", "iri") or (listing := topic(known, query)) is None:
        return None
    if held := [value for value in query.value if value in listing.values]:
        facts = tuple(fact for fact in listing.facts if held[0] in fact) or listing.facts
        facts = listing.facts if listing.notes else facts  # the reasoner's proof has facts that do not name the term
        return Answer(f"Yes. {listing.text}", "yes/no", (query.thing,), (truth(True),), facts, listing.notes)
    said = f"The graph does not say that of {wording.name(other)}. {listing.text}"
    return Answer(said, "yes/no", (query.thing,), (), listing.facts, listing.notes)


def disjointness(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology, a, b = known.ontology, query.thing, query.value[0]
    if a not in ontology.classes or b not in ontology.classes:
        return None
    yes = ontology.excluded_from(a, b) or ontology.excluded_from(b, a)
    shared = [m for m in ontology.members(a) if m in ontology.members(b)]
    no = (*ontology.members(a)[shared[0]], *ontology.members(b)[shared[0]]) if shared else None
    no = no or (None if yes else ontology.falls_under(a, b) or ontology.falls_under(b, a))
    claim = f"{known.wording.names([a, b])} are disjoint"
    if yes is None and no is None and known.entailments.gaps.has_expressions:
        return _reasoned(known, query, claim, ("not", b))
    return _verdict(known, query, claim, yes, no)


def sameness(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    ontology, a, b = known.ontology, query.thing, query.value[0]
    if is_literal(b) or sort_of(known, a) != sort_of(known, b) or a in ontology.properties:
        return None
    claim = f"{known.wording.names([a, b])} are the same"
    if a in ontology.classes:
        if no := ontology.excluded_from(a, b):
            return _verdict(known, query, claim, None, no)
        down, up = known.entailments.among([a], b), known.entailments.among([b], a)
        yes = down.terms[a] + up.terms[b] if down.terms and up.terms else None
        notes = [note for note in (*down.notes, *up.notes) if yes is not None or is_incomplete([note])]
        return replace(_verdict(known, query, claim, yes), notes=tuple(dict.fromkeys(notes)))
    apart = tuple(fact for fact in ((a, OWL.differentFrom, b), (b, OWL.differentFrom, a)) if fact in known.graph)
    return _verdict(known, query, claim, ontology.aliases(a).get(b), apart or None)


def characteristic(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is X transitive."""
    if query.thing not in known.ontology.properties:
        return None
    fact = (query.thing, RDF.type, OWL[f"{query.topic.title().replace(' ', '')}Property"])
    claim = f"{known.wording.name(query.thing)} is {with_article(words(fact[2]))}"
    return _verdict(known, query, claim, (fact,) if fact in known.graph else None)


def relation(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is X part of Y; does X have topping Y."""
    if found := _affirmed(known, query, query.steps):
        return found
    ontology, thing = known.ontology, query.thing
    is_derived = known.entailments.gaps.is_derived
    steps = [s for s in query.steps if may_start(ontology, thing, s) or ontology.stated(thing, s) or is_derived(s)]
    steps = [step for step in steps if any(_may_end(known, value, step) for value in query.value)]
    return _denied(known, query, steps) if steps else None


def possession(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Does X have Y. "No" is said of the narrowest properties that are declared for such a value."""
    ontology, steps = known.ontology, fitting(known, query.value[0])
    if found := _affirmed(known, query, steps):
        return found
    if is_literal(query.value[0]):
        return None
    declared = [step for step in steps if ends(ontology, step) and may_start(ontology, query.thing, step)]
    declared = declared or [step for step in steps if any(ontology.stated(query.thing, step))]
    narrowest = [
        a for a in declared if all(a in ontology.narrower_steps(b) for b in declared if b in ontology.narrower_steps(a))
    ]
    alike = all(step in ontology.narrower_steps(narrowest[0]) for step in narrowest)
    return _denied(known, query, narrowest) if narrowest and alike else None


def containment(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is X in Y."""
    return _affirmed(known, query, inside(known, query.value[0]))


def presence(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Does X have a manager."""
    listing = objects(known, query)
    # A property "children" with the value 0 does not give anybody children.
    if listing and any(is_literal(value) and text(value).lower() in _NOTHING for value in listing.values):
        return None
    return existence(listing)


def flag(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """Is X active, where a property holds true or false."""
    listing = objects(known, query)
    if listing is None or listing.values not in ((truth(True),), (truth(False),)):
        return None
    return replace(
        listing, text=f"{'Yes' if listing.values[0] == truth(True) else 'No'}. {listing.text}", intent="yes/no"
    )


def existence(listing: Answer | None) -> Answer | None:
    """A list as the answer to "Are there any...?"."""
    if listing is None or not listing.values or listing.intent == "yes/no":
        return listing
    return replace(listing, text=f"Yes. {listing.text}", intent="yes/no", values=(truth(True),))


def _claim(known: AnswerIndexes, query: ParsedQuestion, step: Step) -> str:
    verb, value = known.wording.verb(step.predicate), known.wording.name(query.value[0])
    if step.inverse:
        return f"{value} {verb} {known.wording.name(query.thing)}"
    return f"{known.as_subject(query.thing)} {verb} {value}"


def _affirmed(known: AnswerIndexes, query: ParsedQuestion, steps: Steps) -> Answer | None:
    ontology, wording, thing = known.ontology, known.wording, query.thing
    for step in sorted(steps, key=lambda step: (len(ontology.narrower_steps(step)), step.inverse)):
        for link, value in product(linked(ontology, thing, step), query.value):
            is_value = value in ontology.aliases(link.value)
            if link.outward or not ontology.is_class(thing):
                within = ontology.falls_under(link.value, value) if value in ontology.classes else None
                if is_value or within is not None:
                    return _verdict(known, query, _claim(known, query, step), (*link.facts, *(within or ())))
            # That every car has a wheel is no fact about every wheel, so the answer says it the way that it holds.
            elif is_value:
                claim = f"{known.as_subject(value)} {wording.step(link.step)} {wording.name(thing)}"
                return _verdict(known, query, claim, link.facts)
    return None


def _may_end(known: AnswerIndexes, value: Term, step: Step) -> bool:
    ontology = known.ontology
    if is_literal(value):
        return not step.inverse and any(is_literal(o) for _, o in known.graph.pairs(step.predicate))
    if classes := ends(ontology, step):
        return may_be(ontology, value, classes)
    return (step.predicate, RDF.type, OWL.DatatypeProperty) not in ontology.graph


def _denied(known: AnswerIndexes, query: ParsedQuestion, steps: list[Step]) -> Answer:
    reasons = [next(_reasons(known, query, step), None) for step in steps]
    no = tuple(fact for facts in reasons for fact in facts or ()) if all(reasons) else None
    claim, value, gaps = _claim(known, query, steps[0]), query.value[0], known.entailments.gaps
    # Of a class at the far end, the claim is not about every instance of the thing that is asked about.
    is_open = no is None and len(steps) == 1 and not (steps[0].inverse and known.ontology.is_class(query.thing))
    if is_open and gaps.may_link(steps[0], value):
        answer = _reasoned(known, query, claim, having(steps[0], value, known.ontology.is_class(value)))
    else:
        answer = _verdict(known, query, claim, None, no)
    if (
        not answer.values
        and (listing := objects(known, replace(query, steps=tuple(steps), value=())))
        and listing.values
    ):
        return replace(answer, text=f"{answer.text} {listing.text}", facts=listing.facts)
    return answer


def _reasons(known: AnswerIndexes, query: ParsedQuestion, step: Step) -> Iterator[Facts]:
    ontology, value = known.ontology, query.value[0]
    held = ontology.values(query.thing, step)
    if held and all(map(is_literal, held)) and (single := ontology.single_valued(step)):
        if _differ(held, query.value):
            yield (*next(iter(held.values())), *single)
    elif not is_literal(value) and (facts := ontology.cannot_have(query.thing, step, value)):
        yield facts


def _differ(held: Iterable[Term], asked: Iterable[Term]) -> bool:
    """Only values of one kind can be told apart: "1990" may be meant as the year of 1990-05-01."""
    literals = [value for value in asked if is_literal(value)]
    pairs = [(a, b) for a in held for b in literals]
    alike = any(value_of(a) == value_of(b) or set(words_of(text(b))) <= set(words_of(text(a))) for a, b in pairs)
    return bool(pairs) and not alike
