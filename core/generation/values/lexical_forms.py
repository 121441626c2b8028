"""Turn a lexical form into a term that fits a spec, by trying other spellings, lengths and language tags."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from decimal import Decimal
from html import escape

from pyoxigraph import NamedNode

from ...rdf.literals import INTEGER_LIMITS, compare, language_matches, parse
from ...rdf.terms import Term, datatype, iri, is_iri, literal, text
from ...rdf.vocabulary import OWL, RDF, XSD
from .datatype_choice import DURATIONS, FRACTIONAL, MOMENTS, Target
from .fitting import admits
from .phrases import property_name, slug
from .value_spec import ValueSpec

NAMES = {XSD[name] for name in "Name NCName NMTOKEN NMTOKENS ID IDREF IDREFS ENTITY ENTITIES QName NOTATION".split()}  # noqa: SIM905
MARKUP = {RDF.HTML, RDF.XMLLiteral, RDF.JSON}
_CLOCKS = {XSD.dateTime, XSD.dateTimeStamp, XSD.time}
# rdflib has no value for these, so pySHACL can only see that one is the very same as a bound.
_UNORDERED = {*MOMENTS, OWL.rational} - {XSD.dateTime, XSD.date, XSD.time}
_NUMERAL = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_BEYOND_PYTHON = re.compile(r"^(?:-[0-9]|0000|[0-9]{5})|(?:^|T)24:")
_PARAGRAPH = re.compile(r"(<p>)?(?:[^<>&]|&(?:amp|lt|gt);)*(?(1)</p>)")
_FILLER = " with further details as recorded in the accompanying documentation"


def fit(lexical: str, spec: ValueSpec, target: Target, tag: str = "en") -> Term | None:
    """The first spelling of a lexical form that the spec admits. `tag` is the language that it is in."""
    admitted = filter(None, (exactly(spelling, spec, target, tag) for spelling in _spellings(lexical, spec, target)))
    first = next(admitted, None)
    if first and target.like in _CLOCKS and doubtful(spec, first):
        return next((term for term in admitted if not doubtful(spec, term)), first)
    return first


def exactly(lexical: str, spec: ValueSpec, target: Target, tag: str = "en") -> Term | None:
    if target.datatype is None:
        term = iri(lexical)
    elif target.datatype == RDF.langString:
        if spec.languages and not any(language_matches(tag, wanted) for wanted in spec.languages):
            # A regional variety of the text's own language is nearer than another language.
            tag = next((wanted for wanted in spec.languages if language_matches(wanted, tag)), spec.languages[0])
        term = literal(lexical, language=tag)
    elif target.datatype == RDF.PlainLiteral and not spec.patterns and spec.max_length is None:
        term = literal(f"{lexical}@{tag}", target.datatype)
    else:
        term = literal(lexical, target.datatype)
    return term if admits(spec, term) and _readable(lexical, target) else None


def _readable(lexical: str, target: Target) -> bool:
    """Whether other programs can read a form that the spec's constraints do not rule out."""
    if target.datatype is None:
        return is_address(lexical)
    if target.datatype in MOMENTS:
        return not _BEYOND_PYTHON.search(lexical)
    if target.datatype in (RDF.XMLLiteral, RDF.HTML):
        return bool(_PARAGRAPH.fullmatch(lexical))
    if target.like != target.datatype and target.like != XSD.string and target.like in XSD:
        return target.like == XSD.anyURI or parse(literal(lexical, target.like)) is not None
    return True


def is_address(lexical: str) -> bool:
    try:
        NamedNode(lexical)
    except ValueError:
        return False
    return not re.fullmatch(r"[^:]+:/*|https?:(?!//[^/]).*", lexical)


