"""Which datatype a value gets, and whose lexical forms it is written in."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...rdf.literals import INTEGER_LIMITS, is_datatype
from ...rdf.terms import Term, datatype, is_iri, is_literal, words
from ...rdf.vocabulary import GEO, OWL, RDF, RDFS, XSD
from .phrases import ending, plain
from .rules import rules_for
from .value_spec import ValueSpec

FRACTIONAL = {XSD.decimal, XSD.double, XSD.float}
NUMBERS = {*INTEGER_LIMITS, *FRACTIONAL, OWL.rational}
DATED = {XSD.dateTime, XSD.dateTimeStamp, XSD.date, XSD.gYear, XSD.gYearMonth}
MOMENTS = {*DATED, XSD.time, XSD.gMonth, XSD.gMonthDay, XSD.gDay}
DURATIONS = {XSD.duration, XSD.dayTimeDuration, XSD.yearMonthDuration}
ORDERED = NUMBERS | MOMENTS | DURATIONS
GEOMETRIES = {GEO.wktLiteral, GEO.gmlLiteral, GEO.geoJSONLiteral, GEO.kmlLiteral}

_LIKE = {
    OWL.real: XSD.decimal,
    **dict.fromkeys((RDF.langString, RDF.PlainLiteral, XSD.token, XSD.normalizedString), XSD.string),
}
# For datatypes from elsewhere, such as schema:Date or dbt:kilometre.
_LIKE_BY_NAME = [
    (ending(names), like)
    for names, like in (
        ("date ?time|time ?stamp|instant", XSD.dateTime),
        ("date|w3cdtf|edtf", XSD.date),
        ("time", XSD.time),
        ("year", XSD.gYear),
        ("duration", XSD.duration),
        ("url|uri|iri", XSD.anyURI),
        ("bool|boolean|flag", XSD.boolean),
        ("int|integer|count", XSD.integer),
        ("^number|decimal|float|double|real|numeric|percentage|amount|.*(?:metre|meter|gram)", XSD.decimal),
        ("wkt(?: literal)?|geometry", GEO.wktLiteral),
        ("json", RDF.JSON),
        ("html", RDF.HTML),
        ("text|string|markdown", XSD.string),
    )
]
_QUESTION = re.compile(
    r"(?:is|are|was|can|must|should|does|allows?|requires?) (?!.*\b(?:of|by|in|at|on|to|for|with|from|as|about)$).+"
    r"|(?:.+ )?(?:required|allowed|permitted|enabled|disabled|supported|mandatory|active|deprecated|verified|flag)"
)
_DESCRIBED = [
    (re.compile(rf"\b(?:{start})\b", re.IGNORECASE), like)
    for start, like in (
        ("^(?:indicates |specifies |states )?whether|true if|^true when", XSD.boolean),
        ("^(?:the |an? )?(?:date and time|timestamp)", XSD.dateTime),
        ("^(?:the |an? )?date", XSD.date),
        ("^(?:the |an? )?(?:total |maximum |minimum )?(?:number|count) of", XSD.integer),
        ("^(?:the |an? )?(?:url|uri|iri|link|web ?page)", XSD.anyURI),
    )
]


class Target(NamedTuple):
    datatype: Term | None  # None for an IRI
    like: Term


IRI = Target(None, XSD.anyURI)


def form_datatype(form: str) -> Term:
    return GEO[form] if form == "wktLiteral" else XSD[form]


@lru_cache(maxsize=1 << 13)
def targets(spec: ValueSpec) -> tuple[Target, ...]:
    """What to write, best first. There is a choice only when the spec names no datatype."""
    if spec.kind == "iri":
        return (IRI,)
    if spec.datatype not in (None, RDFS.Literal):
        return (Target(spec.datatype, _like(spec.datatype or XSD.string, spec)),)
    if spec.languages:
        return (Target(RDF.langString, XSD.string),)
    suggested = _suggested(spec)
    bounds = [datatype(bound.value) for bound in (spec.low, spec.high) if bound and is_literal(bound.value)]
    if bounds and bounds[0] in NUMBERS:
        whole = all(kind in INTEGER_LIMITS for kind in bounds)
        order = [suggested if suggested in NUMBERS else XSD.integer if whole else XSD.decimal, XSD.decimal, XSD.double]
    elif bounds:
        order = bounds
    else:
        order = [suggested, XSD.string]
    found = [Target(kind, _like(kind, spec)) for kind in dict.fromkeys(order)]
    if spec.kind == "either" and not spec.datatype and not bounds:
        addressed = any(re.match(r"\^?\(?(?:https?|mailto|urn|tel)\W", pattern) for pattern, _ in spec.patterns)
        if suggested == XSD.anyURI or addressed:
            return (IRI, Target(XSD.string, XSD.string))
    return tuple(found)


def _like(kind: Term, spec: ValueSpec) -> Term:
    if is_datatype(kind):
        return _LIKE.get(kind, kind)
    name = words(kind).lower()
    return next((like for names, like in _LIKE_BY_NAME if names.search(name)), None) or _suggested(spec)


def _suggested(spec: ValueSpec) -> Term:
    """The datatype that the property's examples, name or description point to."""
    for example in spec.examples:
        if is_literal(example) and datatype(example) in ORDERED | {XSD.boolean}:
            return datatype(example)
    if _QUESTION.fullmatch(plain(spec.name or words(spec.predicate)).lower()):
        return XSD.boolean
    if spec.form:
        return form_datatype(spec.form)
    rule = next((rule for rule in rules_for(spec) if rule.of is None), None)
    if rule and not (rule.vague or rule.guess):
        return form_datatype(rule.form)
    if spec.unit or spec.stated_range:
        return XSD.decimal
    if described := next((like for start, like in _DESCRIBED if start.search(spec.description)), None):
        return described
    if rule:
        return form_datatype(rule.form)
    return XSD.anyURI if spec.examples and all(map(is_iri, spec.examples)) else XSD.string
