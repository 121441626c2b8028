import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlsmith.core.budget import Budget, OverBudget, Usage, estimate_tokens, totals


def used(role="worker", dollars=0.25, estimated=False):
    return Usage(
        role=role,
        model="m",
        calls=1,
        input_tokens=70,
        output_tokens=30,
        seconds=2,
        dollars=dollars,
        estimated=estimated,
    )


def test_totals_add_up_overall_and_by_role():
    sums = json.loads(json.dumps(totals([used(), used(), used("reviewer", estimated=True)])))
    assert (sums["calls"], sums["tokens"], sums["seconds"], sums["dollars"]) == (3, 300, 6, 0.75)
    assert [(role["tokens"], role["estimated"]) for role in sums["roles"].values()] == [(200, False), (100, True)]
    assert totals([])["tokens"] == totals([])["dollars"] == 0


def test_an_unknown_price_is_not_zero():
    usages = [used(), used("reviewer", dollars=None)]
    assert totals(usages)["dollars"] is None
    assert totals(usages)["roles"]["worker"]["dollars"] == 0.25
    assert Budget(dollars=100).minus(usages).dollars == 0


def test_what_is_left_is_never_negative_and_no_limit_stays_none():
    assert Budget(5, 150, 1).minus(iter([used(), used()])) == Budget(3, 0, 0.5)
    assert Budget().minus([used(dollars=None)]) == Budget()


@given(
    st.integers(0, 50),
    st.integers(0, 10**7),
    st.floats(0, 1000),
    st.lists(st.floats(0, 1e6), min_size=1, max_size=12),
)
def test_shares_use_the_budget_and_never_exceed_it(calls, tokens, dollars, weights):
    shares = Budget(calls, tokens, dollars).split(weights)
    assert sum(share.calls for share in shares) == calls
    assert sum(share.tokens for share in shares) == (tokens if calls else 0)
    assert sum(share.dollars for share in shares) <= dollars


def test_few_calls_go_to_the_heaviest_and_take_the_tokens_with_them():
    assert Budget(2, 1002).split([1, 6, 4]) == [Budget(0, 0), Budget(1, 601), Budget(1, 401)]
    assert [share.calls for share in Budget(3).split([100, 1, 1])] == [1, 1, 1]
    assert Budget().split([1, 2]) == [Budget(), Budget()]
    assert Budget(3).split([]) == []


@pytest.mark.parametrize(
    ("budget", "dollars"),
    [(Budget(calls=0), 0), (Budget(tokens=99), 0), (Budget(dollars=1), 2), (Budget(dollars=1), None)],
)
def test_a_call_that_could_exceed_any_limit_is_refused(budget, dollars):
    Budget(1, 100, 0).require(100, 0)
    with pytest.raises(OverBudget):
        budget.require(100, dollars)


def test_digits_and_other_scripts_count_a_token_a_byte():
    assert estimate_tokens("2024-12-31") == 10
    assert estimate_tokens("玻璃") == 6
    assert estimate_tokens("the cat sat") == 3
