import numpy as np

from owlsmith.core.alignment.conditional_logit import ChoiceSets


def test_the_weights_behind_simulated_choices_are_recovered():
    rng, weights = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    table = rng.normal(size=(3000 * 3, 3))
    utility = np.column_stack([(table @ weights).reshape(-1, 3), np.zeros(3000)]) + rng.gumbel(size=(3000, 4))
    right = (utility.argmax(axis=1)[:, None] == np.arange(3)).ravel()
    rows, columns = np.nonzero(table)
    choices = ChoiceSets(np.arange(len(table)) // 3, rows, columns, table[rows, columns])
    assert np.allclose(choices.fit(np.ones(len(table), bool), right, np.zeros(3)), weights, atol=0.15)
