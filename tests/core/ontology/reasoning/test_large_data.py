"""A model that is built from the data proves only what the tableau proves."""

from collections import Counter
from random import Random

import pytest
from random_ontologies import CLASSES, COMPOSITE, HEADER, LITERALS, SIMPLE, VALUED, random_ontology

from owlsmith.adapters.processes import reasoner
from owlsmith.adapters.processes.reasoner import check_consistency
from owlsmith.core.ontology.reasoning.check import FallbackReasoner, answers
from owlsmith.core.ontology.reasoning.large_data import attempt_model
from owlsmith.core.ontology.reasoning.verdict import ReasoningTask
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.triple_table import TripleTable

UNDECIDED = FallbackReasoner(lambda _: None, lambda _: ((), False))


def triples(content, scope):
    return list(parse(content, "test.ttl", scope=scope).graph)


def has_model(ontology, data):
    return attempt_model(triples(HEADER + ontology, "o"), TripleTable(triples(HEADER + data, "d")), 60).has_model


def more_facts(draw):
    """About individuals that no axiom names."""
    nodes, values = [":a", ":e", ":f", ":g", "_:h"], [*LITERALS, '"1"^^:code', '"x"^^xsd:token', '"x"^^xsd:int', ":e"]
    predicates = {"a": CLASSES, **dict.fromkeys(SIMPLE + COMPOSITE, nodes), **dict.fromkeys(VALUED, values)}
    drawn = draw.choices(list(predicates), k=draw.randint(0, 6))
    return "".join(f"{draw.choice(nodes)} {p} {draw.choice(predicates[p])} .\n" for p in drawn)


def test_a_model_is_found_for_no_inconsistent_data_and_for_most_other(seeds=range(400)):
    seen = Counter()
    for seed in seeds:
        axioms, facts = random_ontology(seed)
        if seed % 4 == 0:  # with nothing declared
            axioms = "\n".join(
                line for line in axioms.split("\n") if not line.endswith(("ObjectProperty .", "typeProperty ."))
            )
        ontology, data = triples(axioms, "o"), triples(facts + more_facts(Random(seed)), "d")
        *_, found = answers(ReasoningTask(ontology, data, Prefixes()), UNDECIDED)
        is_inconsistent = bool(found.conflicts or found.ontology_conflicts)
        is_proved = attempt_model(ontology, TripleTable(data), 60).has_model
        assert not (is_proved and is_inconsistent), seed
        seen[is_inconsistent, is_proved] += 1
    assert seen[True, False] > 100 and seen[False, True] > 2 * seen[False, False], seen


ONE_EACH = "[ owl:onProperty :p ; owl:cardinality 1 ]"


@pytest.mark.parametrize(
    ("ontology", "consistent", "more"),
    [
        (":v a owl:FunctionalProperty .", ":a :v 1, 1.0, '01'^^xsd:int . :b :v 'x', 'x'^^xsd:token .", ":a :v 2 ."),
        (":p a owl:FunctionalProperty . :A owl:disjointWith :B .", ":a :p :b, :c . :b a :A .", ":c a :B ."),
        (":A owl:hasKey ( :v ) . :B owl:disjointWith :C .", ":a a :A, :B ; :v 1 . :b a :A ; :v 01 .", ":b a :C ."),
        (
            ":A owl:disjointUnionOf ( :B :C ) . :D owl:disjointWith :B . :E owl:disjointWith :C .",
            ":a a :A, :D .",
            ":a a :E .",
        ),
        (
            f":A rdfs:subClassOf {ONE_EACH} . :p rdfs:range :A . :A owl:disjointWith :B .",
            ":a a :A .",
            ":c :p [ a :B ] .",
        ),
        (":p a owl:TransitiveProperty, owl:IrreflexiveProperty .", ":a :p :b . :b :p :c .", ":c :p :a ."),
        (":v rdfs:range xsd:date .", ":a :v '2020-02-29'^^xsd:date .", ":b :v '2021-02-29'^^xsd:date ."),
        (":v rdfs:range xsd:date . :w rdfs:range xsd:int .", ":a :v 'x'^^:code .", ":a :w 'x'^^:code ."),
        (
            f":A owl:hasKey ( :p ) ; rdfs:subClassOf {ONE_EACH} . :p a owl:DatatypeProperty .",
            ":a a :A ; :p 'k' ; owl:differentFrom :b . :b a :A .",
            ":b :p 'k' .",
        ),
        (":A owl:disjointWith :B .", ":a a :A . :b a :B ; owl:sameAs :c .", ":c owl:sameAs :a ."),
        (":A a owl:Class .", ":a a :A, :B .", ":A owl:disjointWith :B ."),
    ],
)
def test_one_more_triple_leaves_no_model(ontology, consistent, more):
    assert has_model(ontology, consistent) and not has_model(ontology, consistent + more)


def test_large_data_gets_the_verdict_of_a_small_part_of_it():
    def verdict(ontology, size, more=""):
        data = "".join(f":n{n} a :A ; :p :n{n + 1} .\n" for n in range(size)) + more
        return check_consistency(triples(HEADER + ontology, "o"), triples(HEADER + data, "d"), Prefixes(), 60)

    unread = ":A rdfs:subClassOf [ owl:onProperty owl:topObjectProperty ; owl:someValuesFrom :B ] ."
    assert verdict(unread, 600) == verdict(unread, 2) and verdict(unread, 600).unchecked
    clash = (":p a owl:AsymmetricProperty .", ":n1 :p :n0 .")
    assert verdict(clash[0], 600, clash[1]) == verdict(clash[0], 2, clash[1]) != verdict(clash[0], 600)


FAULTS = [
    ":n3 :v 0.5 .",
    ":n9 a :B .",
    ":n20 :p :b . :b a :B .",
    ":n30 :w 'soon' .",
    # What makes :far an :A is three links away from it.
    ":x a :C ; :q [ :q [ :q :far ] ] . :far a :B .",
]


@pytest.mark.parametrize("faults", [*FAULTS, " ".join(FAULTS[:4]), " ".join(FAULTS)])
def test_conflicts_in_very_large_data_are_those_that_the_tableau_finds_in_all_of_it(faults, monkeypatch):
    monkeypatch.setattr(reasoner, "_VERY_LARGE", 1000)
    asked, ask = [], reasoner._ask
    monkeypatch.setattr(reasoner, "_ask", lambda task, seconds: asked.append(len(task.data)) or ask(task, seconds))
    only = "[ owl:onProperty :q ; owl:allValuesFrom {} ]".format
    axioms = f""":A owl:disjointWith :B . :p a owl:FunctionalProperty . :v a owl:FunctionalProperty .
        :w rdfs:range xsd:date . :C rdfs:subClassOf {only(only(only(":A")))} ."""
    facts = "".join(f":n{n} a :A ; :p :n{n + 1} ; :v {n} .\n" for n in range(400))
    ontology, data = triples(HEADER + axioms, "o"), triples(HEADER + facts + faults, "d")
    *_, in_full = answers(ReasoningTask(ontology, data, Prefixes()), UNDECIDED)
    found = check_consistency(ontology, data, Prefixes(), 60)
    assert found.conflicts and set(found.conflicts) == set(in_full.conflicts)
    assert ":far" in faults or max(asked) < 60
