import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
import rdflib
from rdflib.compare import isomorphic

CLASS = "<http://example.org/A> a <http://www.w3.org/2002/07/owl#Class> .\n"


def test_generate_writes_data_that_validate_accepts_and_a_report(owlsmith, library, tmp_path):
    run = owlsmith("generate", library, "-o", "data.ttl", "--report", "report.json", "--count", "Loan=4", "--offline")
    assert run.returncode == 0, run.stderr
    assert "Conforms" in run.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["status"], report["tokens"]) == ("accepted", 0)
    assert report["triples"] == len(rdflib.Graph().parse(tmp_path / "data.ttl"))
    assert (tmp_path / "data.ttl").read_text().count("a lib:Loan") == 4
    assert owlsmith("validate", "data.ttl", "--ontology", library).returncode == 0


def test_the_bytes_depend_on_neither_hash_seed_nor_workers(owlsmith, library):
    runs = [
        owlsmith("generate", library, "-o", "-", "--richness", "RICH", "--workers", n, PYTHONHASHSEED=str(n))
        for n in (1, 5)
    ]
    assert runs[0].stdout == runs[1].stdout != ""


def test_the_extension_decides_the_syntax(owlsmith, library, tmp_path):
    expected = rdflib.Graph().parse(data=owlsmith("generate", library, "-o", "-").stdout)
    owlsmith("generate", library, "-o", "data.rdf.gz")
    assert isomorphic(
        rdflib.Graph().parse(data=gzip.decompress((tmp_path / "data.rdf.gz").read_bytes()), format="xml"), expected
    )


def test_plain_pyshacl_accepts_the_data_with_the_derived_shapes(owlsmith, library, plain_pyshacl):
    data, shapes = (owlsmith(command, library, "-o", "-").stdout for command in ("generate", "shapes"))
    conforms, text = plain_pyshacl(data, shapes, meta_shacl=True)
    assert conforms, text
    assert not plain_pyshacl(data.replace("lib:borrower", "lib:speaker"), shapes)[0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLASS + "<a> <b> .\n", [], "in.ttl, line 2"),
        ("", [], "empty"),
        ("<!DOCTYPE html><html><body>Not found</body></html>", [], "HTML"),
        ("<urn:a> <urn:b> <urn:c> .", [], "in.ttl: there are no classes"),
        (CLASS, ["--count", "B=1"], "no such class"),
        (CLASS, ["--count", "A"], "Person=20"),
        (CLASS, ["--count", "A=99999999999"], "limit"),
        (CLASS, ["--locale", "xx_YY"], "locale"),
        (CLASS, ["--base", "not an iri"], "absolute IRI"),
        (CLASS, ["--shapes", "in.ttl"], "no shape has a target"),
        (CLASS, ["--report", "in.ttl"], "input"),
    ],
)
def test_bad_input_gets_one_message_and_damages_nothing(owlsmith, tmp_path, content, options, message):
    (tmp_path / "in.ttl").write_text(content)
    (tmp_path / "out.ttl").write_text("precious")
    run = owlsmith("generate", "in.ttl", "-o", "out.ttl", *options)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
    assert message in run.stderr
    assert ((tmp_path / "out.ttl").read_text(), (tmp_path / "in.ttl").read_text()) == ("precious", content)
    assert not list(Path(os.environ["OWLSMITH_HOME"]).glob("runs/*"))


def test_an_import_is_never_overwritten_and_a_dead_one_is_named(owlsmith, tmp_path):
    imports = (
        "<urn:o> <http://www.w3.org/2002/07/owl#imports> <http://example.org/part.ttl>, <http://example.org/gone> ."
    )
    (tmp_path / "in.ttl").write_text(CLASS + imports)
    (tmp_path / "part.ttl").write_text(CLASS)
    assert owlsmith("generate", "in.ttl", "--offline", "-o", "part.ttl").returncode == 2
    assert (tmp_path / "part.ttl").read_text() == CLASS
    run = owlsmith("generate", "in.ttl", "--offline", "-o", "out.ttl")
    assert run.returncode == 0
    assert "http://example.org/gone" in run.stderr


def test_a_rejected_run_leaves_the_output_alone_and_says_where_its_data_is(owlsmith, inline, tmp_path):
    (tmp_path / "in.ttl").write_text(inline(":A rdfs:subClassOf :B; owl:disjointWith :B . :B a owl:Class .")["content"])
    run = owlsmith("generate", "in.ttl", "--count", "A=2", "-o", "out.ttl")
    assert run.returncode == 1
    assert not (tmp_path / "out.ttl").exists()
    assert ":B" in Path(run.stderr.split()[-1]).read_text()


