"""The values of literals: XSD 1.1's lexical spaces, SPARQL's ordering and OWL's identity.

The grammars are those of XSD 1.1 Part 2. They are not taken from rdflib or elementpath, which pass ill-formed dates,
round fractions of a second, and get leap days wrong beyond the year 9999.

>>> from owlsmith.core.rdf.terms import literal
>>> value_of(literal("01", XSD.int)) == value_of(literal("1.0", XSD.decimal))
True
>>> well_formed(literal("2023-02-29", XSD.date))
False
"""

import math
import re
import struct
from base64 import b64decode
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .terms import Term, datatype, is_literal, text
from .vocabulary import GEO, OWL, RDF, RDFS, XSD

INTEGER_LIMITS: dict[Term, tuple[int | None, int | None]] = {
    XSD.integer: (None, None),
    XSD.nonNegativeInteger: (0, None),
    XSD.positiveInteger: (1, None),
    XSD.nonPositiveInteger: (None, 0),
    XSD.negativeInteger: (None, -1),
    XSD.long: (-(2**63), 2**63 - 1),
    XSD.int: (-(2**31), 2**31 - 1),
    XSD.short: (-(2**15), 2**15 - 1),
    XSD.byte: (-(2**7), 2**7 - 1),
    XSD.unsignedLong: (0, 2**64 - 1),
    XSD.unsignedInt: (0, 2**32 - 1),
    XSD.unsignedShort: (0, 2**16 - 1),
    XSD.unsignedByte: (0, 2**8 - 1),
}
DAY = 86_400
_WIDEST_ZONE = 14 * 3600

# XML 1.0's NameStartChar and NameChar without the colon, as the inside of a character class.
NAME_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c-\u200d\u2070-\u218f"
    "\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
NAME_REST = NAME_START + "\\-.0-9\xb7\u0300-\u036f\u203f-\u2040"

_NCNAME = f"[{NAME_START}][{NAME_REST}]*"
_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_FLOAT = rf"{_DECIMAL}(?:[Ee][+-]?[0-9]+)?|[+-]?INF|NaN"
_YEAR = r"(?P<year>-?(?:[1-9][0-9]{3,}|0[0-9]{3}))"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>0[1-9]|[12][0-9]|3[01])"
_CLOCK = r"(?P<clock>(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?|24:00:00(?:\.0+)?)"
_ZONE = r"(?P<zone>Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00))"
_MONTHS = r"(?:(?P<Y>[0-9]+)Y)?(?:(?P<M>[0-9]+)M)?"
_SECONDS = r"(?:(?P<D>[0-9]+)D)?(?:T(?=.)(?:(?P<h>[0-9]+)H)?(?:(?P<m>[0-9]+)M)?(?:(?P<s>[0-9]+(?:\.[0-9]+)?)S)?)?"
_B64 = "[A-Za-z0-9+/] ?"
_OTHER_DATATYPES = {
    RDFS.Literal,
    *(RDF[name] for name in ("langString", "dirLangString", "PlainLiteral", "HTML", "XMLLiteral", "JSON")),
    *(OWL[name] for name in ("real", "rational")),
    *(GEO[f"{name}Literal"] for name in ("wkt", "gml", "geoJSON", "kml", "dggs")),
}


class Value(NamedTuple):
    """A point in a value space. Only points of one space can be equal or ordered."""

    # "number", "string", "boolean", "duration", or the primitive datatype.
    space: str
    # Dates and times are seconds since the start of year 1: a date by its own clock, and a time in UTC if it has a
    # zone. A duration is (months, seconds).
    point: Any
    zone: int | None = None  # minutes east of UTC


def day_number(year: int, month: int, day: int) -> int:
    """Days since 0001-01-01, for any year: the calendar repeats every 400 years."""
    cycles, year_in_cycle = divmod(year - 1, 400)
    return cycles * 146_097 + date(year_in_cycle + 1, month, day).toordinal() - 1


def _integer(low: int | None, high: int | None, found: re.Match[str]) -> Value | None:
    number = Decimal(found[0])
    return Value("number", number) if (low is None or number >= low) and (high is None or number <= high) else None


def _moment(space: Term, found: re.Match[str]) -> Value | None:
    parts = found.groupdict()
    try:
        # XSD places a date with no year in 1972, a leap year.
        days = day_number(int(parts.get("year", 1972)), int(parts.get("month", 1)), int(parts.get("day", 1)))
    except ValueError:
        return None
    hours, minutes, seconds = parts.get("clock", "0:0:0").split(":")
    clock = int(hours) * 3600 + int(minutes) * 60 + (Fraction(Decimal(seconds)) if "." in seconds else int(seconds))
    zone = None
    if written := parts["zone"]:
        zone = 0 if written == "Z" else int(written[:3]) * 60 + int(written[0] + written[4:])
    point = clock % DAY if space == XSD.time else days * DAY + clock
    if "clock" in parts and zone is not None:
        point -= zone * 60
    return Value(space, point, zone)


