"""Compare the definitions of two entities: whether they agree, clash, or only repeat how the names differ."""

from collections.abc import Collection
from functools import lru_cache

from ..text.stemming import stem_words
from ..text.stop_words import stop_words, word_set
from .entities import Entity
from .name_words import content_words, words_of

# What definitions say of anything.
_EMPTY = stop_words() | word_set(
    "associated class concept e etc g indicate instance item kind one other property represent representing "
    "something such term thing type use used usually typically"
)


def definition_words(entity: Entity) -> frozenset[str]:
    """The stems in an entity's definitions. A very short one gives none, as it is likely a note."""
    words = _stems(entity.definitions[:2], entity.defined_in)
    return words if len(words) >= 3 else frozenset()


def agreement(one: Entity, other: Entity) -> float | None:
    """The share of words that two definitions have in common, the names apart. None if they cannot be compared."""
    if not (one.definitions and other.definitions) or (one.defined_in or "en") != (other.defined_in or "en"):
        return None
    named = _stems((one.label, other.label), one.defined_in)
    left, right = (_stems(entity.definitions[:2], entity.defined_in) - named for entity in (one, other))
    return len(left & right) / (len(left) * len(right)) ** 0.5 if left and right else None


def mentions(entity: Entity, words: Collection[str]) -> bool:
    """Whether an entity's definitions have all these words."""
    return bool(entity.definitions) and _stems(entity.definitions[:2], entity.defined_in).issuperset(
        stem_words([*words], entity.defined_in or "en")
    )


@lru_cache(maxsize=1 << 15)
def _stems(texts: tuple[str, ...], language: str | None) -> frozenset[str]:
    words = (word for text in texts for word in content_words(words_of(text[:500], language), language=language))
    return frozenset(stem_words([word for word in words if word not in _EMPTY], language or "en"))
