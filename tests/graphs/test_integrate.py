import asyncio
import json

import pytest
import rdflib
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pairs import Pair
from rdflib.compare import isomorphic

from owlsmith.core.errors import InputError
from owlsmith.graphs import build_integrate, integrate
from owlsmith.state.settings import Settings

THREAD = {"configurable": {"thread_id": "1"}}
SHOP, LIB = "https://example.org/bookshop#", "https://example.org/library#"


@pytest.fixture
def examples(root, library):
    return {"source": str(root / "examples" / "bookshop.ttl"), "target": library}


def pairs(rows):
    return {(row["subject_label"], row["object_label"]) for row in rows}


def other(inline, turtle):
    file = inline(turtle, "target.ttl")
    return file | {"content": file["content"].replace("example.org/ns#", "example.org/other#")}


def table(*rows):
    return {"name": "review.tsv", "content": "\n".join(("subject_id\trelation\tobject_id\tdecision", *rows))}


def test_it_matches_completes_and_places_with_no_model(examples):
    result = integrate.invoke(examples)

    assert pairs(result["matches"]) >= {("writer", "Author"), ("organization", "Organisation"), ("ISBN", "ISBN")}
    assert pairs(result["edges"]) == {("phrase book", "book")}
    assert pairs(result["placements"]) >= {("customer", "Person"), ("picture book", "Book")}
    rows = [*result["matches"], *result["edges"], *result["placements"]]
    assert all(row["tier"] == "evidence" and row["evidence"] and 0 < row["confidence"] <= 1 for row in rows)
    assert result["report"]["tokens"] == 0
    assert asyncio.run(integrate.ainvoke(examples)) == result


def test_the_merge_is_both_ontologies_and_the_matches_and_no_proposal(examples):
    result = integrate.invoke(examples)

    expected = rdflib.Graph().parse(examples["source"]).parse(examples["target"])
    for row in result["matches"]:
        one, two = rdflib.URIRef(row["subject_id"]), rdflib.URIRef(row["object_id"])
        is_class = (one, rdflib.RDF.type, rdflib.OWL.Class) in expected
        axiom = rdflib.OWL.equivalentClass if is_class else rdflib.OWL.equivalentProperty
        is_sure = row["confidence"] >= 0.9 and not row["reason"]
        assert is_sure or row in result["queue"]
        expected.add((one, axiom if is_sure else rdflib.SKOS.closeMatch, two))
    assert isomorphic(rdflib.Graph().parse(data=result["files"]["merged.ttl"], format="turtle"), expected)


def test_a_tie_goes_to_review_and_only_one_side_is_merged(inline):
    result = integrate.invoke(
        {
            "source": inline(":Pupil rdfs:subClassOf :Learner ."),
            "target": other(inline, ":Learner rdfs:subClassOf :Pupil ."),
        }
    )

    assert len(result["matches"]) == 1
    assert sorted((row["reason"], row["now"]) for row in result["queue"]) == [
        ("a tie", "left out"),
        ("a tie", "matched"),
    ]


def test_an_edge_that_the_other_ontology_rules_out_is_withdrawn(inline):
    books = " ".join(f":{kind}Book rdfs:subClassOf :Book ." for kind in ("Picture", "Travel", "School", "Cookery"))
    request = {"source": inline(f"{books} :OrderBook a owl:Class ."), "about": ["OrderBook"]}
    target = ":Book a owl:Class . :OrderBook rdfs:subClassOf :Ledger ."

    free = integrate.invoke(request | {"target": other(inline, target)})
    barred = integrate.invoke(request | {"target": other(inline, f"{target} :Ledger owl:disjointWith :Book .")})

    assert ("Order Book", "Book") in {(a.title(), b.title()) for a, b in pairs(free["edges"])}
    assert [edge for edge in barred["edges"] if "/ns#" in edge["subject_id"]] == []
    assert barred["report"]["checks"]["proposals_withdrawn"] == 1
    assert "'ledger' and 'book', which are disjoint" in barred["queue"][0]["evidence"][-1]


