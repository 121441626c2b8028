import codecs
import gzip
import json

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse, parse_quads
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS, XSD

EX = "http://example.org/shop#"
CAFE = f"<{EX}Cafe>"
EXPECTED = {
    (CAFE, RDF.type, OWL.Class),
    (CAFE, RDFS.label, '"Café\\nbar"@fr'),
    (CAFE, f"<{EX}seats>", f'"01"^^{XSD.int}'),
}
TURTLE = f'''# Don't [ trip on a comment
@base <http://example.org/shop> .
@prefix ex: <#> .
PREFIX rdfs: <{RDFS}>
<#Cafe> a {OWL.Class} ; rdfs:label """Café
bar"""@FR ; ex:seats "01"^^{XSD.int} .
'''
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE rdf:RDF [<!ENTITY site 'http://example.org/'> <!ENTITY ex "&site;shop#">]>
<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}" xmlns:ex="&ex;" xml:base="&site;shop">
  <owl:Class rdf:ID="Cafe">
    <rdfs:label xml:lang="fr">Café<!-- a comment -->
bar</rdfs:label>
    <ex:seats rdf:datatype="{XSD}int">01</ex:seats>
  </owl:Class>
</rdf:RDF>
"""
JSON_LD = {
    "@context": {"ex": EX, "label": {"@id": f"{RDFS}label", "@language": "fr"}},
    "@id": "ex:Cafe",
    "@type": f"{OWL}Class",
    "label": "Café\nbar",
    "ex:seats": {"@value": "01", "@type": f"{XSD}int"},
    "undefined": "is ignored",
}
SAMPLES = {
    "turtle": TURTLE,
    "trig": TURTLE.replace("<#Cafe> a", "ex:g { <#Cafe> a") + "}",
    "n3": TURTLE + "{ ?x a ex:Cafe } => { ?x a ex:Shop } .",
    "ntriples": "".join(f"{s} {p} {o} .\n" for s, p, o in sorted(EXPECTED)),
    "nquads": "".join(f"{s} {p} {o} <{EX}g> .\n" for s, p, o in sorted(EXPECTED)),
    "rdfxml": XML,
    "jsonld": json.dumps(JSON_LD, indent=1, ensure_ascii=False),
}
SAVED_AS = {
    "text": lambda text: text,
    "utf-8": str.encode,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def rdf_xml(body, doctype=""):
    return f'{doctype}<rdf:RDF xmlns:rdf="{RDF}" xmlns="{EX}">\n{body}\n</rdf:RDF>'


def objects(content):
    return [o for _, p, o in parse(content, "a.owl").graph if p != RDF.type]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("syntax", SAMPLES)
def test_content_decides_the_syntax_however_it_was_saved(syntax, saved):
    assert set(parse(SAVED_AS[saved](SAMPLES[syntax]), "shop.owl").graph) == EXPECTED


def test_a_latin_1_declaration_holds_for_bytes_and_is_moot_for_text():
    declared = XML.replace("UTF-8", "ISO-8859-1")
    assert set(parse(declared.encode("latin-1"), "a").graph) == set(parse(declared, "a").graph) == EXPECTED


@pytest.mark.parametrize("syntax", ["turtle", "trig", "n3", "rdfxml", "jsonld"])
def test_prefixes_are_kept(syntax):
    assert parse(SAMPLES[syntax], "a").prefixes["ex"] == EX


@pytest.mark.parametrize("syntax", ["trig", "nquads"])
def test_quads_keep_their_graph(syntax):
    assert set(parse_quads(SAMPLES[syntax], "a").quads) == {(*triple, f"<{EX}g>") for triple in EXPECTED}


@pytest.mark.parametrize(
    "content",
    [
        f'@prefix x: <{XSD}> . <a> <p> "typed"^^x:string, "plain", "in ^^x:string text".',
        f'<urn:a> <urn:p> "typed"^^{XSD.string} .\n<urn:a> <urn:p> "plain" .\n<urn:a> <urn:p> "in ^^x:string text" .',
        rdf_xml(f'<A><p rdf:datatype="{XSD}string">typed</p><p>plain</p><p>in ^^x:string text</p></A>'),
        json.dumps({"urn:p": [{"@value": "typed", "@type": f"{XSD}string"}, "plain", "in ^^x:string text"]}),
    ],
)
def test_strings_spelt_with_their_datatype_are_noted(content):
    assert objects(content) == ['"typed"', '"plain"', '"in ^^x:string text"']
    assert parse(content, "a").typed_strings == {'"typed"'}


def test_another_datatype_named_string_is_left_alone():
    assert objects('@prefix my: <urn:my:> . <a> <p> "x"^^my:string.') == ['"x"^^<urn:my:string>']


def test_blank_nodes_are_numbered_as_they_appear():
    graph = parse("_:z <urn:p> _:a . _:a <urn:p> [] .", "a", scope="s").graph
    assert list(graph) == [("_:s1", "<urn:p>", "_:s2"), ("_:s2", "<urn:p>", "_:s3")]


def test_relative_iris_depend_on_the_folder_and_do_not_show_it():
    names = ["/home/ann/my shop.ttl", "C:\\work\\my shop.ttl", "my shop.ttl.gz"]
    found = [triple[0] for name in names for triple in parse("<#a> <#p> 1 .", name).graph]
    assert found[2] == "<https://local.example/my%20shop.ttl#a>"
    assert len(set(found)) == 3
    assert not any(word in term for term in found for word in ("home", "ann", "work"))
    assert next(iter(parse("<#a> <#p> 1 .", "x", "http://example.org/d").graph))[0] == "<http://example.org/d#a>"


@pytest.mark.parametrize(
    "content",
    [
        "<a> <p> <http://example.org/Red Wine|é> .",
        rdf_xml('<A><p rdf:resource=" http://example.org/Red Wine|é "/></A>'),
        '{"urn:p": {"@id": "http://example.org/Red Wine|é"}}',
    ],
)
def test_sloppy_iris_become_legal(content):
    assert objects(content) == ["<http://example.org/Red%20Wine%7Cé>"]


def test_rdf_xml_as_older_tools_write_it():
    body = '<A about="urn:a" cid="1"><p xml:lang="en_GB">x</p><p xml:lang="">y</p><p resource="urn:b"/></A>'
    assert objects(rdf_xml(body)) == ['"x"@en-gb', '"y"', "<urn:b>"]


def test_a_namespace_may_be_an_iri():
    graph = parse(rdf_xml('<A xmlns="http://example.org/größe#"/>'), "a").graph
    assert list(graph) == [("_:b1", RDF.type, "<http://example.org/größe#A>")]


def test_xml_literals_carry_only_the_namespaces_they_use():
    body = '<A><p rdf:parseType="Literal">a &amp; <b xmlns="">c</b></p><p rdf:parseType="Literal"/></A>'
    assert objects(rdf_xml(body)) == [f'"a &amp; <b>c</b>"^^{RDF.XMLLiteral}', f'""^^{RDF.XMLLiteral}']


def test_remote_contexts_come_from_the_callers_function_once_each():
    asked = []

    def fetch(url):
        asked.append(url)
        inner = {"@context": {"@base": "http://ignored.example/", "name": "urn:name"}}
        return json.dumps({"@context": ["inner"]} if url.endswith("outer") else inner).encode()

    nodes: list[dict] = [{"@context": "http://example.org/outer", "@id": "#a", "name": text} for text in "xy"]
    nodes.append({"@context": {"@import": "http://example.org/inner"}, "@id": "#a", "name": "z"})
    graph = parse(json.dumps(nodes), "d", fetch=fetch).graph
    assert list(graph.objects("<https://local.example/d#a>", "<urn:name>")) == ['"x"', '"y"', '"z"']
    assert asked == ["http://example.org/outer", "http://example.org/inner"]


def test_contexts_in_a_circle_are_refused():
    content = b'{"@context": "http://example.org/c"}'
    with pytest.raises(InputError, match="in a circle"):
        parse(content, "d", fetch=lambda url: content)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
CHAIN = {f"t{n}": f"t{n + 1}:x/" for n in range(30_000)}
BAD = {
    "empty": (b"", None, "is empty"),
    "blank": (codecs.BOM_UTF8 + b" \r\n", None, "is empty"),
    "html": ("\n<!DOCTYPE html>\n<html lang=en><p>Not found", None, "HTML page"),
    "xhtml": ('<?xml version="1.0"?><!-- x --><html xmlns="urn:x"/>', None, "HTML page"),
    "zip": (b"PK\x03\x04rest", None, "zip archive"),
    "lfs": ("version https://git-lfs.github.com/spec/v1\n", None, "Git LFS"),
    "latin-1 turtle": (b'<a> <p> 1 .\n<a> <p> "caf\xe9" .', 2, "Save it as UTF-8"),
    "half a surrogate": ('\n<a> <p> "\ud83d" .', 2, "surrogate"),
    "cut gzip": (gzip.compress(TURTLE.encode())[:-20], None, "incomplete gzip"),
    "missing dot": ("<a> <p> 1 .\n<a> <p> 2\n<b> <p> 3 .", 3, "syntax error"),
    "cut short": ("<a> <p> 1 .\n<a> <p>\n\n", 2, "Unexpected end"),
    "unknown prefix": ('<a> <p> 1 .\n<a> x:p 1 .\n<a> <p> "open', 2, "prefix x: has not been declared"),
    "open string": ('<a> <p> 1 .\n<a> <p> "x .\n<a> <p> y" .', 2, "no closing"),
    "open long string": ('<a> <p> 1 .\n<a> <p> """x .\n<a> <p> "y" .', 2, "no closing"),
    "open iri": ("<a> <p> <x .\n<a> <p> <y> .", 1, "no closing >"),
    "bad quad": ("<a> <p> <o> <g> .\n<a> <p> <o> <g> .\n<a> <p> .", 3, "syntax error"),
    "triple term": ("\n<a> <p> " + "<<( <a> <p> " * 50_000, 2, "RDF 1.2"),
    "deep turtle": ("\n<a> <p> " + "[ <p> " * 129 + "1" + "]" * 129 + ".", 2, "128 levels"),
    "huge literal": ('<a> <p> "' + "x" * 17_000_000 + '" .', None, "16 MB"),
    "other xml": ("<note><to>Ann</to></note>", 1, "neither RDF/XML nor OWL/XML"),
    "unclosed tag": (rdf_xml("<A>\n<p></A>"), 3, "mismatch"),
    "bare ampersand": (rdf_xml("<A><p>R & D</p></A>"), 2, "&amp;"),
    "two nodes in a property": (rdf_xml("<A>\n<!--\n--><p>\n<B/>\n<C/></p></A>\n<A/>"), 6, "not valid RDF/XML"),
    "entity bomb": (rdf_xml("<A><p>&e10;</p></A>", f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>'), 1, "entity bomb"),
    "deep xml": (rdf_xml("<A><p>" * 200), 2, "256 levels"),
    "json comma": ('{"@id": "a",\n"urn:p": 1,\n]', 3, "JSON syntax error"),
    "plain json": ('{"name": "Ann"}', None, "no @context"),
    "bad json-ld": ('{"@id": 3}', None, "not valid JSON-LD"),
    "remote context": ('{"@context": "http://example.org/c"}', None, "needs the JSON-LD context"),
    "deep json": ('{"urn:p":\n' * 30_000, 257, "256 levels"),
    "chained terms": (json.dumps({"@context": CHAIN, "t0": 1}), None, "128 levels"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_is_named_with_file_line_and_cause(case):
    content, line, cause = BAD[case]
    with pytest.raises(InputError, match=cause) as raised:
        parse(content, "in.owl")
    assert (raised.value.source, raised.value.line) == ("in.owl", line)
    assert "\n" not in str(raised.value)


def test_nesting_up_to_the_limit_is_read():
    assert len(parse("<a> <p> " + "[ <p> " * 128 + "1" + "]" * 128 + ".", "a").graph) == 129
    assert len(parse('{"urn:p":' * 256 + "1" + "}" * 256, "a").graph) == 256


@pytest.mark.parametrize("content", [b"#" * 2000, "#" * 2000, gzip.compress(b"#" * 100_000)], ids=type)
def test_the_size_limit_holds_after_unpacking_too(content):
    with pytest.raises(InputError, match="limit of 1000 bytes"):
        parse(content, "a", max_size=1000)


def test_external_entities_are_not_read(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE r [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    with pytest.raises(InputError, match="external entities are never read"):
        parse(rdf_xml("<A><p>&x;</p></A>", doctype), "a")


@pytest.mark.parametrize(
    ("more", "said"),
    [("", None), ("{ ?x <p> ?y } => { ?y <p> ?x } .", "N3 rules"), ('<a> <p> "x"@ar--rtl .', "text directions")],
)
def test_what_rdf_cannot_hold_is_not_left_out_in_silence(caplog, more, said):
    assert len(parse(f'<a> <p> "x"@ar . {more}', "a.n3").graph) == 1
    assert [said in message for message in caplog.messages] == ([True] if said else [])
