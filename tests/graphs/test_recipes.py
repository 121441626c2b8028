"""What each key of a recipe gives, over the whole of a data set that has several chunks."""

from collections import Counter
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import pytest
from recipe_inputs import PREFIXES, SHOP, ZOO, t

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.graph import Graph, from_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import language, text
from owlsmith.core.rdf.traversal import reachable
from owlsmith.core.rdf.vocabulary import RDF, RDFS
from owlsmith.core.shapes.validator import Validator
from owlsmith.graphs import build_generate, generate
from owlsmith.nodes.generate import bulk
from owlsmith.nodes.generate.bulk import Outlet

ORDERS = """classes:
  Customer: {count: 60}
  Product: {count: 20}
  Order:
    count: 400
    properties:
      line: {count: 1..5, owned: true}
      customer: {skew: 1.1}
      status: {values: {open: 2, shipped: 7, cancelled: 1}}
      orderDate: {between: [2024-01-01, 2024-12-31]}
      shippedDate: {when: '?status = "shipped"', after: orderDate, by: [P1D, P5D]}
  OrderLine:
    properties:
      quantity: {between: [1, 6]}
      unitPrice: {normal: [20, 4]}
      total: {expression: "?quantity * ?unitPrice"}
"""
STAFF = f"""{PREFIXES}
:PersonShape a sh:NodeShape; sh:targetClass :Person; sh:property
  [ sh:path :name; sh:datatype xsd:string; sh:minCount 1; sh:maxCount 1 ],
  [ sh:path :email; sh:datatype xsd:string; sh:minCount 1; sh:maxCount 1 ],
  [ sh:path :team; sh:in ("red" "blue"); sh:maxCount 1 ], [ sh:path :turn; sh:datatype xsd:integer; sh:maxCount 1 ],
  [ sh:path :manager; sh:class :Person; sh:node :PersonShape; sh:maxCount 1 ], [ sh:path :manages; sh:class :Person ],
  [ sh:path :desk; sh:class :Desk; sh:maxCount 1 ], [ sh:path :site; sh:class :Site; sh:minCount 1; sh:maxCount 1 ] .
:DeskShape a sh:NodeShape; sh:targetClass :Desk . :SiteShape a sh:NodeShape; sh:targetClass :Site .
"""


def request_for(recipe, turtle=SHOP, **more):
    kind = "shapes" if "sh:NodeShape" in turtle else "ontologies"
    return {kind: [{"name": "input.ttl", "content": turtle}], "recipe": f"format: 1\n{recipe}", "format": "nt", **more}


def build(recipe, turtle=SHOP, **more):
    result = generate.invoke(request_for(recipe, turtle, **more))
    assert result["status"] == "accepted", result["report"]["reason"]
    is_file = result["report"]["options"]["format"]
    data = Graph(from_lines(Path(result["data"]).read_text())) if is_file else parse(result["data"], "data.ttl").graph
    if "sh:NodeShape" in turtle and not more.get("shard"):
        shapes = parse(turtle, "input.ttl").graph
        assert Validator(shapes, shapes).screen(data).violations == ()
    return data


def of(data, cls):
    return list(data.subjects(RDF.type, t(cls)))


def value(data, node, name):
    return text(data.value(node, t(name)))


def has_circle(data, name):
    def onward(node):
        return data.objects(node, t(name))

    return any(node in reachable(onward(node), onward) for node, _ in data.pairs(t(name)))


