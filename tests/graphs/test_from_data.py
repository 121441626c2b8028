from random import Random

import pytest
import rdflib
from cast import cast, turn
from scripted_model import Call, ScriptedModel

from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.core.graph.blank_labels import canonical_rows
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDF, RDFS, Namespace
from owlsmith.graphs import generate

NS = Namespace("http://example.org/ns#")
SHOP = """
:CustomerShape sh:targetClass :Customer ;
  sh:property [ sh:path :name ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :email ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :nickname ; sh:maxLength 3 ; sh:severity sh:Warning ],
    [ sh:path :address ; sh:node :AddressShape ; sh:maxCount 1 ] ;
  sh:or ( [ sh:path :phone ; sh:minCount 1 ] [ sh:path :fax ; sh:minCount 1 ] ) .
:AddressShape sh:property [ sh:path :street ; sh:minCount 1 ; sh:datatype xsd:string ],
    [ sh:path :city ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:string ] .
:OrderShape sh:targetClass :Order ;
  sh:property [ sh:path :customer ; sh:class :Customer ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :created ; sh:datatype xsd:date ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :endDate ; sh:datatype xsd:date ; sh:maxCount 1 ],
    [ sh:path :status ; sh:in ("open" "shipped") ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :quantity ; sh:datatype xsd:int ; sh:minInclusive 1 ; sh:maxCount 1 ],
    [ sh:path :channel ; sh:hasValue "web" ; sh:maxCount 1 ],
    [ sh:path :product ; sh:class :Product ; sh:minCount 1 ] .
:ProductShape sh:targetClass :Product ; sh:property [ sh:path :name ; sh:datatype xsd:string ; sh:minCount 1 ] .
"""
MINE = """
:alice a :Customer ; :name "Alice Jansen" ; :fax "12" ; :nickname "Allie" ; :address [ :city "Delft" ] ; :own 1.50 .
:order42 a :Order ; :customer :alice ; :status "shipped" ; :quantity "02"^^xsd:int ; :endDate "2011-05-06"^^xsd:date .
"""
ZOO = """
:Animal a owl:Class ; owl:disjointWith :Keeper ;
  rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :keeper ; owl:someValuesFrom :Keeper ] .
:Owl a owl:Class ; rdfs:subClassOf :Animal . :Keeper a owl:Class .
:keeper a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Keeper .
:eats a owl:ObjectProperty, owl:IrreflexiveProperty ; rdfs:domain :Animal ; rdfs:range :Animal .
:weight a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Animal ; rdfs:range xsd:decimal .
"""


def graph_of(turtle):
    return parse(turtle, "data.ttl").graph


@pytest.fixture
def complete(inline):
    def run(data, shapes=SHOP, ontology=None, context=None, **more):
        files = {"ontologies": [inline(ontology)]} if ontology else {"shapes": [inline(shapes)]}
        return generate.invoke({**files, "from_data": [inline(data, "mine.ttl")], **more}, context=context)

    return run


def assert_kept(given, result):
    """Each given blank node has to be found again as one node, with all that was said of it."""
    assert result["status"] == "accepted"
    pattern = to_lines([t for t in given if "_" in (t[0][0], t[2][0])]).replace("_:", "?")
    assert all(t in graph_of(result["data"]) for t in given if "_" not in (t[0][0], t[2][0]))
    assert rdflib.Graph().parse(data=result["data"]).query(f"ASK {{ {pattern} }}").askAnswer


def test_given_data_is_kept_exactly_and_gains_only_what_it_needs(complete, inline, plain_pyshacl):
    result = complete(MINE)
    data, given = graph_of(result["data"]), graph_of(inline(MINE)["content"])
    assert_kept(given, result)
    assert plain_pyshacl(result["data"], SHOP, allow_warnings=True)[0]
    assert {*data.about(NS.alice)} - {*given.about(NS.alice)} == {NS.email}
    assert {*data.about(NS.order42)} - {*given.about(NS.order42)} == {NS.created, NS.channel, NS.product}
    assert {*data.about(data.value(NS.alice, NS.address))} == {NS.city, NS.street}
    assert [len(data.subjects(RDF.type, cls)) for cls in (NS.Customer, NS.Order)] == [1, 1]
    assert result["report"]["given"] == {"kept": len(given), "added": len(data) - len(given)}


