import pytest
from recipe_inputs import SHOP, ZOO, read, rule, schema_of, t, typed

from owlsmith.core.errors import InputError
from owlsmith.core.generation.recipes.document import parse_yaml
from owlsmith.core.generation.recipes.faker_providers import PROVIDERS
from owlsmith.core.generation.recipes.keys import schema_text
from owlsmith.core.generation.recipes.model import Between, CountRange
from owlsmith.core.generation.recipes.reader import usable_recipe
from owlsmith.core.rdf.vocabulary import XSD


@pytest.mark.parametrize("name", ["Keeper", "':Keeper'", "https://example.org/t#Keeper", "zoo keeper", "keeper"])
def test_a_class_is_named_as_for_count(name):
    assert read(f"classes:\n  {name}: {{count: 1_000}}", ZOO).classes[t("Keeper")].count == 1000


@pytest.mark.parametrize(
    ("cls", "name", "value", "turtle", "term"),
    [
        ("Customer", "country", "NO", SHOP, '"NO"'),
        ("Customer", "name", "007", SHOP, '"007"'),
        ("Customer", "vip", "True", SHOP, typed("true", "boolean")),
        ("Customer", "motto", "Onward", SHOP, '"Onward"@en'),
        ("Customer", "motto", """'"Voorwaarts"@nl'""", SHOP, '"Voorwaarts"@nl'),
        ("Customer", "page", "'https://example.org/a'", SHOP, "<https://example.org/a>"),
        ("Order", "paidAt", "2024-01-02 10:30", SHOP, typed("2024-01-02T10:30:00", "dateTime")),
        ("OrderLine", "unitPrice", "2.50", SHOP, typed("2.50", "decimal")),
        ("Animal", "diet", "meat", ZOO, t("meat")),
        ("Animal", "remark", "12", ZOO, typed("12", "integer")),
        ("Animal", "remark", "'12'", ZOO, '"12"'),
        ("Animal", "remark", "0612", ZOO, '"0612"'),
    ],
    ids=lambda value: value[:12],
)
def test_a_value_is_read_in_the_datatype_of_its_property(cls, name, value, turtle, term):
    assert [*rule(cls, name, f"{{values: [{value}]}}", turtle).source.weights] == [term]


def test_dates_bound_a_time_by_their_first_and_last_second():
    found = rule("Order", "paidAt", "{between: [2024-01-01, 2024-01-31]}")
    low, high = (typed(moment, "dateTime") for moment in ("2024-01-01T00:00:00", "2024-01-31T23:59:59"))
    assert (found.source, found.datatype) == (Between(low=low, high=high), XSD.dateTime)


def test_a_count_is_a_number_a_range_or_a_table():
    assert rule("Order", "line", "{count: {1: 3, 2..5: 1}}").count == (CountRange(1, 1, 3), CountRange(2, 5, 1))


def test_a_class_counts_its_subclasses_and_groups_which_inherit_from_it_and_get_its_links():
    classes = read(
        """classes:
  Product: {count: 10, properties: {name: {faker: word}, listPrice: {between: [1, 2]}}}
  Book: {count: 6, properties: {name: {faker: sentence}}}
  rare books: {class: Book, count: 1}
  OrderLine: {properties: {product: {to: Product}}}"""
    ).classes
    assert [classes[key].count for key in (t("Product"), t("Book"), "rare books")] == [4, 5, 1]
    assert classes["rare books"].properties[t("name")].source.provider == "sentence"
    assert t("listPrice") in classes["rare books"].properties
    to = classes[t("OrderLine")].properties[t("product")].source.to
    assert to == {t("Product"): 0.4, t("Book"): 0.5, "rare books": 0.1}


def test_without_subclasses_an_entry_is_for_its_own_nodes():
    classes = read("classes: {Product: {count: 2, subclasses: false, properties: {name: }}, Book: {count: 6}}").classes
    assert (classes[t("Product")].count, classes[t("Book")].properties) == (2, {})


def test_count_replaces_the_recipes_own():
    classes = read("classes: {Order: {count: 2}}", counts={"Order": 7, "customer": 3}).classes
    assert {key: group.count for key, group in classes.items()} == {t("Order"): 7, t("Customer"): 3}


def test_properties_come_after_those_that_they_need():
    body = "{total: {expression: '?quantity * ?unitPrice'}, unitPrice: {expression: '?quantity'}, quantity: }"
    properties = read(f"classes: {{OrderLine: {{properties: {body}}}}}").classes[t("OrderLine")].properties
    assert [*properties] == [t("quantity"), t("unitPrice"), t("total")]


def test_a_recipe_may_declare_terms_of_its_own():
    recipe = read("declares: {classes: [':Shelf'], properties: [':row']}\nclasses: {Shelf: {properties: {row: }}}")
    assert [*recipe.classes[t("Shelf")].properties] == [t("row")]


