import pytest

from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.store import Fact, Rule, Store


class Turtle:
    """Test data in Turtle, in which : is the example namespace."""

    prefixes = Prefixes({"": "http://example.org/"})
    head = "".join(f"PREFIX {name}: <{space}> " for name, space in prefixes.namespaces.items())

    def dataset(self, text):
        return parse_quads(self.head + text, "test.trig")

    def graph(self, text):
        return Graph(quad[:3] for quad in self.dataset(text).quads)

    def triple(self, text):
        (triple,) = self.graph(f"{text} .")
        return triple

    def facts(self, text, source="<urn:test>", by="person"):
        return [Fact(*quad, source, by) for quad in self.dataset(text).quads]

    def rule(self, query, name="r", version=1):
        return Rule(name, version, f"PREFIX : <http://example.org/> {query}")

    def store(self, data="", shapes="", rules=()):
        store = Store(self.graph(shapes), rules, self.prefixes.namespaces)
        store.add(self.facts(data))
        return store

    def short(self, triples):
        return {" ".join(map(self.prefixes.shorten, triple[:3])) for triple in triples}


@pytest.fixture(scope="session")
def ttl():
    return Turtle()


@pytest.fixture(scope="session")
def everything():
    """All that can be observed of a store, in order."""

    def observe(store):
        closure = store.closure
        indexed = sorted((s, p, o) for p in closure.all_predicates() for s, o in closure.pairs(p))
        proofs = [store.why(*triple).as_dict() for triple in closure]
        state = store.export_state()
        return state, store.revision, store.graphs, store.changes_since(0), list(closure), indexed, proofs

    return observe
