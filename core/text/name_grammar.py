"""How languages other than English build the names of things: their joining words, word order and compounds."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .stop_words import ARTICLES, AUXILIARIES, CONJUNCTIONS, NAME_PREPOSITIONS, word_set
from .tokens import tokenise


class Grammar(NamedTuple):
    """All words are folded."""

    prepositions: frozenset[str] = frozenset()
    # Prepositions, articles, conjunctions and the forms of "be" and "have".
    function_words: frozenset[str] = frozenset()
    # Whether the noun comes before its modifiers, as in "pierre taillée".
    head_first: bool = False
    # The letters that may stand between the parts of a compound.
    links: tuple[str, ...] = ()


def _grammar(prepositions: str, others: str, *, head_first: bool = False, links: str = "") -> Grammar:
    return Grammar(word_set(prepositions), word_set(f"{prepositions} {others}"), head_first, tuple(links.split()))


ENGLISH = Grammar(NAME_PREPOSITIONS, ARTICLES | AUXILIARIES | NAME_PREPOSITIONS | CONJUNCTIONS | {"s"})
_NORWEGIAN = _grammar("av for fra i med pa til", "den det eller en er et har og", links="s e")
_GRAMMARS = {
    "en": ENGLISH,
    "de": _grammar(
        "am an auf aus bei der des fur im in mit vom von zu zum zur",
        "das dem den die ein eine einer eines hat ist oder und wird wurde",
        links="s es n en e er",
    ),
    "nl": _grammar("aan bij door in met op uit van voor", "de een en heeft het is of wordt", links="s en e"),
    "sv": _grammar("av for fran i med pa till", "ar den det eller en ett har och", links="s e"),
    "da": _grammar("af for fra i med pa til", "den det eller en er et har og", links="s e"),
    "no": _NORWEGIAN,
    "nb": _NORWEGIAN,
    "fr": _grammar("a au aux d dans de des du en par pour sur", "est et l la le les ou un une", head_first=True),
    "es": _grammar("a al con de del en para por", "el es la las los o tiene un una y", head_first=True),
    "it": _grammar(
        "a al alla con d da degli dei del dell della delle di in per",
        "e gli ha i il l la le lo o un una",
        head_first=True,
    ),
    "pt": _grammar("ao com da das de do dos em na no para por", "a as e o os ou tem um uma", head_first=True),
    "ru": _grammar("в для из к на о по с", "и или"),
    "cs": _grammar("do k na o pro s v z", "a je ma nebo"),
    "pl": _grammar("dla do na o w z", "i jest lub ma"),
}


def grammar_of(language: str | None) -> Grammar:
    """A name with no language is read as English. A language that is not listed has no joining words."""
    return _GRAMMARS.get(language or "en", Grammar())


def guess_language(names: Sequence[str]) -> str | None:
    """The language whose joining words are in the most names, if it is not English and one name in twenty has one.

    >>> guess_language(["comité de programme", "actes du colloque", "auteur"]), guess_language(["Tour de France"])
    ('fr', None)
    """
    inner = [set(tokenise(name)[1:-1]) for name in names]
    counts = Counter(
        language
        for words in inner
        for language, grammar in _GRAMMARS.items()
        if any(len(word) > 1 for word in words & grammar.function_words)
    )
    language, count = max(counts.items(), key=lambda item: (item[1], item[0] == "en", item[0]), default=("en", 0))
    return language if language != "en" and count > 1 and 20 * count >= len(names) else None
