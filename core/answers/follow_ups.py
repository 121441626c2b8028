"""Recognise questions that refer to the turn before."""

import re
from collections.abc import Sequence

from ..text.stop_words import word_set
from .question_words import FUNCTION_WORDS

PRONOUNS = word_set("it he she him her this that")
POSSESSIVES = word_set("its his her")
_POINTERS = (PRONOUNS - {"that"}) | POSSESSIVES
_POINTERS |= word_set(
    "they them their theirs these those hers itself himself herself themselves former latter same else other others "
    "another ones also too instead again previous earlier aforementioned rest remaining then"
)
_OPENERS = re.compile(
    r"(?:and|but|or|so|now|only|just|not|no|yes|ok|okay|with|without|except|(?:what|how) about|what if)\b"
)
_EMPTY = FUNCTION_WORDS | word_set(
    "many much more one all any some first second third last next list show give tell me us name count please there "
    "exactly really sure you go on continue explain elaborate examples example details detail total so come"
)
_THE_GRAPH = re.compile(r"\bthis (?:ontology|graph|knowledge graph|vocabulary|file|dataset|thesaurus|schema)\b")
_POINTING = re.compile(
    r"(?:^|\b(?:is|are|was|does|did|do|of|in|for|about|to|by|with|has|have|from|on|at) )that\b|\bthat(?: one| 's|$)"
    r"|\b(?:which|the|each|first|second|third|last|next) one\b|(?<!are )(?<!is )(?<!were )\bthere$"
    # A choice among things that go unnamed: "Which is cheaper?", "Who is the oldest?", "In Paris?".
    r"|^(?:which|how many) (?:is|are|was|were|has|have|do|does|can)\b|\bthe (?:first|second|third|last|above|\w+est)$"
    r"|\bthe (?:most|least) \w+$|^(?:in|at|on|for|by|from|to|of) (?!which|what|whom|how)|^(?:sort|order|filter) by\b"
)


def refers_back(words: Sequence[str]) -> bool:
    """Whether the words point to something said before, or name nothing at all."""
    said = _THE_GRAPH.sub("graph", " ".join(words))
    if _OPENERS.match(said) or _POINTING.search(said):
        return True
    return not _POINTERS.isdisjoint(said.split()) or _EMPTY.issuperset(words)
