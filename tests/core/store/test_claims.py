import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.store.change import Change
from owlsmith.core.store.unchecked import unchecked_store

WORLD = """
:Cat rdfs:subClassOf :Animal . :Oak rdfs:subClassOf :Plant . :Animal owl:disjointWith :Plant .
[] a owl:AllDisjointClasses ; owl:members ( :Idea :Rock :Animal ) .
[] a owl:AllDifferent ; owl:members ( :Pet :Animal ) .
:Thing owl:disjointUnionOf ( :Cat :Dog ) . :Ghost owl:complementOf :Animal . :Flora owl:equivalentClass :Plant .
:age a owl:FunctionalProperty . :years rdfs:subPropertyOf :age .
:mother a owl:FunctionalProperty ; owl:inverseOf :bore .
:waters rdfs:range :Plant .
:tom a :Cat ; :age 3 ; :mother :kit ; owl:sameAs :thomas . :kit owl:sameAs :kitty . :elm a :Plant . :rex :age 4 .
"""


@pytest.fixture(scope="module")
def store(ttl):
    return ttl.store(WORLD, rules=[ttl.rule("CONSTRUCT { ?a a :Plant } { ?a :blooms true }")])


@pytest.mark.parametrize(
    ("claim", "verdict", "evidence"),
    [
        (":tom a :Cat", "grounded", ":tom rdf:type :Cat"),
        (":tom a :Animal", "grounded", ":Cat rdfs:subClassOf :Animal"),
        (':tom :age "03"^^xsd:byte', "grounded", ':tom :age "3"^^xsd:integer'),
        (":thomas :mother :kitty", "grounded", ":kit owl:sameAs :kitty"),
        (":thomas owl:sameAs :tom", "grounded", ":tom owl:sameAs :thomas"),
        (":tom :age 4", "contradicted", ":age rdf:type owl:FunctionalProperty"),
        (":thomas :age 4", "contradicted", ":tom owl:sameAs :thomas"),
        (":tom :years 4", "contradicted", ":years rdfs:subPropertyOf :age"),
        (":rex :bore :tom", "contradicted", ":tom :mother :kit"),
        (":rex owl:sameAs :tom", "contradicted", ':rex :age "4"^^xsd:integer'),
        (":tom a :Plant", "contradicted", ":Animal owl:disjointWith :Plant"),
        (":tom a :Oak", "contradicted", ":Oak rdfs:subClassOf :Plant"),
        (":elm a :Cat", "contradicted", ":elm rdf:type :Plant"),
        (":thomas a :Flora", "contradicted", ":Flora owl:equivalentClass :Plant"),
        *((f":tom a :{cls}", "contradicted", ":tom rdf:type :Cat") for cls in ("Idea", "Rock", "Dog", "Ghost")),
        (":rex :waters :tom", "contradicted", ":waters rdfs:range :Plant"),
        (":tom :blooms true", "contradicted", ":tom rdf:type :Cat"),
        (":elm owl:sameAs :tom", "contradicted", ":elm rdf:type :Plant"),
        (":Cat rdfs:subClassOf :Plant", "contradicted", ":tom rdf:type :Cat"),
        (":Cat owl:disjointWith :Animal", "contradicted", ":tom rdf:type :Cat"),
        (":tom a :Pet", "unknown", None),
        (":tom :years 3", "unknown", None),
        (":elm :age 3", "unknown", None),
        (":nobody :knows :this", "unknown", None),
    ],
)
def test_a_claim_gets_its_verdict_with_stored_facts_as_proof(claim, verdict, evidence, store, ttl, everything):
    before = everything(store)
    found = store.check(*ttl.triple(claim))
    steps = [step for proof in found.proof for step in proof.steps()]
    assert found.verdict == verdict
    assert evidence in ttl.short(step.triple for step in steps) if evidence else not steps
    assert all(step.triple in store.closure and (step.sources or step.premises) for step in steps)
    assert everything(store) == before


def test_a_contradiction_that_is_already_stored_is_not_put_down_to_a_claim(ttl):
    store = unchecked_store(Change(ttl.facts(f"{WORLD} :tom a :Plant .")))
    assert store.check(*ttl.triple(":tom a :Pet")).verdict == "unknown"


def test_a_models_own_claim_shows_as_such(ttl):
    store = ttl.store(WORLD)
    store.add(ttl.facts(":felix a :Cat . :tom a :Animal .", "<urn:chat>", "model"))
    assert store.check(*ttl.triple(":felix a :Cat")).reason == "The graph holds this, on the word of a model."
    assert "no support but a model's word" in store.check(*ttl.triple(":felix a :Animal")).reason
    repeated = store.check(*ttl.triple(":tom a :Animal"))
    assert {source.by for source in repeated.proof[0].rests_on()} == {"model", "person"}
    assert "no support" not in repeated.reason


def test_a_proof_reads_as_a_tree_and_as_json(store, ttl):
    proof = store.why(*ttl.triple(":tom a :Animal"))
    assert list(proof.lines(ttl.prefixes.shorten)) == [
        ":tom rdf:type :Animal  (inferred by RDFS-TYPE)",
        "  :tom rdf:type :Cat  (asserted by a person, source <urn:test>)",
        "  :Cat rdfs:subClassOf :Animal  (asserted by a person, source <urn:test>)",
    ]
    flat = proof.as_dict(ttl.prefixes.shorten)
    assert (flat["rule"], flat["premises"], flat["steps"][0]["id"]) == ("RDFS-TYPE", [1, 2], 1)
    assert flat["steps"][0]["sources"] == [{"source": "<urn:test>", "by": "person", "graph": None}]
    assert store.why(*ttl.triple(":tom a :Plant")) is None


def test_a_claim_must_be_made_of_terms(store):
    with pytest.raises(InputError, match="The subject is 'tom', and must be"):
        store.check("tom", "<urn:p>", "<urn:o>")
