"""Learn the formats of codes, such as `[A-Z][0-9]{3}-[0-9]{7}`, so that no rare text of the sample can come of them."""

import math
import random
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...rdf.terms import Term
from ...rdf.traversal import grouped

RARE = 5  # a text or an IRI that fewer nodes have is never written
_LONGEST = 130
_MOST_FORMATS = 8
_MOST_WORDS = 40
_MOST_LETTERS = 4  # a longer run of made-up letters would be nonsense
_MOST_ENDINGS = 24
_SAFE_SIZE = 1e18  # a format with so many texts never repeats one by chance
_SHORTEST_SECRET = 4
_RUN = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_HEX = re.compile(r"(?=.*[0-9])(?=.*[a-fA-F])(?:[0-9a-f:-]{16,}|[0-9A-F:-]{16,})")
_SPECIAL = re.compile(r"[.\\?*+{}()\[\]|^$]")


class _Part(NamedTuple):
    regex: str
    size: float  # how many texts it has
    words: Sequence[str] = ()  # what it spells out
    digits: tuple[int, int] | None = None  # the least and the most, for a run of digits


def formats(values: Sequence[tuple[Term, str]], rare: Collection[str]) -> dict[str, int]:
    """Regular expressions for the texts of these nodes, each with how many it stands for. Prose has none."""
    short = ((node, text) for node, text in values if 0 < len(text) <= _LONGEST and text.isprintable())
    alike = grouped((_outline(text), (node, text)) for node, text in short)
    found: dict[str, int] = {}
    for outline, members in sorted(alike.items(), key=lambda entry: (-len(entry[1]), entry[0]))[:_MOST_FORMATS]:
        if len({node for node, _ in members}) >= RARE and (regex := _format(outline, members, rare)):
            found[regex] = found.get(regex, 0) + len(members)
    return found


def _runs(text: str) -> list[str]:
    return re.findall(r"\w+|.", text) if _HEX.fullmatch(text) else _RUN.findall(text)


def _outline(text: str) -> tuple[str, ...]:
    if _HEX.fullmatch(text):
        return tuple(("[0-9a-f]" if text.islower() else "[0-9A-F]") if run.isalnum() else run for run in _runs(text))
    return tuple("[0-9]" if run[0] in "0123456789" else "word" if run.isalpha() else run for run in _runs(text))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _repeated(characters: str, least: int, most: int) -> str:
    if not most:
        return ""
    return characters + ("" if least == most == 1 else f"{{{least}}}" if least == most else f"{{{least},{most}}}")


def _part(kind: str, column: Sequence[tuple[Term, str]]) -> _Part | None:
    owners = grouped((run, node) for node, run in column)
    common = sorted(run for run, nodes in owners.items() if len(set(nodes)) >= RARE)
    least, most = min(map(len, owners)), max(map(len, owners))
    if len(owners) == 1:
        return _Part(_escaped(common[0]), 1, common)
    if kind == "[0-9]":
        return _Part(_repeated(kind, least, most), 10.0**least, digits=(least, most))
    if kind != "word":
        return _Part(_repeated(kind, least, most), 16.0**least)
    is_mostly_common = sum(len(owners[run]) for run in common) >= 0.8 * len(column)
    if common and is_mostly_common and len(common) <= _MOST_WORDS and not (most == 1 and len(common) > 12):
        return _Part(f"({'|'.join(common)})", len(common), common)
    if most <= _MOST_LETTERS and all(run.isascii() and run.isupper() for run in owners):
        return _Part(_repeated("[A-Z]", least, most), 26.0**least)
    return None


def _format(outline: Sequence[str], members: Sequence[tuple[Term, str]], rare: Collection[str]) -> str | None:
    rows = [(node, _runs(text)) for node, text in members]
    columns = (_part(kind, [(node, runs[at]) for node, runs in rows]) for at, kind in enumerate(outline))
    parts = list(filter(None, columns))
    if len(parts) < len(outline) or _spells_out(parts, rare):
        return None
    regexes = [part.regex for part in parts]
    if math.prod(part.size for part in parts) >= _SAFE_SIZE:
        return "".join(regexes)
    numbers = [(part.digits, at) for at, part in enumerate(parts) if part.digits]
    if not numbers:
        return None
    # The longest number gets only endings that no rare text of this format has there.
    (least, most), at = max(numbers)
    marked = re.compile("".join([*regexes[:at], f"(?P<number>{regexes[at]})", *regexes[at + 1 :]]))
    seen = [found["number"] for text in rare if (found := marked.fullmatch(text))]
    options = [(length, _unseen_endings(seen, length)) for length in range(1, min(least, 5) + 1)]
    length, endings = max(options, key=lambda option: len(option[1]) / 10 ** option[0])
    if not endings:
        return None
    regexes[at] = f"{_repeated('[0-9]', least - length, most - length)}({'|'.join(endings)})"
    return "".join(regexes)


def _unseen_endings(numbers: Sequence[str], length: int) -> list[str]:
    taken = {number[-length:] for number in numbers}
    # The choice follows from how many there are, so that it says next to nothing of the others.
    tried = random.Random(len(numbers)).sample(range(10**length), min(10**length, 2000))
    return sorted([ending for number in tried if (ending := f"{number:0{length}}") not in taken][:_MOST_ENDINGS])


def _spells_out(parts: Sequence[_Part], rare: Collection[str]) -> bool:
    """Whether the words of a format, alone or with their neighbours, are a rare text."""
    endings: list[str] = []
    for part in parts:
        endings = [start + word for start in ("", *endings) for word in part.words]
        if len(endings) > 20_000 or any(len(text) >= _SHORTEST_SECRET and text in rare for text in endings):
            return True
    return False
