"""Numbers, dates and durations as points on one line, and back.

A date or time is seconds since the start of year 1, and a duration is seconds too.
"""

import math
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ...rdf.literals import DAY, INTEGER_LIMITS, day_number, parse
from ...rdf.terms import Term
from ...rdf.vocabulary import OWL, XSD
from .datatype_choice import DATED, DURATIONS, FRACTIONAL, MOMENTS
from .value_spec import ValueSpec

Point = Fraction | int
Span = tuple[Point, Point]

MONTH = 2_629_746  # the Gregorian mean
YEAR = 12 * MONTH
# The day on which every dataset is set, whatever the clock says.
TODAY = day_number(2025, 1, 1) * DAY

_LEAP_YEAR = day_number(1972, 1, 1) * DAY
_LIMITS: dict[Term, tuple[int | None, int | None]] = {
    **INTEGER_LIMITS,
    **dict.fromkeys(DATED, (0, day_number(10_000, 1, 1) * DAY - 1)),  # what Python, and so rdflib, can read
    **dict.fromkeys((XSD.gMonth, XSD.gMonthDay), (_LEAP_YEAR, _LEAP_YEAR + 365 * DAY)),
    XSD.gDay: (_LEAP_YEAR, _LEAP_YEAR + 30 * DAY),
    XSD.time: (0, DAY - 1),
}
_CLOCK_STEPS = (900, 1, Fraction(1, 1000))
_STEPS: dict[Term, Sequence[Point]] = {
    **dict.fromkeys((XSD.dateTime, XSD.dateTimeStamp, XSD.time), _CLOCK_STEPS),
    **dict.fromkeys((XSD.date, XSD.gMonthDay, XSD.gDay), (DAY,)),
    **dict.fromkeys((XSD.gYearMonth, XSD.gMonth), (28 * DAY,)),
    **dict.fromkeys((XSD.duration, XSD.dayTimeDuration), (DAY, 3600, 60, 1, Fraction(1, 1000))),
    XSD.gYear: (365 * DAY,),
    XSD.yearMonthDuration: (MONTH,),
}
_FIELDS = {
    XSD.date: ("", slice(0, 10)),
    XSD.gYear: ("", slice(0, 4)),
    XSD.gYearMonth: ("", slice(0, 7)),
    XSD.gMonth: ("--", slice(5, 7)),
    XSD.gMonthDay: ("--", slice(5, 10)),
    XSD.gDay: ("---", slice(8, 10)),
    XSD.time: ("", slice(11, None)),
}
_FEW = 40


class Window(NamedTuple):
    """A stretch of the line, which may be open at either end."""

    low: Point | None = None
    high: Point | None = None

    def narrowed(self, low: Point | None, high: Point | None) -> "Window":
        lows, highs = ([end for end in ends if end is not None] for ends in ((self.low, low), (self.high, high)))
        return Window(max(lows, default=None), min(highs, default=None))

    def is_empty(self) -> bool:
        return self.low is not None and self.high is not None and self.low > self.high

    def holds(self, point: Point) -> bool:
        return not self.narrowed(point, point).is_empty()

    def nearest(self, usual: Span) -> Span:
        """The part of the window that is usual or, if there is none, the part closest to it."""
        low, high = self.narrowed(*usual)
        assert low is not None and high is not None
        if low < high or (low == high and usual[0] == usual[1]):
            return low, high
        width = usual[1] - usual[0] or 1
        if self.low is not None and self.low >= usual[1]:
            # Past 1,000, the next everyday numbers are in the thousands; past a date, the next years.
            reach = self.low + max(width, abs(self.low) if abs(self.low) < 10**9 else 0)
            return self.low, reach if self.high is None else min(self.high, reach)
        reach = high - max(width, abs(high) if abs(high) < 10**9 else 0)
        if self.low is None:
            return 0 if reach < 0 < high else reach, high
        return max(self.low, reach), high


def position(term: Term) -> Point | None:
    value = parse(term)
    if value is None:
        return None
    if value.space == "number":
        if isinstance(value.point, float):
            return Fraction(repr(value.point)) if math.isfinite(value.point) else None
        return Fraction(value.point)
    if value.space == "duration":
        return value.point[0] * MONTH + value.point[1]
    return value.point if value.space in MOMENTS else None


