from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.integer_columns import best, column, join

quickly = settings(max_examples=60, derandomize=True, deadline=None)


@quickly
@given(st.lists(st.integers(-1, 6)), st.lists(st.integers(0, 4)).map(sorted))
def test_join_gives_the_pairs_that_nested_loops_give(left, right):
    pairs = [(i, j) for i, a in enumerate(left) for j, b in enumerate(right) if a == b]
    assert list(zip(*join(column(left), column(right)), strict=True)) == pairs


@quickly
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5))))
def test_best_keeps_the_top_of_each_group_and_the_order_of_ties(rows):
    ranked = sorted(range(len(rows)), key=lambda at: -rows[at][1])
    wanted = [at for group in range(4) for at in [at for at in ranked if rows[at][0] == group][:2]]
    assert best(column(row[0] for row in rows), column(row[1] for row in rows), 2).tolist() == wanted
