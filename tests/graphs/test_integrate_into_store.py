from owlsmith.adapters.store_file import open_store
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.graph.sparql import select
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.graphs import integrate

TERMS = """@prefix v: <urn:{}:> . v:Boat a owl:Class ; rdfs:label "boat" .
v:Harbour a owl:Class ; rdfs:label "harbour" .
v:motto a owl:DatatypeProperty ; rdfs:label "motto" ."""
DATA = """<urn:dinghy> a <urn:a:Boat> ; <urn:a:motto> "Onward" . <urn:dover> a <urn:a:Harbour>, <urn:Town> .
<urn:Town> <http://www.w3.org/2002/07/owl#disjointWith> <urn:b:Harbour> ."""


def test_matches_translate_the_stores_data_and_one_that_contradicts_it_waits_for_review(inline, tmp_path):
    with open_store(tmp_path / "s.db", create=True) as store:
        store.add_dataset(parse_quads(DATA, "data.ttl"), "<urn:data>")
        request = {side: inline(TERMS.format(name), f"{name}.ttl") for side, name in (("source", "a"), ("target", "b"))}
        outcome = integrate.invoke(request, context={"store": tmp_path / "s.db"})["report"]["store"]

        (row,) = select(store, "SELECT ?motto { ?boat a <urn:b:Boat> ; <urn:b:motto> ?motto }")
        (item,), (warning,) = ReviewQueue(store).items(), outcome["warnings"]
        assert (row["motto"], outcome["refused"], store.validate()) == ('"Onward"', [], [])
        assert "refused 'harbour' equivalent 'harbour'" in warning and "disjoint classes" in item.summary
