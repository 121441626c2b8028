import gc
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pyoxigraph as ox
import pytest

from owlsmith.adapters.store_file import open_store, save_store
from owlsmith.core.errors import InputError
from owlsmith.core.graph import mirror
from owlsmith.core.graph.linking import EntityLinker
from owlsmith.core.graph.mirror import QueryStopped
from owlsmith.core.graph.sparql import run_query, select
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.store import Fact, Store

HEAD = """PREFIX : <http://e/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
SPELT = r"""
:a :n "010"^^xsd:int . :b :n "9"^^xsd:short . :c :n 1.50 . :d :n 10 . :e :n "2E1"^^xsd:double .
:a :flag "1"^^xsd:boolean . :b :flag "0"^^xsd:boolean .
:a :at "2020-01-01T00:00:00+00:00"^^xsd:dateTime . :b :at "2019-12-31T23:00:00.000-02:00"^^xsd:dateTime .
:a :odd "300"^^xsd:byte, "x"^^xsd:int, " y "^^xsd:token, "z"^^<urn:owlsmith:sealed:x:y>, "\t\u0000\\u0022"@en-gb .
:a a :Cat . :Cat rdfs:subClassOf :Animal .
:g { :a :likes [ :n2 "07"^^xsd:long ] }
"""
PLAIN = """
:a :knows :b, :c ; :name "Ann"@en ; :age 30 ; :list (1 2) . :b :knows :c ; :name "Bob" ; :age 25 .
:c :name "it's # not a comment" ; :age 30 ; <http://e/odd~name> -1.5 .
"""
ENDLESS = f"SELECT (COUNT(*) AS ?n) {{ {' '.join(f'?s{n} ?p{n} ?o{n} .' for n in range(12))} }}"


def store_of(trig):
    store = Store()
    store.add_dataset(parse_quads(HEAD + trig, "data.trig"), "<urn:test>")
    return store


@pytest.fixture(scope="module")
def store():
    return store_of(SPELT)


@pytest.fixture(scope="module")
def plain():
    return store_of(PLAIN)


def column(store, query):
    return [store.prefixes.shorten(row["x"]) if "x" in row else None for row in select(store, query)]


def test_every_term_comes_back_as_it_was_written(store):
    results = select(store, "SELECT * { ?s ?p ?o }")
    assert results.variables == ("s", "p", "o")
    assert {tuple(row.values()) for row in results} == set(store.closure)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT (DATATYPE(?n) AS ?x) { :a :n ?n }", ["xsd:int"]),
        ("SELECT ?x { ?x :n ?n FILTER(DATATYPE(?n) = xsd:integer) }", [":d"]),
        ("SELECT (STR(?n) AS ?x) { :a :n ?n }", ['"010"']),
        ("SELECT (?n * 2 + ABS(-?n) AS ?x) { :a :n ?n }", ['"30"^^xsd:integer']),
        ("SELECT ?x { ?x :n ?n FILTER(?n = 10) } ORDER BY ?x", [":a", ":d"]),
        ("SELECT ?x { ?x :n ?n FILTER(?n IN (9, 1.5)) } ORDER BY ?x", [":b", ":c"]),
        ("SELECT ?x { ?x :n ?n FILTER(isNumeric(?n)) } ORDER BY DESC(?n) ?x", [":e", ":a", ":d", ":b", ":c"]),
        ('SELECT ?x { ?x :n "010"^^xsd:int }', [":a"]),
        ("SELECT ?x { ?x :n 10 }", [":d"]),
        ("SELECT ?x { VALUES ?n { 1.50 } ?x :n ?n }", [":c"]),
        ("SELECT ?x { ?x :n ?n FILTER sameTerm(?n, 10) }", [":d"]),
        ('SELECT ?x { BIND(STRDT("010", xsd:int) AS ?n) ?x :n ?n }', [":a"]),
        ("SELECT ?x { BIND(4 + 6 AS ?n) ?x :n ?n }", [":d"]),
        ("SELECT ?x { ?x :flag ?f FILTER(?f) }", [":a"]),
        ("SELECT (IF(?f, ?n, 0) AS ?x) { :a :flag ?f ; :n ?n }", ['"010"^^xsd:int']),
        ("SELECT (COALESCE(?no, ?n) + 1 AS ?x) { :a :n ?n }", ['"11"^^xsd:integer']),
        ("SELECT (MIN(?n) AS ?x) { ?s :n ?n }", ['"1.50"^^xsd:decimal']),
        ("SELECT (MAX(?n) AS ?x) { ?s :n ?n } HAVING(MAX(?n) > 19)", ['"2E1"^^xsd:double']),
        ("SELECT (MAX(?t) AS ?x) { ?s :at ?t }", ['"2019-12-31T23:00:00.000-02:00"^^xsd:dateTime']),
        ("SELECT (MAX(?n) AS ?x) { ?s :nothing ?n }", [None]),
        ("SELECT (SUM(?n) AS ?x) { ?s :n ?n FILTER(?s != :e) }", ['"30.5"^^xsd:decimal']),
        ("SELECT (COUNT(DISTINCT ?n) AS ?x) { ?s :n ?n }", ['"5"^^xsd:integer']),
        ("SELECT (GROUP_CONCAT(?n) AS ?x) { :a :n ?n }", ['"010"']),
        ("SELECT ?x { :a :n ?n } GROUP BY (?n AS ?x)", ['"010"^^xsd:int']),
        ("SELECT (YEAR(?t) AS ?x) { :a :at ?t }", ['"2020"^^xsd:integer']),
        ('SELECT (xsd:int("42") AS ?x) {}', ['"42"^^xsd:int']),
        ("SELECT (xsd:int(?n) + xsd:byte(true) AS ?x) { :c :n ?n }", ['"2"^^xsd:integer']),
        ("SELECT (xsd:byte(300) AS ?x) {}", [None]),
        ('SELECT (xsd:int("many") AS ?x) {}', [None]),
        ("SELECT (xsd:double(?n) AS ?x) { :a :n ?n }", ['"10"^^xsd:double']),
        ("SELECT ?x { :a :odd ?x FILTER(isNumeric(?x)) }", []),
        (r"SELECT ?x { ?x :odd '\t\u0000\\u0022'@en-GB }", [":a"]),
        ("SELECT (10 -2-3 + 8/2/2 AS ?x) {}", ['"7"^^xsd:decimal']),
        ("SELECT ?x { ?x :n ?n FILTER(?n<2&&3>?n) }", [":c"]),
        ("SELECT ?x { ?x a :Animal }", [":a"]),
        ("SELECT DISTINCT ?x { GRAPH ?x { ?s ?p ?o } }", [":g"]),
        ("SELECT ?x { GRAPH :g { :a :likes/:n2 ?x } :a :likes [] }", ['"07"^^xsd:long']),
        ("SELECT ?x { GRAPH :g { ?x a :Cat } }", []),
        ("PREFIX : <http://other/> SELECT (:a AS ?x) {}", ["<http://other/a>"]),
    ],
)
def test_values_compute_and_terms_keep_their_spelling(store, query, expected):
    assert column(store, query) == expected


@pytest.mark.parametrize(
    "query",
    [
        "select $s where { $s :knows+ :c ;; :age ?a ; . }",
        "SELECT * { ?s (:knows|^:knows)/:name ?n }",
        "SELECT * { ?s :knows? ?o . ?o :knows* :c. }",
        "SELECT * { :c !(:name|^:knows|a) ?o . :b !^:age ?k }",
        "SELECT * { ?s :age ?a OPTIONAL { ?s :knows ?o FILTER(?a > 26) } MINUS { ?s :name 'Bob' } }",
        "SELECT * { { ?s :age 25 } UNION { ?s :name 'Ann'@EN } UNION {} }",
        "SELECT * { ?s :age ?a FILTER NOT EXISTS { ?s :knows [] } . FILTER(EXISTS { ?o :age ?a } && !BOUND(?z)) }",
        "SELECT ?a (COUNT(*) AS ?n) (AVG(?a) AS ?m) { ?s :age ?a } GROUP BY ?a HAVING (COUNT(?s) > 1) (true)",
        "SELECT ?l (MIN(?s) AS ?m) { ?s :name ?n } GROUP BY (LANG(?n) AS ?l) STR(?s) (?n)",
        "SELECT ?s { { SELECT DISTINCT ?s { ?s :age ?a } ORDER BY ASC(?a) DESC(STR(?s)) OFFSET 1 LIMIT 1 } }",
        "SELECT * { ?s :age ?a } VALUES (?s ?a) { (:a UNDEF) (UNDEF 25) }",
        "SELECT * { ?s :list (1 ?two) . [ :knows :b, :c ] :age ?a . [ :age 25 ] . _:x :age 25 }",
        'SELECT * { ?s :name """it\'s # not a comment""" # but this is }\n ; :odd\\~name -1.5 }',
        "BASE <http://e/x> PREFIX r: <./> SELECT ?n (IRI('b') AS ?i) { <a> r:name ?n }",
        "SELECT (CONCAT(UCASE(SUBSTR(?n, 1, 2)), REPLACE(?n, 'B', '$0$0', 'i')) AS ?x) { ?s :name ?n }",
        "SELECT ?s { ?s :name ?n FILTER regex(?n, '^a', 'i') FILTER langMatches(lang(?n), 'en') }",
        "SELECT ?s { ?s :age ?a FILTER(?a NOT IN (25) || ?s IN ()) FILTER(?a >= +30 && -?a <= -3e1) }",
        "SELECT (GROUP_CONCAT(DISTINCT STR(?a); separator='\\n') AS ?x) { ?s :age ?a FILTER(?a = 30) }",
    ],
)
def test_a_rewritten_query_means_what_the_original_does(plain, query):
    oracle = ox.Store()
    oracle.load(HEAD + PLAIN, ox.RdfFormat.TURTLE)
    solutions = oracle.query(HEAD + query)
    names = [variable.value for variable in solutions.variables]
    expected = Counter(frozenset((n, str(row[n])) for n in names if row[n] is not None) for row in solutions)
    assert expected
    assert Counter(frozenset(row.items()) for row in select(plain, query)) == expected


