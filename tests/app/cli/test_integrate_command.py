import csv
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from pairs import Pair, answering
from scripted_model import Hang, ScriptedModel

from owlsmith.adapters.store_file import open_store
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.rdf.vocabulary import OWL

FILES = {
    "alignment.rdf",
    "mappings.sssom.tsv",
    "edges.tsv",
    "placements.tsv",
    "review.tsv",
    "merged.ttl",
    "bridge.ttl",
    "report.json",
}
SHOP, LIB = "https://example.org/bookshop#", "https://example.org/library#"

# Two calls for the test, and then thirty questions in each.
IN_TURN = {"OWLSMITH_WORKERS": "1", "OWLSMITH_INTEGRATE__API_BATCH": "10"}


@pytest.fixture
def command(root, library):
    return ("integrate", root / "examples" / "bookshop.ttl", library, "-o", "out")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_input_gives_the_same_files_and_a_score(owlsmith, command, tmp_path):
    first = owlsmith(*command, PYTHONHASHSEED="1")
    written = contents(tmp_path / "out")
    second = owlsmith(*command[:-1], "again", PYTHONHASHSEED="2")
    scored = owlsmith(*command, "--reference", "again/alignment.rdf", "--quiet")

    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert "Decided with no model." in first.stderr
    assert written.keys() == FILES
    assert contents(tmp_path / "again") == written
    assert (scored.stdout, scored.stderr) == ("precision 1.000  recall 1.000  F1 1.000\n", "")


def bridge(folder):
    return (folder / "out" / "bridge.ttl").read_text().split()


def edit_row(path, cell, old, new):
    lines = path.read_text().split("\n")
    [at] = (at for at, line in enumerate(lines) if cell in line.split("\t"))
    lines[at], edits = re.subn(old, new, lines[at])
    assert edits == 1
    path.write_text("\n".join(lines))


def test_a_rejection_typed_into_the_sssom_file_is_never_lost(owlsmith, command, tmp_path):
    owlsmith(*command)
    edit_row(tmp_path / "out" / "mappings.sssom.tsv", "shop:Book", "\t$", "\tNot")

    forgotten = owlsmith(*command)
    assert (forgotten.returncode, "Add --decisions out/mappings.sssom.tsv" in forgotten.stderr) == (2, True)
    assert owlsmith(*command, "--decisions", "out/mappings.sssom.tsv").returncode == 0
    assert "shop:Book" not in bridge(tmp_path)

    # The SSSOM file now only repeats the decision, so it does not stand in the way of taking that back.
    edit_row(tmp_path / "out" / "review.tsv", f"{SHOP}Book", "\treject\t", "\t\t")
    assert owlsmith(*command).returncode == 0
    assert "shop:Book" in bridge(tmp_path)


@pytest.mark.parametrize("order", [1, -1])
def test_edits_to_the_review_and_to_the_sssom_file_both_hold(owlsmith, command, tmp_path, order):
    rows = "subject_id,object_id,decision\nshop:Book,lib:Book,accept\nshop:Work,lib:Work,accept\n"
    (tmp_path / "mine.csv").write_text(rows)
    owlsmith(*command, "--decisions", "mine.csv")
    edit_row(tmp_path / "out" / "review.tsv", f"{SHOP}Book", "\taccept\t", "\treject\t")
    edit_row(tmp_path / "out" / "mappings.sssom.tsv", "shop:Work", "\t$", "\tNot")

    first, second = ["out/review.tsv", "out/mappings.sssom.tsv"][::order]
    assert owlsmith(*command, "--decisions", first, "--decisions", second).returncode == 0
    assert {"shop:Book", "shop:Work", "shop:Person"} & {*bridge(tmp_path)} == {"shop:Person"}


def test_a_placement_holds_with_source_and_target_swapped(owlsmith, command, tmp_path):
    rows = "subject_id,relation,object_id,decision\nshop:Customer,placedUnder,lib:Person,accept\n"
    (tmp_path / "mine.csv").write_text(rows)
    run = owlsmith("integrate", command[2], command[1], "-o", "out", "--decisions", "mine.csv")
    assert run.returncode == 0, run.stderr
    assert "shop:Customer rdfs:subClassOf lib:Person" in " ".join(bridge(tmp_path))


