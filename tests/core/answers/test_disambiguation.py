from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.answers.disambiguation import narrowing_questions

JOS = [f"<http://example.org/jo{n}>" for n in (1, 2, 3)]
THINGS = [f"<http://example.org/t{n}>" for n in range(8)]


def test_questions_stop_when_the_candidates_are_told_apart(staff):
    splits = narrowing_questions(staff, JOS, 5)
    assert [split.text for split in splits] == ["Is it a Supplier?", "Is it member of Research?"]
    assert [split.yes for split in splits] == [{JOS[2]}, {JOS[1]}]
    assert narrowing_questions(staff, JOS, 1) == splits[:1]
    assert narrowing_questions(staff, JOS[:1], 5) == []


def test_the_likely_candidate_is_asked_about_first(staff):
    assert narrowing_questions(staff, JOS, 1, {JOS[0]: 2})[0].yes == {JOS[0]}


def test_eight_things_take_three_even_splits(asking):
    answerer = asking("".join(f":t{n} :colour {n & 1} ; :size {n & 2} ; :shape {n & 4} ." for n in range(8)))
    assert [len(split.yes) for split in narrowing_questions(answerer, THINGS, 10)] == [4, 4, 4]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), min_size=2, max_size=8))
def test_a_large_budget_tells_all_candidates_apart(asking, colours):
    answerer = asking("".join(f':t{n} rdfs:label "Twin" ; :colour {c} .' for n, c in enumerate(colours)))
    twins = THINGS[: len(colours)]
    splits = narrowing_questions(answerer, twins, 20)
    assert len({tuple(twin in split.yes for split in splits) for twin in twins}) == len(twins) > len(splits)


def test_a_description_gives_what_the_others_lack(staff):
    assert staff.describe(JOS[1], JOS) == "Jo Park (:jo2): an Employee; is member of Research"
