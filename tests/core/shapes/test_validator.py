import logging
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib

from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.vocabulary import RDF, SH, Namespace
from owlsmith.core.shapes.engine import ValidationRun
from owlsmith.core.shapes.validator import Validator

EX = Namespace("http://example.org/")
PREFIXES = Prefixes({"": str(EX)})
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.namespaces.items())
NAMED = ":S sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ] ."
FRIENDLY = NAMED + ":S sh:property [ sh:path :knows ; sh:node :S ] ."


def turtle(content):
    return parse((HEAD + content).encode(), "test.ttl").graph


def validator(shapes, background=None):
    return Validator(turtle(shapes), turtle(background) if background else None, PREFIXES)


def verdict(shapes, data, background=None):
    checker, graph = validator(shapes, background), turtle(data)
    found = checker.validate(graph)
    assert checker.screen(graph) == found
    return found


def failing(*arguments):
    return {violation.focus for violation in verdict(*arguments).violations}


def test_a_violation_says_where_what_and_why():
    shapes = """:S sh:targetClass :Person ; sh:property [
        sh:path ( :knows [ sh:inversePath :owns ] ) ; sh:class :Pet ; sh:message "Pets only"@en, "Dieren"@nl ] ."""
    (found,) = verdict(shapes, ":a a :Person ; :knows :b . :c :owns :b .").violations
    assert (found.focus, found.value, found.root, found.severity) == (EX.a, EX.c, EX.S, SH.Violation)
    assert (found.path, found.component) == (f"{EX.knows}/(^{EX.owns})", SH.ClassConstraintComponent)
    assert (found.problem, found.message, found.query) == (":knows/(^:owns) must be a :Pet", "Pets only", "")


def test_the_root_is_the_nearest_named_shape():
    shapes = ":S sh:targetNode :a ; sh:property :P . :P sh:path :p ; sh:property [ sh:path :q ; sh:minCount 1 ] ."
    assert [found.root for found in verdict(shapes, ":a :p :b .").violations] == [EX.P]


def test_warnings_conform_and_untargeted_data_does_not():
    warned = verdict(":S sh:targetClass :Person ; sh:class :Agent ; sh:severity sh:Warning .", ":a a :Person .")
    assert warned.conforms and len(warned.violations) == 1
    untargeted = verdict(NAMED, ":a a :Dog .")
    assert not untargeted.conforms and untargeted.focus_count == 0


@pytest.mark.parametrize("kind", ["rdfs:Class", "owl:Class"])
def test_a_class_that_is_a_shape_targets_its_instances(kind):
    assert failing(f":Person a {kind}, sh:NodeShape ; sh:nodeKind sh:BlankNode .", ":a a :Person .") == {EX.a}


def test_shapes_see_the_class_tree_and_the_types_of_individuals_pointed_at_and_no_more():
    background = ":Child rdfs:subClassOf :Person . :red a :Warm ; rdfs:label 'red' . :Warm rdfs:subClassOf :Colour ."
    shapes = """:S sh:targetClass :Person ; sh:property [ sh:path :likes ; sh:class :Colour ] ,
        [ sh:path ( :likes rdfs:label ) ; sh:maxCount 0 ] ."""
    assert failing(shapes, ":a a :Child ; :likes :red . :b a :Child ; :likes :blue .", background) == {EX.b}


@pytest.mark.parametrize(
    ("data", "target", "expected"),
    [
        (":a :knows :bob .", "", set()),
        (":a :knows :bob . :bob a :Child, :Person ; :age 7 .", "", set()),
        (":a :knows :bob . :bob :age 8 .", "", {EX.bob}),
        (":a :knows :bob .", ":S sh:targetNode :bob .", {EX.bob}),
        (":a :knows :Child .", ":S sh:targetSubjectsOf rdfs:subClassOf ; sh:targetObjectsOf :knows .", set()),
    ],
)
def test_the_inputs_own_nodes_are_validated_only_when_named_or_added_to(data, target, expected):
    assert failing(NAMED + target, data, ":Child rdfs:subClassOf :Person . :bob a :Child ; :age 7 .") == expected


def test_literals_stay_as_written():
    shapes = """:S sh:targetObjectsOf :p ; sh:in ( 1 "a" "x y"^^xsd:token ) ."""
    data = """:a :p 1, 01, "1"^^xsd:int, "a"^^xsd:string, " x  y"^^xsd:token ."""
    assert {term.partition("^^")[0] for term in failing(shapes, data)} == {'"01"', '"1"', '" x  y"'}


def test_a_focus_follows_changes_and_never_scans_the_graph():
    class Unscannable(Graph):
        def pairs(self, *_):
            raise AssertionError("the graph was scanned")

        all_subjects = __iter__ = pairs

    checker, data = validator(FRIENDLY), Unscannable(turtle(":a a :Person ; :name 'A' ; :knows :b . :c a :Person ."))
    found = checker.validate(data, [EX.a])
    assert [violation.value for violation in found.violations] == [EX.b] and found.focus_count == 1
    data.add(EX.b, EX.name, '"B"')
    assert checker.validate(data, [EX.a]).conforms


