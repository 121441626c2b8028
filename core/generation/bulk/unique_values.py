"""Values for keys in bulk data: a different one for each number, so that no process needs to know another's."""

import math
import re
import string
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from ...rdf.terms import Term, datatype, is_iri, text
from ...rdf.vocabulary import RDF, XSD
from ..values import ValueSpec, admits
from .check_digit_codes import codes_like

_PLENTY = 10**12
_ALPHABETS = (string.digits, string.ascii_uppercase, string.ascii_lowercase, "123456789", "0123456789abcdef")
_TEXTS = (XSD.string, RDF.langString, XSD.anyURI)
_LAST_DIGITS = re.compile(r"(.*?)([0-9]{1,12})([^0-9]*)", re.DOTALL)


class Numbering(NamedTuple):
    series: str  # the numberings of a series take their numbers from one counter
    form: Literal["appended", "digits", "days", "letters", "listed"]
    capacity: int
    before: str = ""
    after: str = ""
    start: int = 0
    width: int = 0
    places: Sequence[str] = ()  # the characters that each place may have, or the values that are listed
    period: int = 0  # if a few nodes may share a value, after how many numbers the values start again

    def shared_by(self, nodes: int) -> "Numbering":
        """With room for so many nodes at each value."""
        return self._replace(capacity=self.capacity * nodes, period=self.capacity) if nodes > 1 else self

    def spell(self, number: int, value: Term = "") -> Term:
        """The term for a number. Only the appended form makes use of the value that the node would have had."""
        number = number % self.period if self.period else number
        if self.form == "digits":
            return f"{self.before}{self.start + number:0{self.width}}{self.after}"
        if self.form == "days":
            return f"{self.before}{date.min + timedelta(self.start + number)}{self.after}"
        if self.form == "listed":
            return self.before + self.places[number] + self.after
        if self.form == "appended":
            before, lexical, after = split(value)
            head, at, host = lexical.partition("@") if " " not in lexical else (lexical, "", "")
            joint = "" if head.endswith("/") else " " if " " in head else "-"
            return f"{before}{head}{joint}{number + 1}{at}{host}{after}"
        spelt = []
        for alphabet in reversed(self.places):
            number, digit = divmod(number, len(alphabet))
            spelt.append(alphabet[digit])
        return f"{self.before}{''.join(reversed(spelt))}{self.after}"


def split(term: Term) -> tuple[str, str, str]:
    """What opens a term, its escaped text, and what closes it."""
    end = len(term) - 1 if is_iri(term) else term.rindex('"')
    return term[0], term[1:end], term[end:]


def numbering(series: str, spec: ValueSpec, sample: Term, needed: int) -> Numbering:
    """The most natural way to have as many values as are needed, or else the way that gives the most.

    Codes with check digits are never given up for a way with more room.
    """
    best = Numbering(series, "letters", 1, sample)
    for way in _ways(series, spec, sample):
        way = way._replace(capacity=_room(way, spec, sample))
        if way.capacity >= needed or (way.form == "listed" and way.capacity):
            return way
        best = max(best, way, key=lambda option: option.capacity)
    return best


def _ways(series: str, spec: ValueSpec, sample: Term) -> Iterator[Numbering]:
    opening, lexical, closing = split(sample)
    is_text = is_iri(sample) or datatype(sample) in _TEXTS
    # A pattern may rule out some codes, such as those that end in X.
    if (codes := codes_like(spec.name, lexical)) and all(admits(spec, opening + codes[n] + closing) for n in range(60)):
        yield Numbering(series, "listed", min(len(codes), _PLENTY), opening, closing, places=codes)
    lows = [text(spec.low.value)] if spec.low else []
    if not is_text and re.match(r"\d{4}-\d\d-\d\d", lexical):
        for first in (lexical, *(low for low in lows if re.match(r"\d{4}-\d\d-\d\d", low))):
            start = date.fromisoformat(first[:10]).toordinal() - (first is lexical)
            yield Numbering(series, "days", date.max.toordinal() - start, opening, lexical[10:] + closing, start)
        return
    if not is_text and (whole := re.fullmatch(r"(-?\d+)(\.\d+)?", lexical)):
        floors = [math.floor(float(low)) + step for low in lows for step in (0, 1) if math.isfinite(float(low))]
        for start in (int(whole[1]), *floors, 1):
            yield Numbering(series, "digits", _PLENTY, opening, (whole[2] or "") + closing, start)
        return
    ends = _LAST_DIGITS.fullmatch(lexical) if "\\" not in lexical else None
    appended = Numbering(series, "appended", _PLENTY)
    if is_text and not (spec.patterns or (ends and not ends[3])):
        yield appended
    if ends:
        for start in (int(ends[2]), 0):
            yield Numbering(series, "digits", _PLENTY, opening + ends[1], ends[3] + closing, start, len(ends[2]))
    if is_text and not spec.patterns:
        yield appended
    if "\\" not in lexical:
        longest = lexical.ljust(min(spec.max_length or 0, 12), lexical[-1:] or "A")
        for base in dict.fromkeys((lexical, longest)):
            places = tuple(_alphabet(spec, opening + base + closing, at + 1) for at in range(len(base)))
            yield Numbering(
                series, "letters", min(_PLENTY, math.prod(map(len, places))), opening, closing, 0, 0, places
            )


def _alphabet(spec: ValueSpec, term: Term, at: int) -> str:
    """The characters of its own sort that one character of a term can be swapped for."""
    own = (alphabet for alphabet in _ALPHABETS if term[at] in alphabet)
    fitting = ("".join(c for c in alphabet if admits(spec, term[:at] + c + term[at + 1 :])) for alphabet in own)
    return max(fitting, key=len, default="") or term[at]


def _room(way: Numbering, spec: ValueSpec, sample: Term) -> int:
    """How many numbers from 0 give values that fit. Those in between are left to validation."""
    fits, fails = -1, way.capacity
    for probe in (0, *(10**power for power in range(13)), way.capacity - 1):
        if probe < fails:
            fits, fails = (probe, fails) if admits(spec, way.spell(probe, sample)) else (fits, probe)
    while fails - fits > 1:
        middle = (fits + fails) // 2
        fits, fails = (middle, fails) if admits(spec, way.spell(middle, sample)) else (fits, middle)
    return fails
