"""On random shapes and writes, a store refuses what a full run of plain pySHACL refuses, and then is as before."""

import random

import pyshacl
import pytest
import rdflib

from owlsmith.core.rdf.graph import Graph, to_lines
from owlsmith.core.shapes.engine import ValidationRun
from owlsmith.core.shapes.validator import Validator
from owlsmith.core.store import Refused, Store

NODES, CLASSES, LINKS = [":a", ":b", ":c", ":d"], [":A", ":B", ":C"], [":p", ":q", ":r"]
PATHS = [
    *LINKS * 2,
    "( :p :q )",
    "( :q [ sh:inversePath :r ] :p )",
    "[ sh:inversePath :p ]",
    "[ sh:inversePath ( :p :q ) ]",
    "[ sh:alternativePath ( :p ( :q :r ) ) ]",
    "( [ sh:zeroOrMorePath :p ] :q )",
    *(f"[ sh:{repeat}Path :q ]" for repeat in ("zeroOrMore", "oneOrMore", "zeroOrOne")),
]
WHERES = [
    "$this :p ?x . ?x :q ?y",
    "$this :p ?x . ?other :p ?x FILTER (?other != $this)",
    "$this :p ?x FILTER NOT EXISTS { ?x a :B }",
    "$this :q ?x FILTER EXISTS { ?x :r/:p* ?y . ?y a :C }",
    "$this :p ?x OPTIONAL { ?x :q ?y } FILTER BOUND(?y)",
    "?x :r ?y . ?y a :B",
    "{ $this :p ?x } UNION { ?x :q $this } ?x :r 1",
    "$this ?any ?x . ?x !(:p|:q) $this",
    "$this :p ?x BIND (?x AS ?y) ?y ^:q ?z",
    "$this :q ?z FILTER NOT EXISTS { ?x :p ?y FILTER NOT EXISTS { ?y :r ?z } } FILTER EXISTS { ?u :p ?v }",
    "{ SELECT $this (COUNT(?y) AS ?n) WHERE { $this :p ?x . ?x :q ?y } GROUP BY $this } FILTER (?n > 1)",
    "$this :r ?x BIND (EXISTS { ?x :p ?y } AS ?has) FILTER (?has)",
]
COMPONENTS = """
:Avoids a sh:ConstraintComponent ; sh:parameter [ sh:path :avoids ] ;
    sh:validator [ a sh:SPARQLAskValidator ; sh:ask "ASK { FILTER NOT EXISTS { $value $avoids ?x } }" ] .
:Ends a sh:ConstraintComponent ; sh:parameter [ sh:path :endsBefore ] ; sh:propertyValidator [
    a sh:SPARQLSelectValidator ;
    sh:select "SELECT $this ?value WHERE { $this $PATH ?value . ?value $endsBefore ?x }" ] .
"""
ON_VALUES = {
    "sh:class": CLASSES,
    "sh:nodeKind": ["sh:IRI"],
    "sh:in": ["( :a :b :c 1 )"],
    "sh:hasValue": [":a"],
    "sh:equals": LINKS,
    "sh:disjoint": LINKS,
    "sh:closed": ["true ; sh:ignoredProperties ( rdf:type :p :q )"],
    "sh:sparql": [f'[ sh:select "PREFIX : <http://example.org/> SELECT $this WHERE {{ {w} }}" ]' for w in WHERES],
    ":avoids": LINKS,
}
ON_PROPERTIES = {"sh:minCount": ["1"], "sh:maxCount": ["0", "1", "2"], ":endsBefore": LINKS}
TARGETS = ["Class :A", "Class :A", "Node :a, :b", "SubjectsOf :p", "ObjectsOf :q"]


def shape(rng, depth, has_path):
    simple = ON_VALUES | (ON_PROPERTIES if has_path else {})
    nested = ["property", "property", "node", "not", "and", "or", "xone", *["qualified", "disjoint"] * has_path]
    key = rng.choice([*nested * 2 * bool(depth), *simple, "sh:sparql", "sh:sparql", "sh:class"])
    path = f"sh:path {rng.choice(PATHS)} ; " if has_path else ""

    def inner(has_path=False):
        return f"[ {shape(rng, depth - 1, has_path)} ]"

    if key in simple:
        return f"{path}{key} {rng.choice(simple[key])}"
    if key in ("and", "or", "xone"):
        return f"{path}sh:{key} ( {inner()} {inner(True)} )"
    if key == "qualified":
        return f"{path}sh:qualifiedValueShape {inner()} ; sh:qualified{rng.choice(['Min', 'Max'])}Count 1"
    if key == "disjoint":
        rest = "sh:qualifiedMinCount 1 ; sh:qualifiedValueShapesDisjoint true"
        return f"{path}sh:property " + ", ".join(
            f"[ sh:path :p ; sh:qualifiedValueShape {inner()} ; {rest} ]" for _ in "ab"
        )
    return f"{path}sh:{key} {inner(key == 'property')}"


def random_shapes(rng):
    text = f":S sh:target{rng.choice(TARGETS)} ; {shape(rng, 2, rng.random() < 0.6)} ."
    return text + COMPONENTS * (":avoids" in text or ":endsBefore" in text)


def random_write(rng):
    one = rng.choice
    makers = [
        *[lambda: f"{one(NODES)} {one(LINKS)} {one([*NODES * 2, '1'])} ."] * 7,
        *[lambda: f"{one(NODES)} a {one(CLASSES)} ."] * 3,
        lambda: f"{one(CLASSES)} rdfs:subClassOf {one(CLASSES)} .",
    ]
    return "".join(one(makers)() for _ in range(one([1, 1, 2, 3])))