def test_validate_explains_and_fails_when_nothing_is_targeted(owlsmith, library, tmp_path):
    (tmp_path / "loan.ttl").write_text("<urn:x> a <https://example.org/library#Loan> .")
    (tmp_path / "other.ttl").write_text("<urn:x> a <http://example.org/library#Loan> .")
    loan, other = (owlsmith("validate", name, "--ontology", library) for name in ("loan.ttl", "other.ttl"))
    assert (loan.returncode, other.returncode) == (1, 1)
    assert "lib:borrower needs at least 1 value" in loan.stdout
    assert "no shape targets any node" in other.stdout
    as_json = json.loads(owlsmith("validate", "loan.ttl", "--ontology", library, "--json").stdout)
    assert {node for finding in as_json["findings"] for node in finding["nodes"]} == {"<urn:x>"}


def test_rules_work_out_values_and_the_data_is_committed(owlsmith, inline, tmp_path):
    shapes = ":S sh:targetClass :A ." + "".join(
        f":S sh:property [ sh:path :{p}; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:integer ] ."
        for p in ("n", "twice")
    )
    (tmp_path / "in.ttl").write_text(inline(shapes)["content"])
    (tmp_path / "double.rq").write_text("CONSTRUCT { ?a :twice ?t } WHERE { ?a :n ?n BIND (2 * ?n AS ?t) }")
    run = owlsmith("generate", "--shapes", "in.ttl", "--rules", "double.rq", "-o", "-", "--store", "s.db")
    assert run.returncode == 0, run.stderr
    data, ns = rdflib.Graph().parse(data=run.stdout), rdflib.Namespace("http://example.org/ns#")
    pairs = [(int(n), int(data.value(node, ns.twice))) for node, n in data.subject_objects(ns.n)]
    assert pairs
    assert all(twice == 2 * n for n, twice in pairs)
    assert isomorphic(rdflib.Graph().parse(data=owlsmith("graph", "export", "s.db", "-o", "-").stdout), data)


def checkpoints():
    for path in Path(os.environ["OWLSMITH_HOME"]).glob("runs/*/checkpoints.sqlite"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM checkpoints").fetchone()[0]
    return 0


@pytest.mark.parametrize("steps", [0, 12])
def test_a_run_killed_with_sigkill_resumes_to_the_same_bytes(owlsmith, library, tmp_path, steps):
    shutil.copy(library, tmp_path / "in.ttl")
    arguments = ["generate", "in.ttl", "--count", "Member=200", "--workers", "1"]
    command = [Path(sys.executable).with_name("owlsmith"), *arguments, "-o", "data.ttl"]
    home = Path(os.environ["OWLSMITH_HOME"])
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"OWLSMITH_BATCH_SIZE": "1"}) as process:
        while process.poll() is None and not (any(home.glob("runs/*/run.json")) and checkpoints() >= steps):
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    assert not (tmp_path / "data.ttl").exists()
    name, status, *_ = owlsmith("runs").stdout.split()
    assert status == "unfinished"

    resumed = owlsmith("resume", name)

    assert resumed.returncode == 0, resumed.stderr
    assert "finished already" in owlsmith("resume", "last").stderr
    assert (tmp_path / "data.ttl").read_text() == owlsmith(*arguments, "-o", "-").stdout


def test_help_imports_nothing_heavy(owlsmith):
    run = owlsmith("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "generate" in run.stdout
    assert not any(library in run.stderr for library in ("langgraph", "rdflib", "pydantic", "faker"))


def test_validate_knows_what_the_input_says_of_the_individuals_that_data_uses(owlsmith, inline, tmp_path):
    ontology = """:A rdfs:subClassOf [ owl:onProperty :p;
        owl:someValuesFrom [ owl:onProperty :in; owl:hasValue :fr ] ] .
        :x a :B; :in :fr . :y a :B; :in :it ."""
    for name, turtle in (("o", ontology), ("x", ":a a :A; :p :x ."), ("y", ":a a :A; :p :y .")):
        (tmp_path / f"{name}.ttl").write_text(inline(turtle)["content"])
    assert [owlsmith("validate", f"{name}.ttl", "--ontology", "o.ttl").returncode for name in "xy"] == [0, 1]
