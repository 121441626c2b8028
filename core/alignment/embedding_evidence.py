"""Evidence for matches from the embeddings of names and definitions."""

from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from ..text.english import capital
from ..text.tokens import split_case
from .entities import Pair
from .nearest import nearest_vectors
from .phrases import Side, can_match, family

Embed = Callable[[list[str]], np.ndarray]
Texts = Mapping[Term, str]

_NEIGHBOURS = 8
# Of a definition, the start says what the thing is, and the rest costs time.
_DEFINING = 200
# Among fewer texts, the related ones would pass for the norm.
_ENOUGH = 20


class Meanings:
    """The vectors of a text for each entity of two ontologies, and each one's nearest across."""

    def __init__(self, source: Side, target: Side, texts: tuple[Texts, Texts], vectors: np.ndarray) -> None:
        self._sides, self.texts = (source, target), texts
        parts = zip(texts, np.split(vectors, [len(texts[0])]), strict=True)
        self.vectors = [dict(zip(found, _centred(part), strict=True)) for found, part in parts]
        # For each entity, the likeness of its nearest counterparts, the nearest first.
        self._nearest: list[dict[Term, dict[Term, float]]] = [dict(self._neighbours(end)) for end in (0, 1)]

    @classmethod
    def of_names(cls, source: Side, target: Side, embed: Embed) -> "Meanings":
        """A name is embedded with and without a capital, since case can change a word: "Personne", "personne"."""
        texts = _names(source), _names(target)
        names = [name for found in texts for name in found.values()]
        vectors = np.asarray(embed([*names, *map(capital, names)]), np.float32)
        return cls(source, target, texts, vectors[: len(names)] + vectors[len(names) :])

    @classmethod
    def of_definitions(cls, source: Side, target: Side, embed: Embed) -> "Meanings | None":
        texts = _definitions(source), _definitions(target)
        if not all(texts):
            return None
        return cls(source, target, texts, np.asarray(embed([t for found in texts for t in found.values()]), np.float32))

    def pairs(self) -> Collection[Pair]:
        forward = {(iri, other): None for iri, found in self._nearest[0].items() for other in found}
        return forward | {(iri, other): None for other, found in self._nearest[1].items() for iri in found}

    def overlap(self) -> float:
        """From -1 to 1, how much of the two ontologies may match, by the terms that are each other's nearest."""
        nearest, back = ({iri: next(iter(found)) for iri, found in side.items()} for side in self._nearest)
        mutual = sum(back.get(other) == iri for iri, other in nearest.items())
        return 2 * (mutual + 1) / (max(len(nearest), len(back)) + 2) - 1

    def has(self, pair: Pair) -> bool:
        return pair[0] in self._nearest[0] and pair[1] in self._nearest[1]

    def likeness(self, pair: Pair) -> float:
        """From about 0 for unrelated texts to 1."""
        return round(float(self.vectors[0][pair[0]] @ self.vectors[1][pair[1]]), 4)

    def lead(self, pair: Pair) -> float:
        """How far a pair stands out from the best other one that either entity is in."""
        rivals = [
            next((like for iri, like in self._nearest[end][pair[end]].items() if iri != pair[1 - end]), 0)
            for end in (0, 1)
        ]
        return min(max(self.likeness(pair) - max(rivals), -0.2), 0.2)

    def wording(self, pair: Pair) -> str:
        one, other = (texts[iri] for texts, iri in zip(self.texts, pair, strict=True))
        like = self.likeness(pair)
        return f"{'close' if like >= 0.4 else 'far apart'} in meaning ({like:.2f}): '{one}' and '{other}'"

    def _neighbours(self, end: int) -> Iterator[tuple[Term, dict[Term, float]]]:
        own, others = (
            grouped((family(self._sides[at].ontology.entities[iri]), iri) for iri in self.texts[at])
            for at in (end, 1 - end)
        )
        for kind, iris in own.items():
            if rivals := [iri for other, found in others.items() if can_match(kind, other) for iri in found]:
                left, right = (
                    np.array([self.vectors[at][iri] for iri in terms]) for at, terms in ((end, iris), (1 - end, rivals))
                )
                for iri, places, cosines in zip(iris, *nearest_vectors(left, right, _NEIGHBOURS), strict=True):
                    yield iri, {rivals[place]: round(cosine, 4) for place, cosine in zip(places, cosines, strict=True)}


def _centred(vectors: np.ndarray) -> np.ndarray:
    """Without what all the texts of an ontology have in common, which is their language and their subject."""
    if len(vectors):
        vectors = vectors - vectors.sum(axis=0) / max(len(vectors), _ENOUGH) * min(1, len(vectors) / _ENOUGH)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _names(side: Side) -> Texts:
    """The best name of each entity, in lower case but for its acronyms."""
    spaced = {iri: split_case(found[0].name.text).replace("_", " ") for iri, found in side.phrases.items() if found}
    return {
        iri: " ".join(word if len(word) > 1 and word.isupper() else word.lower() for word in text.split()) or text
        for iri, text in spaced.items()
    }


def _definitions(side: Side) -> Texts:
    entities = (side.ontology.entities[iri] for iri in side.phrases)
    return {e.iri: f"{e.label}: {e.definitions[0][:_DEFINING]}" for e in entities if e.definitions}
