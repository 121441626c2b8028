from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.generation.plan_edits import differences, edits, statements, with_edits


@st.composite
def plans(draw):
    word = st.sampled_from("abc")
    names = sorted(draw(st.sets(word)))
    things = [{"id": name, "class": draw(word), "label": draw(word), "note": ""} for name in names]
    ends = sorted(draw(st.sets(st.tuples(word, word))))
    links = [{"subject": s, "property": "p", "object": o} for s, o in ends if {s, o} <= {*names}]
    counts = [{"class": cls, "count": n} for cls, n in draw(st.dictionaries(word, st.integers(1, 3))).items()]
    return {"story": draw(word), "language": "en", "cast": [], "things": things, "links": links, "counts": counts}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(plans(), plans(), plans())
def test_every_edit_holds_in_a_whole_plan_whatever_the_model_writes(before, edited, revised):
    merged = with_edits(revised, before, edited)
    assert all(statements(merged).get(key) == value for key, value in edits(before, edited).items())
    names = {thing["id"] for thing in merged["things"] if len(thing) == 4}
    assert len(names) == len(merged["things"])
    assert all({link["subject"], link["object"]} <= names for link in merged["links"])
    assert statements(with_edits(revised, before, before)) == statements(revised)
    assert bool(differences(before, edited)) == (statements(before) != statements(edited))
