import json

import pytest

from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.core.store import Correction, Refused, Store

FIX = "<urn:fix>"
WORLD = """
:born a owl:FunctionalProperty . :worksFor rdfs:domain :Employee ; rdfs:range :Org ; owl:inverseOf :employs .
:ada :born 1895 ; :worksFor :acme . :bo :worksFor :acme .
"""
NAMED = ":S sh:targetClass :Org ; sh:property [ sh:path :name ; sh:minCount 1 ; sh:maxCount 1 ] ."


@pytest.fixture(params=["memory", "file"])
def store(request, ttl, tmp_path):
    with Store() if request.param == "memory" else open_store(tmp_path / "s.db", create=True) as store:
        store.add_dataset(ttl.dataset(WORLD), "<urn:file>")
        yield store


def held(store, ttl):
    return ttl.short(store.closure)


def test_what_followed_from_a_retracted_fact_goes_unless_it_has_another_proof(store, ttl):
    before = held(store, ttl)
    done = store.retract([ttl.triple(":ada :worksFor :acme")], FIX, reason="She left")
    assert done == (2, 0, 1, 0, 2, [])
    assert before - held(store, ttl) == {":ada :worksFor :acme", ":ada rdf:type :Employee", ":acme :employs :ada"}
    assert store.why(*ttl.triple(":acme a :Org")).premises[0].triple == ttl.triple(":bo :worksFor :acme")
    retraction, assertion = store.history(*ttl.triple(":ada :worksFor :acme"))
    assert retraction.correction == Correction("retract", FIX, "person", "She left")
    assert retraction.retracted == assertion.asserted and assertion.asserted[0].source == "<urn:file>"


def test_a_fact_stands_while_another_source_asserts_it_or_it_follows(store, ttl):
    store.add(ttl.facts(":g { :ada :born 1895 } :ada a :Employee .", "<urn:chat>", "model"))
    born, employee = ttl.triple(":ada :born 1895"), ttl.triple(":ada a :Employee")
    assert store.retract([born], FIX, asserted_by="<urn:file>").still_held == [born]
    assert store.retract([born, employee], FIX).still_held == [employee]
    assert (store.why(*born), store.why(*employee).sources, store.graphs) == (None, (), [])


@pytest.mark.parametrize(
    ("triple", "options", "problem", "behind"),
    [
        (":ada a :Employee", {}, "Nobody asserts .* follows by RDFS-DOMAIN", {":ada :worksFor :acme"}),
        (":ada :born 1985", {}, 'does not hold .* It has "1895"', set()),
        (":ada :born 1895", {"asserted_by": FIX}, "asserted only by <urn:file> in the default graph", set()),
        (":ada :born 1895", {"source": "me"}, "must be an absolute IRI", set()),
        (":ada :born 1895", {"by": "me"}, "must be by one of", set()),
        (":ada :born 1895", {"reason": "\ud800"}, "must be text", set()),
    ],
)
def test_a_retraction_that_cannot_be_meant_is_refused(triple, options, problem, behind, store, ttl):
    with pytest.raises(Refused, match=problem) as refusal:
        store.retract([ttl.triple(":bo :worksFor :acme"), ttl.triple(triple)], **{"source": FIX} | options)
    assert (ttl.short(refusal.value.conflicting), store.revision) == (behind, 1)


def test_a_refused_write_names_the_stored_facts_to_correct(store, ttl):
    store.add(ttl.facts(":acme :name 'Acme' . :Org owl:disjointWith :Employee ."))
    store.adopt(ttl.graph(NAMED))
    for write, stored in (
        (":ada :born 1985 .", ':ada :born "1895"^^xsd:integer'),
        (":acme :name 'ACME' .", ':acme :name "Acme"'),
        (":ada a :Org .", ":ada :worksFor :acme"),
    ):
        with pytest.raises(Refused, match="If it is wrong, retract or replace <") as refusal:
            store.add(ttl.facts(write))
        assert ttl.short(refusal.value.conflicting) == {stored}


def test_a_refusal_names_every_fact_that_keeps_a_clash_alive(store, ttl):
    store.add(ttl.facts(":Org owl:disjointWith :Employee . :ada a :Employee ; :worksFor :globex ."))
    with pytest.raises(Refused) as refusal:
        store.add(ttl.facts(":ada a :Org ."))
    store.retract([fact.triple for fact in refusal.value.conflicting], source=FIX)
    assert store.add(ttl.facts(":ada a :Org .")).committed == 1


def test_a_correction_is_validated_like_any_write(store, ttl):
    store.add(ttl.facts(":acme :name 'Acme' . :cy :born :a, :b . :a owl:sameAs :b ."))
    store.adopt(ttl.graph(NAMED))
    before, history = held(store, ttl), store.history()
    for triple, problem in ((":acme :name 'Acme'", ":name needs at least 1"), (":a owl:sameAs :b", "is functional")):
        with pytest.raises(Refused, match=problem):
            store.retract([ttl.triple(triple)], FIX)
    with pytest.raises(Refused, match=":name"):
        store.undo(2, source=FIX)
    assert (held(store, ttl), store.history()) == (before, history)
    assert store.replace(ttl.facts(":acme :name 'ACME' .", FIX))[1:3] == (1, 1)


