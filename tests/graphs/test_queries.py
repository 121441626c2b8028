import gzip
import json
from collections import Counter
from functools import cache

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from query_examples import AS_ONTOLOGY, AS_SHAPES, ONTOLOGY, PREFIXES, QUERIES, SHAPES, TERMS, files
from scripted_model import ScriptedModel

from owlsmith.core.errors import InputError
from owlsmith.core.generation.queries import dataset
from owlsmith.graphs import generate
from owlsmith.nodes.generate import query_results

SHOP = "https://shop.example/ns#"
NAMESPACES = {"": SHOP, "rdf": str(rdflib.RDF), "rdfs": str(rdflib.RDFS), "xsd": str(rdflib.XSD)}
INPUTS = {"ontology": AS_ONTOLOGY, "shapes": AS_SHAPES}
ASKED = {"ontology": QUERIES, "shapes": dict([*QUERIES.items()][::4])}


def run(queries, source=AS_ONTOLOGY, **request):
    return generate.invoke({**source, "queries": files(queries), **request})


def store_of(data):
    store = ox.Store()
    for turtle in (PREFIXES + TERMS, data):
        store.load(turtle, ox.RdfFormat.TURTLE)
    return store


def rows(store, query):
    found = store.query(query, prefixes=NAMESPACES)
    return Counter([()] if found else []) if isinstance(found, ox.QueryBoolean) else Counter(map(tuple, found))


def outcomes(result):
    return {each["name"]: each for each in result["report"]["queries"]["results"]}


@cache
def with_all(kind):
    result = run(ASKED[kind], INPUTS[kind])
    return result, store_of(result["data"])


@pytest.mark.parametrize("kind", INPUTS)
def test_each_feature_of_sparql_gets_an_answer_in_data_that_conforms(kind):
    result, store = with_all(kind)
    assert [name for name, query in ASKED[kind].items() if not rows(store, query)] == []
    assert (result["status"], result["report"]["queries"]["answered"]) == ("accepted", len(ASKED[kind]))
    data = rdflib.Graph().parse(data=result["data"]).parse(data=PREFIXES + TERMS)
    assert pyshacl.validate(data, shacl_graph=rdflib.Graph().parse(data=SHAPES))[0]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("cycle", ". ?b :worksIn ?d", ""),
        ("number", "?x >= 1250.5 &&", ""),
        ("number", ">=", ">"),
        ("number", "<", "<="),
        ("arithmetic", "FILTER(?total > 50000)", ""),
        ("date-parts", "&& MONTH(?d) = 2", ""),
        ("contains", "a :Customer ;", ""),
        ("in", ":open,", ""),
        ("or", "?s = 17 ||", ""),
        ("values", "'Lima'", ""),
        ("optional", "OPTIONAL", ""),
        ("union", "{ ?x :price 3.5 } UNION", ""),
        ("path", "+", ""),
        ("not-exists", "FILTER NOT EXISTS { ?o :customer ?c }", ""),
        ("exists", "; :status :returned", ""),
        ("minus", "MINUS { ?e :worksIn ?d }", ""),
        ("having-count", "> 4", ">= 4"),
        ("cheapest", "; :inStock true", ""),
    ],
)
def test_a_near_miss_tells_a_changed_query_from_the_original(name, old, new):
    store = with_all("ontology")[1]
    assert rows(store, QUERIES[name].replace(old, new)) != rows(store, QUERIES[name])


def test_a_name_from_a_query_is_also_the_label():
    found = rows(with_all("ontology")[1], "SELECT ?l { ?e :name 'Bo Chen' ; rdfs:label ?l }")
    assert {label.value for (label,) in found} == {"Bo Chen"}


