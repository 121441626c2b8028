"""Parse a question and answer it, by the first pattern that takes all its words and finds something."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from ..rdf.terms import Term, is_blank, local_name, text
from ..shapes.from_owl.expressions import CONSTRUCTORS
from ..text.stop_words import PREPOSITIONS
from .answer import Ambiguous, Answer
from .entailments import is_incomplete
from .follow_ups import POSSESSIVES
from .grammar import BARE, LEAD, OPENINGS, TABLES, TAIL, WORDS, Opening, QuestionPattern
from .indexes import AnswerIndexes
from .parsed_question import ParsedQuestion
from .pattern_matcher import Span, matches
from .question_words import QuestionToken, written
from .slots import Filling, Slots
from .yes_no import existence

Tokens = tuple[QuestionToken, ...]
_MOST_TRIED, _MOST_TYPOS = 64, 2


class Reading(NamedTuple):
    result: Answer | Ambiguous
    tokens: Tokens
    spans: dict[str, Span]
    query: ParsedQuestion
    opening: int  # the number of words in it
    guessed: bool


def read(known: AnswerIndexes, tokens: Tokens, focus: Sequence[Term], chosen: Mapping[str, Term]) -> Reading | None:
    """Parse and answer a question as typed, or else with its typos corrected, if there is just one way to."""
    if found := _read(known, tokens, focus, chosen):
        return found
    typos = {
        at: meant for at, token in enumerate(tokens) if (meant := list(known.lexicon.corrections(token.word, WORDS)))
    }
    if not 0 < len(typos) <= _MOST_TYPOS:
        return None
    corrected = []
    for words in islice(product(*typos.values()), 8):
        fixes = dict(zip(typos, words, strict=True))
        again = tuple(
            t._replace(word=fixes[at], written=fixes[at]) if at in fixes else t for at, t in enumerate(tokens)
        )
        if found := _read(known, again, focus, chosen):
            # One letter also parts two people, and no rule can tell a typo of Olson from Olsson.
            candidates = found.result.candidates if isinstance(found.result, Ambiguous) else ()
            named = [*filter(None, (found.query.thing, *found.query.value, *candidates))]
            if any(known.lexicon.is_in_proper_name(tokens[at], fixes[at], term) for at in fixes for term in named):
                return None
            corrected.append(
                (found, " ".join(f"Read “{tokens[at].written}” as “{word}”." for at, word in fixes.items()))
            )
    if len({getattr(found.result, "values", found.result) for found, _ in corrected}) != 1:
        return None
    found, said = corrected[0]
    if isinstance(found.result, Answer):
        return found._replace(result=replace(found.result, text=f"{said} {found.result.text}"))
    return found


def _read(known: AnswerIndexes, tokens: Tokens, focus: Sequence[Term], chosen: Mapping[str, Term]) -> Reading | None:
    empty = None
    for variant in dict.fromkeys((tokens, _plain(tokens))):
        for reading in _readings(Slots(known, variant, focus, chosen)):
            if empty and reading.guessed and not empty.guessed:
                continue
            if isinstance(reading.result, Ambiguous) or reading.result.values:
                return reading
            empty = empty or reading
    return empty


def _plain(tokens: Tokens) -> Tokens:
    """Without courtesies, with "its" as "it's", and with "In which X is Y" as "Which X is Y in"."""
    leads = [lead.split("_") for lead in LEAD.split("|")]
    while lead := next((w for w in leads if [t.word for t in tokens[: len(w)]] == w and tokens[len(w) :]), None):
        if lead == ["tell", "me"] and tokens[2].word in ("about", "more"):
            break
        tokens = tokens[len(lead) :]
    for tail in TAIL:
        words = tuple(token.word for token in tokens)
        ends = (at for at in range(1, len(words)) if any(True for _ in matches(tail, words, at, lambda *_: False)))
        tokens = tokens[: next(ends, None)]
    if len(tokens) > 2 and tokens[0].word in PREPOSITIONS and tokens[1].word in ("which", "what", "whom", "how"):
        tokens = (*tokens[1:], tokens[0]._replace(joined=" "))
    owner = QuestionToken("'s", "'s", "")
    return tuple(
        part
        for at, token in enumerate(tokens, 1)
        for part in (
            (token, owner)
            if token.word in POSSESSIVES and at < len(tokens) and tokens[at - 2].word != "as"
            else (token,)
        )
    )


def _readings(slots: Slots) -> Iterator[Reading]:
    # A name is taken whole before it is taken apart: "Count" and "List Item" may be classes.
    bare = Opening("", BARE)
    plural = slots.words[-1].endswith("s") and not slots.known.lexicon.is_spelt(slots.words)
    for opening in (*OPENINGS, bare) if plural else (bare, *OPENINGS):
        starts = [
            len(w)
            for w in (tuple(filter(None, o.split("_"))) for o in opening.words.split("|"))
            if slots.words[: len(w)] == w
        ]
        for start, pattern in product(starts, opening.patterns):
            for spans in matches(pattern.words, slots.words, start, slots.fills):
                things = [slot for slot in spans if slot in "XYKA"]
                for fillings in product(*(slots.things(slot, *spans[slot]) for slot in things)):
                    if found := _resolve(slots, opening, pattern, spans, dict(zip(things, fillings, strict=True))):
                        yield Reading(found[0], slots.tokens, spans, found[1], start, any(f.guessed for f in fillings))


def _resolve(
    slots: Slots, opening: Opening, pattern: QuestionPattern, spans: dict[str, Span], fillings: dict[str, Filling]
) -> tuple[Answer | Ambiguous, ParsedQuestion] | None:
    """Try each thing that the names may mean. The question settles a name if only one of them makes sense in it."""
    steps = next((slots.steps(slot, *span) for slot, span in spans.items() if slot in "NSVWT"), ())
    topic = next((slots.topic(slot, *span) for slot, span in spans.items() if slot in TABLES), "")
    base = ParsedQuestion(
        steps=steps, topic=topic, count=opening.mode == "count", who=slots.words[0] in ("who", "whom")
    )
    picks = list(islice(product(*(filling.terms or ("",) for filling in fillings.values())), _MOST_TRIED + 1))
    if len(picks) > _MOST_TRIED:
        crowded = max(fillings.values(), key=lambda filling: len(filling.terms))
        return Ambiguous(crowded.mention, crowded.terms), base
    found: list[tuple[dict[str, Term], ParsedQuestion, Answer]] = []
    for terms in picks:
        pick = dict(zip(fillings, terms, strict=True))
        value = [term for slot in "YA" if slot in pick for term in (pick[slot], *fillings[slot].literals) if term]
        query = replace(base, thing=pick.get("X", ""), kind=pick.get("K", ""), value=tuple(value))
        if (answer := pattern.read(slots.known, query)) and (opening.mode != "exists" or answer.intent != "definition"):
            found.append((pick, query, existence(answer) or answer if opening.mode == "exists" else answer))
    if not found:
        return None
    found = _preferred(slots.known, found, fillings)
    pick, query, answer = found[0]
    for slot, filling in fillings.items():
        candidates = tuple(dict.fromkeys(other[slot] for other, _, _ in found))
        if len(candidates) > 1 and (slot == "X" or len({other.values for _, _, other in found}) > 1):
            return Ambiguous(filling.mention, candidates), query
    return _finished(slots, answer, spans, fillings, pick), query


def _preferred(
    known: AnswerIndexes, found: list[tuple[dict[str, Term], ParsedQuestion, Answer]], fillings: dict[str, Filling]
) -> list[tuple[dict[str, Term], ParsedQuestion, Answer]]:
    """Of a class Supplier and a property supplier, "a supplier" is the class. An unused namesake is no rival."""
    ontology = known.ontology
    if "K" in fillings:
        found = [one for one in found if one[2].facts] or found
    for slot, filling in fillings.items():
        terms = {pick[slot] for pick, _, _ in found}
        if not filling.pronoun and terms & ontology.properties and terms - ontology.properties:
            exact = {
                p for p in terms & ontology.properties if local_name(p) == filling.mention != filling.mention.lower()
            }
            found = [one for one in found if one[0][slot] in (exact or terms - ontology.properties)]
    return found


def _finished(
    slots: Slots, answer: Answer, spans: dict[str, Span], fillings: dict[str, Filling], pick: dict[str, Term]
) -> Answer:
    wording, tokens = slots.known.wording, list(slots.tokens)
    guesses = [f"Read “{f.mention}” as {wording.name(pick[slot])}." for slot, f in fillings.items() if f.guessed]
    for slot in sorted(fillings, key=spans.__getitem__, reverse=True):
        if fillings[slot].pronoun and slot != "A":
            tokens[slice(*spans[slot])] = [QuestionToken(pick[slot], pick[slot])]
    return replace(
        answer,
        text=" ".join([*guesses, *_total(answer), answer.text]),
        # The inside of an unnamed expression is spelt out with the fact that uses it.
        facts=tuple(f for f in dict.fromkeys(answer.facts) if not (is_blank(f[0]) and f[1] in CONSTRUCTORS)),
        question=written(tuple(tokens)),
    )


def _total(answer: Answer) -> list[str]:
    """A count leads with its number, unless that is nearly all it says."""
    if answer.intent != "count" or not answer.values or not answer.facts or re.match(r"[\d,]+ kinds?\.", answer.text):
        return []
    total = f"{int(text(answer.values[0])):,}"
    if is_incomplete(answer.notes):
        return [f"At least {total}."]
    return [] if answer.text.endswith(f": {total}.") else [f"{total} in all."]
