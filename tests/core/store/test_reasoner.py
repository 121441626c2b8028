"""The built-in rules on random graphs, against owlrl and against their own definitions."""

import json
import random
from contextlib import suppress
from itertools import pairwise
from unittest.mock import patch

import owlrl
import pytest
import rdflib

from owlsmith.adapters.store_file import open_store
from owlsmith.core.rdf.graph import Graph, to_lines
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS
from owlsmith.core.store import Fact, Refused, Rule, Store, closure, reasoner

CLASSES, LINKS, NODES = ([f"<urn:x:{kind}{n}>" for n in range(5)] for kind in "Cpn")
SUB, SUBPROPERTY = RDFS.subClassOf, RDFS.subPropertyOf
# The premises and the conclusion of each rule, as the specifications give them.
DEFINITIONS = {
    "RDFS-SUB-TRANS": [([("a", SUB, "b"), ("b", SUB, "c")], ("a", SUB, "c"))],
    "RDFS-TYPE": [([("x", RDF.type, "a"), ("a", SUB, "b")], ("x", RDF.type, "b"))],
    "RDFS-SUBPROP-TRANS": [([("p", SUBPROPERTY, "q"), ("q", SUBPROPERTY, "r")], ("p", SUBPROPERTY, "r"))],
    "RDFS-SUBPROP": [([("x", "p", "y"), ("p", SUBPROPERTY, "q")], ("x", "q", "y"))],
    "RDFS-DOMAIN": [([("x", "p", "y"), ("p", RDFS.domain, "c")], ("x", RDF.type, "c"))],
    "RDFS-RANGE": [([("x", "p", "y"), ("p", RDFS.range, "c")], ("y", RDF.type, "c"))],
    "OWL-TRANSITIVE": [([("x", "p", "y"), ("y", "p", "z"), ("p", RDF.type, OWL.TransitiveProperty)], ("x", "p", "z"))],
    "OWL-SYMMETRIC": [([("x", "p", "y"), ("p", RDF.type, OWL.SymmetricProperty)], ("y", "p", "x"))],
    **{
        f"OWL-EQUIV-{kind}": [([("a", same, "b")], ("a", below, "b")), ([("a", same, "b")], ("b", below, "a"))]
        for kind, below, same in (("CLASS", SUB, OWL.equivalentClass), ("PROP", SUBPROPERTY, OWL.equivalentProperty))
    },
    "OWL-MUTUAL-SUB": [([("a", SUB, "b"), ("b", SUB, "a")], ("a", OWL.equivalentClass, "b"))],
    "OWL-MUTUAL-SUBPROP": [([("p", SUBPROPERTY, "q"), ("q", SUBPROPERTY, "p")], ("p", OWL.equivalentProperty, "q"))],
    "OWL-INVERSE": [
        ([("x", "p", "y"), ("p", OWL.inverseOf, "q")], ("y", "q", "x")),
        ([("x", "q", "y"), ("p", OWL.inverseOf, "q")], ("y", "p", "x")),
    ],
}


def random_triples(rng):
    one, properties = rng.choice, [*LINKS, "_:unnamed"]
    makers = [
        *[lambda: (one(NODES), one(LINKS), one(NODES))] * 6,
        *[lambda: (one(CLASSES), SUB, one(CLASSES))] * 2,
        lambda: (one(NODES), RDF.type, one(CLASSES)),
        lambda: (one(CLASSES), OWL.equivalentClass, one(CLASSES)),
        lambda: (one(properties), OWL.equivalentProperty, one(properties)),
        lambda: (one(properties), SUBPROPERTY, one(properties)),
        lambda: (one(properties), OWL.inverseOf, one(properties)),
        lambda: (one(properties), one([RDFS.domain, RDFS.range]), one(CLASSES)),
        lambda: (one(properties), RDF.type, one([OWL.TransitiveProperty] * 2 + [OWL.SymmetricProperty])),
        lambda: (one(NODES), "<urn:x:name>", '"a name"'),
        lambda: ("<urn:x:name>", one([RDFS.domain, RDFS.range]), one(CLASSES)),
    ]
    return [one(makers)() for _ in range(rng.randint(8, 26))]


def facts(triples):
    return [Fact(*triple, source="<urn:test>") for triple in triples]


def in_batches(triples, rng):
    store, triples = Store(), rng.sample(triples, len(triples))
    while triples:
        size = rng.randint(1, 4)
        # What a dry run infers must not outlive it.
        store.validate(facts(random_triples(rng)[:5]))
        store.add(facts(triples[:size]))
        del triples[:size]
    return store