@pytest.mark.filterwarnings("error")
def test_a_cycle_conforms_unless_something_on_it_is_wrong():
    ring = ":a a :Person ; :name 'A' ; :knows :b . :b a :Person ; :name 'B' ; :knows :a, :c . :c :knows :a ."
    assert verdict(FRIENDLY, ring + ":c :name 'C' .").conforms
    broken = verdict(FRIENDLY, ring).violations
    assert {(found.focus, found.value) for found in broken} == {(EX.a, EX.b), (EX.b, EX.a), (EX.b, EX.c)}
    assert validator(FRIENDLY).validate(turtle(ring), [EX.b]).violations == broken[1:]


@pytest.mark.parametrize("recursion", ["sh:not :S", "sh:or ( :S )", "sh:and ( :S )", "sh:xone ( :S :S )"])
def test_every_kind_of_recursion_ends(recursion):
    assert verdict(f":S sh:targetNode :a ; {recursion} .", ":a :p :a .").focus_count == 1


def test_a_fault_at_the_end_of_a_long_chain_of_data_is_found():
    chain = ":n0 a :Person . " + "".join(f":n{i} :name 'N' ; :knows :n{i + 1} . " for i in range(2000))
    assert failing(FRIENDLY, chain) == {EX.n0}
    assert verdict(FRIENDLY, chain + ":n2000 :name 'N' .").conforms


@pytest.mark.parametrize(
    ("link", "length", "conforms"), [("node", 300, False), ("not", 300, False), ("not", 301, True)]
)
def test_a_long_chain_of_shapes_is_followed(link, length, conforms):
    chain = "".join(f":S{i} sh:{link} :S{i + 1} . " for i in range(length))
    assert verdict(f"{chain} :S0 sh:targetNode :a . :S{length} sh:class :C .", ":a :p 1 .").conforms == conforms


def test_a_sparql_result_carries_its_query_and_its_filled_in_message():
    shapes = """:S sh:targetClass :Person ; sh:sparql [ sh:message "{$this} is {?age}" ;
        sh:select "SELECT $this ?age WHERE { $this :age ?age FILTER (?age != 5) }" ] ."""
    (found,) = verdict(shapes, r":a a :Person ; :age '\\d' . :b a :Person ; :age 5 .").violations
    assert found.message == r":a is \d" and found.query.endswith("FILTER (?age != 5) }")


def test_each_value_of_a_components_parameter_is_a_constraint():
    shapes = """:C a sh:ConstraintComponent ; sh:parameter [ sh:path :bans ] ;
        sh:validator [ sh:ask "ASK { FILTER ($value != $bans) }" ; sh:message "Not {$bans}" ] .
        :S sh:targetObjectsOf :p ; :bans :x, :y ."""
    assert [found.message for found in verdict(shapes, ":a :p :x, :y, :z .").violations] == ["Not :x", "Not :y"]


def test_values_that_have_no_order_are_a_violation_and_not_an_error():
    (found,) = verdict(":S sh:targetNode :a ; sh:path :p ; sh:lessThan :q .", ":a :p [] ; :q 1 .").violations
    assert found.component == SH.LessThanConstraintComponent and found.problem == ":p must be less than :q"


def test_ill_typed_literals_are_reported_without_noise_or_changed_settings(caplog, recwarn):
    checker = validator(":S sh:targetObjectsOf :p ; sh:or ( [ sh:datatype xsd:date ] [ sh:datatype xsd:boolean ] ) .")
    data = turtle(":a :p 'soon'^^xsd:date, 'perhaps'^^xsd:boolean .")

    def settings():
        return rdflib.NORMALIZE_LITERALS, list(warnings.filters), list(logging.getLogger("rdflib.term").filters)

    before = settings()
    assert len(checker.screen(data).violations) == 2
    assert settings() == before and not caplog.records and not recwarn.list


def test_threads_get_the_answers_that_one_would():
    def count(limit):
        query = f"SELECT $this WHERE {{ $this :p ?n FILTER (?n < {limit}) }}"
        return len(verdict(f":S sh:targetSubjectsOf :p ; sh:sparql [ sh:select '{query}' ] .", data).violations)

    data = "".join(f":n{n} :p {n} . " for n in range(12))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(count, range(12))) == list(range(12))


def test_screening_spares_the_engine_the_nodes_that_pass(monkeypatch):
    checked, own_results = set(), ValidationRun.own_results
    monkeypatch.setattr(
        ValidationRun, "own_results", lambda run, check: checked.add(check.node) or own_results(run, check)
    )
    data = turtle(":a a :Person ; :name 'A' . [] a :Person ; :name 'B' . :c a :Person .")
    assert len(validator(NAMED).screen(data).violations) == 1 and checked == {EX.c}


def test_screening_takes_huge_counts_long_decimals_and_any_iri():
    assert failing(NAMED.replace("minCount 1", f"minCount {2**40}"), ":a a :Person .") == {EX.a}
    assert len(validator(NAMED).screen(Graph([("<urn:a b>", RDF.type, EX.Person)])).violations) == 1
    assert verdict(":S sh:targetObjectsOf :p ; sh:datatype xsd:decimal .", f":a :p 1.{'1' * 60} .").conforms
