"""Integrate's agent, against a scripted model."""

import json
from contextlib import ExitStack

import pytest
from cast import by_turn, section, turn
from langgraph.checkpoint.memory import InMemorySaver
from pairs import Pair, answering
from scripted_model import Call, Fail, ScriptedModel

from owlsmith.core.alignment import bridge_axioms
from owlsmith.graphs import build_integrate
from owlsmith.state.settings import Settings

S, T = "http://example.org/source#", "http://example.org/target#"
# The names match crosswise, so only one of the two matches can be kept, and nothing but the comment tells which.
SOURCE = ':Pupil rdfs:subClassOf :Learner ; rdfs:comment "A child at school." .'
TARGET = ':Learner rdfs:subClassOf :Pupil . :Pupil rdfs:comment "The opening of the iris." .'
API, THREAD = {"api": "openai:large"}, {"configurable": {"thread_id": "t"}}


def rejecting(name):
    def verdict(request):
        pairs = [line for line in section(request, "pairs").splitlines() if line[0].isdigit()]
        found = [
            {"pair": number, "same": name not in line, "confidence": 0.95, "reason": "The definitions differ."}
            for number, line in enumerate(pairs, 1)
        ]
        return Call("match_verdict", {"verdicts": found})

    return verdict


@pytest.fixture
def investigate(monkeypatch):
    pair = Pair(30)
    request = pair.request
    for side, more in (("source", SOURCE), ("target", TARGET)):
        request[side]["content"] += more

    with ExitStack() as stack:

        def run(script, settings=None, **more):
            def answer(asked):
                return script(asked) if asked.tools else answering(pair.truth)(asked)

            server = stack.enter_context(ScriptedModel(answer))
            for name, value in server.env().items():
                monkeypatch.setenv(name, value)
            chosen = Settings(model_retries=0, integrate={"investigations": 1} | (settings or {}))
            result = build_integrate(chosen, InMemorySaver()).invoke(request | more, THREAD, context=API)
            return result, [asked for asked in server.requests if asked.tools]

        yield run


def kept(result):
    return {match["subject_label"].title() for match in result["matches"]} & {"Pupil", "Learner"}


@pytest.mark.parametrize(("rejected", "stays"), [("Pupil", "Learner"), ("Learner", "Pupil")])
def test_a_verdict_settles_a_tie_and_its_reason_reaches_the_curator(investigate, rejected, stays):
    result, asked = investigate(rejecting(rejected))
    assert kept(result) == {stays}
    assert "which is above it" in section(asked[0], "conflict")
    (row,) = (row for row in result["queue"] if row["subject_label"] == rejected.lower())
    assert "the model investigated: The definitions differ." in row["evidence"]
    assert len(result["report"]["checks"]["investigations"]) == 2
    assert any("investigated 1 of 1 hard case" in line for line in result["report"]["log"])


@pytest.mark.parametrize("whole", [True, False])
def test_the_tools_read_both_ontologies_and_try_matches_in_a_draft(investigate, monkeypatch, whole):
    monkeypatch.setattr(bridge_axioms, "WHOLE_TRIPLES", 10**6 if whole else 0)
    both = f"<{S}Pupil> owl:equivalentClass <{T}Pupil> . <{S}Learner> owl:equivalentClass <{T}Learner> ."
    under = {"subject": f"{S}Pupil", "predicate": "rdfs:subClassOf", "object": f"{T}Learner"}
    calls = [
        Call("sparql_select", {"query": f"SELECT ?said {{ <{T}Pupil> rdfs:comment ?said }}"}),
        Call("triplestore_add", {"turtle": both}),
        Call("claim_check", under),
        Call("triplestore_remove", {"subject": f"{S}Learner"}),
        Call("triplestore_remove", {"subject": f"{S}Pupil"}),
        Call("claim_check", under),
        Call("triplestore_add", {"turtle": f"<{S}Pupil> owl:equivalentClass <{T}Pupil>, <{T}Learner> ."}),
        Call("shacl_validator"),
        Call("triplestore_add", {"turtle": f"<{S}Pupil> rdfs:label 'x' ."}),
    ]
    result, asked = investigate(lambda request: rejecting("Pupil")(request) if turn(request) else calls)
    said = [message["content"] for message in asked[1].messages if message["role"] == "tool"]
    assert "opening of the iris" in said[0]
    assert len(json.loads(said[1])["problems"]) == 1 and json.loads(said[3])["problems"] == []
    assert [json.loads(said[at])["verdict"] for at in (2, 5)] == ["grounded", "unknown"]
    assert "Not valid" in said[7] and "is not a match" in said[8]
    assert kept(result) == {"Learner"}, "a trial in the draft decides nothing"
    assert bool(section(asked[0], "note")) != whole


@pytest.mark.parametrize(
    "script", [by_turn("I wonder."), by_turn(Fail(503)), by_turn(Call("match_verdict", {"verdicts": []}))]
)
def test_an_agent_that_gives_no_verdict_changes_nothing(investigate, script):
    result, asked = investigate(script, {"investigations": 5})
    alone, none = investigate(script, {"investigations": 0})
    assert (result["matches"], result["queue"]) == (alone["matches"], alone["queue"])
    assert asked and not none
    assert len({section(request, "pairs") for request in asked}) == 1


def test_a_verdict_is_paid_for_once(investigate):
    first, _ = investigate(rejecting("Pupil"))
    second, asked = investigate(rejecting("Learner"))
    assert not asked and second["matches"] == first["matches"]


def test_what_a_person_has_decided_is_not_investigated(investigate):
    table = {"name": "d.tsv", "content": f"subject_id\tobject_id\tdecision\n{S}Pupil\t{T}Pupil\treject\n"}
    result, asked = investigate(rejecting("Learner"), decisions=[table])
    assert kept(result) == {"Learner"}
    assert not any("Pupil" in section(request, "pairs") for request in asked)
