import numpy as np
import pytest

from owlsmith.adapters import vector_index
from owlsmith.adapters.vector_index import index_maker
from owlsmith.core.answers.retrieval.vectors import unit
from owlsmith.core.errors import InputError

VECTORS = unit(np.random.default_rng(0).normal(size=(200, 16)).astype(np.float32))


@pytest.mark.parametrize("name", ["chroma", "exact"])
def test_the_nearest_come_first_and_indexes_are_kept_apart(name, tmp_path):
    whole, few = index_maker(name, tmp_path)(VECTORS), index_maker(name, tmp_path)(VECTORS[:2])
    expected = [sorted(range(200), key=lambda row: -VECTORS[row] @ query)[:5] for query in VECTORS[:3]]
    assert whole.nearest(VECTORS[:3], 5) == expected
    assert few.nearest(VECTORS[1:2], 5) == [[1, 0]]


def test_an_unknown_back_end_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match="chroma, exact"):
        index_maker("faiss", tmp_path)


def test_a_chroma_index_is_built_once_and_again_after_damage(tmp_path, monkeypatch):
    builds, build, make = [], vector_index._built, index_maker("chroma", tmp_path)
    monkeypatch.setattr(vector_index, "_built", lambda vectors: builds.append(1) or build(vectors))
    first, second = make(VECTORS), make(VECTORS)
    assert first.nearest(VECTORS[:3], 5) == second.nearest(VECTORS[:3], 5) and len(builds) == 1
    [archive] = tmp_path.rglob("*.zip")
    content = bytearray(archive.read_bytes())
    content[len(content) // 2] ^= 1
    archive.write_bytes(content)
    assert make(VECTORS).nearest(VECTORS[:1], 1) == [[0]] and len(builds) == 2


def test_only_the_latest_indexes_are_kept_and_none_has_to_be(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_index, "_KEPT", 1)
    for size in (2, 3):
        index_maker("chroma", tmp_path)(VECTORS[:size])
    [archive] = tmp_path.rglob("*.zip")
    assert index_maker("chroma", archive)(VECTORS[:2]).nearest(VECTORS[1:2], 1) == [[1]]
