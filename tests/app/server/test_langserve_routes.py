"""LangServe's own client against the server."""

import asyncio
import operator
from functools import reduce

import httpx
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from langserve import RemoteRunnable
from live_server import BEARER, LIBRARY

from owlsmith.graphs import generate, integrate

PARENTS, SAM = "What are the parents of Owl?", "What is the phone of Sam Reed?"


@pytest.fixture
def remote(server):
    plain = {"headers": BEARER, "verify": False, "client_kwargs": {"trust_env": False}}
    return lambda graph: RemoteRunnable(f"{server.url}/{graph}", **plain)


def on(thread, **context):
    return {"configurable": {"thread_id": thread, **context}}


def test_invoke_batch_and_stream_give_what_the_graph_gives(remote, zoo):
    requests = [{"ontologies": [zoo], "seed": seed} for seed in (1, 2)]
    alone, client = generate.batch(requests), remote("generate")

    chunks = list(client.stream(requests[0]))

    assert alone[0] != alone[1]
    assert client.invoke(requests[0]) == chunks[-1] == alone[0]
    assert client.batch(requests) == alone
    assert "Reading the input" in [event["message"] for event in reduce(operator.add, chunks)["events"]]


def test_the_asynchronous_client_works_too(remote, zoo):
    request, client = {"source": zoo, "target": zoo}, remote("integrate")

    async def all_three():
        return (
            await client.ainvoke(request),
            *await client.abatch([request]),
            [chunk async for chunk in client.astream(request)][-1],
        )

    alone = integrate.invoke(request)
    assert alone["matches"]
    assert [(output["matches"], output["files"]["merged.ttl"]) for output in asyncio.run(all_three())] == [
        (alone["matches"], alone["files"]["merged.ttl"])
    ] * 3


def test_runs_of_one_thread_take_turns_in_order(remote, zoo):
    turns = [{"ontologies": [zoo], "question": "What is an Owl?"}, {"question": "What are its parents?"}]
    turns += [{"question": "What is a Bird?"}, turns[1]]

    outputs = remote("ask").batch(turns, on("in order"))

    assert [output["values"][0]["term"].rpartition("#")[2] for output in outputs[1::2]] == ["Bird>", "Animal>"]


@pytest.mark.parametrize(("answer", "phone"), [(Command(resume="yes"), "111"), ({"resume": False}, "222")])
def test_an_interrupt_shows_in_the_output_and_is_resumed_on_its_thread(remote, zoo, answer, phone):
    client = remote("ask")

    waiting = client.invoke({"ontologies": [zoo], "question": SAM, "clarify": True})
    with pytest.raises(httpx.HTTPStatusError, match="waits for an answer"):
        client.invoke({"question": PARENTS}, on(waiting["thread_id"]))
    *chunks, output = client.stream(answer, on(waiting["thread_id"]))

    assert waiting["__interrupt__"][0]["value"]["question"].endswith("Is it a Keeper?")
    assert phone in output["answer"]
    assert chunks[0]["events"][0]["message"] == "Resumed"
    with pytest.raises(httpx.HTTPStatusError, match=r"no run waits.*lists its runs"):
        client.invoke(answer, on(waiting["thread_id"]))


def test_the_client_can_be_a_node_of_another_graph(remote, zoo):
    outer = StateGraph(dict).add_node("remote", remote("ask")).add_edge(START, "remote").compile(InMemorySaver())

    assert "Bird" in outer.invoke({"ontologies": [zoo], "question": PARENTS}, on(7))["answer"]


def test_a_runs_error_reaches_the_client_with_its_status(remote, zoo):
    client, broken = remote("generate"), {"ontologies": [{"name": "bad.ttl", "content": "@prefix : <x:> .\n:a :b"}]}

    for call in (client.invoke, lambda request: client.batch([request]), lambda request: list(client.stream(request))):
        with pytest.raises(httpx.HTTPStatusError, match=r"bad\.ttl, line 2") as raised:
            call(broken)
        assert raised.value.response.status_code == 422
    with pytest.raises(httpx.HTTPStatusError, match="502"):
        client.invoke({"ontologies": [zoo]}, {"configurable": {"model": "ollama:broken"}})


@pytest.mark.parametrize(
    ("path", "body", "said"),
    [
        ("/generate/invoke", {}, "input: Field required"),
        ("/generate/invoke", {"input": "text"}, "the input must be a JSON object"),
        ("/generate/invoke", {"input": {"seed": "many"}}, "seed cannot be 'many'"),
        ("/generate/invoke", {"input": {"ontology": []}}, "There are: max_calls"),
        ("/generate/invoke", {"input": {"model": "ollama:m"}}, "model goes beside the input"),
        ("/generate/invoke", {"input": {"ontologies": ["a.ttl"]}}, 'Send the file as {"name"'),
        ("/generate/invoke", {"input": {"ontologies": ["<a> a <B> .\n"]}}, 'ontologies: a file is {"name"'),
        ("/integrate/invoke", {"input": {"source": {"content": ""}}}, 'source: a file is {"name"'),
        ("/generate/invoke", {"input": {"self": 1}}, "no field 'self'"),
        ("/generate/invoke", {"input": {}, "config": []}, "the config must be a JSON object"),
        ("/generate/stream", {"input": {}, "config": on("x", workers=0)}, "workers cannot be 0"),
        ("/generate/stream", {"input": {}, "config": on(["x"])}, "a thread_id is a text"),
        ("/integrate/invoke", {"input": {"source": LIBRARY}}, "the input needs target"),
        ("/ask/batch", {"inputs": [{}], "config": [{}, {}]}, "1 inputs, but 2 configs"),
        ("/ask/invoke", {"input": {"question": "Why?"}}, "the input needs ontologies"),
        ("/runs", {"graph": "paint", "input": {}}, "graph: Input should be"),
    ],
)
def test_bad_input_is_a_422_that_names_the_cause(server, path, body, said):
    response = server.post(path, json=body)

    assert (response.status_code, said in response.json()["detail"]) == (422, True), response.text


def test_the_schemas_describe_each_graph(server):
    api = server.get("/openapi.json").json()
    schemas = api["components"]["schemas"]

    for graph, given, got in (
        ("generate", "shapes", "data"),
        ("integrate", "target", "files"),
        ("ask", "question", "tier"),
    ):
        name = graph.capitalize()
        assert server.get(f"/{graph}/input_schema").json()["properties"][given]["description"]
        assert got in server.get(f"/{graph}/output_schema").json()["properties"]
        assert "thread_id" in server.get(f"/{graph}/config_schema").json()["$defs"][f"{name}Configurable"]["properties"]
        assert {f"/{graph}/{route}" for route in ("invoke", "batch", "stream")} <= api["paths"].keys()
        assert {"$ref": f"#/components/schemas/{name}Input"} in schemas[f"{name}Call"]["properties"]["input"]["anyOf"]
        assert got in schemas[f"{name}Output"]["properties"]
    assert server.get("/docs").status_code == server.get("/redoc").status_code == 404
    assert "/openapi.json" in server.get("/docs").json()["detail"]
