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

_LEVELS = len(Agreement)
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
_ROUNDS, _MOST_LOG_ODDS, _MOST_OVERLAP = 25, 25.0, 0.8


def chances(compared: Integers, kinds: Sequence[Kind], ends: Integers, groups: Integers, offsets: Floats) -> Floats:
    """A probability for each pair, given that an individual is the same as one of the other side at most.

    Args:
        compared: A row for each field that both of a pair have: the pair's number, the field's, and the Agreement.
        kinds: Of each field.
        ends: A row for each pair, with the numbers of its two individuals.
        groups: The number of each pair's class. Each class has estimates of its own.
        offsets: Other evidence on each pair, in log-odds.
    """
    pairs, fields, levels = compared.T
    # An estimate is for one field in one class.
    estimates, estimate = np.unique(groups[pairs] * len(kinds) + fields, return_inverse=True)
    priors = np.array([_PRIORS[kinds[number % len(kinds)]] for number in estimates]).reshape(-1, 2, _LEVELS)
    cells = estimate * _LEVELS + levels
    members = [np.bincount(np.unique(np.column_stack((groups, end)), axis=0)[:, 0]) for end in ends.T]

    def counts(weights: Floats) -> Floats:
        return np.bincount(cells, weights[pairs], len(estimates) * _LEVELS).astype(float).reshape(-1, _LEVELS)

    same, others = np.zeros(len(ends)), np.zeros(len(ends))
    for _ in range(_ROUNDS):
        weights = _weights(_SAME * priors[:, 0] + counts(same), _OTHERS * priors[:, 1] + counts(others))
        matched, unmatched = (np.bincount(groups, found) for found in (same, others))
        # The odds of a pair are against both of its individuals having no counterpart.
        odds = (matched + _PRIOR_ODDS * _OTHERS) / (unmatched + _OTHERS)
        for count in members:
            odds /= 1 - np.minimum(matched / (count + _SAME), _MOST_OVERLAP)
        log_odds = np.bincount(pairs, weights.ravel()[cells], len(ends)) + np.log(odds)[groups] + offsets
        same = _one_to_one(np.exp(np.minimum(log_odds, _MOST_LOG_ODDS)), ends)
        others = 1 - same
    return same


def _weights(when_same: Floats, otherwise: Floats) -> Floats:
    """The log-likelihood ratio of each level, from a row of counts for each estimate. To agree less is never better."""
    ratios = when_same / when_same.sum(1, keepdims=True) / (otherwise / otherwise.sum(1, keepdims=True))
    unequal = np.minimum(ratios[:, Agreement.NEAR :], ratios[:, :1])
    ratios[:, Agreement.NEAR :] = np.minimum.accumulate(unequal, axis=1)
    return np.log(ratios)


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
