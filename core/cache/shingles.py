"""The shingle checksum: which stored question a new one is, by their runs of three words."""

from collections.abc import Sequence

from .equivalence import Stored, corrected_words
from .question_text import QuestionText
from .typos import GraphWords

OVERLAP = 0.75
LEAD = 0.15
FEWEST = 4

Shingles = frozenset[tuple[str, ...]]


def shingles(words: Sequence[str]) -> Shingles:
    return frozenset(zip(words, words[1:], words[2:], strict=False))


def overlap(one: Shingles, other: Shingles) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def clear_match(asked: QuestionText, stored: Sequence[Stored], words: GraphWords) -> Stored | None:
    """The question that overlaps enough, leads all others, and means the same."""
    if len(shingles(asked.lower)) < FEWEST:
        return None
    for candidate in stored:
        if corrected := corrected_words(asked, candidate, words):
            own, its_words = shingles(corrected), candidate.wording.lower
            best = overlap(own, shingles(its_words))
            rivals = (overlap(own, shingles(each.wording.lower)) for each in stored if each.wording.lower != its_words)
            if best >= OVERLAP and round(best - max(rivals, default=0), 9) >= LEAD:
                return candidate
    return None
