"""The little English that reading a question takes: words, plurals and verb forms."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..text.stop_words import ARTICLES, BE, CONJUNCTIONS, HAVE, PREPOSITIONS, QUESTION_WORDS
from ..text.tokens import fold, split_case

Words = tuple[str, ...]


def _pairs(listed: str) -> dict[str, str]:
    return {pair.split(":")[0]: pair.split(":")[1] for pair in listed.split()}


FUNCTION_WORDS = ARTICLES | BE | HAVE | PREPOSITIONS | QUESTION_WORDS | CONJUNCTIONS | {"'s"}
_PLURALS = _pairs(
    "people:person children:child men:man women:woman feet:foot teeth:tooth mice:mouse criteria:criterion "
    "indices:index vertices:vertex matrices:matrix phalanges:phalanx foramina:foramen ganglia:ganglion"
)
_ENDINGS = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("ses", "sis"),
    ("ae", "a"),
    ("ei", "eus"),
]
PAST = _pairs(
    "wrote:write written:write made:make taught:teach took:take taken:take held:hold knew:know known:know led:lead "
    "built:build sold:sell bought:buy gave:give given:give ran:run won:win paid:pay sent:send lent:lend drew:draw "
    "drawn:draw sang:sing sung:sing spoke:speak spoken:speak grew:grow grown:grow kept:keep met:meet born:born"
)
# A symbol is a word, so that "> 5" and "C++" are never read as "5" and "C".
_TOKEN = re.compile(
    r"""(?P<address><[^<>\s]+:[^<>\s]*>|(?<![\w:])(?:[A-Za-z][\w.-]*)?:[^\s<>"]*?[\w/#](?=(?:['’]s)?[?!.,"'`]*(?:\s|$)))"""
    r"|(?P<owner>(?<=[\w>.])['’][sS]\b|(?<=s)['’](?=\s+\w))"
    r"|(?<!\w)-(?=\d)|(?:[^\W_]|[\u0300-\u036f]|(?<=\d)[.,](?=\d))+|!=|[<>=≠≤≥+#%$€£&¬~]"
)


class QuestionToken(NamedTuple):
    word: str
    written: str
    joined: str = " "  # what stood before it


def tokens(sentence: str) -> tuple[QuestionToken, ...]:
    """
    >>> [token.word for token in tokens("Is Zoë's ex:Cat > 1.5?")]
    ['is', 'zoe', "'s", 'ex:cat', '>', '1.5']
    """
    found, end = [], 0
    for match in _TOKEN.finditer(sentence):
        found.append(QuestionToken("'s" if match["owner"] else fold(match[0]), match[0], sentence[end : match.start()]))
        end = match.end()
    return tuple(found)


def written(span: tuple[QuestionToken, ...]) -> str:
    return "".join(token.joined * bool(place) + token.written for place, token in enumerate(span))


def words_of(name: str) -> Words:
    """The words of a name, which may be in camel case."""
    return tuple(token.word for token in tokens(split_case(name.replace(":", " "))))


def key(words: Words) -> str:
    """One key for "IceCream", "ice cream" and "ice-cream". Numbers stay apart: room 1 23 is not room 12 3."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


@lru_cache(maxsize=4096)
def singulars(word: str) -> list[str]:
    """What the word may be the plural of."""
    if word in _PLURALS:
        return [_PLURALS[word]]
    if len(word) < 4 or word.endswith("ss"):
        return []
    stems = [(word.removesuffix(plural) + one, plural) for plural, one in _ENDINGS if word.endswith(plural)]
    # Only a hiss or an o takes -es: planes are not plans.
    return [stem for stem, plural in stems if plural != "es" or stem.endswith(("s", "x", "z", "ch", "sh", "o"))]


def singular_phrases(words: Words) -> list[Words]:
    return [(*words[:at], one, *words[at + 1 :]) for at, word in enumerate(words) for one in singulars(word)]


def verb_stem(word: str) -> str:
    """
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
