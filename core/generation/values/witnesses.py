"""Values that meet a spec: natural ones first, then whatever its constraints allow."""

import random
import string
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice

from ...rdf.literals import value_of
from ...rdf.terms import Term, is_literal, text
from ...rdf.vocabulary import RDF, XSD
from . import scales
from .datatype_choice import GEOMETRIES, NUMBERS, ORDERED, Target, targets
from .lexical_forms import doubtful, exactly, fit
from .natural_values import proposals
from .phrases import slug
from .regexes import sample
from .templates import Facts
from .value_spec import ValueSpec

_MOST = 48
_NATURAL = 8
_SAMPLES = 160


def witnesses(spec: ValueSpec, rng: random.Random) -> Iterator[Term]:
    """A few dozen distinct terms at most, each of which meets the spec."""
    return islice(_distinct(spec, rng), _MOST)


def _distinct(spec: ValueSpec, rng: random.Random) -> Iterator[Term]:
    if spec.max_length is not None and spec.max_length < spec.min_length:
        return
    seen, last_resorts = set(), []
    for target in targets(spec):
        for term in filter(None, _candidates(spec, target, rng)):
            if (value := value_of(term)) in seen:
                continue
            seen.add(value)
            if doubtful(spec, term):
                last_resorts.append(term)
            else:
                yield term
    if len(seen) - len(last_resorts) < 2:
        yield from last_resorts


def _candidates(spec: ValueSpec, target: Target, rng: random.Random) -> Iterator[Term | None]:
    like = target.like
    natural = proposals(spec, target, Facts(rng))
    yield from islice(filter(None, (fit(lexical, spec, target) for lexical, _ in natural)), _NATURAL)
    # The bounds' own spellings, as the only ones that pySHACL can compare for some datatypes.
    ends = [text(bound.value) for bound in (spec.low, spec.high) if bound and is_literal(bound.value)]
    if like in ORDERED:
        yield from (fit(scales.spell(point, like), spec, target) for point in _points(spec, like, rng))
    elif like == XSD.boolean:
        yield from (exactly(lexical, spec, target) for lexical in ("true", "false", "1", "0"))
    elif ends:
        yield from (exactly(lexical, spec, target) for lexical in _between(spec, ends, rng))
    yield from (exactly(lexical, spec, target) for lexical in ends)
    if spec.patterns:
        yield from (exactly(lexical, spec, target) for lexical in _matches(spec, target, rng))
    if like not in GEOMETRIES:
        yield from (exactly(lexical, spec, target) for lexical in _sized(spec, like, rng))


def _points(spec: ValueSpec, like: Term, rng: random.Random) -> Iterator[scales.Point]:
    window = scales.window(spec, like)
    if window.is_empty():
        return
    near = window.nearest(scales.everyday(like))
    whole = (near[0] if window.low is None else window.low, near[1] if window.high is None else window.high)
    step = scales.steps(like, whole)[0]
    spans = [whole] if whole[1] - whole[0] <= _MOST * step else [near, whole]
    if like in NUMBERS and (spec.min_length > 1 or spec.max_length or spec.patterns):
        sizes = {max(1, spec.min_length), max(1, spec.min_length - 2), 1, 3, 4, 5, 6}
        powers = [(10 ** (size - 1) - (size == 1), 10**size - 1) for size in sorted(sizes) if size < 300]
        signed = [*powers, *((-high, -low) for low, high in powers)]
        spans += [window.nearest(span) for span in signed if not window.narrowed(*span).is_empty()]
    for span in spans:
        yield from scales.draw(span, scales.steps(like, span), rng, _MOST + 1)
    yield from whole


def _between(spec: ValueSpec, ends: list[str], rng: random.Random) -> Iterator[str]:
    """Strings near the bounds: an extension of a string is above it, and a prefix below."""
    for _ in range(_MOST):
        end = rng.choice(ends)
        stem = end if spec.low and end == ends[0] else end[: rng.randint(0, max(0, len(end) - 1))]
        size = max(rng.randint(1, 4), spec.min_length - len(stem))
        yield (stem + "".join(rng.choices(rng.choice((string.ascii_lowercase, string.digits)), k=size)))[
            : spec.max_length
        ]


