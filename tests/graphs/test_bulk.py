import gzip
import re
from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from scripted_model import ScriptedModel

from owlsmith.core.errors import InputError
from owlsmith.core.generation.bulk.chunks import ChunkMaker
from owlsmith.core.rdf.graph import Graph, from_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDF, RDFS, SKOS
from owlsmith.core.shapes.validator import Validator
from owlsmith.core.store import Rule, apply_rules
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate.bulk import Outlet
from owlsmith.state.settings import load_settings

SHOP = """
:PersonShape sh:targetClass :Person ;
  sh:property [ sh:path :givenName ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path rdfs:label ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :card ; sh:datatype xsd:string ; sh:pattern "^[A-Z]{2}[0-9]{4}$" ; sh:minCount 1 ; sh:maxCount 1 ;
      sh:node [ sh:property [ sh:path [ sh:inversePath :card ] ; sh:maxCount 1 ] ] ],
    [ sh:path :address ; sh:nodeKind sh:BlankNode ; sh:minCount 1 ;
      sh:node [ sh:property [ sh:path :street ; sh:datatype xsd:string ; sh:minCount 1 ] ] ] .
:OrderShape sh:targetClass :Order ;
  sh:property [ sh:path :buyer ; sh:class :Person ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :item ; sh:class :Gadget ; sh:minCount 1 ],
    [ sh:path :state ; sh:in ( "open" "paid" "sent" ) ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :placed ; sh:datatype xsd:date ; sh:minCount 1 ; sh:maxCount 1 ; sh:lessThan :delivered ],
    [ sh:path :delivered ; sh:datatype xsd:date ; sh:maxCount 1 ],
    [ sh:path :receipt ; sh:class :Receipt ; sh:maxCount 1 ] .
:ReceiptShape sh:targetClass :Receipt ;
  sh:property [ sh:path [ sh:inversePath :receipt ] ; sh:class :Order ; sh:minCount 1 ; sh:maxCount 1 ] .
:GadgetShape sh:targetClass :Gadget ;
  sh:property [ sh:path :weight ; sh:datatype xsd:integer ; sh:minInclusive 1 ; sh:maxInclusive 900 ; sh:maxCount 1 ] .
"""


def term(name):
    return f"<http://example.org/ns#{name}>"


@pytest.fixture
def bulk(inline):
    def run(turtle=SHOP, triples=6500, graph=generate, kind="shapes", **request):
        result = graph.invoke({kind: [inline(turtle)], "triples": triples, "format": "nt", **request})
        lines = Path(result["data"]).read_text() if result["data"] else ""
        return lines, Graph(from_lines(lines)), result["report"]

    return run


def instances(data, name):
    return list(data.subjects(RDF.type, term(name)))


def test_the_whole_file_conforms_and_is_varied_and_linked(bulk, plain_pyshacl):
    lines, data, report = bulk()

    conforms, said = plain_pyshacl(lines, SHOP)
    assert conforms, said
    assert report["chunks"]["written"] > 2
    assert report["restrained"] == {}
    assert report["triples"] == len(data) == lines.count("\n") == pytest.approx(6500, rel=0.02)
    orders, people = instances(data, "Order"), instances(data, "Person")
    assert report["instances"][":Order"] == len(orders)
    assert {text(o) for _, o in data.pairs(term("state"))} == {"open", "paid", "sent"}
    assert 0.1 < sum(bool(data.objects(order, term("delivered"))) for order in orders) / len(orders) < 0.9
    assert len({len(data.objects(order, term("item"))) for order in orders}) > 3
    names = [text(data.value(person, RDFS.label)) for person in people]
    assert len(set(names)) > 0.95 * len(names)
    assert all(name.startswith(text(data.value(p, term("givenName")))) for p, name in zip(people, names, strict=True))
    buyers = Counter(o for _, o in data.pairs(term("buyer")))
    assert max(buyers.values()) > 4 * len(orders) / len(buyers)
    assert len({o for _, o in data.pairs(term("address"))}) == len(people)
    first, last = (
        Graph(from_lines("".join(part))) for part in (lines.splitlines(True)[:1900], lines.splitlines(True)[-1900:])
    )
    assert any(o in first.all_subjects() for _, o in last.pairs(term("buyer")))


