"""Telling a slip of the fingers from another word. One letter also parts Gambia from Zambia, and least from last."""

import gzip
import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from string import ascii_lowercase

from .grammar import FUNCTION_WORDS, NUMBERS

_PLAIN = re.compile(r"([^\W\d_]{3,40})((?:'s)?[?.;:]?)")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
_VOWELS = frozenset("aeiouy")
_PREFIX = 3
_SHORTEST_WORD, _SHORTEST_GRAPH_WORD, _SHORTEST_NAME = 4, 5, 9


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
    rivals = (word for word in _neighbours(typed) if word.removesuffix("s") != meant.removesuffix("s"))
    return not any(word in words or word in FUNCTION_WORDS for word in rivals) and not _is_word(typed)


def is_english(word: str) -> bool:
    return _entry(word) in _dictionary("en.json.gz")


def one_edit_apart(one: str, other: str) -> bool:
    return _edit(one, other) is not None


def _is_likely(typed: str, meant: str, edit: tuple[str, int], capitalised: bool, in_graph: bool) -> bool:
    kind, place = edit
    touched = typed[place : place + 1] + meant[place : place + 1]
    # A first letter may negate (atypical), and accents and other scripts have rules that we do not know.
    if (place == 0 and kind != "swap") or not touched.isascii() or len(meant) < _SHORTEST_WORD:
        return False
    near = kind != "change" or _adjacent(*touched)
    if meant in FUNCTION_WORDS and not capitalised:
        return near or place >= _PREFIX
    inside = typed[0] == meant[0] and typed[-1] == meant[-1]
    if capitalised or not is_english(meant):
        long = min(len(typed), len(meant)) >= _SHORTEST_NAME
        return inside and long and kind != "change" and (in_graph or _is_word(meant))
    if in_graph:  # sulfate and sulfite
        return len(meant) >= _SHORTEST_GRAPH_WORD and near and not (kind == "change" and set(touched) <= _VOWELS)
    return near or place >= _PREFIX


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