def of_these_rules(triples):
    """OWL RL has more rules. On these graphs they conclude only about its own vocabulary, or that x is below x."""
    return {
        (s, p, o)
        for s, p, o in (tuple("_:unnamed" if term[0] == "_" else term for term in triple) for triple in triples)
        if s[0] != '"'
        if p.startswith("<urn:x:")
        or (p == RDF.type and o in CLASSES)
        or (
            p in (SUB, SUBPROPERTY, OWL.equivalentClass, OWL.equivalentProperty)
            and s != o
            and {s, o} <= {*CLASSES, *LINKS, "_:unnamed"}
        )
    }


@pytest.mark.parametrize("seed", range(40))
def test_the_closure_equals_that_of_owlrl(seed):
    triples = random_triples(random.Random(seed))
    oracle = rdflib.Graph().parse(data=to_lines(triples), format="nt")
    with patch.dict(rdflib.term._toPythonMapping):  # owlrl leaves its own datatype parsers in rdflib
        owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(oracle)
    store = Store()
    store.add(facts(triples))
    assert of_these_rules(store.closure) == of_these_rules([term.n3() for term in triple] for triple in oracle)


@pytest.mark.parametrize("seed", range(150))
def test_incremental_equals_from_scratch_and_every_proof_replays(seed):
    rng = random.Random(seed)
    triples = random_triples(rng)
    whole, stepwise = Store(), in_batches(triples, rng)
    assert sum(whole.add(facts(triples))) == len(whole.closure)
    assert set(stepwise.closure) == set(whole.closure)
    for store in (whole, stepwise):
        replay_every_proof(store, triples)


def replay_every_proof(store, asserted):
    steps = {step.triple: step for triple in list(store.closure) for step in store.why(*triple).steps()}
    established = set()
    while ready := [s for s in steps.values() if all(premise.triple in established for premise in s.premises)]:
        for step in ready:
            assert bool(step.sources) == (step.triple in asserted)
            assert follows(step) if step.rule else step.sources
            established.add(steps.pop(step.triple).triple)
    assert not steps


RULES = [
    Rule(f"r{number}", 1, f"PREFIX : <urn:x:> CONSTRUCT {query}")
    for number, query in enumerate(
        [
            "{ ?a :p2 ?c } { ?a :p0 ?b . ?b :p1 ?c }",
            "{ ?b a :C0 } { ?a a :C0 ; :p3 ?b }",
            "{ ?a :near ?b } { ?a :p4* ?b FILTER (STRSTARTS(STR(?a), 'urn:x:n')) }",
            "{ ?a :has [ :about ?b ] } { ?a :p1/^:p2 ?b }",
            "{ ?a :called ?s } { ?a a :C1 OPTIONAL { ?a :name ?n } BIND (UCASE(?n) AS ?s) }",
            "{ ?a a :C2 . ?b a :C3 } { { ?a :p0 ?x } UNION { ?b :p2+ :n0 } }",
            "{ :C3 rdfs:subClassOf ?c . ?p a owl:TransitiveProperty } { VALUES ?p { :p1 } :n1 a ?c }",
        ]
    )
]


def correct_at_random(store, rng, pool):
    """One write of any kind. Some are refused, such as an undo of what is undone."""
    held, source = [fact.triple for fact in store.facts()], rng.choice(["<urn:test>", "<urn:other>"])
    some = [Fact(*triple, rng.choice([None, "<urn:g>"]), source) for triple in rng.sample(pool, rng.randint(1, 5))]
    writes = [
        *[lambda: store.add(some)] * 3,
        *[lambda: store.retract(rng.sample(held, min(len(held), rng.randint(1, 3))), source)] * 4,
        lambda: store.retract(held[:1], source, asserted_by=source),
        lambda: store.replace(some[:1]),
        lambda: store.undo(rng.choice([None, rng.randint(1, store.revision)]), source=source),
        lambda: store.add_rules([rng.choice(RULES)]),
        lambda: store.withdraw(rules=[rule.id for rule in store.rules[:1]], source=source),
    ]
    with suppress(Refused):
        rng.choice(writes)()


