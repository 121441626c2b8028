"""Word-for-word English for the names and definitions of ontologies in other languages, from glossary.toml.

>>> in_english("Geburtsdatum", "de"), in_english("dateNaissance", "fr"), in_english("numéro de téléphone", "fr")
('birth date', 'birth date', 'telephone number')
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ...text.stop_words import stop_words
from ...text.tokens import split_identifier, tokenise
from .rules import table

_LONGEST_PHRASE = 3
_LINKING_LETTERS = re.compile(r"(?:e?s|e?n|e)$")  # as in "Geburt-s-datum"
_UMLAUT = re.compile(r"(?<=[aou])e")  # as in "Hoehe"
_FUNCTION_WORDS = {"the", "a", "is", "has", "of", "and", "which", "number of"}
_SHARE_OF_NAMES, _SHARE_WITH_TEXTS = 0.15, 0.04


class _Entry(NamedTuple):
    english: str
    ends_compounds: bool
    distinctive: bool


@cache
def _entries() -> dict[str, dict[str, _Entry]]:
    glossary = table("glossary")
    found: dict[str, dict[str, _Entry]] = {language: {} for language in glossary["languages"]}
    for english, row in glossary["words"].items():
        for language, cell in zip(found, row.split("|"), strict=True):
            for word in cell.split():
                distinctive = "?" not in word and english not in _FUNCTION_WORDS
                entry = _Entry(english, "-" in word, distinctive)
                found[language].setdefault(word.lstrip("?-").replace("_", " "), entry)
    return found


@lru_cache(maxsize=1 << 14)
def _word(word: str, language: str) -> _Entry | None:
    """The entry for a word, or one made from the parts of a compound."""
    entries = _entries()[language]
    spellings = (word, _UMLAUT.sub("", word)) if language == "de" else (word,)
    for spelling in spellings:
        for cut in (0, *range(3, len(spelling) - 3)):
            head = entries.get(spelling[cut:])
            if head and not cut:
                return head
            if head and head.ends_compounds:
                start = spelling[:cut]
                first = entries.get(start) or entries.get(_LINKING_LETTERS.sub("", start)) or entries.get(start[:-1])
                english = f"{first.english if first else start} {head.english}"
                return _Entry(english, False, head.distinctive or bool(first and first.distinctive))
    return None


@lru_cache(maxsize=1 << 14)
def in_english(text: str, language: str, *, is_name: bool = True) -> str:
    """The text in lower case, with the words that the glossary has in English. A name ends in its head noun."""
    if language not in _entries():
        return text
    words, entries = tokenise(split_identifier(text)), _entries()[language]
    english: list[str] = []
    while words:
        phrases = (" ".join(words[:size]) for size in range(min(_LONGEST_PHRASE, len(words)), 1, -1))
        phrase = next((phrase for phrase in phrases if phrase in entries), words[0])
        entry = entries.get(phrase) or _word(phrase, language)
        english.append(entry.english if entry else phrase)
        del words[: phrase.count(" ") + 1]
    if not is_name or language not in table("glossary")["head_first"] or {"number of", "is"} & {*english}:
        return " ".join(english)
    if english[-1:] == ["of"]:
        return " ".join(english)
    return " ".join(word for word in reversed(english) if word not in _FUNCTION_WORDS)


def language_of_names(names: Sequence[str], of_texts: str) -> str:
    """The language that a good share of these names are in, or "en". That of the definitions needs fewer."""
    votes = Counter(language for name in names for language in languages_of_name(name))
    if votes[of_texts] >= max(1, _SHARE_WITH_TEXTS * len(names)):
        return of_texts
    return next((one for one, count in votes.most_common(1) if count >= _SHARE_OF_NAMES * len(names)), "en")


@lru_cache(maxsize=1 << 14)
def languages_of_name(name: str, *, compounds: bool = True) -> list[str]:
    """The languages in which a name has a word that is not English."""
    words = tokenise(name)

    def entries(language: str) -> Iterator[_Entry | None]:
        return (_word(word, language) if compounds else _entries()[language].get(word) for word in words)

    return [language for language in _entries() if any(one and one.distinctive for one in entries(language))]


def language_of_text(text: str) -> str:
    """The language that has the most of a text's articles and prepositions. English wins a tie."""
    words = tokenise(text[:300])
    counts = {"en": sum(word in stop_words("en") for word in words)}
    for language, entries in _entries().items():
        counts[language] = sum(word in entries and entries[word].english in _FUNCTION_WORDS for word in words)
    return max(counts, key=counts.__getitem__)
