"""A store that release 0.1.0 wrote, with shapes, a rule, a queue, and facts that today's rules find fault with.

The JSON beside it is what that release exported from it, with its revision and its closure.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from owlsmith.adapters.store_file import open_store, save_store, store_stamp
from owlsmith.core.errors import InputError
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.graph.sparql import select
from owlsmith.core.rdf.vocabulary import RDF, RDFS, SKOS, Namespace
from owlsmith.core.store import Fact, Refused, Store
from owlsmith.core.store.migration import migrate, read_spec
from owlsmith.tools.graph_memory import GraphMemory

RELEASED = Path(__file__).parents[2] / "released/0.1.0"
FILE = gzip.decompress((RELEASED / "full-store.db.gz").read_bytes())
THEN = json.loads(gzip.decompress((RELEASED / "full-store.json.gz").read_bytes()))
EX, SOURCE = Namespace("https://example.org/company/"), "<urn:test>"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "old.db").write_bytes(FILE)
    return tmp_path / "old.db"


def version(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(store):
    state = store.export_state()
    assert {key: state[key] for key in THEN["state"]} == THEN["state"] | {"version": 2}
    assert set(map(tuple, THEN["closure"])) < set(store.closure)
    assert store.why(EX.ada, EX.colleague, EX.bo).rule == "colleagues@1"


def test_read_only_it_opens_whole_and_is_not_changed(path):
    with open_store(path, read_only=True) as store:
        assert_whole(store)
        assert store.revision == THEN["revision"]
        assert store.validate([Fact(EX.cy, EX.worksFor, EX.acme, source=SOURCE)])
    assert path.read_bytes() == FILE


def test_opened_for_writing_it_migrates_with_its_history_shapes_rules_and_queue(path):
    with open_store(path, read_only=True) as store:
        history, changes = store.history(), [store.changes_since(n) for n in range(store.revision + 1)]
    open_store(path).close()
    assert (version(path), [file.name for file in path.parent.iterdir()]) == (2, ["old.db"])
    with open_store(path) as store:
        assert_whole(store)
        assert (store.history(), [store.changes_since(n) for n in range(store.revision + 1)]) == (history, changes)
        with pytest.raises(Refused, match="EmployeeShape"):
            store.add([Fact(EX.cy, EX.worksFor, EX.acme, source=SOURCE)])
        (waiting,) = ReviewQueue(store).items()
        ReviewQueue(store).decide(waiting.id, "approved")
        assert (EX.globex, SKOS.altLabel, '"GBX"') in store.closure
        store.retract([(EX.ada, EX.worksFor, EX.acme)], SOURCE)
        assert store.why(EX.ada, EX.colleague, EX.bo) is None


def test_faults_that_it_holds_are_named_stop_no_other_write_and_can_be_mended_one_by_one(path):
    with open_store(path) as store:
        assert [problem.split()[0] for problem in store.validate()] == [
            "ex:worksFor",
            "ex:aibo",
            "ex:nameless:",
            "ex:unnamed:",
        ]
        assert "ex:aibo is in both ex:Robot and ex:Pet, which are disjoint" in store.validate()[1]
        store.add([Fact(EX.aibo, RDF.type, EX.Toy, source=SOURCE)])
        store.add(Fact(f"<urn:n{n}>", EX.serial, '"1"', source=SOURCE) for n in range(5001))  # validates everything
        with pytest.raises(Refused) as refusal:
            store.add(Fact(f"<urn:n{n}>", EX.hobby if n else EX.worksFor, EX.acme, source=SOURCE) for n in range(5001))
        assert [problem.split()[0] for problem in refusal.value.problems] == ["<urn:n0>:"]
        store.retract([(EX.aibo, RDF.type, EX.Pet)], SOURCE)
        store.retract([(EX.bo, EX.employer, EX.globex)], SOURCE)
        store.add([Fact(EX.nameless, RDFS.label, '"Nemo"', source=SOURCE)])
        store.retract([(EX.unnamed, EX.employer, EX.globex)], SOURCE)
        assert store.validate() == []


def test_its_export_imports_and_it_can_be_copied_and_moved_to_a_new_ontology(path, tmp_path):
    store = Store.import_state(THEN["state"])
    assert_whole(store)
    assert_whole(Store.import_state(store.export_state()))
    assert_whole(GraphMemory.import_state({"format": "owlsmith-memory", "version": 1, "store": THEN["state"]}).store)
    save_store(store, tmp_path / "copy.db")
    with open_store(tmp_path / "copy.db") as copy:
        assert_whole(copy)
    report, _ = migrate(store, read_spec('from = "1"\nto = "2"', "spec.toml", store.prefixes), select)
    assert (report.status, len(report.warnings)) == ("migrated", 4)


def test_a_reader_carries_on_when_another_store_migrates_the_file(path):
    stamp, query = store_stamp(path), "SELECT ?who { ?who ex:hobby ?what }"
    with open_store(path, read_only=True) as reader:
        closure = reader.closure
        assert len(select(reader, query).rows) == 1
        with open_store(path) as writer:
            assert_whole(reader)
            writer.retract([(EX.ada, EX.hobby, '"sailing"')], SOURCE)
        assert not select(reader, query) and not closure.objects(EX.ada, EX.hobby)
        assert len(ReviewQueue(reader).items(None)) == 2
    assert store_stamp(path) != stamp


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("spoilt", [FILE.replace(b"sailing", b"failing"), FILE[:-5000]], ids=["letter", "cut"])
def test_a_damaged_one_is_refused_and_not_migrated(path, spoilt, read_only):
    path.write_bytes(spoilt)
    with pytest.raises(InputError, match="is damaged"):
        open_store(path, read_only=read_only)
    assert path.read_bytes() == spoilt


# With so small a cache, pages reach the file long before the commit. Each process is killed at a later statement.
KILLER = """
import itertools, os, shutil, signal, sys
from owlsmith.adapters.store_file import open_store
from owlsmith.adapters.store_format import database

