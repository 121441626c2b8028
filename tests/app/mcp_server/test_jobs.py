import asyncio
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from owlsmith.adapters.storage.runs import Runs
from owlsmith.adapters.store_file import open_store
from owlsmith.app.mcp_server.generate import GenerateArguments, generate
from owlsmith.app.mcp_server.job import MOST_INLINE, Call
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse, parse_quads
from owlsmith.state.policy import confined
from owlsmith.state.settings import Settings

OWLSMITH = str(Path(sys.executable).parent / "owlsmith")
ZOO = {"ontologies": ["zoo.ttl"]}


def test_a_client_finds_a_fault_mends_it_generates_validates_and_asks(root, turtle):
    (root / "zoo.ttl").write_text(turtle(":Owl rdfs:subClassOf :Keeper ."))
    arguments = ["mcp", "--root", str(root), "--allow-writes", "--offline"]
    steps = []

    async def progress(number, total, message):
        steps.append(number)

    async def talk():
        async with Client(StdioServerParameters(command=OWLSMITH, args=arguments, env=dict(os.environ))) as client:

            async def call(name, **arguments):
                result = await client.call_tool(
                    name, arguments, progress_callback=progress if name == "generate" else None
                )
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            assert all(tool.output_schema for tool in (await client.list_tools()).tools)
            checked = await call("validate", **ZOO)
            assert (checked["valid"], checked["summary"]) == (False, "1 class can have no instance.")
            assert ":Owl subClassOf :Keeper" in checked["unsatisfiable"][0]["axioms"]

            (root / "zoo.ttl").write_text(turtle())
            assert (await call("validate", **ZOO))["valid"]
            made = await call("generate", **ZOO, counts={"Owl": 3}, output="data/owls.ttl")
            assert (made["status"], made["output"], made["data"]) == ("accepted", str(root / "data/owls.ttl"), None)
            assert (await call("validate", **ZOO, data="data/owls.ttl"))["valid"]
            answer = await call("ask", files=["zoo.ttl", made["output"]], question="How many owls are there?")
            assert [value["value"] for value in answer["values"]] == ["3"]

            refused = await client.call_tool("validate", ZOO | {"data": "../outside/secret.ttl"})
            assert refused.is_error
            assert f"is outside {root}" in refused.content[0].text

    asyncio.run(talk())
    assert steps
    assert steps == sorted(set(steps))


def test_without_the_flag_results_come_back_and_nothing_is_written(call, root):
    made = call("generate", **ZOO)
    assert len(parse(made["data"], "data.ttl").graph) == made["triples"]
    assert "--allow-writes" in call("generate", **ZOO, output="data.ttl")
    assert "--allow-writes" in call("generate", **ZOO, triples=5000)
    assert "Owl" in call("integrate", source="zoo.ttl", target="zoo.ttl")["files"]["mappings.sssom.tsv"]
    assert [path.name for path in root.iterdir()] == ["zoo.ttl"]


def test_large_data_is_cut_between_statements_and_says_so(call):
    made = call("generate", **ZOO, counts={"Owl": 700})
    assert made["truncated"]
    assert MOST_INLINE / 2 < len(made["data"]) <= MOST_INLINE
    assert 0 < len(parse(made["data"], "data.ttl").graph) < made["triples"]
    assert "give `output`" in made["notes"][0]


def test_many_findings_are_cut_and_still_counted(call, root, turtle):
    (root / "data.ttl").write_text(turtle("".join(f":owl{n} a :Owl .\n" for n in range(3000)), zoo=False))
    found = call("validate", **ZOO, data="data.ttl")
    assert (found["valid"], found["truncated"], found["findings"][0]["count"]) == (False, True, 3000)
    assert len(json.dumps(found)) < 15_000


def test_a_file_is_never_lost(call, root):
    (root / "data.ttl").write_text("# mine")
    assert "kept as" in call("generate", True, **ZOO, output="data.ttl")["notes"][0]
    assert (root / "data.ttl.bak").read_text() == "# mine"
    assert "would overwrite the input" in call("generate", True, **ZOO, output="zoo.ttl")


def test_bulk_data_and_a_recipe_are_written(call, root):
    made = call("generate", True, **ZOO, triples=2000, output="big.nt.gz")
    assert len(gzip.decompress((root / "big.nt.gz").read_bytes()).splitlines()) == made["triples"]
    (root / "recipe.yaml").write_text("format: 1\nclasses:\n  Owl:\n    count: 2\n")
    made = call("generate", True, **ZOO, recipe="recipe.yaml", output="small.jsonld")
    assert len(parse((root / "small.jsonld").read_text(), "small.jsonld").graph) == made["triples"]
    assert "a :Owl" in call("generate", **ZOO, recipe="recipe.yaml")["data"]


