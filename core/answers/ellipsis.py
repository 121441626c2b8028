"""Complete follow-ups that repeat the last question with one part changed: "And Soho?", "How many?"."""

from collections.abc import Mapping, Sequence

from ..rdf.terms import Term, is_literal
from ..text.stop_words import BE, PREPOSITIONS
from .answer import Ambiguous, Answer
from .grammar import TABLES
from .indexes import AnswerIndexes
from .pattern_matcher import Span, matches
from .question_parser import Reading, Tokens, read
from .question_words import singular_phrases, tokens
from .structure_answers import sort_of

_CONTINUATIONS = ("and what about", "and how about", "what about", "how about", "same for", "and", "now", "then")
_COUNT = ("how many", "how many are there", "how many of them", "how many is that", "count them", "how many in total")
_LIST = (
    "which",
    "which ones",
    "list them",
    "name them",
    "show them",
    "what are they",
    "who are they",
    "which are they",
)
_OWNERLESS = "what_is_the|what_are_the|what_'s_the|who_is_the|who_are_the|how_many|which N"
_WHOLE_GRAPH = ("classes", "properties", "individuals", "instances")
_ROLES = {"X": "XY", "Y": "XY", "K": "K", "A": "A"}


def lacks_owner(known: AnswerIndexes, asked: Tokens) -> bool:
    """Whether the question names a property and nobody who has it: "What is the price?"."""
    words = tuple(token.word for token in asked)

    def fills(_: str, start: int, end: int) -> object:
        said = words[start:end]
        is_topic = any(form in TABLES["H"] for form in (said, *singular_phrases(said))) and said[-1] not in _WHOLE_GRAPH
        return is_topic or (len(said) < 4 and known.relations.noun(said))

    return any(matches(_OWNERLESS, words, 0, fills))


def lacks_referent(known: AnswerIndexes, asked: Tokens) -> bool:
    """Whether the question ends in "of the department", and does not say which."""
    words = tuple(token.word for token in asked)
    starts = (at for at in range(max(len(words) - 4, 2), len(words)) if words[at] == "the" and words[at - 1] not in BE)
    return any(known.lexicon.is_particular(words[at:]) for at in starts)


def follow(
    known: AnswerIndexes, asked: Tokens, previous: str, focus: Sequence[Term], chosen: Mapping[str, Term]
) -> Answer | Ambiguous | None:
    """The answer to a question that could not be read by itself."""
    said = " ".join(token.word for token in asked)
    lead = next((len(words.split()) for words in _CONTINUATIONS if f"{said} ".startswith(f"{words} ")), 0)
    rest, said = asked[lead:], " ".join(said.split()[lead:])
    if not rest or not (lead or said in _COUNT + _LIST):
        return None
    before = read(known, tokens(previous), focus[:1], chosen) if previous else None
    if before and isinstance(before.result, Ambiguous):
        picked = {before.result.mention: focus[0]} if focus else {}
        before = read(known, tokens(previous), focus[:1], {**picked, **chosen})
    if before and isinstance(before.result, Answer):
        # What the earlier turn settled is written out in this form of it.
        before = read(known, tokens(before.result.question), (), chosen)
    if said in _COUNT + _LIST:
        if before is None or not before.opening or getattr(before.result, "intent", "") == "definition":
            return None
        again = (*tokens("how many" if said in _COUNT else "which"), *before.tokens[before.opening :])
        return found.result if (found := read(known, again, (), chosen)) else None
    if before and (changed := _changed(known, before, rest, focus, chosen)):
        return changed.result
    whole = read(known, rest, focus, chosen)
    # A bare name after a question that was not understood asks that question again, not for a definition.
    return whole.result if whole and (not previous or len(whole.spans) > 1 or whole.opening) else None


def _changed(
    known: AnswerIndexes, before: Reading, part: Tokens, focus: Sequence[Term], chosen: Mapping[str, Term]
) -> Reading | None:
    """The earlier question with the part in the slot that it fits best."""
    ranked: list[tuple[float, Reading]] = []
    for slot, (start, end) in before.spans.items():
        repeated = part[0].word in PREPOSITIONS and part[0].word in ("for", "of", before.tokens[start - 1].word)
        new = part[1:] if repeated or (part[0].word == "the" and slot not in _ROLES) else part
        if not new:
            continue
        again = (*before.tokens[:start], new[0]._replace(joined=" "), *new[1:], *before.tokens[end:])
        found = read(known, again, focus, chosen)
        now = _slot_at(found.spans, (start, start + len(new))) if found else ""
        if found and now and now in _ROLES.get(slot, "NSVWTHCQ"):
            ranked.append((_likeness(known, _filler(before, slot), _filler(found, now)), found))
    ranked.sort(key=lambda entry: -entry[0])
    return ranked[0][1] if ranked and all(score < ranked[0][0] for score, _ in ranked[1:]) else None


def _slot_at(spans: Mapping[str, Span], span: Span) -> str:
    return next((slot for slot, (start, end) in spans.items() if end == span[1] and 0 <= start - span[0] <= 1), "")


def _filler(reading: Reading, slot: str) -> Term:
    query = reading.query
    return {"X": query.thing, "K": query.kind, "Y": "".join(query.value[:1]), "A": "".join(query.value[:1])}.get(
        slot, ""
    )


def _likeness(known: AnswerIndexes, old: Term, new: Term) -> float:
    """A thing takes the place of the one that it has most in common with."""
    if not old or not new or is_literal(old) or is_literal(new):
        return 1.1
    a, b = (set(known.ontology.named(known.ontology.told(term))) for term in (old, new))
    return (sort_of(known, old) == sort_of(known, new)) + len(a & b) / max(len(a | b), 1)