def test_instances_have_values_and_links():
    one, _ = read(
        """instances:
  polly: {class: Bird, label: Polly, iri: ':polly', values: {weight: 0.4, name: []}, links: {keeper: ann}}
  ann: {class: Keeper}""",
        ZOO,
    ).instances
    assert (one.group, one.iri, one.links) == (t("Bird"), t("polly"), {t("keeper"): ("ann",)})
    assert one.values == {t("weight"): (typed("0.4", "decimal"),), t("name"): ()}


@pytest.mark.parametrize(
    ("cls", "name", "keys", "message"),
    [
        ("Order", "status", "{valeus: [open]}", "no key 'valeus'. Did you mean values"),
        ("Order", "staus", "{}", "no property 'staus'. Did you mean :status"),
        ("Order", "x:status", "{}", "prefix of 'x:status' is not declared"),
        ("Order", "status", "{values: [shiped]}", 'Did you mean "shipped".*OrderShape on :status'),
        ("Order", "status", "{values: {open: 0}}", "weight above 0"),
        ("Order", "status", "{values: [open], faker: word}", "values and faker both"),
        ("Order", "status", "{presence: 0.5}", "needs at least 1.*OrderShape on :status"),
        ("Order", "status", "{count: 0}", "needs at least 1"),
        ("Order", "status", "{faker: name}", "would be.*OrderShape on :status"),
        ("Order", "status", "{to: Customer}", "takes values, not links"),
        ("Order", "name", "{}", "may have none.*OrderShape"),
        ("Order", "line", "{count: 1..6}", "at most 5.*OrderShape on :line"),
        ("Order", "line", "{count: 5..1}", "runs backwards"),
        ("Order", "line", "{count: 1-5}", "such as 2 or 1..5"),
        ("Order", "line", "{owned: yes}", "true or false"),
        ("Order", "line", "{owned: true, skew: 1}", "one owner"),
        ("Order", "customer", "{to: Product}", "cannot lead to :Product.*OrderShape on :customer"),
        ("Order", "customer", "{to: Custmer}", "Did you mean :Customer"),
        ("Customer", "page", """{to: Toy, when: '?vip > "2020-01-01"'}""", "never holds"),
        ("Order", "customer", "{between: [1, 2]}", "takes no numbers or dates"),
        ("Order", "customer", "{values: [Ann]}", "takes an IRI"),
        ("Order", "orderDate", "{between: [2024-01-01, 2024-02-30]}", "takes xsd:date"),
        ("Order", "orderDate", "{between: [2024-12-01, 2024-01-01]}", "below the one before"),
        ("Order", "orderDate", "{after: shippedDate}", "must come before :shippedDate"),
        ("Order", "orderDate", "{series: {start: 2024-01-01, every: PT1H}}", "so close together"),
        ("Order", "orderDate", "{series: {start: 2024-01-01}}", "needs every"),
        ("Order", "shippedDate", "{after: orderDate, by: [1, 5]}", "a duration, such as P3D"),
        ("Order", "shippedDate", "{after: status}", "not both numbers, or both dates"),
        ("Order", "shippedDate", "{by: P1D}", "by goes with after"),
        ("Order", "shippedDate", "{presence: 30%}", "a share from 0 to 1"),
        ("Order", "shippedDate", """{when: '?status = "shiped"'}""", 'never holds.*"shipped"'),
        ("Order", "shippedDate", "{when: '?status > 3'}", "never holds"),
        ("Order", "shippedDate", "{when: '?staus = 1'}", r"Did you mean \?status"),
        ("Order", "shippedDate", "{when: '?status = shipped'}", "expected an expression"),
        ("Order", "shippedDate", "{when: 'BOUND(?shippedDate)'}", "depends on itself"),
        ("Order", "shippedDate", "{when: 'RAND() < 0.5'}", "other data in each run"),
        ("Order", "shippedDate", "{when: 'EXISTS { SERVICE <urn:x> {} }'}", "reads other nodes"),
        ("Order", "shippedDate", "{when: 'true) AS ?x) } #'}", "an operator or the end"),
        ("Order", "shippedDate", "{when: ':run(?status)'}", "not one of SPARQL's functions"),
        ("Order", "shippedDate", """{when: 'REGEX(?status, "(")'}""", "not a regular expression"),
        ("Order", "shippedDate", f"{{when: '{'(' * 30}1{')' * 30}'}}", "nested deeper"),
        ("OrderLine", "quantity", "{between: [0, 6]}", "cannot be.*OrderLineShape on :quantity"),
        ("OrderLine", "quantity", "{between: [1, 6.5]}", "takes xsd:integer"),
        ("OrderLine", "unitPrice", "{normal: [-5, 1]}", "around the mean.*OrderLineShape on :unitPrice"),
        ("OrderLine", "unitPrice", "{normal: [5]}", "a list of two"),
        ("OrderLine", "total", """{expression: '?quantity * "x"'}""", "gives no value"),
        ("OrderLine", "total", """{expression: 'CONCAT("a", STR(?quantity))'}""", "would be.*on :total"),
        ("Customer", "name", "{faker: nmae}", "Did you mean name"),
        ("Customer", "name", "{faker: __class__}", "not among the Faker providers"),
        ("Customer", "name", "{pattern: '[a-'}", "not a regular expression"),
        ("Customer", "name", "{pattern: '(a{999}){999}'}", "longer than the limit"),
        ("Customer", "name", "{language: nl, values: [Jan]}", "CustomerShape on :name"),
        ("Customer", "name", "{datatype: 'xsd:strnig'}", "Did you mean xsd:string"),
        ("Customer", "country", "{pattern: '[a-z]{3}'}", "CustomerShape on :country"),
        ("Customer", "page", "{pattern: '[a-z]{3}'}", "must give IRIs"),
        ("Customer", "motto", "{count: 3, values: [a, b]}", "needs 3 different values"),
    ],
    ids=lambda value: value[:25],
)
def test_a_wrong_property_is_refused_with_its_line_and_cause(cls, name, keys, message):
    with pytest.raises(InputError, match=f"^r.yaml, line 5: .*{message}"):
        rule(cls, name, keys)