def test_an_edited_review_is_never_lost_and_then_holds(owlsmith, command, tmp_path):
    owlsmith(*command)
    path = tmp_path / "out" / "review.tsv"
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    for name, decision in (("PostalAddress", "Accept"), ("ClubMember", "REJECT")):
        row = next(row for row in rows if row["subject_id"] == SHOP + name)
        row |= {"decision": decision, "comment": "Zoë; sure"}
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[name.upper() for name in rows[0]], *(row.values() for row in rows)])
    edited = path.read_bytes()

    forgotten = owlsmith(*command)
    assert forgotten.returncode == 2
    assert "holds decisions that this run would overwrite" in forgotten.stderr
    assert path.read_bytes() == edited

    run = owlsmith(*command, "--decisions", path)
    assert run.returncode == 0, run.stderr
    alignment = (tmp_path / "out" / "alignment.rdf").read_text()
    assert "PostalAddress" in alignment
    assert "ClubMember" not in alignment
    assert path.read_text().count('"Zoë; sure"') == 2
    assert "review.tsv.bak" in run.stderr
    assert path.with_name("review.tsv.bak").read_bytes() == edited


def test_every_edited_file_is_kept_and_added_columns_last_through_reruns(owlsmith, command, tmp_path):
    owlsmith(*command)
    out = tmp_path / "out"
    for name in FILES:
        first, *rest = (out / name).read_text().splitlines(keepends=True)
        if first.startswith("subject"):
            first, rest = first.replace("\n", "\towner\n"), [line.replace("\n", "\tZoë\n") for line in rest]
        (out / name).write_text("".join(["# checked\n", first, *rest]))
    edited = contents(out)

    second = owlsmith(*command, "--quiet")
    written = contents(out)
    third = owlsmith(*command, "--quiet")

    assert second.returncode == 0, second.stderr
    for name in FILES:
        assert written[name if name.endswith(".tsv") else f"{name}.bak"] == edited[name]
    assert len(second.stderr.splitlines()) == 4
    assert (third.returncode, third.stderr, contents(out)) == (0, "", written)


def test_a_table_that_is_not_utf8_stops_the_run_and_stays(owlsmith, command, tmp_path):
    (tmp_path / "out").mkdir()
    saved = "subject_id\tobject_id\tdecision\tcomment\nshop:Book\tlib:Book\t\tgeprüft\n".encode("cp1252")
    (tmp_path / "out" / "review.tsv").write_bytes(saved)

    run = owlsmith(*command)

    assert run.returncode == 2
    assert "review.tsv, line 2: is not UTF-8 text" in run.stderr
    assert contents(tmp_path / "out") == {"review.tsv": saved}


def test_an_input_in_the_output_folder_is_not_overwritten(owlsmith, library, tmp_path):
    (tmp_path / "merged.ttl").write_text(original := Path(library).read_text())

    run = owlsmith("integrate", "merged.ttl", library, "-o", ".")

    assert run.returncode == 2
    assert (tmp_path / "merged.ttl").read_text() == original


def test_a_store_gets_the_sure_matches_and_queues_the_doubts(owlsmith, command, tmp_path):
    run = owlsmith(*command, "--store", "store.db")

    assert run.returncode == 0, run.stderr
    address = (f"<{SHOP}PostalAddress>", OWL.equivalentClass, f"<{LIB}Address>")
    with open_store(tmp_path / "store.db") as store:
        assert store.why(
            "<https://example.org/bookshop#Book>", OWL.equivalentClass, "<https://example.org/library#Book>"
        )
        assert not store.why(*address)
        queue = ReviewQueue(store)
        queue.decide(next(item.id for item in queue.items() if "postal address" in item.summary), "approved")
        assert store.why(*address)


def test_the_budget_holds_across_a_kill_in_the_middle_of_calls(owlsmith, tmp_path):
    pair, stuck = Pair(30), threading.Event()
    for side in pair.terms:
        (tmp_path / f"{side}.ttl").write_text(pair.turtle(side))

    def script(request):
        if len(server.requests) == 4:
            stuck.set()
            return Hang()
        return answering(pair.truth)(request)

    with ScriptedModel(script) as server:
        options = ["-o", "out", "--api", "openai:large", "--max-calls", "7"]
        command = [Path(sys.executable).with_name("owlsmith"), "integrate", "source.ttl", "target.ttl", *options]
        with subprocess.Popen(command, cwd=tmp_path, env=os.environ | server.env() | IN_TURN) as process:
            assert stuck.wait(120)
            process.send_signal(signal.SIGKILL)
        listed = owlsmith("runs")
        (tmp_path / "out").mkdir()
        (tmp_path / "out" / "merged.ttl").write_text("# mine")
        (tmp_path / "out" / "review.tsv").write_text("subject_id,object_id,decision,comment\nurn:a,urn:b,,later\n")
        run = owlsmith("resume", "last", **server.env() | IN_TURN)

    assert (tmp_path / "out" / "merged.ttl.bak").read_text() == "# mine"
    assert "urn:a\turn:b\tlater\n" in (tmp_path / "out" / "review.tsv").read_text()
    assert "unfinished  integrate source.ttl target.ttl -> out" in listed.stdout
    assert run.returncode == 0, run.stderr
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert len(server.requests) == report["usage"]["calls"] == 7
    assert report["models"]["api"]["match"]["answers"] == 4 * 30


