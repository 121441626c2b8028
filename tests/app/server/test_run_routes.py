"""The routes under /runs."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from live_server import LIBRARY, command, is_gone, until, workers_of
from pairs import Pair

from owlsmith.graphs import ask, generate, integrate


def test_a_run_is_listed_followed_downloaded_and_deleted(server):
    id = server.start("generate", {"ontologies": [LIBRARY]})

    events, end = server.events(id)
    run, [listed] = server.run(id), server.get("/runs", params={"limit": 1}).json()
    data = server.get(f"/runs/{id}/files/data.ttl")

    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert server.events(id, headers={"last-event-id": "2"})[0] == events[2:] != []
    assert end == listed == {key: run[key] for key in run.keys() - {"output", "interrupt", "interrupt_id", "files"}}
    assert (run["title"], run["status"], run["files"]) == ("library.ttl", "accepted", ["data.ttl", "report.json"])
    assert data.text == run["output"]["data"]
    assert data.headers["content-disposition"].startswith("attachment")
    assert server.get(f"/runs/{id}/files/report.json").json() == run["output"]["report"]
    for name in ("run.json", "checkpoints.sqlite", "..%2Frun.json"):
        assert server.get(f"/runs/{id}/files/{name}").status_code == 404

    threads = set((server.home / "threads").iterdir())
    assert server.delete(f"/runs/{id}").status_code == 204
    assert not (server.home / "runs" / id).exists()
    assert len(threads - set((server.home / "threads").iterdir())) == 1
    assert server.get(f"/runs/{id}").status_code == server.delete("/runs/%2E%2E").status_code == 404


def test_bulk_data_is_a_download_that_goes_with_its_run(server, zoo):
    result = server.post("/generate/invoke", json={"input": {"ontologies": [zoo], "triples": 500}})
    output, id = result.json()["output"], result.json()["metadata"]["run_id"]

    assert str(server.home) not in result.text
    assert output["data"] == f"/runs/{id}/files/data.nt.gz"
    assert gzip.decompress(server.get(output["data"]).content).count(b" .\n") == output["report"]["triples"] > 450
    server.delete(f"/runs/{id}")
    assert not list(server.home.rglob("*.nt.gz"))


def test_an_answer_that_cannot_be_used_is_asked_for_again(server):
    id = server.start("integrate", Pair(12).request | {"review": "human"})
    first = server.ended(id)
    assert first["interrupt"]["queue"]
    assert server.post(f"/runs/{id}/resume", json={}).status_code == 422

    server.post(f"/runs/{id}/resume", json={"answer": {"accept": [9999]}})
    second = server.ended(id)
    assert "no item 9999" in second["interrupt"]["problem"]
    for asked, status in ((first, 409), (second, 202)):
        answer = {"answer": {"accept": [1]}, "interrupt_id": asked["interrupt_id"]}
        assert server.post(f"/runs/{id}/resume", json=answer).status_code == status
    run = server.ended(id)

    assert (run["status"], run["interrupt"]) == ("accepted", None)
    assert server.get(f"/runs/{id}/files/review.tsv").text == run["output"]["files"]["review.tsv"]
    assert server.post(f"/runs/{id}/resume", json={"answer": "done"}).status_code == 409


def test_twenty_runs_at_once_each_equal_their_solo_result(server, zoo, inline):
    people = inline(":Person a owl:Class . :email a owl:DatatypeProperty ; rdfs:domain :Person .")
    questions = [f"What are the {kin} of {name}?" for kin in ("parents", "children") for name in ("Owl", "Bird")]
    jobs = [(generate, {"ontologies": [people], "seed": seed}, "data") for seed in range(12)]
    jobs += [(integrate, Pair(size).request, "matches") for size in range(1, 5)]
    jobs += [(ask, {"ontologies": [zoo], "question": question}, "answer") for question in questions]

    def served(job):
        return server.post(f"/{job[0].name}/invoke", json={"input": job[1]}).json()["output"][job[2]]

    with ThreadPoolExecutor(20) as pool:
        together = pool.map(served, jobs)
        alone = [graph.invoke(request)[key] for graph, request, key in jobs]

    assert list(together) == alone
    assert len(set(map(str, alone))) == 20
    assert len(workers_of(server.process)) == 2


def test_cancelling_stops_a_hanging_model_call_and_frees_its_thread(server, model, zoo):
    asked = len(model.requests)
    first = server.start("generate", {"ontologies": [zoo]}, context={"model": "ollama:silent"}, thread_id="held")
    second, third = (server.start("generate", {"ontologies": [zoo]}, thread_id="held") for _ in range(2))
    until(lambda: len(model.requests) > asked)
    workers = workers_of(server.process)

    assert [server.run(id)["status"] for id in (first, second, third)] == ["running", "queued", "queued"]
    assert [server.post(f"/runs/{id}/cancel").json()["status"] for id in (third, first)] == ["cancelled"] * 2
    assert sum(map(is_gone, workers)) == 1
    assert server.ended(second)["output"] == generate.invoke({"ontologies": [zoo]})
    assert server.run(third)["status"] == "cancelled"
    assert [server.get(f"/dashboard/runs/{id}").json()["may_resume"] for id in (first, third)] == [False, True]
    assert "has moved on" in server.post(f"/runs/{first}/resume").json()["detail"]
    assert server.post(f"/runs/{third}/resume").status_code == 202
    assert server.ended(third)["status"] == "accepted"


@pytest.fixture
def local_run(server, zoo, tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(zoo["content"])
    command(server, "generate", path, "-o", "out.ttl", "--review", "human", "--offline")
    return server.get("/runs").json()[0]["id"]


def test_the_command_line_and_the_server_see_each_others_runs(server, zoo, local_run):
    asked = server.start("ask", {"ontologies": [zoo], "question": "What is\x1b an Owl?"})
    assert server.ended(asked)["status"] == "answered"
    served = server.start("generate", {"ontologies": [zoo], "review": "human"})

    assert server.run(local_run)["interrupt"]["stage"] == server.ended(served)["interrupt"]["stage"] == "review"
    assert server.post(f"/runs/{local_run}/resume", json={"answer": "approve"}).status_code == 409
    assert [command(server, "resume", id, "--answer", "approve").exit_code for id in (local_run, served)] == [0, 0]
    assert server.run(local_run)["output"]["data"] == (server.home / "out.ttl").read_text()
    assert (server.run(local_run)["title"], server.run(served)["status"]) == ("zoo.ttl", "accepted")
    assert "Reading the input" in [event["message"] for event in server.events(local_run)[0]]
    assert f"{asked}  answered    ask What is  an Owl? (over HTTP)" in command(server, "runs").stdout
