from random_ontologies import random_ontology

from owlsmith.core.ontology.reasoning.entailment import entailments
from owlsmith.core.ontology.reasoning.refutation import FallbackReasoner
from owlsmith.core.ontology.reasoning.verdict import EntailmentTask, Membership
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import is_blank
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS

NO_FALLBACK = FallbackReasoner(lambda _: None, lambda _: ((), False))
TERMS = [f"<http://example.org/ns#{name}>" for name in "ABCDabcd"]
ASKED = [Membership(term, term in TERMS[:4], cls) for term in TERMS for cls in TERMS[:4] if term != cls]
LINKS = (RDFS.subClassOf, OWL.equivalentClass)


def decided(triples, asked):
    *_, found = entailments(EntailmentTask(triples, asked), NO_FALLBACK)
    return found


def test_many_at_once_are_decided_as_each_alone_and_each_proof_is_enough():
    proved = 0
    for seed in range(40):
        triples = list(parse("".join(random_ontology(seed, rules=False)), "random.ttl").graph)
        together = decided(triples, ASKED)
        if together.set_aside or together.unchecked:
            continue
        assert together.proofs.keys() == {one for one in ASKED if decided(triples, [one]).proofs}, seed
        declarations = [t for t in triples if t[1] == RDF.type and t[2] in (OWL.DatatypeProperty, RDFS.Datatype)]
        expressions = [t for t in triples if is_blank(t[0]) and t[1] not in (*LINKS, RDF.type)]
        for one, proof in together.proofs.items():
            again = decided([*declarations, *expressions, *proof], [one])
            assert again.proofs or again.empty, (seed, one)
            proved += 1
    assert proved > 100
