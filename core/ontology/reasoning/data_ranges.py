"""Data ranges by their values (OWL 2 Structural Specification, section 4): what is in one, and how two relate."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import permutations

from ...rdf.literals import INTEGER_LIMITS, compare, has_lexical_space, language_matches, parse, well_formed
from ...rdf.patterns import PATTERN_SECONDS, compile_pattern, from_facet
from ...rdf.terms import Term, datatype, language, literal, text
from ...rdf.vocabulary import OWL, RDF, RDFS, XSD
from .axioms import NOTHING, Axiom, Expression

ANY_LITERAL = ("data", RDFS.Literal, ())
# Stands in for the triple of an axiom that holds by the definition of its datatypes.
BUILT_IN = ("", "", "")
_EVERYTHING = (RDFS.Literal, XSD.anySimpleType, XSD.anyAtomicType, XSD.anyType)
_WIDER = {
    XSD.decimal: OWL.rational,
    OWL.rational: OWL.real,
    XSD.string: RDF.PlainLiteral,
    RDF.langString: RDF.PlainLiteral,
    XSD.normalizedString: XSD.string,
    XSD.token: XSD.normalizedString,
    XSD.language: XSD.NCName,
    XSD.NMTOKEN: XSD.token,
    XSD.Name: XSD.NMTOKEN,
    XSD.NCName: XSD.Name,
    XSD.dateTimeStamp: XSD.dateTime,
    XSD.dayTimeDuration: XSD.duration,
    XSD.yearMonthDuration: XSD.duration,
    **dict.fromkeys((XSD.ID, XSD.IDREF, XSD.ENTITY), XSD.NCName),
    **dict.fromkeys(INTEGER_LIMITS, XSD.decimal),
}
_OTHER_PRIMITIVES = (OWL.real, RDF.PlainLiteral, XSD.anyURI, RDF.XMLLiteral)
# The results of comparing a value with the facet's that each facet allows.
BOUNDS = {XSD.minInclusive: (0, 1), XSD.minExclusive: (1,), XSD.maxInclusive: (-1, 0), XSD.maxExclusive: (-1,)}
LENGTHS = {XSD.length: (0,), XSD.minLength: (0, 1), XSD.maxLength: (-1, 0)}
_MOST_ENUMERATED = 16


def is_applicable(facet: Term, limit: Term) -> bool:
    """Whether a facet is one of XSD's or RDF's, with a value that it can have."""
    if facet == XSD.pattern:
        try:
            compile_pattern(from_facet(text(limit)))
        except ValueError:
            return False
        return True
    if facet in BOUNDS:
        return parse(limit) is not None
    if facet in LENGTHS or facet in (XSD.totalDigits, XSD.fractionDigits):
        return text(limit).isdecimal()
    return facet in (RDF.langRange, XSD.whiteSpace)


def contains(data_range: Expression, value: Term) -> bool | None:
    """Whether a literal's value is in a datatype with facets. None if either datatype is one that nothing defines."""
    _, kind, facets = data_range
    within = _in_datatype(kind, value)
    if within is not True:
        return within
    return all(_meets(facet, limit, value) for facet, limit in facets)


def matches(lexical: str, pattern: str, flags: str = "") -> bool:
    """Whether a pattern matches. A TimeoutError ends the check, and its message is the reason that is reported."""
    try:
        return bool(compile_pattern(pattern, flags).search(lexical, timeout=PATTERN_SECONDS))
    except TimeoutError:
        raise TimeoutError(f'a pattern ran for over {PATTERN_SECONDS:g} s on one value: "{pattern}"') from None


def range_axioms(ranges: Iterable[Expression]) -> Iterator[Axiom]:
    """What the definitions of these data ranges say of values that the data does not name."""
    ranges = [each for each in ranges if each != ANY_LITERAL]
    for each in ranges:
        if are_disjoint(each, each):
            yield Axiom("subclass", (each, NOTHING), BUILT_IN)
        elif values := _enumerated(each):
            yield Axiom("subclass", (each, ("values", *values)), BUILT_IN)
    for a, b in permutations(ranges, 2):
        if a < b and are_disjoint(a, b):
            yield Axiom("disjoint", (a, b), BUILT_IN)
        elif is_within(a, b):
            yield Axiom("subclass", (a, b), BUILT_IN)


def ancestors(kind: Term) -> list[Term]:
    return [kind, *ancestors(_WIDER[kind])] if kind in _WIDER else [kind]


def primitive(kind: Term) -> Term | None:
    root = ancestors(kind)[-1]
    return root if has_lexical_space(root) or root in _OTHER_PRIMITIVES else None