def test_shards_are_disjoint_and_add_up_to_the_whole(bulk):
    whole = bulk()[0].splitlines()
    first, second = (bulk(shard=f"{number}/2")[0].splitlines() for number in (1, 2))
    assert sorted(first + second) == sorted(whole)
    assert len(first) > len(second) > 0


def test_turtle_in_gzip_holds_the_same_triples(bulk, inline):
    shapes = SHOP.replace("sh:BlankNode", "sh:IRI").replace('"open"', '"open"^^xsd:string')
    path = generate.invoke({"shapes": [inline(shapes)], "triples": 4500, "format": "ttl.gz"})["data"]
    turtle = gzip.decompress(Path(path).read_bytes()).decode()
    assert '"open"^^xsd:string' in turtle
    assert set(parse(turtle, "data.ttl").graph) == set(parse(bulk(shapes, 4500)[0], "data.nt").graph)


def test_a_stream_gets_the_bytes_of_a_file(bulk):
    stream = BytesIO()
    bulk(triples=300, graph=build_generate(outlet=Outlet(stream)))
    assert stream.getvalue().decode() == bulk(triples=300)[0] != ""


def test_counts_set_proportions(bulk):
    _, data, report = bulk(counts={"Order": 50_000, "Person": 5000, "Receipt": 0})
    assert len(instances(data, "Order")) / len(instances(data, "Person")) == pytest.approx(10, rel=0.1)
    assert not instances(data, "Receipt")
    assert report["notes"] == []


def test_later_chunks_make_up_for_the_proportions_of_the_core(bulk):
    report = bulk(triples=4200, counts={"Order": 20, "Person": 1})[2]
    assert report["instances"][":Order"] / report["instances"][":Person"] == pytest.approx(20, rel=0.1)


def test_proportions_that_the_shapes_forbid_are_noted(bulk):
    assert "did not allow the proportions" in bulk(triples=1000, counts={"Order": 1, "Receipt": 5})[2]["notes"][0]


@pytest.mark.parametrize("triples", [1, 60, 500])
def test_small_numbers_give_small_valid_data(bulk, plain_pyshacl, triples):
    lines, data, report = bulk(triples=triples)
    assert report["status"] == "accepted"
    assert len(data) == pytest.approx(triples, abs=5)
    assert plain_pyshacl(lines, SHOP)[0]


KEYS = """
:Member a owl:Class ; owl:hasKey ( :club :number ) ; rdfs:subClassOf
  [ a owl:Restriction ; owl:onProperty :club ; owl:cardinality 1 ],
  [ a owl:Restriction ; owl:onProperty :number ; owl:cardinality 1 ] .
:Club a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :mailbox ; owl:cardinality 1 ],
  [ a owl:Restriction ; owl:onProperty :chair ; owl:cardinality 1 ] .
:club a owl:ObjectProperty ; rdfs:domain :Member ; rdfs:range :Club .
:number a owl:DatatypeProperty ; rdfs:domain :Member ; rdfs:range xsd:integer .
:mailbox a owl:DatatypeProperty, owl:InverseFunctionalProperty ; rdfs:domain :Club ; rdfs:range xsd:string .
:chair a owl:ObjectProperty, owl:InverseFunctionalProperty ; rdfs:domain :Club ; rdfs:range :Member .
"""


