import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import pytest
import rustdl
from random_ontologies import random_ontology

from owlsmith.adapters.processes import reasoner
from owlsmith.adapters.processes.reasoner import check_classes, check_consistency
from owlsmith.core.ontology.reasoning import check as reasoning
from owlsmith.core.ontology.reasoning import refutation
from owlsmith.core.ontology.reasoning.functional_syntax import FunctionalDocument
from owlsmith.core.ontology.reasoning.reading import read_axioms
from owlsmith.core.ontology.reasoning.tableau import TableauOutcome
from owlsmith.core.ontology.reasoning.verdict import Consistency, ReasoningTask
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes

PREFIXES = Prefixes({"": "http://example.org/ns#"})
SWRL = """@prefix swrl: <http://www.w3.org/2003/11/swrl#> . @prefix swrlb: <http://www.w3.org/2003/11/swrlb#> .
:x a swrl:Variable . :y a swrl:Variable . :z a swrl:Variable . :Minor owl:disjointWith :Voter ."""
DISJOINT = ":A owl:disjointWith :B ."


def restricted(datatype, facets):
    return f"[ a rdfs:Datatype; owl:onDatatype {datatype}; owl:withRestrictions ( [ {facets} ] ) ]"


def rule(body, head):
    def atom(name, *arguments):
        if name.startswith("swrlb:"):
            return f"[ swrl:builtin {name}; swrl:arguments ( {' '.join(arguments)} ) ]"
        if len(arguments) == 1:
            return f"[ swrl:classPredicate {name}; swrl:argument1 {arguments[0]} ]"
        return f"[ swrl:propertyPredicate {name}; swrl:argument1 {arguments[0]}; swrl:argument2 {arguments[1]} ]"

    body, head = (" ".join(atom(*each.split()) for each in side.split(",")) for side in (body, head))
    return f"{SWRL} [ a swrl:Imp; swrl:body ( {body} ); swrl:head ( {head} ) ] ."


def pigeons(number):
    """One more pigeon than holes, which takes any tableau exponential time."""
    holes = " ".join(f":hole{n}" for n in range(number))
    birds = [f":bird{n}" for n in range(number + 1)]
    apart = "".join(f"{a} owl:differentFrom {b} ." for a, b in combinations(birds, 2))
    return f":Bird rdfs:subClassOf [ owl:oneOf ( {holes} ) ] .", apart + "".join(f"{b} a :Bird ." for b in birds)


@pytest.fixture
def graph(inline):
    return lambda turtle, name="data.ttl": parse(inline(turtle)["content"], name).graph


@pytest.fixture
def check(graph):
    def run(ontology, data, seconds=60):
        # Each file labels its blank nodes from the start.
        facts = [tuple(f"{term}d" if term[0] == "_" else term for term in triple) for triple in graph(data)]
        return check_consistency(graph(ontology), facts, PREFIXES, seconds)

    return run


