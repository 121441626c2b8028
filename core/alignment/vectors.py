"""Names that mean much the same, according to an embedding model."""

from collections.abc import Callable, Iterator

import numpy as np

from .clues import Pair, Side

Embed = Callable[[list[str]], np.ndarray]

_NEIGHBOURS = 10


def similar_meanings(source: Side, target: Side, embed: Embed, *, foreign: bool) -> Iterator[tuple[Pair, float, str]]:
    """Pairs with a weight in log-odds and the evidence in words."""
    yield from ()
