import random

import pyoxigraph as ox
import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.graph import Graph, to_lines
from owlsmith.core.store import Fact, Refused, Rule, Store, apply_rules, read_rules, rule_engine

QUERIES = [
    "CONSTRUCT { ?a :r ?c } WHERE { ?a :p ?b . ?b :q ?c }",
    "CONSTRUCT { ?a :q ?c } WHERE { ?a :q [ :q ?c ] FILTER (?a != ?c) }",
    "CONSTRUCT { ?a :s ?b } WHERE { ?a (:p|^:q)+ ?b }",
    "CONSTRUCT { ?a :s ?b } WHERE { ?a :p* ?b }",
    "CONSTRUCT { ?b a :C } WHERE { :a :p*/:q? ?b }",
    "CONSTRUCT { ?a :t ?b } WHERE { ?a ^(:p/:r)/!(:p|:t|a) ?b }",
    "CONSTRUCT { ?a a :Loop } WHERE { ?a (:p/:q*)+ ?a }",
    "CONSTRUCT { ?a :t ?b } WHERE { { ?a :p ?b } UNION { ?b :n ?v FILTER (?v > 1) } ?a :r ?b }",
    "CONSTRUCT { ?a :n ?w } WHERE { ?a :n ?v ; :p ?b BIND (?v + 1 AS ?w) FILTER (?w < 5) }",
    "CONSTRUCT { ?a :u ?b ; :label ?l } { ?a :p ?b OPTIONAL { ?b :n ?v FILTER (?a != ?b) } BIND (STR(?v) AS ?l) }",
    "CONSTRUCT { ?a a :D } WHERE { ?a :q ?b FILTER (?b = :a || EXISTS { ?b :p ?c FILTER (?c != ?a) }) }",
    "CONSTRUCT { ?a :v ?b } WHERE { { SELECT DISTINCT ?a WHERE { ?a :p ?b } } ?b :r ?a }",
    "CONSTRUCT { ?a :w ?k } WHERE { { SELECT ?a (?v * 2 AS ?k) { ?a :n ?v } ORDER BY ?v } }",
    "CONSTRUCT { ?b ?link ?a } WHERE { ?a ?link ?b VALUES (?link ?a) { (:r UNDEF) (:q :a) } }",
    "CONSTRUCT { ?a :x ?b } WHERE { ?a :p ?b { ?b :q ?c FILTER (!BOUND(?a)) } } VALUES ?a { :a :b }",
    "CONSTRUCT { ?a :y ?c } WHERE { ?a :n ?v BIND (IF(?v = 1, :b, :c) AS ?b) ?b :p ?c }",
    "CONSTRUCT { ?a :z ?w ; a :E } WHERE { ?a :p|:n ?v BIND (?v - 1 AS ?w) }",
    "CONSTRUCT { :a :p :b } WHERE { }",
    "CONSTRUCT { ?a a :Never } WHERE { ?a :p ?b FILTER (false) }",
]
AXIOMS = ":r a owl:SymmetricProperty . :C rdfs:subClassOf :D . :t rdfs:subPropertyOf :q ."


def construct(rule, triples):
    engine = ox.Store()
    engine.load(to_lines(triples), ox.RdfFormat.N_TRIPLES)
    return {tuple(map(str, triple)) for triple in engine.query(rule.query)}


def fixpoint(rules, facts):
    store = Store()
    store.add(facts)
    while new := {triple for rule in rules for triple in construct(rule, store.closure)} - set(store.closure):
        store.add(Fact(*triple, source="<urn:test>") for triple in new)
    return set(store.closure)


