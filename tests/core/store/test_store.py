import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.vocabulary import XSD
from owlsmith.core.store import Fact, Refused, Source, Store

GOOD = Fact("<urn:s>", "<urn:p>", '"o"', source="<urn:test>")


def test_a_write_counts_what_was_new_and_what_followed(ttl):
    store = ttl.store(":A rdfs:subClassOf :B .")
    assert store.add(ttl.facts(":x a :A . :y a :A, :B .")) == (3, 1)
    revision = store.revision
    assert store.add(ttl.facts(":x a :A .")) == store.add([]) == (0, 0)
    assert store.revision == revision


def test_a_quad_keeps_every_source_and_matches_once(ttl):
    store = ttl.store(":x :p :y .")
    store.add(ttl.facts(":x :p :y . :g { :x :p :y }", "<urn:chat>", "model"))
    triple, graph = ttl.triple(":x :p :y"), ttl.prefixes.expand(":g")
    sources = Source("<urn:test>", "person"), Source("<urn:chat>", "model"), Source("<urn:chat>", "model", graph)
    assert store.why(*triple).sources == sources
    assert len(list(store.facts())) == 3
    assert [fact.graph for fact in store.match(*triple)] == [None, graph]
    assert list(store.match(graph=graph)) == list(store.match(triple[0], graph=graph)) == [list(store.facts())[2]]
    assert list(store.match(graph="<urn:other>")) == []


def test_match_answers_every_pattern_over_the_closure(ttl):
    store = ttl.store(":p owl:inverseOf :q . :x :p :y, :z . :y :p :z .")
    triple = ttl.triple(":z :q :x")
    for mask in range(8):
        pattern = [term if mask >> place & 1 else None for place, term in enumerate(triple)]
        expected = {t for t in store.closure if all(want in (None, got) for want, got in zip(pattern, t, strict=True))}
        assert {fact.triple for fact in store.match(*pattern)} == expected
    assert next(store.match(*triple))[3:] == (None, "<urn:owlsmith:rule:OWL-INVERSE>", "rule")


def test_a_write_during_a_match_does_not_disturb_it(ttl):
    store = ttl.store(":x :p 1, 2 .")
    for fact in store.match():
        store.add([fact._replace(predicate="<urn:copy>")])
    assert len(store.closure) == 4


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("source", None, "Fact 2 has no source"),
        ("source", "the user", "The source of fact 2 is 'the user', and must be an absolute IRI"),
        ("by", "me", "must be by one of: person, file, rule, model"),
        ("subject", '"text"', "The subject of fact 2"),
        ("subject", "<relative>", "The subject of fact 2"),
        ("subject", None, "The subject of fact 2"),
        ("predicate", "_:b", "The predicate of fact 2"),
        ("predicate", "<urn:a b>", "The predicate of fact 2"),
        ("graph", "", "The graph of fact 2"),
        *(("object", bad, "The object of fact 2") for bad in ("plain", '"a"b"', '"a"@', r'"\x"', '"\ud800"', 5, [])),
        ("object", '"a" .\n<urn:s> <urn:p> "b"', "The object of fact 2"),
        ("object", f'"2023-02-29"^^{XSD.date}', "which is not a valid xsd:date"),
    ],
)
def test_a_faulty_fact_refuses_the_whole_write(field, value, problem):
    store, write = Store(), [GOOD, GOOD._replace(**{field: value})]
    with pytest.raises(Refused, match=problem) as refusal:
        store.add(write)
    assert store.validate(write) == refusal.value.problems == pickle.loads(pickle.dumps(refusal.value)).problems
    assert (len(store.closure), store.revision) == (0, 0)


def test_a_refusal_lists_a_bounded_number_of_problems():
    problems = Store().validate([GOOD._replace(source=None)] * 500)
    assert (len(problems), problems[-1]) == (51, "There are 450 more problems.")


