"""Plain pySHACL, with no ontology loaded, must accept data that obeys an axiom and reject data that breaks it."""

import pytest

from owlsmith.adapters.loading.schemas import load_inputs, open_schema
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.write import serialise
from owlsmith.state.settings import load_settings

SCHEMA = "@prefix schema: <https://schema.org/> .\n"


def on_a(body):
    return f":A rdfs:subClassOf [ owl:onProperty {body} ] ."


CASES = {
    "domain, for a subclass": (":p rdfs:domain :A . :S rdfs:subClassOf :A .", ":x a :S; :p 1 .", ":x a :B; :p 1 ."),
    "union domain": (":p rdfs:domain [ owl:unionOf (:A :B) ] .", ":x a :B; :p 1 .", ":x a :C; :p 1 ."),
    "range, for an individual": (":p rdfs:range :B . :i a :B .", ":x :p :i .", ":x :p :j ."),
    "range of a superproperty": (":p rdfs:range :B . :q rdfs:subPropertyOf :p .", ":x :q :y . :y a :B .", ":x :q :y ."),
    "domain of an inverse": (":p rdfs:domain :A; owl:inverseOf :q .", ":y :q :x . :x a :A .", ":y :q :x ."),
    "narrower datatype": (":p rdfs:range xsd:decimal .", ':x :p 1, 1.5, "2"^^xsd:int .', ':x :p "1" .'),
    "integer in range": (":p rdfs:range xsd:positiveInteger .", ":x :p 1 .", ":x :p 0 ."),
    "integer of a wider type": (":p rdfs:range xsd:int .", ':x :p "5"^^xsd:long .', ':x :p "5000000000"^^xsd:long .'),
    "string that is a token": (":p rdfs:range xsd:token .", ':x :p "a" .', ':x :p " a" .'),
    "number, by value": (
        on_a(":p; owl:hasValue 5"),
        ':x a :A; :p "5"^^xsd:int . :y a :A; :p 5.0 .',
        ":x a :A; :p 5e0 .",
    ),
    "boolean, by value": (on_a(":p; owl:hasValue true"), ':x a :A; :p "1"^^xsd:boolean .', ":x a :A; :p false ."),
    "enumeration, by value": (":p rdfs:range [ owl:oneOf (1 2) ] .", ":x :p 2.0 .", ":x :p 2.5 ."),
    "object property": (":p a owl:ObjectProperty .", ":x :p :y .", ":x :p 1 ."),
    "datatype property": (":p a owl:DatatypeProperty .", ":x :p 1 .", ":x :p :y ."),
    "domainIncludes": (SCHEMA + ":p schema:domainIncludes :A, :B .", ":x a :B; :p 1 .", ":x a :C; :p 1 ."),
    "rangeIncludes": (SCHEMA + ":p schema:rangeIncludes schema:Text, :B .", ':x :p "a", [ a :B ] .', ":x :p 1 ."),
    "restriction, inherited": (
        on_a(":p; owl:cardinality 1") + ":S rdfs:subClassOf :A .",
        ":x a :S; :p 1 .",
        ":x a :S .",
    ),
    "minimum, through an inverse": (
        on_a(":p; owl:minCardinality 1") + ":q owl:inverseOf :p .",
        ":x a :A . :y :q :x .",
        ":x a :A .",
    ),
    "maximum, with a subproperty": (
        on_a(":p; owl:maxCardinality 1") + ":q rdfs:subPropertyOf :p .",
        ":x a :A; :q 1 .",
        ":x a :A; :p 1; :q 2 .",
    ),
    "qualified maximum": (
        on_a(":p; owl:maxQualifiedCardinality 1; owl:onClass :B"),
        ":x a :A; :p [ a :B ], [] .",
        ":x a :A; :p [ a :B ], [ a :B ] .",
    ),
    "qualified data range": (
        on_a(":p; owl:minQualifiedCardinality 1; owl:onDataRange xsd:boolean"),
        ":x a :A; :p true, 1 .",
        ":x a :A; :p 1 .",
    ),
    "several keys": (
        on_a(":p; owl:someValuesFrom :B; owl:maxCardinality 1"),
        ":x a :A; :p [ a :B ] .",
        ":x a :A; :p [ a :B ], [] .",
    ),
    "optional but typed": (
        on_a(":p; owl:someValuesFrom :B; owl:minCardinality 0"),
        ":x a :A . :y a :A; :p [ a :B ] .",
        ":x a :A; :p [] .",
    ),
    "nested": (
        on_a(":p; owl:someValuesFrom [ owl:onProperty :q; owl:hasValue 1 ]"),
        ":x a :A; :p [ :q 1 ] .",
        ":x a :A; :p [ :q 2 ] .",
    ),
    "all, nested": (
        on_a(":p; owl:allValuesFrom [ owl:onProperty :q; owl:hasValue 1 ]"),
        ":x a :A; :p [ :q 1 ] .",
        ":x a :A; :p [] .",
    ),
    "transitive": (
        on_a(":p; owl:hasValue :i") + ":p a owl:TransitiveProperty .",
        ":x a :A; :p [ :p :i ] .",
        ":x a :A; :p [] .",
    ),
    "nothing": (":A rdfs:subClassOf owl:Nothing .", ":x a :B .", ":x a :A ."),
    "self": (on_a(":p; owl:hasSelf true"), ":x a :A; :p :x, :y .", ":x a :A; :p :y ."),
    "literal enumeration": (':p rdfs:range [ owl:oneOf ("s" "m") ] .', ':x :p "m" .', ':x :p "l" .'),
    "pattern facet": (
        ':p rdfs:range [ owl:onDatatype xsd:string; owl:withRestrictions ([ xsd:pattern "a+" ]) ] .',
        ':x :p "aa" .',
        ':x :p "aab" .',
    ),
    "length facet": (
        ":p rdfs:range [ owl:onDatatype xsd:string; owl:withRestrictions ([ xsd:length 2 ]) ] .",
        ':x :p "ab" .',
        ':x :p "a" .',
    ),
    "digits facet": (
        ":p rdfs:range [ owl:onDatatype xsd:decimal; owl:withRestrictions ([ xsd:fractionDigits 2 ]) ] .",
        ":x :p 1.250 .",
        ":x :p 1.255 .",
    ),
    "named datatype": (
        ":p rdfs:range :D . :D a rdfs:Datatype; owl:equivalentClass [ owl:oneOf (1 2) ] .",
        ":x :p 1 .",
        ":x :p 3 .",
    ),
    "datatype complement": (":p rdfs:range [ owl:datatypeComplementOf xsd:boolean ] .", ":x :p 1 .", ":x :p true ."),
    "disjoint subclasses": (
        ":A owl:disjointWith :B . :S rdfs:subClassOf :A . :T rdfs:subClassOf :B .",
        ":x a :S .",
        ":x a :S, :T .",
    ),
    "all disjoint": ("[] a owl:AllDisjointClasses; owl:members (:A :B :C) .", ":x a :A . :y a :C .", ":x a :B, :C ."),
    "disjoint union, overlap": (":A owl:disjointUnionOf (:B :C) .", ":x a :B .", ":x a :B, :C ."),
    "disjoint union, gap": (":A owl:disjointUnionOf (:B :C) .", ":x a :A, :C .", ":x a :A ."),
    "disjoint with an expression": (
        ":A owl:disjointWith [ owl:onProperty :p; owl:hasValue 1 ] .",
        ":x a :A; :p 2 .",
        ":x a :A; :p 1 .",
    ),
    "general axiom": (
        "[ owl:onProperty :p; owl:hasValue 1 ] rdfs:subClassOf [ owl:onProperty :q; owl:cardinality 1 ] .",
        ":x a :A; :p 2 .",
        ":x a :A; :p 1 .",
    ),
    "compound key": (
        ":A owl:hasKey (:p :q) .",
        ":x a :A; :p 1; :q 1 . :y a :A; :p 1; :q 2 . :z :p 1; :q 1 .",
        ":x a :A; :p 1; :q 1 . :y a :A; :p 1; :q 1 .",
    ),
    "inverse functional": (":p a owl:InverseFunctionalProperty .", ":x :p :a, :b .", ":x :p :a . :y :p :a ."),
    "asymmetric": (":p a owl:AsymmetricProperty .", ":x :p :y . :y :p :z .", ":x :p :y . :y :p :x ."),
    "irreflexive subproperty": (
        ":p a owl:IrreflexiveProperty . :q rdfs:subPropertyOf :p .",
        ":x :q :y .",
        ":x :q :x .",
    ),
    "disjoint properties": (":p owl:propertyDisjointWith :q .", ":x :p :y; :q :z .", ":x :p :y; :q :y ."),
    "all disjoint properties": (
        "[] a owl:AllDisjointProperties; owl:members (:p :q :r) .",
        ":x :p 1; :r 2 .",
        ":x :q 1; :r 1 .",
    ),
}


