import numpy as np

from owlsmith.core.alignment import nearest


def test_bags_find_the_partner_that_shares_rare_features():
    left, right = [{"lung", "left"}, {"bone"}], [{"left", "arm"}, {"lung", "left"}, {"left", "leg"}]
    assert list(nearest.nearest_bags(left, right, 1, 0.5)) == [(0, 1, 1.0)]


def test_a_feature_that_everything_has_brings_up_no_pairs():
    bags = [{"thing", n} for n in range(500)]
    assert [(i, j) for i, j, _ in nearest.nearest_bags(bags, bags, 500, 0)] == [(n, n) for n in range(500)]


def test_vectors_in_blocks_agree_with_all_pairs(monkeypatch):
    monkeypatch.setattr(nearest, "_BLOCK", 100)
    left, right = np.random.default_rng(0).normal(size=(2, 30, 8))
    places, cosines = nearest.nearest_vectors(left, right, 3)
    assert places == np.argsort(-left @ right.T)[:, :3].tolist()
    assert np.allclose(cosines, -np.sort(-left @ right.T)[:, :3])
