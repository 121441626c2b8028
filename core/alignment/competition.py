"""Turn the log-odds of pairs into probabilities that allow for their rivals."""

from collections.abc import Sequence

import numpy as np

from ..rdf.terms import Term
from .entities import Pair

# The chance that an ontology says one thing twice, so that its rivals do not rule a pair out.
_DUPLICATES = 0.05


def marginals(weights: dict[Pair, float]) -> dict[Pair, float]:
    """The chance of each pair if no entity has two counterparts."""
    chances = compete(*numbered(list(weights)), np.fromiter(weights.values(), float))
    return dict(zip(weights, chances.tolist(), strict=True))


def compete(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The same by belief propagation, for pairs of numbered entities."""
    odds = np.exp(np.clip(weights, -20, 20))
    claims = odds
    for _ in range(20):
        offers = odds / (1 + np.bincount(rows, claims)[rows] - claims)
        claims = odds / (1 + np.bincount(columns, offers)[columns] - offers)
    exclusive = claims / (1 + np.bincount(rows, claims)[rows])
    return (1 - _DUPLICATES) * exclusive + _DUPLICATES * odds / (1 + odds)


def numbered(pairs: Sequence[Pair]) -> tuple[np.ndarray, np.ndarray]:
    """A number for the source of each pair, and one for its target."""

    def numbers(terms: list[Term]) -> np.ndarray:
        places = {term: number for number, term in enumerate(terms)}
        return np.fromiter(map(places.__getitem__, terms), np.int64)

    return numbers([pair[0] for pair in pairs]), numbers([pair[1] for pair in pairs])
