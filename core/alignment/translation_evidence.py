"""The features of a pair whose names are in different languages: their meaning, and that of what is around them."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .embedding_evidence import Meanings
from .entities import Pair
from .lexical_evidence import letter_triples
from .phrases import family
from .structural_evidence import Surroundings
from .weights import Features

# Of more related terms than this, the number says no more.
_MANY = 30


class _Context:
    """For each entity of one ontology, the mean vector of each kind of related term, and its measures."""

    def __init__(self, around: Surroundings, texts: Mapping[Term, str], vectors: Mapping[Term, np.ndarray]) -> None:
        self.entities = entities = around.ontology.entities
        related: dict[str, Mapping[Term, Iterable[Term]]] = {
            "ancestors": {iri: around.far(iri) for iri in texts},
            "descendants": (below := grouped((above, iri) for iri in texts for above in around.far(iri))),
            "domains": {iri: entities[iri].domains for iri in texts},
            "properties": (
                used := grouped((end, iri) for iri in texts for end in (*entities[iri].domains, *entities[iri].ranges))
            ),
        }
        self.vectors = {
            kind: {
                iri: _mean(known)
                for iri, terms in found.items()
                if (known := [vectors[t] for t in terms if t in vectors])
            }
            for kind, found in related.items()
        }
        self.descendants = {iri: math.log1p(min(len(below.get(iri, ())), _MANY)) for iri in texts}
        self.properties = {iri: math.log1p(min(len(used.get(iri, ())), _MANY)) for iri in texts}
        # Ontologies differ in depth, and languages in the length of their words.
        self.depth = _against_mean({iri: math.log1p(min(len(around.far(iri)), _MANY)) for iri in texts})
        self.length = _against_mean({iri: math.log1p(len(text)) for iri, text in texts.items()})


class Translations:
    def __init__(
        self, meanings: Meanings, around: tuple[Surroundings, Surroundings], shapes: Mapping[Pair, float]
    ) -> None:
        self._meanings, self._shapes, self._overlap = meanings, shapes, meanings.overlap()
        self._contexts = [_Context(around[end], meanings.texts[end], meanings.vectors[end]) for end in (0, 1)]

    def features(self, pair: Pair) -> Features:
        (iri, other), (left, right), meanings = pair, self._contexts, self._meanings
        spelling, other_spelling = letter_triples(left.entities[iri]), letter_triples(right.entities[other])
        features: Features = {
            "meaning": 1,
            "meaning: likeness": 10 * (meanings.likeness(pair) - 0.6),
            "meaning: each other's nearest": meanings.lead(pair) > 0,
            "meaning: property": family(left.entities[iri]) != "class",
            "meaning: spelling": 2 * len(spelling & other_spelling) / max(len(spelling) + len(other_spelling), 1),
            "meaning: long name": max(left.length[iri], right.length[other]),
            "meaning: shape": self._shapes.get(pair, 0),
            "meaning: ontologies overlap": self._overlap,
            "meaning: depths differ": abs(left.depth[iri] - right.depth[other]),
            "meaning: descendants differ": abs(left.descendants[iri] - right.descendants[other]),
            "meaning: both have descendants": min(left.descendants[iri], right.descendants[other]),
            "meaning: both have properties": min(left.properties[iri], right.properties[other]),
        }
        for kind, vectors in left.vectors.items():
            if iri in vectors and other in right.vectors[kind]:
                features[f"meaning: {kind} alike"] = 5 * (
                    round(float(vectors[iri] @ right.vectors[kind][other]), 4) - 0.3
                )
        return features


def _mean(vectors: list[np.ndarray]) -> np.ndarray:
    total = np.sum(vectors, axis=0)
    return total / max(np.linalg.norm(total), 1e-9)


def _against_mean(values: dict[Term, float]) -> dict[Term, float]:
    mean = math.fsum(values.values()) / max(len(values), 1)
    return {iri: value - mean for iri, value in values.items()}
