"""Reduce words to the form in which they are compared: the singular, or the Snowball stem in any of its languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

import Stemmer

from .tokens import tokenise

_PLURAL = re.compile(r"(?<=[a-z]{2})ies$|(?:(?<=ss)|(?<=[sc]h)|(?<=x))es$|(?<=[a-z]{2}[^sui])s$")
_BRITISH = re.compile(
    r"(?<=.{3}[iy])s(?=e[dr]?$|ing$|ation)|(?<=.{3}o)u(?=r)|(?<=[^ao][tb])re$|(?<=og)ue$|[ao](?=e[^r].{2})|^grey"
)
_AMERICAN = {"s": "z", "re": "er", "grey": "gray"}


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    """A folded word without a regular English plural ending."""
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if len(word) > 3 else word


def singular_words(text: str) -> tuple[str, ...]:
    """The words of a text without case, accents or an English plural.

    >>> singular_words("Société Générale's companies")
    ('societe', 'generale', 'company')
    """
    return tuple(map(singular, tokenise(text)))


def american(word: str) -> str:
    """A folded word in its American spelling.

    >>> american("oesophagus"), american("colour")
    ('esophagus', 'color')
    """
    return _BRITISH.sub(lambda found: _AMERICAN.get(found[0], ""), word) if len(word) > 3 else word


def stem_words(words: Sequence[str], language: str = "en") -> list[str]:
    """The Snowball stem of each word. In a language that has no stemmer, the words stay as they are.

    >>> stem_words(["connected", "connection"]), stem_words(["häuser"], "de-AT")
    (['connect', 'connect'], ['haus'])
    """
    try:
        # A stemmer is not safe to share between threads, and costs little to make.
        return Stemmer.Stemmer(language.partition("-")[0].lower(), 0).stemWords(words)
    except KeyError:
        return list(words)
