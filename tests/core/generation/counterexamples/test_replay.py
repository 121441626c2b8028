from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.generation.counterexamples.checks import Checker
from owlsmith.core.generation.counterexamples.constraints import ConstraintIndex
from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import RDF, RDFS
from owlsmith.core.shapes.validator import Validator

SHAPES = """@prefix : <urn:x:> . @prefix sh: <http://www.w3.org/ns/shacl#> .
:S sh:targetClass :C ; sh:closed true ; sh:xone ([ sh:class :D ] [ sh:path :q ; sh:minCount 1 ]) ;
    sh:property [ sh:path :p ; sh:node :S ; sh:maxCount 1 ; sh:disjoint :q ], [ sh:path (:p :q) ; sh:class :C, :D ] ;
    sh:sparql [ sh:select "SELECT $this WHERE { ?other <urn:x:q> $this }" ] ."""
NODES, CLASSES = st.sampled_from(["<urn:x:a>", "<urn:x:b>", "_:c"]), st.sampled_from(["<urn:x:C>", "<urn:x:D>"])
TRIPLES = st.one_of(
    st.tuples(NODES, st.sampled_from(["<urn:x:p>", "<urn:x:q>"]), NODES | st.just('"v"')),
    st.tuples(NODES, st.just(RDF.type), CLASSES),
    st.tuples(CLASSES, st.just(RDFS.subClassOf), CLASSES),
)


def test_replayed_checks_agree_with_fresh_ones():
    validator = Validator(parse(SHAPES, "shapes.ttl").graph)
    checker = Checker(ConstraintIndex(validator.shapes), Graph())

    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(st.lists(TRIPLES, max_size=8, unique=True))
    def agree(triples):
        for size in range(len(triples) + 1):
            data = tuple(triples[:size])
            replayed = {(c.shape, c.component, focus, value) for c, focus, value in checker.check(data).failures()}
            fresh = {(v.shape, v.component, v.focus, v.value) for v in validator.validate(Graph(data)).violations}
            assert replayed == fresh

    agree()
