from collections import Counter

import pytest
from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st

from owlsmith.core.generation.bulk.fanout import Degrees, Fanout
from owlsmith.core.generation.bulk.pairing import Interleaving, Spread, zipf

quick = settings(max_examples=60, deadline=None, database=None)


@seed(1)
@quick
@given(st.integers(1, 900), st.integers(0, 3), st.integers(0, 9), st.floats(0, 1))
def test_degrees_add_up_within_their_bounds_and_each_link_finds_its_node(nodes, least, more, share):
    total = nodes * least + round(share * nodes * more)
    degrees = Degrees(nodes, total, Fanout.between(least, least + more), least, least + more, seed=4)
    spans = [degrees.links(node) for node in range(nodes)]
    assert [link for span in spans for link in span] == list(range(total))
    assert all(least <= len(span) <= least + more for span in spans)
    assert all(degrees.node(link) == node for node, span in enumerate(spans) for link in span)


@seed(1)
@quick
@given(st.lists(st.integers(0, 40), min_size=1, max_size=6))
def test_interleaving_keeps_each_sequence_in_order_and_can_be_undone(lengths):
    merged = Interleaving(lengths)
    parts = [merged.split(place) for place in range(sum(lengths))]
    assert sorted(parts, key=lambda part: part[0]) == [(at, n) for at, size in enumerate(lengths) for n in range(size)]
    assert [merged.join(*part) for part in parts] == list(range(sum(lengths)))


@seed(1)
@quick
@given(
    st.integers(1, 200),
    st.sampled_from([(0, 1), (0, 7), (2, 7), (1, 900)]),
    st.floats(0, 1),
    st.sampled_from([None, 0, 0.5, 2]),
    st.integers(1, 4),
)
def test_dealt_links_keep_to_the_bounds_and_each_target_finds_its_own(targets, bounds, share, skew, together):
    links = targets * bounds[0] + round(share * targets * (min(bounds[1], 9) - bounds[0]))
    assume(links and together <= targets)
    spread = Spread(links, targets, bounds, skew, together, shuffled=together == 1)
    dealt = [spread.target(link) for link in range(links)]
    for target in range(targets):
        own = list(spread.links(target))
        assert bounds[0] <= len(own) <= bounds[1]
        assert [dealt[link] for link in own] == [(target, rank) for rank in range(len(own))]
    windows = (dealt[start : start + together] for start in range(links))
    assert all(len({target for target, _ in window}) == len(window) for window in windows)


@pytest.mark.parametrize("skew", [0.5, 1, 1.3])
def test_draws_follow_zipf_s_law_beyond_the_first_ranks_too(skew):
    drawn = Counter(zipf(skew)((n + 0.5) / 50_000, 5000) for n in range(50_000))
    weights = [rank**-skew for rank in range(1, 5001)]
    for ranks in (range(1), range(1, 10), range(1000, 5000)):
        expected = sum(weights[rank] for rank in ranks) / sum(weights)
        assert sum(drawn[rank] for rank in ranks) / 50_000 == pytest.approx(expected, rel=0.01)
