"""Lexical forms that would read well for a property, best first. The caller sees which of them fit.

A form is believable if a rule, an example, a unit or bounds give a reason for it. The rest are last resorts, for a
value that has to be there.
"""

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
from .phrases import head_last, property_name
from .quantities import Size, counts_time, example_size, size_by, sizes, stated_window
from .rules import ValueRule, rules_for
from .templates import Facts, UnknownFactError
from .value_spec import ValueSpec

Proposal = tuple[str, str]  # a lexical form and its language

_TRIES = 6
# A template with one of these keeps a node's values in agreement, which counts for more than an example.
_OWN = re.compile(
    r"\{(?:name|named|given|family|email|handle|host|street|town|postcode|position|summary|gender|age|birthday|state)\b"
)
_WIDE = re.compile(r"\{(?:name|serial|slug|email|handle|phone|uuid|digest|isbn|issn|gtin|orcid|iban|#.{6,})\b")
_NUMERIC = re.compile(r"\b(?:count|number|no|nr|total|quantity|rate|pressure|level|age|price|amount|score|rating)$")
_FORMATS = (
    *("{10..99}", "{day}", "{day}T{10..17}:{00|15|30|45}:00Z", "{10..17}:{00|15|30|45}", "{1..4}.{0..12}.{0..9}"),
    *("{format.media}", "{email}", "mailto:{email}", "{phone}", "{uuid}", "urn:uuid:{uuid}"),
    "https://example.org/{slug}",
)
_BY_DATATYPE: dict[Term, tuple[str, ...]] = {
    XSD.hexBinary: ("{#xxxxxxxxxxxxxxxx}",),
    XSD.language: ("{language.code}",),
    **dict.fromkeys(NAMES, ("{prefix}-{serial}",)),
}
_ANY_ADDRESS = ("https://example.net/{property:slug}/{serial}",)
_ANY_CODE = ("{#AA}-{serial}",)
_SHORT_CODE = ("{#AN9}",)
_ANY_SENTENCE = ("See section {2..9}.{1..6} of the accompanying documentation.",)


def proposals(spec: ValueSpec, target: Target, facts: Facts) -> Iterator[Proposal]:
    yield from believable_proposals(spec, target, facts)
    yield from last_resorts(spec, target, facts)


def last_resorts(spec: ValueSpec, target: Target, facts: Facts) -> Iterator[Proposal]:
    facts.strict = False
    rules, like = [rule for rule in rules_for(spec) if rule.suits(facts.descriptors)], target.like
    if like in NUMBERS:
        guesses = [rule for rule in rules if not rule.is_sure(spec, facts.descriptors)]
        yield from _numbers(spec, like, guesses, facts) if guesses else ()
        if not (window := stated_window(spec, like)).is_empty():
            yield from _within(Size((1, 9)), like, window, facts)
            yield from _within(Size((1, 100)), like, scales.window(spec, like), facts)
    elif like not in (*MOMENTS, *DURATIONS, *GEOMETRIES, XSD.boolean):
        yield from _last_texts(spec, like, rules, facts)


def believable_proposals(spec: ValueSpec, target: Target, facts: Facts) -> Iterator[Proposal]:
    facts.spec, facts.property, facts.strict = spec, property_name(spec), True
    rules = [rule for rule in rules_for(spec) if rule.is_sure(spec, facts.descriptors)]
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
    order = facts.rng.sample(templates, len(templates))
    for turn in range(len(order) + tries if order else 0):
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


def _is_own(rules: list[ValueRule]) -> bool:
    return bool(rules) and any(map(_OWN.search, rules[0].say + rules[0].iri))


