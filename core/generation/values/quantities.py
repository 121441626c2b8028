"""What size a number usually has, given its name and unit."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from ...rdf.literals import DAY, INTEGER_LIMITS
from ...rdf.terms import Term, words
from ...text.tokens import split_identifier
from . import scales
from .documented_values import example_values
from .phrases import head_last, plain, property_name
from .rules import ValueRule, rules_for, rules_within, table
from .scales import Span, Window
from .templates import Facts
from .value_spec import ValueSpec

_IN_UNIT = re.compile(r"\bin ((?:[\w°%/²³]+ ?){1,3})|[(\[]([^)\]]{1,20})[)\]]")
# Properties that leave it to the node to say what is measured.
_BARE = re.compile(r"(?:.*\b)?(?:value|result|reading|magnitude|measurement)(?: limit| bound)?")
_NO_QUANTITY = re.compile(r"\b(?:number|type|id|code|class|category|index|version)$")


class Unit(NamedTuple):
    symbol: str
    dimension: str
    size: Fraction  # in the dimension's first unit
    zero: Fraction
    usual: Span


class Size(NamedTuple):
    span: Span
    places: int = 1
    symbol: str = ""


@cache
def _units() -> list[tuple[re.Pattern[str], Unit]]:
    return [
        (
            re.compile(f"(?:{row['names']})s?|{re.escape(row['symbol'].lower())}"),
            Unit(row["symbol"], dimension, exact(row.get("size", 1)), exact(row.get("zero", 0)), _span(row["usual"])),
        )
        for dimension, rows in table("units").items()
        for row in rows
    ]


def exact(number: float | str) -> Fraction:
    return Fraction(str(number))


@lru_cache(maxsize=1024)
def _exact_span(low: float, high: float) -> Span:
    return exact(low), exact(high)


def _span(ends: tuple[float, float]) -> Span:
    return _exact_span(*ends)


@lru_cache(maxsize=4096)
def unit_named(name: str) -> Unit | None:
    """The unit with this symbol, English name or QUDT local name."""
    last = re.split(r"[#/]", name.strip("<>"))[-1] if "://" in name else name
    spellings = (last.strip().lower(), split_identifier(last).lower().replace(" ", ""))
    return next((unit for names, unit in _units() if any(map(names.fullmatch, spellings))), None)


@lru_cache(maxsize=4096)
def _stated_unit(unit: str, name: str, description: str) -> Unit | None:
    candidates = [unit]
    for source in (name, description):
        for found in _IN_UNIT.finditer(source):
            parts = (found[1] or found[2]).split()
            # "Millimetres per metre" are not millimetres.
            ends = [len(parts)] if "per" in parts else range(len(parts), 0, -1)
            candidates += [" ".join(parts[:end]) for end in ends if parts and parts[0] not in ("a", "A")]
    # A single letter at the end of a name is more often an axis or a label than a unit.
    last = [] if " of " in name else name.split()[1:][-1:]
    candidates += [word for word in last if len(word) > 1 and word not in ("min", "second")]
    return next(filter(None, map(unit_named, filter(None, candidates))), None)


def _own_unit(spec: ValueSpec) -> Unit | None:
    return _stated_unit(spec.unit, spec.name or words(spec.predicate), spec.description)


def counts_time(spec: ValueSpec) -> bool:
    """Whether a length of time is to be a number, because the property says in what unit."""
    rule = next((rule for rule in rules_for(spec) if rule.of is None), None)
    unit = _own_unit(spec) if rule and rule.form == "duration" else None
    return unit is not None and unit.dimension == "time"


def unit_of(spec: ValueSpec, facts: Facts) -> Unit | None:
    stated = _own_unit(spec)
    if stated or not _is_bare(spec):
        return stated
    return unit_named(name) if (name := facts.unit_name()) else None


def stated_window(spec: ValueSpec, like: Term) -> Window:
    """Where the constraints allow a number, and within that the range that the definition states."""
    allowed = scales.window(spec, like)
    stated = allowed.narrowed(*map(exact, spec.stated_range)) if spec.stated_range else allowed
    return allowed if stated.is_empty() else stated


def _is_bare(spec: ValueSpec) -> bool:
    return any(_BARE.fullmatch(head_last(name)) for name in (property_name(spec), *spec.synonyms))


def example_size(spec: ValueSpec) -> Size | None:
    numerals = [value for value in example_values(spec.examples) if re.fullmatch(r"-?\d{1,30}(?:\.\d{1,12})?", value)]
    if not numerals:
        return None
    low, high = min(map(exact, numerals)), max(map(exact, numerals))
    places = max(len(numeral.partition(".")[2]) for numeral in numerals)
    if places == 0 and low >= 1800 and high <= 2100:
        return Size((low - 5, high), 0)  # a year
    if len(set(numerals)) > 2:
        return Size((low, high), places)
    return Size((low - abs(low) / 4, high + abs(high) / 4), places)


def sizes(spec: ValueSpec, like: Term, window: Window, facts: Facts) -> Iterator[Size]:
    """Sizes for a number whose name did not end in a known quantity."""
    if _is_bare(spec) and (seconds := facts.measured_time()):
        unit = unit_of(spec, facts)
        size = unit.size if unit and unit.dimension == "time" else DAY if seconds > DAY else 3600
        lasted = round(Fraction(seconds) / size, 2)
        yield Size((lasted, lasted), 2)
    name = property_name(spec)
    phrases = [] if _NO_QUANTITY.search(name) else [name, plain(words(spec.predicate)), *spec.synonyms]
    for phrase in (*phrases, *(facts.measured() if _is_bare(spec) else ())):
        for rule in rules_within(phrase):
            if not rule.vague and rule.is_sure(spec, facts.descriptors):
                yield size_by(rule, spec, like, window, facts)
    if unit := unit_of(spec, facts):
        yield Size(unit.usual, 1, unit.symbol)
    low, high = window
    is_bounded = (spec.low and spec.high) or spec.stated_range
    if is_bounded and low is not None and high is not None and high - low <= 10_000:
        yield Size((low, high), 2 if high <= 1 else 1)


def size_by(rule: ValueRule, spec: ValueSpec, like: Term, window: Window, facts: Facts) -> Size:
    assert rule.range
    low, high = _span(rule.range)
    unit, own = unit_of(spec, facts), unit_named(rule.unit) if rule.unit else None
    if rule.share:
        if window.high is not None and (spec.high or spec.stated_range):
            percent = window.high > 1
        else:
            percent = like in INTEGER_LIMITS or bool(
                re.search("percent(?!ile)|%", f"{spec.name} {spec.unit} {spec.description}".lower())
            )
        return Size((low, high), 1, "%") if percent else Size((Fraction(low) / 100, Fraction(high) / 100), 2)
    if unit and own and unit.dimension == own.dimension:
        low, high = ((end * own.size + own.zero - unit.zero) / unit.size for end in (low, high))
        return Size((low, high), rule.places + (high < 10 and unit != own), unit.symbol)
    # "Several", which suits a length of time in any larger unit, is too few milliseconds.
    if unit and (rule.places or (unit.dimension == "time" and unit.size < 1)):
        return Size(unit.usual, rule.places, unit.symbol)
    return Size((low, high), rule.places, own.symbol if own else "")
