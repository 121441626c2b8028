from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.answers.disambiguation import narrowing_question

JOS = [f"<http://example.org/jo{n}>" for n in (1, 2, 3)]
THINGS = [f"<http://example.org/t{n}>" for n in range(8)]


def conversation(answerer, candidates, meant, weights=None):
    """The questions that are put to someone who means one candidate, and the candidates left at the end."""
    asked, left = [], dict.fromkeys(candidates, 1.0) | (weights or {})
    with answerer.reading() as known:
        while split := narrowing_question(known, left):
            asked.append(split)
            left = {term: weight for term, weight in left.items() if (term in split.yes) == (meant in split.yes)}
    return asked, list(left)


def test_questions_stop_when_the_candidates_are_told_apart(staff):
    splits, left = conversation(staff, JOS, JOS[0])
    assert [split.text for split in splits] == ["Is it a Supplier?", "Is it member of Research?"]
    assert [split.yes for split in splits] == [{JOS[2]}, {JOS[1]}]
    assert left == JOS[:1]
    assert conversation(staff, JOS[:1], JOS[0]) == ([], JOS[:1])


def test_the_likely_candidate_is_asked_about_first(staff):
    splits, _ = conversation(staff, JOS, JOS[0], {JOS[0]: 2})
    assert [split.yes for split in splits] == [{JOS[0]}]


def test_eight_things_take_three_even_splits(asking):
    answerer = asking("".join(f":t{n} :colour {n & 1} ; :size {n & 2} ; :shape {n & 4} ." for n in range(8)))
    for meant in THINGS:
        assert [len(split.yes) for split in conversation(answerer, THINGS, meant)[0]] == [4, 2, 1]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), min_size=2, max_size=8))
def test_enough_questions_tell_all_candidates_apart(asking, colours):
    answerer = asking("".join(f':t{n} rdfs:label "Twin" ; :colour {c} .' for n, c in enumerate(colours)))
    twins = THINGS[: len(colours)]
    for meant in twins:
        splits, left = conversation(answerer, twins, meant)
        assert left == [meant] and len(splits) < len(twins)


def test_a_description_gives_what_the_others_lack(staff):
    assert staff.describe(JOS[1], JOS) == "Jo Park (:jo2): an Employee; is member of Research"
