"""Checking whole sets of nodes gives the verdict of checking each node, on random shapes and data."""

from collections import Counter
from random import Random

import pytest

from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.triple_table import TripleTable
from owlsmith.core.rdf.vocabulary import RDF, Namespace
from owlsmith.core.shapes import set_engine
from owlsmith.core.shapes.engine import ValidationRun
from owlsmith.core.shapes.validator import Validator

EX = Namespace("http://example.org/")
HEAD = f"""@prefix : <{EX}> . @prefix sh: <http://www.w3.org/ns/shacl#> . @prefix rdf: <{RDF}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
NODES, CLASSES, LINKS, NAMED = [f":n{n}" for n in range(7)], [":A", ":B", ":C"], [":p", ":q"], [":S", ":T", ":U"]
LITERALS = [
    *("1", "01", "2.5", "true", '"ab"', '"a\\u0000"', '"é"@en', '"b"@en', '"b"@de', '"1"^^xsd:int', '"x"^^xsd:int'),
    *('"2020-01-01"^^xsd:date', '"2021-02-29"^^xsd:date', '"c"^^:code', "( 1 1 )", "( :n0 :n1 )", "()"),
]
PATHS = [
    *LINKS * 5,
    *("rdf:type", "rdfs:subClassOf", "( :p :q )", "( rdf:type [ sh:zeroOrMorePath rdfs:subClassOf ] )"),
    *("[ sh:inversePath :p ]", "[ sh:inversePath rdf:type ]", "[ sh:inversePath ( :p :q ) ]"),
    *("[ sh:alternativePath ( :p [ sh:inversePath :q ] ) ]", "[ sh:alternativePath ( :q ( :p :p ) ) ]"),
    *(f"[ sh:{repeat}Path :p ]" for repeat in ("zeroOrMore", "oneOrMore", "zeroOrOne")),
]
QUERIES = [
    "SELECT $this ?value { $this :q ?value FILTER isLiteral(?value) }",
    "SELECT $this { $this :p ?k . ?other :p ?k FILTER (?other != $this) }",
    "SELECT $this { ?x :p $this FILTER NOT EXISTS { ?x a :A } }",
    "SELECT $this { $this :p ?x } GROUP BY $this HAVING (COUNT(?x) > 1)",
    "SELECT $this ?failure { $this :q :n1 BIND (true AS ?failure) }",
]
COMPONENT = """:Not a sh:ConstraintComponent ; sh:parameter [ sh:path :other ] ;
    sh:validator [ sh:ask 'ASK { FILTER ($value != $other) }' ] ."""
ON_VALUES = {
    "sh:class": CLASSES,
    "sh:datatype": ["xsd:integer", "xsd:int", "xsd:string", "xsd:date", "rdf:langString", ":code"],
    "sh:nodeKind": ["sh:IRI", "sh:Literal", "sh:BlankNodeOrIRI"],
    "sh:in": ["( :n0 :n1 :n2 1 'ab' )", "()"],
    "sh:hasValue": [":n0", ":A", "1"],
    "sh:maxLength": ["1"],
    "sh:pattern": ["'[1b]$'"],
    "sh:minInclusive": ["1", "'2020-01-01'^^xsd:date"],
    "sh:languageIn": ["( 'en' )"],
    "sh:equals": LINKS,
    "sh:disjoint": LINKS,
    "sh:closed": ["true", "true ; sh:ignoredProperties ( rdf:type :q )"],
    "sh:uniqueMembers": ["true"],
    "sh:minListLength": ["1"],
    "sh:severity": ["sh:Warning"],
    "sh:deactivated": ["true"],
    "sh:sparql": [f"[ sh:select '{query}' ]" for query in QUERIES],
    ":other": [":n1"],
}
ON_PROPERTIES = {
    "sh:minCount": ["0", "1", "2"],
    "sh:maxCount": ["0", "1", "2"],
    "sh:uniqueLang": ["true"],
    "sh:lessThan": LINKS,
    "sh:lessThanOrEquals": LINKS,
}
TARGETS = [
    *("Class :A", "Class :B", "Node :n0, :code1, 1", "SubjectsOf :p", "SubjectsOf rdf:type", "ObjectsOf :p"),
    *("ObjectsOf rdf:type", "SubjectsOf rdfs:subClassOf", " [ sh:select 'SELECT ?this { ?x :q ?this }' ]"),
]
BACKGROUND = ":B rdfs:subClassOf :A . :code1 a :B ; :q 1 . :code2 a :C . :n6 a :A ."


def turtle(content):
    return parse(HEAD + content, "test.ttl").graph


def shape(draw, depth, has_path):
    """A named shape may be referred to at any depth, so many of the shapes are recursive."""

    def inner():
        return draw.choice(NAMED) if draw.random() < 0.3 else f"[ {shape(draw, depth - 1, False)} ]"

    simple = ON_VALUES | (ON_PROPERTIES if has_path else {})
    nested = ["property", "property", "node", "node", "not", "and", "or", "or", "xone", "memberShape"]
    keys = [*simple, *(ON_PROPERTIES if has_path else ()), *(nested * 3 + ["qualified"] * 6 if depth else ())]
    parts = [f"sh:path {draw.choice(PATHS)}"] if has_path else []
    for key in dict.fromkeys(draw.choices(keys, k=draw.randint(1, 2))):
        if key in simple:
            parts.append(f"{key} {draw.choice(simple[key])}")
        elif key in ("and", "or", "xone"):
            parts.append(f"sh:{key} ( {inner()} [ {shape(draw, depth - 1, draw.random() < 0.5)} ] )")
        elif key == "property":
            parts.append(f"sh:property [ {shape(draw, depth - 1, True)} ]")
        elif key != "qualified":
            parts.append(f"sh:{key} {inner()}")
        elif has_path:
            count = draw.choice(["MinCount 1", "MinCount 2", "MaxCount 0", "MaxCount 1"])
            disjoint = draw.choice(["true", "false"])
            parts.append(f"sh:qualifiedValueShape {inner()} ; sh:qualified{count}")
            parts.append(f"sh:qualifiedValueShapesDisjoint {disjoint}")
    return " ; ".join(parts or ["sh:nodeKind sh:IRI"])


def random_validator(draw):
    shapes = "".join(
        f"{name} sh:target{draw.choice(TARGETS)} ; {shape(draw, 2, False)}"
        + "".join(f" ; sh:property [ {shape(draw, 2, True)} ]" for _ in range(draw.randint(0, 2)))
        + " .\n"
        for name in NAMED
    )
    document = parse(HEAD + shapes + COMPONENT, "shapes.ttl")
    return Validator(document.graph, turtle(BACKGROUND) if draw.random() < 0.6 else None, Prefixes(document.prefixes))


def random_data(draw):
    subjects, objects = [*NODES, "_:x", ":code1"], [*NODES * 3, "_:x", ":code1", ":code2", *LITERALS]
    lines = [
        f"{draw.choice(subjects)} {draw.choice(LINKS)} {draw.choice(objects)} ." for _ in range(draw.randint(1, 30))
    ]
    lines += (f"{draw.choice(subjects)} a {draw.choice(CLASSES)} ." for _ in range(draw.randint(0, 8)))
    lines += (f"{draw.choice(CLASSES)} rdfs:subClassOf {draw.choice(CLASSES)} ." for _ in range(draw.randint(0, 1)))
    return turtle("\n".join(lines))


@pytest.fixture
def rechecked(monkeypatch):
    """The checks that are made one by one."""
    checks, own_results = [], ValidationRun.own_results
    monkeypatch.setattr(
        ValidationRun, "own_results", lambda run, check: checks.append(check) or own_results(run, check)
    )
    return checks


def test_sets_and_single_nodes_give_one_verdict(rechecked, monkeypatch, seeds=range(120)):
    seen = Counter()
    for seed in seeds:
        draw = Random(seed)
        monkeypatch.setattr(set_engine, "_FEW", seed % 2 * 1000)
        validator = random_validator(draw)
        for _ in range(4):
            data = random_data(draw)
            verdict = validator.validate(data)
            rechecked.clear()
            assert validator.screen(data) == verdict, seed
            seen["violations" if verdict.violations else "rechecked" if rechecked else "cleared"] += 1
            assert validator.screen(TripleTable([*data, *data])) == verdict, seed
            by_shape = validator.by_shape(data).values()
            assert {found for results in by_shape for found in results} == set(verdict.violations), seed
    assert seen["violations"] > 150 and seen["cleared"] > 15, seen


CHAIN = ":S sh:targetNode :n0 ; sh:property [ sh:path :p ; sh:node :S ], [ sh:path :q ; sh:maxCount 0 ] ."


@pytest.mark.parametrize("shapes", [CHAIN, CHAIN.replace("targetNode :n0", "targetSubjectsOf :p")])
def test_a_long_chain_is_cleared_as_a_set_and_a_fault_at_its_end_is_found(shapes, rechecked):
    validator, links = Validator(turtle(shapes)), [(EX[f"n{n}"], EX.p, EX[f"n{n + 1}"]) for n in range(400)]
    assert not validator.screen_triples(links) and not rechecked
    faulty = Graph([*links, (EX.n400, EX.q, EX.n0)])
    assert validator.screen(faulty) == validator.validate(faulty) and not validator.screen(faulty).conforms


def test_shapes_nested_beyond_the_stack_are_checked():
    nested = "".join(f":S{n} sh:node :S{n + 1} . " for n in range(600))
    validator = Validator(turtle(f":S0 sh:targetSubjectsOf :p . {nested} :S600 sh:class :A ."))
    assert [found.focus for found in validator.screen(turtle(":a :p 1 ; a :A . :b :p 1 .")).violations] == [EX.b]


def test_a_node_that_is_validated_elsewhere_lends_its_type_and_is_no_target_of_its_class():
    validator = Validator(
        turtle(""":S sh:targetClass :A ; sh:property [ sh:path :p ; sh:minCount 1 ; sh:class :A ] .
            :T sh:targetObjectsOf :p ; sh:not [ sh:class :B ] .""")
    )
    own, far = list(turtle(":a a :A ; :p :b .")), [(EX.b, RDF.type, EX.A)]
    assert [found.value for found in validator.screen_triples(own)] == [EX.b]
    assert not validator.screen_triples(own, elsewhere=far)
    assert [found.root for found in validator.screen_triples(own, elsewhere=[*far, (EX.b, RDF.type, EX.B)])] == [EX.T]
