"""Strings drawn from a regular expression.

Lookarounds and anchors are not followed: the caller checks each string and draws again.
"""

import random
import re
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from re import _parser  # pyright: ignore[reportAttributeAccessIssue]
from typing import Any

from ...rdf.patterns import to_python

_CATEGORIES = {
    f"CATEGORY_{negation}{name}": re.compile("\\" + (letter.upper() if negation else letter))
    for name, letter in (("DIGIT", "d"), ("SPACE", "s"), ("WORD", "w"))
    for negation in ("", "NOT_")
}
_ALPHANUMERIC = string.ascii_letters + string.digits
_PUNCTUATION = "-_.+/:@!#$%&*=?~,;()[]{}'\"<>\\^`| "
_LONGEST = 100_000


@dataclass
class _Draw:
    rng: random.Random
    daring: bool  # use all that a character class allows, not only its most readable part
    spare: int | None  # how many characters to add to the shortest match, if the length matters
    groups: dict[int, str] = field(default_factory=dict)


_Step = Callable[[_Draw], str]


def sample(pattern: tuple[str, str], rng: random.Random, *, daring: bool = False, length: int | None = None) -> str:
    """A string that probably matches, as near to `length` as the repeats allow."""
    step, shortest = _compile(*pattern)
    if shortest > _LONGEST:
        return ""
    return step(_Draw(rng, daring, None if length is None else max(0, length - shortest)))


def is_format(pattern: str) -> bool:
    """Whether a pattern spells out a code from start to end, so that any match is as good as a real one.

    >>> is_format("^[A-Z]{2}-[0-9]{4}$"), is_format("^[A-Za-z ]+$"), is_format("^.{1,80}$")
    (True, False, False)
    """
    is_loose = re.search(r"a-z|(?:(?<!\\)\.|\\[wS]|\[\^[^\]]*\])[*+{]", pattern)
    return pattern.startswith("^") and pattern.endswith("$") and not is_loose


@lru_cache(maxsize=1024)
def _compile(pattern: str, flags: str) -> tuple[_Step, int]:
    tree = _parser.parse(to_python(pattern, flags, perl_escapes=True))
    return _sequence(tree), tree.getwidth()[0]


def _sequence(tree: Any) -> _Step:
    nodes = [(str(operator), argument) for operator, argument in tree]
    steps = []
    for at, (operator, argument) in enumerate(nodes):
        if operator in ("IN", "ANY", "NOT_LITERAL"):
            # Class subtraction arrives as a negative lookahead before the class.
            before, look = nodes[at - 1] if at else ("", None)
            excluded = look[1] if look and before == "ASSERT_NOT" and len(look[1]) == 1 else []
            steps.append(_character(operator, argument, excluded))
        else:
            steps.append(_step(operator, argument))
    return lambda draw: "".join([step(draw) for step in steps])


def _step(operator: str, argument: Any) -> _Step:
    match operator:
        case "LITERAL":
            return lambda _: chr(argument)
        case "BRANCH":
            return _branch(argument[1])
        case "SUBPATTERN":
            return _group(argument[0], _sequence(argument[3]))
        case "ATOMIC_GROUP":
            return _sequence(argument)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return _repeat(*argument)
        case "GROUPREF":
            return lambda draw: draw.groups.get(argument, "")
        case "GROUPREF_EXISTS":
            present, absent = _sequence(argument[1]), _sequence(argument[2] or [])
            return lambda draw: (present if argument[0] in draw.groups else absent)(draw)
        case _:
            return lambda _: ""


def _branch(alternatives: list[Any]) -> _Step:
    options = [(_sequence(tree), tree.getwidth()[0]) for tree in alternatives]
    shortest = min(width for _, width in options)

    def step(draw: _Draw) -> str:
        chosen, width = draw.rng.choice(options)
        if draw.spare is not None:
            draw.spare = max(0, draw.spare - (width - shortest))
        return chosen(draw)

    return step


def _group(number: int, inner: _Step) -> _Step:
    def step(draw: _Draw) -> str:
        draw.groups[number] = inner(draw)
        return draw.groups[number]

    return step


def _repeat(least: int, most: int, tree: Any) -> _Step:
    inner, (narrowest, widest) = _sequence(tree), tree.getwidth()
    width = max(1, narrowest)
    # A run of single characters reads as a word or a number; a run of groups gets long quickly.
    usual = (3, 6) if widest == 1 and least < 3 and most > 8 else (0, 3 if widest == 1 else 1)

    def step(draw: _Draw) -> str:
        if draw.spare is None:
            extra = draw.rng.randint(0, 8 if widest == 1 else 2) if draw.daring else draw.rng.randint(*usual)
        else:
            extra = draw.spare // width if draw.rng.random() < 0.6 else draw.rng.randint(0, draw.spare // width)
        extra = min(extra, most - least)
        if draw.spare is not None:
            draw.spare -= extra * width
        return "".join([inner(draw) for _ in range(least + extra)])

    return step


def _character(operator: str, argument: Any, excluded: Any) -> _Step:
    def allowed(pool: str) -> str:
        return "".join(
            char
            for char in pool
            if _holds(operator, argument, char)
            and not any(_holds(str(kind), inside, char) for kind, inside in excluded)
        )

    alphanumeric, punctuation = allowed(_ALPHANUMERIC), allowed(_PUNCTUATION)
    everything = alphanumeric + punctuation or _rare(allowed, argument if operator == "IN" else [])
    if len(alphanumeric) == len(_ALPHANUMERIC):
        readable = string.ascii_lowercase
    else:
        readable = (
            allowed(string.ascii_uppercase + string.digits) if set(alphanumeric) > set(string.ascii_uppercase) else ""
        )
    readable = readable or alphanumeric or everything
    return lambda draw: draw.rng.choice(everything if draw.daring else readable) if everything else ""


def _rare(allowed: Callable[[str], str], items: list[Any]) -> str:
    """Members of a class that has no printable ASCII, letters if there are any."""
    spans = [
        span if str(kind) == "RANGE" else (span, span) for kind, span in items if str(kind) in ("RANGE", "LITERAL")
    ]
    codes = (code for first, last in spans[:8] for code in range(first, min(last, first + 80) + 1))
    members = allowed("".join(chr(code) for code in codes if not 0xD800 <= code <= 0xDFFF) + "éüλж中\t\n")
    return "".join(filter(str.isalpha, members)) or "".join(filter(str.isprintable, members)) or members


def _holds(operator: str, argument: Any, char: str) -> bool:
    match operator:
        case "ANY":
            return char != "\n"
        case "LITERAL":
            return ord(char) == argument
        case "NOT_LITERAL":
            return ord(char) != argument
        case "RANGE":
            return argument[0] <= ord(char) <= argument[1]
        case "CATEGORY":
            return bool(_CATEGORIES[str(argument)].match(char))
        case "IN":
            negated = str(argument[0][0]) == "NEGATE"
            return negated != any(_holds(str(kind), inside, char) for kind, inside in argument)
        case _:
            return False
