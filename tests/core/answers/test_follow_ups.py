import pytest

from owlsmith.core.answers import Ambiguous


def chat(answerer, first, *questions):
    """The values of each answer after the first."""
    answer, found = answerer.answer(first), []
    for question in questions:
        turn = {"focus": answer.about, "previous": answer.question}
        found.append(answerer.values(question, **turn))
        answer = answerer.answer(question, **turn)
    return found


def test_a_pronoun_or_a_bare_property_means_the_thing_last_asked_about(staff):
    assert chat(staff, "Who is Ada Stone?", "What is her phone number?", "What is the age?") == ["555 01", "41"]


def test_a_fragment_takes_the_place_of_what_it_is_like(staff, menu):
    assert chat(staff, "Ada Stone's phone", "And Bea Wells?", "What about the manager?") == ["555 02", "cy"]
    assert chat(menu, "Does a Caprese have ham?", "And a Croque?", "What about tomatoes?") == ["true", ""]


def test_a_list_becomes_a_count_and_back(staff):
    assert chat(staff, "Who works in Sales?", "How many?", "and Research?", "Who are they?") == ["3", "2", "cy jo2"]


def test_a_pronoun_that_fits_two_people_is_ambiguous(staff):
    before = staff.answer("Who is the manager of Ada Stone?")
    after = staff.answer("What is her phone number?", focus=before.about, previous=before.question)
    assert after == Ambiguous("her", ("<http://example.org/ada>", "<http://example.org/bea>"))


def test_a_fragment_after_a_question_that_was_not_understood_is_not_defined_instead(staff):
    assert staff.answer("And Bea Wells?", previous="Is Ada Stone the oldest in Sales?") is None


@pytest.mark.parametrize(
    "question",
    [
        "And Bea?",
        "what about Research",
        "How many?",
        "Why?",
        "Are they older than forty?",
        "Who else?",
        "Who runs that?",
        "Which is cheaper?",
        "Who works there?",
        "In Lyon?",
        "What is the phone number?",
        "Who founded the department?",
        "Who is the youngest?",
    ],
)
def test_questions_that_need_the_earlier_turn(staff, question):
    assert staff.is_follow_up(question)


@pytest.mark.parametrize(
    "question",
    ["Who works in Sales?", "How many classes are there?", "Which suppliers that sell ham are in this graph?", "Ada"],
)
def test_questions_that_stand_alone(staff, question):
    assert not staff.is_follow_up(question)
