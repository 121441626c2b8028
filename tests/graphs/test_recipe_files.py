"""The ways in which a recipe comes into the generate graph, and out of it."""

import pytest
from cast import PLAN
from recipe_inputs import SHOP

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import is_literal, text
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate.recipe_drafting import draft_recipe
from owlsmith.state.policy import served
from owlsmith.state.settings import load_settings

SHAPES = [{"name": "shapes.ttl", "content": SHOP}]
TEXT = "format: 1\nclasses: {Product: {count: 2, properties: {name: {values: [Kite]}}}}\n"
MAPPING = {"format": 1, "classes": {"Product": {"count": 2, "properties": {"name": {"values": ["Kite"]}}}}}
WITH_TABLE = "format: 1\nclasses: {Product: {rows: tables/toys.csv}}\n"


def triples(result):
    assert result["status"] == "accepted", result["report"]["reason"]
    return set(parse(result["data"], "data.ttl").graph)


def test_a_path_a_text_a_mapping_and_an_inline_file_give_the_same_data(tmp_path):
    (tmp_path / "r.yaml").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-16"))
    forms = (tmp_path / "r.yaml", TEXT, MAPPING, {"name": "r.yaml", "content": TEXT})
    (data,) = {generate.invoke({"shapes": SHAPES, "recipe": recipe})["data"] for recipe in forms}
    assert data.count(':name "Kite"') == 2


def test_only_a_local_recipe_reads_a_table_and_its_path_starts_there(tmp_path, monkeypatch):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "toys.csv").write_text("name\nKite\n")
    (tmp_path / "r.yaml").write_text(WITH_TABLE)
    assert '"Kite"' in generate.invoke({"shapes": SHAPES, "recipe": str(tmp_path / "r.yaml")})["data"]
    monkeypatch.chdir(tmp_path)
    for recipe in (WITH_TABLE, {"name": str(tmp_path / "r.yaml"), "content": WITH_TABLE}):
        with pytest.raises(InputError, match="only a recipe in a local file"):
            generate.invoke({"shapes": SHAPES, "recipe": recipe})
    with pytest.raises(InputError, match="local files may not be read"):
        build_generate(served(load_settings())).invoke({"shapes": SHAPES, "recipe": "r.yaml"})


def test_the_starting_recipe_builds_as_it_stands(library):
    draft = draft_recipe([library])
    made = triples(generate.invoke({"ontologies": [library], "recipe": draft.text}))
    loans = "<https://example.org/library#Loan>"
    assert sum(o == loans for _, _, o in made) == draft.recipe.classes[loans].count


def test_a_sample_needs_no_ontology(inline):
    sample = inline("".join(f':n{n} a :Gadget ; :size {n % 2} ; :tag "t" .' for n in range(12)))
    made = triples(generate.invoke({"recipe": draft_recipe(samples=[sample]).text}))
    assert (len(made), {text(o) for _, _, o in made if is_literal(o)}) == (36, {"0", "1", "t"})


def test_a_models_run_is_replayed_without_it_at_its_own_size_and_a_larger_one(stage):
    staged = stage(plan=PLAN)
    first = staged.run(save_recipe=True, richness="balanced")
    calls, replay = len(staged.model.requests), {"shapes": staged.request["shapes"], "recipe": first["saved_recipe"]}
    assert PLAN["story"] in first["saved_recipe"]
    assert triples(generate.invoke(replay)) == triples(first)
    with open(generate.invoke(replay | {"triples": 600, "format": "nt"})["data"]) as file:  # noqa: PTH123
        larger = parse(file.read(), "data.nt").graph
    assert set(larger) >= triples(first)
    assert sum(text(o) == "Quay Street" for _, _, o in larger) > 1
    assert (len(larger), len(staged.model.requests)) == (pytest.approx(600, abs=30), calls)
    assert not staged.run().get("saved_recipe")


def test_a_replay_adds_nothing_where_a_required_link_is_stated_from_its_other_end(inline):
    ontology = inline(
        """:drives owl:inverseOf :drivenBy .
        :Car a owl:Class ; rdfs:subClassOf [ owl:onProperty :drivenBy ; owl:someValuesFrom :Driver ] .
        :Driver a owl:Class ; rdfs:subClassOf [ owl:onProperty :drives ; owl:someValuesFrom :Car ] ."""
    )
    recipe = """format: 1
closed: true
classes: {Car: {count: 2}, Driver: {count: 2}}
instances:
  a: {class: Car, links: {drivenBy: ann}}
  b: {class: Car}
  ann: {class: Driver}
  bo: {class: Driver, links: {drives: b}}
"""
    assert len(triples(generate.invoke({"ontologies": [ontology], "recipe": recipe}))) == 6


@pytest.mark.parametrize("more", [{"recipe": TEXT}, {"counts": {"Order": 3, "Customer": 1}, "triples": 300}])
def test_a_saved_recipe_of_a_bulk_run_gives_its_data_again(more):
    first = generate.invoke({"shapes": SHAPES, "save_recipe": True, **more})
    again = generate.invoke({"shapes": SHAPES, "recipe": first["saved_recipe"], "triples": more.get("triples")})
    assert again["report"]["instances"] == first["report"]["instances"]