@pytest.mark.parametrize("seed", range(6 * len(QUERIES)))
def test_rules_reach_oxigraphs_fixpoint_in_any_order_and_their_proofs_replay(seed, ttl):
    rng, nodes = random.Random(seed), [":a", ":b", ":c", ":d", ":e"]
    queries = {QUERIES[seed % len(QUERIES)]: None, **dict.fromkeys(rng.sample(QUERIES, 2))}
    rules = {f"r{n}@1": ttl.rule(query, f"r{n}") for n, query in enumerate(queries)}
    links = [f"{rng.choice(nodes)} :{rng.choice('ppqqr')} {rng.choice(nodes)} ." for _ in range(10)]
    numbers = [f"{rng.choice(nodes)} :n {rng.randint(1, 3)} ." for _ in range(2)]
    facts = ttl.facts(" ".join([*links, *numbers, AXIOMS, ":a :name 'a' ."]))
    whole, stepwise, late = Store(rules=list(rules.values())), Store(), rng.randint(0, 8)
    whole.add(facts)
    for place, fact in enumerate(rng.sample(facts, len(facts))):
        stepwise.add_rules(rules.values() if place == late else ())
        stepwise.add([fact])
    assert set(whole.closure) == set(stepwise.closure) == fixpoint(rules.values(), facts)
    for proof in (stepwise.why(*triple) for triple in stepwise.closure):
        if proof.rule in rules:
            # A path of no steps from a constant needs no premise, but Oxigraph wants the node to be in the graph.
            premises = [*(premise.triple for premise in proof.premises), ttl.triple(":a :name 'a'")]
            assert proof.triple in construct(rules[proof.rule], premises)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("{ SERVICE <http://127.0.0.1:1/> { ?a :p ?b } }", "uses SERVICE"),
        ("FROM <file:///data.ttl> { ?a :p ?b }", "uses FROM"),
        ("{ GRAPH ?g { ?a :p ?b } }", "uses GRAPH"),
        ("{ ?a :p ?b MINUS { ?a :q ?b } }", "uses MINUS"),
        ("{ ?a :p ?b FILTER NOT EXISTS { ?a :q ?b } }", "uses NOT EXISTS"),
        ("{ ?a :p ?b FILTER (!EXISTS { ?a :q ?b }) }", "uses EXISTS as a value"),
        ("{ ?a :p ?b FILTER (EXISTS { ?a :q ?b } = false) }", "uses EXISTS as a value"),
        ("{ ?a :p ?c BIND (EXISTS { ?a :q ?c } AS ?b) }", "uses EXISTS as a value"),
        ("{ ?a :p ?b OPTIONAL { ?a :q ?c } FILTER (!BOUND(?c)) }", "OPTIONAL not matching"),
        ("{ ?a :p ?x OPTIONAL { ?a :q ?c } BIND (?c AS ?d) BIND (COALESCE(?d, 0) AS ?b) }", "OPTIONAL not matching"),
        ("{ ?a a :A OPTIONAL { ?a :p ?b } OPTIONAL { ?a :q ?b } }", "OPTIONAL not matching"),
        ("{ ?a a :A OPTIONAL { ?a :p ?b } ?b :q ?c }", "OPTIONAL not matching"),
        ("{ ?a :p ?b OPTIONAL { ?a :q ?c } FILTER EXISTS { ?c :r ?b } }", "OPTIONAL not matching"),
        ("{ { SELECT ?a (COUNT(*) AS ?b) { ?a :p ?c } GROUP BY ?a } }", "uses an aggregate"),
        ("{ ?a :p ?b } LIMIT 1", "uses LIMIT"),
        *((f"{{ ?a :p ?c BIND ({name}() AS ?b) }}", f"uses {name}") for name in ("NOW", "RAND", "UUID", "BNODE")),
        ("{ ?a :p ?c BIND (:f(?c) AS ?b) }", "calls <http://example.org/f>"),
        ("{ ?a :p ?b BIND (1 AS ?b) }", "already bound"),
        ("{ ?a :p ?c }", r"\?b in its template"),
        ("{ ?a no:p ?b }", 'prefix "no:"'),
        ("{ ?a <relative> ?b }", "not an absolute IRI"),
        ("{ ?a :p ?b", "does not parse"),
        ("{ ?a :p ?b " + "{ ?a :q ?b } UNION { ?a :r ?b } " * 9 + "}", "more than 256 combinations"),
    ],
)
def test_a_rule_that_is_not_monotone_or_not_self_contained_is_refused(where, cause, ttl):
    with pytest.raises(InputError, match=f"the rule r@1 .*{cause}"):
        Store(rules=[ttl.rule(f"CONSTRUCT {{ ?a :out ?b }} {where}")])


@pytest.mark.parametrize(
    ("query", "excess"),
    [
        ("CONSTRUCT { ?a :n ?w } { ?a :n ?v BIND (?v + 1 AS ?w) }", "1,000 times in a row"),
        ("CONSTRUCT { ?a :n ?w } { ?a :n ?v BIND (CONCAT(STR(?v), STR(?v)) AS ?w) }", "characters long"),
        ("CONSTRUCT { ?a :n ?w } { ?a :n ?v BIND (?v * ?v AS ?w) }", "characters long"),
        ("CONSTRUCT { ?a :n ?w } { ?a :n ?u, ?v BIND (?u + ?v AS ?w) }", "times in one write"),
        ("CONSTRUCT { ?a :parent [ :m 2 ], [ :m 2 ] } { ?a :n 2 }", "times in one write"),
    ],
)
def test_runaway_invention_is_refused(query, excess, ttl, everything, monkeypatch):
    monkeypatch.setattr(rule_engine, "FREE_FIRINGS", 1500)
    store = ttl.store(":m rdfs:subPropertyOf :n .", rules=[ttl.rule(query)])
    before = everything(store)
    with pytest.raises(Refused, match=f"The rule r@1 makes new values out of its own, .*{excess}"):
        store.add(ttl.facts(":x :n 2 ."))
    assert everything(store) == before


def test_many_computed_values_are_not_taken_for_a_runaway(ttl, monkeypatch):
    monkeypatch.setattr(rule_engine, "MAX_GENERATIONS", 5)
    rule = ttl.rule("CONSTRUCT { ?a :next ?w } { ?a :n ?v BIND (?v + 1 AS ?w) }")
    store = ttl.store("".join(f":x{n} :n {n} ." for n in range(20)), rules=[rule])
    assert len(store.closure) == 40


