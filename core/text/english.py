"""English for messages and generated text: counts, lists, articles and capitals."""

import re
from collections.abc import Sequence

from .stop_words import ARTICLES, CONJUNCTIONS, NAME_PREPOSITIONS

UNCAPITALISED = (ARTICLES | CONJUNCTIONS | NAME_PREPOSITIONS) - {"as"}
CARDINALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def counted(count: int, one: str, many: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "node"), counted(1200, "class", "classes")
    ('1 node', '1,200 classes')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def joined(parts: Sequence[str], conjunction: str = "and", most: int | None = None) -> str:
    """A list in prose, of which at most so many parts are named.

    >>> joined(["a", "b", "c"], "or"), joined(["a", "b", "c"], most=1)
    ('a, b or c', 'a and 2 more')
    """
    if most is not None and len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_article(phrase: str) -> str:
    """The phrase after "a" or "an", by its sound.

    >>> with_article("hour"), with_article("unit"), with_article("XML file")
    ('an hour', 'a unit', 'an XML file')
    """
    first = next(iter(phrase.split()), "")
    if first.isupper() and len(first) <= 4:
        is_vowel = first[0] in "AEFHILMNORSX"
    else:
        is_vowel = re.match(r"(?!uni[^dnm]|us[aeu]|ut[ie]|eu|one\b)[aeiou]|hour", first.lower())
    return f"{'an' if is_vowel else 'a'} {phrase}"


def capital(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def title(phrase: str) -> str:
    return capital(" ".join(word if word in UNCAPITALISED else capital(word) for word in phrase.split()))


def with_full_stop(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."
