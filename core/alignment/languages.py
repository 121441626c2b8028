"""Decide in which languages the names of two ontologies are compared, and which names have nothing to compare with."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ..rdf.terms import Term
from ..text.english import counted
from ..text.name_grammar import guess_language
from .entities import EntitySet
from .phrases import Phrases, Side, phrases_of, vocabulary, with_compounds_split

Languages = set[str | None]

# The language of names without a tag is guessed from this many of them.
_SAMPLED = 300


@dataclass(frozen=True)
class Comparison:
    source: Side
    target: Side
    # Of each side, the entities that have no name in a language of the other.
    foreign: tuple[set[Term], set[Term]]
    shares_a_language: bool
    # Why some names cannot be compared word by word. Empty if they are too few to matter.
    obstacle: str


def compare_languages(source: EntitySet, target: EntitySet) -> Comparison:
    spoken, other_spoken = languages(source), languages(target)
    left, right = _phrases(source, spoken, other_spoken), _phrases(target, other_spoken, spoken)
    words, other_words = vocabulary(left), vocabulary(right)
    shared = _shared(left, spoken, other_spoken, other_words) | _shared(right, other_spoken, spoken, words)
    if _share_none(spoken, other_spoken, words, other_words):
        shared, foreign = set(), (set(left), set(right))
        obstacle = f"The two ontologies {'seem to ' if None in spoken | other_spoken else ''}share no language"
        obstacle += f" ({_listed(spoken)} and {_listed(other_spoken)})"
    else:
        shared = shared or spoken | other_spoken
        foreign = _lacking(left, shared, other_words), _lacking(right, shared, words)
        obstacle = " and ".join(
            f"{counted(len(lacking), 'term')} of {side.name} {'has' if len(lacking) == 1 else 'have'} no name in a "
            f"shared language ({_listed(shared)})"
            for side, lacking in zip((source, target), foreign, strict=True)
            if 20 * len(lacking) >= max(len(side.entities), 1)
        )
        left, right = (
            _in_languages(left, shared | _spoken_by(right, foreign[1])),
            _in_languages(right, shared | _spoken_by(left, foreign[0])),
        )
    return Comparison(
        Side(source, with_compounds_split(left, words, other_words)),
        Side(target, with_compounds_split(right, other_words, words)),
        foreign,
        bool(shared),
        obstacle,
    )


def languages(ontology: EntitySet) -> Languages:
    """The languages that at least one entity in twenty has a name in. None stands for names without a tag."""
    counts: Counter[str | None] = Counter()
    for entity in ontology.entities.values():
        counts.update({name.language for name in entity.names if name.role != "local name"} or {None})
    return {language for language, count in counts.items() if 20 * count >= len(ontology.entities)}


def _phrases(ontology: EntitySet, own: Languages, other: Languages) -> Phrases:
    """Untagged names are read in the language that their joining words show, or else in the other side's only one."""
    untagged = None
    if own == {None}:
        labels = [entity.label for entity in ontology.entities.values()]
        untagged = guess_language(labels[:: len(labels) // _SAMPLED + 1]) or (
            next(iter(other)) if len(other) == 1 else None
        )
    return {iri: phrases_of(entity, untagged) for iri, entity in ontology.entities.items()}


def _shared(phrases: Phrases, own: Languages, other: Languages, other_words: set[str]) -> Languages:
    """The other's untagged names are taken to be in the languages that share the most words with them."""
    shared = own & other
    if None in other and own - {None}:
        hits = Counter(
            p.name.language for found in phrases.values() for p in found if p.name.language and p.bag <= other_words
        )
        shared |= {language for language, count in hits.items() if 2 * count >= max(hits.values())}
    return shared


def _share_none(spoken: Languages, other: Languages, words: set[str], other_words: set[str]) -> bool:
    """Names without a tag are judged by the words that they share."""
    if (spoken & other) - {None}:
        return False
    if None not in spoken | other:
        return True
    is_english = spoken | other <= {None, "en"} and "".join(words | other_words).isascii()
    # Two small English ontologies may well have no word in common.
    if is_english and min(len(words), len(other_words)) < 20:
        return False
    return 20 * len(words & other_words) < min(len(words), len(other_words))


def _lacking(phrases: Phrases, shared: Languages, other_words: set[str]) -> set[Term]:
    """A local name stands in for a missing label only if the other ontology knows one of its words."""
    lacking = set()
    for iri, found in phrases.items():
        tags = {phrase.name.language for phrase in found if phrase.name.role != "local name"}
        local = (word for phrase in found if phrase.name.role == "local name" for word in phrase.bag)
        if tags and None not in tags and tags.isdisjoint(shared) and other_words.isdisjoint(local):
            lacking.add(iri)
    return lacking


def _spoken_by(phrases: Phrases, iris: Collection[Term]) -> Languages:
    return {phrase.name.language for iri in iris for phrase in phrases[iri]}


def _in_languages(phrases: Phrases, wanted: Languages) -> Phrases:
    """Leave out names in other languages, which would only bring false friends, where an entity has others."""
    wanted = wanted | {None}
    kept = {iri: [p for p in found if p.name.language in wanted] for iri, found in phrases.items()}
    return {
        iri: found if any(p.name.role != "local name" for p in found) else phrases[iri] for iri, found in kept.items()
    }


def _listed(tags: Languages) -> str:
    return ", ".join(sorted(tag or "untagged" for tag in tags))
