"""Names of properties and classes, reduced to phrases that end in their head noun.

>>> head_last("P3 has date of birth"), head_last("number of pages"), head_last("length in metres")
('birth date', 'pages count', 'length')
"""

import re
import unicodedata
from functools import lru_cache

from ...rdf.terms import words
from ...text.english import UNCAPITALISED
from ...text.tokens import runs, split_identifier
from .value_spec import ValueSpec

# Numbering as in "E21 person", but not a chemical formula.
_CODES = re.compile(r"^(?:(?!(?:O2|O3|H2|N2) )[A-Za-z]\d{1,3}[a-z]? )+(?=\D)")
_HAS = re.compile(r"^(?:has|had|have) (?:an? |the )?")
_COUNT = re.compile(r"(.*?)\b(?:number of|num|nr of|no of|count of) (.+)")
_OF = re.compile(
    r"(.+?) (?:of|for) (?:the |an? )?(?!.+ (?:information|description|date|url|id|name|code)$)(\S+(?: \S+){0,2})"
)
_IN_UNIT = re.compile(r"(?<=\w) in (?:square |cubic |degrees )?(?:\w+s|\w{1,3}|percent|feet|euro|kelvin)(?: per \w+)?$")


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A name as words, without its numbering and its remarks in brackets."""
    return _CODES.sub("", split_identifier(re.sub(r"\(.*?\)", " ", name)) or split_identifier(name))


@lru_cache(maxsize=1 << 14)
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


def property_name(spec: ValueSpec) -> str:
    return noun(spec.name or words(spec.predicate)) or "value"


def ending(alternatives: str) -> re.Pattern[str]:
    """Matches a phrase whose last words are one of the alternatives, perhaps plural or numbered."""
    return re.compile(rf"\b(?:{alternatives})s?(?: ?\d)?$")


def slug(phrase: str, *, any_script: bool = False) -> str:
    """Lower-case words without accents, joined by hyphens. Letters outside ASCII are kept only with `any_script`.

    >>> slug("Café Ж 2"), slug("Café Ж 2", any_script=True)
    ('cafe-2', 'cafe-ж-2')
    """
    if any_script:
        letters = "".join(unicodedata.normalize("NFKD", c)[0] if c < "\u0250" else c for c in phrase.lower())
    else:
        letters = unicodedata.normalize("NFKD", phrase.casefold()).encode("ascii", "ignore").decode().replace("'", "")
    return "-".join(runs(letters))


def initials(phrase: str) -> str:
    """A prefix for codes: "PG" for a parking garage, "INV" for an invoice."""
    parts = [part for part in slug(phrase).upper().split("-") if part.isalpha() and part.lower() not in UNCAPITALISED]
    return "".join(part[0] for part in parts[:4]) if len(parts) > 1 else "".join(parts)[:3] or "ID"
