"""The classes and concepts of an ontology, numbered, with their names and edges as columns.

A *link* is the far end of an edge: twice the number of a class, plus one if the relation is part_of.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..rdf.terms import Term
from ..text.stop_words import NAME_PREPOSITIONS, NEGATIONS
from .entities import Entity, EntitySet
from .integer_columns import Ints, column, distinct, find, join, paired, unpaired
from .name_words import content_words, split_compound, words_of

MAX_WORDS = 8
# Evidence looks no higher, which keeps it linear on any hierarchy. What is proposed is checked to the top.
_MAX_HEIGHT = 12
_LINKING_WORDS = NAME_PREPOSITIONS - {"as"}
_NEGATED = re.compile(r"\b(non|not|no) ")


class Links(NamedTuple):
    """Who has which link, sorted by owner."""

    owners: Ints
    links: Ints

    @classmethod
    def of(cls, keys: Ints) -> "Links":
        return cls(*unpaired(distinct(keys)))

    @property
    def keys(self) -> Ints:
        return paired(self.owners, self.links)

    def at(self, numbers: Ints) -> "Links":
        """The links of each of ``numbers``, owned by its position."""
        positions, rows = join(numbers, self.owners)
        return Links(positions, self.links[rows])

    def where(self, keep: np.ndarray) -> "Links":
        return Links(self.owners[keep], self.links[keep])

    def then(self, onward: "Links") -> "Links":
        """One step further. A path is part_of if any step of it is."""
        positions, links = onward.at(self.links >> 1)
        return Links(self.owners[positions], links | self.links[positions] & 1)


class NumberedTaxonomy:
    def __init__(self, ontology: EntitySet) -> None:
        self.has_parts = ontology.part_of is not None
        self.entities = [e for _, e in sorted(ontology.entities.items()) if e.kind in ("class", "concept")]
        self.numbers = numbers = {entity.iri: number for number, entity in enumerate(self.entities)}
        self.edges = Links.of(
            column(
                (number << 32) + 2 * numbers[term] + is_part
                for number, entity in enumerate(self.entities)
                for is_part, terms in enumerate((entity.parents, entity.wholes))
                for term in terms
                if term in numbers
            )
        )
        self.is_concept = np.array([entity.kind == "concept" for entity in self.entities], bool)
        self.words = word_table([head_last(entity.label) for entity in self.entities])

    def __len__(self) -> int:
        return len(self.entities)

    def label(self, number: int) -> str:
        return self.entities[number].label

    def numbered(self, terms: Iterable[Term]) -> Ints:
        return distinct(column(self.numbers[term] for term in terms if term in self.numbers))

    def towards(self, other: "NumberedTaxonomy", counterparts: Mapping[Term, Term]) -> Ints:
        """The number of each class's counterpart, or -1."""
        return column(other.numbers.get(counterparts.get(entity.iri, ""), -1) for entity in self.entities)

    def named(self, keys: Ints) -> Ints:
        """The class whose name has these words in any order, or -1. A label goes before a synonym."""
        names, classes = self._names
        return np.append(classes, -1)[find(keys, names)]

    def reading(self, other: "NumberedTaxonomy", numbers: Ints) -> Ints:
        """The words of classes from elsewhere, with one-word names such as "sportsevent" taken apart."""
        words = other.words[numbers]
        known = {word for entity in self.entities for word in _words(entity.label)}
        single = np.flatnonzero((words[:, -2] == 0) & (words[:, -1] != 0))
        names = (content_words(_words(other.label(number)))[0] for number in numbers[single].tolist())
        parts = ([name] if name in known else split_compound(name, known) for name in names)
        words[single] = word_table([list(map(_code, name)) for name in parts])
        return words

    def implied(self, links: Links) -> Links:
        """These links and all that they entail."""
        return Links.of(np.concatenate([links.keys, links.then(self.closure).keys]))

    @cached_property
    def closure(self) -> Links:
        levels = [self.edges]
        while len(levels[-1].links) and len(levels) < _MAX_HEIGHT:
            levels.append(Links.of(levels[-1].then(self.edges).keys))
        return Links.of(np.concatenate([level.keys for level in levels]))

    @cached_property
    def openings(self) -> Ints:
        """The first words of each definition."""
        return word_table([opening(entity.definitions[0]) if entity.definitions else () for entity in self.entities])

    @cached_property
    def _names(self) -> tuple[Ints, Ints]:
        synonyms = [(number, name) for number, entity in enumerate(self.entities) for name in _synonyms(entity)]
        keys = np.concatenate([self.words.sum(axis=1), column(sum(head_last(name)) for _, name in synonyms)])
        classes = np.concatenate([np.arange(len(self)), column(number for number, _ in synonyms)])
        order = np.argsort(keys, kind="stable")
        order = order[keys[order] != 0]
        return keys[order], classes[order]


_TAXONOMIES: WeakKeyDictionary[EntitySet, NumberedTaxonomy] = WeakKeyDictionary()


def taxonomy_of(ontology: EntitySet) -> NumberedTaxonomy:
    """Built once for as long as the ontology lives, since each side is used three times."""
    if ontology not in _TAXONOMIES:
        _TAXONOMIES[ontology] = NumberedTaxonomy(ontology)
    return _TAXONOMIES[ontology]


def head_last(name: str) -> list[int]:
    """The words of a name as numbers, with the head at the end: "wall of the heart" reads "heart wall"."""
    words = _words(name)
    if not NEGATIONS.isdisjoint(words):
        # A negation joins the next word, or "non-metal" would have the head "metal".
        words = _NEGATED.sub(r"\1", " ".join(words)).split()
    if not _LINKING_WORDS.isdisjoint(words[1:-1]):
        cut = next(position for position, word in enumerate(words[1:], 1) if word in _LINKING_WORDS)
        words = words[cut:] + words[:cut]
    return list(map(_code, content_words(words)[-MAX_WORDS:]))


def opening(definition: str) -> list[int]:
    return list(map(_code, content_words(_words(definition[:80]))[:MAX_WORDS]))


def word_table(names: Sequence[Sequence[int]]) -> Ints:
    """A row for each name, filled with zeros on the left."""
    sizes = column(map(len, names))
    table = np.zeros((len(names), MAX_WORDS), np.int64)
    table[np.arange(MAX_WORDS) >= MAX_WORDS - sizes[:, None]] = column(word for name in names for word in name)
    return table


def _synonyms(entity: Entity) -> list[str]:
    label = entity.label.lower()
    return [
        name.text
        for name in entity.names[1:]
        if name.role != "local name" and name.language == entity.names[0].language and name.text.lower() != label
    ]


def _words(text: str) -> list[str]:
    return [word for token in text.replace("_", " ").split() for word in _words_of_token(token)]


_words_of_token = lru_cache(maxsize=1 << 16)(words_of)


@lru_cache(maxsize=1 << 16)
def _code(word: str) -> int:
    """A 56-bit hash, so that the sum of the codes identifies a set of words and a difference an exchange of words."""
    return int.from_bytes(blake2b(word.encode(), digest_size=7).digest())