def test_ask_answers_with_a_boolean(store):
    assert select(store, "ASK { :a a :Animal }").boolean is True
    assert select(store, "ask where { :b a :Animal }").boolean is False


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT * { SERVICE <urn:nowhere> { ?s ?p ?o } }", "SERVICE would reach"),
        ("SELECT * { FILTER EXISTS { { SELECT * { service silent ?e {} } } } }", "SERVICE would reach"),
        ("PREFIX SERVICE: <urn:> SELECT * { SERVICE:x { ?s ?p ?o } }", "expected a predicate"),
        (r"SELECT * { \u0053ERVICE <urn:nowhere> {} }", "expected a triple pattern"),
        ("SELECT * { #\rSERVICE <urn:nowhere> {} \n }", "SERVICE would reach"),
        ("SELECT * FROM <urn:nowhere> { ?s ?p ?o }", "Use GRAPH"),
        ("LOAD <urn:nowhere>", "LOAD is an update"),
        ("PREFIX a: <urn:> insert data { a:a a:b a:c }", "INSERT is an update"),
        ("SELECT * {} ; DROP ALL", "expected the end"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "must be SELECT or ASK"),
        ("", "found the end"),
        ("SELECT * {\n?s foaf:name ?o }", "line 2: the prefix foaf: is not declared"),
        ("SELECT * { ?s <name> ?o }", "relative IRI"),
        ("SELECT COUNT(*) { ?s ?p ?o }", "AS \\?variable"),
        ("SELECT * { ?s ?p ?o", "found the end"),
        ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", "variable that is unbound"),
        ("SELECT (:magic(1) AS ?x) {}", "magic> is not supported"),
        (r"SELECT * { FILTER regex(?x, '\d') }", "not an escape"),
        ("SELECT (STRLEN() AS ?x) {}", "STRLEN takes 1"),
        pytest.param("ASK " + "{" * 5000, "nested too deeply", id="deep"),
        pytest.param("ASK {}" + " " * 200_000, "longer than the limit", id="long"),
    ],
)
def test_a_refusal_says_why(store, query, reason):
    with pytest.raises(InputError, match=reason):
        select(store, query)


