"""Draw the values that a recipe describes. Each is a pure function of `draw`, a uniform whole number below 2**32.

>>> from owlsmith.core.generation.recipes.model import ListedValues, PropertyRecipe
>>> colour = sampler(PropertyRecipe(source=ListedValues(weights={'"red"': 1, '"blue"': 3})), None, "en_US")
>>> colour(0), colour(2**31)
('"red"', '"blue"')
"""

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate
from statistics import NormalDist

from ...rdf.literals import parse
from ...rdf.patterns import trial_match
from ...rdf.terms import Term, datatype, iri, literal
from ...rdf.vocabulary import RDF, RDFS, XSD
from ..values import ValueSpec
from ..values.datatype_choice import DATED, ORDERED
from ..values.locales import Locale
from ..values.regexes import sample
from .faker_providers import IDENTIFIERS
from .grids import Grid, places_of
from .model import (
    After,
    Between,
    FakerValues,
    ListedValues,
    Mixture,
    Normal,
    PropertyRecipe,
    Quantiles,
    Series,
    TextPattern,
    Walk,
)

Sampler = Callable[[int], Term | None]
DRAWS = 1 << 32
_FAKER_POOL = 1 << 14
_PATTERN_ATTEMPTS = 20
# A walk is a sum of noise at these wavelengths, each with an amplitude near its square root, as a random walk has.
_OCTAVES = ((1, 1), (4, 2), (16, 4), (64, 8), (256, 16), (1024, 32))
_NOISE = 1 << 20
_USUAL_GAPS = {
    XSD.gYear: ("P1Y", "P5Y"),
    XSD.gYearMonth: ("P1M", "P12M"),
    XSD.time: ("PT5M", "PT2H"),
    **dict.fromkeys((XSD.dateTime, XSD.dateTimeStamp), ("PT1H", "P7D")),
}


def sampler(prop: PropertyRecipe, spec: ValueSpec | None, locale: str) -> Sampler:
    """For a source that needs no other value. None stands for a value that is made as without a recipe."""
    match source := prop.source:
        case ListedValues(weights=weights):
            values, ends = list(weights), _ends(weights.values())
            return lambda draw: values[bisect_right(ends, draw)]
        case Between(low=low, high=high):
            grid = Grid(low, prop.datatype, prop.decimals, [high])
            first, last = map(int, grid.window(spec, low, high))
            size = max(last - first + 1, 1)
            return lambda draw: grid.term(first + (draw * size >> 32))
        case Normal():
            return _normal(source, prop, spec)
        case Quantiles():
            return _quantiles(source, prop, spec)
        case FakerValues(provider=provider):
            return _faker(provider, _text_writer(prop, spec, locale), Locale(locale), bool(spec and spec.unique))
        case TextPattern(regex=regex, is_iri=is_iri):
            return _pattern(regex, iri if is_iri else _text_writer(prop, spec, locale))
        case Mixture(parts=parts):
            samplers = [sampler(prop.model_copy(update={"source": part}), spec, locale) for part, _ in parts]
            ends = _ends(weight for _, weight in parts)
            return lambda draw: samplers[bisect_right(ends, draw)](_mixed(draw) % DRAWS)
    return lambda _: None


def _ends(weights: Iterable[float]) -> list[int]:
    totals = list(accumulate(weights))
    return [round(total / totals[-1] * DRAWS) for total in totals]


def _mixed(number: int) -> int:
    """SplitMix64's finaliser."""
    number = (number + 0x9E3779B97F4A7C15) & 0xFFFFFFFFFFFFFFFF
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9 & 0xFFFFFFFFFFFFFFFF
    number = (number ^ number >> 27) * 0x94D049BB133111EB & 0xFFFFFFFFFFFFFFFF
    return number ^ number >> 31


def _normal(source: Normal, prop: PropertyRecipe, spec: ValueSpec | None) -> Sampler:
    """The bounds cut the distribution off, so that no values pile up at them."""
    numbers = [source.deviation] if datatype(source.deviation) != XSD.duration else []
    grid = Grid(source.mean, prop.datatype, prop.decimals, numbers)
    low, high = grid.window(spec, source.low, source.high)
    curve = NormalDist(float(grid.at(source.mean)), float(grid.length(source.deviation)) or 1e-9)
    start = curve.cdf(low - 0.5)
    width = (curve.cdf(high + 0.5) - start) / DRAWS

    def drawn(draw: int) -> Term:
        share = min(max(start + (draw + 0.5) * width, 1e-15), 1 - 1e-15)
        return grid.term(int(min(max(round(curve.inv_cdf(share)), low), high)))

    return drawn