def test_decisions_in_any_spelling_can_be_given_again_and_reach_the_store(owlsmith, command, tmp_path):
    rows = ["subject_id,object_id,decision", "lib:Address,shop:PostalAddress,reject", "shop:Book,lib:Book,reject"]
    (tmp_path / "mine.csv").write_text("\n".join(rows))

    owlsmith(*command, "--store", "store.db")
    owlsmith(*command, "--decisions", "mine.csv")
    again = owlsmith(*command, "--decisions", "mine.csv", "--store", "store.db", "--quiet")

    assert again.returncode == 0, again.stderr
    assert again.stderr == "The store no longer holds 'book' equivalent 'Book', which you rejected.\n"
    with open_store(tmp_path / "store.db") as store:
        (entry,) = (entry for entry in store.history() if entry.correction)
        assert entry.correction.by == "person" and entry.retracted[0].triple not in store.closure
        assert [item.payload["object_label"] for item in ReviewQueue(store).items("rejected")] == ["Address", "Book"]
    bound = owlsmith(*command, "--store", "store.db")
    assert "The store holds 2 decisions" in bound.stderr and "#Book" not in (tmp_path / "out/alignment.rdf").read_text()


def test_ctrl_c_starts_no_further_call_and_loses_no_answer(owlsmith, tmp_path):
    pair = Pair(30)
    for side in pair.terms:
        (tmp_path / f"{side}.ttl").write_text(pair.turtle(side))

    def script(request):
        if len(server.requests) == 3:
            process.send_signal(signal.SIGINT)
            time.sleep(1)  # so that the signal is handled while this call is under way
        return answering(pair.truth)(request)

    with ScriptedModel(script) as server:
        options = ["-o", "out", "--api", "openai:large", "--max-calls", "7"]
        command = [Path(sys.executable).with_name("owlsmith"), "integrate", "source.ttl", "target.ttl", *options]
        # A shell starts a background job with Ctrl-C ignored, and a child would inherit that.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        process = subprocess.Popen(command, cwd=tmp_path, env=os.environ | server.env() | IN_TURN)
        signal.signal(signal.SIGINT, usual)
        assert (process.wait(120), len(server.requests)) == (130, 3)
        run = owlsmith("resume", "last", **server.env() | IN_TURN)

    assert run.returncode == 0, run.stderr
    assert len(server.requests) == 7
    assert json.loads((tmp_path / "out" / "report.json").read_text())["models"]["api"]["match"]["answers"] == 5 * 30


def test_what_is_wrong_with_the_merge_or_unchecked_is_said_even_when_quiet(owlsmith, inline, tmp_path):
    code = ":code a owl:DatatypeProperty ; rdfs:range xsd:{} ."
    source = inline(f":Deal rdfs:subClassOf [ owl:onProperty :code ; owl:cardinality 1 ] . {code.format('string')}")
    (tmp_path / "a.ttl").write_text(source["content"])
    (tmp_path / "b.ttl").write_text(inline(code.format("integer"))["content"].replace("/ns#", "/other#"))
    ends = "http://example.org/ns#code,http://example.org/other#code"
    (tmp_path / "mine.csv").write_text(f"subject_id,object_id,decision\n{ends},accept")
    command = ("integrate", "a.ttl", "b.ttl", "-o")

    hurried = owlsmith(*command, "1", "--quiet", "--store", "s.db", OWLSMITH_REASONER_TIMEOUT="0.000001")
    repaired = owlsmith(*command, "2", "--store", "s.db")
    overruled = owlsmith(*command, "3", "--quiet", "--decisions", "mine.csv")

    assert (hurried.returncode, repaired.returncode, overruled.returncode) == (0, 0, 0)
    assert hurried.stderr.startswith("Not fully checked: the reasoner ran out of time")
    assert "'code' = 'code' would make 'deal' unsatisfiable" in repaired.stderr
    assert "The store no longer holds 'code' equivalent 'code', which the reasoner withdrew" in repaired.stderr
    warning = "Warning: 1 class of merged.ttl is unsatisfiable because of matches that a person accepted:\n  'deal': "
    assert overruled.stderr.startswith(warning)
