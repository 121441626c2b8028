from random_ontologies import random_ontology

from owlsmith.core.answers import Answerer
from owlsmith.core.answers.entailments import check_in_process
from owlsmith.core.ontology.reasoning.verdict import Membership
from owlsmith.core.rdf.parse import parse
from owlsmith.core.store import Fact
from owlsmith.core.store.contents import Change
from owlsmith.core.store.unchecked import unchecked_store


def test_where_no_gap_is_seen_the_reasoner_finds_no_more_than_the_rules():
    tested = 0
    for seed in range(150):
        triples = parse("".join(random_ontology(seed)), "random.ttl").graph
        store = unchecked_store(Change([Fact(*triple, None, "<urn:test>", "file") for triple in triples]))
        with Answerer(store).reading() as known:
            ontology, entailments = known.ontology, known.entailments
            names = entailments.individuals
            same = [Membership(a, False, ("one", b)) for a in names for b in names if a < b]
            missed = [
                Membership(term, term in ontology.classes, cls)
                for cls in sorted(ontology.classes - entailments.gaps.classes)
                for term in (*names, *sorted(ontology.classes))
                if cls not in ontology.told(term) and term not in ontology.members(cls) | ontology.below(cls)
            ]
            found = check_in_process(known.graph, [*same, *missed], 60)
        # The rules take two names for two things.
        if not found.set_aside and found.proofs.keys().isdisjoint(same):
            assert not found.proofs, seed
            tested += len(missed)
    assert tested > 1000
