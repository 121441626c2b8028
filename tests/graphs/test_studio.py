"""The three graphs under one `langgraph dev`, through langgraph_sdk, with a scripted model."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path

import httpx
import pytest
from cast import cast
from langgraph_sdk import get_sync_client
from pairs import answering, questions_in
from scripted_model import ScriptedModel

from owlsmith.graphs import generate

ROOT = Path(__file__).parent.parent.parent
GRAPHS = ("generate", "integrate", "ask")
QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
LIBRARY, BOOKSHOP = (str(ROOT / "examples" / name) for name in ("library.ttl", "bookshop.ttl"))
ZOO = """
:Keeper a owl:Class ; rdfs:subClassOf :Employee . :Vet a owl:Class . :Employee a owl:Class .
:sam1 a :Keeper ; rdfs:label "Sam Reed" ; :phone "111" ; :badge "K7" .
:sam2 a :Vet ; rdfs:label "Sam Reed" ; :phone "222" ; :badge "V3" .
"""
OWN_APP = """
from dataclasses import dataclass
from typing_extensions import TypedDict
from langgraph.graph import START, StateGraph
from owlsmith.graphs import ask, generate

State = TypedDict("State", {"ontologies": list, "question": str, "answer": str, "data": str, "ticket": int})

@dataclass
class Context:
    user_id: str = "u"
    model: str | None = None