def test_added_values_agree_with_the_given_name_and_dates(complete):
    data = graph_of(complete(f"{MINE} :order43 a :Order ; :customer :bob .")["data"])
    assert "jansen" in data.value(NS.alice, NS.email)
    assert "2011-01-01" < text(data.value(NS.order42, NS.created)) <= "2011-05-06"
    assert text(data.value(NS.bob, NS.name)).startswith("Bob ") and (NS.bob, RDF.type, NS.Customer) in data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (':o a :Order ; :status "lost" .', r':o breaks :OrderShape.*:status.*\("lost"\)'),
        (':o a :Order ; :quantity "0"^^xsd:int .', ":o breaks :OrderShape.*:quantity"),
        (':o a :Order ; :created "soon"^^xsd:date .', ":o breaks :OrderShape.*:created"),
        (':c a :Customer ; :name "A", "B" .', ":c breaks :CustomerShape.*:name"),
        (':c a :Customer ; :address [ :city "A", "B" ] .', ":c breaks :CustomerShape.*:city allows at most 1"),
        (":o a :Order ; :customer :p . :p a :Product .", r":o breaks :OrderShape.*:Customer.*\(:p\)"),
        (':o a :Order ; :customer "Alice" .', ":o breaks :OrderShape.*:Customer"),
        (':o a :Order ; :channel "post" .', "could not be completed(.|\n)*:o breaks :OrderShape.*:channel"),
        ("", "holds no triples"),
    ],
)
def test_data_that_breaks_a_constraint_itself_is_refused_with_the_constraint(complete, data, cause):
    with pytest.raises(InputError, match=cause) as raised:
        complete(data)
    assert raised.value.source == "mine.ttl"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(":a a :Owl, :Keeper .", "Keeper"), (":a :eats :a .", "eats"), (":a a :Owl ; :weight 1.0, 2.0 .", "weight")],
)
def test_data_that_contradicts_an_ontology_is_refused_with_the_axiom(complete, data, cause):
    with pytest.raises(InputError, match=f"Nothing was changed.\n.*{cause}"):
        complete(data, ontology=ZOO)


def test_a_sparql_constraint_is_never_met_by_dropping_a_given_triple(complete):
    def shapes(where):
        return f':S sh:targetClass :T ; sh:sparql [ sh:select "SELECT $this {{ {where} }}" ] .'

    with pytest.raises(InputError, match=":t breaks :S"):
        complete(":t a :T ; :n 1 .", shapes("$this :n 1"))
    result = complete(":t a :T ; :n 1 .", shapes("$this :n 1 FILTER NOT EXISTS { $this :unknown [] }"))
    assert result["status"] != "accepted" and result["report"]["findings"][0]["nodes"] == [":t"]
    assert graph_of(result["data"]).value(NS.t, NS.n)


def test_the_previous_output_gains_only_what_is_new_in_the_ontology(inline):
    def run(ontology, *previous):
        files = [{"name": "old.ttl", "content": data} for data in previous]
        return generate.invoke({"ontologies": [inline(ontology)], "from_data": files, "seed": len(files)})["data"]

    first = run(ZOO)
    assert run(ZOO, first) == first
    old, new = graph_of(first), graph_of(run(f"{ZOO} :Bat a owl:Class ; rdfs:subClassOf :Animal .", first))
    [bat] = new.subjects(RDF.type, NS.Bat)
    assert set(old) < set(new) and {s for s, _, _ in set(new) - set(old)} == {bat}
    assert old.about(new.value(bat, NS.keeper))

    ringed = ":Owl rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :ring ; owl:minCardinality 1 ] ."
    new = graph_of(run(f"{ZOO} :ring a owl:DatatypeProperty . {ringed}", first))
    assert {(s, p) for s, p, _ in set(new) - set(old)} == {(owl, NS.ring) for owl in old.subjects(RDF.type, NS.Owl)}


@pytest.mark.parametrize("seed", range(8))
def test_any_part_of_valid_data_is_completed_and_then_needs_nothing_more(inline, seed):
    request = {"ontologies": [inline(ZOO)]} if seed % 2 else {"shapes": [inline(SHOP)]}
    rng, whole = Random(seed), graph_of(generate.invoke(request | {"seed": seed})["data"])
    part = [triple for triple in whole if rng.random() < 0.5]
    result = generate.invoke(request | {"from_data": [{"name": "part.nt", "content": to_lines(part)}]})
    assert result["status"] == "accepted" and set(part) <= set(graph_of(result["data"]))
    again = generate.invoke(request | {"from_data": [{"name": "all.ttl", "content": result["data"]}]})
    assert canonical_rows(graph_of(again["data"])) == canonical_rows(graph_of(result["data"]))


def test_a_file_with_both_vocabulary_and_instances_can_be_given_as_both(complete):
    both = f"{ZOO} :hedwig a :Owl, owl:NamedIndividual ."
    result = complete(both, ontology=both)
    assert result["status"] == "accepted" and graph_of(result["data"]).value(NS.hedwig, NS.keeper)


def test_a_class_tree_in_the_data_counts(complete):
    result = complete(":Regular rdfs:subClassOf :Customer . :bob a :Regular .")
    data = graph_of(result["data"])
    assert result["status"] == "accepted" and data.value(NS.bob, NS.email)
    assert (NS.Regular, RDFS.subClassOf, NS.Customer) in data


def test_a_refusal_names_what_is_broken_and_not_what_is_only_missing(complete):
    with pytest.raises(InputError, match=":channel") as raised:
        complete(':o a :Order ; :channel "post" .')
    assert len(str(raised.value).splitlines()) == 2


