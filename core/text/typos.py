"""What spelling alone says of a word that may be mistyped. One letter also parts sulfite from sulfate."""

import re
from collections.abc import Container
from functools import cache
from typing import Literal, NamedTuple

VOWELS = frozenset("aeiouy")
_ENDINGS = ("", "s", "es", "ed", "ing", "ies", "est", "ly")
_OPPOSED = ("micro macro", "ab ad", "sub sup", "ante anti", "in un", "en ex", "de re", "homo hemo")
_ROMAN = re.compile(r"x{0,3}(?:ix|iv|v?i{0,3})")
# Endings whose vowel picks the thing: methanol and methanal, sulfate and sulfite, Maria and Mario.
_SUFFIX = re.compile(r".(?:l|ne?|te|de|se|um)?s?")


class Edit(NamedTuple):
    kind: Literal["swapped", "doubled", "dropped", "added", "changed"]
    place: int
    letters: str  # those that it touches

    @property
    def is_other_vowel(self) -> bool:
        return self.kind == "changed" and VOWELS.issuperset(self.letters)


def edit(typed: str, meant: str) -> Edit | None:
    """The one edit that makes `typed` of `meant`.

    >>> edit("pizzza", "pizza"), edit("piza", "pizza").kind, edit("pasta", "pizza")
    (Edit(kind='doubled', place=4, letters='z'), 'dropped', None)
    """
    if typed == meant:
        return None
    pairs = enumerate(zip(typed, meant, strict=False))
    place = next((at for at, (one, other) in pairs if one != other), min(len(typed), len(meant)))
    one, other = typed[place:], meant[place:]
    if one[1:] == other:
        return Edit("doubled" if typed[:place].endswith(one[0]) else "added", place, one[0])
    if one == other[1:]:
        return Edit("dropped", place, other[0])
    if one[1:] == other[1:]:
        return Edit("changed", place, one[0] + other[0])
    return Edit("swapped", place, one[:2]) if one[:2] == other[1::-1] and one[2:] == other[2:] else None


def may_be_typo(typed: str, meant: str) -> bool:
    """Whether `typed` is no English word, and one edit from `meant` that makes no new term.

    Not for names: no rule or list can tell a typo of Olson from Olsson.
    """
    found = edit(typed, meant)
    # Accents and other scripts have rules that we do not know.
    if not found or not found.letters.isascii() or _ROMAN.fullmatch(meant) or is_english(typed):
        return False
    if found.kind in ("swapped", "doubled"):
        return True
    if len(meant) < 3 or any(_opposed(typed, meant, *pair.split()) for pair in _OPPOSED):
        return False
    if found.place == 0:  # acyclic, ilegal, and ethanol beside methanol
        return inflects(meant) and VOWELS.isdisjoint(found.letters)
    return not (found.is_other_vowel and _SUFFIX.fullmatch(meant, found.place))


def is_english(word: str) -> bool:
    return word in _dictionary()


def inflects(word: str) -> bool:
    """Whether it is an English word with other forms, as a name seldom is."""
    stems = {word.removesuffix(ending) for ending in _ENDINGS}
    forms = {stem + ending for stem in stems for ending in _ENDINGS} - {word}
    return is_english(word) and any(map(is_english, forms))


def _opposed(typed: str, meant: str, one: str, other: str) -> bool:
    return any(typed.startswith(a) and meant.startswith(b) for a, b in ((one, other), (other, one)))


@cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en")