def _quantiles(source: Quantiles, prop: PropertyRecipe, spec: ValueSpec | None) -> Sampler:
    grid = Grid(source.points[0], prop.datatype, prop.decimals, source.points)
    low, high = grid.window(spec)
    points = [int(min(max(round(grid.at(point)), low), high)) for point in source.points]

    def drawn(draw: int) -> Term:
        gap, within = divmod(draw * (len(points) - 1), DRAWS)
        return grid.term(points[gap] + ((points[gap + 1] - points[gap]) * within + DRAWS // 2 >> 32))

    return drawn


def _text_writer(prop: PropertyRecipe, spec: ValueSpec | None, locale: str) -> Callable[[str], Term]:
    kind = prop.datatype or (spec and spec.datatype)
    if prop.language or kind == RDF.langString or (spec and spec.languages):
        own, allowed = locale.partition("_")[0], [tag for tag in (spec.languages if spec else ()) if tag != "*"]
        tag = prop.language or (own if own in allowed or not allowed else allowed[0])
        return lambda text: literal(text, language=tag)
    if spec and spec.kind == "iri":
        return lambda text: iri(f"mailto:{text}" if "@" in text and ":" not in text else text.replace(" ", "%20"))
    return lambda text: literal(text, None if kind == RDFS.Literal else kind)


def _faker(provider: str, write: Callable[[str], Term], locale: Locale, is_key: bool) -> Sampler:
    def made(seed: int) -> Term:
        return write(locale.fake(provider, random.Random(seed)))

    if is_key or provider in IDENTIFIERS:
        return made
    # Faker takes about a hundred times as long as any other source.
    pooled = cache(made)
    return lambda draw: pooled(draw % _FAKER_POOL)


def _pattern(regex: str, write: Callable[[str], Term]) -> Sampler:
    is_exact = not any(mark in regex for mark in ("(?=", "(?!", "(?<", "-["))

    def drawn(draw: int) -> Term | None:
        rng = random.Random(draw)
        texts = (sample((regex, ""), rng) for _ in range(_PATTERN_ATTEMPTS))
        return next((write(text) for text in texts if is_exact or trial_match(text, f"^(?:{regex})$")), None)

    return drawn


def after(prop: PropertyRecipe, spec: ValueSpec | None) -> Callable[[Term, int], Term | None]:
    """Takes the earlier value and a draw. Gives None if that is no number or date, or the shapes leave no room."""
    source = prop.source
    assert isinstance(source, After)
    grids: dict[tuple, tuple[Grid, tuple[Term, Term], tuple[float, float]]] = {}

    @lru_cache(maxsize=1 << 12)
    def span(earlier: Term) -> tuple[Grid, int, int] | None:
        if (value := parse(earlier)) is None or datatype(earlier) not in ORDERED:
            return None
        start = _in_datatype(earlier, prop.datatype)
        if (key := (datatype(start), value.zone, len(start))) not in grids:
            gaps = source.by or _usual_gap(datatype(start))
            grid = Grid(start, prop.datatype, prop.decimals, gaps if value.space == "number" else ())
            grids[key] = grid, gaps, grid.window(spec)
        grid, (least, most), (low, high) = grids[key]
        first = int(max(math.ceil(grid.moved(start, least)), low))
        last = int(min(max(math.floor(grid.moved(start, most)), first), high))
        return (grid, first, last - first + 1) if first <= last else None

    def drawn(earlier: Term, draw: int) -> Term | None:
        found = span(earlier)
        return found and found[0].term(found[1] + (draw * found[2] >> 32))

    return drawn


def _in_datatype(term: Term, kind: Term | None) -> Term:
    """A date as a date and time, or the other way round."""
    if kind not in DATED or datatype(term) not in DATED or datatype(term) == kind:
        return term
    grid = Grid(literal(_EXAMPLES[kind], kind), kind, None)
    return grid.term(math.floor(grid.at(term)))


_EXAMPLES = {
    XSD.date: "2000-01-01",
    XSD.dateTime: "2000-01-01T00:00:00",
    XSD.dateTimeStamp: "2000-01-01T00:00:00Z",
    XSD.gYear: "2000",
    XSD.gYearMonth: "2000-01",
}


def _usual_gap(kind: Term) -> tuple[Term, Term]:
    if (value := parse(literal("1", kind)) or parse(literal("-1", kind))) and value.space == "number":
        return literal("1", XSD.integer), literal("10", XSD.integer)
    least, most = _USUAL_GAPS.get(kind, ("P1D", "P30D"))
    return literal(least, XSD.duration), literal(most, XSD.duration)


def series(prop: PropertyRecipe) -> Callable[[int], Term]:
    """Takes the position in the series, from 0."""
    source = prop.source
    assert isinstance(source, Series)
    grid = Grid(source.start, prop.datatype, prop.decimals, [source.every])
    return lru_cache(maxsize=1 << 16)(lambda at: grid.term(math.floor(grid.moved(source.start, source.every, at))))


def walk(prop: PropertyRecipe, spec: ValueSpec | None, seed: int) -> Callable[[int, int], Term]:
    """Takes the number of the series and the position in it. No point depends on those before it being made."""
    source = prop.source
    assert isinstance(source, Walk)
    places = places_of((source.start, source.step)) + 1 if prop.decimals is None else prop.decimals
    grid = Grid(source.start, prop.datatype, places if datatype(source.start) != XSD.integer else prop.decimals)
    low, high = grid.window(spec, source.low, source.high)
    start, step = round(grid.at(source.start)), math.floor(grid.length(source.step))
    longest = _OCTAVES[-1][0]
    # The steepest that the sum can be, so that dividing by it leaves a slope of at most 1.
    steepest = _NOISE * sum(amplitude * longest // length for length, amplitude in _OCTAVES)

    @lru_cache(maxsize=1 << 16)
    def noise(number: int, length: int, knot: int) -> int:
        return _mixed(_mixed(seed + number * longest * 2 + length) + knot) % (_NOISE + 1)

    def height(number: int, position: int) -> int:
        total = 0
        for length, amplitude in _OCTAVES:
            knot, past = divmod(position, length)
            between = noise(number, length, knot) * (length - past)
            between += noise(number, length, knot + 1) * past if past else 0
            total += between * amplitude * (longest // length)
        return total * step // steepest

    origin = lru_cache(maxsize=1 << 16)(lambda number: height(number, 0))
    return lambda number, at: grid.term(_reflected(start + height(number, at) - origin(number), low, high))


def _reflected(point: float, low: float, high: float) -> int:
    """A walk turns back at a bound, where stopping would repeat one value."""
    if low >= high:
        return int(low)
    if math.isfinite(high - low):
        point = low + (point - low) % (2 * (high - low))
    return int(2 * low - point if point < low else 2 * high - point if point > high else point)
