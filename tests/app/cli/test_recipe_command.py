import json

import pytest
from recipe_inputs import PREFIXES, SHOP
from scripted_model import ScriptedModel, in_turn

from owlsmith.core.budget import Budget
from owlsmith.core.errors import InputError
from owlsmith.nodes.generate.recipe_drafting import draft_recipe

SHAPES = [{"name": "shapes.ttl", "content": SHOP}]
GOOD = """story: A toy shop.
classes:
  Toy: {count: 4, rows: [{name: Kite, listPrice: 12.5}, {name: Yo-yo, listPrice: 3}]}
  Customer: {count: 5, properties: {name: {faker: name}, country: {values: [NO, BE]}}}
  Order:
    count: 20
    properties:
      customer: {to: Customer, skew: 1}
      line: {count: 1..3, to: OrderLine, owned: true}
  OrderLine:
    properties:
      product: {to: Toy}
      quantity: {between: [1, 4]}
"""


@pytest.fixture
def written_by(monkeypatch):
    """The draft that a model with these replies leads to, and the requests that it got."""

    def draft(*replies, **options):
        with ScriptedModel(in_turn(*replies)) as server:
            for name, value in server.env().items():
                monkeypatch.setenv(name, value)
            return draft_recipe(shapes=SHAPES, model="openai:gpt-6-luna", prompt="toys", **options), server.requests

    return draft


def test_the_command_writes_a_commented_recipe_and_the_schema_that_it_names(owlsmith, library, tmp_path):
    run = owlsmith("recipe", library, "-o", "r.yaml")
    first, *lines = (tmp_path / "r.yaml").read_text().splitlines()
    assert (run.returncode, "without a model" in run.stderr) == (0, True)
    assert json.loads((tmp_path / first.partition("$schema=")[2]).read_text())["title"] == "owlsmith recipe"
    assert "      lib:borrower: {}  # required; at most 1; links to lib:Member" in lines
    assert any(line.startswith("      # lib:") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "r.ttl"], "ends in .yaml"),
        (["-o", "r.yaml", "--prompt", "toys"], "a prompt needs a model"),
        (["-o", "r.yaml", "--sample", "a.ttl", "--model", "ollama:x"], "does not go with a model"),
    ],
)
def test_bad_usage_is_refused_and_nothing_is_written(owlsmith, library, tmp_path, arguments, message):
    run = owlsmith("recipe", library, *arguments)
    assert (run.returncode, message in run.stderr, [*tmp_path.iterdir()]) == (2, True, [])


def test_the_command_says_what_had_to_differ_from_a_sample(owlsmith, tmp_path):
    (tmp_path / "shapes.ttl").write_text(SHOP)
    (tmp_path / "sample.ttl").write_text(PREFIXES + ':a a :Customer ; :name "Ann", "Bo" .')
    run = owlsmith("recipe", "--shapes", "shapes.ttl", "--sample", "sample.ttl", "-o", "-")
    assert ":name of :Customer: each gets at most 1" in run.stderr
    assert (run.returncode, "format: 1" in run.stdout, "Ann" in run.stdout + run.stderr) == (0, True, False)


def test_a_models_recipe_is_taken_from_one_call(written_by):
    draft, requests = written_by(f"Here it is:\n```yaml\n{GOOD}```")
    assert (draft.by_model, draft.notes, len(requests), draft.usage["calls"]) == (True, (), 1, 1)
    assert all(said in draft.text for said in ("# The request: toys", "closed: true", "Yo-yo"))


@pytest.mark.parametrize(
    ("right", "wrong", "sent_back"),
    [
        ("1..3", "1..9", "line 9: :line of :Order may have at most 5"),
        ("[1, 4]", "[1, 2000000000000000]", "far too large"),
        ("Kite", "placeholder", "a placeholder"),
        ("      product: {to: Toy}\n", "", ":OrderLine must have :product"),
        ("rows: [{name: Kite, listPrice: 12.5}, {name: Yo-yo, listPrice: 3}]", "rows: toys.csv", "in a local file"),
    ],
)
def test_what_is_wrong_is_sent_back(written_by, right, wrong, sent_back):
    draft, requests = written_by(GOOD.replace(right, wrong), GOOD)
    assert sent_back in requests[1].messages[-1]["content"]
    assert (draft.by_model, draft.notes, len(requests)) == (True, (), 2)


def test_a_part_that_stays_wrong_is_left_out_and_a_worse_reply_is_not_taken(written_by):
    draft, _ = written_by(GOOD.replace("faker: name", "faker: eval"), "classes: {}", "no")
    assert (draft.by_model, "Yo-yo" in draft.text, "eval" in draft.text) == (True, True, False)
    assert "'eval' is not among" in draft.notes[0]


@pytest.mark.parametrize("reply", ["I cannot.", "classes: {Toy: {count: 1}}", "classes: {ex:Book: {count: 3}}", "a: ["])
def test_a_weak_model_gives_the_recipe_that_needs_none(written_by, reply):
    draft, _ = written_by(reply, reply, reply)
    assert (draft.by_model, draft.text) == (False, draft_recipe(shapes=SHAPES).text)
    assert "no usable recipe" in draft.notes[0]


def test_the_budget_holds(written_by):
    draft, requests = written_by("a: [", GOOD, budget=Budget(1, None, None))
    assert (len(requests), draft.by_model, "budget" in draft.notes[0]) == (1, False, True)


def test_there_must_be_an_input():
    with pytest.raises(InputError, match="at least one ontology"):
        draft_recipe()


def test_a_wrong_recipe_exits_2_with_its_line_and_nothing_is_written(owlsmith, root, tmp_path):
    (tmp_path / "r.yaml").write_text("format: 1\nclasses:\n  shop:Order:\n    cuont: 5\n")
    run = owlsmith("generate", "--shapes", root / "examples/shop-shapes.ttl", "--recipe", "r.yaml", "-o", "d.ttl")
    assert (run.returncode, run.stderr) == (
        2,
        "error: r.yaml, line 4: a class has no key 'cuont'. Did you mean count?\n",
    )
    assert not (tmp_path / "d.ttl").exists()


def test_a_saved_recipe_holds_its_tables_and_never_replaces_the_one_given(owlsmith, root, tmp_path):
    arguments = ("generate", "--shapes", root / "examples/shop-shapes.ttl", "--recipe")
    assert (
        owlsmith(*arguments, root / "examples/shop-recipe.yaml", "-o", "a.nt", "--save-recipe", "s.yaml").returncode
        == 0
    )
    assert owlsmith(*arguments, "s.yaml", "-o", "b.nt", "--save-recipe", "s.yaml").returncode == 2
    assert owlsmith(*arguments, "s.yaml", "-o", "b.nt").returncode == 0
    assert (tmp_path / "a.nt").read_bytes() == (tmp_path / "b.nt").read_bytes()
