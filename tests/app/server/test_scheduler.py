"""Limits, deaths and restarts."""

import threading
from collections import Counter

import httpx
import psutil
import pytest
from cast import cast, part_of, turn
from live_server import Client, command, is_gone, live_server, until, workers_of
from scripted_model import Call, Hang, ScriptedModel

from owlsmith.adapters.storage.runs import Destinations, Runs
from owlsmith.app.server.listening import in_background
from owlsmith.app.server.scheduler import MOST_DEATHS
from owlsmith.core.timeline import snapshots
from owlsmith.graphs import generate
from owlsmith.state.settings import Settings

RUNAWAY = """
:Shape a sh:NodeShape ; sh:targetClass :Thing ; sh:property [ sh:path :code ; sh:minCount 50 ; sh:datatype xsd:int ] ;
    sh:sparql [ sh:select "SELECT $this { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o FILTER isBlank(?n) }" ] .
"""


@pytest.fixture
def small_server():
    with (
        in_background(Settings(serve={"max_running": 1, "max_queued": 1, "run_timeout": 1})) as url,
        Client(url) as client,
    ):
        others = workers_of(psutil.Process())
        client.workers = lambda: [worker for worker in workers_of(psutil.Process()) if worker not in others]
        yield client


def test_the_time_limit_stops_a_runaway_query_and_a_full_queue_refuses(small_server, inline):
    server, request = small_server, {"shapes": [inline(RUNAWAY)]}
    first, second = (server.start("generate", request) for _ in range(2))

    full = server.post("/generate/invoke", json={"input": request})
    [worker] = until(server.workers)
    server.delete(f"/runs/{second}")
    too_many = server.post("/generate/batch", json={"inputs": [request] * 2})
    run = server.ended(first)

    assert (full.status_code, too_many.status_code, full.headers["retry-after"]) == (429, 429, "5")
    assert (run["status"], run["error"]) == ("failed", "the run was stopped after 1 s, which is serve.run_timeout.")
    assert is_gone(worker)
    assert [run["id"] for run in server.get("/runs").json()] == [first]
    until(lambda: server.get("/health").json() == {"status": "ok", "running": 0, "queued": 0})


def test_a_client_that_hangs_up_cancels_its_run(small_server, inline):
    server, body = small_server, {"input": {"shapes": [inline(RUNAWAY)]}}

    def statuses():
        return [run["status"] for run in server.get("/runs").json()]

    with server.stream("POST", "/generate/stream", json=body) as response:
        next(response.iter_lines())
    with pytest.raises(httpx.ReadTimeout):
        server.post("/generate/invoke", json=body, timeout=httpx.Timeout(60, read=0.3))

    until(lambda: statuses() == ["cancelled"] * 2)


def test_a_run_whose_worker_keeps_dying_fails(small_server, inline):
    id = small_server.start("generate", {"shapes": [inline(RUNAWAY)]})

    for _ in range(MOST_DEATHS):
        [worker] = until(small_server.workers)
        worker.kill()
        until(lambda worker=worker: is_gone(worker))

    assert "ended its worker 3 times" in small_server.ended(id)["error"]


def test_a_home_that_cannot_be_written_is_the_servers_fault(small_server, zoo):
    (Settings().home / "threads").write_text("a file in the way")

    response = small_server.post("/generate/invoke", json={"input": {"ontologies": [zoo]}})

    assert (response.status_code, "threads" in response.text) == (507, False)
    assert small_server.get("/runs").json() == []


def test_a_commands_run_is_running_for_as_long_as_its_command_holds_it(small_server):
    runs = Runs(Settings().home)
    run = runs.start("generate", {"ontologies": ["/somewhere/private.ttl"]}, Destinations("out.ttl"), {})

    shown = small_server.run(run.id)
    assert (shown["status"], shown["title"], shown["served"]) == ("running", "private.ttl", False)
    assert small_server.delete(f"/runs/{run.id}").status_code == 409
    runs.finish(run, run.status)
    assert f"owlsmith resume {run.id}" in small_server.run(run.id)["error"]


def test_a_killed_server_loses_nothing_and_two_never_share_a_run(tmp_path, zoo):
    reached, killed = threading.Event(), threading.Event()

    def review(request):
        if not turn(request):  # so that the step has a reply to its name when it is killed
            return Call("no_such_tool")
        reached.set()
        return cast()(request) if killed.is_set() else Hang()

    with ScriptedModel(cast(review=review)) as model:
        environment = model.env() | {"OWLSMITH_ALLOWED_MODELS": "ollama:*", "OWLSMITH_SERVE__MAX_RUNNING": "1"}
        with live_server(tmp_path, **environment) as first:
            waiting = first.start("generate", {"ontologies": [zoo], "review": "human"})
            running = first.start("generate", {"ontologies": [zoo], "prompt": "Owls"}, context={"model": "ollama:m"})
            queued = first.start("generate", {"ontologies": [zoo], "seed": 5})
            until(reached.is_set)
            until(lambda: "no_such_tool" in (tmp_path / "runs" / running / "events.jsonl").read_text())
            question, children = first.run(waiting)["interrupt"], first.process.children()
            before = Counter(map(part_of, model.requests))

            with live_server(tmp_path, **environment) as second:
                assert second.ended(queued)["output"] == generate.invoke({"ontologies": [zoo], "seed": 5})
                assert second.post(f"/runs/{running}/cancel").status_code == 409
                assert "another process" in str(command(first, "resume", running).exception)
                assert Counter(map(part_of, model.requests)) == before
                killed.set()
                first.process.kill()

                assert second.ended(running)["status"] == "accepted"
                assert all(map(is_gone, children))
                assert Counter(map(part_of, model.requests)) - before == {"review": 1}
                paid = second.run(running)["output"]["report"]["usage"]
                counted = snapshots(second.events(running)[0])[-1]["figures"]
                assert (counted["messages"], counted["tokens"]) == (paid["calls"], paid["tokens"])
                assert second.run(waiting)["interrupt"] == question
                second.post(f"/runs/{waiting}/resume", json={"answer": "approve"})
                assert second.ended(waiting)["output"]["data"] == question["data"]

                killed.clear()
                left = second.start("generate", {"ontologies": [zoo]}, context={"model": "ollama:m"})
                until(lambda: second.run(left)["status"] == "running")
                children = second.process.children()

    assert all(map(is_gone, children))
    assert Runs(tmp_path).get(left).status == "queued"