database._CACHE_KILOBYTES = 8
StoreDatabase, count, fatal = database.StoreDatabase, itertools.count(), None

def counted(method):
    def run(*arguments):
        if next(count) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return method(*arguments)
    return run

StoreDatabase.rows, StoreDatabase.write = counted(StoreDatabase.rows), counted(StoreDatabase.write)
open_store(shutil.copy(sys.argv[1], sys.argv[1] + ".trial")).close()
statements = next(count)
for life in range(50):
    path = shutil.copy(sys.argv[1], f"{sys.argv[1]}.{life}")
    if (child := os.fork()) == 0:
        count, fatal = itertools.count(), life * (statements - 1) // 49
        open_store(path)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")
def test_fifty_kills_during_the_migration_lose_nothing(path):
    ran = subprocess.run([sys.executable, "-c", KILLER, path], capture_output=True, text=True, check=True, timeout=300)
    assert ran.stdout.split() == ["-9"] * 50
    copies = [Path(f"{path}.{life}") for life in range(50)]
    half_written = [copy for copy in copies if Path(f"{copy}-journal").exists() and copy.read_bytes() != FILE]
    assert len(half_written) > 10 and version(copies[-1]) == 2
    for life, copy in enumerate(copies):
        with open_store(copy, read_only=bool(life % 5)) as store:
            assert_whole(store)


RACER = """
import sys
from owlsmith.adapters.store_file import open_store
from owlsmith.core.store import Fact

print("ready", flush=True)
for path in sys.stdin:
    with open_store(path.strip()) as store:
        store.add([Fact(f"<urn:{sys.argv[1]}>", "<urn:p>", '"1"', source="<urn:test>")])
    print("done", flush=True)
"""


def test_two_writers_that_both_find_format_one_lose_nothing(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", RACER, "a"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", RACER, "b"], **pipes) as second,
    ):
        assert [writer.stdout.readline() for writer in (first, second)] == ["ready\n"] * 2
        for _ in range(4):
            path.write_bytes(FILE)
            for writer in (first, second):
                print(path, file=writer.stdin, flush=True)
            assert [writer.stdout.readline() for writer in (first, second)] == ["done\n"] * 2
            with open_store(path, read_only=True) as store:
                *old, one, other = map(list, store.facts())
                assert (old, {one[0], other[0]}) == (THEN["state"]["facts"], {"<urn:a>", "<urn:b>"})
