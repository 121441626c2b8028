import csv

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from owlsmith.adapters.store_file import open_store
from owlsmith.core.alignment.mapping_sets import read_mappings
from owlsmith.core.errors import InputError
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.ontology.reasoning.verdict import Consistency
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import local_name
from owlsmith.core.rdf.vocabulary import OWL, RDFS
from owlsmith.core.store import Fact
from owlsmith.graphs import build_integrate, integrate
from owlsmith.nodes.integrate.revision import Reviser
from owlsmith.state.settings import load_settings

SSSOM, THREAD = "mappings.sssom.tsv", {"configurable": {"thread_id": "1"}}
HEADER = "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\tmapping_justification\tconfidence\n"
SHARED = ":Bank a owl:Class . :Sensor a owl:Class . :owns a owl:ObjectProperty . :Jazz a skos:Concept ."
PREFIXES = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."""


def ontology(side, more):
    own = f"@prefix : <http://{side}.example/> . @prefix {side}: <http://{side}.example/> ."
    return {"name": f"{side}.ttl", "content": f"{PREFIXES} {own} {SHARED} {more}"}


A = ontology("a", ":Tendon rdfs:subClassOf :Rope . :Rope a owl:Class . :Tendon a owl:Class .")
B = ontology("b", ":Tendon a owl:Class ; owl:disjointWith :Cable . :Cable a owl:Class .")
REQUEST = {"source": A, "target": B, "tasks": ["match"]}
SWAPPED = REQUEST | {"source": B, "target": A}


@pytest.fixture(autouse=True)
def no_reasoner(monkeypatch):
    """Its process costs more than all else here, and test_integrate_coherence.py covers it."""
    monkeypatch.setattr("owlsmith.nodes.integrate.coherence.check_classes", lambda *_, **__: Consistency())


def sssom(*rows):
    lines = ("\t".join(cell.strip("-") for cell in row.split()) for row in rows)
    return {"name": "mine.tsv", "content": HEADER + "\n".join(lines)}


def run(*rows, request=REQUEST, store=None):
    return integrate.invoke(request | {"decisions": [sssom(*rows)] if rows else []}, context={"store": store})


def relations(result):
    return {local_name(f"<{row['subject_id']}>"): row["relation"] for row in result["matches"]}


def bridge(result):
    short = (" ".join(map(local_name, triple)) for triple in parse(result["files"]["bridge.ttl"], "b.ttl").graph)
    return set(short)


def mappings(result):
    lines = (line for line in result["files"][SSSOM].splitlines() if line[0] != "#")
    return {row["subject_id"][2:]: row for row in csv.DictReader(lines, delimiter="\t")}


def row(one, other, decision="accept", relation="equivalent"):
    return {"subject_id": f"a:{one}", "relation": relation, "object_id": f"b:{other}", "decision": decision}


def test_each_relation_reaches_every_file_and_is_the_right_axiom():
    result = run(
        "a:Rope skos:broadMatch b:Sensor",
        "b:owns rdfs:subPropertyOf a:owns",
        "a:Jazz skos:narrowMatch b:Jazz",
        "a:Bank skos:closeMatch b:Bank",
        "a:Sensor skos:relatedMatch b:Sensor",
    )

    assert bridge(result) == {
        *("Rope subClassOf Sensor", "owns subPropertyOf owns", "Jazz narrowMatch Jazz"),
        *("Bank closeMatch Bank", "Sensor relatedMatch Sensor", "Tendon equivalentClass Tendon"),
    }
    merged = parse(result["files"]["merged.ttl"], "m.ttl").graph
    assert ("<http://b.example/owns>", RDFS.subPropertyOf, "<http://a.example/owns>") in merged
    for name in (SSSOM, "alignment.rdf"):
        read = read_mappings(result["files"][name], name)
        assert {local_name(mapping.subject): mapping.relation for mapping in read} == relations(result)
    assert result["files"]["alignment.rdf"].count("&gt;") == 2 and relations(result)["owns"] == "narrowMatch"


def test_a_programs_row_is_not_curated_and_only_a_very_likely_one_is_an_axiom():
    result = run("a:Rope skos:broadMatch b:Bank - semapv:LexicalMatching 0,7")

    assert mappings(result)["Rope"]["mapping_justification"] == "semapv:LexicalMatching"
    assert "Rope broadMatch Bank" in bridge(result)
    assert ("rope", "only probable", "file") in {
        (r["subject_label"].lower(), r["reason"], r["tier"]) for r in result["queue"]
    }


def test_decisions_survive_the_round_trip_and_an_edited_row_is_a_decision():
    first = run("a:Bank skos:exactMatch b:Bank Not", "a:Sensor skos:broadMatch b:Sensor")
    given = {"name": SSSOM, "content": first["files"][SSSOM]}

    again = integrate.invoke(REQUEST | {"decisions": [given]})
    edited = given | {"content": given["content"].replace("skos:exactMatch\tb:owns", "skos:closeMatch\tb:owns")}
    changed = integrate.invoke(REQUEST | {"decisions": [edited]})

    assert again["files"] == first["files"]
    curated = {name for name, row in mappings(again).items() if "Manual" in row["mapping_justification"]}
    assert curated == {"Bank", "Sensor"} and "Bank" not in relations(again)
    assert (mappings(again)["Bank"]["predicate_modifier"], mappings(again)["Bank"]["confidence"]) == ("Not", "1")
    assert "Manual" in mappings(changed)["owns"]["mapping_justification"] and "owns closeMatch owns" in bridge(changed)


def test_a_knock_on_change_is_listed_and_goes_to_review():
    result = run("a:Rope skos:exactMatch b:Cable")

    (change,) = result["report"]["knock_on"]
    assert (change["subject_id"], change["before"], change["after"]) == (
        "http://a.example/Tendon",
        "matched",
        "left out",
    )
    assert "disjoint" in change["why"] and result["queue"][0]["reason"] == "a decision changed it"


def test_a_review_refuses_rivals_and_stops_again_for_knock_on_changes():
    graph, doubt = (
        build_integrate(checkpointer=InMemorySaver()),
        sssom("a:Rope skos:closeMatch b:Bank - LexicalMatching .6"),
    )
    graph.invoke(REQUEST | {"review": "human", "decisions": [doubt]}, THREAD)

    def answer(given):
        result = graph.invoke(Command(resume=given), THREAD)
        return result["__interrupt__"][0].value if "__interrupt__" in result else result

    assert "equivalent to both" in answer([row("Rope", "Cable"), row("Rope", "Bank")])["problem"]
    assert [change["subject_id"] for change in answer([row("Rope", "Cable")])["knock_on"]] == [
        "http://a.example/Tendon"
    ]
    result = answer({"rows": [row("Rope", "Cable", "clear"), row("Rope", "Bank")], "final": True})
    assert relations(result).keys() & {"Tendon", "Bank"} == {"Tendon"}


def test_a_finished_run_is_revised_as_a_new_run_would_decide():
    graph = build_integrate(checkpointer=InMemorySaver())
    own = graph.invoke({"source": A, "target": B}, THREAD)
    state = graph.get_state(THREAD).values
    earlier = {name: value for name, value in state.items() if name not in ("clashes", "knock_on", "shown")}
    rows = [row("Rope", "Cable"), row("Bank", "Bank"), row("Bank", "Bank", relation="narrowMatch")]
    fresh = run("a:Rope skos:exactMatch b:Cable", "a:Bank skos:narrowMatch b:Bank", request={"source": A, "target": B})

    for reviser in (Reviser(load_settings(), state), Reviser(load_settings(), earlier)):
        quick = reviser.revise(rows)

        assert reviser.output([]) == own and reviser.output(rows) == fresh
        assert [change["subject_id"] for change in quick.knock_on] == ["http://a.example/Tendon"]
        assert quick.output["report"]["coherence"]["status"] == "not fully checked"


def test_a_stores_decisions_bind_later_runs_in_either_direction(tmp_path):
    path, (bank, sensor, owns) = (
        tmp_path / "s.db",
        ([f"<http://{s}.example/{n}>" for s in "ab"] for n in ("Bank", "Sensor", "owns")),
    )
    run(store=path)
    run("a:Bank skos:exactMatch b:Bank Not", "a:Sensor skos:broadMatch b:Sensor", store=path)
    with open_store(path) as store:
        store.retract([(owns[0], OWL.equivalentProperty, owns[1])], "<urn:me>", "person")
        store.add([Fact("<http://a.example/Rope>", OWL.equivalentClass, "<http://b.example/Bank>", source="<urn:me>")])

    forward, back = run(store=path), run(request=SWAPPED, store=path)

    assert relations(forward) == {
        "Sensor": "broadMatch",
        "Rope": "equivalent",
        "Tendon": "equivalent",
        "Jazz": "equivalent",
    }
    assert relations(back) == {
        "Sensor": "narrowMatch",
        "Bank": "equivalent",
        "Tendon": "equivalent",
        "Jazz": "equivalent",
    }
    with open_store(path) as store:
        assert not store.why(bank[0], OWL.equivalentClass, bank[1]) and not store.why(
            sensor[1], RDFS.subClassOf, sensor[0]
        )
    with pytest.raises(InputError, match="equivalent to both"):
        run("a:Bank skos:exactMatch b:Bank", store=path)
    run("a:Sensor skos:exactMatch b:Sensor", "a:owns skos:exactMatch b:owns", request=SWAPPED, store=path)
    assert relations(run(store=path)) == relations(forward) | {"Sensor": "equivalent", "owns": "equivalent"}


def test_the_stores_queue_refuses_the_rival_of_a_match_and_its_rejections_hold(tmp_path):
    path, rival = tmp_path / "s.db", "a:Rope skos:exactMatch b:Bank - LexicalMatching .6"
    run(rival, store=path)
    with open_store(path) as store:
        queue = ReviewQueue(store)
        (item,) = (item for item in queue.items() if item.payload["subject_id"].endswith("Rope"))
        with pytest.raises(InputError, match="Retract that first"):
            queue.decide(item.id, "approved")
        queue.decide(item.id, "rejected", "no")

    (denied,) = (m for m in read_mappings(run(request=SWAPPED, store=path)["files"][SSSOM], "f") if m.negated)
    assert (denied.subject, denied.object) == ("<http://b.example/Bank>", "<http://a.example/Rope>")


def test_the_rival_of_an_earlier_runs_match_waits_until_a_person_accepts_it(tmp_path):
    path, rope = tmp_path / "s.db", "<http://a.example/Rope>"
    earlier = A | {"content": A["content"].replace(":Bank a owl:Class .", "")}
    run("a:Rope skos:exactMatch b:Bank - LexicalMatching", request=REQUEST | {"source": earlier}, store=path)

    second = run(store=path)["report"]["store"]
    third = run("a:Bank skos:exactMatch b:Bank", request=SWAPPED, store=path)["report"]["store"]

    assert second["queued"] == 1 and "it holds 'rope' equivalent 'bank'" in second["warnings"][0].lower()
    assert "which a decision replaced" in third["warnings"][0]
    with open_store(path) as store:
        assert not store.why(rope, OWL.equivalentClass, "<http://b.example/Bank>") and not ReviewQueue(store).items()


def test_a_reference_scores_the_other_relations_whichever_way_it_is_written():
    rows = "a:Rope skos:broadMatch b:Sensor", "a:Bank skos:closeMatch b:Bank"
    reference = {"name": "reference.rdf", "content": run(*rows)["files"]["alignment.rdf"]}

    score = run(rows[0], request=SWAPPED | {"reference": reference})["report"]["score"]

    assert (score["other_relations"], score["recall"]) == ({"found": 1, "reference": 2}, 1)


def test_two_versions_are_pointed_to_diff():
    newer = A | {"content": A["content"] + " :Chain a owl:Class ."}

    assert "owlsmith diff" in run(request=REQUEST | {"target": newer})["report"]["notes"][0]
    assert "owlsmith diff" not in " ".join(run()["report"]["notes"])
