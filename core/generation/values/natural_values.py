"""Lexical forms that would read well for a property, best first. The caller sees which of them fit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ...rdf.literals import DAY, INTEGER_LIMITS
from ...rdf.patterns import trial_match
from ...rdf.terms import Term
from ...rdf.vocabulary import GEO, XSD
from . import scales
from .datatype_choice import DATED, DURATIONS, GEOMETRIES, MOMENTS, NUMBERS, Target, form_datatype
from .documented_values import described_values, example_values, imitate
from .fitting import matches_patterns
from .geometry import geometry
from .lexical_forms import MARKUP, NAMES
from .life_dates import phase_of
from .phrases import property_name
from .quantities import Size, example_size, size_by, sizes
from .rules import ValueRule, rules_for
from .templates import Facts, UnknownFactError
from .value_spec import ValueSpec

Proposal = tuple[str, str]  # a lexical form and its language

_TRIES = 6
# A template with one of these keeps a node's values in agreement, which counts for more than an example.
_OWN = re.compile(r"\{(?:name|given|family|email|handle|host|street|town|postcode|position|summary|gender)\b")
_WIDE = re.compile(r"\{(?:name|serial|slug|email|handle|phone|uuid|digest|isbn|issn|gtin|orcid|iban|#.{6,})\b")
_FORMATS = (
    *("{10..99}", "{day}", "{day}T{10..17}:{00|15|30|45}:00Z", "{10..17}:{00|15|30|45}", "{1..4}.{0..12}.{0..9}"),
    *(
        "{format.media}",
        "{email}",
        "mailto:{email}",
        "{phone}",
        "{uuid}",
        "urn:uuid:{uuid}",
        "https://example.org/{slug}",
    ),
)
_NEUTRAL: dict[Term, tuple[str, ...]] = {
    XSD.anyURI: ("https://example.net/{property:slug}/{slug}", "https://example.net/{property:slug}/{serial}"),
    XSD.hexBinary: ("{#xxxxxxxxxxxxxxxx}",),
    XSD.language: ("{language.code}",),
    **dict.fromkeys(NAMES, ("{prefix}-{serial}",)),
}


def proposals(spec: ValueSpec, target: Target, facts: Facts) -> Iterator[Proposal]:
    facts.property = property_name(spec)
    rules = [rule for rule in rules_for(spec) if rule.suits(facts.descriptors)]
    like = target.like
    if like in NUMBERS:
        return _numbers(spec, like, rules, facts)
    if like in MOMENTS:
        return _moments(spec, like, phase_of(spec), facts)
    if like in DURATIONS:
        return _durations(spec, like, rules, facts)
    if like in GEOMETRIES:
        return _geometries(like, facts)
    if like == XSD.boolean:
        return _truths(facts)
    return _texts(spec, like, rules, facts)


def _filled(templates: tuple[str, ...], spec: ValueSpec, facts: Facts, tries: int = _TRIES) -> Iterator[Proposal]:
    """Each template once in a random order, keeping to the node's own picks; then again with new picks."""
    if spec.unique:
        templates = tuple(filter(_WIDE.search, templates))
    if not templates:
        return
    order = facts.rng.sample(templates, len(templates))
    for turn in range(len(order) + tries):
        template = order[turn % len(order)]
        facts.fresh = turn >= len(order)
        with suppress(UnknownFactError):
            yield facts.fill(template), facts.language_of(template)


def _offered(values: tuple[str, ...], spec: ValueSpec, facts: Facts) -> Iterator[Proposal]:
    for _ in range(_TRIES if values else 0):
        value = facts.rng.choice(values)
        lexical = imitate(value, facts.rng)
        if lexical != value or not spec.unique:
            yield lexical, "en"
    if not spec.unique:
        yield from ((value, "en") for value in values)


