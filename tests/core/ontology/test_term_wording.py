from owlsmith.core.ontology.term_wording import term_in_words
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes

TURTLE = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:x :is [ owl:onProperty :p ; owl:hasValue :v ], ( :A [ owl:complementOf :B ] ), [ owl:oneOf ( :a :b ) ],
    [ a owl:AllDisjointClasses ; owl:members ( :A :B ) ], :named .
"""


def test_expressions_and_lists_are_spelt_out():
    document = parse(TURTLE, "terms.ttl")
    graph, prefixes = document.graph, Prefixes(document.prefixes)
    said = {term_in_words(graph, prefixes, term) for _, term in graph.pairs("<http://example.org/is>")}
    assert said == {"(:p value :v)", "(:A, (not :B))", "{:a, :b}", "[the group (:A, :B)]", ":named"}
