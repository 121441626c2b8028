import json

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import RDF, XSD
from owlsmith.core.rdf.write import serialise, serialise_quads

EX = "http://example.org/"
FORMATS = {"trig": ox.RdfFormat.TRIG, "nquads": ox.RdfFormat.N_QUADS, "jsonld": ox.RdfFormat.JSON_LD}
NODES = [f"<{EX}a>", f"<{EX}g>", "<urn:g>", "_:x", "_:y", "_:z"]
VALUES = [RDF.nil, literal("01", XSD.integer), literal("1.0E0", XSD.double), literal('two\n"lines"', language="en")]
quads = st.tuples(
    st.sampled_from(NODES),
    st.sampled_from([f"<{EX}p>", RDF.type, RDF.first, RDF.rest]),
    st.sampled_from(NODES + VALUES),
    st.sampled_from([None, None, *NODES[1:4]]),
)


def canonical(text, syntax):
    dataset = ox.Dataset(ox.parse(text, FORMATS[syntax]))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
    return sorted(map(str, dataset))


def lines(given):
    return "".join(f"{s} {p} {o} {graph or ''} .\n" for s, p, o, graph in given)


@pytest.mark.parametrize("syntax", FORMATS)
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(quads, min_size=1, max_size=9))
def test_named_graphs_and_the_blank_nodes_they_share_read_back_exactly(syntax, given):
    text, expected = serialise_quads(given, syntax, {"ex": EX, "urn": f"{EX}u/"}), canonical(lines(given), "nquads")
    assert canonical(text, syntax) == expected
    assert canonical(lines(parse_quads(text, f"data.{syntax}").quads), "nquads") == expected


def test_a_named_graph_is_one_entry_or_block():
    given = [(NODES[0], RDF.type, NODES[0], NODES[1]), (NODES[0], f"<{EX}p>", '"a"', None)]
    entries = json.loads(serialise_quads(given, "jsonld", {"ex": EX}))["@graph"]
    assert entries == [{"@id": "ex:a", "ex:p": "a"}, {"@id": "ex:g", "@graph": [{"@id": "ex:a", "@type": "ex:a"}]}]
    assert serialise_quads(given, "trig", {"ex": EX}).endswith('"a" .\n\nex:g {\n    ex:a a ex:a .\n}\n')


def test_a_syntax_without_named_graphs_is_refused_only_if_there_are_some():
    triple = NODES[0], RDF.type, NODES[1]
    assert serialise_quads([(*triple, None)], "rdfxml") == serialise([triple], "rdfxml")
    with pytest.raises(InputError, match="turtle cannot hold named graphs"):
        serialise_quads([(*triple, NODES[2])], "turtle")