# The ontology, data that contradicts it, and similar data that does not.
CASES = {
    "sameAs": (DISJOINT, ":a a :A; owl:sameAs :b . :b a :B .", ":a a :A . :b a :B ."),
    "blank nodes": (f"{DISJOINT} :p rdfs:range :A .", ":a :p [ a :B ] .", ":a :p [ a :A ] ."),
    "punning": (f"{DISJOINT} :A a owl:Class, :B .", ":A a :A .", ":a a :A ."),
    "a long chain": (
        ":r owl:propertyChainAxiom ( :p :q [ owl:inverseOf :p ] ); a owl:IrreflexiveProperty .",
        ":a :p :b . :b :q :b .",
        ":a :p :b . :b :q :c .",
    ),
    "transitivity": (
        ":p a owl:TransitiveProperty . :A rdfs:subClassOf [ owl:onProperty :p; owl:allValuesFrom :A ] ." + DISJOINT,
        ":a a :A; :p :b . :b :p :c . :c a :B .",
        ":a a :B; :p :b . :b :p :c . :c a :A .",
    ),
    "reflexivity": (f"{DISJOINT} :p a owl:ReflexiveProperty; rdfs:domain :A .", ":b a :B .", ":a a :A; :n 1 ."),
    "cases": (
        f"{DISJOINT} :C rdfs:subClassOf [ owl:unionOf ( :D :E ) ] . :D rdfs:subClassOf :A . :E rdfs:subClassOf :A .",
        ":c a :C, :B .",
        ":c a :C, :A .",
    ),
    "counts": (
        ":A rdfs:subClassOf [ owl:onProperty :p; owl:maxCardinality 2 ] ."
        "[] a owl:AllDifferent; owl:members ( :b :c :d ) .",
        ":a a :A; :p :b, :c, :d .",
        ":a a :A; :p :b, :c, :e .",
    ),
    "a key": (
        f"{DISJOINT} :C owl:hasKey ( :n ) .",
        ':a a :A, :C; :n 1 . :b a :B, :C; :n "01"^^xsd:int .',
        ":a a :A, :C; :n 1 . :b a :B; :n 1 .",
    ),
    "string against integer": (":n rdfs:range xsd:integer .", ':a :n "1" .', ":a :n 1.0 ."),
    "double against decimal": (":n rdfs:range xsd:decimal .", ":a :n 1.0e0 .", ':a :n "1"^^xsd:byte .'),
    "a language tag": (":n rdfs:range xsd:string .", ':a :n "a"@en .', ':a :n "a"^^xsd:token .'),
    "one value": (":n a owl:FunctionalProperty .", ":a :n 1, 2 .", ":a :n 1, 1.0 ."),
    "a bound": (f":n rdfs:range {restricted('xsd:decimal', 'xsd:maxExclusive 5')} .", ":a :n 5 .", ":a :n 4.9 ."),
    "a date": (
        f""":n rdfs:range {restricted("xsd:date", 'xsd:minInclusive "2020-01-01"^^xsd:date')} .""",
        ':a :n "2019-12-31"^^xsd:date .',
        ':a :n "2020-01-01"^^xsd:date .',
    ),
    "a pattern": (f""":n rdfs:range {restricted("xsd:string", 'xsd:pattern "a+"')} .""", ':a :n "ab".', ':a :n "aa".'),
    "a defined class": (
        f"{DISJOINT} :A owl:equivalentClass [ owl:onProperty :n; owl:someValuesFrom :Big ] ."
        f":Big a rdfs:Datatype; owl:equivalentClass {restricted('xsd:integer', 'xsd:minInclusive 18')} .",
        ":b a :B; :n 18 .",
        ":b a :B; :n 17 .",
    ),
    "a rule": (rule(":age :x :y, swrlb:lessThan :y 18", ":Minor :x"), ":a a :Voter; :age 17.", ":a a :Voter; :age 18."),
    "a rule with arithmetic": (
        rule(":born :x :y, swrlb:subtract :z 2020 :y, swrlb:lessThan :z 18", ":Minor :x"),
        ":a a :Voter; :born 2010 .",
        ":a a :Voter; :born 2000 .",
    ),
    "a rule on a case split": (
        rule(":A :x", ":Minor :x") + ":C rdfs:subClassOf [ owl:unionOf ( :A :Minor ) ] .",
        ":a a :Voter, :C .",
        ":a a :C .",
    ),
    "a rule on different names": (
        rule(":p :x :y, :p :x :z, owl:differentFrom :y :z", ":Minor :x"),
        ":a a :Voter; :p :b, :c . :b owl:differentFrom :c .",
        ":a a :Voter; :p :b, :c .",
    ),
}


@pytest.mark.parametrize(("ontology", "bad", "good"), CASES.values(), ids=CASES)
def test_a_contradiction_is_found_and_similar_data_passes(check, ontology, bad, good):
    found, clean = check(ontology, bad), check(ontology, good)
    assert found.conflicts
    assert not (found.ontology_conflicts or found.unchecked or clean.conflicts or clean.unchecked)


def test_a_justification_is_minimal_and_in_the_input_s_own_triples(check, graph):
    ontology = rule(":drives :x :y", ":Voter :x") + ":Car rdfs:subClassOf :Thing . :drives rdfs:range :Car ."
    (conflict,) = check(ontology, ":a a :Minor; :drives :b; :likes :c .").conflicts
    assert conflict.axioms == (
        ":a a :Minor",
        ":a :drives :b",
        ":Minor disjointWith :Voter",
        "rule :drives(?x, ?y) -> :Voter(?x)",
    )
    assert set(conflict.triples[:3]) == set(graph(":a a :Minor; :drives :b . :Minor owl:disjointWith :Voter ."))


def test_independent_conflicts_are_all_found(check):
    assert len(check(DISJOINT, "".join(f":n{n} a :A, :B ." for n in range(5))).conflicts) == 5


def test_an_ontology_that_contradicts_itself_is_named_and_the_data_still_checked(check):
    found = check(f"{DISJOINT} :own a :A, :B .", ":a a :A, :B .")
    assert found.unchecked == ("the ontology is inconsistent on its own (:own a :A; :own a :B; :A disjointWith :B)",)
    assert [conflict.axioms[0] for conflict in found.conflicts] == [":a a :A"]


@pytest.mark.parametrize(
    ("ontology", "touching", "said"),
    [
        (rule(":born :x :y, swrlb:yearMonthDuration :z :y 1", ":Minor :x"), ":a a :Voter; :born 1 .", "built-in"),
        (
            ":A rdfs:subClassOf [ owl:onProperty owl:topObjectProperty; owl:allValuesFrom :B ] .",
            ":a a :A.",
            "universal",
        ),
        (f":n rdfs:range {restricted('xsd:integer', ':odd true')} .", ":a :n 1 .", "the facet odd"),
    ],
)
def test_an_axiom_that_is_left_out_is_reported_only_if_it_can_matter(check, ontology, touching, said):
    (reason,) = check(ontology, touching).unchecked
    assert said in reason
    assert check(ontology, ":a a :Other; :p :b .").unchecked == ()


