"""Learn from the two ontologies how informative each word is, and which words can replace each other."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, combinations
from typing import NamedTuple

from ..rdf.traversal import grouped
from ..text.stop_words import NEGATIONS
from .name_words import Why, spelt_alike

Bag = frozenset[str]

# An entity with very many synonyms would teach little for the square of their number.
_NAMES_COMPARED = 12
_NAMES_SAMPLED = 50
# A common word is in one name of so many.
_COMMON = 20
_INITIALS = 0.7
_NONE: dict[str, float] = {}


class Swap(NamedTuple):
    word: str
    other: str
    why: Why


class Overlap(NamedTuple):
    # From 0 to 1.
    score: float
    # The words of either name that have no counterpart, and that nothing excuses.
    left: Collection[str]
    right: Collection[str]
    swaps: Sequence[Swap]


class WordWeights:
    """Learnt from groups of names that mean the same: an entity's synonyms, joined by those of its exact match.

    Where two names of a group differ in one word, that word can be swapped or left out. Where such
    names belong to different groups ("left lung", "right lung"), it cannot.
    """

    def __init__(
        self, groups: Sequence[Collection[Bag]], ontologies: Sequence[Collection[int]], stems: Sequence[tuple[str, str]]
    ) -> None:
        """``ontologies`` holds, for each ontology, the numbers of the groups that stand for its entities."""
        counts = Counter(word for group in groups for word in frozenset().union(*group))
        self._weights = {word: math.log(1 + len(groups) / count) for word, count in counts.items()}
        self._owners = [{bag: number for number in numbers for bag in groups[number]} for numbers in ontologies]
        self._holding = grouped((word, bag) for bag in dict.fromkeys(chain(*groups)) for word in bag)
        self._contrasts = cache(self._count_contrasts)
        self.alike: dict[str, dict[str, float]] = {}
        self._paraphrases: dict[str, dict[Bag, None]] = {}
        self._swapped: Counter[tuple[str, str]] = Counter()
        self._optional: dict[str, float] = {}
        self._why: dict[tuple[str, str], Why] = {}
        for likeness in spelt_alike(counts, stems):
            self._relate(*likeness)
        self._learn(groups)

    def are_opposed(self, a: str, b: str) -> bool:
        """Whether an ontology tells its own entities apart by these words, more than once."""
        return self._contrasts(a, b) > 1

    def is_common(self, word: str) -> bool:
        """Whether a word is in so many names that it is the subject of the ontologies, and tells little apart."""
        return self._weights[word] < math.log(1 + _COMMON) and len(self._holding[word]) > 5

    def count_extensions(self, bag: Bag) -> int:
        """How many names add one word to these."""
        holding = min([self._holding[word] for word in bag], key=len)[: 4 * _NAMES_SAMPLED]
        return sum([len(other) == len(bag) + 1 and bag < other for other in holding])

    def _count_contrasts(self, *words: str) -> int:
        """How often two entities of one ontology are named alike but for these words."""
        change = frozenset(words)
        count = 0
        for bag in min([self._holding[word] for word in words], key=len)[:_NAMES_SAMPLED]:
            changed = bag ^ change
            for owners in self._owners:
                if changed in owners and owners.get(bag, owners[changed]) != owners[changed]:
                    count += 1
                    break
        return count

    def _relate(self, a: str, b: str, likeness: float, why: Why) -> None:
        if why == "learnt" or likeness > self.alike.get(a, _NONE).get(b, 0):
            self._why[a, b] = self._why[b, a] = why
        if likeness > self.alike.get(a, _NONE).get(b, 0):
            self.alike.setdefault(a, {})[b] = self.alike.setdefault(b, {})[a] = likeness

    def _learn(self, groups: Sequence[Collection[Bag]]) -> None:
        dropped: Counter[str] = Counter()
        for group in groups:
            if len(group) > 1:
                swaps, drops = set(), set()
                for one, other in combinations(list(group)[:_NAMES_COMPARED], 2):
                    differing = one ^ other
                    if len(differing) == 1:
                        drops |= differing
                    elif len(differing) == 2 and len(one) == len(other):
                        swaps.add((min(differing), max(differing)))
                    elif len(differing) == 3 and abs(len(one) - len(other)) == 1:
                        (word,), words = sorted((one - other, other - one), key=len)
                        self._paraphrases.setdefault(word, {})[words] = None
                self._swapped.update(swaps)
                dropped.update(drops)

        for (a, b), together in self._swapped.items():
            if not (a[0].isdigit() and b[0].isdigit()):
                self._relate(a, b, together / (together + 0.3 + self._contrasts(a, b) / 2), "learnt")
        for word, together in dropped.items():
            apart = self._contrasts(word) * max(1, len(self._holding[word]) / _NAMES_SAMPLED)
            self._optional[word] = together / (together + apart + 2)

    def overlap(self, one: Sequence[str], other: Sequence[str], implied: Bag, other_implied: Bag) -> Overlap:
        """The weighted share of words that two names have in common.

        A word that only one name has costs less if the other entity's place in its hierarchy implies it.
        """
        weights = self._weights
        shared = whole = 0.0
        left, right, swaps = [], [word for word in other if word not in one], []
        for word in one:
            if word in other:
                shared += 2 * weights[word]
                whole += 2 * weights[word]
            elif (alike := self.alike.get(word)) and not alike.keys().isdisjoint(right):
                likeness, partner = max((alike.get(partner, 0), partner) for partner in right)
                both = (word, partner) if word < partner else (partner, word)
                if self._why[both] not in ("learnt", "inflection") and self._contrasts(*both):
                    # "Adductor" is no misspelling of "abductor" where an ontology has both.
                    likeness /= 2
                weight = weights[word] + weights[partner]
                shared += likeness * weight
                whole += weight
                right.remove(partner)
                swaps.append(Swap(word, partner, self._why[both]))
            else:
                left.append(word)
        if left and right and (spelt_out := self._spelt_out(left, right) or self._spelt_out(right, left)):
            weight = 2 * weights[spelt_out[0]]
            shared += _INITIALS * weight
            whole += weight
            swaps.append(spelt_out)
        unexcused: tuple[list[str], list[str]] = [], []
        for words, context, found in ((left, other_implied, unexcused[0]), (right, implied, unexcused[1])):
            for word in words:
                share = 3 if word in NEGATIONS else 1 - self._optional.get(word, 0)
                if word in context or not self.alike.get(word, _NONE).keys().isdisjoint(context):
                    share /= 2
                whole += share * weights[word]
                if share > 0.5:
                    found.append(word)
        return Overlap(shared / whole, *unexcused, swaps)

    def _spelt_out(self, short: list[str], long: list[str]) -> Swap | None:
        """Take from both lists a word and the words that it stands for, as a synonym or as their initials."""
        for word in short:
            words = None
            if len(long) > 1 and word in self._paraphrases:
                words = next((two for two in combinations(long, 2) if frozenset(two) in self._paraphrases[word]), None)
            why: Why = "learnt" if words else "initials"
            if not words and len(word) <= len(long) and word.isalpha():
                at = "".join([other[0] for other in long]).find(word)
                words = long[at : at + len(word)] if at >= 0 and len(long[at]) > 2 else None
            if words:
                short.remove(word)
                long[:] = [other for other in long if other not in words]
                return Swap(word, " ".join(words), why)
        return None
