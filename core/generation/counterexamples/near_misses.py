"""Terms that only just fail a constraint, nearest first. The search keeps the one that breaks least else."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random
from urllib.parse import quote

from ...rdf.graph import Graph
from ...rdf.literals import well_formed
from ...rdf.patterns import trial_match
from ...rdf.terms import Term, datatype, iri, is_address, is_blank, is_iri, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, SH, XSD
from ...shapes.model import Limit
from ..scope import DEFAULT_BASE
from ..values import ValueSpec, scales, witnesses
from ..values.datatype_choice import FRACTIONAL, NUMBERS, ORDERED
from .constraints import HIGHS, LOWS, Constraint

UNRELATED_TERMS = (
    iri(f"{DEFAULT_BASE}other"),
    literal("other"),
    literal("1", XSD.integer),
    literal("other", language="en"),
    "_:other",
    literal("2024-01-01", XSD.date),
)
LANGUAGES = ("en", "de", "fr", "nl", "fi", "ja", "zu")
MOST_CHARACTERS = 100_000
_ZONE = re.compile(r"(Z|[+-]\d\d:\d\d)$")
_DRAWN = 8


def near_misses(shapes: Graph, constraint: Constraint, value: Term, rng: Random) -> Iterator[Term]:
    """The value is one that conforms, where one is known."""
    shape, parameter, argument, _ = constraint
    spec = _spec(shapes, shape, value)
    listed = [member for head in shapes.objects(shape, SH["in"]) for member in shapes.items(head)]
    if parameter == SH.datatype:
        yield from _other_datatypes(value, argument)
    elif parameter == SH.nodeKind:
        yield from _other_kinds(value)
    elif parameter in (*LOWS, *HIGHS):
        like = spec.datatype if spec.datatype in ORDERED else datatype(argument)
        yield from past(argument, -1 if parameter in LOWS else 1, like, parameter in (SH.minExclusive, SH.maxExclusive))
        beyond = Limit(argument, parameter in (SH.minExclusive, SH.maxExclusive))
        spec = replace(spec, low=None, high=beyond) if parameter in LOWS else replace(spec, low=beyond, high=None)
    elif parameter in (SH.minLength, SH.maxLength):
        size = constraint.number + 1 if parameter == SH.maxLength else max(constraint.number - 1, 0)
        if size > MOST_CHARACTERS:
            return
        lexical = text(value)
        sized = (lexical[:size].ljust(size, lexical[-1:] or "x"), lexical.rjust(size, "0")[:size])
        yield from (term for spelling in sized if (term := respelled(value, spelling)))
        spec = replace(spec, min_length=size, max_length=size)
    elif parameter == SH.pattern:
        pattern = text(argument), text(shapes.value(shape, SH.flags) or '""')
        refused = (spelling for spelling in _typos(text(value)) if trial_match(spelling, *pattern) is None)
        misses = [term for spelling in refused if (term := respelled(value, spelling))]
        yield from sorted(misses, key=lambda term: is_literal(term) and not well_formed(term))[:_DRAWN]
        spec = replace(spec, patterns=tuple(other for other in spec.patterns if other[0] != text(argument)))
    elif parameter == SH.languageIn:
        yield from (literal(text(value), language=tag) for tag in LANGUAGES)
    elif parameter in (SH["in"], SH.hasValue):
        yield from neighbours(value)
    yield from listed[:_DRAWN] if parameter != SH["in"] else ()
    if parameter not in (SH["class"], SH.datatype, SH.nodeKind) and not is_blank(value):
        yield from islice(witnesses(spec, rng), _DRAWN)
    yield from UNRELATED_TERMS


def past(bound: Term, side: int, like: Term, or_at: bool = False) -> Iterator[Term]:
    """Values on one side of a bound, from the smallest step that its datatype and its own digits suggest."""
    point = scales.position(bound)
    if or_at and datatype(bound) == like:
        yield bound
    if point is not None and like in ORDERED:
        places = len(text(bound).partition(".")[2]) or 1
        step = Fraction(1, 10**places) if like in FRACTIONAL else 1 if like in NUMBERS else _tick(like)
        for multiple in (0, 1, 2, 10)[not or_at :]:
            try:
                spelling = scales.spell(point + side * multiple * step, like)
            except (OverflowError, ValueError):  # past the ends of the calendar
                break
            # A time with a zone and one without are not always comparable.
            yield literal(spelling if _ZONE.search(text(bound)) else spelling.removesuffix("Z"), like)
    if or_at:
        yield bound


def _tick(like: Term) -> scales.Point:
    return max(min(scales.steps(like, (1, 1))), 1)


def neighbours(value: Term) -> Iterator[Term]:
    """Other terms of the same sort."""
    if is_literal(value) and datatype(value) in ORDERED:
        yield from (term for side in (1, -1) for term in past(value, side, datatype(value)))
    elif is_literal(value) and datatype(value) == XSD.boolean:
        yield from (literal(truth, XSD.boolean) for truth in ("true", "false") if truth != text(value))
    elif is_blank(value):
        yield f"{value}x"
    else:
        spellings = (f"{text(value)}x", f"{text(value)}0", text(value)[:-1])
        yield from (term for spelling in spellings if (term := respelled(value, spelling)))


def respelled(value: Term, spelling: str) -> Term | None:
    if is_literal(value):
        return literal(spelling, datatype(value), language(value))
    return iri(spelling) if is_iri(value) and is_address(spelling) else None


def _spec(shapes: Graph, shape: Term, value: Term) -> ValueSpec:
    """What the shape asks of a term like this one."""

    def bound(parameters: tuple[Term, Term]) -> Limit | None:
        return next((Limit(v, p == parameters[0]) for p in parameters for v in shapes.objects(shape, p)), None)

    least, most = (shapes.value(shape, parameter) for parameter in (SH.minLength, SH.maxLength))
    flags, path = text(shapes.value(shape, SH.flags) or '""'), shapes.value(shape, SH.path)
    return ValueSpec(
        path if path and is_iri(path) else RDF.value,
        "literal" if is_literal(value) else "iri",
        datatype(value) if is_literal(value) else None,
        tuple(filter(None, [language(value)])),
        bound(LOWS),
        bound(HIGHS),
        int(text(least)) if least else 0,
        int(text(most)) if most else None,
        tuple((text(pattern), flags) for pattern in shapes.objects(shape, SH.pattern)),
    )


def _other_datatypes(value: Term, wanted: Term) -> Iterator[Term]:
    """The mistakes that people make: a datatype or a tag forgotten or added, a number of another type."""
    lexical = text(value)
    if wanted in NUMBERS:
        kinds = (XSD.decimal, XSD.integer, XSD.double)
        yield from (term for kind in kinds if kind != wanted and well_formed(term := literal(lexical, kind)))
    if wanted == XSD.dateTimeStamp:
        yield literal(lexical, XSD.dateTime)
    yield literal(lexical, language="en") if wanted == XSD.string else literal(lexical)
    if wanted == XSD.dateTime:
        yield literal(lexical, XSD.dateTimeStamp)
    if wanted != RDF.langString:
        yield literal(lexical, XSD.token)
        yield literal(f"{lexical}x", wanted)


def _other_kinds(value: Term) -> Iterator[Term]:
    if not is_literal(value):
        yield "_:unnamed" if is_iri(value) else iri(f"{DEFAULT_BASE}named")
        yield literal(text(value))
    else:
        yield from map(iri, filter(is_address, (text(value), f"urn:example:{quote(text(value))}")))


def _typos(lexical: str) -> list[str]:
    """Spellings one typo away, and then a few that are further off."""
    spots = [*range(len(lexical))][:60]
    typos = [_ZONE.sub("", lexical), _ZONE.sub("+01:00", lexical), lexical[:-1], lexical[1:]]
    typos += [
        lexical + lexical[-1:],
        lexical[:1] + lexical,
        f"{lexical}x",
        f"x{lexical}",
        f"{lexical}.5",
        f"-{lexical}",
    ]
    typos += [lexical[:at] + other + lexical[at + 1 :] for other in ("x", "9", "", "-") for at in spots]
    typos += [lexical.swapcase(), f"{lexical} ", f"{lexical}0000000", f"{lexical}\n{lexical}", "!", ""]
    return list(dict.fromkeys(typos))
