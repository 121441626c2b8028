"""Values that a variable could take: those that are usual for its property, and those near a query's constants."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice, pairwise, permutations, product
from random import Random

from ...rdf.literals import well_formed
from ...rdf.patterns import PatternError, compile_pattern
from ...rdf.terms import Term, datatype, iri, is_address, is_iri, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, XSD
from ...shapes.model import Limit
from ..values import ValueSpec, admits, scales, witnesses
from ..values.datatype_choice import DATED, NUMBERS, ORDERED, targets
from ..values.scales import Point, position
from .tree import ARITHMETIC, Operand, Operation, walk

_USUAL = 12
_MOST_CONSTANTS = 12
_FACTORS = (2, 10, Fraction(1, 2), Fraction(1, 3), Fraction(1, 4), Fraction(1, 10), Fraction(1, 100))
_READINGS = (XSD.decimal, XSD.double, XSD.dateTime, XSD.date, XSD.gYearMonth, XSD.time, XSD.duration)
_YEARS_FROM_TODAY = (60, 10, -1, -20, -40, -70, -95)


class Clues:
    """What some conditions suggest about the values that would pass or fail them."""

    def __init__(self, conditions: Sequence[Operand], others: Sequence[Term] = ()) -> None:
        """`others` are values of the variables that this one is compared with."""
        nodes = list(walk(list(conditions)))
        own = (node for node in nodes if isinstance(node, str) and node[0] in '"<')
        self.constants = [*list(dict.fromkeys(own))[:_MOST_CONSTANTS], *others]
        self.calls = [node for node in nodes if isinstance(node, Operation)]
        self.names = {found.name for found in self.calls}
        self.texts = [text(term) for term in self.constants if is_literal(term) and term[-1] != ">"]
        self.integers = [int(text(t)) for t in self.constants if is_literal(t) and re.fullmatch("[0-9]{1,4}", text(t))]

    @property
    def patterns(self) -> Iterator[tuple[str, str]]:
        for found in self.calls:
            given = [text(a) for a in found.arguments[1:] if isinstance(a, str) and is_literal(a)]
            if found.name == "REGEX" and given:
                try:
                    compile_pattern(*given)
                except PatternError:
                    continue
                yield given[0], "".join(given[1:])

    @property
    def languages(self) -> list[str]:
        asked = (tag for tag in self.texts if "LANG" in self.names and re.fullmatch(r"[a-zA-Z]{2,3}(-\w{2,8})?", tag))
        tags = [*asked, *filter(None, map(language, self.constants))]
        return list(dict.fromkeys((*tags, "en", "de"))) if tags or "LANG" in self.names else []


def usual_values(spec: ValueSpec, rng: Random) -> list[Term]:
    return list(islice(witnesses(spec, rng), _USUAL))


def suggested_values(spec: ValueSpec, usual: Sequence[Term], clues: Clues, rng: Random) -> list[Term]:
    """Values that the spec admits on each side of each constant. With no datatype given, a constant's will do."""
    kinds = [datatype(term) for term in (*usual[:1], *(() if spec.datatype else clues.constants)) if is_literal(term)]
    if not spec.datatype:
        kinds += [XSD.integer] if clues.names & {*ARITHMETIC, "ISNUMERIC"} else []
        kinds += [XSD.dateTime] if clues.names & {"YEAR", "MONTH", "DAY", "NOW"} else []
    found: list[Term] = []
    for kind in dict.fromkeys(kinds):
        typed = replace(spec, kind="literal", datatype=kind)
        like = targets(typed)[0].like
        found += usual_values(typed, rng) if not spec.datatype else ()
        if like in ORDERED:
            found += _ordered(typed, kind, like, clues, rng)
        else:
            plain = kind in (XSD.string, RDF.langString)
            tags = [None, *map(language, usual[:1]), *clues.languages] if plain else [None]
            texts = [*_texts(typed, usual, clues, rng), *map(text, usual[:3])]
            found += (
                literal(each, XSD.string if plain else kind, tag) for each in texts for tag in dict.fromkeys(tags)
            )
    if usual and is_iri(usual[0]):
        found += map(iri, addresses_near(text(usual[0]), clues))
    return [term for term in dict.fromkeys((*found, *clues.constants)) if admits(spec, term)]


def addresses_near(usual: str, clues: Clues) -> list[str]:
    start, _, end = usual.rpartition("/")
    texts = [each.strip("^$") for each in clues.texts]
    made = (address for each in texts for address in (f"{start}/{each}-{end}", f"{usual}-{each}", each + end, each))
    return list(filter(is_address, made))


