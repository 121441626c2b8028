import numpy as np
import pytest

from owlsmith.adapters.vector_index import index_maker
from owlsmith.core.errors import InputError
from owlsmith.core.recall.vectors import unit

VECTORS = unit(np.random.default_rng(0).normal(size=(200, 16)).astype(np.float32))


@pytest.mark.parametrize("name", ["chroma", "exact"])
def test_the_nearest_come_first_and_indexes_are_kept_apart(name):
    whole, few = index_maker(name)(VECTORS), index_maker(name)(VECTORS[:2])
    expected = [sorted(range(200), key=lambda row: -VECTORS[row] @ query)[:5] for query in VECTORS[:3]]
    assert whole.nearest(VECTORS[:3], 5) == expected
    assert few.nearest(VECTORS[1:2], 5) == [[1, 0]]


def test_an_unknown_back_end_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="chroma, exact"):
        index_maker("faiss")