def test_owl_keys_hold_across_chunks(bulk):
    _, data, report = bulk(KEYS, 4200, kind="ontologies")
    assert (report["chunks"]["written"], report["restrained"]) == (2, {})
    members = instances(data, "Member")
    assert len({(data.value(m, term("club")), data.value(m, term("number"))) for m in members}) == len(members) > 100
    for name in ("mailbox", "chair"):
        values = [o for _, o in data.pairs(term(name))]
        assert len(set(values)) == len(values) > 50


BOOKS = """
:BookShape sh:targetClass :Book ;
  sh:property [ sh:path :isbn ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :gtin ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :shelf ; sh:datatype xsd:string ; sh:pattern "^S[0-9]{3}$" ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :place ; sh:datatype xsd:integer ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :bought ; sh:datatype xsd:date ; sh:minInclusive "2020-01-01"^^xsd:date ; sh:minCount 1 ] .
"""
BOOK_KEYS = """
:Book a owl:Class ; owl:hasKey ( :shelf ) .
:isbn a owl:InverseFunctionalProperty . :place a owl:InverseFunctionalProperty .
"""


def test_an_ontology_s_keys_hold_beside_shapes_with_right_check_digits_and_bounded_dates_vary(bulk, inline):
    _, data, report = bulk(BOOKS, 4200, ontologies=[inline(BOOK_KEYS) | {"name": "keys.ttl"}])
    assert (report["chunks"]["written"], report["restrained"]) == (2, {})
    found = {
        name: [text(o) for _, o in data.pairs(term(name))] for name in ("isbn", "gtin", "shelf", "place", "bought")
    }
    for name in ("isbn", "shelf", "place"):
        assert len(set(found[name])) == len(instances(data, "Book")) > 400
    for code in (*found["isbn"], *found["gtin"]):
        assert (sum(map(int, code[::2])) + 3 * sum(map(int, code[1::2]))) % 10 == 0
    assert len(set(found["gtin"])) > 400
    assert len(set(found["bought"])) > 200
    assert min(found["bought"]) >= "2020-01-01"


def test_a_key_that_is_repeated_in_another_chunk_rejects_the_run(bulk, monkeypatch):
    chunk = ChunkMaker.chunk
    monkeypatch.setattr(ChunkMaker, "chunk", lambda maker, number, *rest: chunk(maker, min(number, 1), *rest))
    lines, _, report = bulk()
    assert (lines, report["status"]) == ("", "rejected")
    assert "have to be unique were repeated" in report["reason"]


def test_a_class_stops_growing_when_its_keys_run_out(bulk, plain_pyshacl):
    shapes = SHOP.replace("[A-Z]{2}[0-9]{4}", "[A-E]{2}")
    lines, data, report = bulk(shapes, 4500)
    assert len(instances(data, "Person")) == 25
    assert len(data) == pytest.approx(4500, rel=0.02)
    assert "limited the number of these nodes: person." in report["notes"][0]
    assert plain_pyshacl(lines, shapes)[0]


def test_shapes_that_allow_too_little_reject_the_run(bulk):
    lines, _, report = bulk(":S sh:targetNode :one ; sh:property [ sh:path :p ; sh:minCount 1 ] .", 1000)
    assert (lines, report["status"]) == ("", "rejected")
    assert "allow only" in report["reason"]


def test_what_validation_finds_in_a_chunk_is_mended_and_the_query_is_named(bulk):
    query = "SELECT $this WHERE { $this <http://example.org/ns#item> ?a, ?b FILTER (STR(?a) < STR(?b)) }"
    _, data, report = bulk(SHOP + f':OrderShape sh:sparql [ sh:select "{query}" ] .', 1000)
    assert {len(data.objects(order, term("item"))) for order in instances(data, "Order")} == {1}
    assert list(report["restrained"]) == ["order"]
    assert report["checked_within_chunks"] == [":OrderShape"]