def beyond(values: Collection[Term], spec: ValueSpec, sign: int) -> list[Term]:
    """A few values just above or below all of these."""
    points = [(point, term) for term in values if is_literal(term) and (point := position(term)) is not None]
    if not points:
        return []
    edge, term = max(points) if sign > 0 else min(points)
    like = targets(replace(spec, kind="literal", datatype=datatype(term)))[0].like
    if like not in ORDERED:
        return []
    step = scales.steps(like, (edge, edge + 1))[0]
    further = (edge + sign * step * times for times in (1, 2, 3))
    made = (literal(scales.spell(point, like), datatype(term)) for point in further if point >= 0 or edge < 0)
    return [value for value in made if admits(spec, value)]


def _ordered(spec: ValueSpec, kind: Term, like: Term, clues: Clues, rng: Random) -> Iterator[Term]:
    def term(point: Point) -> Term:
        return literal(scales.spell(point, like), kind)

    points = sorted(set(_points(like, clues)))
    step = scales.steps(like, (0, 10))[0]
    for point in points:
        yield from (term(point + shift) for shift in (0, -step, step))
    ends = [None, *(Limit(literal(scales.spell(point, like), like), False) for point in points[:_MOST_CONSTANTS]), None]
    for low, high in pairwise(ends) if points else ():
        yield from islice(witnesses(replace(spec, low=low or spec.low, high=high or spec.high), rng), 3)
    if like in NUMBERS and not clues.names.isdisjoint(ARITHMETIC):
        pairs = [(Fraction(a), Fraction(b)) for a, b in permutations(points[:5], 2) if b]
        scaled = (point * factor for point in points for factor in _FACTORS)
        for point in chain(scaled, *((a / b, a * b, a - b, a + b) for a, b in pairs)):
            yield from (term(Fraction(round(point * 100), 100) + shift) for shift in (0, step, -step))


def _points(like: Term, clues: Clues) -> Iterator[Point]:
    """Where the constants lie on the line of a datatype, whatever datatype they are written in."""
    for term in filter(is_literal, clues.constants):
        for kind in (like, *_READINGS):
            is_alike = kind == like or {kind, like} <= NUMBERS or {kind, like} <= DATED
            if is_alike and (point := position(literal(text(term), kind))) is not None:
                yield point
                break
    if like not in DATED:
        return
    today = scales.calendar(scales.TODAY).year
    years = [number + shift for number in clues.integers if number > 999 for shift in (0, -1, 1)]
    years += [today + shift for shift in _YEARS_FROM_TODAY] if "NOW" in clues.names else []
    small = [number + shift for number in clues.integers if number < 32 for shift in (0, -1, 1)]
    months, days, hours = (small if name in clues.names else [] for name in ("MONTH", "DAY", "HOURS"))
    moments = product(years or [today - 1], months or [6], days or [15], hours or [0])
    for year, month, day, hour in islice(moments, 60) if years or months or days or hours else ():
        moment = literal(f"{year:04}-{month:02}-{day:02}T{hour:02}:00:00", XSD.dateTime)
        if well_formed(moment) and (point := position(moment)) is not None:
            yield point


def _texts(spec: ValueSpec, usual: Sequence[Term], clues: Clues, rng: Random) -> Iterator[str]:
    """Texts that contain, start with, end with or are each constant, and those that match each expression."""
    patterns = list(clues.patterns)
    words = [each for each in clues.texts if each and not any(each in pair for pair in (*patterns, clues.languages))]
    words += [bare for pattern, _ in patterns if re.fullmatch(r"[\w -]+", bare := pattern.strip("^$"))]
    natural = [text(term) for term in usual[:2]]
    for word in words:
        for spelt in dict.fromkeys((word.title() if word.islower() and natural[:1] != [""] else word, word)):
            # A letter or two are a part of a word.
            gap = " " if len(spelt) > 2 and spelt[0].isalnum() and spelt[-1].isalnum() else ""
            yield from (spelt + gap + (other if gap else other.lower()) for other in natural)
            yield from (other + gap + spelt for other in natural)
            yield spelt
    yield from ("".join((a, other.lower(), b)) for a, b in permutations(words[:3], 2) for other in natural[:1])
    yield from (" ".join(order) for size in (2, 3) for order in permutations(words[:3], size))
    is_coded = bool(spec.patterns) or spec.max_length is not None
    escaped = (re.sub(r"([\\.?*+{}()\[\]^$|])", r"\\\1", word) for word in words if is_coded)
    wanted = [(pattern,) for pattern in (*patterns, *((form.format(e), "") for e in escaped for form in ("{}", "^{}")))]
    narrower = [replace(spec, patterns=(*spec.patterns, *more)) for more in (*wanted, tuple(patterns)) if more]
    for length in clues.integers if "STRLEN" in clues.names else ():
        narrower += [replace(spec, min_length=n, max_length=n) for n in (length + 1, length, length - 1) if n > 0]
    if not clues.names.isdisjoint(("<", ">", "<=", ">=")):
        yield from (made for word in words for made in (word[:-1], chr(max(ord(word[0]) - 1, 48)) + word[1:]))
    yield from (text(term) for each in narrower for term in islice(witnesses(each, rng), 3))
