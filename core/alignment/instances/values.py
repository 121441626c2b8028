"""The values of individuals in a form that two datasets share, and how far two of them agree."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from ...rdf.terms import Term, is_iri, text
from ...text.tokens import compact, fold, tokenise

Form = Literal["text", "code", "iri", "number", "date"]


class Agreement(IntEnum):
    UNIQUE = 0  # the same value, which no other individual has
    RARE = 1
    COMMON = 2
    NEAR = 3  # as after a typing error
    SIMILAR = 4
    PARTIAL = 5
    SLIGHT = 6
    DIFFERENT = 7


class Value(NamedTuple):
    form: Form
    key: str  # equal for the same value
    tokens: tuple[str, ...]
    shown: str


_ISO_DATE = re.compile(r"(-?\d{4}-\d\d(?:-\d\d)?)(?:[T ]\d\d:\d\d\S*|Z|[+-]\d\d:\d\d)?")
_OTHER_DATE = re.compile(r"(?:\d\d?[./-]){2}(\d{4})|(?:\d\d? )?[^\W\d]{3,9}\.? (?:\d\d?, )?(1\d{3}|20\d\d)")
_NUMBER = re.compile(r"[+-]?(?:\d{1,5}|\d*\.\d+|\d+(?:\.\d*)?[eE][+-]?\d+)")
_ADDRESS = re.compile(
    r"(?:https?://(?:www\.)?|mailto:|tel:|urn:isbn:|doi:)(?:(?:dx\.)?doi\.org/|orcid\.org/)?(\S+)", re.I
)
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_DIGIT = re.compile(r"\d")
_MIXED = re.compile(r"[^\W\d]\d")
_MISSING = {"", "na", "nan", "null", "none", "unknown", "tbd", "notavailable"}
_SHORTEST_CODE, _MOST_TOKENS = 5, 60
_LEVELS = ((0.85, Agreement.NEAR), (0.65, Agreement.SIMILAR), (0.45, Agreement.PARTIAL), (0.25, Agreement.SLIGHT))


def value_of(term: Term) -> Value | None:
    """A literal or an IRI as a value, whatever its datatype. A placeholder such as "n/a" is none."""
    written = " ".join(text(term).split())
    if (address := _ADDRESS.fullmatch(written)) or is_iri(term) or _EMAIL.fullmatch(written):
        key = (address[1] if address else written).rstrip("/")
        key = key.casefold() if "@" in key else compact(key) if re.fullmatch(r"[\d+()Xx-]+", key) else key
        return Value("iri" if is_iri(term) else "code", key, (key,), written)
    if date := _ISO_DATE.fullmatch(written):
        return Value("date", date[1], (date[1],), written)
    if date := _OTHER_DATE.fullmatch(written):
        return Value("date", f"{date[1] or date[2]} {compact(written)}", (compact(written),), written)
    if _NUMBER.fullmatch(written):
        return Value("number", f"{float(written):.12g}", (), written)
    key = compact(fold(written))
    digits = len(_DIGIT.findall(key))
    if len(key) >= _SHORTEST_CODE and digits and (" " not in written or 4 * digits > 3 * len(key)):
        return Value("code", key, (key,), written)
    return text_value(written)


def text_value(written: str) -> Value | None:
    """The order of the words does not count, as in "Stone, Ada". A model number is one token however it is spelt."""
    words = ([compact(fold(word))] if _DIGIT.search(word) else tokenise(word) for word in re.split(r"[\s/]", written))
    tokens = tuple(dict.fromkeys(token for found in words for token in found if token))[:_MOST_TOKENS]
    return None if "".join(tokens) in _MISSING else Value("text", " ".join(sorted(tokens)), tokens, written)


def codes_in(name: Value) -> list[Value]:
    """The tokens that mix letters and digits, as a model number does, where the name has other words too."""
    mixed = (token for token in name.tokens if len(token) >= _SHORTEST_CODE and _MIXED.search(token))
    return [Value("code", token, (token,), token) for token in mixed] if name.tokens[1:] else []


class TokenWeights(dict[str, float]):
    """Inverse document frequencies, smoothed so that in a few texts all words weigh about the same."""

    def __init__(self, values: Iterable[Value]) -> None:
        texts = [value.tokens for value in values]
        counts = Counter(token for tokens in texts for token in tokens)
        super().__init__({token: math.log(1 + (len(texts) + 20) / count) for token, count in counts.items()})


def unequal_agreement(one: Value, other: Value, weights: Mapping[str, float]) -> Agreement:
    """The agreement of two values whose keys differ."""
    forms = {one.form, other.form}
    if "date" in forms:
        return _dates(one, other) if one.form == "date" else _dates(other, one)
    if forms == {"number"}:
        is_close = not is_time(one) and math.isclose(float(one.key), float(other.key), rel_tol=0.1)
        return Agreement.PARTIAL if is_close else Agreement.DIFFERENT
    if forms <= {"code", "iri"}:
        if one.key.startswith(other.key) or other.key.startswith(one.key):
            return Agreement.SIMILAR
        return Agreement.PARTIAL if OSA.distance(one.key, other.key, score_cutoff=1) <= 1 else Agreement.DIFFERENT
    if "".join(one.tokens) == "".join(other.tokens):
        return Agreement.NEAR
    return level_of(similarity(one.tokens, other.tokens, weights))


def level_of(likeness: float) -> Agreement:
    return next((level for least, level in _LEVELS if likeness >= least), Agreement.DIFFERENT)


def is_time(value: Value) -> bool:
    """Whether a value is a date, or a number that may be a year."""
    return value.form == "date" or (
        value.form == "number" and len(value.key) == 4 and "1000" <= value.key <= "2100" and value.key.isdigit()
    )


def _dates(date: Value, other: Value) -> Agreement:
    """Dates of different precision or notation agree as far as both can be read."""
    if other.form == "code" and date.key.replace("-", "") == other.key:
        return Agreement.RARE
    if " " in date.key + other.key and not (" " in date.key and " " in other.key):
        return Agreement.COMMON if date.key[:4] == other.key[:4] else Agreement.DIFFERENT
    if len(other.key) >= 4 and (date.key.startswith(other.key) or other.key.startswith(date.key)):
        return Agreement.COMMON
    return Agreement.SLIGHT if date.key[:4] == other.key[:4] else Agreement.DIFFERENT


def similarity(one: Iterable[str], other: Iterable[str], weights: Mapping[str, float]) -> float:
    """The weighted share of tokens that two texts have in common, with part credit for typing errors and initials."""
    first, second = dict.fromkeys(one), dict.fromkeys(other)
    shared = sum(weights[token] for token in first if token in second)
    left, right = [t for t in first if t not in second], [t for t in second if t not in first]
    sizes = [shared + sum(weights[token] for token in rest) for rest in (left, right)]
    if len(left) * len(right) <= 36:
        for token in left:
            credit, partner = max(((_credit(token, candidate), candidate) for candidate in right), default=(0, ""))
            if credit:
                shared += credit * (weights[token] + weights[partner]) / 2
                right.remove(partner)
    return shared / math.sqrt(sizes[0] * sizes[1]) if shared else 0.0


def _credit(one: str, other: str) -> float:
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if short.isdigit():
        return 0.0
    if long.startswith(short):
        return 0.8 if len(short) > 3 else 0.5
    is_typo = len(short) > 3 and OSA.distance(short, long, score_cutoff=1) <= 1
    return 0.0 if not is_typo else 0.8 if short.isalpha() else 0.3