def _texts(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    is_address = like == XSD.anyURI
    is_text = like == XSD.string or like in MARKUP or like == XSD.base64Binary
    if not (rules and any(map(_OWN.search, rules[0].say + rules[0].iri))):
        yield from _offered(example_values(spec.examples), spec, facts)
    for rule in (rule for rule in rules if not rule.vague):
        yield from _by_rule(rule, spec, like, facts)
    if like == XSD.string:
        described = described_values(spec.description)
        if any("{serial}" in template for rule in rules for template in rule.say):
            # "Identifiers such as ISBNs and UUIDs" names sorts of code, not codes.
            described = tuple(value for value in described if re.search(r"\d", value))
        yield from _offered(described, spec, facts)
    for rule in (rule for rule in rules if rule.vague):
        yield from _by_rule(rule, spec, like, facts)
    if is_address or not is_text:
        yield from _filled(_NEUTRAL.get(like, ("{prefix}-{serial}",)), spec, facts)
        yield from _by_format(spec, facts)
        return
    templates = ("{prefix}-{serial}",) if spec.unique else ("{aspect}",)
    for template in (*templates, "{property:cap} {2..99}", "{prefix}-{serial}"):
        filled = _filled((template,), spec, facts, 1 if spec.patterns else _TRIES)
        yield from (found for found in filled if not _by_accident(found[0], spec))
    yield from _by_format(spec, facts)


def _by_format(spec: ValueSpec, facts: Facts) -> Iterator[Proposal]:
    """A pattern often spells out a well-known format, of which a real value beats a random match."""
    for template in _FORMATS if spec.patterns else ():
        for lexical, tag in _filled((template,), spec, facts):
            if not matches_patterns(spec, lexical) or _by_accident(lexical, spec):
                break
            yield lexical, tag


def _by_rule(rule: ValueRule, spec: ValueSpec, like: Term, facts: Facts) -> Iterator[Proposal]:
    # A pattern may single out one row of a list, such as one licence.
    tries = _TRIES * (5 if spec.patterns and not rule.vague else 1)
    if like == XSD.anyURI:
        yield from _filled(rule.iri, spec, facts, tries)
    elif rule.say:
        yield from (found for found in _filled(rule.say, spec, facts, tries) if not _by_accident(found[0], spec))
    elif like != XSD.string:
        return
    elif rule.phase:
        yield from _moments(spec, form_datatype(rule.form), rule.phase, facts)
    elif rule.form == "wktLiteral":
        yield from _geometries(GEO.wktLiteral, facts)
    elif rule.range and not spec.unique:
        size = size_by(rule, spec, XSD.decimal, scales.Window(), facts)
        symbol = f" {size.symbol}" if size.symbol and not spec.patterns and not spec.unit else ""
        for numeral, tag in _within(size, form_datatype(rule.form), scales.Window(), facts):
            yield numeral + symbol, tag
    else:
        yield from _filled(rule.iri, spec, facts)


def _by_accident(lexical: str, spec: ValueSpec) -> bool:
    """Whether a pattern that was meant for a number only finds one somewhere in a text."""
    found = (trial_match(lexical, *pattern) for pattern in spec.patterns)
    return any(match and match != lexical and re.fullmatch(r"[\d.]*\d", match) for match in found)


def _numbers(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    window = scales.window(spec, like)
    if window.is_empty():
        return
    if spec.unique:
        yield from _within(Size((10_000, 999_999), 0), like, window, facts)
    if (size := example_size(spec)) and not (rules and any(map(_OWN.search, rules[0].say))):
        yield from _within(size, like, window, facts)
    for rule in rules:
        if rule.say and not facts.spread:
            numerals = (found for found in _filled(rule.say, spec, facts) if re.fullmatch(r"-?\d+(?:\.\d+)?", found[0]))
            yield from numerals
        if rule.phase and rule.form == "gYear":
            yield from _moments(ValueSpec(spec.predicate), XSD.gYear, rule.phase, facts)
        if rule.range and not rule.vague:
            yield from _within(size_by(rule, spec, like, window, facts), like, window, facts)
    for size in sizes(spec, like, window, facts):
        yield from _within(size, like, window, facts)


def _within(size: Size, like: Term, window: scales.Window, facts: Facts) -> Iterator[Proposal]:
    span = window.nearest(_spread(size.span, facts.spread) if facts.spread else facts.expected(size.span))
    # People round large figures.
    places = min(size.places, 1) if span[0] >= 1000 and size.places != 2 else size.places
    grids = scales.steps(like, span, places)
    if like not in INTEGER_LIMITS and places == 0 and span[1] - span[0] >= 1:
        grids = (1, *grids)
    for point in scales.draw(span, grids, facts.rng, _TRIES):
        yield scales.spell(point, like, max(1, places)), "en"


def _spread(span: scales.Span, spread: int) -> scales.Span:
    reach = (span[1] - span[0] or 1) * 2**spread
    # Most constraints that cannot be seen still expect a positive number, so negative ones come late.
    return max(0, span[0] - reach) if span[0] >= 0 and spread < 8 else span[0] - reach, span[1] + reach


def _moments(spec: ValueSpec, like: Term, phase: str, facts: Facts) -> Iterator[Proposal]:
    window = scales.window(spec, like)
    if window.is_empty():
        return
    usual = scales.everyday(like)
    if phase == "birth" and like in DATED:
        usual = (scales.TODAY - 70 * scales.YEAR, scales.TODAY - 20 * scales.YEAR)
    if facts.spread:
        reach = scales.YEAR * facts.spread**2
        usual = (usual[0] - reach, usual[1] + reach)
    elif like == XSD.time:
        hours = {"start": (7, 10), "end": (16, 20)}.get(phase, (10, 16))
        usual = (hours[0] * 3600, hours[1] * 3600)
    elif (settled := facts.moment(phase)) is not None:
        yield scales.spell(settled, like), "en"
        if like in DATED:
            usual = (settled, settled + (5 * scales.YEAR if like in (XSD.gYear, XSD.gYearMonth) else 20 * DAY))
    span = window.nearest(usual)
    grids = (1,) if spec.unique and like in (XSD.dateTime, XSD.dateTimeStamp) else scales.steps(like, span)
    yield from ((scales.spell(point, like), "en") for point in scales.draw(span, grids, facts.rng, _TRIES))


def _durations(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    window = scales.window(spec, like)
    if window.is_empty():
        return
    usual = scales.everyday(like)
    expected = _spread(usual, facts.spread) if facts.spread else facts.expected(usual)
    if expected == usual:
        yield from _offered(example_values(spec.examples), spec, facts)
        for rule in rules:
            if rule.form == "duration":
                yield from _filled(rule.say, spec, facts)
    span = window.nearest(expected)
    points = scales.draw((Fraction(span[0]), span[1]), scales.steps(like, span), facts.rng, _TRIES)
    yield from ((scales.spell(point, like), "en") for point in points)


def _geometries(like: Term, facts: Facts) -> Iterator[Proposal]:
    names = (facts.property, *facts.descriptors[-1:])
    for turn in range(2 * _TRIES):
        facts.fresh = turn > 0
        position = facts.fact_position()
        yield geometry(like, names, float(position["longitude"]), float(position["latitude"]), facts.rng), "en"


def _truths(facts: Facts) -> Iterator[Proposal]:
    rare = re.search(
        r"\b(?:deprecated|deleted|withdrawn|cancell?ed|obsolete|revoked|deceased|failed)\b", facts.property
    )
    first = facts.rng.random() < (0.15 if rare and not facts.spread else 0.55)
    yield from ((str(truth).lower(), "en") for truth in (first, not first))
