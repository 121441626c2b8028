import json
import shutil

import lxml.html
import pytest
import rdflib
from rdflib.compare import isomorphic

from owlsmith.adapters.examples import examples
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.terms import literal

SHAPES = """
:BookShape sh:targetClass :Book ; sh:property [ sh:path :title ; sh:minCount 1 ; sh:datatype xsd:string ],
    [ sh:path :author ; sh:class :Author ; sh:minCount 1 ], [ sh:path :pages ; sh:datatype xsd:int ] .
:AuthorShape sh:targetClass :Author ; sh:property [ sh:path :name ; sh:minCount 1 ; sh:datatype rdf:langString ] .
"""


@pytest.fixture
def write(inline, tmp_path):
    return lambda folder=tmp_path / "out", **options: examples(shapes=[inline(SHAPES)], folder=folder, **options)


def test_each_file_conforms_alone_and_the_other_forms_say_the_same(write, tmp_path, plain_pyshacl):
    write()
    folder = tmp_path / "out"
    manifest, overlay = json.loads((folder / "manifest.json").read_text()), rdflib.Graph()
    overlay.parse(folder / "overlay/examples.ttl")
    assert [(entry["class"], entry["file"]) for entry in manifest] == [
        ("http://example.org/ns#Author", "Author.ttl"),
        ("http://example.org/ns#Book", "Book.ttl"),
    ]
    for entry in manifest:
        data, cls = rdflib.Graph().parse(folder / entry["file"]), rdflib.URIRef(entry["class"])
        assert plain_pyshacl((folder / entry["file"]).read_text(), SHAPES)[0]
        assert (rdflib.URIRef(entry["focus"]), rdflib.RDF.type, cls) in data and len(data) == entry["triples"]
        assert isomorphic(data, rdflib.Graph().parse(folder / entry["jsonld"]))
        assert isomorphic(data, rdflib.Graph().parse(data=overlay.value(cls, rdflib.SKOS.example), format="turtle"))
        assert all(entry["file"][:-4] in (folder / entry[key]).read_text() for key in ("svg", "mermaid"))


def test_the_page_loads_nothing_and_shows_the_input_as_text(inline, tmp_path):
    said = '</title></pre><script>x()</script><img src=x> " onclick="x()'
    ontology = f"""
    <http://example.org/ns> a owl:Ontology ; rdfs:label {literal(said)} .
    :C1 a owl:Class ; rdfs:label {literal(said)} ; rdfs:comment {literal(said)} ;
        rdfs:subClassOf [ owl:onProperty :p1 ; owl:hasValue {literal(said)} ] .
    :p1 a owl:DatatypeProperty ; rdfs:label {literal(said)} ; rdfs:comment {literal(said)} .
    :Never rdfs:subClassOf :C1, [ owl:onProperty :p1 ; owl:maxCardinality 0 ] .
    """
    found = examples([inline(ontology)], folder=tmp_path, reasoner="rdfs")
    page = lxml.html.parse(tmp_path / "index.html")
    assert len(page.xpath("//script")) == 1 and not page.xpath("//img | //link | //@src | //@onclick")
    assert page.xpath("string(//h1)") == page.xpath("string(//section/h2/a)") == said
    assert page.xpath("string(//pre)") == found.examples[0].turtle and ":Never" in page.xpath("string(//aside)")
    for address in page.xpath("//@href"):
        assert page.xpath("//*[@id=$id]", id=address[1:]) if address[0] == "#" else (tmp_path / address).exists()


def test_an_edited_or_foreign_file_is_kept(write, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "index.html").write_text("my page")
    write()
    for name in ("Book.ttl", "Author.svg"):
        (folder / name).write_text("my edit")
    write(classes=["Book"])
    assert [(folder / name).read_text() for name in ("index.html.bak", "Book.ttl.bak", "Author.svg")] == [
        "my page",
        "my edit",
        "my edit",
    ]
    assert not (folder / "Author.ttl").exists() and ":Book" in (folder / "Book.ttl").read_text()


def test_a_checkout_on_another_machine_is_updated_without_backups(write, tmp_path, monkeypatch):
    write()
    copy = shutil.copytree(tmp_path / "out", tmp_path / "copy", copy_function=shutil.copyfile)
    for path in copy.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("OWLSMITH_HOME", str(tmp_path / "other home"))
    found = write(copy, seed=1, classes=["Book"])
    assert not list(copy.rglob("*.bak")) and (copy / "Book.ttl").read_text() == found.examples[0].turtle


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("manifest.json", '[{"file": "case.ttl"}]', "not as owlsmith wrote it"),
        ("manifest.json", "{}", "not as owlsmith wrote it"),
        ("summary.json", "notes", "not as owlsmith wrote it"),
        ("summary.json", '{"format": 99}', "newer owlsmith"),
    ],
)
def test_the_folder_of_another_program_is_refused(write, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        write(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_input_is_never_replaced(inline, tmp_path):
    (path := tmp_path / "Book.ttl").write_text(content := inline(SHAPES)["content"])
    with pytest.raises(InputError, match="would overwrite the input"):
        examples(shapes=[path], folder=tmp_path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == content
