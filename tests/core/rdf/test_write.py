import json
import os
import subprocess
import sys
from itertools import pairwise

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import is_blank, literal
from owlsmith.core.rdf.vocabulary import RDF, RDFS, XSD
from owlsmith.core.rdf.write import SYNTAXES, serialise, syntax_for

EX = "http://example.org/"
PREFIXES = {"ex": EX, "": f"{EX}ns#", "urn": f"{EX}u/", "base": f"{EX}b/", "a": f"{EX}a_", "_no": f"{EX}x/"}
ALL = sorted(set(SYNTAXES.values()))
P = f"<{EX}p>"
quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)

namespaces = st.sampled_from([*PREFIXES.values(), "urn:x:", f"{EX}größe/"])
iris = st.builds(
    "<{}{}>".format, namespaces, st.sampled_from(["", "a", "1", "a.b", "a.", "-a", "é", "a%20b", "q?a&b='"])
)
predicates = st.builds("<{}{}>".format, namespaces, st.sampled_from(["p", "é", "1a"])) | st.sampled_from(
    [RDF.type, RDFS.label, RDF.first, RDF.rest]
)
blanks = st.integers(0, 5).map("_:n{}".format)
texts = st.text(st.sampled_from("\"\\n\n\r\t <>&']é😀\x7f\x85\u2028"), max_size=6)
numbers = st.from_regex(r"[+-]?[0-9]{0,3}(\.0{0,8}[0-9]{0,3})?(E1)?|true|false", fullmatch=True)
literals = st.one_of(
    st.builds(literal, texts, st.none() | iris),
    st.builds(literal, texts, language=st.sampled_from(["en", "de-ch"])),
    st.builds(literal, numbers, st.sampled_from([XSD.integer, XSD.decimal, XSD.double, XSD.boolean, XSD.int])),
)
terms = iris | blanks | literals | st.just(RDF.nil)


def as_list(members, name="c"):
    cells = [*(f"_:{name}{index}" for index in range(len(members))), RDF.nil]
    links = [(cell, RDF.rest, rest) for cell, rest in pairwise(cells)]
    return cells[0], [(cell, RDF.first, member) for cell, member in zip(cells, members, strict=False)] + links


@st.composite
def graphs(draw):
    triples = draw(st.lists(st.tuples(iris | blanks, predicates, terms), min_size=1, max_size=8))
    inner, inner_cells = as_list(draw(st.lists(terms, max_size=2)), "i")
    outer, outer_cells = as_list(draw(st.lists(terms | st.just(inner), max_size=3)))
    return [*triples, (draw(iris | blanks), P, outer), *outer_cells, *inner_cells]


def canonical(triples):
    dataset = ox.Dataset(ox.parse(to_lines(triples), ox.RdfFormat.N_TRIPLES))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return {str(quad) for quad in dataset}


def shape(triples):
    return sorted(tuple("_" if is_blank(term) else term for term in triple) for triple in set(triples))


def from_rdflib(term):
    if isinstance(term, rdflib.Literal):
        return literal(str(term), term.datatype and f"<{term.datatype}>", term.language)
    return f"_:{term}" if isinstance(term, rdflib.BNode) else f"<{term}>"


@pytest.mark.parametrize("syntax", ["turtle", "ntriples", "rdfxml", "jsonld"])
@quick
@given(graphs())
def test_every_syntax_reads_back_exactly(syntax, triples):
    typed = {o for _, _, o in triples[:3] if o.endswith('"')}
    document = parse(serialise(triples, syntax, PREFIXES, typed), "out")
    assert shape(document.graph) == shape(triples)
    assert canonical(document.graph) == canonical(triples)
    assert document.typed_strings == typed


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("syntax", "parser"), [("turtle", "turtle"), ("rdfxml", "xml"), ("jsonld", "json-ld")])
@quick
@given(graphs())
def test_rdflib_reads_the_same_terms(syntax, parser, triples):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        graph = rdflib.Graph().parse(data=serialise(triples, syntax, PREFIXES), format=parser)
    assert shape(tuple(map(from_rdflib, triple)) for triple in graph) == shape(triples)


@pytest.mark.parametrize("syntax", ["turtle", "ntriples", "jsonld"])
@quick
@given(st.text())
def test_any_text_survives(syntax, text):
    triples = [(P, P, literal(text))]
    assert list(parse(serialise(triples, syntax), "out").graph) == triples


