"""Nothing outside the root is read or written."""

import json

import pytest

from owlsmith.core.errors import InputError
from owlsmith.graphs import build_ask, build_generate
from owlsmith.state.policy import confined
from owlsmith.state.settings import Settings

ZOO = {"ontologies": ["zoo.ttl"]}
CATALOG = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
<uri name="http://example.org/secret" uri="../outside/secret.ttl"/></catalog>"""


@pytest.fixture
def outside(root):
    folder = root.parent / "outside"
    (root / "link.ttl").symlink_to(folder / "secret.ttl")
    (root / "linked").symlink_to(folder)
    (root / "loop").symlink_to("loop")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    yield folder
    assert {path: path.read_bytes() for path in before} == before
    assert {path.name for path in folder.iterdir()} <= {"secret.ttl", "rows.csv", "context.json"}


@pytest.mark.parametrize(
    "path",
    [
        "../outside/secret.ttl",
        "../outside/none.ttl",
        "{}/secret.ttl",
        "file://{}/secret.ttl",
        "link.ttl",
        "linked/new.ttl",
        "../project-2/x.ttl",
        "loop/../linked/new.ttl",
    ],
)
def test_an_argument_that_leads_out_is_refused(call, outside, path):
    path = path.format(outside)
    for name, arguments in (
        ("validate", ZOO | {"data": path}),
        ("generate", ZOO | {"output": path}),
        ("generate", ZOO | {"recipe": path}),
        ("diff", {"old": "zoo.ttl", "new": "zoo.ttl", "output": path}),
        ("examples", ZOO | {"output": path}),
        ("integrate", {"source": "zoo.ttl", "target": path}),
        ("ask", {"files": [path], "question": "List the classes"}),
    ):
        assert "is outside" in call(name, True, **arguments)


def test_a_url_is_no_argument(call):
    assert "not a file's path" in call("validate", ontologies=["https://example.invalid/zoo.ttl"])


def test_a_link_in_an_output_folder_is_not_written_through(call, root, outside):
    (root / "merge").mkdir()
    (root / "merge/merged.ttl").symlink_to(outside / "secret.ttl")
    assert "is outside" in call("integrate", True, source="zoo.ttl", target="zoo.ttl", output="merge")
    (root / "docs").mkdir()
    (root / "docs/overlay").symlink_to(outside)
    assert "is outside" in call("examples", True, **ZOO, output="docs")


@pytest.mark.parametrize(
    "iri",
    ["../outside/secret.ttl", "file://{}/secret.ttl", "link.ttl", "linked/secret.ttl", "http://example.org/secret"],
)
def test_an_import_from_outside_is_reported_and_not_read(call, root, outside, turtle, iri):
    (root / "catalog-v001.xml").write_text(CATALOG)
    (root / "zoo.ttl").write_text(turtle(f"<urn:zoo> a owl:Ontology ; owl:imports <{iri.format(outside)}> ."))
    answer = call("ask", files=["zoo.ttl"], question="List the classes")
    assert "Classified" not in json.dumps(answer)
    assert any("is outside" in note for note in answer["notes"])


def test_imports_and_links_inside_the_root_are_followed(call, root, turtle):
    (root / "more").mkdir()
    (root / "more/birds.ttl").write_text(turtle("<urn:birds> owl:imports <../alias.ttl> .", zoo=False))
    (root / "alias.ttl").symlink_to("zoo.ttl")
    assert "Owl" in call("ask", files=["more/birds.ttl"], question="List the classes")["summary"]


def test_a_json_ld_context_and_a_table_of_a_recipe_are_kept_inside(call, root, outside):
    (outside / "context.json").write_text('{"@context": {"@vocab": "http://example.org/zoo#"}}')
    (root / "data.jsonld").write_text('{"@context": "../outside/context.json", "@type": "Owl"}')
    assert "is outside" in call("validate", **ZOO, data="data.jsonld")
    (outside / "rows.csv").write_text("name\nClassified\n")
    (root / "recipe.yaml").write_text("format: 1\nclasses:\n  Keeper:\n    rows: ../outside/rows.csv\n")
    assert "is outside" in call("generate", **ZOO, recipe="recipe.yaml")


def test_the_graphs_enforce_the_root_themselves(root, outside):
    settings = confined(Settings(offline=True), root)
    with pytest.raises(InputError, match="is outside"):
        build_ask(settings).invoke({"ontologies": [root / "link.ttl"], "question": "List the classes"})
    with pytest.raises(InputError, match="is outside"):
        build_generate(settings).invoke({"ontologies": [root / "zoo.ttl"]}, context={"store": outside / "new.db"})