def window(spec: ValueSpec, like: Term) -> Window:
    """Where the spec's bounds and the datatype's own allow a value."""
    low, high = (position(bound.value) if bound else None for bound in (spec.low, spec.high))
    return Window(*_LIMITS.get(like, (None, None))).narrowed(low, high)


def everyday(like: Term) -> Span:
    if like in DATED:
        return TODAY - (12 if like == XSD.gYear else 3) * YEAR, TODAY - DAY
    if like == XSD.time:
        return 7 * 3600, 19 * 3600
    if like in MOMENTS:
        return _LEAP_YEAR, _LEAP_YEAR + 365 * DAY
    if like in DURATIONS:
        return (MONTH, 3 * YEAR) if like == XSD.yearMonthDuration else (DAY, 28 * DAY)
    return 1, 100


def steps(like: Term, span: Span, places: int = 1) -> Sequence[Point]:
    """The grids to draw from, roundest first."""
    if like in INTEGER_LIMITS:
        return (1,)
    if like == XSD.duration and span[1] and span[1] % MONTH == 0:
        return (MONTH, *_STEPS[like])
    if like in _STEPS:
        return _STEPS[like]
    width = span[1] - span[0]
    while (width * 10**places < 4) if width else ((span[0] * 10**places).denominator > 1 and places < 30):
        places += 1
    return Fraction(1, 10**places), Fraction(1, 10 ** (places + 1))


def draw(span: Span, grids: Sequence[Point], rng: random.Random, count: int = _FEW) -> Iterator[Point]:
    """Points of each grid in turn: all of them, shuffled, if there are no more than `count`."""
    for step in grids:
        first, last = -(-span[0] // step), span[1] // step
        if last - first < count:
            yield from (index * step for index in rng.sample(range(first, last + 1), max(0, last - first + 1)))
        else:
            yield from (rng.randint(first, last) * step for _ in range(count))


def spell(point: Point, like: Term, places: int = 1) -> str:
    """The lexical form of a point. A decimal has at least `places` decimals."""
    if like in MOMENTS:
        return _moment(point, like)
    if like in DURATIONS:
        return _duration(point, like)
    if like == OWL.rational:
        return f"{point.numerator}/{point.denominator}"
    if like not in FRACTIONAL:
        return str(round(point))
    # rdflib rewrites a double to Python's shortest form, so that is the form to write.
    return (
        decimal(point, places) if like == XSD.decimal else repr(float(Decimal(decimal(point, 0)))).replace("inf", "INF")
    )


def decimal(point: Point, places: int) -> str:
    limit = places + point.denominator.bit_length()
    while (point * 10**places).denominator > 1 and places < limit:
        places += 1
    digits = str(abs(round(point * 10**places))).zfill(places + 1)
    return ("-" if point < 0 else "") + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def calendar(point: Point) -> datetime:
    last = _LIMITS[XSD.date][1] or 0
    return datetime.min + timedelta(milliseconds=int(min(max(point, 0), last) * 1000))


def _moment(point: Point, like: Term) -> str:
    moment = calendar(point)
    written = moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
    if like not in _FIELDS:
        return written + "Z"
    prefix, part = _FIELDS[like]
    return prefix + written[part]


def _fields(**amounts: Point) -> str:
    return "".join(f"{decimal(amount, 0)}{unit}" for unit, amount in amounts.items() if amount)


def _duration(point: Point, like: Term) -> str:
    size = abs(point)
    if like == XSD.yearMonthDuration or (like == XSD.duration and size and size % MONTH == 0):
        years, months = divmod(round(size / MONTH), 12)
        fields = _fields(Y=years, M=months) or "0M"
    else:
        days, hours, minutes, seconds = size // DAY, size % DAY // 3600, size % 3600 // 60, size % 60
        clock = _fields(H=hours, M=minutes, S=seconds)
        fields = f"{_fields(D=days)}T{clock}" if clock else f"{days}D"
    return ("-" if point < 0 else "") + "P" + fields
