from dataclasses import replace

import pytest
from hierarchies import contradictions, edges_of, entailed, hierarchies, hierarchy, iri
from hypothesis import given, settings

from owlsmith.core.alignment.missing_edges import propose_edges

ROOMS = ["kitchen", "cellar", "attic", "garage", "pantry", "study", "porch", "hall"]


def proposed(ontology, about=None, **given):
    edges = propose_edges(ontology, about=about and [iri(about)], **given)
    return {
        (ontology.label(edge.subject), relation, ontology.label(edge.object)): edge
        for edge in edges
        for relation, probability in edge.probabilities.items()
        if probability > 0.5
    }


def offered(ontology, about):
    return {(r, edge.object) for edge in propose_edges(ontology, about=[iri(about)]) for r in edge.probabilities}


@pytest.mark.parametrize("name", ["sliding door", "Sliding Doors", "door of glass"])
def test_the_head_of_a_name_is_its_parent(name):
    found = proposed(hierarchy([name, "door", "glass"]), name)
    assert list(found) == [(name, "subClassOf", "door")]
    assert found[name, "subClassOf", "door"].evidence == ("the name's head is 'door'",)


def test_the_most_specific_head_wins():
    ontology = hierarchy(["sliding door < door", "large sliding door"])
    assert list(proposed(ontology, "large sliding door")) == [("large sliding door", "subClassOf", "sliding door")]


def test_a_modifier_is_the_whole_where_the_ontology_names_parts_so():
    ontology = hierarchy([*(f"{room} floor @ {room}" for room in ROOMS), "shed floor", "shed"])
    assert list(proposed(ontology, "shed floor")) == [("shed floor", "part_of", "shed")]


def test_an_exchange_of_words_is_learnt_and_shown_with_its_record():
    ontology = hierarchy([*(f"{room} hinge @ {room} door" for room in ROOMS), "shed hinge", "shed door", "shed"])
    edge = proposed(ontology, "shed hinge")["shed hinge", "part_of", "shed door"]
    assert "names differ as in 'attic hinge' part of 'attic door' (8 of 8 such pairs)" in edge.evidence


def test_a_rule_that_the_ontology_contradicts_is_not_followed():
    lines = [line for room in ROOMS for line in (f"toy {room} < plaything", room)]
    found = proposed(hierarchy([*lines, "toy shed", "shed"]), "toy shed")
    assert list(found) == [("toy shed", "subClassOf", "plaything")]


def test_the_other_ontology_supplies_what_names_cannot():
    ontology, other = hierarchy(["oak", "tree"]), hierarchy(["quercus < hardwood", "hardwood < arbor"], "b")
    counterparts = {iri("oak"): iri("quercus", "b"), iri("tree"): iri("arbor", "b")}
    assert offered(ontology, "oak") == set()
    [edge] = propose_edges(ontology, other=other, counterparts=counterparts, about=[iri("oak")])
    assert edge.object == iri("tree")
    assert edge.evidence == ("in the other ontology it is under 'arbor', which matches 'tree'",)


def test_a_definition_names_the_genus():
    ontology = hierarchy(["oak", "tree", "acorn"], definitions={"oak": "A tree that bears acorns."})
    assert offered(ontology, "oak") == {("subClassOf", iri("tree")), ("part_of", iri("tree"))}


def test_naming_a_class_raises_the_probability():
    ontology = hierarchy([*(f"{room} door < door" for room in ROOMS), "shed door"])
    named, unnamed = (propose_edges(ontology, about=about)[0] for about in ([iri("shed door")], None))
    assert (named.subject, named.object) == (unnamed.subject, unnamed.object) == (iri("shed door"), iri("door"))
    assert named.probabilities["subClassOf"] > unnamed.probabilities["subClassOf"]


def test_a_whole_run_finds_the_one_class_that_was_left_out():
    ontology = hierarchy([*(f"{room} door < door" for room in ROOMS), "shed door"])
    assert list(proposed(ontology)) == [("shed door", "subClassOf", "door")]


def test_no_part_of_without_the_property():
    lines = ["shed floor", "shed"]
    assert ("part_of", iri("shed")) in offered(hierarchy(lines), "shed floor")
    assert ("part_of", iri("shed")) not in offered(hierarchy(lines, parts=False), "shed floor")


def test_concepts_get_broader_concepts_and_properties_get_nothing():
    lines = ["sliding door", "door"]
    assert proposed(hierarchy(lines, kind="concept"), "sliding door")
    assert propose_edges(hierarchy(lines, kind="object property")) == []


def test_entailment_is_checked_to_the_top_of_a_deep_hierarchy():
    chain = ["sliding door", *(f"step{n}" for n in range(40)), "door"]
    ontology = hierarchy([f"{chain[n]} < {chain[n + 1]}" for n in range(41)])
    assert ("subClassOf", iri("door")) not in offered(ontology, "sliding door")


def test_a_subclass_is_not_brought_under_two_disjoint_classes():
    lines = ["cat flap < trap door", "cat flap < hole", "door"]
    assert ("subClassOf", iri("door")) in offered(hierarchy(lines), "trap door")
    assert ("subClassOf", iri("door")) not in offered(hierarchy(lines, disjoint=[("door", "hole")]), "trap door")


@settings(max_examples=120, derandomize=True, deadline=None)
@given(hierarchies())
def test_proposals_are_new_and_harmless_alone_and_together(ontology):
    told = edges_of(ontology)
    known, broken = entailed(told), contradictions(told, ontology.disjoint)
    edges = propose_edges(ontology, about=ontology.entities)
    chances = {(e.subject, r, e.object): p for e in edges for r, p in e.probabilities.items()}
    assert known.isdisjoint(chances)
    for added in [{edge} for edge in chances] + [{edge for edge, p in chances.items() if p > 0.5}]:
        closure = entailed(told | added)
        assert not any((b, r, a) in closure for a, _, b in added for r in ("subClassOf", "part_of"))
        assert contradictions(told | added, ontology.disjoint) == broken
    for subject in ontology.entities:
        assert sum(p for edge, p in chances.items() if edge[0] == subject) <= 1
    assert all(edge.evidence for edge in edges)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(hierarchies())
def test_the_order_of_the_file_changes_nothing(ontology):
    backwards = replace(ontology, entities=dict(reversed(ontology.entities.items())))
    assert propose_edges(backwards) == propose_edges(ontology)
