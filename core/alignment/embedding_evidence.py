"""Evidence for matches from the embeddings of names."""

from collections.abc import Callable, Iterator

import numpy as np

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from ..text.tokens import split_identifier
from .entities import Pair
from .lexical_evidence import Side
from .nearest import nearest_vectors
from .phrases import can_match, family

Embed = Callable[[list[str]], np.ndarray]

_NEIGHBOURS = 5


def similar_meanings(source: Side, target: Side, embed: Embed, even: float) -> Iterator[tuple[Pair, float, str]]:
    """Each entity's nearest counterparts, with a weight in log-odds and the evidence in words.

    ``even`` is the likeness, from 0 to 1, that makes an even chance.
    """
    names, other_names = _names(source), _names(target)
    if not names or not other_names:
        return
    vectors = np.asarray(embed([*names.values(), *other_names.values()]), np.float32)
    left, right = vectors[: len(names)], vectors[len(names) :]
    # Models differ in the cosine that they give unrelated texts, so likeness is counted from there.
    # Among a few texts, the related ones would pass for the norm.
    unrelated = float(left.mean(axis=0) @ right.mean(axis=0)) * min(1, len(vectors) / 20)
    iris, other_iris = list(names), list(other_names)
    other_rows = _rows(target, other_iris)
    for kind, rows in _rows(source, iris).items():
        if columns := [row for other, found in other_rows.items() if can_match(kind, other) for row in found]:
            for i, j, cosine, lead in _neighbours(left[rows], right[columns]):
                likeness = (cosine - unrelated) / max(1 - unrelated, 0.01)
                # A pair that stands out from its rivals is likelier than one in a crowd of near-synonyms.
                weight = 10 * (likeness - even) + 10 * lead / max(1 - unrelated, 0.01)
                wording = f"'{names[iris[rows[i]]]}' and '{other_names[other_iris[columns[j]]]}'"
                yield (iris[rows[i]], other_iris[columns[j]]), weight, f"close in meaning ({cosine:.2f}): {wording}"


def _names(side: Side) -> dict[Term, str]:
    texts = {iri: found[0].name.text for iri, found in side.phrases.items() if found}
    return {
        iri: (split_identifier(text) if text.isascii() else text.replace("_", " ")) or text
        for iri, text in texts.items()
    }


def _rows(side: Side, iris: list[Term]) -> dict[str, list[int]]:
    return grouped((family(side.ontology.entities[iri]), row) for row, iri in enumerate(iris))


def _neighbours(left: np.ndarray, right: np.ndarray) -> Iterator[tuple[int, int, float, float]]:
    """Pairs with their cosine, and its lead over the best other pair that either is in."""
    (columns, by_row), (rows, by_column) = (
        nearest_vectors(left, right, _NEIGHBOURS),
        nearest_vectors(right, left, _NEIGHBOURS),
    )
    cosines = {(i, j): c for i in range(len(left)) for j, c in zip(columns[i], by_row[i], strict=True)}
    cosines |= {(i, j): c for j in range(len(right)) for i, c in zip(rows[j], by_column[j], strict=True)}
    for (i, j), cosine in cosines.items():
        rivals = by_row[i][columns[i][0] == j :][:1] + by_column[j][rows[j][0] == i :][:1]
        yield i, j, cosine, min(max(cosine - max(rivals, default=cosine), -0.1), 0.2)