def test_decisions_hold_against_the_evidence(examples):
    decisions = table(
        f"{SHOP}Book\tequivalent\t{LIB}Book\treject",
        f"{SHOP}Customer\tequivalent\t{LIB}Member\taccept",
        f"{SHOP}PhraseBook\tsubClassOf\t{SHOP}Book\treject",
        f"{SHOP}PostalAddress\tplacedUnder\t{LIB}Room\taccept",
    )

    result = integrate.invoke(examples | {"decisions": [decisions]})

    assert ("customer", "Member") in pairs(result["matches"])
    assert pairs(result["matches"]).isdisjoint({("book", "Book"), ("club member", "Member")})
    assert result["edges"] == []
    assert [(p["object_label"], p["tier"]) for p in result["placements"] if p["subject_label"] == "postal address"] == [
        ("Room", "person")
    ]
    again = integrate.invoke(
        examples | {"decisions": [{"name": "review.tsv", "content": result["files"]["review.tsv"]}]}
    )
    assert again["files"] == result["files"]


def test_a_rejected_placement_gives_way_to_the_next_or_to_none(examples):
    result = integrate.invoke(examples | {"decisions": [table(f"{SHOP}Customer\tplacedUnder\t{LIB}Person\treject")]})

    assert ("customer", "Person") not in pairs(result["placements"])
    assert "customer" in result["files"]["placements.tsv"]


def test_two_accepted_rivals_are_refused(examples):
    decisions = table(*(f"{SHOP}{name}\t\t{LIB}Member\tyes" for name in ("Customer", "ClubMember")))

    with pytest.raises(InputError, match=r"'Member' .* both 'customer' .* and 'club member'"):
        integrate.invoke(examples | {"decisions": [decisions]})


def test_its_own_sssom_goes_back_in_and_serves_as_a_reference(examples):
    first = integrate.invoke(examples)
    files = [{"name": name, "content": first["files"][name]} for name in ("mappings.sssom.tsv", "alignment.rdf")]

    for reference in files:
        second = integrate.invoke(examples | {"decisions": files[:1], "reference": reference})

        assert second["report"]["tiers"]["matches"] == {"evidence": len(first["matches"])}
        assert second["report"]["score"]["f1"] == 1
    swapped = integrate.invoke({"source": examples["target"], "target": examples["source"], "reference": files[1]})
    assert swapped["report"]["score"]["recall"] > 0.9


def test_the_queue_is_an_interrupt_that_survives_a_bad_answer_and_another_process(examples):
    saver = InMemorySaver()
    waiting = (
        build_integrate(checkpointer=saver).invoke(examples | {"review": "human"}, THREAD)["__interrupt__"][0].value
    )
    ids = {item["subject_label"]: item["id"] for item in waiting["queue"]}
    graph = build_integrate(checkpointer=saver)

    again = graph.invoke(Command(resume={"accept": [99]}), THREAD)["__interrupt__"][0].value
    result = graph.invoke(Command(resume={"accept": [ids["postal address"]]}), THREAD)

    assert again["problem"] == "the queue has no item 99."
    assert ("postal address", "Address") in pairs(result["matches"])
    assert "postal address" not in {row["subject_label"] for row in result["placements"]}


def test_a_second_run_on_a_thread_inherits_nothing(examples):
    graph, pair = build_integrate(checkpointer=InMemorySaver()), Pair(2)
    graph.invoke(pair.request, THREAD)

    assert graph.invoke(examples, THREAD) == integrate.invoke(examples)


def test_a_background_ontology_links_names_that_share_nothing(inline):
    request = {"source": inline(":Aubergine a owl:Class ."), "target": other(inline, ":Eggplant a owl:Class .")}
    background = inline(':v a owl:Class ; rdfs:label "aubergine" ; skos:altLabel "eggplant" .', "plants.ttl")

    assert integrate.invoke(request)["matches"] == []
    assert "plants.ttl" in " ".join(integrate.invoke(request | {"background": [background]})["matches"][0]["evidence"])


