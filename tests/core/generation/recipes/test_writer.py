import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from recipe_inputs import SHOP, ZOO, read, schema_of, t

from owlsmith.core.generation.recipes.document import parse_yaml
from owlsmith.core.generation.recipes.keys import schema_text
from owlsmith.core.generation.recipes.model import ClassRecipe, ListedValues, PropertyRecipe, Recipe
from owlsmith.core.generation.recipes.reader import read_recipe
from owlsmith.core.generation.recipes.writer import Remarks, recipe_yaml
from owlsmith.core.rdf.terms import literal

EVERY_KEY = """languages: [en, nl]
locale: nl_BE
story: "A shop: #1"
cast: [Ghent]
others: true
declares: {classes: [':Shelf'], properties: [':row']}
classes:
  Product: {count: 9, properties: {launched: {series: {start: 2024-01-01, every: P1M, per: name}}}}
  Book: {rows: [{name: '12', listPrice: 1.50}, {name: 'NO'}], closed: true}
  toys:
    class: Toy
    also: Shelf
    count: 2
    blank: true
    names: [Kite, '007']
    properties:
      row: {quantiles: [1, 2.5, 9], decimals: 1}
      listPrice: {walk: {start: 5, step: 0.5, per: name}, between: [1, 9]}
  Customer:
    properties:
      name: {faker: name}
      country: {mix: [{weight: 2, values: [NO, BE]}, {pattern: 'X[A-C]'}, {weight: 0.5}], presence: 0.5}
      motto: {count: 0..2, values: {Onward: 2, '"Vooruit"@nl': 1}}
      page: {pattern: 'urn:page:[0-9]{3}'}
  Order:
    count: 10
    properties:
      line: {count: {1: 2, 2..5: 1}, owned: true}
      customer: {to: {Customer: 3, ann: 1}, skew: 0}
      orderDate: {between: [2024-01-01, 2024-12-31]}
      shippedDate: {when: '?status = "shipped"', after: orderDate, by: [P1D, P5D]}
  OrderLine:
    properties:
      product: {to: toys, inverse: row}
      unitPrice: {normal: [20, 4], between: [1, 50]}
      total: {expression: 'xsd:decimal(?quantity) * ?unitPrice'}
instances:
  ann: {class: Customer, label: Ann, iri: ':ann', note: loyal, values: {vip: true, country: []}}
  first: {class: Order, links: {customer: ann}}
"""


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(inner) for key, inner in value.items() if key not in ("line", "name", "prefixes")}
    return [*map(comparable, value)] if isinstance(value, list | tuple) else value


def test_a_written_recipe_reads_back_as_itself():
    recipe = read(EVERY_KEY)
    again = read_recipe(parse_yaml(recipe_yaml(recipe, schema_of(SHOP)), "r.yaml"), schema_of(SHOP))
    assert comparable(again.model_dump()) == comparable(recipe.model_dump())


def test_the_json_schema_accepts_what_is_written_and_refuses_a_wrong_key():
    text = recipe_yaml(read(EVERY_KEY), schema_of(SHOP))
    assert text.startswith("# yaml-language-server: $schema=owlsmith-recipe.schema.json\n")
    document = json.loads(json.dumps(yaml.safe_load(text), default=str))
    jsonschema.validate(document, json.loads(schema_text()))
    document["classes"]["toys"]["cuont"] = 1
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, json.loads(schema_text()))


TRICKY = ["", "null", "~", "1", "a: b", "a #b", "- a", "<urn:a>", "rdf:type", '"a"@en', "<<", "a\n", "é" * 1100, "a b "]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8"), max_size=8), min_size=1, max_size=4))
def test_any_text_stays_that_text_and_any_comment_a_comment(texts):
    weights = {literal(text): float(n) for n, text in enumerate(texts, 1) if not {*text} & {*"\0\ufffe\uffff"}}
    rule = PropertyRecipe(source=ListedValues(weights=weights or {'"a"': 1}))
    recipe = Recipe(classes={t("Bird"): ClassRecipe(cls=t("Bird"), properties={t("remark"): rule})})
    remarks = Remarks([*texts, "a\nformat: 2"], {(t("Bird"), None): "".join(texts) + "\rclasses: 1"})
    again = read_recipe(parse_yaml(recipe_yaml(recipe, schema_of(ZOO), remarks), "r.yaml"), schema_of(ZOO))
    assert [*again.classes[t("Bird")].properties[t("remark")].source.weights] == [*rule.source.weights]