def _matches(spec: ValueSpec, target: Target, rng: random.Random) -> Iterator[str]:
    """Strings built around samples of the patterns, which are searches and so leave room at their open ends."""
    tails = [lexical for lexical, _ in islice(proposals(spec, target, Facts(rng)), 4)] or ["example"]
    for turn in range(_SAMPLES):
        # Lengths come into play on every other turn, and odd characters once readable ones have had their chance.
        length = _length(spec, rng) if turn % 2 and (spec.min_length or spec.max_length is not None) else None
        daring = turn >= _SAMPLES // 2
        patterns = sorted(spec.patterns, key=lambda p: (p[0].endswith("$") - p[0].startswith("^"), rng.random()))
        parts = [sample(pattern, rng, daring=daring, length=length) for pattern in patterns]
        if len(parts) > 1 and turn % 4 >= 2:
            chosen = rng.randrange(len(parts))
            # One sample may suit all the patterns, alone or laid over the start or end of another.
            short, long = sorted((parts[chosen], parts[chosen - 1]), key=len)
            parts = [rng.choice((parts[chosen], short + long[len(short) :], long[: len(long) - len(short)] + short))]
        core = "".join(parts)
        yield from _completed(core, rng.choice(tails), spec, target, rng)
        if (missing := spec.min_length - len(core)) > 0:
            padding = "".join(rng.choices(rng.choice((string.ascii_lowercase, string.digits, "ABCDEF")), k=missing))
            yield from (core + padding, padding + core, parts[0] + padding + "".join(parts[1:]))


def _completed(core: str, natural: str, spec: ValueSpec, target: Target, rng: random.Random) -> Iterator[str]:
    number = rng.randint(100_000, 999_999) if spec.unique else rng.randint(10, 999)
    word = f"{slug(spec.name).rpartition('-')[2] or 'item'}-{number}"
    if target.like in ORDERED:
        options = [core, core + natural[len(core) :], natural[: -len(core)] + core]
    elif core.endswith("//"):
        options = [f"{core}example.org/{word}"]
    elif core == "mailto:":
        options = [f"{core}{word}@example.org"]
    elif core.endswith(("/", "#", ":", "-", "_", "=")):
        options = [core + word, core]
    elif target.like == XSD.anyURI:
        options = (
            [core, f"{core}/{word}"]
            if ":" in core
            else [f"https://example.org/{word}{core}", f"https://example.org/{core}", core]
        )
    else:
        options = [f"{core}{number}", core] if spec.unique else [core, f"{core}{number}", f"{word}{core}"]
    # The first that fits is enough: the rest would be the same value with something stuck on.
    yield from islice((option for option in options if exactly(option, spec, target)), 1)


def _length(spec: ValueSpec, rng: random.Random) -> int:
    longest = max(spec.min_length + 4, 10)
    if spec.max_length is not None:
        longest = min(longest, spec.max_length)
    return rng.choice((longest, rng.randint(spec.min_length, longest)))


def _sized(spec: ValueSpec, like: Term, rng: random.Random) -> Iterator[str]:
    """Codes of the right length, for when nothing natural has it."""
    for _ in range(_MOST):
        size = _length(spec, rng)
        digits = "".join(rng.choices(string.digits, k=size))
        if like in NUMBERS:
            yield str(rng.randint(0, 9)).zfill(size)
        elif like == XSD.hexBinary:
            yield rng.randbytes(size // 2).hex()
        elif like == XSD.base64Binary:
            yield b64encode(rng.randbytes(size // 4 * 3)).decode()
        elif like == XSD.anyURI:
            start = next(
                (start for start in ("https://example.org/", "urn:example:", "urn:") if len(start) < size), "x:"
            )
            yield (start + digits)[:size]
        elif like == XSD.language:
            yield (rng.choice(("en", "de", "fr", "nl", "es")) + "-x" + f"-{digits[:4].ljust(4, '0')}" * size)[:size]
        elif like == RDF.JSON:
            yield digits.replace("0", "1") or "1"
        elif like not in ORDERED and like != XSD.boolean:
            yield ("".join(rng.choices(string.ascii_uppercase, k=2)) + digits)[:size]
