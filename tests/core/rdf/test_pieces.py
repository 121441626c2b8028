"""A file that is read and written in pieces says what it says when it is read whole."""

import gzip
import io
import json

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.errors import InputError
from owlsmith.core.rdf import json_pieces, read_turtle
from owlsmith.core.rdf.content import unpacked_blocks
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.parse_pieces import parse_pieces
from owlsmith.core.rdf.relative_iris import Location
from owlsmith.core.rdf.write import serialise_pieces, serialise_quads

TURTLE = '''@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:a :size "01"^^xsd:int, 1.50, 1.0E0, "x"^^xsd:string ; # it's a "comment <
   :says """two
lines, [ and "quotes" """, "é\\r\\t<&>"@fr ; :knows _:one.b, [ :list (1 [ :p :q ] :c) ], <#near> .
_:one.b a :Thing ; :knows _:2 .
_:2 <http://other.example/ns#knows> _:one.b ; <http://third.example/p> :a .
'''
NAMED = ":g { _:2 :in :g } _:h { :a :in _:h }"


@pytest.fixture(autouse=True, scope="module")
def _small_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(read_turtle, "_QUADS_IN_A_PIECE", 3)
        patch.setattr(json_pieces, "_PIECE", 10)
        yield


def pieces(content, name, size=100):
    content = content.encode() if isinstance(content, str) else content
    return parse_pieces(lambda: unpacked_blocks(io.BytesIO(content), name, size), name, Location("/d"), None, 10**6)


def meaning(quads):
    lines = "".join(f"{s} {p} {o} {g or ''} .\n" for s, p, o, g in quads)
    dataset = ox.Dataset(ox.parse(lines, ox.RdfFormat.N_QUADS))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return sorted(map(str, dataset)), sorted({o for _, _, o, _ in quads if o[0] == '"'})


def streamed(content, name, size=100):
    found = [*pieces(content, name, size)]
    assert len(found) > 1
    return [quad for piece in found for quad in piece.quads]


SYNTAXES = {
    "turtle": "ttl",
    "n3": "n3",
    "ntriples": "nt",
    "rdfxml": "rdf",
    "trig": "trig",
    "nquads": "nq",
    "jsonld": "json",
}


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("saved", [str.encode, lambda text: gzip.compress(text.encode())], ids=["plain", "gzip"])
def test_each_syntax_is_read_and_written_in_pieces(syntax, saved):
    text = TURTLE + (NAMED if syntax in ("trig", "nquads", "jsonld") else "")
    whole, name = parse_quads(text, "d"), f"d.{SYNTAXES[syntax]}"
    file = serialise_quads(whole.quads, syntax, whole.prefixes, whole.typed_strings)
    assert meaning(streamed(saved(file), name)) == meaning(whole.quads)
    written = "".join(serialise_pieces(pieces(text, "d.trig"), syntax))
    again = parse_quads(written, name)
    assert (meaning(again.quads), again.typed_strings) == (meaning(whole.quads), {'"x"'})
    assert written == "".join(serialise_pieces(pieces(text, "d.trig"), syntax))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(4, 120), st.sampled_from(["utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]))
def test_a_block_may_end_anywhere(size, encoding, line_end):
    content = TURTLE.replace("\n", line_end).encode(encoding)
    assert meaning(streamed(content, "d.ttl", size)) == meaning(parse_quads(TURTLE, "d").quads)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.integers(4, 40),
    st.sampled_from([{}, {"@id": "http://e.example/g"}, {"n": 1.5e10, "by": {"n": 1}}]),
    st.booleans(),
)
def test_the_context_and_the_name_of_a_json_graph_may_come_last(size, about, is_inner):
    nodes = [{"@id": f"_:n{n}", "n": [n * 1234567, True, 'é"'], "to": {"@id": f"_:n{n + 1}"}} for n in range(4)]
    graph = {"@graph": [{"n": 0}, {"@graph": nodes, **about}]} if is_inner else {"@graph": nodes, **about}
    text = json.dumps(graph | {"@context": {"@vocab": "http://e.example/"}})
    assert max(len(piece.quads) for piece in pieces(text, "d.jsonld", size)) <= 4
    assert meaning(streamed(text, "d.jsonld", size)) == meaning(parse_quads(text, "d").quads)


def test_a_large_n3_file_with_rules_is_read_whole():
    (piece,) = pieces(TURTLE + "{ ?x :p ?y } => { ?y :p ?x } .", "d.n3")
    assert meaning(piece.quads) == meaning(parse_quads(TURTLE, "d").quads)


XML = serialise_quads(parse_quads(TURTLE, "d").quads, "rdfxml")
JSON = serialise_quads(parse_quads(TURTLE, "d").quads, "jsonld")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TURTLE + ':a :b "open .\n:c :d "e" .\n', "line 7: Turtle syntax error: a string starts here"),
        (TURTLE + ":a :b :c", "Turtle syntax error"),
        (TURTLE + ":a :b <<( :a :b :c )>> .", "line 7: uses the triple terms"),
        (TURTLE.encode() + b':a :b "\xe9" .', "line 7: is not UTF-8"),
        (gzip.compress(TURTLE.encode() * 9)[:-9], "incomplete gzip"),
        (XML.removesuffix("</rdf:RDF>\n"), "XML syntax error"),
        (XML.replace("</rdf:RDF>", "<a>&nothing;</a></rdf:RDF>"), "not defined"),
        (JSON[:-9], "JSON syntax error"),
        (JSON + "{}", "JSON syntax error"),
    ],
    ids=range(9),
)
def test_a_fault_late_in_the_file_is_not_passed_over(content, cause):
    with pytest.raises(InputError, match=cause):
        [*pieces(content, "d")]


def test_a_late_named_graph_is_refused_by_a_syntax_that_has_none():
    with pytest.raises(InputError, match="cannot hold named graphs"):
        [*serialise_pieces(pieces(TURTLE + NAMED, "d.trig"), "ntriples")]
