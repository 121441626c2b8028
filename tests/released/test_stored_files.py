"""What release 0.1.0 stored still opens. Its files were made from the examples, and are never regenerated."""

import csv
import gzip
import json
import os
import tarfile
from pathlib import Path

import pytest
from cast import cast, part_of
from pairs import Pair, answering, questions_in
from scripted_model import ScriptedModel

from owlsmith.adapters.store_file import open_store
from owlsmith.core.store import Fact, Refused

RELEASED = Path(__file__).with_name("0.1.0")
ADA, CODE, EMPLOYEE = (f"<https://example.org/company/{name}>" for name in ("ada", "code", "Employee"))
TYPE, SOURCE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", "<urn:example:test>"


def test_a_store_opens_with_its_facts_inferences_and_shapes(tmp_path):
    (tmp_path / "store.db").write_bytes(gzip.decompress((RELEASED / "store.db.gz").read_bytes()))
    with open_store(tmp_path / "store.db") as store:
        assert len(list(store.facts())) == 31 and (ADA, TYPE, EMPLOYEE) in store.closure
        assert {fact.source for fact in store.facts()} == {"<https://example.org/hr>"}
        with pytest.raises(Refused, match=r"must match the pattern \^\\p\{IsGreek\}"):
            store.add([Fact(ADA, CODE, '"abc"', source=SOURCE)])
        assert store.add([Fact(ADA, CODE, '"αβγ"', source=SOURCE)]).committed == 1


def unpacked(name, folder):
    """The record of the run in an archived home folder."""
    with tarfile.open(RELEASED / name) as archive:
        archive.extractall(folder, filter="data")
    (record,) = folder.glob("home/runs/*/run.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"directory": os.fspath(folder)}))
    return record


def test_a_run_that_lost_its_model_between_workers_finishes_with_what_it_paid_for(owlsmith, tmp_path):
    unpacked("interrupted.tar.gz", tmp_path)
    with ScriptedModel(cast()) as model:
        run = owlsmith("resume", "last", OWLSMITH_HOME=str(tmp_path / "home"), **model.env())
    assert run.returncode == 0, run.stderr
    assert "plan" not in map(part_of, model.requests)
    data = (tmp_path / "data.ttl").read_text()
    assert "Low Tide" in data and "Paid for" in data and "Scripted wording" in data


def test_an_integration_that_was_killed_in_a_round_of_pairs_asks_about_the_rest(owlsmith, tmp_path):
    unpacked("integrate-interrupted.tar.gz", tmp_path)
    pair = Pair(10)
    with ScriptedModel(answering(pair.truth)) as model:
        run = owlsmith("resume", "last", OWLSMITH_HOME=str(tmp_path / "home"), **model.env())
    assert run.returncode == 0, run.stderr
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["matches"] == len(pair.same) and report["models"]["api"]["match"]["answers"] == 60
    assert sum(len(questions_in(request)) for request in model.requests) < 45, "twenty answers were paid for"


def test_a_waiting_run_finishes(owlsmith, tmp_path):
    record = unpacked("home.tar.gz", tmp_path)
    run = owlsmith("resume", "last", "--answer", "approve", OWLSMITH_HOME=str(tmp_path / "home"))
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "data.ttl").read_text() == record.with_name("draft.ttl").read_text()


def test_a_review_table_gives_its_decisions(owlsmith, root, tmp_path):
    header, row = csv.reader((RELEASED / "review.tsv").read_text(encoding="utf-8-sig").splitlines(), delimiter="\t")
    row[header.index("decision")] = "accept"
    (tmp_path / "review.tsv").write_text("".join("\t".join(line) + "\n" for line in (header, row)))
    ontologies = (root / "examples" / name for name in ("bookshop.ttl", "library.ttl"))
    run = owlsmith("integrate", *ontologies, "--decisions", "review.tsv", "-o", "merged")
    assert run.returncode == 0, run.stderr
    assert "PostalAddress" in (tmp_path / "merged" / "mappings.sssom.tsv").read_text()