graph = StateGraph(State, context_schema=Context).add_sequence([("generate", generate), ("ask", ask)])
app = graph.add_edge(START, "generate").compile()
"""


def script(request):
    return (answering(lambda _: None) if questions_in(request) else cast())(request)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    config = json.loads((ROOT / "langgraph.json").read_text())
    (folder / "langgraph.json").write_text(json.dumps(config | {"graphs": config["graphs"] | {"own": "./own.py:app"}}))
    (folder / "own.py").write_text(OWN_APP)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    ours = {"HOME": str(folder / "home"), "RETRIEVAL__EMBEDDER": "none", "OFFLINE": "true"}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OWLSMITH_")}
    environment |= QUIET | {f"OWLSMITH_{name}": value for name, value in ours.items()}
    with (
        ScriptedModel(script) as model,
        log.open("w") as out,
        subprocess.Popen(
            command, cwd=folder, env=environment | model.env(), stdout=out, stderr=out, start_new_session=True
        ) as server,
    ):
        try:
            for _ in range(1200):
                assert server.poll() is None, log.read_text()
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/ok").is_success:
                        break
                time.sleep(0.1)
            yield get_sync_client(url=url, api_key=None)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def assistant(studio, graph):
    (found,) = studio.assistants.search(graph_id=graph)
    return found


def drawn(studio, graph):
    picture = studio.assistants.get_graph(assistant(studio, graph)["assistant_id"])
    return {node["id"] for node in picture["nodes"]}, {(edge["source"], edge["target"]) for edge in picture["edges"]}


class Thread:
    def __init__(self, studio, graph, **context):
        self.studio, self.graph, self.context = studio, graph, context
        self.id = studio.threads.create()["thread_id"]

    def run(self, **request):
        return self.studio.runs.wait(self.id, self.graph, input=request, context=self.context)

    def resume(self, answer):
        return self.studio.runs.wait(self.id, self.graph, command={"resume": answer}, context=self.context)

    @property
    def question(self):
        assert self.studio.threads.get(self.id)["status"] == "interrupted"
        (interrupt,) = self.studio.threads.get_state(self.id)["interrupts"]
        return interrupt["value"]

    def assert_kept_to_the_drawing(self, *visited):
        """Each checkpoint names the steps that come next."""
        history = reversed(self.studio.threads.get_history(self.id, limit=1000))
        steps = [state["next"] or ["__end__"] for state in history]
        taken = {edge for before, after in pairwise(steps) for edge in product(before, after)}
        assert taken - {("__end__", "__start__")} <= drawn(self.studio, self.graph)[1]
        assert {*visited, "__end__"} <= {target for _, target in taken}


def question_of(output):
    return output["__interrupt__"][0]["value"]


@pytest.mark.parametrize("graph", GRAPHS)
def test_every_field_of_the_forms_is_typed_and_described(studio, graph):
    found = assistant(studio, graph)
    schemas = studio.assistants.get_schemas(found["assistant_id"])

    assert found["description"]
    assert schemas["output_schema"]["properties"].keys() < schemas["state_schema"]["properties"].keys()
    for name, field in (schemas["input_schema"]["properties"] | schemas["context_schema"]["properties"]).items():
        assert field["description"], name
        for part in filter(None, (field, field.get("items"))):
            kinds = [choice.get("type") or choice["$ref"] for choice in part.get("anyOf", [part])]
            assert len(kinds) == len(set(kinds)), name
        assert field.get("additionalProperties") is not True, name


@pytest.mark.parametrize("graph", GRAPHS)
def test_every_node_is_drawn_on_a_way_from_the_start_to_the_end(studio, graph):
    nodes, edges = drawn(studio, graph)

    for reached, links in (({"__start__"}, edges), ({"__end__"}, {edge[::-1] for edge in edges})):
        while more := {target for source, target in links if source in reached} - reached:
            reached |= more
        assert reached == nodes
    # A router whose targets are not declared is drawn as if it led to the end.
    assert {source for source, target in edges if target == "__end__"} <= {"report", "write_bulk", "observe"}


def test_of_web_pages_only_studio_may_read_answers(studio):
    """The graphs read local files here, and by default any page that the user has open could ask for them."""

    def allowed(origin):
        asking = {"origin": origin, "access-control-request-method": "POST"}
        return studio.http.client.options("/runs/wait", headers=asking).headers.get("access-control-allow-origin")

    assert allowed("https://smith.langchain.com") == "https://smith.langchain.com"
    assert not allowed("https://smith.langchain.com.example.org")


def test_generate_waits_for_approval_of_the_data(studio):
    request = {"ontologies": [{"name": "library.ttl", "content": Path(LIBRARY).read_text()}], "seed": 3}
    thread = Thread(studio, "generate", workers=2, batch_size=1)

    thread.run(**request, review="human")
    shown = thread.question
    output = thread.resume("approve")

    assert shown["stage"] == "review"
    assert output["data"] == shown["data"] == generate.invoke(request)["data"]
    assert output["report"]["reviews"][-1]["by"] == "person"
    thread.assert_kept_to_the_drawing("grow_scope", "finalise", "approve_data")


def test_generate_with_a_model_also_waits_at_the_plan(studio):
    thread = Thread(studio, "generate", model="ollama:scripted")

    stages = [question_of(thread.run(ontologies=[LIBRARY], prompt="A quiet branch.", review="human"))["stage"]]
    stages += [question_of(thread.resume(answer))["stage"] for answer in ("More loans.", "approve")]
    output = thread.resume(False)

    assert stages == ["plan", "plan", "review"]
    assert output["status"] == "rejected" and output["report"]["tokens"] > 0
    thread.assert_kept_to_the_drawing("plan", "approve_plan")


def test_generate_in_bulk_leaves_a_file(studio):
    thread = Thread(studio, "generate")

    output = thread.run(ontologies=[LIBRARY], triples=500, format="nt")

    assert len(Path(output["data"]).read_text().splitlines()) == output["report"]["triples"] > 400
    thread.assert_kept_to_the_drawing("write_bulk")


def test_integrate_waits_for_the_review_queue(studio):
    thread = Thread(studio, "integrate", local="ollama:scripted")

    thread.run(source=BOOKSHOP, target=LIBRARY, review="human")
    item = thread.question["queue"][0]
    again = question_of(thread.resume({"accept": [999]}))
    output = thread.resume({"accept": [item["id"]]})

    def has(rows):
        return any((row["subject_id"], row["object_id"]) == (item["subject_id"], item["object_id"]) for row in rows)

    assert "no item 999" in again["problem"]
    assert has(output["matches"] + output["edges"] + output["placements"]) and not has(output["queue"])
    thread.assert_kept_to_the_drawing("test_models", "human_review")


def test_ask_clarifies_a_name_and_takes_a_follow_up(studio, inline):
    thread = Thread(studio, "ask")

    thread.run(ontologies=[inline(ZOO)], question="What is the phone of Sam Reed?", clarify=True)
    asked = thread.question["question"]
    answers = [thread.resume("yes"), thread.run(question="What is his badge?")]

    assert asked.endswith(("Is it a Keeper?", "Is it an Employee?"))
    assert [[value["term"] for value in answer["values"]] for answer in answers] == [['"111"'], ['"K7"']]
    thread.assert_kept_to_the_drawing("narrow", "ask_user")


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_agent_can_be_opened_in_the_drawing(studio, graph):
    name = assistant(studio, graph)["assistant_id"]
    assert any(node["id"].endswith(":tools") for node in studio.assistants.get_graph(name, xray=True)["nodes"])
    assert all(
        "messages" in found["state_schema"]["properties"] for found in studio.assistants.get_subgraphs(name).values()
    )


def test_the_turns_and_tool_calls_of_an_agent_are_streamed(studio):
    options = {"context": {"model": "openai:scripted"}, "stream_mode": "updates", "stream_subgraphs": True}
    parts = list(studio.runs.stream(None, "generate", input={"ontologies": [BOOKSHOP]}, **options))
    reviewing = [part.data for part in parts if part.event.startswith("updates|review")]
    assert reviewing[0]["model"]["messages"][0]["tool_calls"][0]["name"] == "output_feedback"
    assert reviewing[1]["tools"]["messages"][0]["content"] == "Recorded."


@pytest.mark.parametrize("context", [{"user_id": "ada"}, {"model": "openai:scripted"}])
def test_the_graphs_are_nodes_of_a_users_own_app(studio, inline, context):
    result = Thread(studio, "own", **context).run(ontologies=[inline(ZOO)], question="parents of Keeper", ticket=7)
    assert "Employee" in result["answer"] and "a :Keeper" in result["data"] and result["ticket"] == 7
    assert ("Scripted wording" in result["data"]) == ("model" in context)