@pytest.mark.parametrize(
    ("body", "turtle", "message"),
    [
        ("clases: {}", SHOP, "line 2: .*Did you mean classes"),
        ("prefixes: {a: b}", SHOP, "line 2: 'a' cannot be a prefix"),
        ("languages: [en_US]", SHOP, "line 2: .*not a language tag"),
        ("locale: xx_YY", SHOP, "line 2: there is no locale"),
        ("classes:\n  Ordre: {}", SHOP, "line 3: .*Did you mean :Order"),
        ("classes:\n  Order: 5", SHOP, "line 3: .*such as {count: 5}"),
        ("classes:\n  Order: {count: -1}", SHOP, "line 3: .*whole number"),
        ("classes:\n  Order: {}\n  ':Order': {}", SHOP, "line 4: .*listed twice"),
        ("classes:\n  Product: {count: 1}\n  Book: {count: 2}", SHOP, "line 3: the count of Product is too low"),
        ("classes:\n  Order: {count: 1}\n  Customer: {count: 0}", SHOP, "line 4: .*:customer of :Order needs one"),
        (
            "classes:\n  OrderLine: {count: 5}\n  Order: {count: 9, properties: {line: {owned: true}}}",
            SHOP,
            "line 4: .*needs 9 or more of :OrderLine",
        ),
        (
            "classes:\n  OrderLine: {rows: [{quantity: 1}]}\n  Order: {count: 9, properties: {line: {owned: true}}}",
            SHOP,
            "line 4: .*Give :OrderLine a count of 9, and the rows repeat",
        ),
        (
            "classes:\n  OrderLine: {count: 5}\n  Order: {count: 9, properties: {line: {skew: 0}}}",
            SHOP,
            "line 4: .*needs 9 links.*OrderLineShape",
        ),
        ("classes:\n  Bird: {also: Keeper}", ZOO, "line 3: .*disjoint"),
        ("classes:\n  Keeper: {properties: {weight: }}", ZOO, "line 3: .*another class.*:weight Domain :Animal"),
        ("classes:\n  Bird: {properties: {diet: {count: 2}}}", ZOO, "line 3: .*FunctionalProperty"),
        ("classes:\n  Keeper: {count: 3, properties: {badge: {values: [a, b]}}}", ZOO, "line 3: .*HasKey"),
        ("instances:\n  a: {class: Bird, links: {keeper: a}}", ZOO, "line 3: .*cannot lead to a"),
        ("instances:\n  ann: {class: Bird, links: {keeper: anne}}", ZOO, "line 3: .*Did you mean ann"),
        ("instances:\n  a: {class: Bird}\nclasses: {Bird: {count: 0}}", ZOO, "line 4: .*1 named instances"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_wrong_class_or_instance_is_refused_with_its_line_and_cause(body, turtle, message):
    with pytest.raises(InputError, match=message):
        read(body, turtle)


@pytest.mark.parametrize(("text", "message"), [("", "starts with `format: 1`"), ("format: 2", "newer owlsmith")])
def test_the_format_is_needed(text, message):
    with pytest.raises(InputError, match=message):
        usable_recipe(parse_yaml(text, "r.yaml"), schema_of(SHOP))


def test_the_usable_parts_are_kept_and_each_wrong_one_is_named():
    text = "format: 1\nclasses:\n  Nope: {}\n  Order:\n    properties:\n      line: {count: 9}\n      status: {}"
    recipe, problems = usable_recipe(parse_yaml(text, "r.yaml"), schema_of(SHOP))
    assert [*recipe.classes[t("Order")].properties] == [t("status")]
    assert [problem.line for problem in problems] == [3, 6]


def test_the_schema_lists_the_providers():
    import json

    definitions = json.loads(schema_text())["definitions"]
    assert all(definitions[part]["properties"]["faker"]["enum"] == [*PROVIDERS] for part in ("property", "part"))
