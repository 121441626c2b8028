import json
import os
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from owlsmith.adapters.records import read_events
from owlsmith.adapters.storage.artifacts import Artifacts
from owlsmith.adapters.storage.runs import Destinations, Runs
from owlsmith.app.cli import app
from owlsmith.core.timeline import snapshots
from owlsmith.state.settings import load_settings


@pytest.fixture
def runs():
    return Runs(load_settings().home)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OWLSMITH_OFFLINE", "true")
    return lambda *arguments, **options: CliRunner().invoke(app, [*map(str, arguments)], **options)


def history(runs):
    return snapshots(read_events(runs.folder(runs.find("last"))))


def old_run(runs, status, days):
    run = runs.start("generate", {"ontologies": ["a.ttl"]}, Destinations("data.ttl"), {})
    run = runs.update(run, started=(datetime.now(UTC) - timedelta(days)).isoformat())
    return runs.finish(run, status) if status else run


def test_generate_is_recorded_and_charted(command, runs, inline, tmp_path):
    (tmp_path / "$a^$.ttl").write_text(inline(":Owl a owl:Class .")["content"])
    command("generate", "$a^$.ttl", "-o", "data.ttl", "--report", "report.json")

    taken = history(runs)
    assert [one["stage"] for one in taken] == ["PREPARE", "GENERATE", "FINALIZING", "REVIEW_ITERATION_1"]
    assert taken[-1]["figures"]["triples"] == json.loads((tmp_path / "report.json").read_text())["triples"] > 0
    assert [command("runs", "chart", "last", "-o", name).exit_code for name in ("run.png", "run.svg")] == [0, 0]
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")
    assert f"Triples: {taken[-1]['figures']['triples']}" in (tmp_path / "run.svg").read_text()
    assert "must end in .png" in str(command("runs", "chart", "last", "-o", "data.ttl").exception)


def test_integrate_is_recorded(command, runs, root, library, tmp_path):
    command("integrate", library, root / "examples/bookshop.ttl", "-o", "out")
    report, taken = json.loads((tmp_path / "out/report.json").read_text()), history(runs)
    assert {"MATCHING", "VALIDATION", "EXTRACTION", "REASONING"} < {one["stage"] for one in taken}
    assert taken[-1]["figures"]["matches"] == report["matches"] > 0


def test_each_question_is_a_run_that_resume_passes_over(command, runs, root):
    earlier = runs.update(old_run(runs, "accepted", 1), output=".")
    command("ask", root / "examples/graph/company.ttl", input="What is an Employee?\nWhat are its parents?\n")

    assert history(runs)[-1]["stage"] == "ANSWER"
    assert "answered    ask What are its parents?" in command("runs").stdout
    assert len(json.loads(command("runs", "--json").stdout)) == 3
    assert f"{earlier.id} has finished already" in command("resume", "last").stderr
    assert "nothing to resume" in str(command("resume", runs.find("last").id).exception)


def test_a_question_that_is_refused_leaves_no_run(command, runs):
    assert "no such file" in str(command("ask", "missing.ttl", "--question", "Why?").exception)
    assert runs.all() == []


def test_pruning_spares_what_is_running_or_waiting(command, runs):
    kept = [old_run(runs, status, 9) for status in (None, "waiting", "queued", "running")]
    gone = [old_run(runs, status, 9) for status in ("accepted", "rejected", "unfinished")]

    listed = command("runs", "prune", "--keep", "0", "--unfinished", "--dry-run").stdout
    assert {line.split()[0] for line in listed.splitlines()} == {run.id for run in gone}
    assert len(runs.all()) == 7
    assert command("runs", "prune", "--keep", "0", "--unfinished").stdout == listed
    assert {path.name for path in runs.root.iterdir()} == {run.id for run in kept}


@pytest.mark.parametrize(
    ("options", "left"),
    [("--older-than 36h", 1), ("--older-than 1w", 2), ("--keep 1", 1), ("--keep 2 --older-than 1m", 2)],
)
def test_pruning_goes_by_age_and_by_count(command, runs, options, left):
    made = [old_run(runs, "accepted", days) for days in (1, 2, 30)]
    command("runs", "prune", *options.split())
    assert runs.all() == made[:left]


@pytest.mark.parametrize("options", ["", "--older-than 30", "--older-than -1d", "--keep 0 --artifacts"])
def test_pruning_deletes_nothing_unless_it_is_clear_what(command, runs, options):
    run = old_run(runs, "accepted", 99)
    assert "30d" in str(command("runs", "prune", *options.split()).exception)
    assert runs.all() == [run]


def test_pruning_spares_what_can_be_resumed_and_says_so(command, runs):
    def served(thread, **ending):
        return runs.update(runs.enqueue("generate", {}, {}, thread), **ending)

    served("moved on", status="cancelled")
    runs.checkpoints(served("moved on", status="accepted")).write_bytes(bytes(10**6))
    served(None, status="failed", error_status=422)
    kept = [served(None, status="failed", error_status=502), served(None, status="cancelled")]
    kept.append(old_run(runs, "unfinished", 9))

    said = command("runs", "prune", "--keep", "0").stderr

    assert {run.id for run in runs.all()} == {run.id for run in kept}
    assert "Deleted 3 runs, 1.0 MB.\nKept 3 runs that can still be resumed." in said


def test_old_artifacts_go_unless_a_run_needs_them(command, runs, inline, tmp_path):
    (tmp_path / "zoo.ttl").write_text(inline(":Owl a owl:Class .")["content"])
    command("generate", "zoo.ttl", "-o", "data.ttl", "--review", "human")
    runs.update(runs.find("last"), started=(datetime.now(UTC) - timedelta(50)).isoformat())
    store, prune = Artifacts(load_settings()), ("runs", "prune", "--older-than", "30d", "--artifacts")
    unused, bulk, foreign = store.put("unused"), store.folder / "bulk" / ("a" * 32) / "1-of-1.nt", store.folder / "mine"
    bulk.parent.mkdir(parents=True)
    for path in (bulk, foreign):
        path.touch()

    def backdate(days):
        for path in store.folder.rglob("*"):
            os.utime(path, (then := (datetime.now(UTC) - timedelta(days)).timestamp(), then))

    backdate(40)  # newer than the run that waits, whose replies they might be
    assert "Deleted 0 artifacts" in command(*prune).stderr
    backdate(60)
    busy = old_run(runs, None, 0)
    assert f"{busy.id} is under way" in str(command(*prune).exception)
    runs.forget(busy)
    command(*prune[:-1])
    command(*prune, "--dry-run")
    assert store.get(unused) == "unused"

    command(*prune)

    assert [path.exists() for path in (store.folder / f"{unused}.gz", bulk, foreign)] == [False, False, True]
    assert command("resume", "last", "--answer", "approve").exit_code == 0
    assert any(not path.name.startswith("cache-") for path in store.folder.glob("*.gz"))
