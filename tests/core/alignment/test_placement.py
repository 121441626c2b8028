from hierarchies import contradictions, edges_of, entailed, hierarchies, hierarchy, iri
from hypothesis import given, settings

from owlsmith.core.alignment.placement import Placement, place


def same_labels(source, target):
    labels = {entity.label for entity in target.entities.values()}
    return {term: iri(entity.label, "b") for term, entity in source.entities.items() if entity.label in labels}


def parents(label, source, target):
    [placement] = place(source, target, same_labels(source, target), [iri(label)])
    return {target.label(parent.iri): parent for parent in placement.parents}


def test_a_class_goes_under_the_counterpart_of_its_nearest_matched_ancestor():
    found = parents("oak", hierarchy(["oak < tree", "tree < plant"]), hierarchy(["tree < plant"], "b"))
    assert next(iter(found)) == "tree"
    assert found["tree"].evidence == ("in the source it is under 'tree', which matches 'tree'",)


def test_siblings_lead_to_a_parent_that_the_source_does_not_have():
    trees = ["ash", "elm", "beech", "birch"]
    source = hierarchy([f"{tree} < plant" for tree in ("oak", *trees)])
    target = hierarchy(["tree < plant", "moss < plant", *(f"{tree} < tree" for tree in trees)], "b")
    best = next(iter(parents("oak", source, target).values()))
    assert best.iri == iri("tree", "b")
    assert "4 of 4 matched siblings in the source are under 'tree', such as 'ash'" in best.evidence


def test_a_class_goes_where_the_counterparts_of_its_children_are():
    source, target = hierarchy(["ash < hardwood", "elm < hardwood"]), hierarchy(["ash < tree", "elm < tree"], "b")
    assert list(parents("hardwood", source, target)) == ["tree"]


def test_the_head_of_a_name_is_found_even_in_a_compound():
    target = hierarchy(["event", "person"], "b")
    assert list(parents("sports event", hierarchy(["sports event"]), target)) == ["event"]
    assert list(parents("bombingevent", hierarchy(["bombingevent"]), target)) == ["event"]


def test_only_unmatched_classes_are_placed_and_without_evidence_nowhere():
    source, target = hierarchy(["oak", "tree"]), hierarchy(["tree"], "b")
    assert place(source, target, same_labels(source, target)) == [Placement(iri("oak"), ())]
    assert place(source, target, same_labels(source, target), [iri("tree"), iri("unknown")]) == []


def test_a_target_of_properties_alone_offers_no_parent():
    target = hierarchy(["tree"], "b", kind="object property")
    assert place(hierarchy(["oak tree"]), target, {}) == [Placement(iri("oak tree"), ())]


def test_never_under_a_class_disjoint_with_what_it_is():
    source, lines = hierarchy(["sea horse < fish"]), ["horse < mammal", "fish"]
    assert "horse" in parents("sea horse", source, hierarchy(lines, "b"))
    assert list(parents("sea horse", source, hierarchy(lines, "b", disjoint=[("fish", "mammal")]))) == ["fish"]


def test_never_under_the_counterpart_of_a_descendant():
    target = hierarchy(["door"], "b")
    assert list(parents("any door", hierarchy(["any door", "door"]), target)) == ["door"]
    assert parents("any door", hierarchy(["door < any door"]), target) == {}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(hierarchies(), hierarchies("b"))
def test_every_parent_is_harmless_and_they_are_ranked(source, target):
    matches = same_labels(source, target)
    merged = {edge for edge in edges_of(source) | edges_of(target) if edge[1] == "subClassOf"}
    merged |= {(a, "subClassOf", b) for pair in matches.items() for a, b in (pair, pair[::-1])}
    disjoint = source.disjoint + target.disjoint
    known, broken = entailed(merged), contradictions(merged, disjoint)
    placements = place(source, target, matches)
    assert [placement.subject for placement in placements] == sorted(source.entities.keys() - matches.keys())
    for placement in placements:
        chances = [parent.probability for parent in placement.parents]
        assert chances == sorted(chances, reverse=True) and sum(chances) <= 1 and len(chances) <= 6
        for parent in placement.parents:
            assert parent.iri in target.entities and parent.evidence
            assert (parent.iri, "subClassOf", placement.subject) not in known
            assert contradictions(merged | {(placement.subject, "subClassOf", parent.iri)}, disjoint) == broken


def test_a_negated_name_is_not_put_under_what_it_negates():
    target = hierarchy(["vegetarian dish < dish"], "b")
    assert next(iter(parents("non-vegetarian dish", hierarchy(["non-vegetarian dish"]), target))) == "dish"
