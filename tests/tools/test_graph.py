import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from owlsmith.adapters.remote_sparql import RemoteSparql
from owlsmith.core.errors import InputError
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.rdf.parse import parse, parse_quads
from owlsmith.core.rdf.terms import literal
from owlsmith.core.store import Fact, Store
from owlsmith.tools.graph import graph_tools, link_entity_tool, propose_mapping_tool, sparql_select_tool
from owlsmith.tools.replies import MAX_REPLY

EXAMPLES = Path(__file__).parents[2] / "examples/graph"
CHAT = "urn:chat:1"
READERS = {"claim_check", "sparql_select", "ontology_lookup", "link_entity", "review_ontology", "propose_shapes"}


@pytest.fixture
def store():
    store = Store(parse((EXAMPLES / "company-shapes.ttl").read_text(), "shapes.ttl").graph)
    store.add_dataset(parse_quads((EXAMPLES / "company.ttl").read_text(), "company.ttl"), "<urn:hr>")
    return store


@pytest.fixture(params=["invoke", "ainvoke"])
def call(request, store):
    """Call a tool as an agent does. Gives the parsed reply, or the text of an error."""
    tools = {tool.name: tool for tool in graph_tools(store)}

    def call(name, **arguments):
        asked = {"type": "tool_call", "id": "1", "name": name, "args": arguments}
        reply = tools[name].invoke(asked) if request.param == "invoke" else asyncio.run(tools[name].ainvoke(asked))
        assert len(reply.text) <= MAX_REPLY
        return json.loads(reply.text) if reply.status == "success" and name != "propose_shapes" else reply.text

    return call


def quad(subject, predicate, object, source=CHAT):
    return {"subject": subject, "predicate": predicate, "object": object, "source": source}


def test_which_tools_a_set_holds(store):
    def names(*arguments, **options):
        return {convert_to_openai_tool(tool)["function"]["name"] for tool in graph_tools(*arguments, **options)}

    remote = RemoteSparql("http://127.0.0.1/unused")
    assert names(store) == READERS | {"graph_add", "propose_mapping", "graph_retract", "graph_history", "graph_undo"}
    assert names(store, writes=False) == names(lambda: store) == READERS
    assert names(store, writes=False, remote=remote) == READERS | {"remote_sparql_select"}
    assert "remote_sparql" in names(store, remote=remote, allow_update=True)
    with pytest.raises(InputError, match="need a store"):
        graph_tools(lambda: store, writes=True)


def test_a_refused_write_can_be_repaired(call, store):
    hired, revision = quad("ex:cy", "ex:worksFor", "https://example.org/company/globex"), store.revision
    refusal = call("graph_add", quads=[hired])
    assert refusal.startswith("Validation failed")
    assert "rdfs:label" in refusal
    assert store.revision == revision
    assert call("graph_add", quads=[hired, quad("ex:cy", "rdfs:label", "Cy")]) == {"committed": 2, "inferred": 2}


@pytest.mark.parametrize(
    ("quads", "hint"),
    [
        ([{"subject": "ex:a", "predicate": "ex:b", "object": "c"}], "quads.0.source: Field required"),
        ([quad("ex:a", "ex:b", "c", source="the user")], "source 'the user' is not an IRI"),
        (
            [quad("ex:a", "ex:b", "c"), quad("ex:a", "foaf:name", "c")],
            "Quad 2: the predicate 'foaf:name' has an unknown",
        ),
        ([quad("ex:ada", "ex:worksFor", "Globex")], "object 'Globex' is not an IRI"),
        ([quad("ex:ada", "ex:age", 37)], "ex:age"),
        ([quad("ex:a", "ex:b", "c")] * 51, "at most 50"),
        ([], "at least 1"),
    ],
)
def test_a_faulty_write_comes_back_as_advice(call, store, quads, hint):
    revision = store.revision
    assert hint in call("graph_add", quads=quads)
    assert store.revision == revision