def test_a_link_that_is_read_backwards_within_a_choice_stays_in_its_chunk(bulk):
    either = "sh:or ( [ sh:path :code ; sh:minCount 1 ] [ sh:path [ sh:inversePath :item ] ; sh:maxCount 99 ] )"
    _, data, report = bulk(SHOP + f":GadgetShape {either} .", 4500, shard="2/2")
    gadgets = {gadget for _, gadget in data.pairs(term("item"))}
    assert (len(gadgets) > 20, report["checked_as_whole"]) == (True, [])
    assert gadgets <= set(instances(data, "Gadget"))


def test_a_shard_conforms_together_with_the_first(bulk, plain_pyshacl):
    first, third = (bulk(shard=f"{number}/3")[0] for number in (1, 3))
    assert third
    assert plain_pyshacl(first + third, SHOP)[0]


def test_nodes_are_shared_up_to_their_maximum_count(bulk):
    shapes = """
    :OrderShape sh:targetClass :Order ; sh:property [ sh:path :buyer ; sh:class :Club ; sh:minCount 1 ] .
    :ClubShape sh:targetClass :Club ; sh:property [ sh:path [ sh:inversePath :buyer ] ; sh:maxCount 5 ] .
    """
    _, data, report = bulk(shapes, 4200)
    assert (report["chunks"]["written"], report["restrained"]) == (2, {})
    assert set(Counter(o for _, o in data.pairs(term("buyer"))).values()) == {1, 2, 3, 4, 5}


def test_a_node_that_needs_two_kinds_of_link_gets_both(bulk, plain_pyshacl):
    shapes = """
    :A sh:targetClass :Team ; sh:property [ sh:path :likes ; sh:class :Pitch ],
      [ sh:path :uses ; sh:class :Pitch ; sh:minCount 1 ; sh:maxCount 3 ] .
    :B sh:targetClass :Keeper ; sh:property [ sh:path :mows ; sh:class :Pitch ; sh:minCount 1 ] .
    :C sh:targetClass :Pitch ; sh:property [ sh:path [ sh:inversePath :likes ] ; sh:class :Team ; sh:minCount 1 ],
      [ sh:path [ sh:inversePath :uses ] ; sh:class :Team ; sh:minCount 2 ; sh:maxCount 4 ],
      [ sh:path [ sh:inversePath :mows ] ; sh:class :Keeper ; sh:maxCount 2 ] .
    """
    lines, data, report = bulk(shapes, 1500)
    assert (report["notes"], len(data)) == ([], pytest.approx(1500, rel=0.02))
    assert plain_pyshacl(lines, shapes)[0]


bounds = st.sampled_from(["", "sh:minCount 1", "sh:maxCount 1", "sh:minCount 1 ; sh:maxCount 2", "sh:maxCount 3"])
classes = st.sampled_from([":A", ":B", ":C"])


@seed(3)
@settings(max_examples=5, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(classes, classes, bounds, bounds), min_size=2, max_size=4))
def test_counts_in_both_directions_hold_across_chunks(bulk, inline, links):
    shapes = "".join(
        f"[] sh:targetClass {source} ; sh:property [ sh:path :p{n} ; sh:class {target} ; {ahead} ] ."
        f"[] sh:targetClass {target} ; sh:property [ sh:path [ sh:inversePath :p{n} ] ; sh:class {source} ; {back} ] ."
        for n, (source, target, ahead, back) in enumerate(links)
    )
    _, data, report = bulk(shapes, 6100)
    assert report["triples"] == len(data) == pytest.approx(6100, rel=0.02)
    assert Validator(parse(inline(shapes)["content"], "shapes.ttl").graph).screen(data).conforms


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"triples": 10**9 + 1}, "limit of 1,000,000,000"),
        ({"triples": 0}, "triples cannot be 0"),
        ({"shard": "0/2"}, "counted from 1"),
        ({"shard": "3/2"}, "no shard 3 of 2"),
        ({"shard": "1/2", "triples": None}, "with --triples"),
        ({"review": "human"}, "--review human does not go"),
        ({"counts": {"Ordre": 3}}, "Did you mean :Order"),
    ],
)
def test_what_cannot_be_done_is_refused(bulk, request_, message):
    with pytest.raises(InputError, match=message):
        bulk(**request_)


