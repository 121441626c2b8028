"""The gate, before a stand-in for Aegra that echoes what reaches it. evals/cluster.py tries the real one."""

from contextlib import asynccontextmanager

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.testclient import TestClient

from owlsmith.app.cluster.route_filter import RouteFilter
from owlsmith.app.server.refusal import Refusal
from owlsmith.state.settings import Settings

INPUT = {"ontologies": [{"name": "a.ttl", "content": '<a:b> <a:c> "\\u0000" .'}]}
RUN = {"assistant_id": "generate", "input": INPUT}
RESUME = {"assistant_id": "generate", "command": {"resume": "approve"}}


@pytest.fixture
def events():
    return []


@pytest.fixture
def gate(events, tmp_path):
    async def aegra(scope, receive, send):
        body = await Request(scope, receive).body()
        events.append("queued")
        await JSONResponse({"got": body.decode()})(scope, receive, send)
        events.append("answered")

    @asynccontextmanager
    async def admission(thread):
        if thread == "busy":
            raise Refusal(409, "busy")
        events.append(f"admitted {thread}")
        yield
        events.append("released")

    settings = Settings(artifacts=tmp_path, allowed_models=["ollama:small"])
    return TestClient(RouteFilter(aegra, settings, {"an-id": "ask"}, admission))


@pytest.mark.parametrize(
    "request_",
    [
        RUN,
        RUN | {"context": {"model": "ollama:small"}, "config": {"tags": ["a"], "configurable": {"thread_id": "t"}}},
        RESUME | {"input": {}, "command": {"resume": False, "update": None, "goto": [], "graph": None}},
        {"assistant_id": "generate", "checkpoint": {"checkpoint_id": "1", "checkpoint_ns": "", "checkpoint_map": None}},
        {"assistant_id": "an-id", "input": {"question": "What is a Loan?"}},
    ],
)
def test_a_run_reaches_aegra_as_it_was_sent(gate, request_):
    reply = gate.post("/threads/t/runs/wait", json=request_)

    assert reply.json() == {"got": reply.request.content.decode()}


def test_other_runs_are_kept_out_until_one_is_queued_and_no_longer(gate, events):
    gate.post("/threads/t/runs/stream", json=RUN)

    assert events == ["admitted t", "queued", "released", "answered"]
    assert gate.post("/threads/busy/runs", json=RUN).status_code == 409


@pytest.mark.parametrize("path", ["/runs", "/runs/wait", "/runs/stream", "/threads/t/runs"])
@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (RUN | {"input": {"ontologies": ["library.ttl"]}}, "local files"),
        (RUN | {"input": INPUT | {"job": {}}}, "no field 'job'"),
        (RUN | {"input": {"ontologies": [{"name": "a.ttl", "content": "<\0a\0"}]}}, "NUL"),
        (RUN | {"context": {"model": "openai:dear"}}, "not offered"),
        (RESUME | {"context": {"models": {"worker": "openai:dear"}}}, "not offered"),
        (RESUME | {"context": {"models": 3}}, "models cannot be 3"),
        (RUN | {"context": {"allowed_hosts": ["*"]}}, "no field 'allowed_hosts'"),
        (RUN | {"config": {"configurable": {"model": "openai:dear"}}}, "go in its context"),
        (RUN | {"config": {"configurable": {"__pregel_checkpointer": None}}}, "__pregel_checkpointer"),
        (RUN | {"config": {"max_concurrency": 9999}}, "max_concurrency"),
        (RUN | {"checkpoint": {"__pregel_resuming": True}}, "__pregel_resuming"),
        (RESUME | {"command": {"resume": "yes", "update": {"data": "planted"}}}, "'update'"),
        (RESUME | {"command": {"goto": [{"node": "work", "input": {}}]}}, "'goto'"),
        (RESUME | {"command": "yes"}, "JSON object"),
        (RUN | {"webhook": "http://example.org/hook"}, "webhooks"),
        ([RUN], "JSON object"),
    ],
)
def test_a_run_that_breaks_a_rule_is_never_queued(gate, events, path, request_, reason):
    reply = gate.post(path, json=request_)

    assert (reply.status_code, events) == (422, [])
    assert reason in reply.json()["detail"]


@pytest.mark.parametrize(
    "route",
    [
        "POST /threads/t/state",
        "POST /threads/t/commands",
        "POST /threads/t/runs/crons",
        "POST /threads/t/runs/",
        "POST /runs/crons",
        "PATCH /threads/t/runs/r",
        "POST /assistants",
        "PATCH /assistants/a",
        "DELETE /assistants/a",
        "PUT /store/items",
        "GET /docs",
        "POST /something/new",
    ],
)
def test_a_route_that_is_not_listed_is_closed(gate, events, route):
    assert (gate.request(*route.split(), json=RUN).status_code, events) == (403, [])


@pytest.mark.parametrize(
    "route", ["POST /threads", "GET /threads/t/state", "GET /threads/t/runs/r/join", "POST /threads/t/runs/r/cancel"]
)
def test_threads_and_runs_can_be_followed(gate, events, route):
    assert (gate.request(*route.split()).status_code, events) == (200, ["queued", "answered"])


def test_a_thread_may_expire_but_not_lose_its_earlier_checkpoints(gate):
    replies = [gate.post("/threads", json={"ttl": {"ttl": 60, "strategy": way}}) for way in ("delete", "keep_latest")]

    assert [reply.status_code for reply in replies] == [200, 422]


def test_an_unknown_assistant_is_told_the_known(gate):
    reply = gate.post("/runs", json=RUN | {"assistant_id": "other"})

    assert reply.status_code == 404 and "generate, integrate, ask" in reply.text


def test_of_the_artifacts_only_finished_bulk_files_are_served(gate, tmp_path):
    folder = tmp_path / "bulk" / ("a" * 32)
    folder.mkdir(parents=True)
    for path in (folder / "1-of-2.nt.gz", folder / ".owlsmith-run.part", tmp_path / "input.gz"):
        path.write_bytes(b"triples")

    def get(name):
        return gate.get(f"/bulk/{folder.name}/{name}")

    assert get("1-of-2.nt.gz").content == b"triples"
    assert get("2-of-2.nt.gz").status_code == 404
    assert {get(name).status_code for name in (".owlsmith-run.part", "..%2F..%2Finput.gz")} == {403}