def test_a_term_has_one_spelling_but_a_lexical_form_is_untouched():
    store = Store()
    spellings = [r'"caf\u00e9\u000A"@EN', '"café\n"@en', f'"a"^^{XSD.string}', '"a"', f'"+01"^^{XSD.int}']
    store.add(GOOD._replace(object=term) for term in spellings)
    assert [fact.object for fact in store.match()] == ['"café\\n"@en', '"a"', spellings[-1]]
    assert store.typed_strings == {'"a"'}
    assert all(store.why("<urn:s>", "<urn:p>", term) for term in spellings)


@pytest.mark.parametrize(
    ("data", "write"),
    [
        (":x :f 1 .", ":x :f 2 ."),
        ("", ":x :f :a, :b ."),
        (":x :f 1 . :sub rdfs:subPropertyOf :f .", ":x :sub 2 ."),
        (":x :f :a . :b :of :x .", ":of owl:inverseOf :f ."),
        (":x :g 1, 2 .", ":g a owl:FunctionalProperty ."),
        (":x :g 1, 2 . :g a :Single .", ":Single rdfs:subClassOf owl:FunctionalProperty ."),
        (":x :f 1 . :z :f 2 . :x owl:sameAs :y .", ":z owl:sameAs :y ."),
        (":x :f 1 . :x owl:sameAs :y .", ":y :f 2 ."),
        (":x :f 1 .", ':x :f "1" .'),
        (':x :f "a"@en .', ':g { :x :f "a"@de }'),
    ],
)
def test_a_functional_conflict_is_refused(data, write, ttl, everything):
    store = ttl.store(f":f a owl:FunctionalProperty . {data}")
    before = everything(store)
    with pytest.raises(Refused, match="is functional, so"):
        store.add(ttl.facts(write))
    assert everything(store) == before


@pytest.mark.parametrize(
    "write",
    [
        ':x :f 1, 01, "1"^^xsd:int, 1.0 .',
        ':x :f "2020-01-01T01:00:00+01:00"^^xsd:dateTime, "2020-01-01T00:00:00Z"^^xsd:dateTime .',
        ":x :f :a, :c . :a owl:sameAs :b . :c owl:sameAs :b .",
        ":x :f 1 . :y :f 01 . :x owl:sameAs :y .",
    ],
)
def test_two_spellings_or_names_of_one_value_are_no_conflict(write, ttl):
    store = ttl.store(":f a owl:FunctionalProperty .")
    assert store.add(ttl.facts(write)).committed == len(ttl.facts(write))


def test_a_conflict_that_inference_reveals_is_traced_to_the_write(ttl):
    store = ttl.store(":mother a owl:FunctionalProperty ; owl:inverseOf :motherOf . :ada :mother :anne .")
    assert store.validate(ttl.facts(":mary :motherOf :ada .")) == [
        ":mother is functional, so :ada can have one value for it, and would have both :anne and :mary. If these are"
        " two names for one thing, link them with owl:sameAs. :anne is already stored, from <urn:test>. :mary follows"
        " by OWL-INVERSE from :mary :motherOf :ada and :mother owl:inverseOf :motherOf."
    ]


def test_files_keep_their_blank_nodes_apart_and_can_be_added_again():
    first, second = (f"@prefix ex: <urn:{n}:> . [] <urn:p> {n} . _:g {{ _:g <urn:p> [] }}" for n in (1, 2))
    store = Store()
    for text in (first, second):
        assert store.add_dataset(parse_quads(text, "a.trig"), "<urn:file>") == (2, 0)
    assert store.add_dataset(parse_quads(first, "b.trig", scope="other"), "<urn:file>") == (0, 0)
    assert (len(store.closure.all_subjects()), len(store.graphs), store.revision) == (4, 2, 2)
    assert {fact.by for fact in store.facts()} == {"file"}
    assert store.prefixes.expand("ex:a") == "<urn:1:a>"


def test_a_file_may_hold_an_ill_typed_literal(ttl):
    store = Store()
    store.add_dataset(ttl.dataset(':x :p "n/a"^^xsd:integer .'), "<urn:file>", graph="<urn:g>")
    assert [fact[2:4] for fact in store.facts()] == [(f'"n/a"^^{XSD.integer}', "<urn:g>")]