def test_a_blank_node_in_a_template_is_the_same_however_the_facts_came(ttl):
    rule = ttl.rule("CONSTRUCT { ?a :job [ :at ?b ] } WHERE { ?a :worksFor ?b }")
    whole, stepwise = ttl.store(":a :worksFor :x, :y .", rules=[rule]), ttl.store(":a :worksFor :y .")
    stepwise.add_rules([rule])
    assert stepwise.add(ttl.facts(":a :worksFor :x .")) == (1, 2)
    assert set(whole.closure) == set(stepwise.closure)
    assert len(whole.closure) == 6


def test_literals_in_a_rule_and_through_it_stay_exact(ttl):
    rule = ttl.rule('CONSTRUCT { ?a :q ?w, "1.0E0"^^xsd:double } { ?a :p "01"^^xsd:int, ?v BIND (?v AS ?w) }')
    store = ttl.store(':x :p "01"^^xsd:int . :y :p "1"^^xsd:int .', rules=[rule])
    inferred = [fact for fact in store.match() if fact.by == "rule"]
    assert ttl.short(inferred) == {':x :q "01"^^xsd:int', ':x :q "1.0E0"^^xsd:double'}
    assert {fact.source for fact in inferred} == {"<urn:owlsmith:rule:r@1>"}


def test_a_rule_whose_conclusions_are_invalid_is_not_kept(ttl, everything):
    store = ttl.store(":q a owl:FunctionalProperty . :x :p 1, 2 .")
    before = everything(store)
    with pytest.raises(Refused, match="follows by r@1 from :x :p"):
        store.add_rules([ttl.rule("CONSTRUCT { ?a :q ?b } { ?a :p ?b }")])
    assert everything(store) == before


def test_a_rule_can_be_added_again_but_not_replaced(ttl):
    store = Store(rules=[ttl.rule(QUERIES[0])])
    store.add_rules([ttl.rule(QUERIES[0])])
    assert store.revision == 1
    with pytest.raises(InputError, match=r"r@2 has the name of another, r@1.*migrate"):
        store.add_rules([ttl.rule(QUERIES[1], version=2)])


FILE = '''# Two prefixes for one namespace.
PREFIX ex: <http://example.org/>
PREFIX also: <http://example.org/>

RULE first VERSION 1  # a comment
CONSTRUCT { ?a ex:note """
RULE in a string""" } WHERE { ?a also:p ?b }

# About the second.
rule second version 2.1
CONSTRUCT WHERE { ?a ex:p ?b }
'''


def test_a_rules_file_gives_rules_that_stand_alone(ttl):
    first, second = read_rules(FILE, "rules.rq")
    assert (first.tag, second.tag) == ("first@1", "second@2.1")
    assert ttl.short(apply_rules(ttl.graph(":x :p 1 ."), Graph(), [first])) == {':x :note "\\nRULE in a string"'}
    edited = FILE.replace("About the", "On the").replace("PREFIX also", "PREFIX new: <urn:new:>\nPREFIX also")
    assert read_rules(edited, "rules.rq") == [first, second]


def test_a_file_with_one_bare_query_is_a_rule_named_after_it():
    query = "CONSTRUCT { ?b owl:sameAs ?a } WHERE { ?a owl:sameAs ?b }"
    assert read_rules(query, "rules/both ways.rq") == [Rule("both-ways", 1, query)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version 2.1", "", "line 10: write a rule's first line as"),
        ("second version", "first version", "line 10: there is already a rule named first"),
        ("PREFIX also:", "PREFX also:", "line 3: only PREFIX and BASE"),
        ("WHERE { ?a ex:p ?b }", "\nWHERE { ?a ex:p ?b } }", "line 12: the rule second@2.1 does not parse"),
        ("CONSTRUCT WHERE", "SELECT * WHERE", "line 11: the rule second@2.1 must be a CONSTRUCT"),
        (FILE, "# nothing", "holds no rule"),
    ],
)
def test_an_error_in_a_rules_file_gives_its_line(old, new, message):
    with pytest.raises(InputError, match=f"^rules.rq.*{message}"):
        read_rules(FILE.replace(old, new), "rules.rq")


def test_apply_rules_gives_only_what_construct_rules_say_about_the_data(ttl):
    background = ttl.graph(":Cat rdfs:subClassOf :Pet . :garfield a :Cat . :needs rdfs:domain :Needy .")
    rules = [ttl.rule("CONSTRUCT { ?a :needs :food ; a :Pet } WHERE { ?a a :Pet }")]
    found = apply_rules(ttl.graph(":tom a :Cat . :rex a :Pet ."), background, rules)
    assert ttl.short(found) == {":tom :needs :food", ":tom rdf:type :Pet", ":rex :needs :food"}
    assert found == apply_rules(ttl.graph(":rex a :Pet . :tom a :Cat ."), background, rules)
    with pytest.raises(InputError, match="makes new values"):
        apply_rules(ttl.graph(":x :n 'a' ."), Graph(), [ttl.rule("CONSTRUCT { [] :n ?a } { ?a :n ?b }")])