def doubtful(spec: ValueSpec, term: Term) -> bool:
    """Whether a term that meets the spec should be a last resort: pySHACL would misjudge it, or it is a poor URI."""
    if is_iri(term):
        return False
    kind = datatype(term)
    if kind == XSD.anyURI:
        return not is_address(text(term))
    for bound in (spec.low, spec.high):
        if bound is None or bound.value == term:
            continue
        ours, theirs, order = parse(term), parse(bound.value), compare(term, bound.value)
        if not ours or not theirs or _UNORDERED & {kind, datatype(bound.value)}:
            return True
        if ours.space == "number":
            # pySHACL compares a double with a decimal exactly, where SPARQL rounds the decimal first.
            seen = (ours.point > theirs.point) - (ours.point < theirs.point)
        elif kind != datatype(bound.value) or (kind in _CLOCKS and (ours.zone is None) != (theirs.zone is None)):
            return True
        elif kind in DURATIONS and order and (ours.point[0] or theirs.point[0]):
            seen = 1 if text(term) > text(bound.value) else -1  # It compares durations with months as text.
        else:
            seen = order
        if seen != order:
            return True
    return False


def _spellings(lexical: str, spec: ValueSpec, target: Target) -> Iterator[str]:
    like = target.like
    if like in MARKUP:
        yield from _marked_up(lexical, spec, like)
    elif like in NAMES:
        yield lexical
        name = slug(lexical)
        yield from _resized(name if name[:1].isalpha() else f"n{name}", spec, "-x")
    elif like == XSD.base64Binary:
        yield b64encode(lexical.encode()).decode()
    elif like == XSD.string:
        yield from _resized(lexical, spec, _FILLER)
        if spec.patterns:
            joined = slug(lexical).replace("-", "")
            for recased in (lexical.lower(), lexical.upper(), slug(lexical), joined, joined.upper()):
                yield from _resized(recased, spec, "x")
    else:
        yield lexical
        yield from _other_forms(lexical, spec, like)


def _other_forms(lexical: str, spec: ValueSpec, like: Term) -> Iterator[str]:
    if like in _CLOCKS:
        bare = lexical.removesuffix("Z")
        yield from (bare + end for end in ("", "Z", "+00:00", ".000Z", ".000", "+01:00"))
    elif like in MOMENTS and (spec.patterns or spec.min_length):
        yield from (lexical + "Z", lexical + "+00:00")
    elif like in FRACTIONAL and _NUMERAL.fullmatch(lexical) and (spec.patterns or spec.max_length or spec.min_length):
        yield from (f"{Decimal(lexical):.{places}f}" for places in (1, 2, 3, 0, 4, 6))
        yield from (f"+{lexical}", lexical.ljust(spec.min_length, "0") if "." in lexical else lexical)
    elif like in INTEGER_LIMITS and spec.patterns:
        yield f"+{lexical}"
    elif like == XSD.hexBinary:
        yield lexical.upper()
    elif like == XSD.anyURI:
        if spec.patterns:
            yield re.sub("^https?", lambda scheme: "http" if scheme[0] == "https" else "https", lexical)
        if len(lexical) < spec.min_length:
            yield f"{lexical}/".ljust(spec.min_length, "0")


def _resized(lexical: str, spec: ValueSpec, filler: str) -> Iterator[str]:
    if len(lexical) < spec.min_length:
        # Only a phrase can go on in words; a code or a name is left for another to replace.
        if " " in lexical or " " not in filler:
            longer = lexical.removesuffix(".") + filler * (spec.min_length // len(filler) + 1)
            end = longer.find(" ", spec.min_length)
            yield longer[:end] if end > 0 else longer
            yield longer[: spec.min_length - 1] + "x"
    elif spec.max_length is not None and len(lexical) > spec.max_length:
        start = lexical[: spec.max_length + 1]
        if ". " in start:
            yield start[: start.rindex(". ") + 1]
        if " " in start:
            yield re.sub(
                r"(?:[ ,:;]+(?:of|for|in|the|an?|and|is|by|to|on|at|with))*[ ,:;]*$", "", start.rpartition(" ")[0]
            )
    else:
        yield lexical


def _marked_up(lexical: str, spec: ValueSpec, like: Term) -> Iterator[str]:
    if like == RDF.JSON:
        yield json.dumps({slug(property_name(spec)) or "value": lexical}, ensure_ascii=False, separators=(",", ":"))
        yield json.dumps(lexical, ensure_ascii=False)
    else:
        yield f"<p>{escape(lexical, quote=False)}</p>"
        yield escape(lexical, quote=False)
