"""Joins and groups over columns of integers, so that evidence for every class is gathered at once."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def column(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def paired(high: Ints, low: Ints) -> Ints:
    """Pack two numbers below 2**31 into one key, which sorts by the first."""
    return (high << 32) + low


def unpaired(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def firsts(ordered: Ints) -> Flags:
    """Where each run of equal values starts."""
    flags = np.ones(len(ordered), bool)
    flags[1:] = ordered[1:] != ordered[:-1]
    return flags


def distinct(values: Ints) -> Ints:
    # Several times faster on integers than np.unique, which hashes.
    ordered = np.sort(values)
    return ordered[firsts(ordered)]


def find(wanted: Ints, ordered: Ints) -> Ints:
    """The first position of each wanted value in a sorted column, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def among(wanted: Ints, ordered: Ints) -> Flags:
    return find(wanted, ordered) >= 0


def join(numbers: Ints, ordered: Ints) -> tuple[Ints, Ints]:
    """Every pair of positions that hold the same number. Numbers are small, and a negative one joins nothing."""
    sizes = np.bincount(ordered, minlength=numbers.max(initial=0) + 1)
    counts = np.where(numbers >= 0, sizes[numbers], 0)
    left = np.repeat(np.arange(len(numbers)), counts)
    shifts = (np.cumsum(sizes) - sizes)[numbers] - (np.cumsum(counts) - counts)
    return left, np.arange(len(left)) + shifts[left]


def best(groups: Ints, scores: Ints | Floats, limit: int) -> Ints:
    """The positions of each numbered group's highest scores, best first. No score is negative; ties keep order."""
    # One sort of integers, which are often nearly in order, is much faster than a sort by two keys.
    levels = (scores * ((2**31 - 1) / max(scores.max(initial=0), 1))).astype(np.int64)
    order = np.argsort((groups << 32) - levels, kind="stable")
    positions = np.arange(len(order))
    starts = np.maximum.accumulate(np.where(firsts(groups[order]), positions, 0))
    return order[positions - starts < limit]
