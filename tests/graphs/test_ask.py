"""The ask graph with no model: the cache, the closure, conversations and traces."""

import asyncio
import json
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from owlsmith.adapters.storage import snapshots
from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.core.store import Fact
from owlsmith.graphs import ask, build_ask
from owlsmith.state.checkpoints import open_checkpointer
from owlsmith.state.settings import Settings

NS = "http://example.org/ns#"
ZOO = """
:Animal a owl:Class . :Bird a owl:Class ; rdfs:subClassOf :Animal . :Owl a owl:Class ; rdfs:subClassOf :Bird .
:Keeper a owl:Class . :Vet a owl:Class .
:keeper a owl:ObjectProperty ; rdfs:label "keeper" . :phone a owl:DatatypeProperty ; rdfs:label "phone" .
:hedwig a :Owl ; rdfs:label "Hedwig" ; :keeper :sam1 .
:sam1 a :Keeper ; rdfs:label "Sam Reed" ; :phone "111" .
:sam2 a :Vet ; rdfs:label "Sam Reed" ; :phone "222" .
"""
PARENTS = "What are the parents of Owl?"
SAM = "What is the phone of Sam Reed?"
THREAD = {"configurable": {"thread_id": "talk"}}


@pytest.fixture(autouse=True)
def _offline(_own_home, monkeypatch):
    monkeypatch.setenv("OWLSMITH_OFFLINE", "true")
    monkeypatch.setenv("OWLSMITH_RETRIEVAL__MODE", "lexical")


@pytest.fixture
def zoo(inline):
    return {"ontologies": [inline(ZOO)]}


