"""Published shapes are the contract, but the data also keeps to what the ontology beside them says."""

from collections import Counter

import pytest
from recipe_inputs import PREFIXES, t

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDF
from owlsmith.graphs import generate

ONE = "sh:minCount 1; sh:maxCount 1"
ONTOLOGY = f"""{PREFIXES}
:Animal a owl:Class . :Dog a owl:Class; rdfs:subClassOf :Animal . :Person a owl:Class . :Visit a owl:Class .
:owner a owl:ObjectProperty, owl:FunctionalProperty; owl:inverseOf :owns . :owns a owl:ObjectProperty .
:breed a owl:DatatypeProperty ."""
SHAPES = f"""{PREFIXES}
[] sh:targetClass :Person .
[] sh:targetClass :Animal; sh:property [ sh:path :owner; sh:class :Person; {ONE} ],
  [ sh:path :mother; sh:class :Animal; sh:maxCount 1 ], [ sh:path :sex; sh:in ("male" "female"); {ONE} ],
  [ sh:path :birthDate; sh:datatype xsd:date; {ONE} ], [ sh:path :deathDate; sh:datatype xsd:date; sh:maxCount 1 ],
  [ sh:path :tattoo; sh:datatype xsd:string; sh:pattern "^Q[A-Z][0-9]{{2}}$"; {ONE} ] .
[] sh:targetClass :Visit; sh:property [ sh:path :patient; sh:class :Animal; {ONE} ],
  [ sh:path :visitDate; sh:datatype xsd:date; {ONE} ] ."""
GIVEN = f"""{PREFIXES}
:jo a :Person; :owns :rex . :sam a :Person; :owns :tom . :kim a :Person . :visit a :Visit; :patient :rex .
:rex a :Dog; :deathDate "2012-05-01"^^xsd:date . :tom a :Dog; :mother :tib; :birthDate "2015-04-01"^^xsd:date ."""
QUERY = "PREFIX : <https://example.org/t#> SELECT * { ?person :owns ?a, ?b FILTER(?a != ?b) ?a a :Dog . ?b a :Dog }"


def run(**options):
    files = {"ontologies": [{"name": "o.ttl", "content": ONTOLOGY}], "shapes": [{"name": "s.ttl", "content": SHAPES}]}
    result = generate.invoke(files | options)
    assert result["status"] == "accepted"
    return parse(result["data"], "data.ttl").graph, result["report"]


def said(data, node, name):
    return text(data.value(node, t(name)))


@pytest.mark.parametrize(
    "options",
    [{"from_data": [{"name": "mine.ttl", "content": GIVEN}]}, {"queries": [{"name": "two.rq", "content": QUERY}]}],
    ids=["given", "queries"],
)
def test_a_functional_property_agrees_with_its_inverse(options):
    data, _ = run(**options)
    owned = list(data.pairs(t("owns")))
    assert any(data.objects(animal, t("owner")) for _, animal in owned)
    assert all(set(data.objects(animal, t("owner"))) <= {person} for person, animal in owned)


def test_what_is_added_fits_the_given_lives():
    data, _ = run(from_data=[{"name": "mine.ttl", "content": GIVEN}])
    assert "1990" < said(data, t("rex"), "birthDate") < said(data, t("visit"), "visitDate") < "2012-05-01"
    assert "2008" < said(data, t("tib"), "birthDate") < "2014"
    assert said(data, t("tib"), "sex") == "female"


def test_a_subclass_of_a_target_is_covered_and_what_no_shape_has_is_named():
    data, report = run()
    assert data.subjects(RDF.type, t("Dog"))
    assert len(list(data.pairs(t("deathDate")))) == 1
    assert any(":breed" in note for note in report["notes"])


def test_copies_have_their_own_codes_and_the_share_that_the_recipe_gives():
    data, _ = run(recipe="format: 1\nclasses: {Dog: {count: 100, properties: {deathDate: {presence: 0.3}}}}")
    dogs = list(data.subjects(RDF.type, t("Dog")))
    assert max(Counter(said(data, dog, "tattoo") for dog in dogs).values()) <= 3
    assert abs(sum(bool(data.objects(dog, t("deathDate"))) for dog in dogs) - 30) <= 2
