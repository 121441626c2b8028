"""Telling a slip of the fingers from another word. One letter also parts Gambia from Zambia, and least from last."""

import gzip
import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_lowercase

from .grammar import FUNCTION_WORDS, NUMBERS

_PLAIN = re.compile(r"([^\W\d_]{3,40})((?:'s)?[?.;:]?)")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
_VOWELS = frozenset("aeiouy")
_ENDINGS = ("", "s", "es", "ed", "ing", "ies", "est", "ly")
_PREFIX = 3
_SHORTEST_SMALL_WORD, _SHORTEST_WORD, _LONG_WORD, _LONG_NAME = 4, 5, 7, 10


def is_slip(typed: str, meant: str, capitalised: bool, words: Collection[str]) -> bool:
    """Whether `typed` is no word at all, and can only be `meant`. Both are in lower case."""
    one, other = _PLAIN.fullmatch(typed), _PLAIN.fullmatch(meant)
    if not one or not other or one[2] != other[2] or typed.casefold() in words:
        return False
    typed, meant = one[1], other[1]
    if typed.casefold() in words or meant in NUMBERS or not (edit := _edit(typed, meant)):
        return False
    if not _is_likely(typed, meant, edit, capitalised, meant.casefold() in words):
        return False
    if _undoubled(typed) == _undoubled(meant) and len(typed) > len(meant):
        return not _is_word(typed)
    rivals = (word for word in _neighbours(typed) if word.removesuffix("s") != meant.removesuffix("s"))
    return not any(word in words or word in FUNCTION_WORDS for word in rivals) and not _is_word(typed)


@lru_cache(maxsize=4096)
def is_english(word: str) -> bool:
    return _entry(word) in _dictionary("en.json.gz")


def one_edit_apart(one: str, other: str) -> bool:
    return _edit(one, other) is not None


def _is_likely(typed: str, meant: str, edit: tuple[str, int], capitalised: bool, in_graph: bool) -> bool:
    kind, place = edit
    touched = typed[place : place + 1] + meant[place : place + 1]
    # A first letter may negate (atypical), and accents and other scripts have rules that we do not know.
    if (place == 0 and kind != "swap") or not touched.isascii() or len(meant) < _SHORTEST_SMALL_WORD:
        return False
    near = kind != "change" or _adjacent(*touched)
    if meant in FUNCTION_WORDS and not capitalised:
        return near or place >= _PREFIX
    inside = typed[0] == meant[0] and typed[-1] == meant[-1]
    if capitalised or not _inflects(meant):
        # Names have spellings that no dictionary lists: Petersson and Pettersson are two people.
        if kind == "swap":
            return inside and (len(meant) >= _LONG_NAME or (len(meant) > _SHORTEST_WORD and is_english(meant)))
        return inside and kind == "length" and len(meant) >= _LONG_NAME and is_english(meant)
    if in_graph and len(meant) < _LONG_WORD and kind != "swap" and _undoubled(typed) != _undoubled(meant):
        return False  # a name in lower case may pass for a word: frank and franik
    vowels = kind == "change" and set(touched) <= _VOWELS  # methanol and methanal
    return len(meant) >= _SHORTEST_WORD and not vowels and (near or (len(meant) > _LONG_WORD and place >= _PREFIX))


def _inflects(word: str) -> bool:
    """Whether it is an English word with other forms, as a name in lower case seldom is."""
    stems = {word.removesuffix(ending) for ending in _ENDINGS}
    forms = {stem + ending for stem in stems for ending in _ENDINGS} - {word}
    return is_english(word) and any(map(is_english, forms))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _edit(typed: str, meant: str) -> tuple[str, int] | None:
    """The kind and the place of the one edit between two words."""
    if typed == meant:
        return None
    pairs = enumerate(zip(typed, meant, strict=False))
    place = next((at for at, (one, other) in pairs if one != other), min(len(typed), len(meant)))
    one, other = typed[place:], meant[place:]
    if one[1:] == other or one == other[1:]:
        return "length", place
    if one[1:] == other[1:]:
        return "change", place
    return ("swap", place) if one[:2] == other[1::-1] and one[2:] == other[2:] else None


def _adjacent(one: str, other: str) -> bool:
    return all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))


def _neighbours(word: str) -> Iterator[str]:
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1::-1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _is_word(word: str) -> bool:
    languages = (file.name for file in files("spellchecker").joinpath("resources").iterdir())
    return any(_entry(word) in _dictionary(name) for name in languages if name.endswith(".json.gz"))


def _entry(word: str) -> bytes:
    return f'"{word}":'.encode()


@cache
def _dictionary(name: str) -> bytes:
    """pyspellchecker's word counts as unparsed JSON: parsing every language takes seconds, and a search does not."""
    return gzip.decompress(files("spellchecker").joinpath("resources", name).read_bytes())
