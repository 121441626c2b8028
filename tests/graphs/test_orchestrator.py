"""The models here are scripted."""

import random
from collections import Counter
from contextlib import contextmanager

import pytest
from pairs import Pair, answering, is_probe, questions_in
from scripted_model import Fail, ScriptedModel

from owlsmith.graphs import build_integrate, integrate
from owlsmith.state.settings import Settings

PAIR = Pair(30)
LOCAL, API = {"local": "ollama:small"}, {"api": "openai:large"}
NONE = ("", "none")
KNOWING = answering(PAIR.truth)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return build_integrate(Settings(home=tmp_path_factory.mktemp("home"))).invoke(PAIR.request)


@pytest.fixture
def serving(monkeypatch):
    @contextmanager
    def serve(large=KNOWING, small=KNOWING):
        with ScriptedModel(lambda request: {"large": large, "small": small}[request.model](request)) as server:
            for name, value in (server.env() | {"OWLSMITH_MODEL_RETRIES": "0"}).items():
                monkeypatch.setenv(name, value)
            yield server

    return serve


def calls(server):
    return Counter(request.model for request in server.requests)


def any_exact(question):
    return random.Random(str(question)).choice(question["candidates"]), "exact"


def test_a_good_model_mends_what_the_evidence_cannot_tell(serving, alone):
    with serving() as server:
        result = integrate.invoke(PAIR.request, context=API)

    assert PAIR.mistakes(result) == 0 < PAIR.mistakes(alone) - 50
    assert max(len(questions_in(request)) for request in server.requests) == 60  # the target is shown whole
    assert all(map(is_probe, questions_in(server.requests[0])))
    asked = [match for match in result["matches"] if match["tier"] == "api"]
    assert len(asked) == 90
    assert all(
        "the API model openai:large said that the source term is the same as this one (0.90)" in match["evidence"]
        for match in asked
    )
    assert result["report"]["usage"]["calls"] == len(server.requests)


@pytest.mark.parametrize("tier", [LOCAL, API], ids=["local", "api"])
@pytest.mark.parametrize(
    "script",
    [
        answering(lambda question: random.Random(question["source"]["name"]).choice([any_exact(question), NONE])),
        answering(any_exact),
        answering(lambda _: NONE),
        answering(lambda question: (question["candidates"][0], "exact")),
        answering(lambda question: (question["candidates"][0], "broader")),
        answering(lambda question: (question["source"]["name"], "exact")),
        answering(lambda _: ("perhaps", "exact")),
        lambda _: "I would rather not.",
        lambda _: Fail(500),
    ],
    ids=["coin", "yes", "no", "first", "broader", "echo", "garbled", "prose", "down"],
)
def test_a_model_that_does_not_beat_guessing_changes_nothing(serving, alone, script, tier):
    with serving(script, script) as server:
        result = integrate.invoke(PAIR.request, context=tier)

    assert result["matches"] == alone["matches"]
    assert 1 <= len(server.requests) <= 8
    assert result["report"]["log"]


def test_a_confident_local_model_spares_the_api_but_for_the_audit(serving):
    with serving() as server:
        result = integrate.invoke(PAIR.request, context=LOCAL | API)

    sizes = {model: [len(questions_in(r)) for r in server.requests if r.model == model] for model in ("small", "large")}
    audited = sum(not is_probe(q) for r in server.requests if r.model == "large" for q in questions_in(r))
    assert PAIR.mistakes(result) == 0
    assert max(sizes["small"]) == 8
    assert 17 <= audited <= 19  # a tenth of 180
    assert any(line.startswith("Round 1: local_trust went from 0.80 to 0.90") for line in result["report"]["log"])


def test_a_local_model_that_is_only_good_at_the_test_is_never_trusted_again(serving):
    bluffing = answering(lambda q: PAIR.truth(q) if is_probe(q) or q["id"] % 2 else any_exact(q), lambda _: 0.99)

    with serving(small=bluffing):
        result = build_integrate(Settings(integrate={"round_size": 100, "audit": 0.4})).invoke(
            PAIR.request, context=LOCAL | API
        )

    assert result["report"]["local_trust"] == "NEVER"
    assert any("to NEVER" in line for line in result["report"]["log"])
    assert result["report"]["models"]["api"]["match"]["answers"] > 110


def test_past_the_budget_the_local_answer_stands_and_is_marked(serving):
    with serving(small=answering(PAIR.truth, lambda _: 0.6)) as server:
        result = integrate.invoke(PAIR.request | {"max_calls": 2}, context=LOCAL | API)

    assert calls(server)["large"] == 2
    assert PAIR.mistakes(result) == 0
    assert result["report"]["tiers"]["matches"]["budget"] > 50


