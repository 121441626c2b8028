"""Finding terms by what they are called."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_iri, is_literal, language, local_name, split_words, text, words
from ..rdf.vocabulary import DCT, RDFS, SKOS

_LABELS = ("prefLabel", "label", "name", "altLabel", "hiddenLabel", "hasExactSynonym")
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_CANDIDATES = 2000


@lru_cache(maxsize=4096)
def is_label(predicate: Term) -> bool:
    return local_name(predicate) in _LABELS or predicate == DCT.title


def best_text(graph: Graph, term: Term, predicates: Iterable[Term]) -> str | None:
    """The value of the first of these predicates that has one, in English if there is a choice."""
    for predicate in predicates:
        if values := [value for value in graph.objects(term, predicate) if is_literal(value)]:
            return text(min(values, key=lambda value: ((language(value) or "en").split("-")[0] != "en", value)))
    return None


def label_of(graph: Graph, term: Term) -> str | None:
    others = sorted(filter(is_label, graph.about(term)), key=lambda p: (local_name(p) not in _LABELS[:3], p))
    return best_text(graph, term, (SKOS.prefLabel, RDFS.label, *others))


def stems(phrase: str) -> tuple[str, ...]:
    """Words without case, accents or an English plural.

    >>> stems("Société Générale's companies")
    ('societe', 'generale', 'company')
    """
    plain = "".join(
        char for char in unicodedata.normalize("NFKD", phrase.casefold()) if not unicodedata.combining(char)
    )
    return tuple(map(_singular, _WORD.findall(re.sub(r"['’]s\b", "", plain))))


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "sses")):
        return word[:-3] + "y" if word.endswith("ies") else word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


class Name(NamedTuple):
    term: Term
    written: str
    stems: tuple[str, ...]
    is_label: bool


class Match(NamedTuple):
    score: float
    name: Name


class Names:
    """Every label and local name, by its words. It only grows, as a store does."""

    def __init__(self) -> None:
        self._seen: set[Term] = set()
        self._count = 0
        self._by_stem: dict[str, list[Name]] = {}
        self._by_letters: dict[str, list[Name]] = {}

    def update(self, triples: Iterable[Triple]) -> None:
        for triple in triples:
            for term in triple:
                if is_iri(term) and term not in self._seen:
                    self._seen.add(term)
                    self.add(term, words(term), is_label=False)
            s, p, o = triple
            if is_iri(s) and is_literal(o) and is_label(p):
                self.add(s, text(o), is_label=True)

    def add(self, term: Term, written: str, is_label: bool) -> None:
        name = Name(term, written, stems(written), is_label)
        self._count += 1
        self._by_letters.setdefault("".join(name.stems) or written, []).append(name)
        for stem in dict.fromkeys(name.stems):
            self._by_stem.setdefault(stem, []).append(name)

    def rarity(self, stem: str) -> float:
        return math.log(1 + (self._count + 1) / max(len(self._by_stem.get(stem, ())), 1))

    def sharing(self, wanted: Iterable[str], among: Callable[[Term], bool] = bool) -> Iterator[Name]:
        """A bounded number of names with one of these stems, starting with the rarest."""
        lists = sorted((self._by_stem.get(stem, []) for stem in dict.fromkeys(wanted)), key=len)
        return islice((name for names in lists for name in names if among(name.term)), _CANDIDATES)

    def search(self, phrase: str, among: Callable[[Term], bool] = bool) -> list[Match]:
        """The best name of each term that resembles the phrase, best first. Only the label itself scores 1."""
        letters, folded = "".join(stems(phrase)) or phrase.strip(), phrase.casefold().split()
        asked = list(dict.fromkeys(stems(phrase)))
        if len(asked) == 1 and asked[0] not in self._by_stem:
            asked = list(dict.fromkeys(stems(split_words(phrase))))
        variants = {stem: self._variants(stem) for stem in asked[:20]}
        matches = [
            Match(0.95 if not name.is_label else 1.0 if name.written.casefold().split() == folded else 0.97, name)
            for name in self._by_letters.get(letters, ())
            if among(name.term)
        ]
        candidates = self.sharing((variant for found in variants.values() for variant in found), among)
        matches += (Match(round(0.9 * self._overlap(variants, name), 3), name) for name in candidates)
        best: dict[Term, Match] = {}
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
        return dict.fromkeys([*longer, *endings, *get_close_matches(stem, near, 5, 0.78)], 0.8)

    def _overlap(self, variants: dict[str, dict[str, float]], name: Name) -> float:
        """Dice's coefficient, with rare words weighing more."""
        own = dict.fromkeys(name.stems)
        shared, total = 0.0, sum(map(self.rarity, own))
        for stem, found in variants.items():
            hit = next((variant for variant in found if variant in own), None)
            total += self.rarity(hit or stem)
            shared += found[hit] * self.rarity(hit) if hit else 0
        return min(2 * shared / total, 1.0)
