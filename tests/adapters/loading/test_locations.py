import os

import pytest

from owlsmith.adapters.loader import load, load_dataset
from owlsmith.adapters.loading.schemas import load_inputs
from owlsmith.core.rdf.vocabulary import OWL, RDF
from owlsmith.state.settings import load_settings

CLASS_IT = {
    "ttl": f"<#it> a {OWL.Class} .",
    "trig": f"<#g> {{ <it> a {OWL.Class} }}",
    "jsonld": f'{{"@id": "#it", "@type": "{OWL}Class"}}',
    "rdf": f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:owl="{OWL}"><owl:Class rdf:ID="it"/></rdf:RDF>',
    "owx": f'<Ontology xmlns="{OWL}"><Declaration><Class IRI="#it"/></Declaration></Ontology>',
    "ofn": "Ontology(Declaration(Class(<#it>)))",
    "omn": "Ontology: Class: <#it>",
}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    return write


def classes(*sources, **settings):
    return set(load(sources, load_settings(offline=True, **settings)).merged().subjects(RDF.type, OWL.Class))


@pytest.mark.parametrize("syntax", CLASS_IT)
def test_files_of_one_name_in_two_folders_share_no_iri_and_show_no_folder(write, tmp_path, syntax):
    found = classes(*(write(f"{folder}/data.{syntax}", CLASS_IT[syntax]) for folder in ("north", "south")))
    assert len(found) == 2
    assert not any(word in term for term in found for word in ("north", "south", tmp_path.name))


def test_a_file_has_the_same_iris_however_it_is_reached_and_after_an_edit(write, tmp_path, monkeypatch):
    first = classes(path := write("nörth pole/data.ttl", CLASS_IT["ttl"]))
    path.write_text(f"{CLASS_IT['ttl']} # edited")
    (tmp_path / "link").symlink_to(path.parent)
    monkeypatch.chdir(path.parent)
    for source in ("data.ttl", "../link/data.ttl", path.as_uri()):
        assert classes(source) == first


def test_files_that_point_at_each_other_meet(write):
    files = [
        write("sö uth/data.ttl", CLASS_IT["ttl"]),
        write("sö uth/beside.ttl", f"<data.ttl#it> a {OWL.Class} ."),
        write("north/data.ttl", f"@prefix s: <../sö%20uth/data.ttl#> . s:it a {OWL.Class} ."),
        write("above.jsonld", f'{{"@id": "s%C3%B6%20uth/data.ttl#it", "@type": "{OWL}Class"}}'),
    ]
    assert len(set().union(*map(classes, files))) == 1


def test_graph_names_datatypes_and_prefixes_are_resolved_and_text_is_not(write):
    written = "<https://relative.local.example/a/b>"
    dataset = load_dataset(write("a/d.trig", f'@prefix : <#> . :g {{ :s :p "{written}"^^:t }}'), load_settings())
    space = dataset.prefixes[""]
    assert space.startswith("https://local.example/")
    assert dataset.quads == ((f"<{space}s>", f"<{space}p>", f'"{written}"^^<{space}t>', f"<{space}g>"),)


def test_a_root_makes_iris_the_same_in_each_checkout(write, tmp_path):
    for checkout in ("laptop", "ci"):
        files = [write(f"{checkout}/{name}", CLASS_IT["ttl"]) for name in ("a.ttl", "parts/a.ttl")]
        assert classes(*files, local_root=tmp_path / checkout) == {
            "<https://local.example/a.ttl#it>",
            "<https://local.example/parts/a.ttl#it>",
        }


def test_inline_files_are_told_apart_by_folder_or_else_by_content():
    north, south = ({"name": f"{folder}/data.ttl", "content": CLASS_IT["ttl"]} for folder in ("north", "south"))
    pointer = {"name": "north/more.ttl", "content": f"<../south/data.ttl#it> a {OWL.Class} ."}
    assert len(classes(north, south, pointer)) == 2

    shared = {"name": "shared.ttl", "content": CLASS_IT["ttl"]}
    one, two = ({"name": "data.ttl", "content": f"<#it> a <shared.ttl#it> . # {n}"} for n in (1, 2))
    inputs = load_inputs([one, shared], [two, shared], load_settings())
    typed = {node for d in inputs.documents for node in d.graph.subjects(RDF.type, *classes(shared))}
    assert len(typed) == 2


def test_a_pipe_is_known_by_its_content():
    def piped(content):
        reading, writing = os.pipe()
        with os.fdopen(writing, "w") as file:
            file.write(content)
        with os.fdopen(reading):
            return classes(f"/dev/fd/{reading}")

    assert piped(CLASS_IT["ttl"]) == piped(CLASS_IT["ttl"]) != piped(CLASS_IT["ttl"] + " # another")