def test_counts_ownership_weights_skew_and_dependent_values(plain_pyshacl):
    result = generate.invoke(request_for(ORDERS))
    data = parse(result["data"], "data.ttl").graph
    orders, lines = of(data, "Order"), of(data, "OrderLine")
    assert result["report"]["chunks"]["total"] > 3
    assert (len(orders), len(of(data, "Customer")), len(of(data, "Product")), len(lines)) == (400, 60, 20, 1200)
    assert sorted(line for _, line in data.pairs(t("line"))) == sorted(lines)
    sizes = Counter(len(data.objects(order, t("line"))) for order in orders)
    assert sizes == pytest.approx(dict.fromkeys(range(1, 6), 80), abs=8)
    shipped = {order for order in orders if value(data, order, "status") == "shipped"}
    assert shipped == {order for order, _ in data.pairs(t("shippedDate"))}
    assert len(shipped) == pytest.approx(280, abs=30)
    top = [number for _, number in Counter(o for _, o in data.pairs(t("customer"))).most_common(2)]
    assert top == pytest.approx([400 * 0.255, 400 * 0.119], rel=0.25)
    for line in lines:
        total = int(value(data, line, "quantity")) * float(value(data, line, "unitPrice"))
        assert float(value(data, line, "total")) == pytest.approx(total)
    small = generate.invoke(request_for(ORDERS.replace("400", "20")))["data"]
    assert plain_pyshacl(small, SHOP)[0]


def test_with_triples_the_counts_are_proportions_but_for_a_fixed_one():
    data = build(ORDERS.replace("{count: 20}", "{count: 20, fixed: true}"), triples=25_000)
    assert len(data) == pytest.approx(25_000, rel=0.02)
    assert len(of(data, "Order")) / len(of(data, "Customer")) == pytest.approx(400 / 60, rel=0.02)
    assert len(of(data, "Product")) == 20


def test_shards_add_up_and_the_same_seed_gives_the_same_bytes():
    def written(**more):
        stream = BytesIO()
        build_generate(outlet=Outlet(stream)).invoke(request_for(ORDERS, **more))
        return stream.getvalue()

    whole = written()
    assert whole == written() != written(seed=1)
    parts = [written(shard=f"{number}/3").splitlines() for number in (1, 2, 3)]
    assert all(parts)
    assert sorted(line for part in parts for line in part) == sorted(whole.splitlines())


def test_large_data_goes_to_a_file(monkeypatch):
    monkeypatch.setattr(bulk, "MOST_INLINE", 100)
    result = generate.invoke(request_for("classes: {Customer: {count: 200}}"))
    assert Path(result["data"]).read_text().count("#Customer>") == 200


@pytest.mark.parametrize("per", ["site", "team"])
def test_a_series_runs_on_across_chunks(per):
    recipe = f"""classes:
      Site: {{count: 3}}
      Person:
        count: 1500
        properties:
          team: {{values: {{red: 3, blue: 1}}}}
          turn: {{series: {{start: 10, every: 2, per: {per}}}}}"""
    data = build(recipe, STAFF)
    keys = {key for _, key in data.pairs(t(per))}
    assert len(keys) == (3 if per == "site" else 2)
    for key in keys:
        turns = sorted(int(value(data, person, "turn")) for person in data.subjects(t(per), key))
        assert (turns[0], {b - a for a, b in pairwise(turns)}) == (10, {2})


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("manager", "presence: 0.9"),
        ("manager", "presence: 0.9, skew: 1"),
        ("manager", "presence: 0.9, skew: 1, inverse: manages"),
        ("manages", "presence: 0.3, count: 1..4, owned: true"),
    ],
)
def test_links_among_one_class_form_no_circle(name, keys):
    data = build(f"classes: {{Person: {{count: 900, properties: {{{name}: {{to: Person, {keys}}}}}}}}}", STAFF)
    share = len({person for person, _ in data.pairs(t(name))}) / 900
    assert (len(of(data, "Person")), share) == (900, pytest.approx(0.9 if name == "manager" else 0.3, abs=0.04))
    assert not has_circle(data, name)
    if "inverse" in keys:
        assert {(b, a) for a, b in data.pairs(t("manages"))} == set(data.pairs(t("manager")))


def test_an_unlisted_class_has_instances_only_where_a_link_needs_them():
    data = build("classes: {Person: {count: 300}}", STAFF)
    assert not of(data, "Desk")
    assert 1 < len(of(data, "Site")) < 100
    assert set(of(data, "Site")) == {site for _, site in data.pairs(t("site"))}