def test_a_model_cannot_pass_its_claim_off_as_a_file(call):
    call("graph_add", quads=[quad("ex:bo", "ex:hobby", "chess", source="<urn:hr>") | {"by": "file"}])
    reply = call("claim_check", subject="ex:bo", predicate="ex:hobby", object="chess")
    assert (reply["verdict"], reply["sources"]) == ("grounded", [{"source": "<urn:hr>", "by": "model"}])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (("ex:ada", "a", "ex:Person"), "grounded"),
        (("ex:ada", "ex:age", 36), "grounded"),
        (("ex:ada", "ex:age", "37"), "contradicted"),
        (("ex:ada", "a", "ex:Organisation"), "contradicted"),
        (("ex:ada", "ex:hobby", "golf"), "unknown"),
    ],
)
def test_claims_get_a_verdict_with_its_sources(call, claim, verdict):
    reply = call("claim_check", **dict(zip(("subject", "predicate", "object"), claim, strict=True)))
    assert reply["verdict"] == verdict
    assert reply["sources"] == ([] if verdict == "unknown" else [{"source": "<urn:hr>", "by": "file"}])


def test_what_a_query_shows_can_be_used_again(call):
    (row,) = call("sparql_select", query="SELECT * { ?s ex:age ?age FILTER(?age > 10) }")["rows"]
    assert row == {"s": "ex:ada", "age": '"036"^^xsd:int'}
    assert call("claim_check", subject=row["s"], predicate="ex:age", object=row["age"])["verdict"] == "grounded"
    assert call("sparql_select", query="DROP ALL").startswith("Error: query, line 1: DROP is an update")


def test_lookup_link_review_and_shapes(call, store):
    found = call("ontology_lookup", term="work for")["matches"][0]
    assert (found["iri"], found["range"], found["functional"]) == ("ex:worksFor", ["ex:Organisation"], True)
    assert call("link_entity", mention="acme corp")["candidates"][0]["same_as"] == ["ex:acme", "ex:acmeCorp"]
    assert call("review_ontology")["undeclared"] == ["ex:hobby"]
    shapes = parse(call("propose_shapes", classes=["ex:Employee"]), "proposed.ttl").graph
    assert "no instances" in call("propose_shapes", classes=["ex:Contractor"])
    assert store.adopt(shapes).accepted == ["<urn:owlsmith:observed:Employee>"]


def test_a_mapping_is_used_at_once_or_waits(call, store):
    assert call("propose_mapping", term="GBX", iri="ex:globex", source=CHAT)["status"] == "approved"
    assert call("link_entity", mention="gbx")["candidates"][0]["iri"] == "ex:globex"
    assert "not in the graph" in call("propose_mapping", term="X", iri="ex:invented", source=CHAT)
    propose_mapping_tool(store, autonomy=False).invoke({"term": "Boss", "iri": "ex:ada", "source": CHAT})
    assert [item.summary for item in ReviewQueue(store).items()] == ['"Boss" means ex:ada']


def test_replies_stay_small_and_say_what_was_cut(call, store):
    kind, long = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", literal("word " * 5000)
    triples = [t for n in range(300) for t in ((f"<a:i{n}>", kind, f"<a:C{n}>"), (f"<a:i{n}>", "<a:text>", long))]
    store.add(Fact(*triple, source="<a:source>") for triple in triples)
    rows = call("sparql_select", query="SELECT ?o { ?s <a:text> ?o } LIMIT 50")
    assert rows["truncated"]
    assert "more characters]" in rows["rows"][0]["o"]
    reviewed = call("review_ontology")
    assert reviewed["truncated"]
    assert reviewed["counts"]["classes"] == 304 > len(reviewed["classes"]) > 0
    assert "of 303 shapes fit" in (shapes := call("propose_shapes"))
    assert len(parse(shapes, "proposed.ttl").graph)


def test_read_tools_follow_a_store_that_is_replaced(store):
    current = [Store()]
    query, link = sparql_select_tool(lambda: current[0]), link_entity_tool(lambda: current[0])

    def seen():
        return json.loads(query.invoke("ASK { ?s ?p ?o }"))["boolean"], "ex:bo" in link.invoke("Bo")

    assert seen() == (False, False)
    current[0] = store
    assert seen() == (True, True)


