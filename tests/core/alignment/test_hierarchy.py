from itertools import product

from hierarchies import contradictions, edges_of, entailed, hierarchies, hierarchy, iri
from hypothesis import given, settings

from owlsmith.core.alignment.hierarchy import Hierarchy, disagreements


@settings(derandomize=True, deadline=None, max_examples=80)
@given(hierarchies())
def test_the_index_agrees_with_the_closure(ontology):
    edges, index = {edge for edge in edges_of(ontology) if edge[1] == "subClassOf"}, Hierarchy([ontology])
    under = {(a, b) for a, _, b in entailed(edges)} | {(term, term) for term in ontology.entities}
    broken = {term for term, *_ in contradictions(edges, ontology.disjoint)}
    assert set(filter(index.is_contradictory, ontology.entities)) == broken
    for low, high in product(ontology.entities, repeat=2):
        assert index.is_above(high, low) == ((low, high) in under)
        assert index.are_same(low, high) == ({(low, high), (high, low)} <= under)
        if not broken:
            harms = (high, low) in under or contradictions({*edges, (low, "subClassOf", high)}, ontology.disjoint)
            assert index.can_go_under(low, high) == (not harms)


def test_depth_is_no_limit():
    index = Hierarchy([hierarchy([f"c{n + 1} < c{n}" for n in range(3000)])])
    assert index.is_above(iri("c0"), iri("c3000"))
    assert not index.is_above(iri("c3000"), iri("c0"))


def test_two_versions_that_contradict_each_other_are_named():
    old = hierarchy(["van < lorry", "tandem < bicycle"], disjoint=[("bicycle", "lorry")])
    cycle, clash = disagreements(old, hierarchy(["lorry < van", "tandem < lorry"]))
    assert "makes 'van' the same as 'lorry'" in cycle
    assert "puts 'tandem' under two disjoint classes" in clash


def test_a_fault_that_one_ontology_has_alone_is_no_disagreement():
    faulty = hierarchy(["a < b", "b < a", "c < a", "c < d"], disjoint=[("a", "d")])
    assert disagreements(faulty, hierarchy(["a < b", "c"])) == []