def test_a_new_version_of_a_source_takes_the_place_of_the_old_one_only(store, ttl):
    store.add(ttl.facts(":bo :worksFor :acme .", "<urn:chat>"))
    newer = ttl.dataset(WORLD.replace("1895", "1985").replace(":bo :worksFor :acme", "[] :worksFor :acme"))
    done = store.replace_dataset(newer, "<urn:file>")
    assert (done.committed, done.retracted, ttl.short(done.still_held)) == (2, 2, {":bo :worksFor :acme"})
    assert store.replace_dataset(newer, "<urn:file>").revision is None
    store.replace_dataset(ttl.dataset(""), "<urn:file>")
    assert held(store, ttl) == {":bo :worksFor :acme"}


def test_undo_walks_back_through_the_history_and_can_itself_be_undone(store, ttl):
    states = [set(), set(store.facts())]
    store.replace(ttl.facts(":ada :born 1985 .", FIX))
    store.notes.put("queue", "1", True)
    assert store.undo(source=FIX).revision == 4 and set(store.facts()) == states[1]
    with pytest.raises(Refused, match="undone already, by revision 4"):
        store.undo(2, source=FIX)
    store.undo(source=FIX)
    assert held(store, ttl) == states[0]
    with pytest.raises(Refused, match="nothing to undo"):
        store.undo(source=FIX)
    with pytest.raises(InputError, match="no revision 9"):
        store.undo(9, source=FIX)
    store.undo(5, source=FIX)
    assert set(store.facts()) == states[1]
    assert [(entry.revision, entry.undone_by) for entry in store.history()] == [
        (6, None),
        (5, 6),
        (4, None),
        (2, 4),
        (1, None),
    ]


def test_shapes_and_rules_can_be_withdrawn_and_that_can_be_undone(store, ttl):
    store.add(ttl.facts(":acme :name 'Acme' ."))
    store.adopt(ttl.graph(f"{NAMED} :T sh:targetClass :Employee ; sh:property [ sh:path :worksFor ; sh:node :S ] ."))
    store.add_rules([ttl.rule("CONSTRUCT { ?a :paid true } { ?a a :Employee }")])
    shapes, (s, t) = set(store.shapes), map(ttl.prefixes.expand, (":S", ":T"))
    for asked, problem in (
        (([s], []), ":S cannot be withdrawn alone"),
        (([FIX], []), "No shape"),
        (([], ["q"]), "no rule q"),
    ):
        with pytest.raises(Refused, match=problem):
            store.withdraw(*asked, source=FIX)
    done = store.withdraw([s, t], ["r"], source=FIX)
    assert (len(store.shapes), store.rules, done.no_longer_inferred) == (0, (), 2)
    assert store.history()[0].summary() == "withdrew :S, :T, r@1 (withdraw by a person, source <urn:fix>)"
    store.add(ttl.facts(":globex a :Org ."))
    with pytest.raises(Refused, match=":globex"):
        store.undo(done.revision, source=FIX)
    store.undo(source=FIX)
    assert store.undo(source=FIX).inferred == 2 and set(store.shapes) == shapes


def test_the_history_survives_an_export_and_retracted_facts_are_not_among_its_facts(store, ttl):
    store.replace(ttl.facts(":ada :born 1985 .", FIX), reason="A slip")
    store.undo(source=FIX)
    store.retract([ttl.triple(":bo :worksFor :acme")], FIX, "model")
    state = json.loads(json.dumps(store.export_state()))
    copy = Store.import_state(state)
    assert state["facts"] == [list(fact) for fact in store.facts()]
    assert (copy.export_state(), copy.history(), held(copy, ttl)) == (state, store.history(), held(store, ttl))


@pytest.mark.parametrize(
    ("data", "write"),
    [
        (":A owl:disjointWith :B . :x a :A .", ":x a :B ."),
        (":A owl:complementOf :B . :x a :B .", ":x a :A ."),
        (":x a :A, :B .", ":A owl:disjointWith :B ."),
        (":x a :A, :C .", "[] a owl:AllDisjointClasses ; owl:members ( :A :B :C ) ."),
        (":x a :A, :C . :d owl:members ( :C :A ) .", ":d a owl:AllDisjointClasses ."),
        (":x a :A, :B . :U owl:disjointUnionOf :l . :l rdf:first :A . :m rdf:first :B .", ":l rdf:rest :m ."),
        (":U owl:disjointUnionOf ( :A :B ) . :x a :B .", ":x a :A ."),
        (":A owl:disjointWith :B . :x a :A . :y a :B .", ":y owl:sameAs :x ."),
        (":A owl:disjointWith :B . :x a :A, :C .", ":B owl:equivalentClass :C ."),
        (":A owl:disjointWith :B . :p rdfs:range :B . :x a :A . :y :q :x .", ":p owl:equivalentProperty :q ."),
    ],
)
def test_a_write_that_puts_a_node_in_disjoint_classes_is_refused(data, write, store, ttl):
    store.add(ttl.facts(data))
    with pytest.raises(Refused, match=r":[xy] would be in both .* which are disjoint classes"):
        store.add(ttl.facts(write))
    assert store.validate() == []
