import io

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from owlsmith.adapters.translation import translate
from owlsmith.core.alignment.mapping_sets import read_mappings
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import OWL
from owlsmith.graphs import build_integrate, integrate
from owlsmith.nodes.integrate.revision import Reviser
from owlsmith.state.settings import load_settings

SOURCE = """@prefix a: <urn:a:> .
a:ada a a:Person ; a:name "Ada Stone" ; a:birthDate "1961-03-14" .
a:john a a:Person ; a:name "John Reed" ; a:birthDate "1950-07-02" .
a:eve a a:Person ; a:name "Eve Marsh" .
"""
TARGET = """@prefix b: <urn:b:> .
b:1 a b:Person ; b:name "Ada Stone" ; b:birthDate "1961-03-14" .
b:2 a b:Person ; b:name "John Reed" ; b:birthDate "1987-11-23" .
b:3 a b:Person ; b:name "Eve Marsh" .
"""
ADA, EVE = ("<urn:a:ada>", "<urn:b:1>"), ("<urn:a:eve>", "<urn:b:3>")


@pytest.fixture
def asked(inline):
    def request(source="", target="", **more):
        files = {"source": inline(SOURCE + source, "a.ttl"), "target": inline(TARGET + target, "b.ttl")}
        return files | {"instances": True, "tasks": ["match"]} | more

    return request


def same(output):
    return set(parse(output["files"]["merged.ttl"], "merged.ttl").graph.pairs(OWL.sameAs))


def decided(*rows):
    lines = (f"{one[1:-1]}\t{other[1:-1]}\t{word}\n" for (one, other), word in rows)
    return [{"name": "review.tsv", "content": "subject_id\tobject_id\tdecision\n" + "".join(lines)}]


def test_only_the_very_likely_are_the_same_and_translate_follows(asked):
    output, written = integrate.invoke(asked()), io.BytesIO()
    assert same(output) == {ADA}
    assert [(row["subject_label"], row["now"]) for row in output["queue"]] == [("Eve Marsh", "matched")]
    assert output["report"]["individuals"] == {"source": 3, "target": 3, "matches": 2, "same_as": 1, "review": 1}
    translate(asked()["source"], {"name": "m.tsv", "content": output["files"]["mappings.sssom.tsv"]}, written)
    named = parse(written.getvalue(), "out").graph.pairs("<urn:b:name>")
    assert [term for term, _ in named] == ["<urn:b:1>", "<urn:a:john>", "<urn:a:eve>"]


def test_decisions_hold_through_the_sssom_file_and_a_store_in_either_direction(asked, tmp_path):
    context = {"store": str(tmp_path / "store.db")}
    first = integrate.invoke(asked(decisions=decided((ADA, "reject"), (EVE[::-1], "accept"))), context=context)
    sssom = {"name": "m.sssom.tsv", "content": first["files"]["mappings.sssom.tsv"]}
    rows = [row for row in read_mappings(sssom["content"], "m") if row.subject_type == "owl named individual"]
    assert [(row.subject, row.negated, row.curated) for row in rows] == [(EVE[0], False, True), (ADA[0], True, True)]
    assert same(first) == same(integrate.invoke(asked(decisions=[sssom]))) == {EVE}
    swapped = asked() | {"source": asked()["target"], "target": asked()["source"]}
    assert same(integrate.invoke(swapped, context=context)) == {EVE[::-1]}


def test_a_review_may_overrule_a_match_and_what_it_displaces_is_listed(asked):
    graph, config = build_integrate(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke(asked(review="human"), config)
    rows = [{"subject_id": "urn:a:eve", "object_id": "urn:b:1", "decision": "accept"}]
    revision = Reviser(load_settings(), graph.get_state(config).values).revise(rows)
    assert "Ada Stone" in [row["subject_label"] for row in revision.knock_on]
    output = graph.invoke(Command(resume=rows), config)
    output = graph.invoke(Command(resume="done"), config) if "__interrupt__" in output else output
    assert same(output) == same(revision.output) == {(EVE[0], ADA[1])}


def test_the_reasoner_withdraws_a_link_that_contradicts_the_data_unless_a_person_accepted_it(asked):
    mother = ":mother a owl:FunctionalProperty, owl:ObjectProperty . :x owl:differentFrom :y ."
    request = asked(f"a:ada :mother :x . {mother}", "b:1 :mother :y .")
    output = integrate.invoke(request)
    assert (same(output), output["report"]["coherence"]["status"]) == (set(), "coherent")
    assert "it makes the merge inconsistent" in [row["reason"] for row in output["queue"]]
    output = integrate.invoke(request | {"decisions": decided((ADA, "accept"))})
    assert same(output) == {ADA}
    assert [fault["cause"] for fault in output["report"]["coherence"]["inconsistencies"]] == ["accepted matches"]