@pytest.fixture
def derive(inline):
    def schema(axioms, reasoner="owl"):
        settings = load_settings(offline=True)
        return open_schema(load_inputs([inline(axioms)], [], settings), reasoner, settings)

    return schema


def turtle(schema):
    return serialise(schema.shapes, "turtle", schema.prefixes.namespaces)


@pytest.mark.parametrize("name", CASES)
def test_shapes_say_what_the_axiom_says(derive, plain_pyshacl, name):
    axioms, good, bad = CASES[name]
    shapes = turtle(derive(axioms))
    conforms, text = plain_pyshacl(good, shapes, meta_shacl=True)
    assert conforms, text
    assert not plain_pyshacl(bad, shapes)[0]


@pytest.mark.parametrize(("reasoner", "caught"), [("none", []), ("rdfs", [0]), ("owl", [0, 1])])
def test_each_reasoner_infers_more(derive, plain_pyshacl, reasoner, caught):
    shapes = turtle(derive(":p rdfs:domain :A; owl:inverseOf :r . :q rdfs:subPropertyOf :p .", reasoner))
    assert [n for n, data in enumerate((":x :q :y .", ":y :r :x .")) if not plain_pyshacl(data, shapes)[0]] == caught


def test_an_incomplete_or_circular_axiom_is_named_and_passed_over(derive):
    schema = derive(":A rdfs:subClassOf [ owl:someValuesFrom :B ], _:c . _:c owl:complementOf _:c .")
    assert [reason.split(": ")[-1][:20] for reason in schema.contract.ignored] == [
        "a restriction has no",
        "it contains itself, ",
    ]


def test_derived_shapes_are_cached_by_content(derive):
    first = turtle(derive(":p rdfs:domain :A ."))
    again, other = derive(":p rdfs:domain :A ."), derive(":p rdfs:domain :B .")
    assert turtle(again) == first != turtle(other)
    assert "contract" not in vars(again), "nothing was derived a second time"


def test_a_class_tree_beyond_the_limit_is_refused_by_name(inline):
    chain = "".join(f":C{n + 1} rdfs:subClassOf :C{n} ." for n in range(1001))
    settings = load_settings()
    with pytest.raises(InputError, match=":C1001 has 1,001 superclasses, and the limit is 1,000"):
        _ = open_schema(load_inputs([inline(chain)], [], settings), "owl", settings).shapes
