import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlsmith.adapters.models.recovery import find_object, storable, without_thoughts


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Use {braces}: {"a": 1} and {"b": 2}', {"a": 1}),
        ('Like {"x": 0}:\n```json\n{"a": [1, 2,],}\n```', {"a": [1, 2]}),
        ('So {"x": 0} is wrong.</think>{"a": 1}', {"a": 1}),
        ('{"a": "</think> ,} ```json {"}', {"a": "</think> ,} ```json {"}),
        ('{"a": "two\nlines", "b": NaN, "c": 1e999}', {"a": "two\nlines", "b": None, "c": None}),
    ],
)
def test_the_object_is_found(text, value):
    assert find_object(without_thoughts(text)) == (value, None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 1, "b": 12', {"a": 1}),
        ('{"a": "x", "b": "y"', {"a": "x", "b": "y"}),
        ('{"a": "x", "b": "y\\"', {"a": "x"}),
        ('{"a": {"b": 1, "c"', {"a": {"b": 1}}),
        ('{"a": [{"b": 1}, {"b": 2, "c": ', {"a": [{"b": 1}]}),
        ('{"a": "hal', None),
        ('[{"a": 1}, {"a": 2}]', None),
        ('{"a":' + "[" * 5000, None),
    ],
    ids=range(8),
)
def test_only_complete_members_are_salvaged(text, value):
    found, problem = find_object(text)
    assert found == value
    assert problem


@given(st.dictionaries(st.text(max_size=4), st.text(max_size=6) | st.integers(-999, 999) | st.none()), st.data())
def test_a_cut_at_any_place_never_changes_a_value(value, data):
    text = json.dumps(value)
    found, problem = find_object(text[: data.draw(st.integers(0, len(text) - 1))])
    assert (found or {}).items() <= value.items()
    assert "not valid" not in problem


def test_what_a_checkpoint_cannot_hold_is_replaced():
    assert storable({"a": "\ud83d", "b": 10**30, "c": float("inf")}) == {"a": "?", "b": 1e30, "c": None}
