"""The chance that each candidate pair is one individual, by the model of Fellegi and Sunter.

How often each level of agreement occurs in pairs that are the same, and in pairs that are not, is estimated from the
candidates themselves by expectation maximisation. With few candidates the estimates stay near the priors below.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .fields import Kind
from .values import Agreement

Floats, Integers = NDArray[np.float64], NDArray[np.signedinteger]

MISSING = len(Agreement)
# The share of each level, from UNIQUE to DIFFERENT, among the candidates that are the same and among the others.
_PRIORS: dict[Kind, tuple[tuple[float, ...], tuple[float, ...]]] = {
    "name": ((0.55, 0.2, 0.02, 0.08, 0.06, 0.04, 0.03, 0.02), (0.013, 0.012, 0.02, 0.005, 0.02, 0.08, 0.2, 0.65)),
    "key": ((0.85, 0.03, 0.01, 0.02, 0.02, 0.01, 0.01, 0.05), (0.001, 0.003, 0.02, 0.006, 0.02, 0.02, 0.03, 0.9)),
    "identifier": ((0.6, 0.03, 0.01, 0.01, 0.02, 0.01, 0.02, 0.3), (0.004, 0.006, 0.02, 0.01, 0.03, 0.01, 0.02, 0.9)),
    "fixed": ((0.55, 0.15, 0.25, 0.02, 0.01, 0.005, 0.005, 0.01), (0.015, 0.025, 0.1, 0.02, 0.01, 0.03, 0.1, 0.7)),
    "other": ((0.2, 0.2, 0.25, 0.04, 0.04, 0.04, 0.05, 0.18), (0.02, 0.05, 0.17, 0.02, 0.03, 0.05, 0.1, 0.56)),
}
_PRIOR_ODDS = 0.1
# The priors weigh as much as so many pairs that are the same, and so many that are not.
_SAME, _OTHERS = 20, 200
_ROUNDS, _MOST = 25, 25.0


def chances(levels: Integers, kinds: Sequence[Kind], ends: Integers, groups: Integers, offsets: Floats) -> Floats:
    """A probability for each pair, given that an individual is the same as one of the other side at most.

    Args:
        levels: A row for each pair and a column for each field, with an Agreement or MISSING.
        kinds: Of each field.
        ends: A row for each pair, with the numbers of its two individuals.
        groups: The number of each pair's class. Each class has estimates of its own.
        offsets: Other evidence on each pair, in log-odds.
    """
    priors = np.array([_PRIORS[kind] for kind in kinds]).reshape(len(kinds), 2, MISSING)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    log_odds, found = np.zeros(len(levels)), None
    for _ in range(_ROUNDS):
        for rows in members:
            same = None if found is None else found[rows]
            log_odds[rows] = _evidence(levels[rows], priors, same) + _prior(ends[rows], same)
        found = _one_to_one(np.exp(np.minimum(log_odds + offsets, _MOST)), ends)
    assert found is not None
    return found


def _evidence(levels: Integers, priors: Floats, same: Floats | None) -> Floats:
    total = np.zeros(len(levels))
    for column, (when_same, otherwise) in zip(levels.T, priors, strict=True):
        if same is not None:
            when_same = _SAME * when_same + np.bincount(column, same, MISSING + 1)[:MISSING]
            otherwise = _OTHERS * otherwise + np.bincount(column, 1 - same, MISSING + 1)[:MISSING]
        weights = np.log(when_same / when_same.sum()) - np.log(otherwise / otherwise.sum())
        # To agree less is never better.
        weights[Agreement.NEAR :] = np.minimum.accumulate(np.minimum(weights[Agreement.NEAR :], weights[0]))
        total += np.append(weights, 0.0)[column]
    return total


def _prior(ends: Integers, same: Floats | None) -> float:
    """The log-odds of a pair against both of its individuals having no counterpart."""
    if same is None:
        return float(np.log(_PRIOR_ODDS))
    matched = same.sum()
    odds = (matched + _PRIOR_ODDS * _OTHERS) / (len(same) - matched + _OTHERS)
    shares = [min(matched / (len(np.unique(end)) + _SAME), 0.8) for end in ends.T]
    return float(np.log(odds / ((1 - shares[0]) * (1 - shares[1]))))


def _one_to_one(odds: Floats, ends: Integers) -> Floats:
    """Marginals by belief propagation: a pair loses by the rivals of each end, as far as they are free."""
    sources, targets = ends.T
    free = np.ones(len(odds))
    for _ in range(10):
        bids = odds * free
        claims = odds / (1 + np.maximum(np.bincount(sources, bids)[sources] - bids, 0))
        free = 1 / (1 + np.maximum(np.bincount(targets, claims)[targets] - claims, 0))
    bids = odds * free
    return bids / (1 + np.bincount(sources, bids)[sources])
