import random
from itertools import combinations

import pytest

from owlsmith.adapters.processes.reasoner import check_classes
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.graphs import integrate

HEADER = """@prefix {side}: <http://{side}.example/> . @prefix : <http://{side}.example/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . :Party a owl:Class .
"""
CONTRACT = (
    ":Contract a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :code ; owl:minCardinality 1 ] ."
)
CODE = ":code a owl:DatatypeProperty ; rdfs:range {} ."
TEXT, NUMBER = CODE.format("xsd:string"), CODE.format("xsd:integer")


def run(source, target, accepted=()):
    files = {
        role: {"name": f"{side}.ttl", "content": HEADER.format(side=side) + text}
        for role, side, text in (("source", "a", source), ("target", "b", target))
    }
    rows = "".join(f"a:{one},b:{other},accept\n" for one, other in accepted)
    decisions = [{"name": "d.csv", "content": f"subject_id,object_id,decision\n{rows}"}] if accepted else []
    return integrate.invoke(files | {"decisions": decisions, "tasks": ["match"]}, context={"offline": True})


def matched(result):
    return {row["subject_id"].rsplit("/")[-1] for row in result["matches"]}


def faults(result, extra=""):
    found = check_classes(parse(result["files"]["merged.ttl"] + extra, "m.ttl").graph, Prefixes(), 20, explain=0)
    return bool(found.ontology_conflicts), set(found.unsatisfiable)


@pytest.mark.parametrize(
    ("one", "other", "clashes"),
    [
        ("xsd:string", "xsd:integer", True),
        ("xsd:dateTime", "xsd:anyURI", True),
        ("xsd:double", "xsd:decimal", True),
        ("xsd:negativeInteger", "xsd:unsignedByte", True),
        ("xsd:int", "xsd:decimal", False),
        ("xsd:token", "xsd:string", False),
    ],
)
def test_ranges_that_share_no_value_withdraw_the_match_of_a_required_property(one, other, clashes):
    result = run(CONTRACT + CODE.format(one), CODE.format(other))

    assert matched(result) == ({"Party"} if clashes else {"Party", "code"})
    assert result["report"]["coherence"]["status"] == "coherent"
    assert ("equivalentProperty" in result["files"]["merged.ttl"]) != clashes


def test_a_withdrawn_match_goes_to_review_with_the_axioms_and_the_labels_of_codes():
    source = CONTRACT.replace(":Contract", ':C0042 rdfs:label "deal" ;') + TEXT

    result = run(source, NUMBER)

    (row,), (conflict,) = result["queue"], result["report"]["conflicts"]
    assert (row["subject_label"], row["now"], row["reason"]) == ("code", "left out", "it makes a class unsatisfiable")
    assert (conflict["kind"], conflict["removed"], len(conflict["axioms"])) == ("unsatisfiable class", True, 4)
    for words in ("would make 'deal' unsatisfiable", "a:C0042 'deal' subClassOf", "b:code range xsd:integer"):
        assert words in result["files"]["review.tsv"]


def test_a_match_that_contradicts_an_individual_is_withdrawn():
    result = run(f'{TEXT} :deal :code "x" .', NUMBER)

    assert matched(result) == {"Party"}
    assert [row["reason"] for row in result["queue"]] == ["it makes the merge inconsistent"]


OWNS = (
    ":Landlord a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :owns ; owl:someValuesFrom :House ] ."
    ':House a owl:Class ; rdfs:label "big town house" . :owns a owl:ObjectProperty .',
    ':owns a owl:ObjectProperty ; rdfs:range :Car . :Home a owl:Class ; rdfs:label "big old town house" ;'
    "owl:disjointWith :Car .",
)


def test_the_less_confident_match_goes_unless_a_person_accepted_it():
    assert matched(run(OWNS[0], OWNS[1].replace("owl:disjointWith", "rdfs:seeAlso"))) == {"Party", "owns", "House"}
    assert matched(run(*OWNS)) == {"Party", "owns"}
    assert matched(run(*OWNS, accepted=[("House", "Home")])) == {"Party", "House"}


@pytest.mark.parametrize(
    ("facts", "status", "kept_as"),
    [("", "unsatisfiable classes", "unsatisfiable"), (":deal a :Contract .", "inconsistent", "inconsistencies")],
)
def test_an_accepted_match_stays_and_its_harm_is_named_while_other_harm_is_removed(facts, status, kept_as):
    result = run(CONTRACT + TEXT + facts + OWNS[0], NUMBER + OWNS[1], accepted=[("code", "code")])

    coherence = result["report"]["coherence"]
    assert matched(result) == {"Party", "code", "owns"}
    assert (coherence["status"], [fault["cause"] for fault in coherence[kept_as]]) == (status, ["accepted matches"])
    assert [conflict["removed"] for conflict in result["report"]["conflicts"]] == [True, False]


