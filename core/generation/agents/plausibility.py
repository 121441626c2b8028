"""Detect values from a model that conform and are still absurd, such as placeholders or dates out of order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from ...rdf.literals import compare
from ...rdf.terms import Term, datatype, is_literal, text, words
from ...rdf.vocabulary import XSD
from ..values.datatype_choice import DATED

LONGEST_TEXT = 2000
_ORDERS_APART = 10_000
_PLACEHOLDER = re.compile(
    r"\W*(|string|text|value|name|label|n/?a|none|null|unknown|todo|tbd|xxx+|example|placeholder|lorem ipsum.*)\W*",
    re.IGNORECASE | re.DOTALL,
)
_STUTTER = re.compile(r"(\S.{2,40}?)\1{4}", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_BEFORE_AFTER = (
    ("start begin beginning started from", "end ended until through due to"),
    ("min minimum lower", "max maximum upper"),
    ("created creation", "modified updated"),
    ("birth born", "death died"),
    ("available free occupied used", "capacity total"),
)


def absurdity(value: Term, usual: Term, bounded: bool) -> str | None:
    """Why a value is absurd beside the one that the solver would have written. Bounds in the shapes outrank this."""
    if not is_literal(value):
        return None
    spelling = text(value)
    if datatype(value) in DATED:
        year = re.match(r"-?\d+", spelling)
        return None if bounded or not year or int(year[0]) <= 2200 else "that year is too far in the future"
    if datatype(value) != XSD.string and _NUMBER.fullmatch(spelling) and _NUMBER.fullmatch(text(usual)):
        limit = max(abs(float(text(usual))), 100) * _ORDERS_APART * (1 if datatype(value) == XSD.integer else 1000)
        return None if bounded or abs(float(spelling)) <= limit else "that number is far too large to be real"
    if _PLACEHOLDER.fullmatch(spelling):
        return "that is a placeholder, not a value"
    if len(spelling) > LONGEST_TEXT or (" " in spelling and _STUTTER.search(spelling)):
        return "that text is too long or repeats itself"
    return None


def disorders(values: Mapping[Term, Sequence[Term]]) -> Iterator[tuple[Term, Term]]:
    """Pairs of one node's properties whose names put them in an order that their values break."""
    for first, second in permutations(values, 2):
        a, b = (set(words(predicate).lower().split()) for predicate in (first, second))
        for before, after in _BEFORE_AFTER:
            early, late = a & set(before.split()), b & set(after.split())
            rests = a - early - {"date", "time", "at"}, b - late - {"date", "time", "at"}
            if early and late and (rests[0] <= rests[1] or rests[1] <= rests[0]):
                pairs = ((x, y) for x in values[first] for y in values[second] if x[-1] == y[-1] == ">")
                if any(is_literal(x) and is_literal(y) and compare(x, y) == 1 for x, y in pairs):
                    yield first, second
