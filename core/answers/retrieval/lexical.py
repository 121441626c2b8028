"""Search by the words of a name, whatever their case, accents, endings or typos."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...rdf.terms import Term
from ...text.fuzzy import shared_start, within_edits
from ...text.stemming import singular_words
from ...text.stop_words import stop_words
from ...text.tokens import WITH_POSSESSIVE, runs, split_identifier

LONGEST_QUESTION, _MOST_WORDS = 2000, 100
# They still count towards a name that has them, but very little.
_FUNCTION_WORDS = stop_words()
_FUNCTION_WEIGHT = 0.05
_INFLECTED, _DERIVED, _MISSPELT, _PART = 0.95, 0.8, 0.8, 0.6


class Word(NamedTuple):
    written: str
    stem: str
    is_content: bool

    @property
    def has_meaning(self) -> bool:
        """Whether it is worth embedding, as a number or an identifier is not."""
        return self.is_content and self.stem.isalpha()


class LexicalMatch(NamedTuple):
    key: Term
    coverage: float  # how much of the name the question has
    words: dict[int, float]  # by a word's place in the question: how alike, times how rare


def _tokens(phrase: str) -> list[str]:
    return runs(unicodedata.normalize("NFC", phrase), WITH_POSSESSIVE)


def name_stems(name: str) -> tuple[str, ...]:
    return singular_words(
        " ".join(split_identifier(token) if token.isalpha() else token for token in _tokens(name)) or name
    )


def question_words(question: str) -> list[Word]:
    """Each once, in order. A function word with a capital in mid-question is taken as a name: US, WHO, Will."""
    found: dict[str, Word] = {}
    for place, token in enumerate(_tokens(question[:LONGEST_QUESTION])):
        token = re.sub(r"['’]s$|(?<=[A-Z]{2})s$", "", token)
        is_name = len(token) > 1 and not question.isupper() and (token.isupper() or (place > 0 and token.istitle()))
        parts = name_stems(token)
        for stem in parts:
            written = token if len(parts) == 1 else stem
            # "Shows" is no function word though its stem is, and "does" is one though its stem is not.
            plain = stem if len(stem) == len(written) else written.casefold()
            word = Word(written, stem, is_name or plain not in _FUNCTION_WORDS)
            if stem not in found or word.is_content > found[stem].is_content:
                found[stem] = word
    return list(found.values())[:_MOST_WORDS]


class LexicalIndex:
    """Names by their words. A key may have many names, and its best one counts."""

    def __init__(self, names: Iterable[tuple[Term, str]]) -> None:
        self._keys: list[Term] = []
        self._postings: dict[str, list[int]] = {}
        self._whole: dict[str, list[int]] = {}
        for key, parts in dict.fromkeys((key, name_stems(name)) for key, name in names):
            for stem in dict.fromkeys(parts):
                self._postings.setdefault(stem, []).append(len(self._keys))
            if len(parts) > 1:
                initials = ["".join(part[0] for part in parts).upper()] if len(parts) > 2 else []
                for spelling in ("".join(parts), *initials):
                    self._whole.setdefault(spelling, []).append(len(self._keys))
            self._keys.append(key)
        self._spelt = sorted(filter(str.isalpha, self._postings))
        self._totals = np.zeros(len(self._keys))
        for stem, rows in self._postings.items():
            self._totals[rows] += self._weight(stem)

    def has(self, word: Word) -> bool:
        return word.stem in self._postings

    def search(self, words: Sequence[Word], known: Sequence[bool], limit: int) -> list[LexicalMatch]:
        """The best matches for each word. ``known`` says which words are spelt right, as the graph has them."""
        covered, amount = np.zeros(len(self._keys)), np.zeros(len(self._keys))
        columns: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for place, word in enumerate(words):
            likeness, share = np.zeros(len(self._keys)), np.zeros(len(self._keys))
            for stem, alike in sorted(self._variants(word, known[place]).items(), key=lambda entry: entry[1]):
                rows = self._postings[stem]
                likeness[rows], share[rows] = alike * self._rarity(stem), alike * self._weight(stem)
            for spelling, alike in ((word.written, _DERIVED), (word.stem, 1.0)):
                if word.is_content and (rows := self._whole.get(spelling)):
                    likeness[rows], share[rows] = alike, alike * self._totals[rows]
            covered += share
            if word.is_content and len(hit := np.flatnonzero(likeness)):
                amount += likeness
                columns[place] = hit, likeness[hit]
        coverage = np.minimum(covered / np.maximum(self._totals, 1e-9), 1)
        worth = amount * coverage
        chosen = {row for hit, _ in columns.values() for row in hit[np.argsort(-worth[hit], kind="stable")[:limit]]}
        best: dict[Term, LexicalMatch] = {}
        for row in sorted(chosen, key=lambda row: (-worth[row], row)):
            if (key := self._keys[row]) not in best:
                at = ((place, hit, alike, np.searchsorted(hit, row)) for place, (hit, alike) in columns.items())
                matched = {place: float(alike[i]) for place, hit, alike, i in at if i < len(hit) and hit[i] == row}
                best[key] = LexicalMatch(key, float(coverage[row]), matched)
        return list(best.values())

    def _rarity(self, stem: str) -> float:
        """From 1 for a word of one name down to a half for a word of all."""
        return 1 - math.log(len(self._postings[stem])) / math.log(len(self._keys) + 20) / 2

    def _weight(self, stem: str) -> float:
        return _FUNCTION_WEIGHT if stem in _FUNCTION_WORDS else self._rarity(stem)

    def _variants(self, word: Word, known: bool) -> dict[str, float]:
        """The stems that may be meant. A word with a digit is an identifier, and means only itself."""
        stem, found = word.stem, {}
        if word.is_content and stem.isalpha() and len(stem) > 2:
            if not known:
                cuts = range(4, len(stem) - 3)
                parts = (part for cut in cuts for part in (stem[:cut], stem[cut:]))
                found |= {part: _PART for part in parts if part in self._postings}
            if not known and len(stem) > 3:
                edits = 1 if len(stem) < 8 else 2
                near = within_edits(stem, self._spelt, edits, limit=5)
                found |= {other: _MISSPELT for other, distance in near if distance == near[0][1]}
            start = stem[:3] if len(stem) < 6 else stem[:4]
            for other in self._spelt[bisect_left(self._spelt, start) : bisect_left(self._spelt, start + "\U0010ffff")]:
                if alike := _same_root(stem, other):
                    found[other] = max(alike, found.get(other, 0))
        return found | ({stem: 1.0} if stem in self._postings else {})


def _same_root(a: str, b: str) -> float:
    """Endings are not listed by language: a long shared start is taken for a shared root."""
    shared = shared_start(a, b)
    short, long = sorted((len(a), len(b)))
    if shared == short and max(a, b, key=len)[shared:] in ("e", "s", "es", "en", "n", "x"):
        return _INFLECTED if shared > 3 else _MISSPELT
    is_root = shared >= (4 if shared == short else 5) and short - shared <= 3 and long - shared <= min(shared, 5)
    return _DERIVED if is_root else 0