def random_axiom(rng):
    one = rng.choice
    return f"{one(LINKS)} {one(['owl:inverseOf :r', 'rdfs:range :A', 'a owl:TransitiveProperty'])} ."


@pytest.mark.parametrize("seed", range(70))
def test_a_store_refuses_what_pyshacl_does_and_keeps_nothing_of_it(seed, ttl, everything):
    rng = random.Random(seed)
    shapes = random_shapes(rng)
    store, oracle_shapes = Store(ttl.graph(shapes)), rdflib.Graph().parse(data=ttl.head + shapes, format="turtle")
    for _ in range(10):
        write = ttl.facts(random_write(rng) + random_axiom(rng) * (rng.random() < 0.1))
        unchecked = Store()
        unchecked.add([*store.facts(), *write])
        data = rdflib.Graph().parse(data=to_lines(unchecked.closure), format="nt")
        conforms, report, _ = pyshacl.validate(data, shacl_graph=oracle_shapes)
        assert isinstance(report, rdflib.Graph), report
        before = everything(store)
        assert (store.validate(write) == []) == conforms
        assert everything(store) == before
        if conforms:
            store.add(write)
            assert set(store.closure) == set(unchecked.closure)
        else:
            with pytest.raises(Refused):
                store.add(write)
            assert everything(store) == before


RECURSIVE = [
    ":S sh:targetClass :A ; sh:property [ sh:path :p ; sh:node :S ], [ sh:path :q ; sh:maxCount 1 ] .",
    ":S sh:targetNode :a ; sh:or ( [ sh:class :B ] [ sh:path ( :p :q ) ; sh:node :S ; sh:nodeKind sh:IRI ] ) .",
]


@pytest.mark.parametrize("seed", range(20))
def test_revalidation_finds_each_new_violation_that_a_full_run_finds(seed, ttl):
    """Many more cases than plain pySHACL has time for, on data that is not closed under any rule."""
    rng, compared = random.Random(1000 + seed), 0
    for shapes in (*(random_shapes(rng) for _ in range(12)), rng.choice(RECURSIVE)):
        validator, data = Validator(ttl.graph(shapes)), Graph()
        assert not validator.left_out
        was_valid = not validator.validate(data).violations
        for _ in range(16):
            added = [triple for triple in ttl.graph(random_write(rng)) if data.add(*triple)]
            violations = validator.validate(data).violations
            if was_valid:
                assert validator.revalidate(data, added).violations == violations, shapes
                compared += bool(violations)
                for triple in added if violations else ():
                    data.discard(*triple)
            was_valid = was_valid or not violations
    assert compared


@pytest.mark.parametrize("seed", range(10))
def test_revalidation_finds_each_violation_that_a_removal_brings(seed, ttl):
    rng, compared = random.Random(2000 + seed), 0
    for shapes in (*(random_shapes(rng) for _ in range(14)), rng.choice(RECURSIVE)):
        validator = Validator(ttl.graph(shapes))
        data = ttl.graph("".join(random_write(rng) for _ in range(12)))
        was_valid = not validator.validate(data).violations
        for _ in range(16):
            removed = rng.sample(sorted(data), min(len(data), rng.randint(1, 3)))
            added = [triple for triple in ttl.graph(random_write(rng)) if triple not in data]
            changed = Graph(triple for triple in (*data, *added) if triple not in removed)
            violations = validator.validate(changed).violations
            if was_valid:
                assert validator.revalidate(changed, added, removed).violations == violations, shapes
                compared += bool(violations)
            if not (was_valid and violations):
                data, was_valid = changed, not violations
    assert compared


def test_a_write_checks_no_node_that_it_cannot_affect(ttl, monkeypatch):
    shapes = """
    :Person sh:targetClass :P ; sh:property [ sh:path :worksFor ; sh:class :O ; sh:node :Employer ] ;
        sh:sparql [ sh:select "SELECT $this WHERE { $this :id ?id . ?other :id ?id FILTER (?other != $this) }" ] .
    :Employer sh:property [ sh:path :name ; sh:maxCount 2 ] .
    """
    people = "".join(f":p{n} a :P ; :id {n} ; :worksFor :hub ." for n in range(50))
    store, checked, make = ttl.store(f":hub a :O ; :name 'a' . {people}", shapes), set(), ValidationRun._make
    monkeypatch.setattr(ValidationRun, "_make", lambda run, check: (checked.add(check.node), make(run, check)))
    store.add(ttl.facts(":new a :P ; :id 50 ; :worksFor :hub . :hub a :Startup ; :name 'b' ."))
    assert checked == {ttl.prefixes.expand(":new"), ttl.prefixes.expand(":hub")}
    problems = store.validate(ttl.facts(":hub :name 'c' ."))
    assert len(problems) == 51
    assert len(store.validate(ttl.facts(":p1 :id 2 ."))) == 2


def test_warnings_refuse_nothing_but_hide_no_violation(ttl):
    shapes = """:S sh:targetClass :A ; sh:property [ sh:path :p ; sh:minCount 1 ; sh:severity sh:Warning ],
        [ sh:path :q ; sh:datatype xsd:integer ; sh:message "Give a whole number" ] ."""
    store = ttl.store(":x a :A .", shapes)
    (problem,) = store.validate(ttl.facts(':x :q "ten" .'))
    assert problem == ':x: :q must be an xsd:integer, at the value "ten" (:S: "Give a whole number").'
