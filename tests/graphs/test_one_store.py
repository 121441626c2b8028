import asyncio
import json
from collections import Counter
from typing import TypedDict

import pytest
from cast import DEFAULTS, EMPTY_PLAN, part_of
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from live_server import live_server
from pydantic import TypeAdapter
from scripted_model import ScriptedModel

from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse
from owlsmith.core.store import Fact, Store
from owlsmith.graphs import ask, build_ask, build_generate, build_integrate, generate, integrate
from owlsmith.nodes.generate import report as report_step
from owlsmith.nodes.integrate import report as merge_step
from owlsmith.state.ask import AskOutput
from owlsmith.state.generate import GenerateOutput
from owlsmith.state.integrate import IntegrateOutput
from owlsmith.state.policy import served
from owlsmith.state.settings import Settings

BOATS = """
:Boat a owl:Class ; rdfs:label "boat" .
:motto a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:label "motto" ; rdfs:domain :Boat ; rdfs:range xsd:string .
:Boat rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :motto ; owl:minCardinality 1 ] .
"""
FLEET = """
@prefix f: <http://example.org/fleet#> .
f:Asset a owl:Class ; rdfs:label "asset" . f:Boat a owl:Class ; rdfs:label "boat" ; rdfs:subClassOf f:Asset .
"""
MODEL = "urn:owlsmith:model:openai:scripted"
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "graph.db"


@pytest.fixture
def requests(inline):
    boats, fleet = inline(BOATS, "boats.ttl"), inline(FLEET, "fleet.ttl")
    return {
        "generate": {"ontologies": [boats], "counts": {"Boat": 2}},
        "integrate": {"source": boats, "target": fleet},
        "ask": {"question": "How many assets are there?"},
    }


def held(path):
    with open_store(path, read_only=True) as opened:
        return opened.revision, list(opened.facts())


