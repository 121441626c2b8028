import re

import pytest
from rdflib import Namespace

from owlsmith.core.errors import InputError

NS = Namespace("http://example.org/ns#")
CLASSES = ":A a owl:Class . :B a owl:Class . :C a owl:Class .\n"


def restricted(body, cls="A"):
    return f":{cls} rdfs:subClassOf [ a owl:Restriction; owl:onProperty {body} ] .\n"


def test_an_unsatisfiable_class_is_named_with_its_axioms(made):
    data = made(
        ontology=CLASSES + ":A owl:disjointWith :B . :p rdfs:domain :B ." + restricted(":p; owl:someValuesFrom :C")
    )
    assert set(data.left_out[":A"]["axioms"]) == {":A DisjointWith :B", ":p Domain :B", ":A SubClassOf :p some :C"}
    assert data.of("B")


def test_some_beside_min_zero_is_optional_but_typed(made):
    ontology = CLASSES + restricted(":p; owl:someValuesFrom :B; owl:minCardinality 0; owl:maxCardinality 1")
    assert not made(ontology=ontology, richness="minimal").used("p")
    rich = made(ontology=ontology, richness="rich")
    assert rich.used("p")
    assert set(rich.used("p")) <= set(rich.of("B"))


def test_a_node_that_falls_under_a_definition_meets_that_class_too(made):
    ontology = """:Wine a owl:Class . :Red a owl:Class; rdfs:subClassOf :Wine,
            [ owl:onProperty :region; owl:hasValue :Medoc ] .
        :region a owl:ObjectProperty, owl:TransitiveProperty .
        :Medoc a :Region; :region :Bordeaux . :Bordeaux a :Region .
        :Claret owl:equivalentClass [ owl:intersectionOf ( :Wine [ owl:onProperty :region; owl:hasValue :Bordeaux ] ) ];
            rdfs:subClassOf [ owl:onProperty :dry; owl:hasValue true ] ."""
    data = made(ontology=ontology, richness="minimal")
    assert data.of("Red")
    assert all(data.values(wine, "dry") for wine in data.of("Red"))


def test_an_irreflexive_asymmetric_requirement_gets_a_long_enough_cycle(made):
    ontology = ":A a owl:Class . :p a owl:AsymmetricProperty ." + restricted(":p; owl:someValuesFrom :A")
    data = made(ontology=ontology, richness="minimal")
    links = set(data.graph.subject_objects(NS.p))
    assert {s for s, _ in links} == set(data.of("A"))
    assert not any((o, s) in links for s, o in links)


def test_limits_count_subproperties_and_inverses(made):
    ontology = CLASSES + ":narrow rdfs:subPropertyOf :p . :back owl:inverseOf :p; rdfs:domain :B; rdfs:range :A ."
    ontology += ":p a owl:FunctionalProperty; rdfs:domain :A; rdfs:range :B . :narrow a owl:ObjectProperty ."
    data = made(ontology=ontology, richness="rich")
    assert data.used("narrow") and data.used("back")
    for a in data.of("A"):
        assert len({*data.values(a, "p"), *data.values(a, "narrow"), *data.graph.subjects(NS.back, a)}) <= 1


def test_keys_are_unique_even_in_a_small_space(made):
    ontology = """:A a owl:Class; owl:hasKey ( :n ) . :n rdfs:range [ owl:onDatatype xsd:integer;
        owl:withRestrictions ( [ xsd:minInclusive 1 ] [ xsd:maxInclusive 8 ] ) ] ."""
    data = made(ontology=ontology + restricted(":n; owl:cardinality 1"), counts={"A": 8})
    assert sorted(map(int, data.used("n"))) == list(range(1, 9))


def test_an_enumerated_class_gets_no_new_members(made):
    ontology = CLASSES + ":B owl:oneOf ( :x :y ) . :x a :B . :y a :B ." + restricted(":p; owl:someValuesFrom :B")
    data = made(ontology=ontology)
    assert set(data.used("p")) <= {NS.x, NS.y}
    assert not data.of("B")
    assert not data.left_out


def test_deprecated_terms_are_not_used(made):
    data = made(ontology=CLASSES + ":B owl:deprecated true . :p rdfs:domain :A; owl:deprecated true .", richness="rich")
    assert not data.of("B") + data.used("p")


def test_hydra_templates_name_the_nodes(made):
    ontology = """@prefix hydra: <http://www.w3.org/ns/hydra/core#> .
        :A a owl:Class; hydra:search [ hydra:template "https://id.example.com/a/{year}/{uuid}";
            hydra:mapping [ hydra:variable "year"; hydra:property :year ] ] .
        :year rdfs:domain :A; rdfs:range xsd:gYear . :B a owl:Class ."""
    data = made(ontology=ontology + restricted(":p; owl:someValuesFrom :A", "B"), richness="minimal")
    assert data.used("p") == data.of("A")
    for node in data.of("A"):
        assert re.fullmatch(rf"https://id\.example\.com/a/{data.values(node, 'year')[0]}/[0-9a-f-]{{36}}", node)


