"""An index of terms by the words of their labels and local names, with fuzzy search."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..ontology import Ontology
from ..rdf.terms import Term, Triple, is_iri, words
from ..text.fuzzy import closest
from ..text.stemming import singular_words
from ..text.tokens import split_identifier

_CANDIDATES = 2000


class IndexedName(NamedTuple):
    term: Term
    written: str
    stems: tuple[str, ...]
    is_label: bool


class NameMatch(NamedTuple):
    score: float
    name: IndexedName


class NameIndex:
    """Every label and local name, by its words. It only grows, so after a retraction it is built again."""

    def __init__(self) -> None:
        self._seen: set[Term] = set()
        self._count = 0
        self._by_stem: dict[str, list[IndexedName]] = {}
        self._by_letters: dict[str, list[IndexedName]] = {}

    def update(self, ontology: Ontology, triples: Iterable[Triple]) -> None:
        """Take in the names that these triples of the ontology's graph bring."""
        for triple in triples:
            for term in triple:
                if is_iri(term) and term not in self._seen:
                    self._seen.add(term)
                    self.add(term, words(term), is_label=False)
            for term, name in ontology.names_given_by(triple):
                self.add(term, name, is_label=True)

    def add(self, term: Term, written: str, is_label: bool) -> None:
        name = IndexedName(term, written, singular_words(written), is_label)
        self._count += 1
        self._by_letters.setdefault("".join(name.stems) or written, []).append(name)
        for stem in dict.fromkeys(name.stems):
            self._by_stem.setdefault(stem, []).append(name)

    def rarity(self, stem: str) -> float:
        return math.log(1 + (self._count + 1) / max(len(self._by_stem.get(stem, ())), 1))

    def sharing(self, requested: Iterable[str], among: Callable[[Term], bool] = bool) -> Iterator[IndexedName]:
        """A bounded number of names with one of these stems, starting with the rarest."""
        lists = sorted((self._by_stem.get(stem, []) for stem in dict.fromkeys(requested)), key=len)
        return islice((name for names in lists for name in names if among(name.term)), _CANDIDATES)

    def search(self, phrase: str, among: Callable[[Term], bool] = bool) -> list[NameMatch]:
        """The best name of each term that resembles the phrase, best first. Only the label itself scores 1."""
        letters, folded = "".join(singular_words(phrase)) or phrase.strip(), phrase.casefold().split()
        asked = list(dict.fromkeys(singular_words(phrase)))
        if len(asked) == 1 and asked[0] not in self._by_stem:
            asked = list(dict.fromkeys(singular_words(split_identifier(phrase))))
        variants = {stem: self._variants(stem) for stem in asked[:20]}
        matches = [
            NameMatch(0.95 if not name.is_label else 1.0 if name.written.casefold().split() == folded else 0.97, name)
            for name in self._by_letters.get(letters, ())
            if among(name.term)
        ]
        candidates = self.sharing((variant for found in variants.values() for variant in found), among)
        matches += (NameMatch(round(0.9 * self._overlap(variants, name), 3), name) for name in candidates)
        best: dict[Term, NameMatch] = {}
        for match in sorted(matches, key=lambda match: (-match.score, not match.name.is_label, match.name)):
            best.setdefault(match.name.term, match)
        return list(best.values())

    def _variants(self, stem: str) -> dict[str, float]:
        """The known stems that may be meant, each with how far it counts."""
        if stem in self._by_stem or len(stem) < 3 or not stem.isalpha():
            return {stem: 1.0}
        near = [known for known in self._by_stem if known[0] == stem[0]]
        longer = sorted((known for known in near if known.startswith(stem)), key=len)[:10]
        endings = [stem[start:] for start in range(1, len(stem) - 4) if stem[start:] in self._by_stem]
        return dict.fromkeys([*longer, *endings, *closest(stem, near, 0.78, 5)], 0.8)

    def _overlap(self, variants: dict[str, dict[str, float]], name: IndexedName) -> float:
        """Dice's coefficient, with rare words weighing more."""
        own = dict.fromkeys(name.stems)
        shared, total = 0.0, sum(map(self.rarity, own))
        for stem, found in variants.items():
            hit = next((variant for variant in found if variant in own), None)
            total += self.rarity(hit or stem)
            shared += found[hit] * self.rarity(hit) if hit else 0
        return min(2 * shared / total, 1.0)
