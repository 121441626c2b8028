import gzip
import os
import sqlite3
import stat
import time
from contextlib import closing
from datetime import timedelta
from typing import get_args

import duckdb
import numpy as np
import pytest

from owlsmith.adapters.cache.downloads import Download, WebCache
from owlsmith.adapters.cache.embeddings import embedding_cache
from owlsmith.adapters.cache.model_answers import AnswerCache
from owlsmith.adapters.cache.query_cache import open_cache
from owlsmith.adapters.storage.artifacts import Artifacts
from owlsmith.adapters.storage.home import Entry
from owlsmith.adapters.storage.outputs import Outputs
from owlsmith.adapters.storage.pruning import prune_copies
from owlsmith.adapters.storage.runs import Runs
from owlsmith.adapters.traces import trace_store
from owlsmith.adapters.vector_index import ChromaIndex
from owlsmith.state.settings import load_settings

SECRET = "asthma!!"
VECTOR = np.frombuffer(SECRET.encode(), "<f4")
MONTH_AGO = time.time() - 30 * 86_400


@pytest.fixture
def settings(tmp_path):
    """A home that is a folder which the user already had."""
    usual = os.umask(0o022)
    (home := tmp_path / "mine").mkdir()
    yield load_settings(home=home)
    os.umask(usual)


def traces(settings, kind):
    return trace_store(load_settings(home=settings.home, runtime={"traces": kind}))


def fill(settings, text=SECRET):
    for kind in ("json", "duckdb"):
        traces(settings, kind).save(text, 1, {"answer": text})
    open_cache(settings, "graph", "", "").remember(f"Who has {text}?", [], None, {"answer": text})
    AnswerCache(settings.home, "model", "").put({text: (text, 1.0)})
    embedding_cache(settings.home, "model").put_many({text: np.frombuffer(text.encode(), "<f4")})
    for cache in (WebCache(settings.home), WebCache(settings.home, "lookups")):
        cache.put(text, Download(text, text.encode(), True, 0))


def prune(settings, age, dry_run=False):
    return dict(prune_copies(settings, Runs(settings.home), age, dry_run))


def holding(home, text):
    files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    return [p for p, held in files.items() if text.encode() in (gzip.decompress(held) if p.suffix == ".gz" else held)]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_all_that_is_kept_is_closed_and_what_is_the_users_is_not(settings):
    fill(settings)
    Artifacts(settings).put(SECRET)
    ChromaIndex(np.eye(2, dtype="f4"), settings.home)
    Runs(settings.home).enqueue("ask", {"question": SECRET}, {}, None)
    Outputs(settings.home).write(output := settings.home / "data.ttl", "data")

    kept = {path.name: mode(path) & 0o077 for path in settings.home.iterdir() if path != output}
    assert kept == dict.fromkeys(get_args(Entry), 0)
    assert (mode(settings.home), mode(output)) == (0o755, 0o644)


def test_an_open_home_is_closed_and_a_shared_folder_is_not(settings, tmp_path):
    (settings.home / "embeddings").mkdir()
    (settings.home / "answers-1.sqlite").touch()
    Runs(settings.home)
    assert {mode(path) for path in settings.home.iterdir()} == {0o700, 0o600}

    Artifacts(load_settings(artifacts=(shared := tmp_path / "shared"))).put(SECRET)
    assert [mode(path) for path in (shared, *shared.iterdir())] == [0o755, 0o644]


def test_pruning_erases_what_is_old_and_keeps_the_rest(settings, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: MONTH_AGO)
        past.setattr(time, "time_ns", lambda: int(MONTH_AGO * 1e9))
        fill(settings)
    (damaged := settings.home / "runs" / "20200101-000000-0123abcd").mkdir(parents=True)
    (damaged / "result.json").write_text(SECRET)
    WebCache(settings.home).put("public", Download("public", b"", False, 0))
    (own := settings.home / "imports" / "mine.owl").touch()
    for path in settings.home.rglob("*"):
        os.utime(path, (MONTH_AGO, MONTH_AGO))
    fill(settings, "a recent")
    expected = {"trace": 2, "cached answer": 2, "embedding": 1, "index file": 0, "download": 2, "damaged run": 1}

    assert prune(settings, timedelta(7), dry_run=True) == expected
    assert prune(settings, timedelta(7)) == expected

    assert holding(settings.home, SECRET) == []
    assert [traces(settings, kind).conversations() for kind in ("json", "duckdb")] == [["a recent"]] * 2
    assert open_cache(settings, "graph", "", "").hot("Who has a recent?")
    assert [*embedding_cache(settings.home, "model").get_many([SECRET, "a recent"])] == ["a recent"]
    assert own.exists()
    assert WebCache(settings.home).get("public")


@pytest.mark.parametrize("used_since", [False, True])
def test_databases_from_before_rows_had_times_open_and_are_as_old_as_their_file(settings, used_since):
    cache, duck = embedding_cache(settings.home, "model"), traces(settings, "duckdb")
    cache.put_many({SECRET: VECTOR})
    duck.save(SECRET, 1, {})
    with closing(sqlite3.connect(cache.storage.path)) as database:
        database.execute("ALTER TABLE vectors DROP COLUMN written")
    with duckdb.connect(settings.home / "traces" / "traces.duckdb") as database:
        database.execute("ALTER TABLE traces DROP COLUMN saved")
    for path in settings.home.rglob("*"):
        os.utime(path, (MONTH_AGO, MONTH_AGO))
    if used_since:
        assert ([*cache.get_many([SECRET])], duck.conversations()) == ([SECRET], [SECRET])
        fill(settings, "a recent")

    assert not any(prune(settings, timedelta(60)).values())
    gone = prune(settings, timedelta(7))
    assert (gone["trace"], gone["embedding"], holding(settings.home, SECRET)) == (1, 1, [])


def test_the_command_leaves_no_copy_of_a_question_or_its_answer(settings, owlsmith, inline, tmp_path):
    (tmp_path / "a.ttl").write_text(inline(f':ada rdfs:label "Ada"; :diagnosis "{SECRET}" .')["content"])
    home = {"OWLSMITH_HOME": str(settings.home)}
    assert SECRET in owlsmith("ask", "a.ttl", "--question", "What is the diagnosis of Ada?", **home).stdout
    ChromaIndex(np.eye(2, dtype="f4"), settings.home)

    said = owlsmith("runs", "prune", "--older-than", "0h", "--artifacts", **home).stderr

    assert said.endswith("Deleted 1 trace.\nDeleted 1 cached answer.\nDeleted 1 index file.\n")
    assert holding(settings.home, SECRET) == holding(settings.home, "Ada") == []