@pytest.mark.parametrize("seed", range(40))
def test_after_adds_and_retractions_the_closure_equals_one_from_scratch_and_every_proof_replays(
    seed, tmp_path, monkeypatch
):
    """Every other seed uses a file, which two stores take turns to write, and which they read two triples at a time."""
    monkeypatch.setattr(closure, "PAGE", 2)
    rng, path = random.Random(seed), tmp_path / "facts.db"
    pool = list(dict.fromkeys(random_triples(rng) + random_triples(rng)))
    stores = [open_store(path, create=True), open_store(path)] if seed % 2 else [Store()]
    stores[0].add_rules(rng.sample(RULES, rng.randint(0, 3)))
    stores[0].add(facts(pool[: len(pool) * 2 // 3]))
    for _ in range(8):
        store = rng.choice(stores)
        revision, before = store.revision, set(store.changes_since(0).triples)
        with store.dry_run():
            correct_at_random(store, rng, pool)
        with store.transaction():
            for _ in range(rng.choice([1, 1, 3])):
                correct_at_random(store, rng, pool)
        fresh = Store(rules=store.rules)
        fresh.add(store.facts())
        expected, (gained, lost) = set(fresh.closure), store.differences(revision)
        assert (set(gained.triples), set(lost.triples)) == (expected - before, before - expected)
        assert len(store.closure) == len(expected)
        for s, p, o in rng.sample(sorted({*expected, *before, *pool}), 3):
            assert set(store.closure.subjects(p, o)) == set(fresh.closure.subjects(p, o))
            assert set(store.closure.triples(s)) == set(fresh.closure.triples(s))
    asserted = {fact.triple for fact in fresh.facts()}
    history = stores[0].history()
    for store in [*stores, Store.import_state(json.loads(json.dumps(stores[0].export_state())))]:
        with store:
            assert set(store.closure) == expected and store.validate() == []
            assert store.history() == history
            replay_every_proof(store, asserted)


def follows(step):
    if "@" in step.rule:
        alone = Store(rules=[rule for rule in RULES if rule.tag == step.rule])
        alone.add(facts(premise.triple for premise in step.premises))
        return step.triple in alone.closure
    given = [*(premise.triple for premise in step.premises), step.triple]
    for premises, conclusion in DEFINITIONS[step.rule]:
        bound, slots = {}, zip(sum((*premises, conclusion), ()), sum(given, ()), strict=True)
        if all((slot if slot[0] == "<" else bound.setdefault(slot, term)) == term for slot, term in slots):
            return True
    return False


def test_axioms_about_the_vocabulary_itself_apply(ttl):
    store = ttl.store(":below rdfs:subPropertyOf rdfs:subClassOf . :A :below :B . :B :below :C . :x a :A .")
    store.add(ttl.facts(":Chain rdfs:subClassOf owl:TransitiveProperty . :p a :Chain . :x :p :y . :y :p :z ."))
    assert {":x rdf:type :C", ":x :p :z"} <= ttl.short(store.closure)


def test_the_closure_is_legal_rdf(ttl):
    store = ttl.store(':p a owl:SymmetricProperty ; rdfs:range :C ; rdfs:subPropertyOf [], "q" . :x :p "text" .')
    assert Graph(store.changes_since(0).triples).all_predicates() == store.closure.all_predicates()
    assert all(s[0] != '"' and p[0] == "<" for s, p, _ in store.closure)


def test_a_proof_thousands_of_steps_deep_is_built_and_written(ttl):
    nodes = [f"<urn:x:{n}>" for n in range(3000)]
    store = ttl.store(rules=[ttl.rule("CONSTRUCT { ?b a :Reached } WHERE { ?a a :Reached ; <urn:x:next> ?b }")])
    reached = ttl.prefixes.expand(":Reached")
    store.add(facts([(nodes[0], RDF.type, reached), *((a, "<urn:x:next>", b) for a, b in pairwise(nodes))]))
    proof = store.why(nodes[-1], RDF.type, reached)
    assert len(json.loads(json.dumps(proof.as_dict()))["steps"]) == len(list(proof.lines())) - 1 == 2 * 2999
    assert [source.source for source in proof.rests_on()] == ["<urn:test>"]
    assert "r@1" in repr(proof)


def test_a_closure_past_the_limit_is_refused(ttl, everything, monkeypatch):
    monkeypatch.setattr(reasoner, "FREE_TRIPLES", 100)
    store = ttl.store(":p a owl:TransitiveProperty .")
    before = everything(store)
    with pytest.raises(Refused, match="OWL-TRANSITIVE infers so much"):
        store.add(ttl.facts("".join(f":n{n} :p :n{n + 1} ." for n in range(200))))
    assert everything(store) == before
