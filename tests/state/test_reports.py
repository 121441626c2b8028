import pytest
from pydantic import TypeAdapter

from owlsmith.graphs import ask, generate, integrate
from owlsmith.state.ask import AskOutput
from owlsmith.state.generate import GenerateOutput
from owlsmith.state.integrate import IntegrateOutput

LIBRARY, SHOP = "examples/library.ttl", "examples/bookshop.ttl"


@pytest.mark.parametrize(
    ("graph", "schema", "given"),
    [
        (generate, GenerateOutput, {"ontologies": [LIBRARY]}),
        (generate, GenerateOutput, {"ontologies": [LIBRARY], "triples": 300}),
        (integrate, IntegrateOutput, {"source": SHOP, "target": LIBRARY}),
        (ask, AskOutput, {"ontologies": [LIBRARY], "question": "What are the parents of Book?"}),
    ],
)
def test_an_output_has_exactly_the_keys_and_types_that_it_declares(root, monkeypatch, graph, schema, given):
    monkeypatch.chdir(root)
    TypeAdapter(schema).validate_python(graph.invoke(given), strict=True, extra="forbid")
