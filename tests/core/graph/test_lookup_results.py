import math
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.errors import InputError
from owlsmith.core.graph.lookup_results import entry, normalised_google_distance, plain


def distance(x, y, both, size):
    counts = {("x",): x, ("y",): y, ("x", "y"): both}
    return normalised_google_distance("x", "y", SimpleNamespace(count=lambda *asked: counts[asked], size=lambda: size))


def test_horse_and_rider_are_as_far_apart_as_in_the_paper():
    assert distance(46_700_000, 12_200_000, 2_630_000, 8_058_044_651) == pytest.approx(0.443, abs=0.001)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 5, 0, 9), None),
        ((5, 0, 0, 9), None),
        ((4, 5, 0, 9), math.inf),
        ((5, 5, 5, 9), 0),
        ((9, 9, 9, 9), 0),
        ((5, 5, 7, 9), 0),
        ((4, 4, 1, 8), 2),
    ],
)
def test_the_edges_of_the_distance(counts, expected):
    assert distance(*counts) == expected


def test_an_index_smaller_than_a_count_is_refused():
    with pytest.raises(InputError, match="cannot hold 4 documents"):
        distance(5, 3, 2, 4)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(1, 10**6), min_size=4, max_size=4, unique=True).map(sorted))
def test_the_distance_is_symmetric_and_follows_the_formula(counts):
    both, x, y, size = counts
    expected = (math.log(y) - math.log(both)) / (math.log(size) - math.log(x))
    assert distance(x, y, both, size) == distance(y, x, both, size) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<B>Hear</B>t<br/>wall &lt;b&gt;", "Heart wall <b>"),
        ("List<T>, x < 5 and y > 3, a&notb", "List<T>, x < 5 and y > 3, a&notb"),
        ("red\x1b[31m\n\ud800line", "red [31m line"),
    ],
)
def test_plain_text_loses_markup_and_nothing_else(markup, text):
    assert plain(markup) == text


def test_an_entry_without_a_name_is_called_by_its_address():
    assert entry("s", "http://e/1", ["", "<b></b>"]).label == "http://e/1"
