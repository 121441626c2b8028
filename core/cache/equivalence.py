"""Decide whether a cached question's answer, or its retrieval, may serve a new question. In doubt, it may not."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ..text.stemming import singular, singulars
from ..text.typos import edit, is_english
from .function_words import COMMANDS, EXCHANGEABLE, FUNCTION_WORDS, NEUTRAL_WORDS, NUMBERS, SENSES
from .question_text import QuestionText, same_case
from .typos import GraphWords, is_typo

_FILLERS = ("please", "actually", "bitte")
_ROOT = 4


@dataclass(frozen=True)
class Stored:
    """A question that was answered. `cased` holds those of its words whose case picks a thing."""

    id: int
    question: str
    wording: QuestionText
    cased: frozenset[str]


def corrected_words(asked: QuestionText, stored: Stored, words: GraphWords, typos: int = 1) -> tuple[str, ...] | None:
    """The words asked, with at most so many typos corrected, if they mean what the stored question means.

    Only the new question may hold a typo: the answer to a misspelt one may be the worse for it.
    """
    new, old = asked.without(_FILLERS), stored.wording.without(_FILLERS)
    if len(new.lower) != len(old.lower):
        return None
    places = [place for place, (one, other) in enumerate(zip(new.lower, old.lower, strict=True)) if one != other]
    if len(places) > typos or not same_case(new, old, stored.cased):
        return None
    for place in places:
        other_case = old.lower[place] in stored.cased and _capitals(new.typed[place]) != _capitals(old.typed[place])
        if other_case or not is_typo(new.lower[place], old, place, words):
            return None
    corrections = {new.lower[place]: old.lower[place] for place in places}
    return tuple(corrections.get(word, word) for word in asked.lower)


def same_subject(asked: QuestionText, stored: Stored, words: Collection[str]) -> bool:
    """Whether two questions name the same things in the same order, whatever they ask about them."""
    one, other = (
        [word for place, word in enumerate(side.typed) if _names_something(side, place, words)]
        for side in (asked, stored.wording)
    )
    return bool(one) and one == other


def may_paraphrase(asked: QuestionText, stored: Stored, words: Collection[str]) -> bool:
    """False if code can see that two questions differ. True leaves the judgement to the harness."""
    new, old = _read(asked, stored.cased), _read(stored.wording, stored.cased)
    if Counter(new.senses) != Counter(old.senses):
        return False
    added, dropped = ([word for word in a.content if word not in b.content] for a, b in ((new, old), (old, new)))
    if [word for word in new.order if word not in added] != [word for word in old.order if word not in dropped]:
        return False
    changed = [(side, word) for side, own in ((new, added), (old, dropped)) for word in own]
    if not changed:
        exchanged = [{one, other} for one, other in zip(new.all, old.all, strict=False) if one != other]
        lone = len(new.all) == len(old.all) and len(exchanged) == 1
        return not lone or any(exchanged[0] <= kind for kind in EXCHANGEABLE)
    # The same sentence with a word more, or another in its place, is how opposites and restrictions are asked.
    if not added or not dropped or new.frame(added) == old.frame(dropped):
        return False
    if any(word in side.names for side, word in changed) or any(_akin(a, b) for a in added for b in dropped):
        return False
    if all(
        any(word in words or side.content[word] in words for word in own)
        for side, own in ((new, added), (old, dropped))
    ):
        return False
    return all(is_english(side.content[word]) for side, word in changed)


@dataclass(frozen=True)
class _Reading:
    senses: list[str]
    content: dict[str, str]  # each stem, with a word that has it
    names: set[str]
    order: list[str]  # senses and stems
    all: list[str]  # with the neutral words

    def frame(self, own: list[str]) -> list[str]:
        return [word for word in self.all if word not in own]


def _read(question: QuestionText, cased: Collection[str]) -> _Reading:
    reading = _Reading([], {}, set(), [], [])
    for place, word in enumerate(question.lower):
        typed, capitalised = question.typed[place], question.is_capitalised(place) and word != "i"
        word = "not" if word.endswith("n't") else word
        if word == "," or (_is_neutral(question, place) and not capitalised):
            reading.all.append(word)
            continue
        if word in SENSES and not capitalised:
            stem = SENSES[word]
            reading.senses.append(stem)
        else:
            exact = word in cased or not word.isalpha() or (typed[1:] != word[1:] and not question.shouted)
            name = exact or capitalised or word in NUMBERS
            stem = typed if exact else word if name else singular(word)
            reading.content[stem] = word
            reading.names.update([stem] if name else [])
        reading.order.append(stem)
        reading.all.append(stem)
    return reading


def _capitals(word: str) -> tuple[bool, bool]:
    return word[0].isupper(), word[1:].islower()


def _is_neutral(question: QuestionText, place: int) -> bool:
    """Whether a word leaves the meaning alone. That includes a final "have", and the "how" of "how many"."""
    word, following = question.lower[place], question.lower[place + 1 : place + 2]
    return (
        word in NEUTRAL_WORDS or (place == 0 and word in COMMANDS) or (word, *following) in (("have",), ("how", "many"))
    )


def _akin(one: str, other: str) -> bool:
    """Whether two words look related, and so may be opposites: legal and illegal, employer and employee."""
    return one[:_ROOT] == other[:_ROOT] or one[-_ROOT:] == other[-_ROOT:] or edit(one, other) is not None


def _names_something(question: QuestionText, place: int, words: Collection[str]) -> bool:
    word = question.lower[place]
    if word not in FUNCTION_WORDS or question.is_capitalised(place):
        return word != ","
    return not _is_neutral(question, place) and any(form in words for form in (word, *singulars(word)))
