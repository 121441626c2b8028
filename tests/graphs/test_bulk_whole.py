"""A bulk run that is accepted conforms as a whole, whatever its shapes read."""

from io import BytesIO
from pathlib import Path

import pytest

from owlsmith.core.generation.bulk import generator
from owlsmith.core.rdf.graph import Graph, from_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.shapes.validator import Validator
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate.bulk import Outlet

NS = "http://example.org/ns#"
TRIPLES = 10_500
ORDERS = """:OrderShape sh:targetClass :Order; sh:property
    [ sh:path :amount; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:integer;
      sh:minInclusive 5; sh:maxInclusive 5 ] ."""
NOTES = ":NoteShape sh:targetClass :Note ."
TOTAL = f""":Budget sh:targetNode :budget; sh:sparql [ sh:select
    "SELECT $this {{ ?o <{NS}amount> ?a }} GROUP BY $this HAVING (SUM(?a) > %d)" ] ."""
# Each holds in a chunk of its own, and fails on five chunks.
ACROSS = {
    "a sum": TOTAL % 6000,
    "a class's instances": """:Few sh:targetNode :Order;
        sh:property [ sh:path [ sh:inversePath rdf:type ]; sh:maxCount 1200 ] .""",
    "a shared value": """:Five sh:targetObjectsOf :amount;
        sh:property [ sh:path [ sh:inversePath :amount ];
            sh:qualifiedValueShape [ sh:class :Order ]; sh:qualifiedMaxCount 1200 ] .""",
    "a SPARQL target": f""":Crowded sh:class :Nothing; sh:target [ a sh:SPARQLTarget; sh:select
        "SELECT ?this {{ ?o <{NS}amount> ?this }} GROUP BY ?this HAVING (COUNT(?o) > 1200)" ] .""",
    "a rule": """:OrderShape sh:rule [ a sh:TripleRule; sh:subject :ledger; sh:predicate :lists; sh:object sh:this ] .
        :Ledger sh:targetNode :ledger; sh:property [ sh:path :lists; sh:maxCount 1200 ] .""",
}


@pytest.fixture
def bulk(inline):
    def run(shapes, graph=generate, **request):
        result = graph.invoke({"shapes": [inline(shapes)], "triples": TRIPLES, "format": "nt", **request})
        return Path(result["data"]).read_text() if result["data"] else "", result["report"]

    return run


@pytest.mark.parametrize("shape", ACROSS.values(), ids=ACROSS)
def test_what_would_fail_across_chunks_is_kept_to_a_few_nodes(bulk, inline, shape):
    shapes = ORDERS + NOTES + shape
    lines, report = bulk(shapes)
    assert report["triples"] == pytest.approx(TRIPLES, rel=0.02), report["reason"]
    assert 100 < report["instances"][":Order"] <= 1200
    assert Validator(parse(inline(shapes)["content"], "shapes.ttl").graph).screen(Graph(from_lines(lines))).conforms


def test_a_limit_that_the_whole_meets_changes_nothing(bulk):
    lines, report = bulk(ORDERS + TOTAL % 10**6)
    assert (report["checked_as_whole"], report["notes"]) == ([":Budget"], [])
    assert lines.count("#amount>") > 3000


@pytest.mark.parametrize(
    ("pattern", "whole"),
    [
        (f"VALUES ?p {{ <{NS}amount> }} ?this ?p ?a", []),
        (f"VALUES ?p {{ <{NS}next> }} ?other ?p ?this", [":Paid"]),
        (f"?this a <{NS}Order> MINUS {{ ?this <{NS}amount> 6 }}", [":Paid"]),
    ],
)
def test_a_target_is_validated_on_the_whole_if_it_reads_other_nodes(bulk, pattern, whole):
    query = f"SELECT DISTINCT ?this {{ {pattern} }}"
    shape = f':Paid sh:class :Order; sh:target [ a sh:SPARQLTarget; sh:select "{query}" ] .'
    report = bulk(ORDERS + shape, triples=4500)[1]
    assert (report["status"], report["checked_as_whole"]) == ("accepted", whole)


def test_shards_make_the_same_repair(bulk):
    shapes = ORDERS + NOTES + ACROSS["a sum"]
    parts = [bulk(shapes, shard=f"{number}/2")[0].splitlines() for number in (1, 2)]
    assert sorted(parts[0] + parts[1]) == sorted(bulk(shapes)[0].splitlines())


def test_a_run_that_cannot_be_repaired_is_rejected_and_streams_nothing_that_fails(bulk):
    stream = BytesIO()
    _, report = bulk(ORDERS + TOTAL % 10_000, build_generate(outlet=Outlet(stream)))
    assert (report["status"], "more would break :Budget" in report["reason"]) == ("rejected", True)
    assert stream.getvalue().count(b"#amount>") * 5 <= 10_000


def test_too_much_to_validate_at_once_is_not_passed(bulk, monkeypatch):
    monkeypatch.setattr(generator, "_MOST_AS_WHOLE", 1000)
    assert "too many to validate at once" in bulk(ORDERS + TOTAL % 10**6)[1]["reason"]


def test_inverse_properties_of_an_ontology_need_no_look_at_the_whole(inline):
    ontology = inline(""":Order a owl:Class . :Shop a owl:Class . :sold a owl:ObjectProperty; owl:inverseOf :shop .
        :shop a owl:ObjectProperty; rdfs:domain :Order; rdfs:range :Shop .""")
    report = generate.invoke({"ontologies": [ontology], "triples": 4500})["report"]
    assert (report["status"], report["checked_as_whole"]) == ("accepted", [])


def test_local_shapes_need_no_look_at_the_whole(bulk):
    shapes = f"""{ORDERS} :OrderShape sh:property [ sh:path :shop; sh:class :Shop; sh:minCount 1 ];
            sh:sparql [ sh:select "SELECT $this {{ $this <{NS}amount> ?a FILTER (?a > 9) }}" ] .
        :ShopShape sh:targetClass :Shop; sh:property [ sh:path [ sh:inversePath :shop ]; sh:class :Order ] ."""
    report = bulk(shapes, triples=4500)[1]
    assert (report["status"], report["checked_as_whole"]) == ("accepted", [])