def test_forbidden_words_are_harmless_as_text(store):
    query = "SELECT ?x { BIND('SERVICE <x> {} FROM' AS ?x) OPTIONAL { ?service :LOAD ?from } } # DROP ALL"
    assert column(store, query) == ['"SERVICE <x> {} FROM"']


def test_cut_rows_are_owned_up_to(store):
    cut, whole = (select(store, "SELECT * { ?s :n ?n }", max_rows=rows) for rows in (4, 5))
    assert (len(cut.rows), cut.truncated, len(whole.rows), whole.truncated) == (4, True, 5, False)


def test_an_endless_query_is_stopped_and_the_next_one_runs(store):
    with pytest.raises(QueryStopped, match=r"more than 0\.2 s"):
        select(store, ENDLESS, timeout=0.2)
    assert select(store, "ASK { :a a :Animal }")


@pytest.mark.skipif(sys.platform != "linux", reason="memory is only limited on Linux")
def test_a_greedy_query_is_stopped(store):
    doublings = " ".join(f"BIND(CONCAT(?v{n}, ?v{n}, ?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(14))
    with pytest.raises(QueryStopped, match="too much memory"):
        select(store, f"SELECT (STRLEN(?v14) AS ?x) {{ BIND('0123456789abcdef' AS ?v0) {doublings} }}", timeout=60)


def test_the_mirror_is_sent_only_what_is_new(monkeypatch):
    store, sent, call = store_of(PLAIN), [], mirror._Mirror.call
    select(store, "ASK {}")

    def spy(self, method, *arguments, **options):
        sent.extend(arguments[0] if method == "load" else ())
        return call(self, method, *arguments, **options)

    monkeypatch.setattr(mirror._Mirror, "call", spy)
    assert not select(store, "ASK { :z :age 1 }")
    assert sent == []
    store.add([Fact("<http://e/z>", "<http://e/name>", '"Zed"', source="<urn:test>")])
    assert select(store, "ASK { :z :name 'Zed' . :a :age 30 }")
    assert len(sent) == 1


def test_threads_get_their_own_answers(plain):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: column(plain, f"SELECT ('{n}' AS ?x) {{}}"), range(40)))
    assert answers == [[f'"{n}"'] for n in range(40)]