def _in_datatype(kind: Term, value: Term) -> bool | None:
    own = datatype(value)
    if kind in _EVERYTHING:
        return True
    if not (primitive(kind) and primitive(own)):
        return True if kind == own else None
    if primitive(kind) != primitive(own) or not well_formed(value):
        return False
    if kind in ancestors(own):
        return True
    if primitive(kind) == OWL.real and (number := parse(value)):
        numerator, denominator = number.point.as_integer_ratio()
        if kind == XSD.decimal:
            return pow(10, denominator.bit_length(), denominator) == 0
        return denominator == 1 and well_formed(literal(str(Decimal(numerator)), kind))
    return RDF.langString not in (kind, own) and well_formed(literal(text(value), kind))


def _meets(facet: Term, limit: Term, value: Term) -> bool:
    if facet in BOUNDS:
        return compare(value, limit) in BOUNDS[facet]
    if facet == RDF.langRange:
        return language_matches(language(value), text(limit))
    if facet == XSD.whiteSpace:
        return True
    if facet == XSD.pattern:
        return matches(text(value), from_facet(text(limit)))
    most, point = int(text(limit)), found.point if (found := parse(value)) else None
    if facet in LENGTHS:
        length = len(point if isinstance(point, bytes) else text(value))
        return (length > most) - (length < most) in LENGTHS[facet]
    if not isinstance(point, Decimal):
        return False
    whole, _, fraction = f"{abs(point):f}".partition(".")
    return len(fraction.rstrip("0")) + (len(whole.lstrip("0")) if facet == XSD.totalDigits else 0) <= most


def _integer_interval(*ranges: Expression) -> tuple[float, float]:
    """The least and the greatest integer in all of some numeric ranges."""
    lows, highs = [-math.inf], [math.inf]
    for _, kind, facets in ranges:
        low, high = INTEGER_LIMITS.get(kind, (None, None))
        lows.append(-math.inf if low is None else low)
        highs.append(math.inf if high is None else high)
        for facet, limit in facets:
            if facet in BOUNDS and (value := parse(limit)) and value.space == "number" and abs(value.point) != math.inf:
                floor, ceiling = math.floor(value.point), math.ceil(value.point)
                if 1 in BOUNDS[facet]:
                    lows.append(ceiling if facet == XSD.minInclusive else floor + 1)
                else:
                    highs.append(floor if facet == XSD.maxInclusive else ceiling - 1)
    return max(lows), min(highs)


def _enumerated(data_range: Expression) -> list[Term]:
    """A list that has every value of a small range."""
    if data_range[1] == XSD.boolean:
        return [literal("true", XSD.boolean), literal("false", XSD.boolean)]
    low, high = _integer_interval(data_range)
    if data_range[1] in INTEGER_LIMITS and high < low + _MOST_ENUMERATED and high != math.inf:
        return [literal(str(number), XSD.integer) for number in range(int(low), int(high) + 1)]
    return []


def are_disjoint(a: Expression, b: Expression) -> bool:
    primitives = {primitive(a[1]), primitive(b[1])}
    if None in primitives:
        return False
    if len(primitives) > 1 or (RDF.langString in (a[1], b[1]) and XSD.string in ancestors(a[1]) + ancestors(b[1])):
        return True
    if a[1] in INTEGER_LIMITS or b[1] in INTEGER_LIMITS:
        low, high = _integer_interval(a, b)
        return low > high
    for table in (BOUNDS, LENGTHS):
        limits = [(table[facet], limit) for facet, limit in a[2] + b[2] if facet in table]
        for (above, low), (below, high) in permutations(limits, 2):
            order = compare(low, high) if -1 not in above and 1 not in below else None
            if order == 1 or (order == 0 and not (0 in above and 0 in below)):
                return True
    return False


def is_within(a: Expression, b: Expression) -> bool:
    if a[1] in INTEGER_LIMITS and primitive(b[1]) == OWL.real and all(facet in BOUNDS for facet, _ in b[2]):
        (low, high), (least, most) = _integer_interval(a), _integer_interval(b)
        return least <= low and high <= most
    if b[1] not in _EVERYTHING and b[1] not in ancestors(a[1]):
        return False
    return all(any(_implies(have, needed) for have in a[2]) for needed in b[2])


def _implies(have: tuple[Term, Term], needed: tuple[Term, Term]) -> bool:
    for table in (BOUNDS, LENGTHS):
        if have[0] in table and needed[0] in table:
            allowed, required, order = table[have[0]], table[needed[0]], compare(have[1], needed[1])
            if order == 0:
                return set(allowed) <= set(required)
            return order in required and order is not None and -order not in allowed
    return have == needed
