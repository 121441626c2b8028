import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from owlsmith.adapters.storage.runs import Destinations
from owlsmith.app.cli.generate import start
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import RDF

SHAPES = """
@prefix : <http://example.org/ns#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
:A sh:targetClass :Order ; sh:property [ sh:path :buyer ; sh:class :Person ; sh:minCount 1 ] .
:B sh:targetClass :Person ; sh:property [ sh:path :name ; sh:nodeKind sh:Literal ] .
"""
UNGUARDED_SCRIPT = """
from concurrent.futures import ThreadPoolExecutor
from owlsmith.graphs import generate
request = {"shapes": ["shapes.ttl"], "triples": 20_000, "format": "nt"}
result = ThreadPoolExecutor().submit(generate.invoke, request, context={"workers": 1}).result()
print(open(result["data"]).read(), end="")
"""
GENERATE = ["generate", "--shapes", "shapes.ttl", "--triples"]
OWLSMITH = Path(sys.executable).with_name("owlsmith")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(autouse=True)
def _shapes(tmp_path):
    (tmp_path / "shapes.ttl").write_text(SHAPES)


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_full_disk_keeps_the_old_file_and_resume_gives_the_bytes_of_a_run_from_a_thread(owlsmith, tmp_path):
    (tmp_path / "data.nt").write_text("old")
    full = subprocess.run(
        [OWLSMITH, *GENERATE, "20000", "-o", "data.nt", "--workers", "2", "--report", "report.json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_200_000, 1_200_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 2
    assert "data.nt: cannot be written: file too large. To carry on: owlsmith resume" in full.stderr
    assert (tmp_path / "data.nt").read_text() == "old"

    # A mark in a finished chunk shows that the chunk is not made again.
    (part,) = tmp_path.glob(".owlsmith-*.part")
    with part.open("r+b") as file:
        file.write(b"!")
    resumed = owlsmith("resume", "last", PYTHONHASHSEED="2")
    assert resumed.returncode == 0, resumed.stderr
    assert files(tmp_path) == ["data.nt", "data.nt.bak", "report.json", "shapes.ttl"]

    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    streamed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert (tmp_path / "data.nt").read_text() == "!" + streamed[1:]
    assert json.loads((tmp_path / "report.json").read_text())["triples"] == streamed.count("\n")


def test_a_recipe_resumes_to_the_bytes_that_any_number_of_workers_give(owlsmith, tmp_path):
    recipe = "format: 1\nclasses: {Person: {count: 90}, Order: {count: 9000, properties: {buyer: {skew: 1}}}}"
    (tmp_path / "recipe.yaml").write_text(recipe)
    command = ["generate", "--shapes", "shapes.ttl", "--recipe", "recipe.yaml", "-o"]
    full = subprocess.run(
        [OWLSMITH, *command, "data.nt", "--workers", "2"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_200_000, 1_200_000)),
        capture_output=True,
    )
    (journal,) = tmp_path.glob(".owlsmith-*.json")
    assert (full.returncode, json.loads(journal.read_text())["done"] > 1) == (2, True)
    assert owlsmith("resume", "last", PYTHONHASHSEED="2").returncode == 0
    assert owlsmith(*command, "alone.nt", "--workers", "1", PYTHONHASHSEED="3").returncode == 0
    assert (tmp_path / "data.nt").read_bytes() == (tmp_path / "alone.nt").read_bytes()


@pytest.mark.parametrize("name", ["data.jsonld", "data.rdf", "data.ttl", "data.jsonld.gz"])
def test_without_triples_a_recipe_s_data_comes_in_any_syntax(tmp_path, name):
    request = {"shapes": [str(tmp_path / "shapes.ttl")], "recipe": "format: 1\nclasses: {Order: {count: 12}}"}
    request |= {"ontologies": [], "rules": [], "documents": []}
    assert start(request, Destinations(str(tmp_path / name)), {}, quiet=True, web_ui=False) == 0
    content = (gzip.decompress if name.endswith(".gz") else bytes)((tmp_path / name).read_bytes())
    data = parse(content.decode(), name.removesuffix(".gz")).graph
    assert len(data.subjects(RDF.type, "<http://example.org/ns#Order>")) == 12


def test_an_empty_shard_says_why(tmp_path, capsys):
    request = {"shapes": [str(tmp_path / "shapes.ttl")], "triples": 50, "shard": "2/2"}
    request |= {"ontologies": [], "rules": [], "documents": []}
    assert start(request, Destinations(str(tmp_path / "data.nt")), {}, quiet=False, web_ui=False) == 0
    assert "(shard 2 of 2): the whole data set is only 1 chunk." in capsys.readouterr().err
    assert (tmp_path / "data.nt").read_text() == ""


def parent(pid):
    """None once the process has ended."""
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    except OSError:
        return None
    return None if state == "Z" else parent


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@on_linux
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_parent(tmp_path, how):
    command = [OWLSMITH, *GENERATE, "50000000", "-o", "data.nt.gz", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: any(tmp_path.glob(".owlsmith-*.json")))
            workers = [path.name for path in Path("/proc").glob("[0-9]*") if parent(path.name) == str(process.pid)]
            process.send_signal(how)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert workers
    until(lambda: not any(map(parent, workers)))
    assert "Traceback" not in said
    assert not (tmp_path / "data.nt.gz").exists()


def test_what_cannot_stream_is_refused():
    with pytest.raises(InputError, match=r"\.nt, \.nq or \.ttl"):
        start({"triples": 100}, Destinations("data.rdf"), {}, quiet=True, web_ui=False)
