import random

import pyshacl
import pytest
import rdflib

from owlsmith.core.graph.induction import induce, shacl
from owlsmith.core.graph.inventory import review
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.terms import local_name, text
from owlsmith.core.store import Fact, Refused

VALUES = [":i0", ":i1", ":elsewhere", "[]", "1", "2", "1.5", "'a'", "'b'@en", "'01'^^xsd:int", "'x'^^xsd:int"]
VALUES += ["'12000-01-01'^^xsd:date", "'2020-01-01'^^xsd:date", "'x'^^:own"]


def test_a_shape_says_what_all_instances_share(stored):
    store = stored(""":Dog rdfs:subClassOf :Animal . :rex a :Dog .
        :a a :Person ; :name "A" ; :pet :rex ; :tag 1, "x" . :b a :Person ; :name "B" .""")
    (shape,) = induce(store.closure)
    said = {
        local_name(path): {local_name(key): text(value).rpartition("#")[2] for key, value in constraints.items()}
        for path, constraints in shape.properties.items()
    }
    assert said == {
        "name": {"minCount": "1", "maxCount": "1", "nodeKind": "Literal", "datatype": "string"},
        "pet": {"maxCount": "1", "nodeKind": "IRI", "class": "http://e/Dog"},
        "tag": {"nodeKind": "Literal"},
    }
    assert induce(store.closure, min_instances=3) == []
    second_name = [Fact("<http://e/b>", "<http://e/name>", '"Bee"', source="<urn:test>")]
    assert store.validate(second_name) == []
    store.adopt(shacl([shape]))
    with pytest.raises(Refused):
        store.add(second_name)


@pytest.mark.parametrize("seed", range(12))
def test_any_data_passes_its_own_shapes_which_are_well_formed(stored, seed):
    choose = random.Random(seed).choice
    classes = [":A", ":B", "<http://other/A>"]
    lines = (f":i{n} a {choose(classes)} ; :p{choose('0123')} {choose(VALUES)} ." for n in [*range(5)] * 2)
    store = stored(":B rdfs:subClassOf :A . " + " ".join(lines))
    shapes = induce(store.closure)
    adoption = store.adopt(shacl(shapes))
    assert (len(adoption.accepted), adoption.rejected, adoption.left_out) == (len(shapes), {}, [])
    written = rdflib.Graph().parse(data=to_lines(shacl(shapes)), format="nt")
    assert pyshacl.validate(rdflib.Graph(), shacl_graph=written, meta_shacl=True)[0]


def test_a_review_finds_each_kind_of_gap(stored):
    found = review(
        stored("""
        :Animal a owl:Class ; rdfs:label "Animal" . :Dog rdfs:subClassOf :Animal . :Fish a owl:Class .
        :owns rdfs:domain :Animal ; rdfs:label "owns" . :ownedBy owl:inverseOf :owns ; rdfs:label "owned by" .
        :note a owl:AnnotationProperty ; rdfs:label "note" .
        :rex a :Dog, :Hero ; :owns :bone ; :weighs 3 ; skos:altLabel "Rexy" .""")
    )

    def names(terms):
        return [*map(local_name, terms)]

    assert (found.asserted, found.closure) == (15, 17)
    assert [(local_name(c.iri), c.uses, c.axioms) for c in found.classes] == [
        ("Animal", 1, 1),
        ("Dog", 1, 1),
        ("Hero", 1, 0),
        ("Fish", 0, 1),
    ]
    assert (names(found.undeclared), names(found.unused)) == (["Hero", "weighs"], ["Fish", "note"])
    assert names(found.unlabeled) == ["Dog", "Fish"]
    assert (names(found.missing_domain), names(found.missing_range)) == (["ownedBy"], ["owns"])
