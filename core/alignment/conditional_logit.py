"""A conditional logit model, which learns the weight of each kind of evidence from known choices."""

from dataclasses import dataclass

import numpy as np

from .integer_columns import Flags, Floats, Ints, firsts

_MAX_STEPS = 12
# Few examples leave a weight near its default, and many overrule it.
_PULL_TO_DEFAULT = 1.0


@dataclass(frozen=True)
class ChoiceSets:
    """Options, sorted by question. Each question also has "none of these", which scores 0."""

    questions: Ints
    # The cells of a sparse table with a row for each option and a column for each weight.
    rows: Ints
    columns: Ints
    values: Floats

    def scores(self, weights: Floats) -> Floats:
        return np.bincount(self.rows, self.values * weights[self.columns], len(self.questions)).astype(float)

    def fit(self, known: Flags, right: Flags, defaults: Floats) -> Floats:
        """The weights that best explain which of the ``known`` options are ``right``, by Newton's method."""
        if not known.any():
            return defaults
        cells = known[self.rows]
        rows, columns, values = (np.cumsum(known) - 1)[self.rows[cells]], self.columns[cells], self.values[cells]
        questions, right = np.cumsum(firsts(self.questions[known])) - 1, right[known]
        size, slots = len(defaults), questions[rows] * len(defaults) + columns
        table = np.zeros((len(questions), size))
        table[rows, columns] = values

        def judged(weights: Floats) -> tuple[float, Floats, Floats]:
            chances = shares(questions, table @ weights)
            on_right = np.bincount(questions, chances * right)
            on_none = 1 - np.bincount(questions, chances)
            likelihood = np.log(np.maximum(np.where(on_right > 0, on_right, on_none), 1e-12)).sum()
            loss = _PULL_TO_DEFAULT * ((weights - defaults) ** 2).sum() / 2 - likelihood
            return loss, chances, chances * right / np.maximum(on_right, 1e-300)[questions]

        weights = defaults
        loss, chances, wanted = judged(weights)
        for _ in range(_MAX_STEPS):
            slope = (wanted - chances) @ table - _PULL_TO_DEFAULT * (weights - defaults)
            # Unlikely options hardly bend the curve, and an inexact curvature only costs a step.
            live = chances > 0.01
            felt = np.where(live, chances, 0)
            means = np.bincount(slots, values * felt[rows], (questions[-1] + 1) * size).reshape(-1, size)
            weighted = table[live] * np.sqrt(chances[live])[:, None]
            curvature = weighted.T @ weighted - means.T @ means + _PULL_TO_DEFAULT * np.eye(size)
            step = np.linalg.solve(curvature, slope)
            if slope @ step < 2:
                return weights + step
            while (trial := judged(weights + step))[0] > loss and abs(step).max() > 1e-3:
                step /= 2
            weights, (loss, chances, wanted) = weights + step, trial
        return weights


def shares(questions: Ints, scores: Floats) -> Floats:
    """The probability of each option."""
    odds = np.exp(np.clip(scores, -30, 30))
    return odds / (1 + np.bincount(questions, odds)[questions])
