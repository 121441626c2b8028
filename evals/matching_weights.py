"""Fit the matcher's table of weights to reference alignments. `matching.py --fit` runs it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from owlsmith.core.alignment.alignment_format import Reference
from owlsmith.core.alignment.competition import compete, numbered
from owlsmith.core.alignment.pair_scores import PairScores
from owlsmith.core.alignment.phrases import family
from owlsmith.core.alignment.weights import WEIGHTS, Weights

NAMES = list(WEIGHTS)
# Each weight is pulled towards 0, and not towards today's, which has seen every task.
PULL = 0.3
# A right pair counts for this many wrong ones. References leave out many right pairs, and a doubtful match only costs
# a row to review, where a missed one is lost. F1 is highest at 2 / F1 - 1, so more where matching is harder.
RIGHT, RIGHT_ACROSS_LANGUAGES = 2, 3
# What must count against a pair at least, though the tasks have few examples of it.
AT_MOST = {
    "words differ": -1.5,
    "words differ: numbers": -2.0,
    "word added: number": -2.0,
    "no word in common": -0.5,
    "similar names: property": -0.5,
    "word added: property": -0.5,
    "ends differ": -3.0,
    "ends unmatched": -1.5,
    "ends differ in breadth": -0.5,
    **dict.fromkeys(
        [
            "parents unrelated",
            "same name: loose synonym",
            "same name: broad or narrow synonym",
            "same name: exact synonym",
            "same name: other language",
        ],
        0.0,
    ),
}
AT_LEAST = dict.fromkeys(
    ["definitions agree", "ends compatible", "descendants match", "similar names: same words"], 0.0
)
STEPS = 40


class Table(NamedTuple):
    """The candidate pairs of two ontologies."""

    rows: np.ndarray
    columns: np.ndarray
    features: np.ndarray
    # The log-odds from evidence whose weight is not fitted.
    fixed: np.ndarray
    right: np.ndarray


def table_of(pairs: PairScores, reference: Reference, weights: Weights, *, partial: bool) -> Table:
    pairs.chances()
    undecided, wanted = set(reference.undecided), set(reference.pairs)
    entities, mapped = pairs.source.ontology.entities, {source for source, _ in wanted}
    # Many references map only classes, and a partial one says nothing of the terms that it leaves out.
    kinds = {family(entities[iri]) == "class" for iri in mapped if iri in entities}
    found = [
        pair
        for pair in pairs.totals
        if pair not in undecided
        and (family(entities[pair[0]]) == "class") in kinds
        and (pair[0] in mapped or not partial)
    ]
    features = np.array([[each.get(name, 0) for name in NAMES] for each in map(pairs.features, found)], float)
    fixed = np.array([pairs.totals[pair] for pair in found]) - features @ [weights[name] for name in NAMES]
    return Table(*numbered(found), features, fixed, np.array([pair in wanted for pair in found]))


def fit(tasks: Collection[Sequence[Table]]) -> dict[str, float]:
    """Logistic regression in which rival pairs compete, by Newton's method. A task counts by the root of its size."""
    low, high = (
        np.array([bounds.get(name, end) for name in NAMES]) for bounds, end in ((AT_LEAST, -np.inf), (AT_MOST, np.inf))
    )
    weights = np.zeros(len(NAMES)).clip(low, high)
    for _ in range(STEPS):
        slope, curvature = -PULL * weights, PULL * np.eye(len(NAMES))
        for tables in tasks:
            share = min(1, (100 / max(sum(table.right.sum() for table in tables), 1)) ** 0.5)
            for rows, columns, features, fixed, right in tables:
                chances = compete(rows, columns, features @ weights + fixed)
                counts = share * np.where(
                    right, np.where(features[:, NAMES.index("meaning")], RIGHT_ACROSS_LANGUAGES, RIGHT), 1
                )
                slope += (counts * (right - chances)) @ features
                curvature += (features.T * (counts * chances * (1 - chances))) @ features
        free, step = ~((weights <= low) & (slope < 0) | (weights >= high) & (slope > 0)), np.zeros(len(NAMES))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights = (weights + step / max(1, abs(step).max())).clip(low, high)
        if abs(step).max() < 0.01:
            break
    return {name: round(float(weight), 2) + 0 for name, weight in zip(NAMES, weights, strict=True)}
