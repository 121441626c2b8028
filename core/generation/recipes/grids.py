"""The values of an ordered datatype as whole numbers: hundredths, days or seconds. Drawing then needs no fractions."""

import calendar
import math
import re
from collections.abc import Iterable
from datetime import date
from fractions import Fraction

from ...rdf.literals import DAY, INTEGER_LIMITS, parse
from ...rdf.terms import Term, datatype, text
from ...rdf.vocabulary import XSD
from ..values import ValueSpec, scales
from ..values.datatype_choice import DATED, DURATIONS, NUMBERS

_USUAL_PLACES = 2
_MOST_PLACES = 20
_MONTHS = {XSD.gYear: 12, XSD.gYearMonth: 1}
_DAYS = (XSD.date, XSD.gMonthDay, XSD.gDay, XSD.gMonth)
_ZONE = re.compile(r"(?:Z|[+-]\d\d:\d\d)$")
_LAST_DAY = date.max.toordinal() - 1


def places_of(terms: Iterable[Term]) -> int:
    """The most decimal places that any of these numbers needs."""
    points = [scales.position(term) or 0 for term in terms]
    fits = (n for n in range(_MOST_PLACES) if all((point * 10**n).denominator == 1 for point in points))
    return next(fits, _MOST_PLACES)


def months_later(seconds: int, months: int) -> int:
    """By the calendar: a month after 31 January is the last of February."""
    days, clock = divmod(seconds, DAY)
    day = date.fromordinal(min(max(days, 0), _LAST_DAY) + 1)
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    year = min(max(year, 1), 9999)
    last = calendar.monthrange(year, month + 1)[1]
    return (date(year, month + 1, min(day.day, last)).toordinal() - 1) * DAY + clock


class Grid:
    """Values like `example`, written in the datatype `kind`. `terms` are what it must be fine enough to hold."""

    def __init__(self, example: Term, kind: Term | None, decimals: int | None, terms: Iterable[Term] = ()) -> None:
        self.like = like = datatype(example)
        kind = kind or like
        self._end = '"' if kind == XSD.string else f'"^^{kind}'
        self.is_number = like in NUMBERS
        self.limits = INTEGER_LIMITS.get(kind, (None, None))
        self._is_float = kind in (XSD.double, XSD.float)
        if self.is_number:
            is_whole = kind in INTEGER_LIMITS or (kind not in NUMBERS and like in INTEGER_LIMITS and not decimals)
            usual = max(_USUAL_PLACES, places_of((example, *terms)))
            self.places = 0 if is_whole else usual if decimals is None else decimals
            self.unit: Fraction | int = Fraction(1, 10**self.places)
        else:
            self.places = 0 if like in _DAYS or like in _MONTHS else min(places_of((example, *terms)), 3)
            self.unit = DAY if like in _DAYS else Fraction(1, 1000) if self.places else 1
            zone = _ZONE.search(text(example)) if like not in DURATIONS else None
            self._zone = zone[0] if zone else ""
            value = parse(example)
            has_clock = like in (XSD.dateTime, XSD.dateTimeStamp, XSD.time)
            self._offset = 60 * (value.zone or 0) if value and has_clock else 0

    def at(self, term: Term) -> Fraction | int:
        """Where a value lies, which may be between two points of the grid."""
        point = scales.position(term) or 0
        if self.like in _MONTHS:
            return self.of_seconds(int(point))
        return point if self.unit == 1 else Fraction(point) / self.unit

    def of_seconds(self, seconds: int) -> int:
        if self.like not in _MONTHS:
            return int(seconds // self.unit)
        day = date.fromordinal(min(max(seconds // DAY, 0), _LAST_DAY) + 1)
        return (day.year * 12 + day.month - 1) // _MONTHS[self.like]

    def length(self, distance: Term) -> Fraction:
        """A number or a duration, in points of the grid."""
        unit = _MONTHS[self.like] * scales.MONTH if self.like in _MONTHS else self.unit
        return Fraction(scales.position(distance) or 0) / unit

    def moved(self, start: Term, distance: Term, times: int = 1) -> Fraction | int:
        """Where a value lies after so many steps. Months are those of the calendar."""
        value = parse(distance)
        if value and value.space == "duration" and value.point[0] and self.like in DATED:
            local = int(scales.position(start) or 0) + self._offset
            later = months_later(local, value.point[0] * times) - self._offset + int(value.point[1] * times)
            return self.of_seconds(later)
        return self.at(start) + self.length(distance) * times

    def window(self, spec: ValueSpec | None, low: Term | None = None, high: Term | None = None) -> tuple[float, float]:
        """The first and the last point within the datatype's limits, the shapes' bounds and these. May be infinite."""
        lows: list[float] = [-math.inf, *([math.ceil(self.at(low))] if low else [])]
        highs: list[float] = [math.inf, *([math.floor(self.at(high))] if high else [])]
        if spec and spec.low and scales.position(spec.low.value) is not None:
            point = self.at(spec.low.value)
            lows.append(math.ceil(point) if spec.low.inclusive else math.floor(point) + 1)
        if spec and spec.high and scales.position(spec.high.value) is not None:
            point = self.at(spec.high.value)
            highs.append(math.floor(point) if spec.high.inclusive else math.ceil(point) - 1)
        lows += [] if self.limits[0] is None else [self.limits[0]]
        highs += [] if self.limits[1] is None else [self.limits[1]]
        return max(lows), min(highs)

    def term(self, point: int) -> Term:
        return f'"{self._number(point) if self.is_number else self._moment(point)}{self._end}'

    def _number(self, point: int) -> str:
        if self._is_float:
            return repr(point / 10**self.places)
        if not self.places:
            return str(point)
        digits = str(abs(point)).zfill(self.places + 1)
        return f"{'-' if point < 0 else ''}{digits[: -self.places]}.{digits[-self.places :]}"

    def _moment(self, point: int) -> str:
        if self.like == XSD.date:
            return date.fromordinal(min(max(point, 0), _LAST_DAY) + 1).isoformat() + self._zone
        if self.like in _MONTHS:
            year, month = divmod(point * _MONTHS[self.like], 12)
            return (f"{year:04}" if self.like == XSD.gYear else f"{year:04}-{month + 1:02}") + self._zone
        seconds = point * self.unit + self._offset
        spelt = scales.spell(seconds % DAY if self.like == XSD.time else seconds, self.like)
        return spelt.removesuffix("Z") + self._zone
