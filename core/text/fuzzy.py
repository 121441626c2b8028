"""Find the known words that are spelt nearly like a given one."""

from collections.abc import Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, Prefix


def closest(word: str, known: Iterable[str], likeness: float = 0.6, limit: int = 1) -> list[str]:
    """The known words that have at least this share of their letters in common with it, the most alike first.

    >>> closest("mincont", ["maxcount", "mincount", "name"], limit=3)
    ['mincount', 'maxcount']
    """
    found = process.extract(word, sorted(known), scorer=Indel.normalized_similarity, score_cutoff=likeness, limit=limit)
    return [other for other, _, _ in found]


def within_edits(word: str, known: Collection[str], edits: int, limit: int | None = None) -> list[tuple[str, int]]:
    """The known words that at most so many edits lead to, each with their number, the nearest first.

    An edit adds, drops or changes a letter, or swaps two.
    """
    found = process.extract(word, known, scorer=OSA.distance, score_cutoff=edits, limit=limit)
    return [(other, int(distance)) for other, distance, _ in found]


def is_one_edit(word: str, other: str) -> bool:
    return OSA.distance(word, other, score_cutoff=1) == 1


def shared_start(word: str, other: str) -> int:
    """The number of letters with which both words begin."""
    return Prefix.similarity(word, other)
