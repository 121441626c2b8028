"""Telling a slip of the fingers from another word, by what else the graph and the question hold."""

import re
from collections.abc import Collection, Iterator
from string import ascii_lowercase
from typing import NamedTuple

from ..spelling import VOWELS, Edit, edit, is_english, is_word, may_be_slip
from .grammar import FUNCTION_WORDS, NUMBERS
from .wording import Wording, parts

_PLAIN = re.compile(r"\(?[^\W\d_]{1,40}(?:[-_'][^\W\d_]{1,40}){0,9}[)?.;:]?")
_LETTERS = re.compile(r"[^\W\d_]+")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
_RARITY = {"swapped": 0, "doubled": 0, "dropped": 1, "added": 2, "changed": 2}
_SHORTEST_WORD, _SHORTEST_NAME, _LONG_NAME = 4, 5, 10
_BEFORE_NO_PERSON = {"a", "an", "the", "our", "each", "every", "which", "what", "many", "in", "at"}


class GraphWords(NamedTuple):
    """In lower case."""

    known: Collection[str]  # of all names and short values
    terms: Collection[str]  # of the names of classes and properties


def is_slip(typed: str, stored: Wording, place: int, words: GraphWords) -> bool:
    """Whether `typed`, in lower case, is no word at all and can only be the stored question's word at this place."""
    written = stored.typed[place]
    if not (_PLAIN.fullmatch(typed) and _PLAIN.fullmatch(written)):
        return False
    if _LETTERS.sub("a", typed) != _LETTERS.sub("a", written):
        return False
    pairs = zip(_LETTERS.findall(typed), _LETTERS.findall(written), strict=True)
    differing = [(one, other) for one, other in pairs if one != other.lower()]
    if len(differing) != 1:
        return False
    [(typed, written)] = differing
    meant, is_code = written.lower(), written.isupper() and not stored.shouted
    if is_code or typed.casefold() in words.known or meant in NUMBERS or not (found := edit(typed, meant)):
        return False
    if meant in FUNCTION_WORDS and not stored.is_capitalised(place):
        return _is_small_slip(typed, meant, found, words) and not (_may_be_foreign(stored, place) and is_word(typed))
    if len(meant) < _SHORTEST_WORD or not may_be_slip(typed, meant):
        return False
    is_name = _is_name(meant, stored, place, words)
    if is_name and not _misspells_name(meant, found, _has_companion(stored, place, words)):
        return False
    if any(_RARITY[rival.kind] <= _RARITY[found.kind] for rival in _rivals(typed, meant, words)):
        return False
    return not ((is_name or _may_be_foreign(stored, place) or not is_english(meant)) and is_word(typed))


def _is_small_slip(typed: str, meant: str, found: Edit, words: GraphWords) -> bool:
    """Small words lie close together, so the likeliest slip decides: "teh" is "the" before it is "ten"."""
    if len(meant) < _SHORTEST_WORD and _RARITY[found.kind] > 1 and not _is_near(found):
        return False
    rivals = _rivals(typed, meant, words)
    return may_be_slip(typed, meant) and all(_rarity(other) > _rarity(found) for other in rivals)


def _rarity(found: Edit) -> int:
    return _RARITY[found.kind] + (found.kind == "changed" and not _is_near(found))


def _is_near(found: Edit) -> bool:
    keys = [_KEYS[letter] for letter in found.letters if letter in _KEYS]
    return len(keys) == 2 and all(abs(one - other) <= 1 for one, other in zip(*keys, strict=True))


def _is_name(meant: str, stored: Wording, place: int, words: GraphWords) -> bool:
    """Whether it may be somebody's name, and not a term of the ontology or an ordinary word."""
    if meant in words.terms or meant.removesuffix("s") in words.terms:
        return False
    if meant not in words.known and not stored.is_capitalised(place):
        return not is_english(meant)
    is_plural = meant.endswith("s") and meant[:-1] in words.known
    follows_small_word = place > 0 and stored.lower[place - 1] in _BEFORE_NO_PERSON
    return not (is_english(meant[:-1] if is_plural else meant) and (is_plural or follows_small_word))


def _has_companion(stored: Wording, place: int, words: GraphWords) -> bool:
    """Whether the name has a second word, which is spelt right and so vouches for the first."""
    beside = [at for at in (place - 1, place + 1) if 0 <= at < len(stored.lower) and stored.is_capitalised(at)]
    return any(part in words.known for at in beside for part in parts(stored.lower[at])[:1])


def _misspells_name(meant: str, found: Edit, has_companion: bool) -> bool:
    """Names have spellings that no dictionary lists: Petersson and Pettersson are two people."""
    at_end = found.place + (found.kind == "swapped") >= len(meant) - (found.kind not in ("added", "doubled"))
    if has_companion:  # but a family shares a surname: Daniel and Daniela
        is_variant = found.place == 0 or found.is_other_vowel or (at_end and VOWELS.intersection(found.letters))
        return found.kind in ("swapped", "doubled") or not is_variant
    if found.kind == "doubled":
        return found.letters in "hjqwxy" or meant[: found.place].endswith(found.letters * 2)
    if found.place == 0 or at_end or len(meant) < _SHORTEST_NAME:
        return False
    if found.kind == "swapped":  # an r wanders: Kurda and Kudra
        return (
            "r" not in found.letters or len(meant) >= _LONG_NAME or (len(meant) > _SHORTEST_NAME and is_english(meant))
        )
    return found.kind != "changed" and len(meant) >= _LONG_NAME and is_english(meant)


def _may_be_foreign(stored: Wording, place: int) -> bool:
    return FUNCTION_WORDS.isdisjoint(word for at, word in enumerate(stored.lower) if at != place or at == 0)


def _rivals(typed: str, meant: str, words: GraphWords) -> Iterator[Edit]:
    """The slips by which other words of the graph, and small words, would come out as `typed`."""
    for place in range(len(typed) + 1):
        head, tail = typed[:place], typed[place:]
        near = [head + tail[1:], head + tail[1::-1] + tail[2:]]
        near += (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
        others = (word for word in near if word.removesuffix("s") != meant.removesuffix("s"))
        yield from filter(None, (edit(typed, word) for word in others if word in words.known or word in FUNCTION_WORDS))
