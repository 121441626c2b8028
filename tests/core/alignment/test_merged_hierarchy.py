from owlsmith.core.alignment.entities import Entity, EntitySet
from owlsmith.core.alignment.merged_hierarchy import MergedHierarchy


def chain(side, depth, disjoint=()):
    terms = [f"<urn:{side}:{level}>" for level in range(depth + 1)]
    entities = {
        term: Entity(term, "class", term, parents=tuple(terms[at + 1 : at + 2])) for at, term in enumerate(terms)
    }
    return EntitySet(side, entities, disjoint=disjoint)


def test_a_parent_is_judged_through_the_matches_of_a_deep_merge():
    source, target = chain("s", 5000), chain("t", 5000, (("<urn:t:5000>", "<urn:other>"),))
    merged = MergedHierarchy(source, target, [("<urn:s:4000>", "equivalent", "<urn:t:10>")])

    assert merged.is_under("<urn:s:0>", "<urn:t:5000>")
    assert not merged.is_under("<urn:s:0>", "<urn:t:0>")
    assert merged.harm("<urn:s:0>", "<urn:t:0>") is None
    assert merged.harm("<urn:t:20>", "<urn:s:0>") == "the merge puts '<urn:s:0>' under '<urn:t:20>'"
    assert "both '<urn:t:5000>' and 'other', which are disjoint" in merged.harm("<urn:s:0>", "<urn:other>")