def test_engines_end_with_their_store_and_only_a_few_run():
    stores, engines = [Store() for _ in range(6)], []
    for number in range(6):
        select(stores[number], "ASK {}")
        engines.append(mirror._mirrors[stores[number]].process)
    assert [engine.alive for engine in engines] == [False] * 2 + [True] * 4
    stores.clear()
    gc.collect()
    assert not any(engine.alive or psutil.pid_exists(engine.pid) for engine in engines)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_gets_an_engine_of_its_own():
    script = """
import os, sys
from owlsmith.core.graph import mirror, sparql
from owlsmith.core.store import Store
store = Store()
def engine():
    assert sparql.select(store, "ASK {}")
    return mirror._mirrors[store].process.pid
first = engine()
if os.fork() == 0:
    sys.exit(engine() == first)
print(os.wait()[1], engine() == first)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0 True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_busy_engine_dies_with_a_killed_parent():
    script = f"""
from owlsmith.core.graph import mirror, sparql
from owlsmith.core.store import Fact, Store
store = Store()
store.add(Fact(f"<a:{{n}}>", "<a:p>", "<a:o>", source="<a:s>") for n in range(50))
sparql.select(store, "ASK {{}}")
print(mirror._mirrors[store].process.pid, flush=True)
sparql.select(store, {ENDLESS!r}, timeout=600)
"""

    def state_now():
        try:
            return Path(f"/proc/{engine}/stat").read_text().rpartition(") ")[2][0]
        except (FileNotFoundError, ProcessLookupError):
            return "Z"

    def comes_to(state):
        return any(state_now() == state or time.sleep(0.05) for _ in range(400))

    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        engine = int(parent.stdout.readline())
        time.sleep(0.2)
        busy = comes_to("R")
        parent.kill()
    if not (died := comes_to("Z")):
        os.kill(engine, signal.SIGKILL)
    assert busy
    assert died


def test_construct_gives_terms_as_they_were_written_and_the_same_text_each_time(store):
    query = "CONSTRUCT { ?s :had [ :value ?n ; :unit '01'^^xsd:int ] . ?n :never ?s } { ?s :n ?n FILTER (?s = :a) }"
    shown = {" ".join(map(store.prefixes.shorten, triple)) for triple in run_query(store, query).triples}
    node = "_:constructed0"
    assert shown == {f":a :had {node}", f'{node} :value "010"^^xsd:int', f'{node} :unit "01"^^xsd:int'}
    assert set(run_query(store, "CONSTRUCT WHERE { ?s ?p ?o }").triples) == set(store.closure)
    assert run_query(store, "CONSTRUCT WHERE { ?s ?p ?o }", max_rows=2).truncated
    assert run_query(store, "CONSTRUCT { ?s ?p ?o } { ?s :nothing ?o }").triples == ()


@pytest.mark.parametrize("query", ["DESCRIBE :a", "DESCRIBE ?x { ?x a :Animal }", "DESCRIBE * WHERE { ?x a :Cat }"])
def test_describe_gives_a_resource_with_its_blank_nodes(store, query):
    (liked,) = store.closure.objects("<http://e/a>", "<http://e/likes>")
    assert set(run_query(store, query).triples) == {
        *store.closure.triples("<http://e/a>"),
        *store.closure.triples(liked),
    }


def test_the_mirror_and_the_name_index_follow_retractions():
    store, graphs = (
        store_of(":g { :a a :Cat } :Cat rdfs:subClassOf :Animal . :a rdfs:label 'Tom' ."),
        "SELECT ?x { GRAPH ?x { ?s ?p ?o } }",
    )
    (cat,) = store.match(graph="<http://e/g>")
    store.add([cat._replace(source="<urn:second>")])
    assert (column(store, graphs), len(EntityLinker(store).link("Tom"))) == ([":g"], 1)
    store.retract([cat], "<urn:fix>", asserted_by="<urn:second>")
    assert (column(store, graphs), column(store, "SELECT ?x { ?x a :Animal }")) == ([":g"], [":a"])
    store.retract([cat, *store.match(o='"Tom"')], "<urn:fix>")
    assert column(store, graphs) == column(store, "SELECT ?x { ?x a :Animal }") == EntityLinker(store).link("Tom") == []


@pytest.mark.parametrize(
    "where",
    [
        ":a ?p ?o",
        "?s ?p :c",
        "?s :age 30 ; :knows [ :name ?n ]",
        "?s :list (?one ?two)",
        "?s :n '010'^^xsd:int ; a ?kind",
        ":a :knows+/:age ?n",
        "?s :knows* ?o",
        ":e :knows? ?o",
        "?s ^:knows :a FILTER NOT EXISTS { ?s :knows ?other }",
        ":a !(:knows|a) ?o",
        "GRAPH ?g { ?s :likes ?o }",
    ],
)
def test_a_file_that_is_mirrored_only_as_far_as_queries_read_gives_the_same_rows(where, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "_LEAST_IN_PART", 1)
    whole = store_of(SPELT + PLAIN)
    save_store(whole, tmp_path / "s.db")
    with open_store(tmp_path / "s.db") as part:
        for query in (f"SELECT * {{ {where} }}", "SELECT * { ?s :knows ?o }", f"SELECT * {{ {where} }}"):
            expected = sorted(map(str, select(whole, query)))
            assert sorted(map(str, select(part, query))) == expected != []
            for store in (whole, part):
                store.replace(
                    [Fact("<http://e/b>", "<http://e/knows>", f"<http://e/{len(query)}>", source="<urn:fix>")]
                )