def test_an_owned_target_is_made_only_where_the_condition_holds():
    recipe = """classes: {Person: {count: 900, properties: {
        team: {values: [red, blue]}, desk: {when: '?team = "red"', owned: true}}}}"""
    data = build(recipe, STAFF)
    red = set(data.subjects(t("team"), '"red"'))
    assert {person for person, _ in data.pairs(t("desk"))} == red
    assert sorted(desk for _, desk in data.pairs(t("desk"))) == sorted(of(data, "Desk"))


def test_targets_are_drawn_by_the_weights_of_their_classes():
    recipe = """classes:
      Book: {count: 5}
      Toy: {count: 50}
      OrderLine: {count: 1000, properties: {product: {to: {Book: 3, Toy: 1}%s}}}"""
    for skew in ("", ", skew: 0"):
        data = build(recipe % skew)
        books = set(of(data, "Book"))
        assert sum(product in books for _, product in data.pairs(t("product"))) == pytest.approx(750, abs=45)


def test_other_values_follow_a_steered_name_and_a_steered_date():
    data = build("classes: {Person: {count: 40, properties: {name: {values: [Ada Lovelace]}}}}", STAFF)
    assert all("lovelace" in email or "ada" in email for _, email in data.pairs(t("email")))
    recipe = "classes: {Order: {count: 200, properties: {orderDate: {between: [2090-01-01, 2090-06-01]}}}}"
    shipped = [text(day) for _, day in build(recipe).pairs(t("shippedDate"))]
    assert shipped
    assert min(shipped) > "2090"


def test_two_steered_values_keep_the_order_that_the_shapes_demand():
    year = "{between: [2024-01-01, 2024-12-31]}"
    data = build(f"classes: {{Order: {{count: 500, properties: {{orderDate: {year}, shippedDate: {year}}}}}}}")
    assert len(list(data.pairs(t("shippedDate")))) == 500


def test_named_instances_are_made_once_and_count_towards_their_class():
    recipe = """classes: {Keeper: {count: 30}, Animal: {count: 90}}
instances:
      sam: {class: Keeper, label: Sam Okoro, iri: 'https://example.org/data/keeper-2'}
      leo: {class: Animal, values: {weight: 190.5}, links: {keeper: sam}}"""
    data = build(recipe, ZOO)
    assert (len(of(data, "Keeper")), len(of(data, "Animal"))) == (30, 90)
    (leo,) = (animal for animal, weight in data.pairs(t("weight")) if text(weight) == "190.5")
    (sam,) = data.objects(leo, t("keeper"))
    assert text(sam) == "https://example.org/data/keeper-2"
    assert '"Sam Okoro"' in {o for _, _, o in data.triples(sam)}
    assert len({badge for _, badge in data.pairs(t("badge"))}) == len(list(data.pairs(t("badge"))))


def test_a_closed_blank_group_has_only_what_is_listed_and_required():
    data = build("classes: {Customer: {count: 50, closed: true, blank: true, properties: {vip: {}}}}")
    assert set(data.all_predicates()) == {RDF.type, t("name"), t("vip")}
    assert {node[0] for node in of(data, "Customer")} == {"_"}


def test_an_english_text_is_not_tagged_as_another_language():
    recipe = "languages: [nl, en-GB]\nclasses: {Customer: {count: 9, properties: {motto: {}}}}"
    result = generate.invoke(request_for(recipe))
    data = parse(result["data"], "data.ttl").graph
    assert [language(motto) for _, motto in data.pairs(t("motto"))] == ["en-gb"] * 9
    assert any("not tagged nl" in note for note in result["report"]["notes"])


def test_several_values_of_a_property_differ():
    data = build("classes: {Animal: {count: 60, properties: {remark: {count: 9}, weight: {count: 3}}}}", ZOO)
    assert {tuple(len(data.objects(node, t(p))) for p in ("remark", "weight")) for node in of(data, "Animal")} == {
        (9, 3)
    }


@pytest.mark.parametrize("source", ["pattern: 'K[0-9]{3}'", "faker: name"])
def test_a_steered_key_is_unique(source):
    data = build(f"classes: {{Keeper: {{count: 800, properties: {{badge: {{{source}}}}}}}}}", ZOO)
    assert len({badge for _, badge in data.pairs(t("badge"))}) == 800


