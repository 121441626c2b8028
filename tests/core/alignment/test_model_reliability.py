import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.blackboard import Blackboard
from owlsmith.core.alignment.model_reliability import NEVER, Reliability, guessing_chance, local_trust, reliability
from owlsmith.core.alignment.questions import AlignmentQuestion, Judgement
from owlsmith.core.alignment.routing import (
    QuestionRound,
    RoutingRules,
    batches,
    next_round,
    no_longer_pays,
    open_questions,
)
from owlsmith.core.alignment.rulings import rule

quick = settings(derandomize=True, max_examples=100, deadline=None)


def question(subject, p=0.5, other=None, **fields):
    return AlignmentQuestion(
        "match", f"<s:{subject}>", f"<t:{other or subject}>", {"yes": p, "no": 1 - p}, {}, **fields
    )


def probes(count, wrong=0):
    asked = [question(f"p{n}", truth=("yes", "no")[n % 2]) for n in range(count)]
    return [(probe, ("yes", "no")[(n + (n < wrong)) % 2]) for n, probe in enumerate(asked)]


def board(questions, answers=()):
    given = [*probes(20), *answers]
    return Blackboard([*questions, *(q for q, _ in probes(20))], [Judgement(q.id, "api", a, 0.9) for q, a in given])


def test_the_chance_of_guessing_is_the_binomial_tail():
    assert guessing_chance(probes(20, wrong=4)) == pytest.approx(6196 / 2**20)
    assert reliability(probes(20, wrong=4))
    assert reliability(probes(20, wrong=5)) is None
    assert reliability(probes(4)) is None


def test_about_one_coin_in_a_hundred_passes():
    draw = random.Random(0)
    flips = ([(probe, draw.choice(["yes", "no"])) for probe, _ in probes(20)] for _ in range(2000))

    assert sum(reliability(answers) is not None for answers in flips) < 25


def test_a_model_that_passes_and_then_agrees_with_everything_loses_its_trust():
    unlikely = [(question(n, 0.15 + n % 5 / 10), "yes") for n in range(150)]

    assert reliability(probes(20), unlikely) is None


@quick
@given(st.lists(st.tuples(st.sampled_from([0.5, 0.7, 0.9, 1.0]), st.sampled_from([True] * 9 + [False])), max_size=40))
def test_local_trust_is_the_lowest_confidence_that_qualifies(comparisons):
    def qualifies(level):
        agreed = [agrees for confidence, agrees in comparisons if confidence >= level]
        return len(agreed) >= 10 and 10 * sum(agreed) >= 9 * len(agreed)

    assert local_trust(comparisons) == min((c for c, _ in comparisons if qualifies(c)), default=NEVER)


@quick
@given(st.floats(0.01, 0.99), st.floats(0.55, 0.95), st.floats(0.55, 0.95))
def test_a_question_has_value_only_if_an_answer_could_change_the_decision(p, sensitivity, specificity):
    trusted, asked = Reliability(sensitivity, specificity), question(1, p)
    after = [trusted.posterior(asked, answer)["yes"] for answer in ("no", "yes")]

    assert after[0] < p < after[1]
    assert trusted.value(asked) > 0 if after[0] < 0.499 < 0.501 < after[1] else trusted.value(asked) > -1e-9
    assert after[0] <= 0.5 <= after[1] or trusted.value(asked) == pytest.approx(0)


def test_strong_evidence_outweighs_an_answer():
    sure, unsure = question(1, 0.97), question(2, 0.7)
    read = board([sure, unsure], [(sure, "no"), (unsure, "no")])

    assert read.belief(sure)["yes"] > 0.5 > read.belief(unsure)["yes"]


def test_a_no_to_one_candidate_says_nothing_of_its_rival():
    first, second = question(1, 0.55), question(1, 0.4, "other")

    assert board([first, second], [(first, "no")]).belief(second) == second.prior


def test_the_most_doubtful_are_asked_first_and_the_settled_never():
    questions = [question(1, 0.8), question(2, 0.52), question(3, 0.3), question(4, 0.99), question(5, 0.6, exact=True)]
    read = board(questions)
    waiting = {"match": open_questions(read, "match", RoutingRules(), lambda _: False)}

    assert next_round(read, waiting, ["api"], RoutingRules()) == ("match", [questions[n].id for n in (1, 2, 0)])


@pytest.mark.parametrize(("changed", "dried"), [(1, True), (2, False)])
def test_asking_stops_when_a_round_changes_under_one_decision_in_a_hundred(changed, dried):
    questions = [question(n, 0.6 if n < changed else (0.2, 0.8)[n % 2]) for n in range(160)]
    read = board(questions, [(q, "no" if n < changed else ("no", "yes")[n % 2]) for n, q in enumerate(questions)])

    assert no_longer_pays(read, QuestionRound("match", [q.id for q in questions])) is dried


def test_batches_keep_their_rank_and_lose_their_order():
    questions = [question(n) for n in range(50)]
    cut = batches(questions, 20)

    assert [{q.id for q in batch} for batch in cut] == [{q.id for q in questions[n : n + 20]} for n in (0, 20, 40)]
    assert cut[0] != questions[:20]


def test_evidence_that_overstates_its_case_is_not_held_against_the_model():
    sceptical = [(question(n, 0.3 + n % 5 / 10), "yes" if n % 5 == 4 else "no") for n in range(150)]

    trusted = reliability(probes(20), sceptical)

    assert trusted.credit < 0.5
    assert trusted.sensitivity > 0.8


@pytest.mark.parametrize(
    ("said", "parent", "holds", "tier"),
    [("<t:b>", "<t:b>", True, "api"), ("none", "<t:a>", False, "api"), ("<t:c>", "<t:a>", True, "evidence")],
)
def test_an_answer_moves_or_withdraws_a_placement_unless_it_is_outweighed(said, parent, holds, tier):
    asked = AlignmentQuestion("place", "<s:x>", "", {"<t:a>": 0.5, "<t:b>": 0.3, "<t:c>": 0.001, "none": 0.199}, {})

    ruling = rule(board([asked], [(asked, said)]), asked, {"api": "m"})

    assert (ruling.object, ruling.holds, ruling.tier) == (parent, holds, tier)