def _duration(found: re.Match[str]) -> Value:
    parts = {unit: Fraction(Decimal(found.groupdict().get(unit) or 0)) for unit in "YMDhms"}
    sign = -1 if found[0][0] == "-" else 1
    seconds = parts["D"] * DAY + parts["h"] * 3600 + parts["m"] * 60 + parts["s"]
    return Value("duration", (sign * int(parts["Y"] * 12 + parts["M"]), sign * seconds))


def _string(found: re.Match[str]) -> Value:
    return Value("string", found[0])


def single_precision(number: Any) -> float:
    """The nearest xsd:float."""
    try:
        return struct.unpack("<f", struct.pack("<f", float(number)))[0]
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _float(rounded: Callable[[float], float], found: re.Match[str]) -> Value:
    return Value("NaN", "NaN") if found[0] == "NaN" else Value("number", rounded(float(found[0])))


_LEXICAL: dict[Term, tuple[str, Callable[[re.Match[str]], Value | None]]] = {
    **{kind: (r"[+-]?[0-9]+", partial(_integer, *limits)) for kind, limits in INTEGER_LIMITS.items()},
    XSD.decimal: (_DECIMAL, lambda found: Value("number", Decimal(found[0]))),
    XSD.float: (_FLOAT, partial(_float, single_precision)),
    XSD.double: (_FLOAT, partial(_float, float)),
    OWL.rational: (
        r"([+-]?[0-9]+)/(0*[1-9][0-9]*)",
        lambda found: Value("number", Fraction(Decimal(found[1])) / Fraction(Decimal(found[2]))),
    ),
    XSD.boolean: ("true|false|1|0", lambda found: Value("boolean", found[0] in ("true", "1"))),
    XSD.dateTime: (f"{_YEAR}-{_MONTH}-{_DAY}T{_CLOCK}{_ZONE}?", partial(_moment, XSD.dateTime)),
    XSD.dateTimeStamp: (f"{_YEAR}-{_MONTH}-{_DAY}T{_CLOCK}{_ZONE}", partial(_moment, XSD.dateTime)),
    **{
        kind: (f"{fields}{_ZONE}?", partial(_moment, kind))
        for kind, fields in {
            XSD.date: f"{_YEAR}-{_MONTH}-{_DAY}",
            XSD.time: _CLOCK,
            XSD.gYear: _YEAR,
            XSD.gYearMonth: f"{_YEAR}-{_MONTH}",
            XSD.gMonth: f"--{_MONTH}",
            XSD.gMonthDay: f"--{_MONTH}-{_DAY}",
            XSD.gDay: f"---{_DAY}",
        }.items()
    },
    XSD.duration: (f"-?P(?=.){_MONTHS}{_SECONDS}", _duration),
    XSD.yearMonthDuration: (f"-?P(?=.){_MONTHS}", _duration),
    XSD.dayTimeDuration: (f"-?P(?=.){_SECONDS}", _duration),
    XSD.hexBinary: ("(?:[0-9A-Fa-f]{2})*", lambda found: Value(XSD.hexBinary, bytes.fromhex(found[0]))),
    XSD.base64Binary: (
        f"(?:(?:{_B64}){{4}})*(?:(?:{_B64}){{2}}[AEIMQUYcgkosw048] ?=|{_B64}[AQgw] ?= ?=)?(?<! )",
        lambda found: Value(XSD.base64Binary, b64decode(found[0])),
    ),
    XSD.string: ("[^\0\ufffe\uffff]*", _string),
    XSD.normalizedString: (r"[^\t\n\r]*", _string),
    XSD.token: (r"(?:[^ \t\n\r]+(?: [^ \t\n\r]+)*)?", _string),
    XSD.language: ("[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*", _string),
    XSD.Name: (f"[:{NAME_START}][:{NAME_REST}]*", _string),
    XSD.NMTOKEN: (f"[:{NAME_REST}]+", _string),
    XSD.NMTOKENS: (f"[:{NAME_REST}]+(?: [:{NAME_REST}]+)*", _string),
    **dict.fromkeys((XSD.NCName, XSD.ID, XSD.IDREF, XSD.ENTITY), (_NCNAME, _string)),
    **dict.fromkeys((XSD.IDREFS, XSD.ENTITIES), (f"{_NCNAME}(?: {_NCNAME})*", _string)),
    **dict.fromkeys((XSD.QName, XSD.NOTATION), (f"(?:{_NCNAME}:)?{_NCNAME}", lambda found: Value(XSD.QName, found[0]))),
}


