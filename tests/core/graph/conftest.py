import pytest

from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.store import Store

HEAD = "".join(
    f"PREFIX {name}: <{space}>\n" for name, space in ({"": "http://e/"} | Store().prefixes.namespaces).items()
)


@pytest.fixture
def stored():
    def stored(turtle):
        store = Store()
        store.add_dataset(parse_quads(HEAD + turtle, "data.ttl"), "<urn:test>")
        return store

    return stored
