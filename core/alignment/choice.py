"""How much each kind of evidence counts: a conditional logit, fitted to choices whose answers are known."""

from dataclasses import dataclass

import numpy as np

from .columns import Flags, Floats, Ints, firsts

_MAX_STEPS = 12
# Few examples leave a weight near its default, and many overrule it.
_PULL_TO_DEFAULT = 1.0


@dataclass(frozen=True)
class Choices:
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
        table = np.zeros((known.sum(), len(defaults)), np.float32)
        table[(np.cumsum(known) - 1)[self.rows[cells]], self.columns[cells]] = self.values[cells]
        begins, right = firsts(self.questions[known]), right[known]
        starts, questions = np.flatnonzero(begins), np.cumsum(begins) - 1

        def judged(weights: Floats) -> tuple[float, Floats, Floats]:
            scores = np.einsum("ij,j->i", table, weights.astype(np.float32)).astype(float)
            chances = shares(questions, scores)
            on_right = np.bincount(questions, chances * right)
            on_none = 1 - np.bincount(questions, chances)
            likelihood = np.log(np.maximum(np.where(on_right > 0, on_right, on_none), 1e-12)).sum()
            loss = _PULL_TO_DEFAULT * ((weights - defaults) ** 2).sum() / 2 - likelihood
            return loss, chances, chances * right / np.maximum(on_right, 1e-300)[questions]

        weights = defaults
        loss, chances, wanted = judged(weights)
        for _ in range(_MAX_STEPS):
            slope = np.einsum("ij,i->j", table, (wanted - chances).astype(np.float32))
            slope = slope - _PULL_TO_DEFAULT * (weights - defaults)
            weighted = table * chances.astype(np.float32)[:, None]
            means = np.add.reduceat(weighted, starts)
            curvature = weighted.T @ table - means.T @ means + _PULL_TO_DEFAULT * np.eye(len(defaults))
            step = np.linalg.solve(curvature, slope)
            if slope @ step < 1:
                return weights + step
            while (trial := judged(weights + step))[0] > loss and abs(step).max() > 1e-3:
                step /= 2
            weights, (loss, chances, wanted) = weights + step, trial
        return weights


def shares(questions: Ints, scores: Floats) -> Floats:
    """The probability of each option."""
    odds = np.exp(np.clip(scores, -30, 30))
    return odds / (1 + np.bincount(questions, odds)[questions])
