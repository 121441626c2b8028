import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from owlsmith.adapters.cache.downloads import Download, WebCache
from owlsmith.adapters.cache.embeddings import embedding_cache
from owlsmith.adapters.cache.model_answers import FILE_NAME, AnswerCache
from owlsmith.adapters.cache.query_cache import open_cache
from owlsmith.adapters.storage.artifacts import Artifacts
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

PAID = {"Car or Auto?": ("same", 0.9), "Car or Boat?": ("different", 0.75)}


# Each says whether its cache had an entry, and then stores it.
def answers(settings):
    cache = AnswerCache(settings.home, "model", "")
    return cache.get(list(PAID)) == list(PAID.values()), cache.put(PAID)


def embeddings(settings):
    cache = embedding_cache(settings.home, "model")
    return cache.get("car") is not None, cache.put("car", np.ones(2))


def downloads(settings):
    cache, download = WebCache(settings.home), Download("url", b"content", False, 0)
    return cache.get("url") == download, cache.put("url", download)


def shapes(settings):
    made = []
    assert Artifacts(settings).derived("key", lambda: made.append(1) or "shapes") == "shapes"
    return not made, None


def questions(settings):
    cache = open_cache(settings, "graph", "model", "prompt")
    return bool(cache.hot("Who is Ada?")), cache.remember("Who is Ada?", [], None, {})


every_cache = pytest.mark.parametrize("use", [answers, embeddings, downloads, shapes, questions])


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def released(settings):
    """A home with a few entries in each cache, as release 0.1.0 wrote them. It is never regenerated."""
    with tarfile.open(Path(__file__).with_name("caches-0.1.0.tar.gz")) as archive:
        archive.extractall(settings.home.parent, filter="data")
    return settings.home


@every_cache
def test_a_plain_miss_is_no_warning(use, settings, caplog):
    assert ([use(settings)[0] for _ in range(2)], caplog.text) == ([False, True], "")


@every_cache
def test_a_home_that_cannot_be_written_gives_misses_and_one_warning(use, settings, caplog):
    settings.home.write_text("a file is in the way")
    assert [use(settings)[0] for _ in range(3)] == [False] * 3
    (warning,) = caplog.messages
    assert str(settings.home) in warning


@every_cache
def test_a_damaged_file_is_a_miss_and_one_warning(use, settings, caplog):
    use(settings)
    for path in [path for path in settings.home.rglob("*") if path.is_file()]:
        path.rename(settings.home.parent / path.name)
        if not path.name.endswith(("-wal", "-shm")):
            path.touch(mode=0o600)
            path.write_bytes(b"damaged " * 200)
    assert not use(settings)[0]
    use(settings)
    assert len(caplog.messages) == 1


def test_a_damaged_entry_hides_no_other_and_is_replaced(settings):
    cache = embedding_cache(settings.home, "model")
    cache.put_many({"short": np.ones(1), "long": np.ones(2)})
    with closing(sqlite3.connect(cache.storage.path)) as database, database:
        database.execute("UPDATE vectors SET vector = x'00' WHERE length(vector) = 4")
    assert list(cache.get_many(["short", "long"])) == ["long"]
    cache.put("short", np.ones(1))
    assert cache.get("short") == [1]


def test_an_input_that_cannot_be_written_is_an_error(settings):
    settings.home.write_text("a file is in the way")
    with pytest.raises(InputError, match="cannot be written"):
        Artifacts(settings).put("an input")


def test_the_caches_of_the_release_are_read(released, settings, caplog):
    assert embedding_cache(released, "embedder").get("text car").tolist() == [0.5, -1]
    assert WebCache(released).get("http://example.org/o") == Download(
        "http://example.org/o.ttl", b"<a:s> <a:p> <a:o> .\n", False, 1_700_000_000
    )
    assert Artifacts(settings).derived("shapes of o", pytest.fail) == "derived shapes"
    assert open_cache(settings, "graph", "model", "prompt").hot("Who is Ada?").answer == {"answer": "An employee."}
    assert not caplog.text


def test_paid_answers_of_the_release_are_read_without_a_write_and_outlast_one(released):
    cache, before = AnswerCache(released, "openai:judge", "Compare."), (released / FILE_NAME).read_bytes()
    assert cache.get([*PAID, "Car or Van?"]) == [*PAID.values(), None]
    assert (released / FILE_NAME).read_bytes() == before
    cache.put({"Car or Van?": ("related", 0.5)})
    assert cache.get([*PAID, "Car or Van?"]) == [*PAID.values(), ("related", 0.5)]
