"""Dates come in the order that their names imply, within a node and between linked nodes, however the data is made."""

from pathlib import Path
from random import Random

import pytest
from recipe_inputs import PREFIXES, t

from owlsmith.core.generation.values.date_order import DateName, NamedDate, in_order, moved
from owlsmith.core.rdf.graph import Graph, from_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import literal, text
from owlsmith.core.rdf.vocabulary import XSD
from owlsmith.graphs import generate

DATES = {
    "Order": ("placed", "paid", "shippedDate", "delivered"),
    "Customer": ("registeredOn",),
    "Invoice": ("issued",),
    "Shipment": ("dispatched", "arrived"),
    "Paper": ("submitted", "received", "accepted", "published"),
}
LINKS = [("Order", "customer", "Customer"), ("Order", "shipment", "Shipment"), ("Invoice", "order", "Order")]
ONE = "sh:minCount 1; sh:maxCount 1"
SHAPES = PREFIXES + "".join(
    [
        *(
            f"[] sh:targetClass :{cls}; sh:property [ sh:path :{name}; sh:datatype xsd:date; {ONE} ] .\n"
            for cls, names in DATES.items()
            for name in names
        ),
        *(f"[] sh:targetClass :{s}; sh:property [ sh:path :{p}; sh:class :{o}; {ONE} ] .\n" for s, p, o in LINKS),
    ]
)
RECIPE = """format: 1
classes: {Invoice: {count: 30}, Order: {count: 40, properties: {placed: {between: [2015-01-01, 2015-12-31]}}}}"""
QUERY = """PREFIX : <https://example.org/t#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
SELECT * { ?order :placed ?placed; :delivered ?delivered FILTER(?placed < "2012-01-01"^^xsd:date) }"""
GIVEN = f'{PREFIXES} :mine a :Order; :delivered "2009-05-06"^^xsd:date .'


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"triples": 1500, "format": "nt"},
        {"recipe": RECIPE},
        {"queries": [{"name": "early.rq", "content": QUERY}]},
        {"from_data": [{"name": "mine.ttl", "content": GIVEN}]},
    ],
    ids=["solver", "bulk", "recipe", "queries", "given"],
)
def test_the_steps_of_a_process_come_in_order(options):
    result = generate.invoke({"shapes": [{"name": "shapes.ttl", "content": SHAPES}], **options})
    is_file = "triples" in options
    data = Graph(from_lines(Path(result["data"]).read_text())) if is_file else parse(result["data"], "data.ttl").graph

    def day(node, name):
        return text(data.value(node, t(name)))

    for names in DATES.values():
        for node, _ in data.pairs(t(names[0])):
            assert [day(node, name) for name in names] == sorted(day(node, name) for name in names)
    assert all(day(o, "registeredOn") < day(s, "placed") for s, o in data.pairs(t("customer")))
    assert all(day(o, "placed") < day(s, "issued") for s, o in data.pairs(t("order")))
    assert list(data.pairs(t("shipment")))
    for order, shipment in data.pairs(t("shipment")):
        assert day(order, "placed") < day(shipment, "dispatched") <= day(shipment, "arrived") <= day(order, "delivered")


@pytest.mark.parametrize("seed", range(50))
def test_free_dates_fit_around_those_that_are_settled(seed):
    rng, names, start = Random(seed), DATES[Random(seed).choice(["Order", "Paper"])], literal("2020-01-01", XSD.date)
    settled = [moved(start, days) for days in sorted(rng.sample(range(40), len(names)))]
    dates = [
        NamedDate(
            DateName(name), *((moved(start, rng.randint(-900, 900)), True) if rng.random() < 0.6 else (day, False))
        )
        for name, day in zip(names, settled, strict=True)
    ]
    found = in_order(dates, [], rng.getrandbits(32))
    assert found == sorted(found)
    assert all(value == each.value for value, each in zip(found, dates, strict=True) if not each.is_free)