def test_a_query_with_no_answer_is_a_finding_and_the_rest_is_written():
    result = run(
        {
            "typo": "SELECT * { ?o :custommer ?c }",
            "disjoint": "SELECT * { ?x a :Customer ; :salary ?s }",
            "range": "SELECT * { ?o :placed ?d FILTER(?d > '2020-01-01') }",
            "functional": "SELECT * { ?p :price 1, 2 }",
            "required": "SELECT * { ?o a :Order FILTER NOT EXISTS { ?o :customer ?c } }",
            "literal": "SELECT * { ?o :placed ?d FILTER(?d > 'May'^^xsd:dateTime) }",
            "graph": "SELECT * { GRAPH ?g { ?o a :Order } }",
            "function": "SELECT * { ?o :quantity ?q FILTER(:isPrime(?q)) }",
            "count": "SELECT (COUNT(*) AS ?n) { ?o a :Invoice }",
            "optional": "SELECT * { ?o a :Order OPTIONAL { ?o :note ?n } }",
        }
    )
    found = outcomes(result)
    assert (result["status"], [name for name in found if found[name]["answered"]]) == ("accepted", ["optional"])
    assert found["typo"]["reason"] == "uses :custommer (did you mean :customer?), which the input does not declare"
    assert (found["typo"]["undeclared"], found["count"]["undeclared"]) == ([f"{SHOP}custommer"], [f"{SHOP}Invoice"])
    assert ":Customer DisjointWith :Employee" in found["disjoint"]["axioms"]
    assert ":placed Range xsd:dateTime" in found["range"]["axioms"]
    assert "at most 1" in found["functional"]["reason"]
    assert ":customer" in " ".join(found["required"]["axioms"])
    assert "not a valid xsd:dateTime" in found["literal"]["reason"]
    assert "named graphs" in found["graph"]["reason"]
    assert "isPrime" in found["function"]["reason"]
    assert "custommer" not in result["data"]
    assert "A part of optional can match nothing: it uses :note" in result["report"]["notes"][-1]


def test_a_clash_with_a_property_axiom_names_it():
    source = {"ontologies": [{"name": "shop.ttl", "content": ONTOLOGY + ":knows a owl:IrreflexiveProperty ."}]}
    result = run({"self": "ASK { ?e :knows ?e }", "join": QUERIES["join"]}, source)
    assert [each["answered"] for each in outcomes(result).values()] == [False, True]
    assert "rreflexive" in " ".join(outcomes(result)["self"]["axioms"])


def test_a_slow_query_is_stopped_and_the_others_are_answered(monkeypatch):
    monkeypatch.setattr(dataset, "SEARCH_SECONDS", 2)
    monkeypatch.setattr(query_results, "TIMEOUT", 2)
    endless = "SELECT (COUNT(*) AS ?n) {" + "".join(f" ?s{n} ?p{n} ?o{n} ." for n in range(9)) + "}"
    found = outcomes(run({"endless": endless, "join": QUERIES["join"]}))
    assert (found["endless"]["reason"][:18], found["join"]["answered"]) == ("took more than 2 s", True)


def test_counts_and_given_data_are_kept():
    given = {"name": "mine.ttl", "content": PREFIXES + "<https://shop.example/ann> a :Customer ; :name 'Ann Lee' ."}
    queries = {name: QUERIES[name] for name in ("constant", "contains", "having-count")}
    result = run(queries, from_data=[given], counts={"Customer": 4, "Order": 12})
    store = store_of(result["data"])
    assert [len(rows(store, f"SELECT * {{ ?x a :{cls} }}")) for cls in ("Customer", "Order")] == [4, 12]
    assert (result["report"]["queries"]["answered"], result["report"]["given"]["kept"]) == (3, 2)


SOME = {name: QUERIES[name] for name in ("constant", "number", "not-exists", "having-count", "code-label")}


def test_the_nodes_for_queries_count_towards_a_recipe_and_follow_its_values():
    classes = {":Customer": {"count": 40}, ":Order": {"count": 90, "properties": {":quantity": {"between": [1, 5]}}}}
    result = run(SOME, recipe={"format": 1, "classes": classes})
    store = store_of(result["data"])
    assert all(rows(store, query) for query in SOME.values())
    assert len(rows(store, "SELECT * { ?x a :Customer }")) == 40
    assert len(rows(store, "SELECT ?x { ?x a :Order ; :quantity ?q FILTER(?q <= 5) }")) == 90
    assert result["report"]["instances"][":Order"] == 90


