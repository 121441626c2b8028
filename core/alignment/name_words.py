"""Split entity names into normalised words, and find words that are spelt alike."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from ..rdf.traversal import grouped
from ..text.english import ORDINALS
from ..text.fuzzy import is_one_edit, shared_start
from ..text.name_grammar import ENGLISH, grammar_of
from ..text.stemming import american, singular, stem_words
from ..text.stop_words import ARTICLES, AUXILIARIES
from ..text.tokens import split_case, tokenise

# Why one word is read as another. Only "learnt" and "inflection" show that the two mean the same.
Why = Literal["learnt", "inflection", "stem", "prefix", "same start", "typo", "initials"]
# Two words, their likeness from 0 to 1, and why.
Likeness = tuple[str, str, float, Why]

_ARTICLES = ARTICLES | {"s"}  # what is left of a possessive
_THE = frozenset(["the"])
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
# Words of one stem that differ in no more letters at the end are forms of one word.
_ENDING = 2


def is_english(language: str | None) -> bool:
    return language is None or language == "en"


def words_of(name: str, language: str | None = None) -> list[str]:
    """The folded words of a name. English ones are singular and in American spelling."""
    words = tokenise(split_case(name), symbols=True)
    return list(map(_usual_form, words)) if is_english(language) else words


@lru_cache(maxsize=1 << 17)
def _usual_form(word: str) -> str:
    return word if word in ENGLISH.function_words else american(singular(word))


def spelt(words: list[str], *, of_property: bool = False) -> str:
    """A name without its articles and spaces, except those that keep numbers apart."""
    silent = _ARTICLES | AUXILIARIES if of_property else _THE
    if not silent.isdisjoint(words):
        words = [*(word for word in words[:-1] if word not in silent), words[-1]]
    joined = "".join(words)
    return joined if joined.isalpha() else "".join(f"{word} " if word[0].isdigit() else word for word in words)


def content_words(words: list[str], *, of_property: bool = False, language: str | None = None) -> list[str]:
    """The words that carry meaning, with the head last: "lobe of the lung" gives "lung", "lobe".

    The last word of a class name always counts, as in "vitamin A".
    """
    prepositions, function_words, head_first, _ = grammar_of(language)
    if not words or function_words.isdisjoint(words):
        return words[::-1] if head_first else words
    *rest, last = words
    if last in prepositions and of_property:
        last = TURNED
    kept = [*(word if word not in function_words else "" for word in rest), last]
    cut = next((at for at, word in enumerate(rest) if at and word in prepositions), len(words))
    return [word for word in (kept[::-1] if head_first else (*kept[cut:], *kept[:cut])) if word]


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS


def split_compound(
    word: str, known: Collection[str], language: str | None = None, own: Collection[str] = ()
) -> list[str]:
    """A word that runs known words together, taken apart. One part may be new if both are long.

    In a language that joins the parts with letters, those are dropped, and a part may also be one of the `own` words.

    >>> split_compound("siedlungsgrubenhaus", {"siedlung", "grube", "haus"}, "de")
    ['siedlung', 'grube', 'haus']
    """
    cuts = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)] if len(word) < 40 else []
    if links := grammar_of(language).links:
        for start, end in cuts:
            # "Kirchturm" drops the last letter of "Kirche".
            forms = (start, *(start.removesuffix(link) for link in links), f"{start}e")
            if first := next((form for form in forms if len(form) > 2 and (form in known or form in own)), None):
                rest = [end] if _is_form_of(end, known, links) else split_compound(end, known, language, own)
                if len(rest) > 1 or _is_form_of(end, known, links) or (first in known and end in own):
                    return [first, *rest]
    for start, end in cuts:
        if end in known and _usual_form(start) in known:
            return [_usual_form(start), end]
    for start, end in cuts:
        if min(len(start), len(end)) > 4 and (start in known or end in known):
            return [start, end]
    return [word]


def _is_form_of(word: str, known: Collection[str], endings: Sequence[str]) -> bool:
    return word in known or (len(word) > 3 and any(word + e in known or word.removesuffix(e) in known for e in endings))


def spelt_alike(words: Collection[str], stems: Sequence[tuple[str, str]] = ()) -> Iterator[Likeness]:
    """Pairs of similar words. `stems` holds the (stem, word) of those that are not English.

    An agent noun ("editor") is less like its verb.
    """
    for one, other, likeness, why in _spelt_alike(words, stems):
        is_agent = likeness < _TYPO and bool(_AGENT.search(one)) != bool(_AGENT.search(other))
        yield one, other, min(likeness, 0.6) if is_agent else likeness, why


def _spelt_alike(words: Collection[str], stems: Sequence[tuple[str, str]]) -> Iterator[Likeness]:
    def sharing(forms: Iterable[tuple[str, str]], likeness: float, why: Why) -> Iterator[Likeness]:
        for group in grouped(forms).values():
            if len(group) > 1:
                for at, word in enumerate(group):
                    for other in group[at + 1 : at + _WINDOW]:
                        yield word, other, likeness, why

    ordered = sorted(word for word in words if word.isalpha())
    for a, b, likeness, why in sharing(stems, 0.8, "stem"):
        is_inflected = max(len(a), len(b)) - shared_start(a, b) <= _ENDING
        yield (a, b, 0.98, "inflection") if is_inflected else (a, b, likeness, why)
    yield from sharing(zip(stem_words(ordered), ordered, strict=True), 0.8, "stem")
    yield from sharing(((_CLASSICAL.sub("", word), word) for word in ordered), 0.85, "stem")
    numbers = ((_NUMBERS.get(word, word), word) for word in sorted(words) if is_number(word))
    yield from sharing(numbers, 0.9, "inflection")

    long = [word for word in ordered if len(word) > 3]
    for at, word in enumerate(long):
        for other in long[at + 1 : at + _WINDOW]:
            if word[:3] != other[:3]:
                break
            common = shared_start(word, other)
            shorter, longer = sorted((len(word), len(other)))
            if shorter - common <= 3 and longer - common <= 5 and 2 * common >= longer:
                likeness = 0.75 if common > 3 and shorter - common <= 2 else 0.5
                yield word, other, likeness, "prefix" if shorter - common < 2 else "same start"

    # One typo leaves either the start or the end of a word as it was.
    long = [word for word in long if len(word) > 5]
    for ranked in (long, sorted(long, key=lambda word: word[::-1])):
        for distance in range(1, _WINDOW // 2):
            for word, other in zip(ranked, ranked[distance:], strict=False):
                if word[0] == other[0] and is_one_edit(word, other):
                    yield word, other, _TYPO if word[-1] == other[-1] else 0.8, "typo"


def abbreviates(code: str, words: Sequence[str]) -> float:
    """How well a few letters stand for a name, from 0 to 1: as its initials, its start or some of its letters."""
    if code == "".join(word[0] for word in words) or words[0].startswith(code):
        return 1 if len(code) > 1 else 0.5
    letters = iter(words[0][1:])
    return 0.5 if code[0] == words[0][0] and all(letter in letters for letter in code[1:]) else 0
