"""An ontology compares literals by value, whichever datatype they are written in."""

import pytest
import rdflib

from owlsmith.adapters.loading.schemas import load_inputs, open_schema
from owlsmith.core.rdf.write import serialise
from owlsmith.state.settings import Settings


def restricted(*bodies):
    return ":A a owl:Class . :p a owl:DatatypeProperty .\n" + "".join(
        f":A rdfs:subClassOf [ a owl:Restriction; owl:onProperty :p; {body} ] .\n" for body in bodies
    )


def one_of(values):
    return f"[ a rdfs:Datatype; owl:oneOf ( {values} ) ]"


def written(data):
    assert not data.left_out
    assert data.of("A")
    return [[(str(value), value.datatype) for value in data.values(node, "p")] for node in data.of("A")]


FIXED = [
    ("4", "int", "4"),
    ("5.0", "unsignedByte", "5"),
    ('"7"^^xsd:int', "positiveInteger", "7"),
    ('"EUR"', "token", "EUR"),
    ('"EUR"^^xsd:NCName', "language", "EUR"),
    ('"2020-01-01T00:00:00+01:00"^^xsd:dateTime', "dateTimeStamp", "2020-01-01T00:00:00+01:00"),
    ('"P1D"^^xsd:duration', "dayTimeDuration", "P1D"),
]


@pytest.mark.parametrize(("value", "datatype", "text"), FIXED)
@pytest.mark.parametrize("listed", [False, True])
def test_a_fixed_value_is_written_in_the_datatype_of_the_range(
    made, plain_pyshacl, inline, value, datatype, text, listed
):
    body = f"owl:someValuesFrom {one_of(value)}" if listed else f"owl:hasValue {value}"
    ontology = restricted(body) + f":p rdfs:range xsd:{datatype} ."
    data = made(ontology=ontology, richness="minimal")
    assert written(data) == [[(text, rdflib.XSD[datatype])]]
    settings = Settings()
    derived = open_schema(load_inputs([inline(ontology)], [], settings=settings), "owl", settings).shapes
    conforms, report = plain_pyshacl(data.text, serialise(derived, "turtle", {}))
    assert conforms, report


@pytest.mark.parametrize(
    "axioms",
    [
        restricted("owl:hasValue 5", 'owl:hasValue "5"^^xsd:int') + ":p a owl:FunctionalProperty .",
        restricted("owl:hasValue 5", "owl:hasValue 5.0") + ":p a owl:FunctionalProperty; rdfs:range xsd:int .",
        restricted("owl:hasValue 5", "owl:hasValue 05", "owl:maxCardinality 1"),
        restricted("owl:hasValue 5", "owl:allValuesFrom xsd:short"),
        restricted("owl:hasValue 5")
        + ':A rdfs:subClassOf [ owl:onProperty :q; owl:hasValue "5"^^xsd:int ] .'
        + ":p rdfs:subPropertyOf :f . :q rdfs:subPropertyOf :f . :f a owl:FunctionalProperty .",
        restricted("owl:hasValue 5", "owl:allValuesFrom " + one_of('"5"^^xsd:long "6"^^xsd:long')),
        restricted("owl:hasValue 5") + ":p rdfs:subPropertyOf :q . :q a owl:DatatypeProperty; rdfs:range xsd:int .",
        restricted("owl:hasValue 5")
        + ":p rdfs:range [ owl:onDatatype xsd:int; owl:withRestrictions ( [ xsd:minInclusive 1 ] ) ] .",
    ],
)
def test_one_value_in_several_spellings_is_written_once(made, axioms):
    for values in written(made(ontology=axioms)):
        assert [float(text) for text, _ in values] == [5]


def test_a_text_is_one_value_as_a_string_and_as_a_token(made):
    axioms = restricted("owl:someValuesFrom xsd:token", 'owl:hasValue "a"^^xsd:token', 'owl:hasValue "a"')
    for values in written(made(ontology=axioms + ":p a owl:FunctionalProperty .")):
        assert values == [("a", rdflib.XSD.token)]


def test_a_minimum_counts_values_and_not_spellings(made):
    axioms = restricted("owl:minCardinality 2", "owl:hasValue 1") + f":p rdfs:range {one_of('1.0 01 2')} ."
    for values in written(made(ontology=axioms)):
        assert sorted(float(text) for text, _ in values) == [1, 2]


def test_a_free_value_lies_in_two_datatypes_at_once(made):
    axioms = restricted("owl:someValuesFrom xsd:negativeInteger") + ":p rdfs:range xsd:int ."
    for values in written(made(ontology=axioms)):
        assert all(int(text) < 0 and datatype == rdflib.XSD.int for text, datatype in values)


@pytest.mark.parametrize(
    "axioms",
    [
        restricted("owl:hasValue 300") + ":p rdfs:range xsd:byte .",
        restricted("owl:hasValue 4.5") + ":p rdfs:range xsd:int .",
        restricted("owl:hasValue 4") + ":p rdfs:range xsd:double .",
        restricted('owl:hasValue " a"') + ":p rdfs:range xsd:token .",
        restricted("owl:minCardinality 2") + f":p rdfs:range {one_of('1 1.0')} .",
        restricted("owl:hasValue 4") + ":p rdfs:range [ owl:datatypeComplementOf xsd:int ] .",
        restricted("owl:hasValue 4")
        + ':A rdfs:subClassOf [ owl:onProperty :q; owl:hasValue "4"^^xsd:int ] . :p owl:propertyDisjointWith :q .',
    ],
)
def test_a_class_whose_value_cannot_be_had_is_left_out(made, axioms):
    data = made(ontology=axioms + ":B a owl:Class .")
    assert not data.of("A")
    assert ":A" in data.left_out


def test_a_definition_applies_to_a_value_in_another_datatype(made):
    definition = """:B owl:equivalentClass [ owl:intersectionOf ( :C [ owl:onProperty :p; owl:hasValue 4 ] ) ];
        rdfs:subClassOf [ owl:onProperty :q; owl:hasValue true ] . :A rdfs:subClassOf :C ."""
    data = made(ontology=restricted('owl:hasValue "4"^^xsd:int') + definition, richness="minimal")
    assert data.of("A")
    assert all(data.values(node, "q") for node in data.of("A"))


def test_shacl_still_compares_terms(made):
    shapes = """:S sh:targetClass :A; sh:property [ sh:path :p; sh:hasValue 4 ], [ sh:path :p; sh:hasValue 4.0 ] ."""
    assert all(len(values) == 2 for values in written(made(shapes)))
