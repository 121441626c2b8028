from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.conflicts import ConflictSet, validate
from owlsmith.core.alignment.duplicates import are_duplicates
from owlsmith.core.alignment.entities import Entity, EntitySet
from owlsmith.core.alignment.matching import Candidate
from owlsmith.core.alignment.relations import BROAD, CLOSE, EXACT, NARROW


def ontology(names, edges=(), disjoint=(), links=()):
    entities = {n: Entity(n, "class", n, parents=tuple(b for a, b in edges if a == n)) for n in names}
    return EntitySet("test", entities, disjoint=tuple(map(tuple, disjoint)), links=tuple(map(tuple, links)))


def matches(**probabilities):
    return [Candidate(a, b, probability, False, ()) for (a, b), probability in probabilities.items()]


def pairs(candidates):
    return {c.source + c.target for c in candidates}


def test_the_weaker_of_two_counterparts_goes():
    result = validate(matches(aX=0.7, aY=0.9), ontology("a"), ontology("XY"))
    (conflict,) = result.conflicts
    assert pairs(result.kept) == pairs(conflict.against) == {"aY"}
    assert (conflict.kind, conflict.tie) == ("one-to-many", False)
    assert conflict.explanation == "'a' = 'X', with 'a' = 'Y', would give 'a' two counterparts"


def test_a_tie_is_marked_and_decided_whatever_the_order():
    tied = matches(aX=0.8, aY=0.8)
    one, other = (validate(order, ontology("a"), ontology("XY")) for order in (tied, tied[::-1]))
    assert one == other
    assert one.conflicts[0].tie
    assert len(one.kept) == 1


def test_a_cycle_through_four_matches_loses_its_weakest():
    source, target = ontology("abcd", ["ab", "cd"]), ontology("WXYZ", ["XY", "ZW"])
    (conflict,) = validate(matches(aW=0.9, bX=0.9, cY=0.6, dZ=0.9), source, target).conflicts
    assert conflict.kind == "criss-cross"
    assert pairs([conflict.removed]) == {"cY"}
    assert pairs(conflict.against) == {"aW", "bX", "dZ"}


def test_a_subclass_that_would_be_unsatisfiable_is_named():
    source, target = ontology("abc", ["ca", "cb"]), ontology("XY", disjoint=["XY"])
    (conflict,) = validate(matches(aX=0.9, bY=0.7), source, target).conflicts
    assert conflict.kind == "disjointness"
    assert conflict.explanation == (
        "'b' = 'Y', with 'a' = 'X', would put 'c' under both 'Y' and 'X', which are disjoint"
    )


def test_one_match_does_not_drive_out_many_that_are_nearly_as_sure():
    source, target = ontology("tabc", ["at", "bt", "ct"]), ontology("TUABC", ["AU", "BU", "CU"], ["TU"])
    result = validate(matches(tT=0.99, aA=0.95, bB=0.95, cC=0.95), source, target)
    assert pairs(result.kept) == {"aA", "bB", "cC"}
    assert [conflict.tie for conflict in result.conflicts] == [True]


def test_held_pairs_win_and_their_own_conflicts_are_only_reported():
    result = validate(matches(aZ=0.99, aX=0.1), ontology("a"), ontology("XYZ"), held=[("a", "X"), ("a", "Y")])
    assert pairs(result.kept) == {"aX", "aY"}
    assert [(c.removed.target, c.tie) for c in result.conflicts] == [("Z", False)]
    assert [c.kind for c in result.overruled] == ["one-to-many"]


def test_a_clash_loses_its_weakest_and_no_match_goes_for_one_that_went():
    clashes = [
        ConflictSet(frozenset((s, "equivalent", o) for s, o in both), "c", ("why",))
        for both in (("aW", "bX"), ("bX", "cY"))
    ]

    result = validate(matches(aW=0.95, bX=0.8, cY=0.7, bZ=0.6), ontology("abc"), ontology("WXYZ"), clashes=clashes)

    assert pairs(result.kept) == {"aW", "cY", "bZ"}
    assert [c.explanation for c in result.conflicts] == ["'b' = 'X', with 'a' = 'W', would make 'c' unsatisfiable: why"]