def test_unsatisfiable_classes_are_explained_from_the_top(graph):
    ontology = """:Low rdfs:subClassOf :Empty . :Fine rdfs:subClassOf :A .
        :Empty rdfs:subClassOf [ owl:onProperty :n; owl:someValuesFrom xsd:string ] .
        :n owl:equivalentProperty :m . :m rdfs:range xsd:date .
        :Many rdfs:subClassOf [ owl:onProperty :b; owl:minCardinality 3 ] . :b rdfs:range xsd:boolean ."""
    found = check_classes(graph(ontology), PREFIXES, 60, explain=2)
    assert {PREFIXES.shorten(cls): why and len(why.axioms) for cls, why in found.unsatisfiable.items()} == {
        ":Empty": 3,
        ":Many": 2,
        ":Low": None,
    }


def test_classes_that_only_exclude_each_other_are_satisfiable(graph):
    ontology = f"{DISJOINT} :A rdfs:subClassOf [ owl:oneOf ( :it ) ] . :B rdfs:subClassOf [ owl:oneOf ( :it ) ] ."
    found = check_classes(graph(ontology), PREFIXES, 60)
    assert (found.unsatisfiable, found.unchecked) == ({}, ())


def test_rustdl_decides_what_has_only_infinite_models(check, graph):
    ontology = """:next a owl:InverseFunctionalProperty . :First rdfs:subClassOf :Step,
            [ owl:onProperty [ owl:inverseOf :next ]; owl:maxCardinality 0 ] .
        :Step rdfs:subClassOf [ owl:onProperty :next; owl:someValuesFrom :Step ] ."""
    assert check(ontology, ":a a :First .") == Consistency()
    assert check_classes(graph(ontology), PREFIXES, 60) == Consistency()
    (reason,) = check(ontology + ":Step owl:hasKey ( :next ) .", ":a a :First .").unchecked
    assert reason.endswith("under its rules and keys")


@pytest.mark.parametrize("name", ["blank nodes", "a long chain", "counts", "one value", "a pattern", "a defined class"])
def test_rustdl_is_given_axioms_that_it_can_decide(graph, monkeypatch, name):
    monkeypatch.setattr(refutation, "search", lambda *_: TableauOutcome([], False, []))
    ontology, bad, good = CASES[name]
    backend = reasoning.FallbackReasoner(reasoner._is_consistent, reasoner._unsatisfiable)
    for data, expected in ((bad, 1), (good, 0)):
        *_, found = reasoning.answers(ReasoningTask([], list(graph(ontology + data)), PREFIXES), backend)
        assert (len(found.conflicts), found.unchecked) == (expected, ())


def test_no_verdict_is_claimed_when_time_runs_out_and_the_next_question_is_answered(check):
    (reason,) = check(*pigeons(14), seconds=0.5).unchecked
    assert reason.startswith("the reasoner ran out of time (0.5 s")
    assert check(*pigeons(2)).conflicts


def test_threads_ask_at_once(check):
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(lambda n: check(DISJOINT, f":n{n} a :A, :B ."), range(6))
    assert [each.conflicts[0].axioms[0] for each in found] == [f":n{n} a :A" for n in range(6)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_busy_child_ends_with_its_parent(inline):
    script = """import sys, threading
from owlsmith.adapters.processes import reasoner
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
graph = parse(sys.stdin.read(), "a.ttl").graph
reasoner.check_consistency([triple for triple in graph if "differentFrom" in triple[1]], [], Prefixes(), 600)
threading.Timer(0.3, print, [reasoner._idle[0].pid], {"flush": True}).start()
reasoner.check_consistency(graph, [], Prefixes(), 600)"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdin.write(inline("".join(pigeons(16)))["content"].encode())
        parent.stdin.close()
        status = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        parent.kill()

    def is_running():
        try:
            return status.read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 60
    while is_running():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_whatever_rustdl_refutes_is_refuted_and_each_justification_stands_alone(tmp_path):
    refuted = 0
    for seed in range(120):
        graph = parse("".join(random_ontology(seed, rules=False)), "random.ttl").graph
        found = check_consistency(graph, [], PREFIXES, 60)
        (path := tmp_path / "random.ofn").write_text(FunctionalDocument(read_axioms(graph)).text())
        if not found.ontology_conflicts:
            assert (rustdl.is_consistent(str(path)), found.unchecked) == (True, ()), seed
            continue
        refuted += 1
        stated = set(found.ontology_conflicts[0].triples)
        others = {axiom.triple for axiom in read_axioms(graph)} - stated
        assert check_consistency([t for t in graph if t not in others], [], PREFIXES, 60).ontology_conflicts, seed
    assert 20 < refuted < 60
