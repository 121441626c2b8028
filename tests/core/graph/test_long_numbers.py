import random
from decimal import Decimal, localcontext

import pytest

from owlsmith.core.graph.sparql import select
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.terms import text
from owlsmith.core.store import Store

THIRD, HUGE = "0.0033333333333333335", "123456789012345678901234567890"


def store_of(turtle):
    store = Store()
    head = "PREFIX : <http://e/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> "
    store.add_dataset(parse_quads(head + turtle, "data.ttl"), "<urn:test>")
    return store


@pytest.fixture(scope="module")
def store():
    return store_of(f""":a :v {THIRD} . :b :v 2.5 . :c :v {HUGE} . :d :v -{THIRD}1 . :e :v "07"^^xsd:int .
        :a :w "18446744073709551615"^^xsd:unsignedLong . :b :w 1 . :c :w 1 . :a :x {THIRD}, "text" .""")


def values(store, query):
    return [text(row["x"]).removeprefix("http://e/") if "x" in row else None for row in select(store, query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ?x { ?x :v ?v } ORDER BY ?v", [*"dabec"]),
        ("SELECT ?x { ?x :v ?v } ORDER BY DESC(?v * 2) LIMIT 2", [*"ce"]),
        ("SELECT ?x { ?x :v ?v FILTER (?v > 0 && ?v < 3) } ORDER BY ?x", [*"ab"]),
        ("SELECT ?x { ?x :v ?v FILTER (?v != 2.5 && ?v) } ORDER BY ?x", [*"acde"]),
        (f"SELECT ?x {{ ?x :v ?v FILTER (?v = {THIRD}00) }}", ["a"]),
        (f"SELECT ?x {{ ?x :v ?v FILTER (?v IN (7, 0{HUGE})) }} ORDER BY ?x", [*"ce"]),
        ("SELECT ?x { ?x :v ?v FILTER (?v NOT IN (7, 2.5, 'a')) } ORDER BY ?x", [*"acd"]),
        ("SELECT ?x { ?x :v ?v FILTER (?v < 1e-2 && isNumeric(?v)) } ORDER BY ?x", [*"ad"]),
        ("SELECT (SUM(?v) AS ?x) { ?s :v ?v }", ["123456789012345678901234567899.49999999999999999999"]),
        ("SELECT (SUM(DISTINCT ?w) AS ?x) { ?s :w ?w }", ["18446744073709551616"]),
        ("SELECT (AVG(?v) AS ?x) { ?s :v ?v FILTER (?s IN (:a, :b)) }", ["1.25166666666666666675"]),
        ("SELECT (MIN(?v) AS ?x) { ?s :v ?v }", [f"-{THIRD}1"]),
        ("SELECT ?x { ?x :w ?w } GROUP BY ?x HAVING (MAX(?w) - 1 > 0)", ["a"]),
        ("SELECT (SUM(?v) AS ?x) { :a :x ?v }", [None]),
        ("SELECT (SUM(?v) AS ?x) { ?s :w ?w OPTIONAL { ?s :v ?v FILTER (?s = :a) } }", [None]),
        ("SELECT (SUM(?v) AS ?x) { ?s :nothing ?v }", ["0"]),
        ("SELECT (SUM(IF(EXISTS { ?s :w _:any }, 1, 0)) AS ?x) { ?s :v ?v }", ["3"]),
        ("SELECT (ROUND(-?v * 1000) + ABS(CEIL(?v)) + FLOOR(?v) AS ?x) { :a :v ?v }", ["-2"]),
        ("SELECT (xsd:integer(?v * 1000) AS ?x) { :a :v ?v }", ["3"]),
        ("SELECT (?v / 0 AS ?x) { :a :v ?v }", [None]),
    ],
)
def test_a_long_number_counts_like_any_other(store, query, expected):
    assert values(store, query) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("10000000000 * 10000000000", "100000000000000000000"),
        ("0.000000001 * 0.0000000001", "0.0000000000000000001"),
        (f"xsd:decimal('{THIRD}') + 1", f"1{THIRD[1:]}"),
        ("xsd:date('2020-01-02') - xsd:date('2020-01-01')", "P1D"),
        (" + ".join(["1"] * 60), "60"),
    ],
)
def test_short_numbers_can_give_a_long_one(expression, expected):
    assert values(Store(), f"SELECT ({expression} AS ?x) {{}}") == [expected]


def test_on_random_numbers_order_and_arithmetic_agree_with_python():
    rng = random.Random(0)
    numbers = [Decimal(f"{rng.randrange(-(10**n), 10**n)}e-{rng.randrange(25)}") for n in range(1, 31)]
    store = store_of("".join(f"[] :v {number:f} ." for number in numbers))
    assert [*map(Decimal, values(store, "SELECT ?x { ?s :v ?x } ORDER BY ?x"))] == sorted(numbers)
    query = (
        "SELECT ?a ?b (?a * ?b - ?a AS ?x) (?a / ?b AS ?q) (?a < ?b AS ?less) { [] :v ?a . [] :v ?b FILTER (?b != 0) }"
    )
    rows = select(store, query).rows
    assert len(rows) == len(numbers) * sum(map(bool, numbers))
    with localcontext(prec=200):
        for row in rows:
            a, b, x, q = (Decimal(text(row[name])) for name in "abxq")
            assert (x, text(row["less"])) == (a * b - a, str(a < b).lower())
            assert abs(q - a / b) <= Decimal("1e-17"), (a, b)
