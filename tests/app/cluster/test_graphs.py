"""The served graphs, run as Aegra runs them: copied, given a checkpointer, and streamed under a run's id."""

import asyncio
import runpy
import shutil
from contextlib import aclosing
from pathlib import Path

import pytest
from cast import cast
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_model import ScriptedModel

from owlsmith import graphs
from owlsmith.app.cluster import graphs as served
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings


@pytest.fixture
def worker(tmp_path, monkeypatch):
    """Each call is a new worker with an empty home. All share the checkpoints and the artifacts."""
    monkeypatch.setattr(served, "_offered", {})
    checkpointer = InMemorySaver()

    def start(name, **settings):
        shutil.rmtree(tmp_path / "home", ignore_errors=True)
        served.offer(Settings(home=tmp_path / "home", artifacts=tmp_path / "shared", offline=True, **settings))
        return served.offered(name).copy({"checkpointer": checkpointer})

    return start


def run(graph, request, id, dies_before=None, **context):
    """The thread's state when the run has ended, or when its worker has died."""
    config = {"configurable": {"thread_id": "t", "run_id": id}, "metadata": {"run_id": "the caller's"}}

    async def stream():
        options = {"context": context, "durability": "sync", "interrupt_before": dies_before and [dies_before]}
        async with aclosing(graph.astream(request, config, **options)) as chunks:
            async for _ in chunks:
                pass

    asyncio.run(stream())
    return graph.get_state(config)


@pytest.fixture
def upload(root):
    return lambda name: {"name": name, "content": Path(root, "examples", name).read_text()}


@pytest.mark.parametrize(("name", "step"), [("generate", "work"), ("integrate", "validation"), ("ask", "ask_graph")])
def test_another_worker_carries_on_without_the_first_one_s_disk(worker, upload, name, step):
    request = {
        "generate": {"ontologies": [upload("library.ttl")]},
        "integrate": {"source": upload("bookshop.ttl"), "target": upload("library.ttl")},
        "ask": {"ontologies": [upload("library.ttl")], "question": "What is a Loan?"},
    }[name]
    alone = getattr(graphs, name).invoke(request, context={"offline": True})

    assert step in run(worker(name), request, "1", dies_before=step).next
    state = run(graph := worker(name), request, "1")

    assert {key: state.values[key] for key in alone} == alone
    history = graph.get_state_history({"configurable": {"thread_id": "t"}})
    assert sum(past.metadata["source"] == "input" for past in history) == 1


def test_a_retried_approval_of_the_plan_does_not_approve_the_data(worker, upload, monkeypatch):
    with ScriptedModel(cast()) as model:
        monkeypatch.setenv("OLLAMA_HOST", model.url)
        graph = worker("generate", model="ollama:scripted")
        run(graph, {"ontologies": [upload("library.ttl")], "review": "human"}, "1")
        run(graph, Command(resume="approve"), "2", dies_before="approve_data")

        retried = run(graph, Command(resume="approve"), "2")

        assert [question.value["stage"] for question in retried.interrupts] == ["review"]
        assert run(graph, Command(resume="reject"), "3").values["status"] == "rejected"


def test_bulk_output_stops_when_its_run_does(worker, upload, tmp_path):
    graph = worker("generate", bulk={"processes": 1})
    request = {"ontologies": [upload("library.ttl")], "triples": 300_000}

    async def leave_early():
        config = {"configurable": {"thread_id": "t", "run_id": "1"}}
        async with aclosing(graph.astream(request, config, stream_mode="custom")) as events:
            async for event in events:
                if event["stage"] == "bulk":
                    break

    asyncio.run(leave_early())  # which waits for the step's thread

    assert not [*tmp_path.glob("shared/bulk/*/1-of-1.*")]
    assert [*tmp_path.glob("shared/bulk/*/*.part")]


def test_the_graphs_keep_the_rules_themselves(worker, library, upload):
    graph = worker("generate")

    with pytest.raises(InputError, match="local files"):
        run(graph, {"ontologies": [library]}, "1")
    with pytest.raises(InputError, match="not offered"):
        run(graph, {"ontologies": [upload("library.ttl")]}, "2", model="ollama:unlisted")


def test_aegra_gets_the_graphs_only_from_a_worker(worker, root):
    with pytest.raises(InputError, match="owlsmith worker"):
        runpy.run_path(root / "deploy" / "graphs.py")
    worker("ask")

    loaded = runpy.run_path(root / "deploy" / "graphs.py")

    assert all(loaded[name].name == name for name in ("generate", "integrate", "ask"))
