"""Finding the items of two collections that are most alike, without comparing all pairs."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import chain

import numpy as np

from .integer_columns import join

Bags = Sequence[Collection[Hashable]]
Neighbours = Iterator[tuple[int, int, float]]

# A feature may bring up this many pairs for each item that has it, which keeps the work linear.
_PAIRS_PER_ITEM = 20
# A partner counts among the best only with this share of the best one's likeness.
_CLOSE = 0.6
_BLOCK = 1 << 22


def nearest_bags(left: Bags, right: Bags, count: int, floor: float, extras: tuple[Bags, Bags] = ((), ())) -> Neighbours:
    """Each item's best few partners by TF-IDF cosine, from an inverted index: (left, right, cosine).

    ``extras`` are further features of each item. They add to what two items share, but not to their lengths.
    """
    features = dict.fromkeys(chain(*left, *right, *extras[0], *extras[1]))
    numbers = {feature: number for number, feature in enumerate(features)}
    own = [_postings(bags, numbers) for bags in (left, right)]
    (rows, row_features), (columns, column_features) = (
        np.hstack((postings, _postings(bags, numbers))) for postings, bags in zip(own, extras, strict=True)
    )
    in_left, in_right = (np.bincount(found, minlength=len(numbers)) for found in (row_features, column_features))
    weights = np.log1p((len(left) + len(right)) / (in_left + in_right)) ** 2
    row_norms, column_norms = (np.sqrt(np.bincount(items, weights[found])) for items, found in own)

    order = np.argsort(column_features, kind="stable")
    is_rare = in_left * in_right <= _PAIRS_PER_ITEM * (in_left + in_right)
    at, other_at = join(np.where(is_rare[row_features], row_features, -1), column_features[order])
    keys = rows[at] * len(right) + columns[order[other_at]]
    keys, places = np.unique(keys, return_inverse=True)
    rows, columns = np.divmod(keys, max(len(right), 1))
    cosines = np.bincount(places, weights[row_features[at]]) / (row_norms[rows] * column_norms[columns])
    enough = cosines >= floor
    return _best(rows[enough], columns[enough], cosines[enough], count)


def nearest_vectors(left: np.ndarray, right: np.ndarray, count: int) -> tuple[list[list[int]], list[list[float]]]:
    """For each left row, the nearest right rows and their cosines, the nearest first. Memory stays within a block."""
    count = min(count, len(right))
    step = max(1, _BLOCK // len(right))
    places, cosines = [], []
    for start in range(0, len(left), step):
        block = left[start : start + step] @ right.T
        best = np.argpartition(-block, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, axis=1), kind="stable"), axis=1)
        places += best.tolist()
        cosines += np.take_along_axis(block, best, axis=1).tolist()
    return places, cosines


def _postings(bags: Bags, numbers: dict[Hashable, int]) -> np.ndarray:
    items = np.repeat(np.arange(len(bags)), np.fromiter(map(len, bags), np.int64))
    return np.stack((items, np.fromiter(map(numbers.__getitem__, chain(*bags)), np.int64)))


def _best(rows: np.ndarray, columns: np.ndarray, cosines: np.ndarray, count: int) -> Neighbours:
    # Rounded, so that the order in which features were added up cannot decide a tie.
    cosines = cosines.round(6)
    keep = np.zeros(len(rows), bool)
    for items in (rows, columns):
        order = np.lexsort((-cosines, items))
        ranked = items[order]
        firsts = np.searchsorted(ranked, ranked)
        is_close = cosines[order] >= _CLOSE * cosines[order[firsts]]
        keep[order[(np.arange(len(order)) - firsts < count) & is_close]] = True
    return zip(rows[keep].tolist(), columns[keep].tolist(), cosines[keep].tolist(), strict=True)