@pytest.mark.parametrize("tier", [LOCAL, API], ids=["local", "api"])
@pytest.mark.parametrize("most", [0, 1, 2, 4])
def test_the_calls_of_all_tasks_stay_within_the_budget(serving, tier, most):
    with serving() as server:
        integrate.invoke(PAIR.request | {"max_calls": most, "tasks": ["match", "edge", "place"]}, context=tier)

    assert len(server.requests) == (most if most > 1 else 0)


def test_every_dollar_counts_whichever_tier_spends_it(serving):
    graph = build_integrate(Settings(prices={"ollama:small": (1, 1), "openai:large": (2, 2)}))

    with serving():
        usage = graph.invoke(PAIR.request | {"max_dollars": 0.02}, context=LOCAL | API)["report"]["usage"]

    assert 0.01 < usage["dollars"] <= 0.02


def test_what_the_local_model_leaves_out_goes_up(serving):
    with serving(small=answering(lambda q: PAIR.truth(q) if is_probe(q) or q["id"] > 4 else None)):
        result = integrate.invoke(PAIR.request, context=LOCAL | API)

    assert PAIR.mistakes(result) == 0
    assert result["report"]["models"]["local"]["unanswered"] > 50


def test_when_the_api_goes_down_the_local_answers_stand(serving):
    def failing(request):
        return KNOWING(request) if all(map(is_probe, questions_in(request))) else Fail(503)

    with serving(failing, answering(PAIR.truth, lambda _: 0.6)) as server:
        result = integrate.invoke(PAIR.request, context=LOCAL | API)

    assert PAIR.mistakes(result) == 0
    assert calls(server)["large"] <= 5
    assert "budget" not in result["report"]["tiers"]["matches"]


@pytest.mark.parametrize(
    ("policy", "models"),
    [("evidence", set()), ("local", {"small"}), ("api", {"large"}), ("routed", {"small", "large"})],
)
def test_a_policy_chooses_the_tiers(serving, policy, models):
    with serving() as server:
        integrate.invoke(Pair(6).request | {"policy": policy}, context=LOCAL | API)

    assert set(calls(server)) == models


def test_the_capped_policy_has_a_budget_of_its_own(serving):
    with serving() as server:
        build_integrate(Settings(integrate={"call_cap": 2})).invoke(PAIR.request | {"policy": "capped"}, context=API)

    assert calls(server) == {"large": 2}


def test_answers_are_cached_for_one_model_alone(serving):
    with serving() as server:
        first = integrate.invoke(PAIR.request, context=API)
        paid = len(server.requests)
        second = integrate.invoke(PAIR.request, context=API)
        assert len(server.requests) == paid
        integrate.invoke(PAIR.request, context={"api": "openai:small"})

    assert second["matches"] == first["matches"]
    assert calls(server) == {"large": paid, "small": paid}


def test_edges_and_placements_are_asked_about_too(serving):
    pair = Pair(20)
    about = pair.scatter()
    request = pair.request | {"tasks": ["edge", "place"], "about": about}

    with serving(answering(pair.truth)):
        before, after = integrate.invoke(request), integrate.invoke(request, context=API)

    right = [
        sum(pair.parents[e["subject_label"]] == e["object_label"] for e in run["edges"]) for run in (before, after)
    ]
    assert right[0] < right[1] == len(after["edges"]) == len(about)
    assert {edge["tier"] for edge in after["edges"]} == {"api"}
    assert any("the API model openai:large said" in row["evidence"][-1] for row in after["placements"])
    assert after["report"]["models"]["api"]["match"]["answers"] == 0


def test_a_models_links_come_out_with_their_relation_unless_implied(serving, inline):
    source = inline(":Sensor a owl:Class . :Gauge rdfs:subClassOf :Sensor . :Storey a owl:Class . :Zone a owl:Class .")
    target = inline(":Floor rdfs:subClassOf :Place . :Robot rdfs:subClassOf :Agent . :Plan a owl:Class .", "b.ttl")
    target["content"] = target["content"].replace("/ns#", "/other#")
    parents = {"gauge": "sensor", "floor": "place", "robot": "agent"}
    said = {"sensor": ("agent", "broader"), "gauge": ("agent", "broader"), "storey": ("floor", "exact")}

    def script(request):
        def on_probe(name, candidates):
            right = {other: "narrower" for other in candidates if parents.get(other) == name}
            right |= {parents.get(name): "broader", name: "exact"}
            return next(((other, right[other]) for other in candidates if other in right), NONE)

        if "<note>" in request.text:
            return answering(lambda q: said.get(q["source"]["name"], NONE))(request)
        return answering(lambda q: on_probe(q["source"]["name"], q["candidates"]))(request)

    with serving(script) as server:
        result = integrate.invoke({"source": source, "target": target, "tasks": ["match"]}, context=API)

    found = {(row["subject_label"], row["relation"], row["object_label"]) for row in result["matches"]}
    assert found == {("sensor", "broadMatch", "agent"), ("storey", "equivalent", "floor")}
    assert {row["reason"] for row in result["queue"]} == {"only a model proposes it"}
    assert len(server.requests) == 2