def test_a_count_beyond_the_codes_of_a_key_is_refused():
    with pytest.raises(InputError, match=r"line 2: .*badge"):
        build("classes: {Keeper: {count: 200, properties: {badge: {pattern: 'K[0-9]{2}'}}}}", ZOO)


def test_what_only_validation_finds_is_refused_with_its_line():
    query = f"SELECT $this {{ $this {t('turn')} ?turn FILTER (?turn > 5) }}"
    shapes = f'{STAFF} :PersonShape sh:sparql [ sh:select "{query}" ] .'
    recipe = "classes:\n  Person:\n    count: 50\n    properties:\n      turn: {between: [%d, 9]}"
    assert {text(turn) for _, turn in build(recipe % 4, shapes).pairs(t("turn"))} == {"4", "5"}
    with pytest.raises(InputError, match=r"line 6: .* is not valid. :PersonShape"):
        build(recipe % 6, shapes)


def test_a_recipe_may_declare_all_of_its_terms():
    recipe = """format: 1
prefixes: {t: 'https://example.org/t#'}
declares: {classes: [t:Tag], properties: [t:size]}
classes: {t:Tag: {count: 4, closed: true, properties: {t:size: {between: [1, 3]}}}}"""
    data = parse(generate.invoke({"recipe": recipe})["data"], "data.ttl").graph
    assert (len(of(data, "Tag")), set(data.all_predicates())) == (4, {RDF.type, t("size")})


def test_counts_beyond_the_solver_s_limit_are_exact():
    shapes = {"name": "input.ttl", "content": STAFF}
    report = generate.invoke({"shapes": [shapes], "counts": {"Desk": 20_001, "Person": 7}})["report"]
    assert (report["status"], report["instances"][":Desk"], report["instances"][":Person"]) == ("accepted", 20_001, 7)
    assert report["classes"]["missing"] == []


def test_a_label_is_not_made_up_for_a_given_iri():
    data = build("classes: {Person: {count: 9, properties: {site: {values: ['https://example.org/t#ghent']}}}}", STAFF)
    assert data.triples(t("ghent")) == [(t("ghent"), RDF.type, t("Site"))]
    assert not data.objects(t("ghent"), RDFS.label)


def test_with_others_the_classes_that_are_not_listed_have_instances_too():
    recipe = """others: true
classes:
      Person: {count: 400, properties: {team: {values: [red]}}}
      Site: {count: 3, names: [North Yard, South Yard, Old Mill]}"""
    data = build(recipe, STAFF)
    assert (len(of(data, "Person")), len(list(data.subjects(t("team"), '"red"')))) == (400, 400)
    assert {text(data.value(site, RDFS.label)) for site in of(data, "Site")} == {"North Yard", "South Yard", "Old Mill"}
    assert of(data, "Desk")


@pytest.mark.parametrize("ahead", ["sh:maxCount 1", "sh:maxCount 3", "sh:minCount 1; sh:maxCount 2"])
def test_a_count_is_met_where_each_node_needs_a_link_from_its_own_class(ahead):
    shapes = f"""{PREFIXES} :S a sh:NodeShape; sh:targetClass :Stop; sh:property
        [ sh:path :to; sh:class :Stop; {ahead} ], [ sh:path [ sh:inversePath :to ]; sh:class :Stop; sh:minCount 1 ] ."""
    assert len(of(build("classes: {Stop: {count: 600}}", shapes), "Stop")) == 600


def test_a_value_that_the_shapes_name_stays_beside_the_recipe_s():
    shapes = f'{PREFIXES} :S a sh:NodeShape; sh:targetClass :Box; sh:property [ sh:path :tag; sh:hasValue "box" ] .'
    data = build("classes: {Box: {count: 400, properties: {tag: {count: 1..2, values: [red]}}}}", shapes)
    tags = Counter(text(tag) for _, tag in data.pairs(t("tag")))
    assert tags == {"box": 400, "red": pytest.approx(200, abs=35)}