def test_the_operator_can_lower_the_limit(bulk):
    with pytest.raises(InputError, match="limit of 100"):
        bulk(triples=101, graph=build_generate(load_settings(bulk={"max_triples": 100})))


NAMES = [f"{size} {thing}" for size in ("Pocket", "Desk", "Travel") for thing in ("lamp", "fan", "radio", "kettle")]


@pytest.fixture
def with_model(bulk, monkeypatch):
    def run(names, **request):
        with ScriptedModel(lambda asked: dict.fromkeys(asked.schema["properties"], names)) as model:
            for name, value in model.env().items():
                monkeypatch.setenv(name, value)
            return *bulk(graph=build_generate(load_settings(model="openai:scripted")), **request), len(model.requests)

    return run


def test_a_model_supplies_names_in_as_many_calls_whatever_the_size(with_model):
    *_, few = with_model(NAMES, triples=300)
    _, data, report, calls = with_model([*NAMES, "N/A", "<b>Fan</b>", 7], triples=1500)
    labels = [text(data.value(gadget, RDFS.label)) for gadget in instances(data, "Gadget")]
    assert {re.sub(r" \(\d+\)$", "", label) for label in labels} == set(NAMES)
    assert len(set(labels)) > 0.95 * len(labels)
    assert calls == few == report["usage"]["calls"]
    assert report["pools"]["gadget"] == {"name": len(NAMES)}


def test_a_weak_model_changes_nothing_and_the_budget_holds(with_model, bulk):
    lines, _, report, calls = with_model([f"Item {n}" for n in range(30)], triples=300, max_calls=2)
    assert lines == bulk(triples=300)[0]
    assert (calls, report["pools"]) == (2, {})


def test_shards_share_the_pools_of_the_first(with_model):
    *_, first, _ = with_model(NAMES, triples=300, shard="1/2")
    *_, second, calls = with_model([f"Old {name}" for name in NAMES], triples=300, shard="2/2")
    assert (second["fingerprint"], calls) == (first["fingerprint"], 0)


@pytest.mark.parametrize(("listed", "most"), [(":Levels skos:member :high, :low .", 2), ("", 3)])
def test_copies_share_the_members_of_a_code_list(bulk, listed, most):
    member = "sh:node [ sh:path [ sh:inversePath skos:member ]; sh:hasValue :Levels ]"
    shapes = f":S sh:targetClass :Park; sh:property [ sh:path :level; sh:minCount 1; {member} ] . {listed}"
    _, data, _ = bulk(shapes, 900)
    assert len(instances(data, "Park")) > 100
    assert len(list(data.pairs(SKOS.member))) <= most


def test_copies_share_the_one_instance_that_a_class_may_have(bulk):
    shapes = """:One sh:targetNode :Register; sh:path [ sh:inversePath rdf:type ]; sh:minCount 1; sh:maxCount 1 .
        :S sh:targetClass :Entry; sh:property [ sh:path :in; sh:minCount 1; sh:class :Register ] ."""
    _, data, _ = bulk(shapes, 900)
    assert len(instances(data, "Entry")) > 100
    assert len(instances(data, "Register")) == 1


