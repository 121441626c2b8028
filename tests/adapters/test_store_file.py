import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from owlsmith.adapters import store_file
from owlsmith.adapters.store_file import open_store, save_store
from owlsmith.adapters.store_format.database import StoreDatabase
from owlsmith.core.errors import InputError
from owlsmith.core.graph.unknown_terms import absent
from owlsmith.core.rdf.parse import parse, parse_quads
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import OWL, RDF, SH, XSD
from owlsmith.core.rdf.write import serialise_quads
from owlsmith.core.store import Fact, Refused, Rule, Store

SHAPES = f"<urn:S> {SH.targetSubjectsOf} <urn:q> ; {SH.nodeKind} {SH.IRI} ."
RULE = Rule("copy", 1, "CONSTRUCT { ?a <urn:q> ?b } WHERE { ?a <urn:p> ?b }")
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")


def fact(s, o='"o"', p="<urn:p>"):
    return Fact(s, p, o, source="<urn:test>")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "odd ?#% name" / "facts.db"
    with open_store(path, create=True) as store:
        store.add([fact("<urn:f>", OWL.FunctionalProperty, RDF.type)])
        store.add(fact(f"<urn:n{n}>", f'"value {n}"') for n in range(300))
    return path


def folder(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_a_reopened_store_is_the_same_store(path):
    with open_store(path) as store:
        store.add_rules([RULE])
        store.adopt(parse(SHAPES, "shapes.ttl").graph, {"ex": "urn:ex:"})
        store.add([Fact("<urn:a>", "<urn:p>", "_:b", "<urn:g>", "<urn:chat>", "model")])
        store.notes.put("queue", "é", {"a": [1]})
        with pytest.raises(Refused):
            store.add([fact("<urn:fine>"), fact("_:unnamed")])
        state, closure, revision = store.export_state(), list(store.match()), store.revision
    with open_store(path, read_only=True) as again:
        assert (again.export_state(), list(again.match()), again.revision) == (state, closure, revision)
        assert again.why("<urn:a>", "<urn:q>", "_:b").rule == "copy@1"
        assert again.validate([fact("_:unnamed")])
    assert list(folder(path)) == [path.name]


@pytest.mark.parametrize("syntax", ["trig", "nquads", "jsonld"])
def test_literals_are_exact_from_match_reopening_and_export(tmp_path, syntax):
    typed = {
        "integer": ["01", "+1", "-0", "n/a"],
        "int": ["1"],
        "decimal": ["1.50", ".5", "1"],
        "double": ["1.0E0", "1", "0.10000000000000001", "INF"],
        "boolean": ["1", "true"],
        "dateTime": ["2020-01-01T24:00:00+00:00"],
        "token": [" a  b "],
    }
    written = [literal(form, XSD[kind]) for kind, forms in typed.items() for form in forms]
    written += ['""', literal('\0\r\n\t"\\\x85\u2028😀'), '"e\u0301"@en-gb', f'"s"^^{XSD.string}']
    exact = {*written[:-1], '"s"'}
    with open_store(tmp_path / "a.db", create=True) as store:
        store.add_dataset(parse_quads("".join(f"<urn:s> <urn:p> {o} <urn:g> .\n" for o in written), "a.nq"), "<urn:a>")
        assert {found.object for found in store.match()} == exact
    with open_store(tmp_path / "a.db") as store:
        assert {found.object for found in store.match()} == exact
        text = serialise_quads((found.quad for found in store.facts()), syntax, typed_strings=store.typed_strings)
    exported = parse_quads(text, f"out.{syntax}")
    assert set(exported.quads) == {("<urn:s>", "<urn:p>", o, "<urn:g>") for o in exact}
    assert exported.typed_strings == {'"s"'}


def test_every_call_first_catches_up_with_other_writers(path):
    with open_store(path) as first, open_store(path) as second:
        first.add([fact("<urn:x>", '"1"', "<urn:f>")])
        with pytest.raises(Refused, match="functional"):
            second.add([fact("<urn:x>", '"2"', "<urn:f>")])
        second.adopt(parse(SHAPES, "shapes.ttl").graph)
        assert first.validate([fact("_:x", p="<urn:q>")])
        with first.transaction():
            first.notes.put("queue", "1", 1)
            assert second.notes.items("queue") == []
        assert second.notes.items("queue") == [("1", 1)]


def test_a_write_that_the_file_does_not_take_is_not_kept_in_memory(path):
    with open_store(path, wait=0.01) as store, closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM facts")  # holds a read lock, so the commit is what fails
        with pytest.raises(InputError, match="still locked"):
            store.add([fact("<urn:x>")])
        reader.rollback()
        assert list(store.match("<urn:x>")) == []
        assert store.add([fact("<urn:x>")]).committed == 1


def test_a_write_that_fails_halfway_leaves_no_trace_in_the_next(path, monkeypatch):
    def fail(writer):
        writer._saved.read_whole("triples")
        raise OSError

    write = [fact("<urn:n1>", '"new"')]
    with open_store(path) as store:
        with monkeypatch.context() as patched, pytest.raises(OSError):
            patched.setattr("owlsmith.adapters.store_format.writer._Writer.write_predicates", fail)
            store.replace(write)
        store.add([*write, *(fact(f"<urn:m{n}>") for n in range(300))])
    with open_store(path) as store:
        assert set(store.closure.objects("<urn:n1>", "<urn:p>")) == {'"value 1"', '"new"'}


def test_a_large_write_and_a_large_retraction_reopen_as_they_were(path, monkeypatch):
    monkeypatch.setattr("owlsmith.adapters.store_format.writer._BULK", 0)
    with open_store(path) as store:
        with store.transaction():
            store.add_rules([RULE])
            store.replace(fact(f"<urn:n{n}>") for n in range(100, 1500))
        state, closure = store.export_state(), set(store.closure)
    with open_store(path) as store:
        assert (store.export_state(), set(store.closure), store.validate()) == (state, closure, [])


def test_a_read_only_or_closed_store_says_so(path):
    before = folder(path)
    with open_store(path, read_only=True) as store, pytest.raises(InputError, match="opened read-only"):
        store.add([fact("<urn:x>")])
    with pytest.raises(InputError, match="has been closed"):
        store.match()
    assert folder(path) == before


def test_a_store_is_only_created_when_asked(tmp_path):
    with pytest.raises(InputError, match="no such store"):
        open_store(tmp_path / "typo.db")
    with pytest.raises(InputError, match="is not a file"):
        open_store(tmp_path, create=True)
    assert list(tmp_path.iterdir()) == []


def foreign_with_a_log(path):
    """Opening this in the ordinary way would move the log into it."""
    other = path.with_name("other.db")
    with closing(sqlite3.connect(other)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
        for suffix in ("", "-wal"):
            shutil.copy(f"{other}{suffix}", f"{path}{suffix}")


FAULTS = {
    "text": (lambda path: path.write_text("<urn:s> <urn:p> <urn:o> .\n" * 9), "not an owlsmith store"),
    "one byte": (lambda path: path.write_text("\n"), "not an owlsmith store"),
    "foreign": (lambda path: (path.unlink(), execute(path, "CREATE TABLE t (a)")), "not an owlsmith store"),
    "foreign with a log": (foreign_with_a_log, "not an owlsmith store"),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 3"), "newer owlsmith, in format 3"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "is damaged"),
    "page wiped": (lambda path: path.write_bytes(path.read_bytes()[:-4096] + bytes(4096)), "is damaged"),
    "letter changed": (lambda path: path.write_bytes(path.read_bytes().replace(b"lue 7", b"lue 8")), "is damaged"),
    "not UTF-8": (lambda path: path.write_bytes(path.read_bytes().replace(b"lue 7", b"lue \xff")), "is damaged"),
    "fact deleted": (lambda path: execute(path, "DELETE FROM facts WHERE id = 9"), "is damaged"),
    "first write deleted": (lambda path: execute(path, "DELETE FROM writes WHERE revision = 1"), "is damaged"),
    "last write deleted": (lambda path: execute(path, "DELETE FROM writes WHERE revision = 2"), "is damaged"),
    "table dropped": (lambda path: execute(path, "DROP TABLE facts"), "is damaged"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("create", [False, True])
def test_a_damaged_foreign_or_newer_file_is_refused_and_not_touched(path, fault, create):
    spoil, message = FAULTS[fault]
    spoil(path)
    before = folder(path)
    with pytest.raises(InputError, match=f"facts.db: .*{message}.*not changed"):
        open_store(path, create=create)
    assert folder(path) == before


def test_any_flipped_bit_is_reported_or_harmless(path):
    whole, rng, reported = path.read_bytes(), random.Random(0), 0
    with open_store(path) as store:
        state = store.export_state()
    for place in [*range(0, 108), *range(3700, 4096, 4), *rng.sample(range(len(whole)), 100)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :])
        try:
            with open_store(path) as store:
                assert store.export_state() == state
        except InputError:
            reported += 1
    assert reported > 50


def test_a_large_file_is_checked_as_far_as_it_is_read_and_whole_by_validate(path, monkeypatch):
    monkeypatch.setattr(store_file, "_CHECKED_BYTES", 0)
    path.write_bytes(path.read_bytes().replace(b'"value 7"', b'"value X"'))
    execute(path, "UPDATE triples SET o = o + 2 WHERE id = 100")
    with open_store(path) as store:
        assert store.check("<urn:n8>", "<urn:p>", '"value 8"').verdict == "grounded"
        for read in (lambda: store.match("<urn:n7>"), lambda: store.match("<urn:n98>"), store.validate, store.facts):
            with pytest.raises(InputError, match="is damaged"):
                read()


def test_a_check_a_write_and_a_correction_read_as_little_from_a_large_store_as_from_a_small_one(tmp_path, monkeypatch):
    monkeypatch.setattr(store_file, "_CHECKED_BYTES", 0)
    ontology = """PREFIX : <urn:> PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
        :p rdfs:domain :A ; rdfs:range :B ; owl:inverseOf :back ; a owl:FunctionalProperty . :A owl:disjointWith :B ."""
    rows, read = StoreDatabase.rows, []
    monkeypatch.setattr(StoreDatabase, "rows", lambda *asked: (found := rows(*asked), read.append(len(found)))[0])

    def rows_read(size):
        with open_store(tmp_path / f"{size}.db", create=True) as store:
            store.adopt(parse(SHAPES, "shapes.ttl").graph)
            store.add_rules([RULE])
            store.add_dataset(parse_quads(ontology, "a.ttl"), "<urn:a>")
            store.add(fact(f"<urn:n{n}>", "<urn:hub>") for n in range(size))
        read.clear()
        with open_store(tmp_path / f"{size}.db") as store:
            assert store.check("<urn:hub>", RDF.type, "<urn:A>").verdict == "contradicted"
            assert absent(store, ["<urn:N7>"]) == [":N7 is not in the graph. Did you mean :n7?"]
            assert store.add([fact("<urn:new>", "<urn:hub>")]) == (1, 3)
            assert store.retract([("<urn:n0>", "<urn:p>", "<urn:hub>")], "<urn:fix>").no_longer_inferred == 3
            assert store.undo(source="<urn:fix>").inferred == 3
        return sum(read)

    assert rows_read(1200) == rows_read(3600)


def test_the_closure_outlives_its_store_and_shows_no_later_write(path):
    with open_store(path) as store:
        closure = store.closure
    with open_store(path) as other:
        other.replace([fact("<urn:n1>", '"new"')])
    assert list(closure.objects("<urn:n1>", "<urn:p>")) == ['"value 1"']
    assert len(list(closure)) == 301


def test_a_saved_store_is_whole_and_replaces_nothing(path, tmp_path):
    store = Store(parse(SHAPES, "shapes.ttl").graph, [RULE])
    store.add([fact("<urn:a>")])
    target = tmp_path / "new" / "v2.db"
    save_store(store, target)
    with open_store(target) as saved:
        assert (saved.export_state(), set(saved.closure)) == (store.export_state(), set(store.closure))
    before = folder(path)
    with pytest.raises(InputError, match="already exists"):
        save_store(store, path)
    assert (folder(path), list(folder(target))) == (before, ["v2.db"])


# Forks, so that fifty writers cost one start of Python. Every other one is killed just after its journal appears.
KILLER = """
import os, random, signal, sys, time
from owlsmith.adapters.store_file import open_store
from owlsmith.core.store import Fact

path, rng = sys.argv[1], random.Random(1)
for life in range(50):
    reading, writing = os.pipe()
    if (writer := os.fork()) == 0:
        store = open_store(path, create=True)
        store.add([Fact("<urn:is>", "<http://www.w3.org/2002/07/owl#inverseOf>", "<urn:was>", source="<urn:test>")])
        for number in range(10**6):
            subject = f"<urn:w{life}-{number}>"
            with store.transaction():
                store.add(Fact(subject, "<urn:p>", f'"{n}"', source="<urn:test>") for n in range(20))
                store.notes.put("written", subject, True)
                store.replace([Fact("<urn:latest>", "<urn:is>", subject, source="<urn:test>")])
                store.retract([(subject, "<urn:p>", f'"{n}"') for n in range(5)], "<urn:test>")
            os.write(writing, f"acknowledged {subject}\\n".encode())
    os.close(writing)
    with os.fdopen(reading) as pipe:
        first = pipe.readline()
        while first and life % 2 and not os.path.exists(path + "-journal"):
            pass
        time.sleep(rng.random() * (0.0005 if life % 2 else 0.01))
        os.kill(writer, signal.SIGKILL)
        print(first + pipe.read(), end="")
    print("ended", os.waitstatus_to_exitcode(os.waitpid(writer, 0)[1]), flush=True)
    print("journal", os.path.exists(path + "-journal"), flush=True)
"""


@posix
def test_fifty_kills_lose_no_acknowledged_write_and_leave_no_half_write(tmp_path):
    path = tmp_path / "facts.db"
    ran = subprocess.run([sys.executable, "-c", KILLER, path], capture_output=True, text=True, check=True, timeout=300)
    lines = ran.stdout.splitlines()
    assert lines.count("ended -9") == 50, ran.stderr
    assert "journal True" in lines, "no kill fell inside a write"
    with open_store(path, read_only=True) as store:
        subjects = {subject for subject, _ in store.closure.pairs("<urn:p>")}
        assert {line.split()[1] for line in lines if line.startswith("acknowledged")} <= subjects
        assert all(len(store.closure.objects(subject, "<urn:p>")) == 15 for subject in subjects)
        assert {key for key, _ in store.notes.items("written")} == subjects
        assert list(store.closure.pairs("<urn:was>")) == [(store.notes.items("written")[-1][0], "<urn:latest>")]
        assert sum(entry.retracted_count for entry in store.history()) == 6 * len(subjects) - 1
        assert store.validate() == []


RACER = """
import sys
from owlsmith.adapters.store_file import open_store
from owlsmith.core.rdf.vocabulary import OWL, RDF
from owlsmith.core.store import Fact, Refused

path, name = sys.argv[1:]
print("ready", flush=True)
input()
store = open_store(path, create=True)
store.add([Fact("<urn:f>", RDF.type, OWL.FunctionalProperty, source="<urn:test>")])
for number in range(100):
    with store.transaction():
        store.notes.put("count", "all", count := store.notes.get("count", "all", 0) + 1)
        store.replace([Fact("<urn:count>", "<urn:is>", f'"{count}"', source="<urn:test>")])
    try:
        store.add(Fact(f"<urn:n{number}>", p, name, source="<urn:test>") for p in ("<urn:p>", "<urn:f>"))
        print(f"<urn:n{number}>")
    except Refused:
        pass
"""


def test_two_writers_lose_nothing_and_never_both_win(tmp_path):
    path, pipes = tmp_path / "facts.db", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = {name: subprocess.Popen([sys.executable, "-c", RACER, path, name], **pipes) for name in ('"a"', '"b"')}
    for writer in writers.values():
        assert writer.stdout.readline() == "ready\n"
    for writer in writers.values():
        print(file=writer.stdin, flush=True)
    won = [(node, name) for name, writer in writers.items() for node in writer.communicate(timeout=300)[0].split()]
    assert [writer.returncode for writer in writers.values()] == [0, 0]
    with open_store(path) as store:
        assert sorted(store.closure.pairs("<urn:f>")) == sorted(store.closure.pairs("<urn:p>")) == sorted(won)
        assert (len(won), store.notes.get("count", "all")) == (100, 200)
        assert list(store.closure.objects("<urn:count>", "<urn:is>")) == ['"200"']
        assert [entry.asserted[0].object for entry in store.history("<urn:count>")] == [
            f'"{n}"' for n in range(200, 0, -1)
        ]