def test_an_agent_may_call_tools_in_parallel(store):
    tools = {tool.name: tool for tool in graph_tools(store)}

    def work(n):
        tools["graph_add"].invoke({"quads": [quad(f"ex:n{n}", "rdfs:label", f"Item {n}")]})
        tools["review_ontology"].invoke({})
        linked = json.loads(tools["link_entity"].invoke(f"item {n}"))["candidates"][0]["iri"]
        return json.loads(tools["sparql_select"].invoke(f"ASK {{ {linked} rdfs:label 'Item {n}' }}"))["boolean"]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(40)))


def test_a_mistyped_iri_comes_back_with_a_note(call):
    hint = ["ex:agee is not in the graph. Did you mean ex:age?"]
    assert call("claim_check", subject="ex:ada", predicate="ex:agee", object=36)["notes"] == hint
    assert call("sparql_select", query="SELECT * { ?s ex:agee ?o }")["notes"] == hint
    assert "already has ex:Person" in call("graph_add", quads=[quad("ex:cy", "a", "ex:person")])["notes"][0]


def test_a_refused_write_says_how_to_correct_and_each_correction_is_a_models(call, store):
    older = quad("ex:ada", "ex:age", 37)
    assert 'replace "values":\n- <https://example.org/company/ada>' in call("graph_add", quads=[older])
    revision = call("graph_add", quads=[older], replace="values", reason="A birthday")["revision"]
    left = {"subject": "ex:bo", "predicate": "ex:worksFor", "object": "ex:acme"}
    assert call("graph_retract", facts=[left], source=CHAT)["no_longer_inferred"] == 2
    assert call("graph_undo", revision=revision, source=CHAT)["retracted"] == 1
    undo, replaced, _ = call("graph_history", subject="ex:ada", predicate="ex:age")["writes"]
    assert undo["facts"][1] == '+ ex:ada ex:age "036"^^xsd:int  (by a file, source <urn:hr>)'
    assert f"(replace by a model, source <{CHAT}>: A birthday), undone by {undo['revision']}" in replaced["summary"]
    assert "Only a person can undo it" in call("graph_undo", revision=1, source=CHAT)


def test_turtle_is_added_and_a_dry_run_keeps_nothing(call, store):
    turtle, revision = "```turtle\nex:cy ex:worksFor ex:acme ; rdfs:label 'Cy' .\n```", store.revision
    assert call("graph_add", turtle=turtle, source=CHAT, dry_run=True)["committed"] == 2
    assert "rdfs:label" in call("graph_add", turtle="ex:cy ex:worksFor ex:acme .", source=CHAT, dry_run=True)
    assert store.revision == revision
    assert call("graph_add", turtle=turtle, source=CHAT) == {"committed": 2, "inferred": 2}
    assert store.history()[0].asserted[0].by == "model"
    assert call("graph_add", turtle="ex:cy rdfs:label 'Cy' .", source=CHAT, replace="source")["retracted"] == 1


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({}, "either quads or turtle"),
        ({"turtle": "ex:a ex:b 1 ."}, "needs a source"),
        ({"turtle": "ex:a ex:b 1 .\nex:a ex:b", "source": CHAT}, "2"),
        ({"turtle": "<ada> ex:b 1 .", "source": CHAT}, "<ada> is a relative IRI"),
        ({"turtle": "# nothing", "source": CHAT}, "holds no triple"),
    ],
)
def test_faulty_turtle_comes_back_as_advice(call, arguments, hint):
    reply = call("graph_add", **arguments)
    assert reply.startswith("Error") and hint in reply


def test_a_blank_node_label_is_local_to_one_call_unless_the_store_gave_it(call, store):
    for cls, link in (("ex:Employee", "ex:worksFor"), ("ex:Person", "ex:age"), ("ex:Person", "ex:age")):
        call("graph_add", quads=[quad(cls, "rdfs:subClassOf", "_:r"), quad("_:r", "owl:onProperty", link)])
    call("graph_add", turtle="ex:Organisation rdfs:subClassOf _:r . _:r owl:onProperty ex:hobby .", source=CHAT)
    rows = call("sparql_select", query="CONSTRUCT WHERE { ?r owl:onProperty ?p }")["rows"]
    assert len({row["subject"] for row in rows}) == len(rows) == 3
    call("graph_add", quads=[quad(rows[0]["subject"], "owl:minCardinality", 1)])
    assert len(store.closure.about(rows[0]["subject"])) == 2