def test_subsumptions_are_no_rivals_and_one_that_turns_an_equivalence_round_goes():
    links = [Candidate(*pair, 0.99, False, (), BROAD) for pair in ("aX", "aZ", "bZ")]

    result = validate([*matches(aY=0.8), *links], ontology("ab"), ontology("XYZ", ["XY"]))

    assert pairs(result.kept) == {"aY", "aZ", "bZ"}
    assert [(c.explanation, c.tie) for c in result.conflicts] == [
        ("'a' < 'X', with 'a' = 'Y', would make 'X' the same as 'Y', which is above it", False)
    ]


def test_duplicates_share_a_counterpart():
    source = ontology("abc", links=["ab", "ba"])

    assert pairs(validate(matches(aX=0.9, bX=0.8, cX=0.7), source, ontology("X")).kept) == {"aX", "bX"}


# "s" is a term of both ontologies.
LEFT, RIGHT = "abcdes", "VWXYZs"
NODES = sorted({*LEFT, *RIGHT})


def ontologies(names):
    couples = st.sampled_from(list(combinations(names, 2)))
    groups = st.lists(st.sampled_from(names), min_size=2, max_size=3, unique=True)
    equivalences = st.lists(couples, max_size=1).map(lambda found: [*found, *(pair[::-1] for pair in found)])
    return st.builds(
        ontology, st.just(names), st.lists(couples, max_size=5), st.lists(groups, max_size=2), equivalences
    )


def harm(source, target, kept, strict=()):
    """By brute force: the subclass links on a cycle, and the classes under two disjoint ones."""
    told = {(n, p) for side in (source, target) for n, e in side.entities.items() for p in e.parents}
    told |= {*source.links, *target.links}
    below = told | {(n, n) for n in NODES} | {(c.source, c.target) for c in kept if c.relation in (EXACT, BROAD)}
    below |= {(c.target, c.source) for c in kept if c.relation in (EXACT, NARROW)}
    for via, a, b in product(NODES, repeat=3):
        if (a, via) in below and (via, b) in below:
            below.add((a, b))
    groups = source.disjoint + target.disjoint
    unsatisfiable = {n for n in NODES for group in groups if sum((n, member) in below for member in group) > 1}
    return {(a, b) for a, b in (*told, *strict) if {(a, b), (b, a)} <= below}, unsatisfiable


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    ontologies(LEFT),
    ontologies(RIGHT),
    st.dictionaries(
        st.tuples(st.sampled_from(LEFT), st.sampled_from(RIGHT)),
        st.tuples(st.sampled_from([0.6, 0.8, 0.9]), st.sampled_from([EXACT, EXACT, EXACT, BROAD, NARROW, CLOSE])),
        min_size=4,
    ),
)
def test_kept_matches_do_no_harm_and_each_removed_one_would(source, target, proposed):
    accepted = [
        Candidate(*pair, probability, False, (), relation) for pair, (probability, relation) in proposed.items()
    ]
    result = validate(accepted, source, target)
    assert harm(source, target, result.kept) == harm(source, target, [])
    for one, other in combinations((c for c in result.kept if c.relation == EXACT), 2):
        assert one.source != other.source or are_duplicates(target, one.target, other.target)
        assert one.target != other.target or are_duplicates(source, one.source, other.source)
    assert sorted(map(repr, [*result.kept, *(c.removed for c in result.conflicts)])) == sorted(map(repr, accepted))
    for conflict in result.conflicts:
        assert set(conflict.against) <= set(result.kept)
        if conflict.kind != "one-to-many":
            together = [*conflict.against, conflict.removed]
            strict = [c.pair for c in together if c.relation != EXACT]
            assert harm(source, target, together, strict) != harm(source, target, [], strict)
