"""Graph embeddings, their fusion with text embeddings, and search by meaning."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ...rdf.terms import Term, words
from .concept_graph import Hyperedge
from .searchable_terms import LONGEST_NAME, SearchableTerms

Scores = dict[Term, float]

_GRAPH_SHARE = 0.3
_NEAREST = 40


class VectorIndex(Protocol):
    def nearest(self, queries: np.ndarray, k: int) -> Sequence[Sequence[int]]:
        """For each query, the rows of about the k vectors with the greatest dot product."""
        ...


@dataclass(frozen=True)
class Likeness:
    """The cosines of what is nearest to a question, and to each of its words by their places."""

    whole: Scores = field(default_factory=dict)
    by_word: Mapping[int, Scores] = field(default_factory=dict)


class Space:
    """Things by their vectors. The index only proposes: the cosines are exact, whatever its back end."""

    def __init__(self, things: Sequence[Term], vectors: np.ndarray, make: Callable[[np.ndarray], VectorIndex]) -> None:
        self._things, self._vectors = things, vectors
        self._index = make(vectors) if things else None

    def likeness(self, question: np.ndarray, by_word: Mapping[int, np.ndarray]) -> Likeness:
        if self._index is None:
            return Likeness()
        queries, found = np.array([question, *by_word.values()]), []
        for query, rows in zip(queries, self._index.nearest(queries, 2 * _NEAREST), strict=True):
            cosines = sorted((-round(float(self._vectors[row] @ query), 4), self._things[row]) for row in rows)
            found.append({thing: -cosine for cosine, thing in cosines[:_NEAREST]})
        return Likeness(found[0], dict(zip(by_word, found[1:], strict=True)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def text_of(searchable: SearchableTerms, thing: Term) -> str:
    """What is embedded. It says nothing of the neighbours, so that a change to one thing re-embeds only that."""
    label = searchable.label(thing)[:LONGEST_NAME]
    return label if label.strip() else words(thing)


def graph_embeddings(terms: Sequence[Term], texts: np.ndarray, edges: Iterable[Hyperedge]) -> np.ndarray:
    """One round of hypergraph convolution, with no training: a term is the mean of the other members of its edges.

    The result lies in the space of the text vectors, so a question can be compared with it. A term alone stays zero.
    """
    rows, sums = {term: row for row, term in enumerate(terms)}, np.zeros_like(texts)
    for edge in edges:
        members = [rows[term] for term in dict.fromkeys(edge.members) if term in rows]
        if len(members) > 1:
            own = texts[members]
            sums[members] += (own.sum(axis=0) - own) / (len(members) - 1)
    return unit(sums)


def fused(texts: np.ndarray, graph: np.ndarray) -> np.ndarray:
    return unit((1 - _GRAPH_SHARE) * texts + _GRAPH_SHARE * graph)
