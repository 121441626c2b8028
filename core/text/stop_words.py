"""The words that only hold a sentence together. All are folded."""


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ARTICLES = word_set("a an the")
BE = word_set("is are was were")
HAVE = word_set("has have had")
AUXILIARIES = BE | HAVE | word_set("be been")
CONJUNCTIONS = word_set("and or")
# Those that join the parts of a name, as in "lobe of lung".
NAME_PREPOSITIONS = word_set("of by in on at to for from with as")
PREPOSITIONS = NAME_PREPOSITIONS | word_set("into under within about")
QUESTION_WORDS = word_set("what which who whom whose where when how why do does did")
NEGATIONS = word_set("no non not without")

# Words that are also English nouns or verbs of substance are left out, in every language.
_BY_LANGUAGE = {
    "en": ARTICLES
    | AUXILIARIES
    | CONJUNCTIONS
    | NAME_PREPOSITIONS
    | QUESTION_WORDS
    | word_set(
        """about all also any both but can could each every get give i if into it its list many me more most much my
        need no not our per please show so some tell than that their them there these they this those us want we will
        would you your"""
    ),
    "de": word_set("das dem der des ein eine einer es gibt haben im ist mit sind und viele von welche welcher wer wie"),
    "fr": word_set("au aux ce combien dans de du est et la le les ont qu que quel quelle qui sont un une"),
    "es": word_set("cual cuales cuantos del el en las los para por quien tiene una y"),
    "it": word_set("che di il quale quali"),
    "pt": word_set("da dos em o os qual quais tem um uma"),
    "nl": word_set("een het wat welke zijn"),
}


def stop_words(language: str | None = None) -> frozenset[str]:
    """Those of one language, or of all that are known."""
    return frozenset().union(*_BY_LANGUAGE.values()) if language is None else _BY_LANGUAGE.get(language, frozenset())
