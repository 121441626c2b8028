"""The names of an ontology's entities, in the form in which they are compared."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..rdf.terms import Term
from .entities import Entity, EntitySet, Name
from .name_words import content_words, spelt, split_compound, words_of
from .word_weights import Bag

_TRUST = {"label": 1.0, "local name": 1.0, "exact synonym": 0.95, "other synonym": 0.9}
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
    # The background ontology that the name came from.
    background: str | None = None


Phrases = dict[Term, list[Phrase]]


def family(entity: Entity) -> str:
    """The kind under which an entity is matched. SKOS concepts count as classes."""
    return "class" if entity.kind == "concept" else entity.kind


def can_match(one: str, other: str) -> bool:
    """Entities match within their family, and a plain property matches any property."""
    return one == other or ("property" in (one, other) and "class" not in (one, other))


def languages(ontology: EntitySet) -> set[str | None]:
    """The languages that at least one entity in twenty has a name in. None stands for names without a tag."""
    counts: Counter[str | None] = Counter()
    for entity in ontology.entities.values():
        counts.update({name.language for name in entity.names if name.role != "local name"} or {None})
    return {language for language, count in counts.items() if 20 * count >= len(ontology.entities)}


def phrases_of(entity: Entity) -> list[Phrase]:
    is_property = entity.kind.endswith("property")
    found: dict[tuple[str, str | None], Phrase] = {}
    for name in entity.names:
        if words := words_of(name.text):
            content = content_words(words, of_property=is_property)[-_LONGEST:]
            key = spelt(words, of_property=is_property)
            # Beside a label, a local name is often an old name or a code. A borrowed term yields to an own one.
            trust = _TRUST["other synonym" if name.role == "local name" and (found or entity.borrowed) else name.role]
            if (key, name.language) not in found or found[key, name.language].trust < trust:
                found[key, name.language] = Phrase(name, key, content, frozenset(content), trust)
    return list(found.values())


def vocabulary(phrases: Phrases) -> set[str]:
    return {word for found in phrases.values() for phrase in found for word in phrase.words}


def in_shared_languages(phrases: Phrases, own: set[str | None], other: set[str | None], words: set[str]) -> Phrases:
    """Leave out names in languages that the other ontology, which has these words, lacks, where there are others.

    Its untagged names are taken to be in the languages that share the most words with it.
    """
    if len(own - {None}) < 2:
        return phrases
    shared = own & other
    if None in other:
        hits = Counter(
            p.name.language for found in phrases.values() for p in found if p.name.language and p.bag <= words
        )
        shared |= {language for language, count in hits.items() if 2 * count >= max(hits.values())}
    unwanted = own - shared - {None} if shared else ()
    return {iri: [p for p in found if p.name.language not in unwanted] or found for iri, found in phrases.items()}


def with_compounds_split(phrases: Phrases, own: Collection[str], other: Collection[str]) -> Phrases:
    """Take apart the words that the other ontology only knows in parts, such as "earthquakeevent"."""
    parts = {word: split for word in own if word not in other and len(split := split_compound(word, other)) > 1}

    def split_up(phrase: Phrase) -> Phrase:
        if parts.keys().isdisjoint(phrase.bag):
            return phrase
        words = [part for word in phrase.words for part in parts.get(word, (word,))]
        return phrase._replace(words=words, bag=frozenset(words))

    return {iri: list(map(split_up, found)) for iri, found in phrases.items()}
