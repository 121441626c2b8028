"""Split a question into tokens that keep IRIs, operators and the way that each was written."""

import re
from typing import NamedTuple

from ..text.stemming import singulars
from ..text.stop_words import ARTICLES, BE, CONJUNCTIONS, HAVE, PREPOSITIONS, QUESTION_WORDS
from ..text.tokens import fold, split_case

Words = tuple[str, ...]


FUNCTION_WORDS = ARTICLES | BE | HAVE | PREPOSITIONS | QUESTION_WORDS | CONJUNCTIONS | {"'s"}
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
    """The tokens of a question. Unlike `text.tokens.tokenise`, it keeps all that could change the answer.

    >>> [token.word for token in tokens("Is Zoë's ex:Cat > 1.5?")]
    ['is', 'zoe', "'s", 'ex:cat', '>', '1.5']
    """
    found, end = [], 0
    for match in _TOKEN.finditer(sentence):
        found.append(QuestionToken("'s" if match["owner"] else fold(match[0]), match[0], sentence[end : match.start()]))
        end = match.end()
    return tuple(found)


def written(span: tuple[QuestionToken, ...]) -> str:
    return "".join(token.joined + token.written if place else token.written for place, token in enumerate(span))


def words_of(name: str) -> Words:
    """The words of a name, which may be in camel case."""
    return tuple(token.word for token in tokens(split_case(name.replace(":", " "))))


def key(words: Words) -> str:
    """One key for "IceCream", "ice cream" and "ice-cream". Numbers stay apart: room 1 23 is not room 12 3."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def singular_phrases(words: Words) -> list[Words]:
    return [(*words[:at], one, *words[at + 1 :]) for at, word in enumerate(words) for one in singulars(word)]
