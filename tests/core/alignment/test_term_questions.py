"""Questions about terms, from retrieval to rulings. The answers here are scripted."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.blackboard import Blackboard
from owlsmith.core.alignment.entities import Entity, EntitySet, Name
from owlsmith.core.alignment.implied_links import without_implied_links
from owlsmith.core.alignment.match_prompts import MatchPrompts
from owlsmith.core.alignment.matching import Candidate
from owlsmith.core.alignment.probes import probes
from owlsmith.core.alignment.questions import Judgement, match_questions
from owlsmith.core.alignment.relations import BROAD, CLOSE, EXACT, NARROW, VERY_LIKELY
from owlsmith.core.alignment.routing import RoutingRules, next_round, open_questions
from owlsmith.core.alignment.rulings import Ruling, rule
from owlsmith.core.alignment.term_candidates import retrieve
from owlsmith.core.alignment.term_questions import with_term_questions
from owlsmith.core.rdf.traversal import reachable


def ontology(side, outline, **changes):
    """From "child<parent" items. `changes` are further fields, by name."""
    entities = {}
    for name, *parents in (item.strip().split("<") for item in outline.split(",")):
        entity = Entity(
            f"<{side}:{name}>", "class", name, (Name(name),), parents=tuple(f"<{side}:{p}>" for p in parents)
        )
        entities[entity.iri] = replace(entity, **changes.get(name, {}))
    return EntitySet(side, entities)


SOURCE = ontology("s", "element, Sr<element, K<element, gold<element, tool, hammer<tool, saw<tool, alloy, ore")
TARGET = ontology("t", "atom, silver<atom, strontium<atom, krypton<atom, gold<atom, device, mallet<device, rock, mix")
FOUND = {("Sr", "strontium"): 0.55, ("Sr", "silver"): 0.4, ("K", "krypton"): 0.99, ("gold", "gold"): 0.99}
PAIRS = match_questions(Candidate(f"<s:{a}>", f"<t:{b}>", p, False, ("alike",)) for (a, b), p in FOUND.items())
QUESTIONS = with_term_questions(PAIRS, SOURCE, TARGET, 0.95)
ABOUT = {question.subject[3:-1]: question for question in QUESTIONS if question.is_about_term}
PROBES, PROMPTS = probes("match", SOURCE, TARGET, {})[:20], MatchPrompts(SOURCE, TARGET)


def knowing(probe):
    return f"{probe.link or EXACT} {probe.object}" if probe.object else "none"


def board(said, on_probes=knowing, confidence=0.9, questions=QUESTIONS):
    given = [(probe, on_probes(probe)) for probe in PROBES] + [(ABOUT[name], code) for name, code in said.items()]
    return Blackboard([*questions, *PROBES], [PROMPTS.judgement(q, "api", (code, confidence)) for q, code in given])


def held(read):
    rulings = (rule(read, question, {"api": "m"}) for question in read.of("match"))
    return {(r.subject[3:-1], r.relation, r.object[3:-1]): r for r in rulings if r.holds}


def test_every_term_is_asked_about_once_unless_it_is_settled_by_more_than_an_abbreviation():
    read, rules = board({}), RoutingRules()

    round = next_round(read, {"match": open_questions(read, "match", rules, lambda _: False)}, ["api"], rules)

    assert ABOUT.keys() == {"element", "Sr", "K", "tool", "hammer", "saw", "alloy", "ore"}
    assert sorted(round.questions) == sorted(question.id for question in ABOUT.values())
    assert round.questions[0] == ABOUT["Sr"].id


def test_none_withdraws_an_abbreviation_and_promotes_no_rival():
    assert held(board({"Sr": "none", "K": "none"})).keys() == {("gold", EXACT, "gold")}


def test_an_answer_says_nothing_of_a_candidate_that_was_not_shown():
    unshown = [replace(q, options=("<t:strontium>",)) if q is ABOUT["Sr"] else q for q in QUESTIONS]

    read = board({"Sr": "none"}, questions=unshown)

    assert read.heard(PAIRS[1]) is None and read.belief(PAIRS[1]) == PAIRS[1].prior


@pytest.mark.parametrize("relation", [EXACT, BROAD, NARROW, CLOSE])
def test_a_proposal_holds_with_its_relation_but_is_no_axiom_unasked(relation):
    ruling = held(board({"tool": f"{relation} <t:device>"}, confidence=1.0))["tool", relation, "device"]

    assert ruling.tier == "api" and ruling.confidence < VERY_LIKELY and ruling.doubt == "only a model proposes it"
    assert ("tool", relation, "device") not in held(board({"tool": f"{relation} <t:device>"}, confidence=0.4))


def test_another_relation_takes_the_place_of_a_doubtful_equivalence():
    found = held(board({"Sr": f"{BROAD} <t:strontium>"}))

    assert [key for key in found if key[0] == "Sr"] == [("Sr", BROAD, "strontium")]


def test_a_model_that_confuses_the_direction_keeps_its_equivalences_and_loses_its_links():
    def backwards(probe):
        return f"{({BROAD: NARROW, NARROW: BROAD})[probe.link]} {probe.object}" if probe.link else knowing(probe)

    found = held(board({"tool": f"{EXACT} <t:device>", "ore": f"{BROAD} <t:rock>"}, backwards))

    assert ("tool", EXACT, "device") in found and ("ore", BROAD, "rock") not in found


def test_a_model_that_passes_and_then_finds_a_counterpart_for_everything_adds_nothing():
    found = held(board({name: f"{EXACT} <t:rock>" for name in ABOUT if name not in ("Sr", "K")}))

    assert found.keys() == held(board({})).keys()


def test_probes_need_no_match_and_show_nothing_that_gives_them_away():
    asked = PROMPTS.widest(10_000, 1).prompt(PROBES)

    assert [probe.truth for probe in PROBES] == ["yes", "no"] * 10
    assert {probe.link for probe in PROBES} == {None, BROAD, NARROW}
    assert not asked.shows_all and not any(word in str(asked.sections) for word in ("parents", "children"))


@pytest.mark.parametrize(("room", "extent"), [(10_000, "whole"), (100, "names"), (10, "candidates")])
def test_the_target_is_shown_once_and_as_far_as_there_is_room(room, extent):
    prompts = PROMPTS.widest(room, 1)
    asked = prompts.prompt([replace(ABOUT[name], options=("<t:rock>",)) for name in ("ore", "hammer")])

    replies = asked.read({"answers": [{"id": 2, "term": " Mallet", "relation": "exact", "confidence": 80}]})

    assert prompts.extent == extent and asked.sections["target"].count('"rock"') == 1
    assert replies == [None, None if extent == "candidates" else (f"{EXACT} <t:mallet>", 0.8)]


def test_a_reply_is_read_by_id_and_what_is_garbled_is_left_out():
    entries = [
        {"id": 2, "term": "Rock", "relation": "Exact", "confidence": 85},
        {"id": "1", "term": None, "relation": "none", "confidence": "high"},
        {"id": 3, "term": "rock", "relation": "exact"},
        {"id": 3, "term": "rock", "relation": "close"},
        {"id": 4, "term": "rock", "relation": "maybe"},
        {"id": 9, "term": "rock", "relation": "exact"},
        "yes",
    ]

    found = PROMPTS.prompt([replace(ABOUT["ore"], options=("<t:rock>",))] * 5).read({"answers": entries})

    assert found == [("none", 0.0), (f"{EXACT} <t:rock>", 0.85), None, None, None]


def test_namesakes_are_told_apart():
    target = ontology("t", "a, b", a={"label": "bank"}, b={"label": "Bank"})
    asked = MatchPrompts(SOURCE, target).prompt([replace(ABOUT["ore"], options=("<t:a>", "<t:b>"))])

    assert json.loads(asked.sections["questions"])["candidates"] == ["Bank #2", "bank"]
    assert asked.read({"answers": [{"id": 1, "term": "Bank #2", "relation": "broader"}]}) == [(f"{BROAD} <t:b>", 0.0)]


def test_candidates_come_from_names_definitions_neighbours_and_meaning():
    others = ", ".join(f"x{number}" for number in range(30))
    source = ontology(
        "s", "top, storey, lift, car, thing<top", lift={"definitions": ("Carries people between floors",)}
    )
    target = ontology(
        "t",
        f"{others}, root, object<root, storeys, elevator, automobile",
        elevator={"definitions": ("A cabin that carries people",)},
    )

    def embed(texts):
        return np.array([[text in ("car", "automobile"), text not in ("car", "automobile")] for text in texts], float)

    found = retrieve(source, target, [*source.entities][1:], {"<s:top>": "<t:root>"}, embed)

    for one, other in (("storey", "storeys"), ("lift", "elevator"), ("car", "automobile"), ("thing", "object")):
        assert f"<t:{other}>" in found[f"<s:{one}>"].terms[:3]


def link(one, relation, other, tier="api"):
    return Ruling("match", f"<s:{one}>", relation, f"<t:{other}>", True, tier, 0.8, ())


def test_links_that_say_nothing_new_are_left_out():
    kept = [link("tool", EXACT, "device"), link("hammer", BROAD, "mallet"), link("saw", BROAD, "device", "person")]
    implied = [link("hammer", BROAD, "device"), link("tool", NARROW, "mallet"), link("saw", CLOSE, "device")]
    rooted = ontology("t", ", ".join(["all", *(f"x{number}<all" for number in range(20))]))

    assert without_implied_links([*kept, *implied], SOURCE, TARGET) == kept
    assert without_implied_links([link("ore", BROAD, "all"), *kept[:1]], SOURCE, rooted) == kept[:1]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ([*ABOUT], [EXACT, BROAD, NARROW], ["atom", "gold", "rock"]))), unique=True
    )
)
def test_leaving_out_implied_links_loses_no_subsumption(stated):
    def closure(rulings):
        edges = [*SOURCE.subsumptions, *TARGET.subsumptions]
        edges += [(r.subject, r.object) for r in rulings if r.relation != NARROW]
        edges += [(r.object, r.subject) for r in rulings if r.relation != BROAD]
        terms = (*SOURCE.entities, *TARGET.entities)
        return [{*reachable([term], lambda low: (b for a, b in edges if a == low))} for term in terms]

    rulings = [link(*cell) for cell in stated]

    assert closure(without_implied_links(rulings, SOURCE, TARGET)) == closure(rulings)


def test_a_verdict_on_a_pair_takes_the_place_of_the_answer_about_its_term():
    first = board({"tool": f"{EXACT} <t:device>"})
    (proposal,) = (question for question in first.of("match") if question.proposed)

    second = Blackboard(
        [*QUESTIONS, *PROBES], [*first.answers["api"].values(), Judgement(proposal.id, "api", "no", 0.9)]
    )

    assert ("tool", EXACT, "device") in held(first).keys() - held(second).keys()
