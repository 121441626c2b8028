from types import SimpleNamespace

import pytest
import rdflib

from owlsmith.graphs import generate

NS = rdflib.Namespace("http://example.org/ns#")


@pytest.fixture
def made(inline, plain_pyshacl):
    """Generates from some Turtle. Data made from shapes has passed plain pySHACL."""

    def run(shapes=None, ontology=None, **options):
        files = {
            key: [inline(text, f"{key}.ttl")] for key, text in (("shapes", shapes), ("ontologies", ontology)) if text
        }
        result = generate.invoke(files | options)
        assert result["status"] == "accepted", result["report"]
        if shapes:
            conforms, text = plain_pyshacl(result["data"], shapes)
            assert conforms, text
        graph = rdflib.Graph().parse(data=result["data"], format="turtle")
        return SimpleNamespace(
            graph=graph,
            report=result["report"],
            text=result["data"],
            of=lambda cls: sorted(graph.subjects(rdflib.RDF.type, NS[cls])),
            values=lambda node, name: sorted(graph.objects(node, NS[name])),
            used=lambda name: sorted(graph.objects(None, NS[name])),
            left_out={entry["name"]: entry for entry in result["report"]["left_out"]},
        )

    return run


@pytest.fixture
def generate_report(inline):
    """The report of a run on some shapes, whatever its status, for data that plain pySHACL cannot judge."""
    return lambda shapes, **options: generate.invoke({"shapes": [inline(shapes)], **options})["report"]