def test_changes_since_a_revision_bring_a_mirror_up_to_date(ttl):
    store = ttl.store(":A rdfs:subClassOf :B .")
    first = store.changes_since(0)
    store.add(ttl.facts(":g { :x a :A }"))
    store.notes.put("kind", "key", 1)
    second = store.changes_since(first.revision)
    assert ttl.short(second.triples) == {":x rdf:type :A", ":x rdf:type :B"}
    assert first.facts + second.facts == list(store.facts())
    assert store.changes_since(second.revision) == (store.revision, [], [])
    with pytest.raises(InputError, match="no revision 99"):
        store.changes_since(99)


def test_a_transaction_lasts_whole_or_not_at_all(ttl, everything):
    store = ttl.store(":f a owl:FunctionalProperty .")
    store.notes.put("queue", "1", "pending")
    before = everything(store)
    with pytest.raises(Refused), store.transaction():
        store.notes.put("queue", "1", "approved")
        store.adopt(ttl.graph(":S sh:targetClass :A ; sh:nodeKind sh:IRI ."), {"new": "urn:new:"})
        store.add(ttl.facts(":g { :x :f 1 }"))
        store.add(ttl.facts(":x :f 2 ."))
    assert everything(store) == before
    with store.transaction():
        store.add(ttl.facts(":x :f 3 ."))
        with pytest.raises(Refused):
            store.add(ttl.facts(":x :f 4 ."))
        store.notes.put("queue", "2", {"a": [1]})
    assert ttl.short(store.changes_since(before[1]).triples) == {':x :f "3"^^xsd:integer'}
    assert store.notes.items("queue") == [("1", "pending"), ("2", {"a": [1]})]


@pytest.mark.parametrize("value", [{1, 2}, float("nan"), "\ud800"])
def test_a_note_must_be_json(value):
    store = Store()
    with pytest.raises(InputError, match="cannot be written as JSON"):
        store.notes.put("kind", "key", value)
    assert store.notes.get("kind", "key", "absent") == "absent"


def test_of_threads_that_race_for_a_functional_value_one_wins(ttl):
    store = ttl.store(":f a owl:FunctionalProperty .", ":S sh:targetSubjectsOf :f ; sh:nodeKind sh:IRI .")

    def race(value):
        won = 0
        for node in range(40):
            try:
                won += store.add(ttl.facts(f":n{node} :f {value} .")).committed
            except Refused:
                assert store.check(*ttl.triple(f":n{node} :f {value}")).verdict == "contradicted"
        return won

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(race, range(4))) == 40


def test_state_survives_json_with_all_that_it_holds(ttl):
    rule = ttl.rule("CONSTRUCT { ?b :q ?a } { ?a :p ?b }")
    store = ttl.store(
        ':g { :x :p [], "01"^^xsd:int, "a"^^xsd:string }', ":S sh:targetObjectsOf :q ; sh:nodeKind sh:IRI .", [rule]
    )
    store.add(ttl.facts(":x :p :y .", "<urn:chat>", "model"))
    store.notes.put("queue", "1", {"a": None})
    copy = Store.import_state(json.loads(json.dumps(store.export_state())))
    assert copy.export_state() == store.export_state()
    assert set(copy.match()) == set(store.match())
    assert copy.validate(ttl.facts("[] :p :y ."))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"format": "other"}, "not the exported state"),
        ({"version": 3}, "format 3.*Upgrade"),
        ({"facts": [["<urn:s>"]]}, "damaged at facts.0"),
        ({"facts": [[*GOOD[:4], None, "person"]]}, "has no source"),
        ({"shapes": [["", "", ""]]}, "not an RDF term"),
        ({"facts": [list(GOOD)]}, 'facts are not those that its history gives.*remove "history"'),
        ({"more": 1}, "damaged at more"),
    ],
)
def test_faulty_state_is_refused(edit, message):
    with pytest.raises(InputError, match=message):
        Store.import_state(Store().export_state() | edit)


@pytest.mark.parametrize("pattern", [{"s": "urn:s"}, {"p": "rdf:type"}, {"o": 3}, {"graph": "urn:g"}])
def test_matching_what_is_not_a_term_is_an_error_and_not_an_empty_answer(pattern):
    with pytest.raises(InputError, match="is not an N-Triples term"):
        Store().match(**pattern)