def _texts(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    examples = example_values(spec.examples)
    agreeing = rules[:1] if _is_own(rules) and not rules[0].vague else []
    for rule in agreeing:
        yield from _by_rule(rule, spec, like, facts)
    is_code = any("{serial}" in template for rule in rules for template in rule.say)
    # Another node's identifier is no use unless its digits can be changed.
    if is_code:
        addresses = tuple(e for e in examples if "://" in e)
        examples = tuple(e for e in examples if re.search(r"\d", e) and e not in addresses) or addresses
    yield from _offered(examples, spec, facts)
    if like == XSD.string and counts_time(spec):
        yield from _numbers(spec, XSD.integer, rules, facts)
    for rule in (rule for rule in rules[len(agreeing) :] if not rule.vague):
        yield from _by_rule(rule, spec, like, facts)
    if like == XSD.string and spec.lists_values:
        described = described_values(spec.description, facts.property)
        # "Identifiers such as ISBNs and UUIDs" names sorts of code, not codes.
        yield from _offered(tuple(e for e in described if not is_code or re.search(r"\d", e)), spec, facts)
    for rule in (rule for rule in rules if rule.vague):
        yield from _by_rule(rule, spec, like, facts)
    yield from _filled(_BY_DATATYPE.get(like, ()), spec, facts)
    yield from _by_format(spec, facts)


def _last_texts(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    """What little the name suggests, and then a code. Nothing here repeats the property's name."""
    for rule in rules:
        yield from _by_rule(rule, spec, like, facts)
    if like == XSD.anyURI:
        choices = (_ANY_ADDRESS,)
    elif spec.unique or not (like in (XSD.string, XSD.base64Binary) or like in MARKUP):
        choices = (_ANY_CODE,)
    elif like in MARKUP or spec.min_length > len(_ANY_CODE[0]) or any(rule.prose for rule in rules):
        choices = (_ANY_SENTENCE, _ANY_CODE)
    else:
        choices = (_SHORT_CODE, _ANY_CODE)
    for templates in choices:
        filled = _filled(templates, spec, facts, 1 if spec.patterns else _TRIES)
        yield from (found for found in filled if not _by_accident(found[0], spec))


def _by_format(spec: ValueSpec, facts: Facts) -> Iterator[Proposal]:
    """A pattern often spells out a well-known format, of which a real value beats a random match."""
    is_telling = spec.patterns and not matches_patterns(spec, "Any text")
    for template in _FORMATS if is_telling else ():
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
        yield from _moments(spec, form_datatype(rule.form), phase_of(spec), facts)
    elif rule.form == "wktLiteral":
        yield from _geometries(GEO.wktLiteral, facts)
    elif rule.range and not spec.unique:
        size = size_by(rule, spec, XSD.decimal, scales.Window(), facts)
        symbol = f" {size.symbol}" if size.symbol and not spec.patterns and not spec.unit else ""
        # As a text, a measure with no unit is as likely to be something else: an "area" may be a name.
        is_telling = size.symbol or _NUMERIC.search(head_last(facts.property)) or not facts.strict
        for numeral, tag in _within(size, form_datatype(rule.form), scales.Window(), facts) if is_telling else ():
            yield numeral + symbol, tag
    else:
        yield from _filled(rule.iri, spec, facts)


def _by_accident(lexical: str, spec: ValueSpec) -> bool:
    """Whether a pattern that was meant for a number only finds one somewhere in a text."""
    found = (trial_match(lexical, *pattern) for pattern in spec.patterns)
    return any(match and match != lexical and re.fullmatch(r"[\d.]*\d", match) for match in found)


def _numbers(spec: ValueSpec, like: Term, rules: list[ValueRule], facts: Facts) -> Iterator[Proposal]:
    window = scales.window(spec, like) if facts.spread else stated_window(spec, like)
    if window.is_empty():
        return
    if spec.unique:
        yield from _within(Size((10_000, 999_999), 0), like, window, facts)
    if (size := example_size(spec)) and not _is_own(rules):
        yield from _within(size, like, window, facts)
    for rule in rules:
        if rule.say and not facts.spread and not (rule.vague and facts.strict):
            numerals = (found for found in _filled(rule.say, spec, facts) if re.fullmatch(r"-?\d+(?:\.\d+)?", found[0]))
            yield from (found for found in numerals if window.holds(Fraction(found[0])))
        if rule.phase and rule.form == "gYear":
            yield from _moments(ValueSpec(spec.predicate), XSD.gYear, rule.phase, facts)
        if rule.range and not rule.vague:
            yield from _within(size_by(rule, spec, like, window, facts), like, window, facts)
    for size in sizes(spec, like, window, facts):
        yield from _within(size, like, window, facts)
    for rule in (rule for rule in rules if rule.range and rule.vague):
        yield from _within(size_by(rule, spec, like, window, facts), like, window, facts)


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
    elif (settled := facts.moment(phase, is_year=like in (XSD.gYear, XSD.gYearMonth))) is not None:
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
        if facts.property.lower() == "duration" and (lasted := facts.duration()):
            yield scales.spell(lasted, like), "en"
        yield from _offered(example_values(spec.examples), spec, facts)
        for rule in rules:
            if rule.form == "duration":
                yield from _filled(rule.say, spec, facts)
    span = window.nearest(expected)
    points = scales.draw((Fraction(span[0]), span[1]), scales.steps(like, span), facts.rng, _TRIES)
    yield from ((scales.spell(point, like), "en") for point in points)


def _geometries(like: Term, facts: Facts) -> Iterator[Proposal]:
    names = (facts.property, facts.spec.defined_as, *facts.shape_names())
    for turn in range(2 * _TRIES):
        facts.fresh = turn > 0
        position = facts.fact_position()
        yield geometry(like, names, float(position["longitude"]), float(position["latitude"])), "en"


def _truths(facts: Facts) -> Iterator[Proposal]:
    first = None if facts.spread else facts.truth()
    if first is None:
        rare = re.search(
            r"\b(?:deprecated|deleted|withdrawn|cancell?ed|obsolete|revoked|deceased|failed)\b", facts.property
        )
        first = facts.rng.random() < (0.15 if rare and not facts.spread else 0.55)
    yield from ((str(truth).lower(), "en") for truth in (first, not first))
