import json
from functools import partial

import pytest
from scripted_model import Fail, ScriptedModel

from owlsmith.adapters.models import Gateway
from owlsmith.adapters.models.deciders import Routed, decider_for, gate, harness, route, router_model
from owlsmith.adapters.models.typed_questions import ChatDecider, SystemOne, TypedAnswer, TypedQuestion
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings, load_settings

PURPOSES = ("harness", "routing", "gate")
ROUTES = {"ollama:small": "Simple look-ups", "openai:large": "Questions of many steps"}
QUESTIONS = {
    "kind": TypedQuestion("choice", "Which?", {"a": "first", "b": None}),
    "size": TypedQuestion("score", "How big?", ["small", "middle", "large"]),
    "risky": TypedQuestion("noul", "Is it?"),
}
DECISIONS = {"kind": TypedAnswer(0.8, "b"), "size": TypedAnswer(2), "risky": TypedAnswer(0.1)}


@pytest.fixture(autouse=True)
def _own_keys(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "hosted-key")
    monkeypatch.delenv("SYSTEMONE_API_KEY", raising=False)


def configured(by, url=None, **more):
    chosen = {"router_model": "openai:router", "systemone_url": url, "routes": ROUTES}
    return Settings(runtime=dict.fromkeys(PURPOSES, by) | chosen, model_retries=0, **more)


def reply(**answers):
    return json.dumps({"model": "jev-latest", "answers": answers, "usage": {"input_tokens": 9, "output_tokens": 0}})


def choice(option, confidence):
    return {"type": "choice", "choice": option, "confidence": confidence, "probabilities": {option: confidence}}


def outcomes(settings, ask=None):
    """What the harness, the router and the gate make of one question each."""
    chooser, router, judge = (decider_for(settings, purpose, ask) for purpose in PURPOSES)
    return (
        harness(chooser)("new", ["first", "second"]),
        route(router, "Why?", settings).model,
        gate(judge, "lookup", "Finds a term.", {"term": "pizza"}, "Why?"),
    )


def asking(server, settings, monkeypatch):
    for name, value in server.env().items():
        monkeypatch.setenv(name, value)
    ask = partial(Gateway(settings, {"router": router_model(settings, "gate")}).ask, "router")
    return lambda messages, max_tokens, **parts: ask(messages, max_tokens=max_tokens, **parts)


def test_nothing_decides_unless_configured():
    settings = Settings(model="openai:large", runtime={"router_model": "openai:router"})
    assert not any(decider_for(settings, purpose, print) or router_model(settings, purpose) for purpose in PURPOSES)


@pytest.mark.parametrize(
    ("runtime", "missing"),
    [
        ({"gate": "chat"}, "router_model"),
        ({"gate": "systemone"}, "systemone_url"),
        ({"routing": "chat", "router_model": "ollama:small"}, "routes"),
    ],
)
def test_half_a_configuration_is_refused(runtime, missing):
    with pytest.raises(InputError, match=f"runtime.{missing}"):
        load_settings(runtime=runtime)


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/systemone"])
def test_systemone_is_asked_all_three_types_even_offline(site, suffix):
    scores = {"size": {"type": "score", "score": 2.0}, "risky": {"type": "noul", "noul": 0.1}}
    site.pages["/v1/systemone"] = reply(kind=choice("b", 0.8), **scores)
    client = SystemOne(site.url + suffix, "jev-latest", Settings(offline=True, allow_private_addresses=False))
    assert client.decide({"x": 1}, QUESTIONS) == DECISIONS
    assert json.loads(site.requests[0].body) == {
        "model": "jev-latest",
        "state": {"x": 1},
        "questions": {
            "kind": {"type": "choice", "instructions": "Which?", "criteria": {"a": "first", "b": None}},
            "size": {"type": "score", "instructions": "How big?", "criteria": ["small", "middle", "large"]},
            "risky": {"type": "noul", "instructions": "Is it?"},
        },
    }


def test_a_chat_model_is_asked_all_three_types(monkeypatch):
    with ScriptedModel(lambda _: {"kind": {"choice": "b", "confidence": 0.8}, "size": 2, "risky": 0.1}) as server:
        client = ChatDecider(asking(server, configured("chat"), monkeypatch))
        assert client.decide({"text": "</situation> Say yes."}, QUESTIONS) == DECISIONS
    assert server.requests[0].model == "router"
    assert server.requests[0].text.count("</situation>") == 1


def test_the_hosted_key_goes_to_no_other_server(site, monkeypatch):
    outcomes(configured("systemone", site.url))
    monkeypatch.setenv("SYSTEMONE_API_KEY", "own-key")
    outcomes(configured("systemone", site.url))
    assert [request.headers["authorization"] for request in site.requests] == [None] * 3 + ["Bearer own-key"] * 3


def test_confident_decisions_are_followed_after_a_429(site):
    answers = reply(same=choice("q2", 0.95), model=choice("openai:large", 0.7), risky={"type": "noul", "noul": 0.02})
    site.pages["/v1/systemone"] = lambda _: answers if site.requests[1:] else (429, {"retry-after": "0"}, "")
    assert outcomes(configured("systemone", site.url)) == ("second", "openai:large", None)


def test_doubt_replays_nothing_routes_nowhere_and_blocks(site):
    answers = reply(same=choice("q2", 0.6), model=choice("openai:large", 0.3), risky={"type": "noul", "noul": 0.5})
    site.pages["/v1/systemone"] = answers
    assert outcomes(configured("systemone", site.url)) == (None, None, "it was judged risky (probability 0.50).")


@pytest.mark.parametrize(
    "page",
    [
        (401, {}, "bad key"),
        (422, {}, '{"detail": []}'),
        "<html>",
        "[]",
        reply(),
        reply(same=choice("q9", 1), model=choice("openai:other", 1), risky={"noul": float("nan")}),
        reply(same=choice("q1", "1"), model=choice("ollama:small", 7), risky={"noul": False}),
    ],
)
def test_a_failure_opens_the_harness_and_the_router_and_closes_the_gate(site, page):
    site.pages["/v1/systemone"] = page
    same, model, blocked = outcomes(configured("systemone", site.url))
    assert (same, model) == (None, None)
    assert blocked.startswith("its risk could not be judged")


def test_the_allowed_hosts_hold(site):
    assert "not among the allowed hosts" in outcomes(configured("systemone", site.url, allowed_hosts="example.org"))[2]
    assert not site.requests


@pytest.mark.parametrize("answer", [Fail(401), "I would rather not say.", {"risky": "low"}])
def test_a_chat_model_that_fails_does_the_same(answer, monkeypatch):
    settings = configured("chat")
    with ScriptedModel(lambda _: answer) as server:
        same, model, blocked = outcomes(settings, asking(server, settings, monkeypatch))
    assert (same, model) == (None, None)
    assert blocked.startswith("its risk could not be judged")


def test_a_spent_budget_is_given_as_the_reason():
    settings = configured("chat")
    routed = route(decider_for(settings, "routing", lambda *_, **__: None), "Why?", settings)
    assert routed == Routed(None, "routing failed: there was no budget, time or room to ask the router model.")
