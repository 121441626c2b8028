"""Split entity names into normalised words, and find words that are spelt alike."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from ..rdf.traversal import grouped
from ..text.english import ORDINALS
from ..text.fuzzy import is_one_edit, shared_start
from ..text.stemming import american, singular, stem_words
from ..text.stop_words import ARTICLES, AUXILIARIES, CONJUNCTIONS, NAME_PREPOSITIONS
from ..text.tokens import split_case, tokenise

_ARTICLES = ARTICLES | {"s"}  # what is left of a possessive
_THE = frozenset(["the"])
_FUNCTION_WORDS = _ARTICLES | AUXILIARIES | NAME_PREPOSITIONS | CONJUNCTIONS
# Stands for the preposition that turns a property round, as in "author of" or "written by".
TURNED = "<"

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMBERS = {"x" * (n // 10) + _UNITS[n % 10]: str(n) for n in range(1, 40)} | {
    word: str(n) for n, word in enumerate(ORDINALS, 1)
}
# Endings of the Latin and Greek nouns that English has borrowed: "nucleus" and "nuclei", "zona" and "zone".
_CLASSICAL = re.compile(r"(?<=.{3})(?:us|um|is|on|ae|a|e|i)$")
_AGENT = re.compile(r"[eo]r$|ist$|ant$|ee$")
# How many words on either side, in alphabetical order, a word is compared with.
_WINDOW = 8
_TYPO = 0.85


def words_of(name: str) -> list[str]:
    """The words of a name: folded, singular and in American spelling."""
    return list(map(_usual_form, tokenise(split_case(name), symbols=True)))


@lru_cache(maxsize=1 << 17)
def _usual_form(word: str) -> str:
    return word if word in _FUNCTION_WORDS else american(singular(word))


def spelt(words: list[str], *, of_property: bool = False) -> str:
    """A name without its articles and spaces, except those that keep numbers apart."""
    silent = _ARTICLES | AUXILIARIES if of_property else _THE
    if not silent.isdisjoint(words):
        words = [*(word for word in words[:-1] if word not in silent), words[-1]]
    joined = "".join(words)
    return joined if joined.isalpha() else "".join(f"{word} " if word[0].isdigit() else word for word in words)


def content_words(words: list[str], *, of_property: bool = False) -> list[str]:
    """The words that carry meaning, with the head last: "lobe of the lung" gives "lung", "lobe".

    The last word of a class name always counts, as in "vitamin A".
    """
    if _FUNCTION_WORDS.isdisjoint(words):
        return words
    *rest, last = words
    if last in NAME_PREPOSITIONS and of_property:
        last = TURNED
    cut = next((at for at, word in enumerate(rest) if at and word in NAME_PREPOSITIONS), len(words))
    kept = [*(word if word not in _FUNCTION_WORDS else "" for word in rest), last]
    return [word for word in (*kept[cut:], *kept[:cut]) if word]


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS


def split_compound(word: str, known: Collection[str]) -> list[str]:
    """A word that runs two known words together, taken apart. One part may be new if both are long."""
    cuts = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)] if len(word) < 40 else []
    for start, end in cuts:
        if end in known and _usual_form(start) in known:
            return [_usual_form(start), end]
    for start, end in cuts:
        if min(len(start), len(end)) > 4 and (start in known or end in known):
            return [start, end]
    return [word]


def spelt_alike(words: Collection[str]) -> Iterator[tuple[str, str, float]]:
    """Pairs of similar words with a likeness from 0 to 1. An agent noun ("editor") is less like its verb."""
    for one, other, likeness in _spelt_alike(words):
        is_agent = likeness < _TYPO and bool(_AGENT.search(one)) != bool(_AGENT.search(other))
        yield one, other, min(likeness, 0.6) if is_agent else likeness


def _spelt_alike(words: Collection[str]) -> Iterator[tuple[str, str, float]]:
    ordered = sorted(word for word in words if word.isalpha())
    for forms, likeness in (
        (zip(stem_words(ordered), ordered, strict=True), 0.8),
        (((_CLASSICAL.sub("", word), word) for word in ordered), 0.85),
        (((_NUMBERS.get(word, word), word) for word in sorted(words) if is_number(word)), 0.9),
    ):
        for group in grouped(forms).values():
            if len(group) > 1:
                yield from ((a, b, likeness) for at, a in enumerate(group) for b in group[at + 1 : at + _WINDOW])

    long = [word for word in ordered if len(word) > 3]
    for at, word in enumerate(long):
        for other in long[at + 1 : at + _WINDOW]:
            if word[:3] != other[:3]:
                break
            common = shared_start(word, other)
            shorter, longer = sorted((len(word), len(other)))
            if shorter - common <= 3 and longer - common <= 5 and 2 * common >= longer:
                yield word, other, 0.75 if common > 3 and shorter - common <= 2 else 0.5

    # One typo leaves either the start or the end of a word as it was.
    long = [word for word in long if len(word) > 5]
    for ranked in (long, sorted(long, key=lambda word: word[::-1])):
        for distance in range(1, _WINDOW // 2):
            for word, other in zip(ranked, ranked[distance:], strict=False):
                if word[0] == other[0] and is_one_edit(word, other):
                    yield word, other, _TYPO if word[-1] == other[-1] else 0.8


def abbreviates(code: str, words: Sequence[str]) -> float:
    """How well a few letters stand for a name, from 0 to 1: as its initials, its start or some of its letters."""
    if code == "".join(word[0] for word in words) or words[0].startswith(code):
        return 1 if len(code) > 1 else 0.5
    letters = iter(words[0][1:])
    return 0.5 if code[0] == words[0][0] and all(letter in letters for letter in code[1:]) else 0