@pytest.fixture
def zoo_file(inline, tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(inline(ZOO)["content"])
    return path


def values(output):
    return [value["value"].removeprefix(NS) for value in output["values"]]


def test_the_closure_answers_with_evidence_and_proofs(zoo):
    output = ask.invoke(zoo | {"question": "Is Hedwig an Animal?"})

    assert (output["answered"], output["tier"], output["cache"], values(output)) == (True, "graph", None, ["true"])
    assert {f"{NS}hedwig", f"{NS}Animal"} <= set(output["evidence"])
    assert any("input.ttl" in line for fact in output["facts"] for line in fact["proof"])
    assert output["usage"]["calls"] == 0
    json.dumps(output)


DEFINED = """:near a owl:TransitiveProperty . :Bird rdfs:subClassOf [ owl:onProperty :near ; owl:hasValue :pond ] .
:pond :near :gate . :Visible owl:equivalentClass [ owl:onProperty :near ; owl:hasValue :gate ] ."""


def test_the_reasoner_completes_an_answer_and_its_proof_spells_out_restrictions(inline):
    output = ask.invoke({"ontologies": [inline(ZOO + DEFINED)], "question": "Is Hedwig a Visible?"})
    proof = "\n".join(line for fact in output["facts"] for line in fact["proof"])
    assert values(output) == ["true"]
    assert ":Bird rdfs:subClassOf (:near value :pond)" in proof
    assert "_:" not in proof


def test_an_answer_that_the_reasoner_had_no_time_for_is_not_kept(inline):
    request = {"ontologies": [inline(ZOO + DEFINED)], "question": "What are the instances of Visible?"}
    assert "ran out of time" in build_ask(Settings(reasoner_timeout=1e-9)).invoke(request)["notes"][0]
    assert f"{NS}hedwig" in ask.invoke(request)["evidence"]


def test_it_runs_asynchronously_and_inside_a_chain(zoo):
    request = zoo | {"question": PARENTS, "use_cache": False}

    assert asyncio.run(ask.ainvoke(request)) == ask.invoke(request) == (RunnableLambda(dict) | ask).invoke(request)


def test_what_the_graph_cannot_answer_gets_the_closest_facts(zoo):
    output = ask.invoke(zoo | {"question": "Why does Hedwig dislike rain?"})

    assert (output["answered"], output["tier"], output["values"]) == (False, "none", [])
    assert f"{NS}hedwig" in output["evidence"]


def test_a_repeated_question_is_hot_and_opens_nothing(zoo_file, monkeypatch):
    request = {"ontologies": [zoo_file], "question": PARENTS}
    first = build_ask().invoke(request)
    monkeypatch.setattr(snapshots, "load", None)
    monkeypatch.setattr(snapshots, "open_workspace", None)

    assert build_ask().invoke(request) == first | {"cache": "hot"}


def test_the_cache_can_be_left_out(zoo):
    request = zoo | {"question": PARENTS}

    turns = (request | {"use_cache": False}, request, request | {"use_cache": False})

    assert [ask.invoke(turn)["cache"] for turn in turns] == [None] * 3


@pytest.mark.parametrize("edited", ["zoo.ttl", "birds.ttl"])
def test_a_changed_file_or_import_never_gets_an_old_answer(inline, tmp_path, edited):
    imports = "<http://example.org/zoo> a owl:Ontology ; owl:imports <http://example.org/birds> ."
    (tmp_path / "zoo.ttl").write_text(inline(imports)["content"])
    (tmp_path / "birds.ttl").write_text(inline(f"<http://example.org/birds> a owl:Ontology . {ZOO}")["content"])
    request, chat = {"ontologies": [tmp_path / "zoo.ttl"], "question": PARENTS}, build_ask(None, InMemorySaver())
    assert values(chat.invoke(request, THREAD)) == ["Bird"]

    with (tmp_path / edited).open("a") as file:
        file.write(":Owl rdfs:subClassOf :Hunter .")

    assert "Hunter" in values(chat.invoke({"question": PARENTS}, THREAD))
    assert "Hunter" in values(ask.invoke(request))


def test_a_thread_is_a_conversation_that_another_process_can_carry_on(zoo_file, tmp_path):
    with open_checkpointer(tmp_path / "talk.sqlite") as saver:
        build_ask(None, saver).invoke({"ontologies": [zoo_file], "question": "What is an Owl?"}, THREAD)
    zoo_file.unlink()

    with open_checkpointer(tmp_path / "talk.sqlite") as saver:
        output = build_ask(None, saver).invoke({"question": "What are its parents?"}, THREAD)

    assert values(output) == ["Bird"]


def test_a_follow_up_is_neither_kept_nor_replayed(zoo):
    chat = build_ask(None, InMemorySaver())
    ask.invoke(zoo | {"question": "What are its parents?"})
    answers = []
    for subject in ("an Owl", "a Bird"):
        chat.invoke(zoo | {"question": f"What is {subject}?"}, THREAD)
        answers += values(chat.invoke({"question": "What are its parents?"}, THREAD))

    assert answers == ["Bird", "Animal"]
    assert not ask.invoke(zoo | {"question": "What are its parents?"})["answered"]


def test_nothing_of_an_earlier_turn_leaks_into_the_next(zoo):
    chat = build_ask(None, InMemorySaver())
    chat.invoke(zoo | {"question": PARENTS, "clarify": True, "use_cache": False, "samples": 3, "max_calls": 0}, THREAD)
    with pytest.raises(InputError, match="empty"):
        chat.invoke({"question": " ", "clarify": True}, THREAD)

    assert chat.invoke({"question": SAM}, THREAD) == ask.invoke(zoo | {"question": SAM, "use_cache": False})
    assert chat.invoke({"question": SAM}, THREAD)["cache"] == "hot"
    assert chat.get_state(THREAD).values["turn"]["budget"]["calls"] is None
    with pytest.raises(InputError, match="needs question"):
        chat.invoke({"samples": 2}, THREAD)


def test_an_ambiguous_name_gets_its_candidates(zoo):
    output = ask.invoke(zoo | {"question": SAM})

    assert not output["answered"]
    assert [one["iri"] for one in output["candidates"]] == [f"{NS}sam1", f"{NS}sam2"]
    assert "Keeper" in output["answer"] and "Vet" in output["answer"]


@pytest.mark.parametrize(("reply", "phones"), [("Yes.", ["111"]), (False, ["222"]), (f"{NS}sam2", ["222"]), ("eh", [])])
def test_a_clarification_settles_a_name_for_this_turn_only(zoo, reply, phones):
    chat = build_ask(None, InMemorySaver())
    ask.invoke(zoo | {"question": SAM})
    chat.invoke(zoo | {"question": PARENTS}, THREAD)

    waiting = chat.invoke({"question": SAM, "clarify": True}, THREAD)
    output = chat.invoke(Command(resume=reply), THREAD)

    assert waiting["__interrupt__"][0].value["question"].endswith("Is it a Keeper?")
    assert waiting["answer"] == ""
    assert values(output) == phones
    assert len(ask.invoke(zoo | {"question": SAM})["candidates"]) == 2


def test_what_was_spoken_of_is_the_likeliest_candidate(zoo):
    chat = build_ask(None, InMemorySaver())
    chat.invoke(zoo | {"question": "List the instances of Vet"}, THREAD)

    waiting = chat.invoke({"question": SAM, "clarify": True}, THREAD)

    assert waiting["__interrupt__"][0].value["candidates"][0]["iri"] == f"{NS}sam2"


def test_each_event_is_sent_once_and_ends_in_the_trace(zoo):
    chat = build_ask(None, InMemorySaver())
    turns = (zoo | {"question": SAM, "clarify": True}, Command(resume="yes"))

    events = [event for turn in turns for event in chat.stream(turn, THREAD, stream_mode="custom")]

    kinds = [event["kind"] for event in events if event["kind"] not in ("progress", "stage.measured")]
    assert kinds == ["question.asked", "question.asked", "answer.given"]
    (saved,) = (Settings().home / "traces").rglob("*.json")
    assert all(part in saved.read_text() for part in (SAM, "Is it a Keeper?", "leads to", "111"))


def test_a_failing_trace_store_does_not_lose_the_answer(zoo, zoo_file):
    output = build_ask(Settings(runtime={"trace_folder": zoo_file})).invoke(zoo | {"question": PARENTS})

    assert values(output) == ["Bird"]
    assert "trace was not saved" in output["notes"][-1]


def test_a_store_keeps_the_sources_of_its_facts_beside_a_file(zoo_file, tmp_path):
    subclass = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
    with open_store(tmp_path / "kb", create=True) as store:
        store.add([Fact(f"<{NS}BarnOwl>", subclass, f"<{NS}Owl>", None, "<urn:chat:1>", "model")])

    output = ask.invoke({"ontologies": [tmp_path / "kb", zoo_file], "question": "Is BarnOwl a Bird?"})

    sources = {(source["source"], source["by"]) for fact in output["facts"] for source in fact["sources"]}
    assert output["answered"]
    assert sources == {("urn:chat:1", "model"), ("urn:owlsmith:file:zoo.ttl", "file")}


def test_the_context_can_bring_an_embedder(zoo):
    embedded = []

    class Counting(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            embedded.extend(texts)
            return super().embed_documents(texts)

    graph = build_ask(Settings(retrieval={"mode": "text", "index": "exact"}))
    graph.invoke(zoo | {"question": "Why does Hedwig dislike rain?"}, context={"embeddings": Counting(size=8)})

    assert any("owl" in text.lower() for text in embedded)


def test_the_context_cannot_widen_the_operators_settings(zoo_file):
    ask.invoke({"ontologies": [zoo_file], "question": PARENTS})
    graph = build_ask(Settings(allow_local_files=False))

    with pytest.raises(InputError, match="local files may not be read"):
        graph.invoke({"ontologies": [zoo_file], "question": PARENTS})
    with pytest.raises(InputError, match="offline"):
        graph.invoke({"ontologies": ["http://127.0.0.1:9/a.ttl"], "question": PARENTS}, context={"offline": False})


@pytest.mark.parametrize(
    ("change", "context", "message"),
    [
        ({"ontologies": []}, {}, "needs ontologies"),
        ({"ontologies": [Path("nowhere.ttl")]}, {}, "no such file"),
        ({"question": "why " * 600}, {}, "longer than 2,000"),
        ({"samples": 0}, {}, "samples cannot be 0"),
        ({}, {"model": "gpt"}, "is not a model"),
        ({}, {"embeddings": "some/model"}, "LangChain embedder"),
    ],
)
def test_bad_input_is_named(zoo, change, context, message):
    with pytest.raises(InputError, match=message):
        ask.invoke(zoo | {"question": PARENTS} | change, context=context)


def test_every_step_is_drawn_with_a_way_in_and_a_way_out():
    drawn = ask.get_graph()

    assert {edge.source for edge in drawn.edges} == drawn.nodes.keys() - {"__end__"}
    assert {edge.target for edge in drawn.edges} == drawn.nodes.keys() - {"__start__"}


@pytest.mark.parametrize("mistyped", ["Define Keepr", "Defnie Keeper", "Define Keeeper"])
def test_a_short_question_with_a_typo_is_replayed_and_says_which_it_answers(zoo, mistyped):
    first, again = (ask.invoke(zoo | {"question": question}) for question in ("Define Keeper", mistyped))
    assert (again["cache"], again["answer"]) == ("short-term", first["answer"])
    assert again["notes"] == ["This is the answer to the earlier question “Define Keeper”"]


@pytest.mark.parametrize("other", ["Ann Bakker", "ann bakker", "Anm Baker"])
def test_one_persons_name_is_never_a_typo_of_anothers(inline, other):
    staff = inline(':Baker a owl:Class . :p1 a :Baker ; rdfs:label "Ann Baker" ; :phone "555 01" .')
    first, second = (
        ask.invoke({"ontologies": [staff], "question": f"What is the phone of {name}?"})
        for name in ("Ann Baker", other)
    )
    assert first["answered"]
    assert (second["cache"], second["answered"]) == (None, False)
