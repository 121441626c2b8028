"""Matches words against a pattern, all of them or none.

In a pattern, ``a|b`` is a choice, ``a_b`` two words, a final ``?`` makes a part optional, and a capital is a slot.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from .question_words import Words

Span = tuple[int, int]
_LONGEST_SLOT = 24


class _Part(NamedTuple):
    slot: str
    choices: tuple[Words, ...]
    optional: bool


@cache
def _parts(pattern: str) -> tuple[_Part, ...]:
    bare = [(part.removesuffix("?"), part.endswith("?")) for part in pattern.split()]
    return tuple(
        _Part(part, (), optional)
        if part.isupper()
        else _Part("", tuple(tuple(c.split("_")) for c in part.split("|")), optional)
        for part, optional in bare
    )


@cache
def _needed(pattern: str) -> list[frozenset[str]]:
    """A question must have a word of each of these sets, which is far quicker to see than whether it fits."""
    return [frozenset(c[-1] for c in part.choices) for part in _parts(pattern) if part.choices and not part.optional]


def vocabulary(pattern: str) -> set[str]:
    return {word for part in _parts(pattern) for choice in part.choices for word in choice}


def matches(
    pattern: str, words: Words, start: int, fills: Callable[[str, int, int], object]
) -> Iterator[dict[str, Span]]:
    """Each way in which the words from ``start`` on fit, with the longest first slot first.

    >>> list(matches("the? N of X", ("the", "age", "of", "ada"), 0, lambda slot, a, b: b - a == 1))
    [{'N': (1, 2), 'X': (3, 4)}]
    """
    parts = _parts(pattern)
    if any(needed.isdisjoint(words) for needed in _needed(pattern)):
        return iter(())

    def rest(place: int, at: int) -> Iterator[dict[str, Span]]:
        if place == len(parts):
            if at == len(words):
                yield {}
            return
        slot, choices, optional = parts[place]
        for choice in choices:
            if words[at : at + len(choice)] == choice:
                yield from rest(place + 1, at + len(choice))
        ends = range(min(len(words), at + _LONGEST_SLOT), at, -1) if slot else ()
        for end in ends:
            if (place + 1 < len(parts) or end == len(words)) and fills(slot, at, end):
                yield from ({slot: (at, end)} | others for others in rest(place + 1, end))
        if optional:
            yield from rest(place + 1, at)

    return rest(0, start)
