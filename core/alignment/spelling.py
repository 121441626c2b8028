"""Names as words, and the words that are spelt alike."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from os.path import commonprefix

import Stemmer
from rapidfuzz.distance import OSA

from .ontology import grouped

_ARTICLES = frozenset(["a", "an", "the", "s"])
_AUXILIARIES = frozenset(["has", "have", "had", "is", "are", "was", "were", "be", "been"])
_PREPOSITIONS = frozenset(["of", "by", "in", "on", "at", "to", "for", "from", "with", "as"])
_FUNCTION_WORDS = _ARTICLES | _AUXILIARIES | _PREPOSITIONS | {"and", "or"}
NEGATIONS = frozenset(["no", "non", "not", "without"])
# Stands for the preposition that turns a property round, as in "author of" or "written by".
TURNED = "<"

_CASE_BREAK = re.compile(r"(?<=[a-zà-öø-ÿа-я])(?=[A-ZÀ-ÖØ-ÞА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese and Japanese put no spaces between words, so each character counts as one. The range
# from U+0900 lets in the vowel signs of Indic scripts and Thai, which \w leaves out.
_WORD = re.compile(
    r"\d+(?:\.\d+)?|[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W\d_\u3040-\u30ff\u3400-\u9fff]|[\u0900-\u109f])+|[+#]+|(?<=\w)-(?=\)|$)"
)
_ASCII_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[+#]+|(?<=\w)-(?=\)|$)")
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NUMBERS = {"x" * (n // 10) + _UNITS[n % 10]: str(n) for n in range(1, 40)} | {
    word: str(n) for n, word in enumerate(_ORDINALS, 1)
}
_PLURALS = re.compile(r"(?<=[a-z]{2})ies$|(?:(?<=ss)|(?<=[sc]h)|(?<=x))es$|(?<=[a-z]{2}[^sui])s$")
_BRITISH = re.compile(
    r"(?<=.{3}[iy])s(?=e[dr]?$|ing$|ation)|(?<=.{3}o)u(?=r)|(?<=[^ao][tb])re$|(?<=og)ue$|[ao](?=e[^r].{2})"
)
_AMERICAN = {"s": "z", "re": "er"}
# How many words on either side, in alphabetical order, a word is compared with.
_WINDOW = 8


def words_of(name: str) -> list[str]:
    """The words of a name, whatever its case, accents, number and side of the Atlantic."""
    if not name.islower():
        name = _CASE_BREAK.sub(" ", name)
    if name.isascii():
        return list(map(_usual_form, _ASCII_WORD.findall(name.lower())))
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return list(map(_usual_form, _WORD.findall(unicodedata.normalize("NFC", bare))))


@lru_cache(maxsize=1 << 17)
def _usual_form(word: str) -> str:
    if len(word) < 4 or word in _FUNCTION_WORDS:
        return word
    singular = _PLURALS.sub(lambda ending: "y" if ending[0] == "ies" else "", word)
    return _BRITISH.sub(lambda found: _AMERICAN.get(found[0], ""), singular)


def spelt(words: list[str]) -> str:
    """A name without its spaces, except those that keep numbers apart."""
    joined = "".join(words)
    return joined if joined.isalpha() else "".join(f"{word} " if word[0].isdigit() else word for word in words)


def content_words(words: list[str], *, of_property: bool = False) -> list[str]:
    """The last word of a class name always counts, as in "vitamin A"."""
    kept = [word for word in words if word not in _FUNCTION_WORDS]
    if not kept or words[-1] not in _FUNCTION_WORDS:
        return kept or words
    return [*kept, TURNED if of_property and words[-1] in _PREPOSITIONS else words[-1]]


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS


def split_compound(word: str, known: Collection[str]) -> list[str]:
    """A word that runs two or three known words together, taken apart. One part may be new if both are long."""
    cuts = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)] if len(word) < 40 else []
    for start, end in cuts:
        if _usual_form(start) in known and end in known:
            return [_usual_form(start), end]
    for start, end in cuts:
        if min(len(start), len(end)) > 4 and (start in known or end in known):
            return [start, end]
    return [word]


def spelt_alike(words: Collection[str]) -> Iterator[tuple[str, str, float]]:
    """Pairs of words with one stem, one value, a long common start or one slip between them."""
    ordered = sorted(word for word in words if word.isalpha())
    stems = Stemmer.Stemmer("english", 0).stemWords(ordered)
    values = ((_NUMBERS.get(word, word), word) for word in sorted(words) if is_number(word))
    for group in (*grouped(zip(stems, ordered, strict=True)).values(), *grouped(values).values()):
        yield from ((a, b, 0.9) for at, a in enumerate(group) for b in group[at + 1 : at + _WINDOW])

    long = [word for word in ordered if len(word) > 3]
    for at, word in enumerate(long):
        for other in long[at + 1 : at + _WINDOW]:
            if word[:3] != other[:3]:
                break
            common = len(commonprefix((word, other)))
            shorter, longer = sorted((len(word), len(other)))
            if shorter - common <= 2 and longer - common <= 5 and 2 * common >= longer + (common == 3):
                yield word, other, 0.8 if common > 4 else 0.7 if common == 4 else 0.5

    # One slip leaves either the start or the end of a word as it was.
    long = [word for word in long if len(word) > 5]
    for ranked in (long, sorted(long, key=lambda word: word[::-1])):
        for at, word in enumerate(ranked):
            for other in ranked[at + 1 : at + _WINDOW // 2]:
                if word[0] == other[0] and OSA.distance(word, other, score_cutoff=1) == 1:
                    yield word, other, 0.85
