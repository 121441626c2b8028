"""Names of properties and classes, reduced to phrases that end in their head noun.

>>> head_last("P3 has date of birth"), head_last("number of pages"), head_last("length in metres")
('birth date', 'pages count', 'length')
"""

import re
import unicodedata
from functools import lru_cache

from ...rdf.terms import split_words, words
from .wants import Want

# Numbering as in "E21 person", but not a chemical formula.
_CODES = re.compile(r"^(?:(?!(?:O2|O3|H2|N2) )[A-Za-z]\d{1,3}[a-z]? )+(?=\D)")
_HAS = re.compile(r"^(?:has|had|have) (?:an? |the )?")
_COUNT = re.compile(r"(.*?)\b(?:number of|num|nr of|no of|count of) (.+)")
_OF = re.compile(
    r"(.+?) (?:of|for) (?:the |an? )?(?!.+ (?:information|description|date|url|id|name|code)$)(\S+(?: \S+){0,2})"
)
_IN_UNIT = re.compile(r"(?<=\w) in (?:square |cubic |degrees )?(?:\w+s|\w{1,3}|percent|feet|euro|kelvin)(?: per \w+)?$")
_SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name as words, without its numbering and its remarks in brackets."""
    return _CODES.sub("", split_words(re.sub(r"\(.*?\)", " ", name)) or split_words(name))


def noun(name: str) -> str:
    """A property's name as the thing that it gives."""
    return _HAS.sub("", plain(name))


@lru_cache(maxsize=1 << 14)
def head_last(name: str) -> str:
    phrase = _IN_UNIT.sub("", noun(name).lower())
    if found := _COUNT.fullmatch(phrase):
        return f"{found[1]}{found[2]} count"
    if not phrase.startswith("is ") and (found := _OF.fullmatch(phrase)):
        return f"{found[2]} {found[1]}"
    return phrase


def property_name(want: Want) -> str:
    return noun(want.name or words(want.predicate)) or "value"


def ending(alternatives: str) -> re.Pattern[str]:
    """Matches a phrase whose last words are one of the alternatives, perhaps plural or numbered."""
    return re.compile(rf"\b(?:{alternatives})s?(?: ?\d)?$")


def capital(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def title(phrase: str) -> str:
    return capital(" ".join(word if word in _SMALL_WORDS else capital(word) for word in phrase.split()))


def slug(phrase: str) -> str:
    """Lower-case ASCII words joined by hyphens; empty for a script that has no such form."""
    letters = unicodedata.normalize("NFKD", phrase.casefold()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", letters.replace("'", "")))


def with_article(phrase: str) -> str:
    first = phrase.split()[0]
    spelt_out = first.isupper() and len(first) <= 4
    vowel = (
        first[0] in "AEFHILMNORSX"
        if spelt_out
        else re.match(r"(?!uni[^dnm]|us[aeu]|ut[ie]|eu|one\b)[aeiou]|hour", first.lower())
    )
    return f"{'an' if vowel else 'a'} {phrase}"


def initials(phrase: str) -> str:
    """A prefix for codes: "PG" for a parking garage, "INV" for an invoice."""
    parts = [part for part in slug(phrase).upper().split("-") if part.isalpha() and part.lower() not in _SMALL_WORDS]
    return "".join(part[0] for part in parts[:4]) if len(parts) > 1 else "".join(parts)[:3] or "ID"
