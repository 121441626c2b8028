"""Tell a typo in a question from a different word, by what else the graph and the question hold."""

import re
from collections.abc import Collection, Iterator
from string import ascii_lowercase
from typing import NamedTuple

from ..text.stemming import singular, singulars
from ..text.tokens import LETTERS
from ..text.typos import Edit, edit, is_english, may_be_typo
from .function_words import FUNCTION_WORDS, NUMBERS
from .question_text import QuestionText

_PLAIN = re.compile(r"\(?[^\W\d_]{1,40}(?:[-_'][^\W\d_]{1,40}){0,9}[)?.;:]?")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
_RARITY = {"swapped": 0, "doubled": 0, "dropped": 1, "added": 2, "changed": 2}
_SHORTEST_WORD = 4


class GraphWords(NamedTuple):
    """In lower case."""

    known: Collection[str]  # of all names and short values
    terms: Collection[str]  # of the names of classes and properties
    names: Collection[str] = ()  # of the names of individuals


def is_typo(typed: str, stored: QuestionText, place: int, words: GraphWords) -> bool:
    """Whether `typed`, in lower case, is no word at all and can only be the stored question's word at this place.

    The name of an individual has no typos: one letter also parts two people.
    """
    written = stored.typed[place]
    if not (_PLAIN.fullmatch(typed) and _PLAIN.fullmatch(written)):
        return False
    if LETTERS.sub("a", typed) != LETTERS.sub("a", written):
        return False
    pairs = zip(LETTERS.findall(typed), LETTERS.findall(written), strict=True)
    differing = [(one, other) for one, other in pairs if one != other.lower()]
    if len(differing) != 1:
        return False
    [(typed, written)] = differing
    meant, is_code = written.lower(), written.isupper() and not stored.shouted
    if is_code or typed.casefold() in words.known or meant in NUMBERS or not (found := edit(typed, meant)):
        return False
    if _may_be_name(meant, stored, place, words) or not _is_in_english(stored, place, words):
        return False
    if meant in FUNCTION_WORDS and not stored.is_capitalised(place):
        return _is_function_word_typo(typed, meant, found, words)
    if len(meant) < _SHORTEST_WORD or not may_be_typo(typed, meant):
        return False
    return all(_RARITY[rival.kind] > _RARITY[found.kind] for rival in _rivals(typed, meant, words))


def _may_be_name(meant: str, stored: QuestionText, place: int, words: GraphWords) -> bool:
    """Whether a word may be a name. Function words, terms and English words outside the graph are not."""
    forms = {meant, *singulars(meant)}
    if any(form in words.terms for form in forms) or (meant in FUNCTION_WORDS and not stored.is_capitalised(place)):
        return meant in words.names
    return stored.is_capitalised(place) or any(form in words.known for form in forms) or not is_english(meant)


def _is_in_english(stored: QuestionText, place: int, words: GraphWords) -> bool:
    """Only in English can a typo be told from another word: Wien is not a typo for Wein."""
    others = (word for at, word in enumerate(stored.lower) if at != place and not stored.is_capitalised(at))
    return all(
        word in FUNCTION_WORDS or word in words.terms or word in words.names or is_english(word)
        for word in others
        if word.isalpha()
    )


def _is_function_word_typo(typed: str, meant: str, found: Edit, words: GraphWords) -> bool:
    """Small words lie close together, so the likeliest typo decides: "teh" is "the" before it is "ten"."""
    if len(meant) < _SHORTEST_WORD and _RARITY[found.kind] > 1 and not _is_near(found):
        return False
    rivals = _rivals(typed, meant, words)
    return may_be_typo(typed, meant) and all(_rarity(other) > _rarity(found) for other in rivals)


def _rarity(found: Edit) -> int:
    return _RARITY[found.kind] + (found.kind == "changed" and not _is_near(found))


def _is_near(found: Edit) -> bool:
    keys = [_KEYS[letter] for letter in found.letters if letter in _KEYS]
    return len(keys) == 2 and all(abs(one - other) <= 1 for one, other in zip(*keys, strict=True))


def _rivals(typed: str, meant: str, words: GraphWords) -> Iterator[Edit]:
    """The typos by which other words of the graph, and small words, would come out as `typed`."""
    for place in range(len(typed) + 1):
        head, tail = typed[:place], typed[place:]
        near = [head + tail[1:], head + tail[1::-1] + tail[2:]]
        near += (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
        others = (word for word in near if singular(word) != singular(meant))
        yield from filter(None, (edit(typed, word) for word in others if word in words.known or word in FUNCTION_WORDS))
