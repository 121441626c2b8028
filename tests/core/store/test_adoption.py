import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.store import Refused

DATA = ":ada a :Person ; :name 'Ada' ; :knows :bo . :bo :name 'Bo' ; :age 3 ."
NAMED = ":Named sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ; sh:in ( 'Ada' 'Bo' ) ] ."
AGED = ":Aged sh:targetClass :Person ; sh:property [ sh:path :age ; sh:minCount 1 ] ."


def names(ttl, shapes):
    return [ttl.prefixes.shorten(shape) for shape in shapes]


def test_each_shape_that_the_closure_meets_is_enforced_and_no_other(ttl):
    store = ttl.store(DATA)
    adoption = store.adopt(ttl.graph(NAMED + AGED))
    assert names(ttl, adoption.accepted) == [":Named"]
    assert adoption.rejected == {"<http://example.org/Aged>": [":ada: :age needs at least 1 value and has 0 (:Aged)."]}
    assert store.add(ttl.facts(":cy a :Person ; :name 'Bo' .")).committed == 2
    with pytest.raises(Refused, match=":Named"):
        store.add(ttl.facts(":di a :Person ."))


def test_inferred_facts_count(ttl):
    store = ttl.store(f"{DATA} :ada :age 1 . :knows rdfs:range :Person . :bo :knows :cy .")
    assert list(store.adopt(ttl.graph(AGED)).rejected.values()) == [
        [":cy: :age needs at least 1 value and has 0 (:Aged)."]
    ]
    assert not len(store.shapes)


def test_a_rejected_shape_still_serves_one_that_refers_to_it(ttl):
    store = ttl.store(DATA)
    shapes = """:Person a rdfs:Class, sh:NodeShape ; sh:property [ sh:path :age ; sh:minCount 1 ] .
    [] sh:targetSubjectsOf :knows ; sh:property [ sh:path :knows ; sh:node :Person ] ."""
    adoption = store.adopt(ttl.graph(shapes))
    assert (adoption.accepted, names(ttl, adoption.rejected)) == (["a shape for :knows"], [":Person"])
    assert store.validate(ttl.facts(":cy a :Person .")) == store.validate() == []
    assert store.validate(ttl.facts(":ada :knows :cy ."))


def test_offering_a_shape_again_changes_nothing_and_files_do_not_share_blank_nodes(ttl):
    store = ttl.store(f"{DATA} :ada :age 1 .", NAMED)
    revision = store.revision
    assert names(ttl, store.adopt(ttl.graph(NAMED)).accepted) == [":Named"]
    assert store.revision == revision
    assert names(ttl, store.adopt(ttl.graph(AGED + NAMED)).accepted) == [":Aged", ":Named"]
    assert len(store.shapes) == len(ttl.graph(AGED + NAMED))
    assert len(store.validate(ttl.facts(":cy a :Person ."))) == 2


def test_an_offer_can_neither_loosen_nor_break_an_adopted_shape(ttl):
    store = ttl.store(DATA, ":S sh:targetClass :Person ; sh:property :Name . :Name sh:path :name ; sh:maxCount 1 .")
    adopted = list(store.shapes)
    for offer, reason in [
        (":Name sh:path :name ; a sh:PropertyShape ; sh:maxCount 2 .", "To change a shape, first withdraw it"),
        (":Name sh:path :name ; a sh:PropertyShape ; sh:minLength 9 .", ":ada: :name"),
        (":S sh:deactivated true .", "To change a shape, first withdraw it"),
        (":Name sh:path :name ; sh:severity sh:Warning .", "sh:severity would loosen the adopted :Name"),
    ]:
        adoption = store.adopt(ttl.graph(offer))
        assert reason in " ".join(problem for found in adoption.rejected.values() for problem in found), offer
        assert list(store.shapes) == adopted


def test_a_later_offer_can_use_an_adopted_shape(ttl):
    store = ttl.store(DATA, ":Name a sh:PropertyShape ; sh:path :name ; sh:minCount 1 .")
    assert store.adopt(ttl.graph(":S sh:targetClass :Person ; sh:property :Name .")).left_out == []
    assert store.validate(ttl.facts(":cy a :Person ."))


def test_what_is_ill_formed_is_named(ttl):
    shapes = ":S sh:targetClass :Person ; sh:minLength 'x' ; sh:nodeKind sh:IRI ."
    adoption = ttl.store(DATA).adopt(ttl.graph(shapes))
    assert ttl.store(DATA, shapes).left_out == adoption.left_out
    assert names(ttl, adoption.accepted) == [":S"]
    assert adoption.left_out[0].startswith(":S: sh:minLength must be")


def test_a_query_keeps_the_prefixes_of_its_own_file(ttl):
    store = ttl.store(DATA)
    text = (
        '@prefix : <urn:other:> . :S sh:targetSubjectsOf :p ; sh:sparql [ sh:select "SELECT $this { $this :p 0 }" ] .'
    )
    document = parse(ttl.head + text, "shapes.ttl")
    assert store.adopt(document.graph, document.prefixes).accepted == ["<urn:other:S>"]
    assert store.validate(ttl.facts(":x <urn:other:p> 0 ."))