def test_translate_gives_the_data_and_what_is_left(call, root, turtle):
    (root / "d.ttl").write_text(turtle(":otto a :Owl ; :age 3 ."))
    (root / "m.tsv").write_text(
        "subject_id,predicate_id,object_id\nhttp://example.org/zoo#Owl,skos:broadMatch,urn:x:Bird"
    )
    found = call("translate", data="d.ttl", mappings=["m.tsv"])
    assert "a <urn:x:Bird>" in found["files"]["data.trig"]
    assert "http://example.org/zoo#age" in [left["term"] for left in found["untranslated"]]
    assert "is outside" in call("translate", True, data="d.ttl", mappings=["m.tsv"], output="../out.ttl")
    call("translate", True, data="d.ttl", mappings=["m.tsv"], output="out.ttl")
    assert (root / "out.ttl").read_text() == found["files"]["data.trig"]


def test_diff_gives_each_change_with_its_witness(call, root, turtle):
    (root / "new.ttl").write_text(turtle(":Keeper rdfs:subClassOf [ owl:onProperty :name ; owl:minCardinality 1 ] ."))
    found = call("diff", old="zoo.ttl", new="new.ttl")
    witness = found["changes"][0]["witness"]
    assert (found["tightened"], found["loosened"]) == (1, 0)
    assert call("diff", True, old="zoo.ttl", new="new.ttl", output="changes")["files"] == {}
    assert (root / "changes" / witness).read_text() == found["files"][witness]


def test_examples_come_back_or_are_written(call, root):
    found = call("examples", **ZOO, classes=["Owl"])
    name = found["examples"][0]["file"]
    assert ":keptBy" in found["files"][name]
    assert call("examples", True, **ZOO, classes=["Owl"], output="docs")["output"] == str(root / "docs")
    assert (root / "docs" / name).read_text() == found["files"][name]


def test_integrate_writes_its_folder(call, root, turtle):
    (root / "park.ttl").write_text(turtle().replace("/zoo#", "/park#"))
    found = call("integrate", True, source="zoo.ttl", target="park.ttl", output="merge")
    assert len(found["matches"]) == 5
    assert "park#Owl" in (root / "merge/alignment.rdf").read_text()


def test_with_no_files_the_store_is_asked_wherever_it_is(call, root, turtle):
    path = root.parent / "outside/zoo.db"
    with open_store(path, create=True) as store:
        store.add_dataset(parse_quads(turtle(), "zoo.ttl"), "<urn:zoo>")
    assert call("ask", store=str(path), question="Is an owl an animal?")["facts"] == ["Owl is a kind of Animal."]
    assert "give the `files`" in call("ask", question="Is an owl an animal?")


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("validate", {"ontologies": ["broken.ttl"]}, "broken.ttl"),
        ("validate", {"ontologies": ["typo.ttl"]}, "Paths are relative to"),
        ("validate", {"ontology": "zoo.ttl"}, "ontology: Extra inputs"),
        ("validate", {"data": "zoo.ttl"}, "to check it against"),
        ("generate", ZOO | {"counts": {"Owel": 1}}, "Owl"),
        ("generate", ZOO | {"output": "data.txt"}, "names no RDF syntax"),
        ("generate", {"ontologies": ["\0"]}, "not a file's path"),
    ],
)
def test_an_error_is_a_result_that_says_what_to_change(call, root, name, arguments, advice):
    (root / "broken.ttl").write_text("<a> <b> .")
    message = call(name, True, **arguments)
    assert message.startswith("Error: ")
    assert advice in message


def test_a_cancelled_call_writes_nothing_and_leaves_no_run(root):
    call = Call(confined(Settings(offline=True), root), lambda _: call.cancel())
    with pytest.raises(InputError, match="cancelled"):
        generate(GenerateArguments(**ZOO, output="data.ttl"), call)
    assert not (root / "data.ttl").exists()
    assert not list(Runs(call.settings.home).all())


@pytest.mark.parametrize(("arguments", "advice"), [([], "--root FOLDER"), (["--root", "typo"], "no such folder")])
def test_a_server_with_nothing_to_serve_does_not_start(root, arguments, advice):
    ran = subprocess.run([OWLSMITH, "mcp", *arguments], input="", capture_output=True, text=True, cwd=root)
    assert (ran.returncode, advice in ran.stderr) == (2, True)