def test_turtle_is_tidy():
    source = f"""@prefix ex: <{EX}> . @prefix unused: <{EX}unused#> . @prefix xsd: <{XSD}> .
    ex:zoe ex:age 41, "041"^^xsd:integer ; ex:height 1.70, 1.7e0 ; {RDFS.label} "Zoe"@en ; a ex:Person ;
        ex:home [ ex:city "Oslo"^^xsd:string ] ; ex:likes (ex:tea true) ; ex:note "two\\n\\"lines\\"." ; ex:pet _:x .
    ex:abe ex:pet _:x ."""
    document = parse(source, "in")
    assert serialise(document.graph, "turtle", document.prefixes, document.typed_strings) == (
        f'''@prefix ex: <{EX}> .
@prefix rdfs: <{RDFS}> .
@prefix xsd: <{XSD}> .

ex:zoe a ex:Person ;
    rdfs:label "Zoe"@en ;
    ex:age 41, "041"^^xsd:integer ;
    ex:height 1.70, "1.7e0"^^xsd:double ;
    ex:home [ ex:city "Oslo"^^xsd:string ] ;
    ex:likes ( ex:tea true ) ;
    ex:note """two
"lines".""" ;
    ex:pet _:b1 .

ex:abe
    ex:pet _:b1 .
'''
    )


def test_long_lists_of_objects_wrap():
    values = [f"<{EX}value{number}>" for number in range(300)]
    head, cells = as_list(values)
    text = serialise([*((P, P, value) for value in values), (P, RDF.value, head), *cells], "turtle", PREFIXES)
    assert max(map(len, text.splitlines())) <= 100
    assert "rdf:first" not in text


@pytest.mark.parametrize("syntax", ALL)
def test_long_chains_cycles_and_lists_do_not_recurse(syntax):
    chain = [(f"_:n{number}", P, f"_:n{(number + 1) % 3000}") for number in range(3000)]
    head, cells = as_list([literal(str(number)) for number in range(3000)])
    triples = [*chain, (P, P, head), *cells]
    assert shape(parse(serialise(triples, syntax), "out").graph) == shape(triples)


def test_a_faulty_namespace_is_written_in_full():
    triples = [("<http://example.org#a#b>", P, P)]
    assert list(parse(serialise(triples, "turtle", {"ex": "http://example.org#a#"}), "out").graph) == triples


def test_json_ld_has_a_context_and_plain_values():
    triples = [(f"<{EX}zoe>", RDF.type, f"<{EX}Person>"), (f"<{EX}zoe>", P, literal("41", XSD.integer))]
    assert json.loads(serialise(triples, "jsonld", PREFIXES)) == {
        "@context": {"ex": EX},
        "@graph": [{"@id": "ex:zoe", "@type": "ex:Person", "ex:p": 41}],
    }


def test_bytes_do_not_depend_on_the_hash_seed():
    script = f"""
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.write import serialise
d = parse("@prefix a: <a:/>. @prefix b: <a:/>. _:x <q:/p> _:y, (1 [a:p _:x]), a:b. _:y <r:/p> _:x, _:y.", "in")
print([serialise(d.graph, syntax, d.prefixes) for syntax in {ALL}])"""
    runs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("triple", "cause"),
    [((P, f"<{EX}123>", P), "the property"), ((P, RDF.li, P), "the property"), ((P, P, literal("a\x01")), "U\\+0001")],
)
def test_what_rdf_xml_cannot_hold_is_refused(triple, cause):
    with pytest.raises(InputError, match=f"RDF/XML cannot hold.* {cause}"):
        serialise([triple], "rdfxml")


def test_the_extension_names_the_syntax():
    assert [syntax_for(name) for name in ("a.TTL", "a.b.Owl.GZ", "x/a.json")] == ["turtle", "rdfxml", "jsonld"]
    for name in ("data.csv", "data", "data.gz"):
        with pytest.raises(InputError, match=r"\.ttl, \.nt"):
            syntax_for(name)


@quick
@given(st.lists(st.tuples(iris | blanks, predicates, iris | blanks | literals), min_size=1, max_size=12), texts)
def test_a_comment_stays_a_comment_whatever_it_holds(triples, said):
    written = serialise(triples, "turtle", PREFIXES, comment_on=lambda _: f'{said} """ . <a> <b> <c> .')
    plain = serialise(triples, "turtle", PREFIXES)
    assert serialise(parse(written, "d.ttl").graph, "ntriples") == serialise(parse(plain, "d.ttl").graph, "ntriples")


def test_comments_end_the_line_of_their_iris():
    labels = {P: "denotes", f"<{EX}o>": "first\nsecond"}
    written = serialise([(f"<{EX}s>", P, f"<{EX}o>")], prefixes={"ex": EX}, comment_on=lambda t: labels.get(t, ""))
    assert written.endswith("ex:s\n    ex:p ex:o .  # denotes; first second\n")