def test_a_named_instance_of_a_recipe_is_described_once():
    ann = {"class": ":Customer", "iri": "https://shop.example/ann", "values": {":name": "Ann Bell"}}
    recipe = {"format": 1, "classes": {":Customer": {"count": 20}}, "instances": {"ann": ann}}
    query = "SELECT DISTINCT ?n { ?o :customer <https://shop.example/ann> . <https://shop.example/ann> :name ?n }"
    result = run({"ann": query}, recipe=recipe)
    assert [name.value for (name,) in rows(store_of(result["data"]), query)] == ["Ann Bell"]


def test_bulk_data_answers_the_queries():
    result = run(SOME, AS_SHAPES, triples=6000, save_answers=True)
    with gzip.open(result["data"]) as file:
        store = store_of(file.read())
    assert 5800 < result["report"]["triples"] < 6200
    for name, query in SOME.items():
        assert 0 < rows(store, query).total() == len(result["answers"][name]["results"]["bindings"])


def test_a_model_writes_queries_and_a_faulty_one_goes_back_once():
    asked = []

    def reply(request):
        if "competency questions" not in request.text:
            return {}
        asked.append(request.messages[-1]["content"])
        order = ":placed" if len(asked) > 1 else ":placedOn"
        entries = {
            "q1": {"sparql": f"```sparql\nSELECT ?d {{ ?o {order} ?d }}\n```", "missing": ""},
            "q2": {"sparql": "", "missing": "There is no invoice class."},
            "q3": {"sparql": "SELECT * { SERVICE <urn:elsewhere> { ?s ?p ?o } }", "missing": ""},
        }
        return {key: entries[key] for key in request.schema["properties"]}

    questions = {"name": "cq.txt", "content": "When were orders placed?\nWhich invoices are due?\nWhat is elsewhere?"}
    request = {**AS_ONTOLOGY, "queries": [questions], "max_calls": 2}
    with pytest.raises(InputError, match="needs a model"):
        generate.invoke(request)
    with ScriptedModel(reply) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.env().items():
            patch.setenv(name, value)
        result = generate.invoke(request, context={"model": "openai:scripted"})
    first, second, third = outcomes(result).values()
    assert len(asked) == result["report"]["usage"]["calls"] == 2
    assert "did you mean :placed?" in asked[1] and "q2" not in asked[1]
    assert first["answered"] and first["query"].startswith("# When were orders placed?\nPREFIX")
    assert "no invoice class" in second["reason"] and "SERVICE" in third["reason"]


def test_the_command_writes_answers_and_exits_1_for_a_finding(owlsmith, tmp_path):
    (tmp_path / "shop.ttl").write_text(ONTOLOGY)
    (tmp_path / "q").mkdir()
    for name, query in {"number": QUERIES["number"], "ask": QUERIES["ask"], "typo": "ASK { ?o :custommer ?c }"}.items():
        (tmp_path / "q" / f"{name}.rq").write_text(query)
    done = owlsmith("generate", "shop.ttl", "--queries", "q", "--answers", "a", "-o", "data.ttl", "--quiet")
    assert done.returncode == 1
    assert "typo uses :custommer" in done.stderr and "Answers 2 of 3 queries" in done.stderr
    data = (tmp_path / "data.ttl").read_text()
    saved = ox.parse_query_results((tmp_path / "a/number.srj").read_bytes(), ox.QueryResultsFormat.JSON)
    assert Counter(map(tuple, saved)) == rows(store_of(data), QUERIES["number"])
    assert json.loads((tmp_path / "a/ask.srj").read_text()) == {"head": {}, "boolean": True}
    # This process has another hash seed.
    assert generate.invoke({"ontologies": [tmp_path / "shop.ttl"], "queries": [tmp_path / "q"]})["data"] == data