def test_generate_integrate_and_ask_share_a_store_and_the_proof_names_the_model(requests, store, monkeypatch):
    plan = EMPTY_PLAN | {"things": [{"id": "pearl", "class": ":Boat", "label": "Black Pearl", "note": ""}]}

    def script(request):
        return plan if part_of(request) == "plan" else DEFAULTS[part_of(request)](request)

    with ScriptedModel(script) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        roles = {"model": "openai:scripted", "models": {"supervisor": "openai:planner"}}
        made = generate.invoke(requests["generate"], context={"store": store, **roles})
    merged = integrate.invoke(requests["integrate"], context={"store": store})
    motto = ask.invoke({"question": "What is the motto of Black Pearl?"}, context={"store": store})
    assets = ask.invoke(requests["ask"], context={"store": str(store)})

    assert "Scripted wording" in motto["answer"]
    [fact] = motto["facts"]
    assert fact["sources"] == [{"source": MODEL, "by": "model"}]
    assert f"asserted by a model, source <{MODEL}>" in fact["proof"][0]
    assert "2" in assets["answer"], "the generated boats are assets only through the merge"

    facts = [fact for fact in held(store)[1] if fact.subject.startswith("<https://example.org/data/")]
    assert {fact.triple for fact in facts} == set(parse(made["data"], "data.ttl").graph)
    assert {f.source for f in facts if "Black Pearl" in f.object} == {"<urn:owlsmith:model:openai:planner>"}
    assert [f.triple[:2] for f in facts if f.by == "rule"] == [
        ("<https://example.org/data/boat-2>", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>")
    ]
    assert made["report"]["store"]["committed"] == len(facts) and MODEL in made["report"]["store"]["sources"]
    for schema, output in ((GenerateOutput, made), (IntegrateOutput, merged), (AskOutput, motto)):
        TypeAdapter(schema).validate_python(output, strict=True)


def test_a_recipes_data_is_committed_with_a_models_texts_as_the_models(inline, store, monkeypatch):
    names = [f"{kind} {thing}" for kind in ("Brass", "Quiet", "Solar", "Tiny") for thing in ("fan", "lamp", "clock")]
    request = {
        "ontologies": [inline(":Gadget a owl:Class .")],
        "recipe": {"format": 1, "classes": {":Gadget": {"count": 30}}},
    }
    with ScriptedModel(lambda asked: dict.fromkeys(asked.schema["properties"], names)) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        generate.invoke(request, context={"store": store, "model": "openai:scripted"})
    sources = Counter((fact.object[0], fact.by) for fact in held(store)[1])
    assert sources == {('"', "model"): 30, ("<", "rule"): 30}


@pytest.mark.parametrize(
    ("build", "step", "function"),
    [(build_generate, report_step, "commit_data"), (build_integrate, merge_step, "commit_merge")],
)
def test_a_step_that_is_run_again_after_a_crash_commits_nothing_twice(
    requests, store, monkeypatch, build, step, function
):
    graph, commit = build(checkpointer=InMemorySaver()), getattr(step, function)

    def crash(*given):
        commit(*given)
        raise OSError("the power went")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr(step, function, crash)
        graph.invoke(requests[graph.name], THREAD, context={"store": store})
    before = held(store)
    result = graph.invoke(None, THREAD)
    assert before[1] and held(store) == before
    assert (result["status"], result["report"]["store"]["committed"]) == ("accepted", 0)


def test_only_approved_data_is_committed_and_a_resume_needs_no_context(requests, store):
    graph, request = build_generate(checkpointer=InMemorySaver()), requests["generate"] | {"review": "human"}
    graph.invoke(request, THREAD, context={"store": store})
    assert graph.invoke(Command(resume="reject"), THREAD)["status"] == "rejected" and not store.exists()
    graph.invoke(request, THREAD, context={"store": store})
    assert graph.invoke(Command(resume="approve"), THREAD)["report"]["triples"] == len(held(store)[1])
    assert "store" not in graph.invoke(requests["generate"] | {"seed": 1}, THREAD)["report"]


def test_a_store_that_refuses_a_write_is_unchanged_and_the_run_is_rejected(requests, store):
    generate.invoke(requests["generate"], context={"store": store})
    integrate.invoke(requests["integrate"], context={"store": store})
    before = held(store)
    result = asyncio.run(generate.ainvoke(requests["generate"] | {"seed": 1}, context={"store": store}))
    assert result["status"] == result["report"]["status"] == "rejected" and "Boat" in result["data"]
    assert "motto is functional" in result["report"]["reason"] and held(store) == before

    other = store.with_name("other.db")
    for seed in (0, 1):
        generate.invoke(requests["generate"] | {"seed": seed}, context={"store": other})
    before, merged = held(other), integrate.invoke(requests["integrate"], context={"store": other})
    assert merged["status"] == json.loads(merged["files"]["report.json"])["status"] == "rejected"
    assert merged["report"]["store"]["refused"] and held(other) == before


def test_a_conversation_sees_what_is_committed_between_its_turns(requests, store, inline):
    chat, question = build_ask(checkpointer=InMemorySaver()), {"question": "How many boats are there?"}
    generate.invoke(requests["generate"], context={"store": store})
    first = chat.invoke(question | {"ontologies": [inline(BOATS)]}, THREAD, context={"store": store})
    again = chat.invoke(question, THREAD)
    with open_store(store) as opened:
        opened.add(
            [Fact("<urn:ark>", opened.prefixes.expand("rdf:type"), opened.prefixes.expand(":Boat"), None, "<u:a>")]
        )
    later = chat.invoke(question, THREAD)
    assert "2" in first["answer"] and again["cache"]
    assert "3" in later["answer"] and not later["cache"]


@pytest.mark.parametrize("graph", [generate, integrate, ask], ids=lambda graph: graph.name)
def test_a_file_that_is_no_store_is_refused_and_left_as_it_is(requests, store, graph):
    store.write_text("my notes, which are long enough to be read as the header of a database " * 3)
    before = store.read_bytes()
    with pytest.raises(InputError, match="is not an owlsmith store"):
        graph.invoke(requests[graph.name], context={"store": store})
    assert store.read_bytes() == before


def test_an_apps_own_store_of_another_kind_passes_by_and_an_open_store_is_refused(requests):
    class State(TypedDict):
        ontologies: list
        report: dict

    app = StateGraph(State).add_node("generate", generate).add_edge(START, "generate").compile()
    assert "store" not in app.invoke(requests["generate"], context={"store": object(), "user": "ada"})["report"]
    with pytest.raises(InputError, match="give the path of a store's file"):
        app.invoke(requests["generate"], context={"store": Store(), "user": "ada"})
    with pytest.raises(InputError, match="store goes in the context"):
        generate.invoke(requests["generate"] | {"store": "graph.db"})


def test_bulk_data_and_a_missing_store_are_refused(requests, store):
    with pytest.raises(InputError, match="does not go with --triples"):
        generate.invoke(requests["generate"] | {"triples": 100}, context={"store": store})
    with pytest.raises(InputError, match="no such store"):
        ask.invoke(requests["ask"], context={"store": store})
    assert not store.exists()


@pytest.mark.parametrize("build", [build_generate, build_integrate, build_ask])
def test_a_served_graph_takes_no_path_and_never_shows_the_operators(requests, store, build):
    graph = build(served(Settings(serve={"store": store})))
    for path in (store, str(store.with_name("mine.db"))):
        with pytest.raises(InputError, match="a store cannot be named here"):
            graph.invoke(requests[graph.name], context={"store": path})
    with pytest.raises(InputError, match="the operator has named no store"):
        build(served(Settings())).invoke(requests[graph.name], context={"store": True})
    assert not list(store.parent.iterdir())
    store.write_text("not a store " * 20)
    with pytest.raises(InputError, match=r"^the operator's store: is not an owlsmith store"):
        graph.invoke(requests[graph.name], context={"store": True})


def test_a_path_that_was_put_into_a_served_runs_state_is_refused(requests, store):
    graph = build_generate(served(Settings()), InMemorySaver())
    graph.invoke(requests["generate"] | {"review": "human"}, THREAD)
    with pytest.raises(InputError, match="a store cannot be named here"):
        graph.invoke(Command(resume="approve", update={"store": str(store)}), THREAD)
    assert not store.exists()


def test_over_http_all_three_use_the_operators_store(requests, store, tmp_path):
    open_store(store, create=True).close()
    with live_server(tmp_path, OWLSMITH_SERVE__STORE=str(store), OWLSMITH_SERVE__MAX_RUNNING="1") as server:

        def call(graph, choice):
            body = {"input": requests[graph], "config": {"configurable": {"store": choice}}}
            return server.post(f"/{graph}/invoke", json=body)

        assert [call(graph, str(store)).status_code for graph in requests] == [422] * 3
        replies = [call(graph, True) for graph in requests]
    assert "2" in replies[-1].json()["output"]["answer"]
    assert not any(store.name in reply.text for reply in replies)
