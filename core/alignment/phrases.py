"""The names of an ontology's entities, in the form in which they are compared."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from ..text.stemming import stem_words
from ..text.tokens import LETTERS, fold, runs, split_case
from .entities import Entity, EntitySet, Name
from .name_words import content_words, is_english, spelt, split_compound, words_of
from .word_weights import Bag

_TRUST = {"label": 1.0, "local name": 1.0, "exact synonym": 0.95}
_LOOSE = 0.9
# Names that are trusted this much can settle a match.
SETTLING = _TRUST["exact synonym"]
# Of a label that is a whole text, only so many words are compared one by one.
_LONGEST = 40


class Phrase(NamedTuple):
    name: Name
    # Equal for names that differ only in spelling.
    key: str
    words: Sequence[str]
    bag: Bag
    trust: float
    # The language that it was read in: its own, or that of the ontology's names without a tag.
    language: str | None
    # The background ontology that the name came from.
    background: str | None = None


Phrases = dict[Term, list[Phrase]]


@dataclass(frozen=True)
class Side:
    ontology: EntitySet
    phrases: Phrases

    def only(self, iris: Collection[Term]) -> "Side":
        return Side(self.ontology, {iri: found for iri, found in self.phrases.items() if iri in iris})


def family(entity: Entity) -> str:
    """The kind under which an entity is matched. SKOS concepts count as classes."""
    return "class" if entity.kind == "concept" else entity.kind


def can_match(one: str, other: str) -> bool:
    """Entities match within their family, and a plain property matches any property."""
    return one == other or ("property" in (one, other) and "class" not in (one, other))


def phrases_of(entity: Entity, untagged: str | None = None) -> list[Phrase]:
    is_property = entity.kind.endswith("property")
    found: dict[tuple[str, str | None], Phrase] = {}
    for name in entity.names:
        if words := words_of(name.text):
            language = name.language or untagged
            own = words if is_english(language) else words_of(name.text, language)
            content = content_words(own, of_property=is_property, language=language)[-_LONGEST:]
            key = spelt(words, of_property=is_property)
            # Beside a label, a local name is often an old name or a code. A borrowed term yields to an own one.
            trust = (
                _LOOSE if name.role == "local name" and (found or entity.borrowed) else _TRUST.get(name.role, _LOOSE)
            )
            if (key, name.language) not in found or found[key, name.language].trust < trust:
                found[key, name.language] = Phrase(name, key, content, frozenset(content), trust, language)
    return list(found.values())


def vocabulary(phrases: Phrases) -> set[str]:
    return {word for found in phrases.values() for phrase in found for word in phrase.words}


def with_compounds_split(phrases: Phrases, own: Collection[str], other: Collection[str]) -> Phrases:
    """Take apart the words that the other ontology only knows in parts, such as "earthquakeevent"."""
    unknown = {word for word in own if len(word) > 5 and word not in other}
    parts = cache(lambda word, language: split_compound(word, other, language, own) if word in unknown else [word])

    def split_up(phrase: Phrase) -> Phrase:
        if unknown.isdisjoint(phrase.bag):
            return phrase
        words = [part for word in phrase.words for part in parts(word, phrase.language)]
        return phrase._replace(words=words, bag=frozenset(words)) if len(words) > len(phrase.words) else phrase

    return {iri: list(map(split_up, found)) for iri, found in phrases.items()}


def stems_of(phrases: Iterable[Phrase]) -> list[tuple[str, str]]:
    """The (stem, word) of each word of the names that are not English, by the stemmer of the name's language."""
    found: dict[tuple[str, str], None] = {}
    for language, named in grouped((p.language, p) for p in phrases if not is_english(p.language)).items():
        # A stemmer needs the accents that folding takes away.
        written = {fold(word): word for p in named for word in runs(split_case(p.name.text).lower(), LETTERS)}
        words = sorted({word for phrase in named for word in phrase.words})
        stems = stem_words([written.get(word, word) for word in words], language or "")
        found |= {(f"{language} {fold(stem)}", word): None for stem, word in zip(stems, words, strict=True)}
    return list(found)