def test_blank_nodes_of_two_files_stay_apart(inline):
    files = [inline(f"_:a a :Owl ; :weight {weight} .", f"{weight}.ttl") for weight in ("1.5", "2.5")]
    data = graph_of(generate.invoke({"ontologies": [inline(ZOO)], "from_data": files})["data"])
    owls = [node for node in data.subjects(RDF.type, NS.Owl) if node.startswith("_:")]
    assert sorted(text(data.value(owl, NS.weight)) for owl in owls) == ["1.5", "2.5"]
    assert all(data.value(owl, NS.keeper) for owl in owls)


def test_given_instances_count_and_bulk_is_refused(complete):
    assert len(graph_of(complete(MINE, counts={"Order": 3})["data"]).subjects(RDF.type, NS.Order)) == 3
    with pytest.raises(InputError, match="it has 2 instances of :Order, and the count is 1"):
        complete(f"{MINE} :o a :Order .", counts={"Order": 1})
    for bulk in ({"triples": 1000}, {"recipe": {"classes": {}}}):
        with pytest.raises(InputError, match="--from does not go with --triples, --recipe"):
            complete(MINE, **bulk)


@pytest.mark.parametrize("prompt", [None, "A shop in Delft."])
def test_a_model_writes_what_is_missing_and_rewrites_nothing(complete, inline, monkeypatch, tmp_path, prompt):
    with ScriptedModel(cast()) as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        result = complete(MINE, prompt=prompt, context={"model": "openai:m", "store": tmp_path / "s.db"})
        calls = len(server.requests)
        assert complete(result["data"], context={"model": "openai:m"})["report"]["given"]["added"] == 0
        assert len(server.requests) == calls
    data = graph_of(result["data"])
    assert_kept(graph_of(inline(MINE)["content"]), result)
    assert list(data.objects(NS.order42, NS.status)) == ['"shipped"']
    assert "Scripted" in data.value(NS.alice, NS.email)
    with open_store(tmp_path / "s.db") as store:
        said = {fact.predicate: (fact.by, fact.source) for fact in store.facts() if fact.subject == NS.alice}
    assert said[NS.name] == ("file", "<urn:owlsmith:file:mine.ttl>") and said[NS.email][0] == "model"


def test_an_agent_cannot_remove_or_replace_a_given_value(complete, monkeypatch):
    edits = [
        Call("triplestore_remove", {"subject": ":alice", "predicate": ":fax"}),
        Call("triplestore_add", {"turtle": ':alice :name "Mallory" .', "replace": True}),
    ]
    done = Call("worker_progress", {"status": "DONE", "summary": "Done."})
    with ScriptedModel(cast(work=lambda request: done if turn(request) else edits)) as server:
        for name, value in (server.env() | {"OWLSMITH_WORKER__MODE": "tools"}).items():
            monkeypatch.setenv(name, value)
        result = complete(MINE, context={"model": "openai:m"})
    data = graph_of(result["data"])
    assert any("is the user's own data" in request.text for request in server.requests)
    assert [*data.objects(NS.alice, NS.name), *data.objects(NS.alice, NS.fax)] == ['"Alice Jansen"', '"12"']


@pytest.mark.parametrize(
    ("data", "is_hinted"),
    [
        (MINE, True),
        (":p1 a :Product .", True),
        (':p1 a :Product ; :name "Tea" . :p2 a :Product ; :name "Rice" .', False),
        (":tea a :Product, skos:Concept ; skos:inScheme :goods .", False),
    ],
)
def test_instance_data_given_as_an_ontology_gets_a_hint_and_reference_data_does_not(inline, data, is_hinted):
    report = generate.invoke({"ontologies": [inline(data)], "shapes": [inline(SHOP)]})["report"]
    assert any("--from" in note for note in report["notes"]) == is_hinted


def test_data_with_no_vocabulary_and_data_that_no_shape_reaches_are_explained(inline, complete):
    with pytest.raises(InputError, match="give it with --from"):
        generate.invoke({"ontologies": [inline(MINE)]})
    assert "No shape applies" in complete("<urn:a> a <https://example.org/ns#Order> .")["report"]["notes"][0]


def test_the_command_never_replaces_its_input_and_writes_nothing_for_broken_data(owlsmith, inline, tmp_path):
    for name, turtle in (("shop.ttl", SHOP), ("mine.ttl", MINE), ("bad.ttl", ':o a :Order ; :status "lost" .')):
        (tmp_path / name).write_text(inline(turtle)["content"])
    command = ("generate", "--shapes", "shop.ttl", "--from")
    assert "Kept the 12 given triples" in owlsmith(*command, "mine.ttl", "-o", "out.ttl").stderr
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert owlsmith(*command, "mine.ttl", "-o", "mine.ttl").returncode == 2
    broken = owlsmith(*command, "bad.ttl", "-o", "out.ttl")
    assert broken.returncode == 2 and '"lost"' in broken.stderr
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