def test_parts_have_one_owner_a_feasible_ratio_is_met_and_all_reference_data_is_used(bulk, inline, plain_pyshacl):
    shapes = """
    :A sh:targetClass :Order; sh:property [ sh:path :line; sh:class :OrderLine; sh:minCount 1; sh:maxCount 5 ] .
    :B sh:targetClass :OrderLine; sh:property [ sh:path :product; sh:class :Product; sh:minCount 1; sh:maxCount 1 ] .
    :C sh:targetClass :Product; sh:property [ sh:path :range; sh:class :Range; sh:minCount 1 ] .
    """
    products = "".join(f":p{n} a :Product; :range :r{n % 7} . :r{n % 7} a :Range ." for n in range(90))
    lines, data, _ = bulk(shapes, 6500, ontologies=[inline(products, "o.ttl")], counts={"Order": 1, "OrderLine": 4})
    assert sorted(line for _, line in data.pairs(term("line"))) == sorted(instances(data, "OrderLine"))
    assert len(instances(data, "OrderLine")) / len(instances(data, "Order")) == pytest.approx(4, rel=0.03)
    assert {product for _, product in data.pairs(term("product"))} >= {term(f"p{n}") for n in range(90)}
    assert plain_pyshacl(lines, shapes)[0]


def test_a_ratio_is_met_beyond_the_minimum_of_an_inverse_count(bulk):
    shapes = """:A sh:targetClass :Branch; sh:property [ sh:path :of; sh:class :Bank; sh:minCount 1; sh:maxCount 1 ] .
        :B sh:targetClass :Bank; sh:property [ sh:path [ sh:inversePath :of ]; sh:class :Branch; sh:minCount 2 ] ."""
    _, data, _ = bulk(shapes, 4200, counts={"Bank": 1, "Branch": 12})
    assert len(instances(data, "Branch")) / len(instances(data, "Bank")) == pytest.approx(12, rel=0.04)
    assert min(len(data.subjects(term("of"), bank)) for bank in instances(data, "Bank")) >= 2


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("?o :wants ?w", "?o :item ?g . ?g :weight ?w"),
        ("?p :bought ?g", "?o :buyer ?p; :item ?g"),
        ("?a :sameDayAs ?b", "?a :placed ?day . ?b :placed ?day"),
    ],
    ids=["forwards", "backwards", "through a value"],
)
def test_rules_conclude_all_that_they_would_from_the_whole(bulk, head, body):
    query = f"PREFIX : <http://example.org/ns#> CONSTRUCT {{ {head} }} WHERE {{ {body} }}"
    lines, data, report = bulk(rules=[{"name": "r.rq", "content": query}])
    assert report["triples"] == lines.count("\n") == len(data) == pytest.approx(6500, rel=0.06)
    assert (report["chunks"]["total"] > 1) == ("placed" not in body)
    predicate = term(head.split()[1][1:])
    stated = Graph(triple for triple in data if triple[1] != predicate)
    assert set(apply_rules(stated, Graph(), [Rule("r", "1", query)])) == set(data) - set(stated) != set()


def test_copies_get_the_iris_of_a_template(bulk):
    template = """@prefix hydra: <http://www.w3.org/ns/hydra/core#> .
        :Person hydra:search [ hydra:template "https://shop.example/cards/{card}";
            hydra:mapping [ hydra:variable "card"; hydra:property :card ] ] ."""
    _, data, _ = bulk(SHOP + template, 4200)
    people = instances(data, "Person")
    assert len(people) > 100
    assert people == [f"<https://shop.example/cards/{text(data.value(p, term('card')))}>" for p in people]
    assert {buyer for _, buyer in data.pairs(term("buyer"))} <= set(people)


def test_a_profile_without_targets_has_examples_at_any_size(bulk, plain_pyshacl):
    shapes = """:BookShape a sh:NodeShape; sh:closed true; sh:property
        [ sh:path :pages; sh:datatype xsd:integer; sh:minCount 1 ],
        [ sh:path :by; sh:node :WriterShape; sh:minCount 1 ] .
        :WriterShape a sh:NodeShape; sh:property [ sh:path :name; sh:minCount 1 ] ."""
    lines, data, report = bulk(shapes, 4200)
    assert (len(data), report["chunks"]["total"]) == (pytest.approx(4200, rel=0.02), 2)
    assert plain_pyshacl(lines, shapes + ":BookShape sh:targetSubjectsOf :pages .")[0]