_COMMON_DAY = r"[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))"
_COMMON_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?"
_COMMON_FORMS = {
    **dict.fromkeys((XSD.integer, XSD.long, XSD.int), "-?[0-9]{1,9}"),
    **dict.fromkeys((XSD.nonNegativeInteger, XSD.unsignedLong, XSD.unsignedInt), "[0-9]{1,9}"),
    XSD.positiveInteger: "[1-9][0-9]*",
    XSD.decimal: _DECIMAL,
    **dict.fromkeys((XSD.float, XSD.double), _FLOAT),
    XSD.date: _COMMON_DAY,
    XSD.time: _COMMON_CLOCK,
    XSD.dateTime: f"{_COMMON_DAY}T{_COMMON_CLOCK}{_ZONE}?",
    XSD.dateTimeStamp: f"{_COMMON_DAY}T{_COMMON_CLOCK}{_ZONE}",
}


@lru_cache(maxsize=1 << 16)
def parse(term: Term) -> Value | None:
    """The value of a well-formed literal of a datatype that XSD or OWL defines."""
    if not is_literal(term) or (known := _LEXICAL.get(datatype(term))) is None:
        return None
    found = re.fullmatch(known[0], text(term))
    return known[1](found) if found else None


def well_formed(term: Term) -> bool:
    """Whether the lexical form is in its datatype's lexical space. Unknown datatypes take any."""
    return not is_literal(term) or datatype(term) not in _LEXICAL or parse(term) is not None


@lru_cache(maxsize=256)
def common_form(kind: Term) -> re.Pattern[str]:
    """Matches most well-formed literals of a datatype and no other term, in a fraction of the time of parsing them."""
    if kind == XSD.string:
        return re.compile(r'"[^\\]*+(?:\\[^u][^\\]*+)*+(?<=")')
    if kind == RDF.langString:
        return re.compile(r'".*"@[a-z-]+')
    form = _COMMON_FORMS.get(kind, "(?!)" if kind in _LEXICAL else '[^"]*')
    return re.compile(rf'"(?:{form})"\^\^{re.escape(kind)}')


def value_of(term: Term) -> Hashable:
    """Something equal for all literals of equal value: 1 and 1.0e0, or one instant in two time zones."""
    value = parse(term)
    if value is None:
        return term
    return value if value.zone is None else Value(value.space, _instant(value), 0)


def owl_value(term: Term) -> Hashable:
    """Something equal for the literals that OWL counts as one value (OWL 2 Structural Specification, section 4).

    That is stricter than `value_of`: a float, a double and a decimal are never the same value, nor are 0 and -0, nor
    times with different offsets.
    """
    value = parse(term)
    if value is not None and datatype(term) in (XSD.float, XSD.double):
        return datatype(term), repr(value.point)
    return value or term


def compare(a: Term, b: Term) -> int | None:
    """-1, 0 or 1 as `a` is below, at or above `b`; None when they have no order.

    Numbers are promoted as in SPARQL. Dates, times and durations have the partial order of XSD.
    """
    left, right = parse(a), parse(b)
    if left is None or right is None or left.space != right.space:
        return None
    if left.space in ("NaN", XSD.hexBinary, XSD.base64Binary, XSD.QName):
        return None
    if left.space == "duration":
        return _agreed(_sign(_after(start, *left.point), _after(start, *right.point)) for start in _DURATION_STARTS)
    if isinstance(left.point, float) or isinstance(right.point, float):
        promote = float if XSD.double in (datatype(a), datatype(b)) else single_precision
        return _sign(promote(left.point), promote(right.point))
    if (left.zone is None) != (right.zone is None):
        # A time with no zone could be in any, so it has an order only if all of them give the same.
        return _agreed(_sign(_instant(left) + shift, _instant(right)) for shift in (-_WIDEST_ZONE, _WIDEST_ZONE))
    return _sign(_instant(left), _instant(right))


def _instant(value: Value) -> Any:
    """The point, in UTC if it has a zone. A date stands for its first instant."""
    has_offset = value.zone and value.space not in (XSD.dateTime, XSD.time)
    return value.point - (value.zone or 0) * 60 if has_offset else value.point


def _agreed(signs: Iterable[int]) -> int | None:
    first, *others = set(signs)
    return None if others else first


# Months differ in length, so XSD orders two durations only if they agree from these four starts.
_DURATION_STARTS = ((1696, 9), (1697, 2), (1903, 3), (1903, 7))


def _after(start: tuple[int, int], months: int, seconds: Fraction) -> Fraction:
    year, month = divmod(start[0] * 12 + start[1] - 1 + months, 12)
    return day_number(year, month + 1, 1) * DAY + seconds


def _sign(a: Any, b: Any) -> int:
    return (a > b) - (a < b)


def has_lexical_space(term: Term) -> bool:
    """Whether the literals of a datatype are checked and have values."""
    return term in _LEXICAL


def is_datatype(term: Term) -> bool:
    """Whether an IRI is a datatype of XSD, RDF, OWL or GeoSPARQL."""
    return term in XSD or term in _OTHER_DATATYPES


def language_matches(tag: str | None, range: str) -> bool:
    """SPARQL's langMatches: the basic filtering of RFC 4647."""
    return bool(tag) and (range == "*" or f"{tag}-".lower().startswith(f"{range}-".lower()))
