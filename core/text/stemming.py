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


def _pairs(listed: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+):(\w+)", listed))


_PLURALS = _pairs(
    "people:person children:child men:man women:woman feet:foot teeth:tooth mice:mouse criteria:criterion "
    "indices:index vertices:vertex matrices:matrix phalanges:phalanx foramina:foramen ganglia:ganglion"
)
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("ses", "sis"),
    ("ae", "a"),
    ("ei", "eus"),
)
PAST = _pairs(
    "wrote:write written:write made:make taught:teach took:take taken:take held:hold knew:know known:know led:lead "
    "built:build sold:sell bought:buy gave:give given:give ran:run won:win paid:pay sent:send lent:lend drew:draw "
    "drawn:draw sang:sing sung:sing spoke:speak spoken:speak grew:grow grown:grow kept:keep met:meet born:born"
)


@lru_cache(maxsize=1 << 17)
def singular(word: str) -> str:
    """A folded word without a regular English plural ending."""
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if len(word) > 3 else word


@lru_cache(maxsize=4096)
def singulars(word: str) -> list[str]:
    """Every word that this one may be the plural of, to look up among known words. `singular` gives one key instead.

    >>> singulars("leaves"), singulars("people")
    (['leave', 'leaf', 'leafe'], ['person'])
    """
    if word in _PLURALS:
        return [_PLURALS[word]]
    if len(word) < 4 or word.endswith("ss"):
        return []
    stems = [(word.removesuffix(plural) + one, plural) for plural, one in _ENDINGS if word.endswith(plural)]
    # Only a hiss or an o takes -es: planes are not plans.
    return [stem for stem, plural in stems if plural != "es" or stem.endswith(("s", "x", "z", "ch", "sh", "o"))]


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


def verb_stem(word: str) -> str:
    """One stem for all forms of an English verb. Unlike Snowball's, it keeps "organise" apart from "organ".

    >>> {verb_stem(word) for word in ("supply", "supplies", "supplied", "supplying")}, verb_stem("wrote")
    ({'suppli'}, 'writ')
    """
    word = re.sub(r"(?<=...)(?:ing|ed|(?<!s)s)$", "", PAST.get(word, word))
    return re.sub(r"(.)\1$", r"\1", re.sub(r"y$", "i", word.removesuffix("e")))


def doer_stem(noun: str) -> str | None:
    """The verb of which this noun names the doer: a manager manages."""
    return verb_stem(noun[:-2] + "e") if len(noun) > 4 and noun.endswith(("er", "or")) else None


def is_verb_form(word: str) -> bool:
    return word in PAST or (word.endswith(("s", "ed")) and not word.endswith(("ss", "us", "is", "eed")))