@pytest.mark.parametrize(
    ("flaw", "status", "kept_as"),
    [
        (":Lease rdfs:subClassOf :Party, [ owl:complementOf :Party ] .", "unsatisfiable classes", "unsatisfiable"),
        (":al a :Party, [ owl:complementOf :Party ] .", "inconsistent", "inconsistencies"),
        (":al :code 1 .", "inconsistent", "inconsistencies"),
    ],
)
def test_what_was_wrong_before_is_reported_and_costs_no_match(flaw, status, kept_as):
    result = run(CONTRACT + TEXT + flaw, NUMBER)

    coherence = result["report"]["coherence"]
    assert matched(result) == {"Party"}
    assert (coherence["status"], [fault["cause"] for fault in coherence[kept_as]]) == (status, ["the ontologies"])
    assert f"a{flaw.split()[0]}" in " ".join(coherence[kept_as][0]["axioms"])


def test_a_flood_of_inconsistent_facts_does_not_hide_a_harmful_match():
    facts = " ".join(f':p{number} :age "{number}" .' for number in range(80))

    result = run(f"{CONTRACT} {TEXT} :age rdfs:range xsd:integer . {facts}", NUMBER)

    assert (matched(result), result["report"]["coherence"]["status"]) == ({"Party"}, "inconsistent")


def test_a_class_that_was_unsatisfiable_is_no_reason_to_withdraw_a_match():
    result = run(f"{CONTRACT} {TEXT} :Contract rdfs:subClassOf owl:Nothing .", NUMBER)

    assert matched(result) == {"Party", "code"}


def test_a_match_that_an_ontology_states_itself_is_not_blamed():
    result = run(CONTRACT + TEXT + ":code owl:equivalentProperty <http://b.example/code> .", NUMBER)

    assert result["report"]["conflicts"] == []
    assert [fault["cause"] for fault in result["report"]["coherence"]["unsatisfiable"]] == ["the ontologies"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (":o a owl:Ontology ; owl:imports <urn:gone:1> .", "1 missing import"),
        (CONTRACT.replace("1 ]", '"some" ]'), "left out an axiom"),
    ],
)
def test_less_than_all_is_never_called_coherent(source, reason):
    result = run(source, NUMBER)

    assert result["report"]["coherence"]["status"] == "not fully checked"
    assert reason in result["report"]["coherence"]["unchecked"][0]
    assert "coherent" not in result["files"]["report.json"]


def random_side(draw):
    classes, roles = ("Apple", "Brick", "Cloud", "Drum", "Eagle"), ("feeds", "guards", "hides")
    lines = [f":{name} a owl:Class ." for name in classes] + [f":{name} a owl:ObjectProperty ." for name in roles]
    lines += [f":{a} owl:disjointWith :{b} ." for a, b in draw.sample([*combinations(classes, 2)], 3)]
    for _ in range(3):
        role, one, other, third = draw.choice(roles), *draw.choices(classes, k=3)
        kind = draw.choice(("owl:someValuesFrom", "owl:someValuesFrom", "owl:allValuesFrom"))
        lines.append(f":{one} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :{role} ; {kind} :{other} ] .")
        lines.append(f":{draw.choice(roles)} rdfs:{draw.choice(('domain', 'range'))} :{third} .")
    return " ".join(lines)


def equivalence(one, other):
    return f"<{one}> owl:equivalent{'Class' if one.rsplit('/')[-1].istitle() else 'Property'} <{other}> ."


def test_the_merge_gains_no_fault_and_each_withdrawn_match_would_add_one():
    withdrawn = 0
    for seed in range(12):
        draw = random.Random(seed)
        sides = random_side(draw), random_side(draw)
        alone = {"files": {"merged.ttl": "".join(HEADER.format(side=s) + t for s, t in zip("ab", sides, strict=True))}}

        result = run(*sides)

        assert faults(result) == faults(alone)
        kept = "".join(equivalence(row["subject_id"], row["object_id"]) for row in result["matches"])
        assert faults(result, kept) == faults(alone)
        for conflict in (conflict for conflict in result["report"]["conflicts"] if conflict["axioms"]):
            assert faults(result, kept + equivalence(*conflict["match"])) != faults(alone)
            withdrawn += 1
    assert withdrawn >= 6