def test_richness_adds_links_and_then_every_property(made):
    ontology = CLASSES + ":p rdfs:domain :A; rdfs:range :B . :q rdfs:domain :C; rdfs:range :B ."
    ontology += "".join(f":d{n} rdfs:domain :A; rdfs:range xsd:integer; skos:example {n} ." for n in range(40))
    minimal, balanced, rich = (made(ontology=ontology, richness=r).report for r in ("minimal", "balanced", "rich"))
    assert (minimal["properties"]["covered"], minimal["components"]) == (0, 3)
    assert 2 < balanced["properties"]["covered"] < 42
    assert balanced["largest_component"] >= 3
    assert rich["properties"]["covered"] == 42


def test_counts_are_exact_and_include_subclasses(made):
    ontology = CLASSES + ":B rdfs:subClassOf :A . :C rdfs:subClassOf :A . :D a owl:Class . :E a owl:Class ."
    data = made(ontology=ontology + restricted(":p; owl:someValuesFrom :A", "D"), counts={":A": 7, "d": 30, "E": 0})
    assert len(data.of("B") + data.of("C")) == 7
    assert len(data.of("D")) == 30
    assert not data.of("E")
    assert not data.left_out


def test_an_unknown_count_suggests_a_class(made):
    with pytest.raises(InputError, match="Did you mean :Person"):
        made(ontology=":Person a owl:Class .", counts={"Persn": 1})


def test_the_report_says_where_the_ontology_is_underspecified(made):
    ontology = ':A a owl:Class; rdfs:label "A" . :B a owl:Class . :p rdfs:domain :A; rdfs:range :B; rdfs:label "p" .'
    gaps = made(ontology=ontology + ':q rdfs:domain :A; rdfs:label "q"@pt .').report["underspecified"]
    assert gaps == {"no_range": [":q"], "no_label": [":B"], "nothing_links_to": [":A"]}


def test_an_end_follows_its_start(made):
    ontology = ":Event a owl:Class ." + "".join(
        f":{p} rdfs:domain :Event; rdfs:range xsd:dateTime ." for p in ("endTime", "startTime")
    )
    data = made(ontology=ontology, counts={"Event": 25})
    assert all(data.values(e, "startTime")[0].value < data.values(e, "endTime")[0].value for e in data.of("Event"))


def test_a_file_that_is_mostly_shapes_is_the_contract_without_being_told(made):
    data = made(ontology=":A a owl:Class, sh:NodeShape; sh:property [ sh:path :p; sh:hasValue 1 ] .")
    assert data.report["contract"] == "published shapes"
    assert data.used("p")


def test_what_the_input_says_of_its_individuals_limits_their_reuse(made):
    ontology = CLASSES + ":p a owl:InverseFunctionalProperty; rdfs:range :B . :x a :B . :y a :B . :c a :C; :p :x, :y ."
    data = made(ontology=ontology + restricted(":p; owl:someValuesFrom :B"))
    assert data.used("p")
    assert {NS.x, NS.y}.isdisjoint(data.used("p"))


def test_an_individual_is_chosen_for_what_the_input_says_of_it(made):
    ontology = (
        CLASSES
        + ":B owl:oneOf (:x :y :z) . :x a :B; :in :it . :y a :B; :in :fr . :z a :B; :in :it . :p rdfs:range :B ."
    )
    data = made(ontology=ontology + restricted(":p; owl:someValuesFrom [ owl:onProperty :in; owl:hasValue :fr ]"))
    assert set(data.used("p")) == {NS.y}


def test_a_key_is_not_dodged_by_another_datatype_or_taken_from_an_individual(made):
    ontology = """:A a owl:Class; owl:hasKey ( :n ) . :i a :A; :n 1 . :n rdfs:range [ owl:onDatatype xsd:integer;
        owl:withRestrictions ( [ xsd:minInclusive 1 ] [ xsd:maxInclusive 3 ] ) ] ."""
    assert sorted(map(int, made(ontology=ontology + restricted(":n; owl:cardinality 1")).used("n"))) == [2, 3]


def test_a_class_that_a_count_squeezes_out_is_not_blamed_on_the_ontology(made):
    ontology = CLASSES + restricted(":p; owl:minQualifiedCardinality 3; owl:onClass :B")
    assert made(ontology=ontology, counts={"B": 2}).left_out[":A"]["reason"].startswith("does not fit the counts")


@pytest.mark.parametrize(
    ("counts", "message"), [({"A": 1, "B": 2}, "every :B is a :A"), ({"C": 1}, "lists all the members")]
)
def test_impossible_counts_are_refused(made, counts, message):
    with pytest.raises(InputError, match=message):
        made(ontology=CLASSES + ":B rdfs:subClassOf :A . :C owl:oneOf (:x) .", counts=counts)


def test_a_namespace_with_no_prefix_gets_one_and_other_scripts_stay_readable(made):
    text = made(ontology="<http://purl.example.net/vocab/books/1.0#Автор> a owl:Class .").text
    assert "ex:автор-1 a books:Автор" in text
