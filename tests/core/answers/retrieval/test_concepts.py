import numpy as np
import pytest

from owlsmith.adapters.loader import load
from owlsmith.core.answers.retrieval.concept_graph import ConceptGraph, Hyperedge
from owlsmith.core.answers.retrieval.duplicate_terms import merged_concepts
from owlsmith.core.answers.retrieval.searchable_terms import SearchableTerms
from owlsmith.core.answers.retrieval.vectors import fused, graph_embeddings
from owlsmith.core.rdf.terms import local_name
from owlsmith.state.settings import Settings

SOME = "[ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :F ]"


@pytest.fixture
def searchable(inline):
    return lambda turtle: SearchableTerms(load([inline(turtle)], Settings()).merged())


@pytest.mark.parametrize(
    ("turtle", "groups"),
    [
        (":A owl:equivalentClass :B . :C owl:equivalentClass :B . :x a :C .", ["C A B"]),
        (":a owl:equivalentProperty :b .", ["a b"]),
        (":A rdfs:subClassOf :B . :B rdfs:subClassOf :A .", ["A B"]),
        (
            f":A owl:equivalentClass [ owl:intersectionOf (:P {SOME}) ] ."
            f":B owl:equivalentClass [ owl:intersectionOf ({SOME} :P) ] .",
            ["A B"],
        ),
        (f':A rdfs:label "Car" ; rdfs:subClassOf {SOME} . :B rdfs:label "cars" ; rdfs:subClassOf {SOME} .', ["A B"]),
        (":A rdfs:subClassOf :P . :B rdfs:subClassOf :P .", []),
        (f":Left rdfs:subClassOf :P, {SOME} . :Right rdfs:subClassOf :P, {SOME} .", []),
        (':A rdfs:label "bank" ; rdfs:subClassOf :Firm . :B rdfs:label "bank" ; rdfs:subClassOf :Shore .', []),
        (':A rdfs:label "x" ; rdfs:subClassOf :P ; owl:disjointWith :B . :B rdfs:label "x" ; rdfs:subClassOf :P .', []),
        (
            ":A owl:equivalentClass [ owl:unionOf (:P :Q) ] . :B owl:equivalentClass [ owl:intersectionOf (:P :Q) ] .",
            [],
        ),
    ],
)
def test_refinement_merges_what_is_the_same_and_no_siblings(searchable, turtle, groups):
    merged = merged_concepts(searchable(turtle))
    assert [" ".join(map(local_name, (first, *others))) for first, others in merged.items()] == groups


def test_a_restriction_is_one_edge_over_its_class_property_and_fillers(searchable):
    turtle = ":B a owl:Class . :C a owl:Class ."
    turtle += ":A rdfs:subClassOf [ owl:onProperty :p ; owl:allValuesFrom [ owl:unionOf (:B :C) ] ] ."
    [edge] = ConceptGraph(searchable(turtle)).edges
    assert (edge.relation, *map(local_name, edge.members)) == ("restriction", "A", "p", "B", "C")


def test_data_and_shapes_relate_terms_that_no_axiom_does(searchable):
    turtle = ":x a :A ; :p :y . :y a :B . :S sh:targetClass :B ; sh:property [ sh:path :q ; sh:class :C ] ."
    edges = {" ".join((e.relation, *map(local_name, e.members))) for e in ConceptGraph(searchable(turtle)).edges}
    assert edges == {"subject p A", "object p B", "restriction B q C"}


def test_a_graph_embedding_is_made_of_the_neighbours():
    texts = np.eye(4, dtype=np.float32)
    around = graph_embeddings(list("abcd"), texts, [Hyperedge("restriction", ("a", "b", "c"))])
    assert around[0] == pytest.approx([0, 0.7071, 0.7071, 0], abs=1e-4)
    both = fused(texts, around)
    assert both[0, 0] > both[0, 1] > 0
    assert both[3] == pytest.approx(texts[3])


def test_translations_do_not_name_the_terms_of_an_english_ontology(searchable):
    named = ':HotDog a owl:Class ; rdfs:label "Cachorro"@pt ; rdfs:comment "..."@'
    term = "<http://example.org/ns#HotDog>"
    assert searchable(named + "en .").label(term) == "hot dog"
    assert searchable(named + "pt .").label(term) == "Cachorro"
