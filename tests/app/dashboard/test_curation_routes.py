"""The decisions on an integrate run: how they are kept, and what the run's files make of them."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from curated_pair import REQUEST, change
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.adapters.storage.run_decisions import Change, RowDecision, RowKey, RunDecisions
from owlsmith.adapters.storage.runs import Runs
from owlsmith.app.server import curation
from owlsmith.app.server.api import create_app
from owlsmith.app.server.execution import perform
from owlsmith.core.errors import InputError
from owlsmith.nodes.resources import Recent
from owlsmith.state.settings import load_settings

DECISIONS = st.builds(RowDecision, st.sampled_from(["", "accept", "reject"]), comment=st.sampled_from(["", "'\0é"]))


def any_will_do(_):
    pass


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("ab"), DECISIONS), max_size=8))
def test_a_tab_overwrites_only_what_it_has_seen_and_catches_up(tmp_path_factory, steps):
    decisions, seen, revisions = RunDecisions(tmp_path_factory.mktemp("run")), [{}, {}], [0, 0]
    for tab, name, now in steps:
        key, before = RowKey("match", name, name), decisions.read().rows
        was = seen[tab].get(key, RowDecision())
        is_stale = before.get(key, was) not in (was, now)

        assert decisions.write([Change(key, was, now)], any_will_do) == [key] * is_stale
        revisions[tab], news = decisions.read(revisions[tab])
        seen[tab] |= news
        assert seen[tab] == decisions.read().rows == (before if is_stale else before | {key: now})


def test_writers_at_once_lose_nothing_and_a_newer_format_is_refused(tmp_path):
    changes = [Change(RowKey("match", str(n), ""), RowDecision(), RowDecision("accept")) for n in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda one: RunDecisions(tmp_path).write([one], any_will_do), changes))
    assert RunDecisions(tmp_path).read() == (20, {one.key: one.now for one in changes})

    with closing(sqlite3.connect(tmp_path / "decisions.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer owlsmith"):
        RunDecisions(tmp_path).read()


@pytest.fixture
def run():
    """A finished run, after which its thread has had another."""
    chosen = load_settings(offline=True)
    runs, swapped = Runs(chosen.home), {"source": REQUEST["target"], "target": REQUEST["source"], "tasks": ["match"]}
    first, _ = (perform(runs, runs.enqueue("integrate", one, {}, "both"), chosen) for one in (REQUEST, swapped))
    return first


@pytest.fixture
def restarted(monkeypatch):
    def client():
        monkeypatch.setattr(curation, "_opened", Recent())
        return TestClient(create_app(load_settings(offline=True), adopt=False), base_url="http://localhost")

    return client


def test_decisions_outlast_the_server_and_rows_outlast_the_checkpoints(run, restarted):
    address, server = f"/dashboard/runs/{run.id}/curation", restarted()
    good = [
        change("drum", "drum", "reject", comment="=1+1"),
        change("PanLid", "Lid", "reject", "subClassOf", task="edge"),
    ]
    for bad in (
        change("drum", "nothing", "accept"),
        change("harp", "harp", "accept", "part_of"),
        change("harp", "harp", "", comment="x" * 2001),
    ):
        assert server.post(f"{address}/decisions", json={"changes": [*good, bad]}).status_code == 422
    assert server.post(f"{address}/decisions", json={"changes": good}).json()["revision"] == 1

    server = restarted()
    files = {
        name: server.get(f"/runs/{run.id}/files/{name}").text for name in server.get(f"/runs/{run.id}").json()["files"]
    }
    assert "zoo#drum" not in files["alignment.rdf"] and "zoo#harp" in files["alignment.rdf"]
    assert server.get(f"/dashboard/runs/{run.id}/turtle").json()["total"] == files["merged.ttl"].count("\n")
    assert "PanLid" not in files["edges.tsv"]
    assert "\t'=1+1" in files["review.tsv"]

    Runs(load_settings().home).checkpoints(run).unlink()
    server = restarted()
    table = server.get(address).json()
    assert "checkpoints are gone" in table["locked"]
    assert {row["task"] for row in table["rows"]} == {"match", "edge", "place"}
    assert server.get(f"/runs/{run.id}/files/alignment.rdf").status_code == 422
