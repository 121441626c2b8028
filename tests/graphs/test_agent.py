"""The one agent subgraph, as the three jobs share it."""

import asyncio
import gzip
import threading

import pytest
from cast import DONE, THREAD, by_turn, cast, part_of, turn
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolNode
from scripted_model import Call, Fail, ScriptedModel

from owlsmith.adapters.models import ModelUnavailable
from owlsmith.graphs import ask, build_generate, generate, integrate
from owlsmith.state.settings import Settings, load_settings
from owlsmith.tools.roles import TOOLS, tools_for

SHAPES = (
    ":Garage a owl:Class, sh:NodeShape; sh:property [ sh:path :capacity; sh:minCount 1; sh:datatype xsd:integer ] ."
)
EDIT = Call("triplestore_add", {"turtle": "ex:garage-1 :capacity 321 .", "replace": True})


def tool_nodes(graph):
    return {name: n.data for name, n in graph.get_graph(xray=True).nodes.items() if isinstance(n.data, ToolNode)}


def test_each_job_shows_a_tool_node_that_holds_the_very_tools_of_every_role():
    found = [tool_nodes(graph) for graph in (generate, integrate, ask)]
    assert [sorted(nodes) for nodes in found] == [
        ["delegate:tools", "finalise:tools", "review:tools", "work:tools"],
        ["investigate:tools"],
        ["consult_model:tools"],
    ]
    for node in (node for nodes in found for node in nodes.values()):
        for role in TOOLS:
            assert all(node.tools_by_name[name] is tool for name, tool in tools_for(role, Settings()).items())
    everyone = set.intersection(*(set(TOOLS[role]) for role in ("worker", "investigator", "answerer")))
    assert everyone == {"sparql_select", "claim_check", "ontology_lookup", "triplestore_read", "shacl_validator"}


@pytest.fixture
def working(inline, monkeypatch):
    """Starts a scripted worker with tools. Gives the graph, its request and the model."""

    def start(work, **settings):
        model = ScriptedModel(cast(work=work)).__enter__()
        started.append(model)
        for name, value in model.env().items():
            monkeypatch.setenv(name, value)
        settings = load_settings(models={"worker": "openai:x"}, worker={"mode": "tools"}, **settings)
        return build_generate(settings, InMemorySaver()), {"shapes": [inline(SHAPES)], "richness": "minimal"}, model

    started = []
    yield start
    for model in started:
        model.__exit__()


def test_each_turn_and_each_tool_call_is_a_step_with_its_messages(working):
    graph, request, _ = working(by_turn([Call("shacl_validator"), EDIT], DONE))
    stream = graph.stream(request, THREAD, stream_mode="updates", subgraphs=True)
    steps = [(name, update) for namespace, chunk in stream if namespace for name, update in chunk.items()]
    assert [name for name, _ in steps] == ["model", "tools", "tools", "model", "tools"]
    assert [call["name"] for call in steps[0][1]["messages"][0].tool_calls] == ["shacl_validator", "triplestore_add"]
    assert steps[1][1]["messages"][0].text.startswith("Valid")


@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_checkpoints_alone_resume_a_conversation_with_its_edits(working, home_files, asynchronous):
    down = threading.Event()
    down.set()
    note = Call("memory_set", {"key": "tariff", "value": "two"})
    graph, request, model = working(lambda r: [EDIT, note] if not turn(r) else Fail(401) if down.is_set() else DONE)

    def run(given):
        return asyncio.run(graph.ainvoke(given, THREAD)) if asynchronous else graph.invoke(given, THREAD)

    with pytest.raises(ModelUnavailable):
        run(request)
    assert not any(b"capacity 321" in content for content in home_files())
    down.clear()
    result = run(None)
    assert [turn(asked) for asked in model.requests] == [0, 1, 1]
    assert ":capacity 321" in result["data"]
    assert result["report"]["usage"]["calls"] == 2
    assert graph.get_state(THREAD).values["ledger"][0]["memory"] == {"tariff": "two"}


@pytest.fixture
def home_files():
    return lambda: [gzip.decompress(path.read_bytes()) for path in load_settings().home.rglob("*.gz")]


def test_a_caller_s_limit_on_threads_does_not_block_parallel_workers(working, inline):
    graph, _, model = working(DONE, batch_size=1)
    request = {"shapes": [inline("".join(f":C{n} a owl:Class, sh:NodeShape ." for n in range(4)))]}
    assert graph.invoke(request, THREAD | {"max_concurrency": 1})["status"] == "accepted"
    assert [part_of(asked) for asked in model.requests] == ["work"] * 4
