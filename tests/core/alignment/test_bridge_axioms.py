from owlsmith.core.alignment.bridge_axioms import BridgeAxioms
from owlsmith.core.alignment.entities import Entity, EntitySet
from owlsmith.core.rdf.vocabulary import OWL, RDFS


def chain(side, depth, disjoint=()):
    terms = [f"<urn:{side}:{level}>" for level in range(depth + 1)]
    entities = {
        term: Entity(term, "class", term, parents=tuple(terms[at + 1 : at + 2])) for at, term in enumerate(terms)
    }
    return EntitySet(side, entities, disjoint=disjoint)


def test_the_store_knows_the_top_of_a_deep_merge_without_the_classes_in_between():
    source, target = chain("s", 5000), chain("t", 5000, (("<urn:t:5000>", "<urn:other>"),))
    bridge = BridgeAxioms(source, target, {}, [("<urn:s:4000>", OWL.equivalentClass, "<urn:t:10>")])

    bridge.fill_store(["<urn:s:0>", "<urn:t:0>", "<urn:other>"])

    store = bridge.store()
    assert store.why("<urn:s:0>", RDFS.subClassOf, "<urn:t:5000>")
    assert store.why("<urn:t:5000>", OWL.disjointWith, "<urn:other>")
    assert not store.why("<urn:s:0>", RDFS.subClassOf, "<urn:t:0>")
    assert not store.why("<urn:s:0>", RDFS.subClassOf, "<urn:s:1>")
