import json

import pytest
from typer.testing import CliRunner

from owlsmith.app.cli import app

PUMP = ":S sh:targetClass :Pump ; sh:nodeKind sh:IRI ."


@pytest.fixture
def validate(inline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(data, *options, **inputs):
        for name, turtle in {"data": data, **inputs}.items():
            (tmp_path / f"{name}.ttl").write_text(inline(turtle)["content"])
        given = [word for name in inputs for word in (f"--{name}", f"{name}.ttl")]
        return CliRunner().invoke(app, ["validate", "data.ttl", "--offline", *given, *options], catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"shapes": PUMP + ":S sh:property [ sh:path :id ; sh:mincount 1 ] ."}, "sh:mincount"),
        ({"shapes": PUMP + ":S sh:property [ sh:path :id ; sh:minCount '1' ] ."}, "must be an integer"),
        ({"shapes": PUMP + "<urn:s> owl:imports <https://example.org/more> ."}, "example.org/more"),
        ({"ontology": PUMP + ":Pump a owl:Class . :A a owl:Class . :B a owl:Class ."}, "own SHACL shapes"),
        ({"ontology": ":Pump a owl:Class ; rdfs:subClassOf [ owl:onProperty :p ; owl:cardinality 'one' ] ."}, "axiom"),
    ],
)
def test_a_partial_check_says_so_first_and_fails_unless_it_is_allowed(validate, inputs, reason):
    refused, allowed = (validate(":x a :Pump .", *options, **inputs) for options in ((), ["--allow-unchecked"]))
    first = refused.output.splitlines()[0]
    assert first.startswith("Not fully checked") and reason in first and "Valid" not in refused.output
    assert (refused.exit_code, allowed.exit_code, allowed.stdout) == (1, 0, refused.stdout)
    as_json = json.loads(validate(":x a :Pump .", "--json", **inputs).stdout)
    assert not as_json["conforms"] and reason in as_json["unchecked"][0]


def test_allowing_a_partial_check_allows_no_violation(validate):
    result = validate("[] a :Pump .", "--allow-unchecked", shapes=PUMP + ":S sh:mincount 1 .")
    assert result.exit_code == 1 and "Not valid" in result.stdout


def test_a_query_that_runs_too_long_fails_with_its_shape_whatever_is_allowed(validate, monkeypatch):
    monkeypatch.setenv("OWLSMITH_SHAPES_TIMEOUT", "0.05")
    query = "SELECT $this { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l FILTER (false && ?l) }"
    data = "".join(f":n{n} a :Pump . " for n in range(100))
    result = validate(data, "--allow-unchecked", shapes=PUMP + f":S sh:sparql [ sh:select '{query}' ] .")
    assert result.exit_code == 1 and result.stdout.startswith("Not fully checked: a SPARQL query of :S ran too long")


def test_an_inconsistency_is_shown_with_its_axioms(validate):
    data, ontology = ":x a :Cat ; owl:sameAs :y . :y a :Dog .", ":Cat a owl:Class ; owl:disjointWith :Dog ."
    result = validate(data, ontology=ontology)
    assert result.exit_code == 1 and ":x owl:sameAs :y" in result.stdout and ":Cat disjointWith :Dog" in result.stdout
    assert validate(data, ontology=ontology, shapes=":S sh:targetClass :Cat .").exit_code == 1
    assert validate(data, "--reasoner", "rdfs", ontology=ontology).exit_code == 0


def test_an_import_of_the_data_has_to_be_among_the_inputs(validate):
    data, header = (
        ":x a :Pump . <urn:data> owl:imports <urn:pumps> .",
        "<urn:pumps> a owl:Ontology . :Pump a owl:Class .",
    )
    assert validate(data, shapes=PUMP).stdout.startswith("Not fully checked: the data imports urn:pumps")
    assert validate(data, shapes=PUMP, ontology=header).exit_code == 0


def test_derived_shapes_speak_of_the_ontology(validate):
    ontology = ":A a owl:Class ; owl:hasKey ( :p ) . :p rdfs:range xsd:integer ."
    said = validate(":x a :A ; :p 'a' . :y a :A ; :p 'a' .", ontology=ontology).stdout
    assert ":p must be a value of xsd:integer\n" in said and "must have a key that no other instance has" in said


def test_a_file_of_both_shapes_and_data_is_validated_whole(validate):
    both = ":x a :Pump . :S sh:targetClass :Pump ; sh:class :Machine . :T sh:targetNode :x ; sh:nodeKind sh:IRI ."
    result = validate(both, "--shapes", "data.ttl")
    assert result.exit_code == 1 and "must be a :Machine" in result.stdout


def restricted(restriction):
    return f":A rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p ; {restriction} ] ."


@pytest.mark.parametrize(
    ("axiom", "good", "bad"),
    [
        (restricted("owl:hasValue 5"), "'5'^^xsd:int", "5e0"),
        (restricted("owl:hasValue true"), "'1'^^xsd:boolean", "1"),
        (restricted("owl:hasValue 'a'"), "'a'^^xsd:token", "'a'@en"),
        (restricted("owl:hasValue 'PT1H'^^xsd:duration"), "'PT60M'^^xsd:duration", "'PT61M'^^xsd:duration"),
        (restricted("owl:minCardinality 2"), "5, 6", "5, 05"),
        (":p a owl:FunctionalProperty .", "5, '5'^^xsd:int, 5.0", "5, 6"),
        (":p rdfs:range [ a rdfs:Datatype ; owl:oneOf ( 1 2 ) ] .", "02", "3"),
        (":p rdfs:range xsd:int .", "'5'^^xsd:long, 6.0", "5.5"),
        (":p rdfs:range xsd:token .", "'a b'", "' a'"),
        (
            ":p rdfs:range [ owl:onDatatype xsd:string ; owl:withRestrictions ( [ xsd:pattern '$[0-9]+' ] ) ] .",
            "'$5'",
            "'5'",
        ),
    ],
)
def test_an_ontology_compares_literals_by_value(validate, axiom, good, bad):
    ontology = f":A a owl:Class . :p a owl:DatatypeProperty . {axiom}"
    accepted, refused = (validate(f":x a :A ; :p {values} .", ontology=ontology) for values in (good, bad))
    assert accepted.stdout.startswith("Valid"), accepted.output
    assert refused.exit_code == 1 and "Not valid" in refused.stdout