def test_labels_stay_text_in_a_spreadsheet(inline):
    label = '=HYPERLINK(\\"http://example.org\\")\\tx;=1'
    turtle = f':A a owl:Class ; rdfs:label "{label}" . :B rdfs:subClassOf :A ; rdfs:label "@SUM(1)" .'
    target = other(inline, f':A a owl:Class ; rdfs:label "{label}" .')

    files = integrate.invoke({"source": inline(turtle), "target": target})["files"]

    cells = [
        cell
        for name in ("mappings.sssom.tsv", "placements.tsv")
        for line in files[name].splitlines()
        for cell in line.split("\t")
    ]
    assert "'@SUM(1)" in cells
    assert not [cell for cell in cells if cell.lstrip('"').startswith(("=", "@"))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": {"name": "data.ttl", "content": "<urn:a> <urn:b> 1 ."}}, "data.ttl: there is nothing to match"),
        ({"policy": "api"}, "the policy api needs a model"),
        ({"tasks": ["dance"]}, "tasks cannot be 'dance'"),
        ({"about": ["Unicorn"]}, "neither ontology has a class 'Unicorn'"),
        ({"reference": {"name": "r.rdf", "content": "<a/>"}}, "r.rdf: has no match between these two"),
        ({"decisions": [table(f"{SHOP}Unicorn\t\t{LIB}Book\taccept")]}, "neither ontology has the term"),
    ],
)
def test_bad_input_is_named(examples, change, message):
    with pytest.raises(InputError, match=message):
        integrate.invoke(examples | change)


@pytest.mark.parametrize("field", ["source", "reference", "decisions", "background"])
def test_no_input_reads_a_local_file_where_that_is_forbidden(library, field):
    request = Pair(1).request | {field: [library] if field in ("decisions", "background") else library}

    with pytest.raises(InputError, match="local files may not be read"):
        build_integrate(Settings(allow_local_files=False)).invoke(request)


def test_the_report_is_the_file(examples):
    result = integrate.invoke(examples)

    assert json.loads(result["files"]["report.json"]) == result["report"]


def test_the_merge_imports_only_what_it_does_not_hold(inline, library, tmp_path):
    (tmp_path / "base.ttl").write_text(inline(":Thing a owl:Class .")["content"])
    own = ":o a owl:Ontology ; owl:imports <base.ttl>, <urn:gone:1>, <urn:gone:2> . :Book a owl:Class ."
    (tmp_path / "own.ttl").write_text(inline(own)["content"])

    result = integrate.invoke({"source": str(tmp_path / "own.ttl"), "target": library}, context={"offline": True})

    merged = rdflib.Graph().parse(data=result["files"]["merged.ttl"], format="turtle")
    assert {*map(str, merged.objects(None, rdflib.OWL.imports))} == {"urn:gone:1", "urn:gone:2"}
    assert (rdflib.URIRef("http://example.org/ns#Thing"), None, None) in merged
    assert [note[:30] for note in result["report"]["notes"]] == ["2 imports could not be loaded:"]


def test_an_edge_that_two_versions_lack_is_proposed_once(examples):
    result = integrate.invoke(examples | {"target": examples["source"], "about": ["phrase book"]})

    assert [row["subject_label"] for row in result["edges"]] == ["phrase book"]


def test_curies_are_ascii_and_still_name_the_very_terms(inline):
    turtle = ":心臓 a owl:Class . :Größe a owl:Class ."
    request = {"source": inline(turtle), "target": other(inline, turtle)}

    sssom = integrate.invoke(request)["files"]["mappings.sssom.tsv"]

    assert all(line.split("\t")[0].isascii() for line in sssom.splitlines() if not line.startswith("#"))
    curated = sssom.replace("LexicalMatching", "ManualMappingCuration")
    again = integrate.invoke(request | {"decisions": [{"name": "m.tsv", "content": curated}]})
    assert again["report"]["tiers"]["matches"] == {"person": 2}


def test_no_edge_is_proposed_for_a_class_of_another_vocabulary(inline):
    def subjects(door):
        kinds = " ".join(f":{kind}Door rdfs:subClassOf :Door ." for kind in ("Front", "Back", "Barn"))
        source = inline(f"{kinds} {door} a owl:Class .")
        result = integrate.invoke({"source": source, "target": other(inline, ":Owl a owl:Class .")})
        return [row["subject_label"] for row in result["edges"]]

    assert subjects(":SlidingDoor") == ["sliding door"]
    assert subjects("<http://elsewhere.example/SlidingDoor>") == []
