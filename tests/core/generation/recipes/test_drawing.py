import random
import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise, product
from statistics import mean, stdev

import pytest
from recipe_inputs import ZOO, rule, t, typed

from owlsmith.core.generation.recipes.drawing import DRAWS, after, sampler, series, walk
from owlsmith.core.generation.recipes.evaluation import computed, condition, evaluator
from owlsmith.core.generation.recipes.faker_providers import PROVIDERS
from owlsmith.core.generation.recipes.model import FakerValues, PropertyRecipe, RecipeExpression
from owlsmith.core.generation.values import ValueSpec
from owlsmith.core.rdf.literals import well_formed
from owlsmith.core.rdf.terms import text
from owlsmith.core.shapes.model import Limit

EVEN = range(0, DRAWS, DRAWS // 2048)


def drawn(cls, name, keys, spec=None, **options):
    draw = sampler(rule(cls, name, keys, **options), spec, "en_US")
    terms = [*map(draw, EVEN)]
    assert all(map(well_formed, filter(None, terms)))
    return [term and text(term) for term in terms]


def test_weights_are_shares():
    assert Counter(drawn("Order", "status", "{values: {open: 1, shipped: 3}}")) == {"open": 512, "shipped": 1536}


@pytest.mark.parametrize(
    ("cls", "name", "bounds", "size"),
    [
        ("OrderLine", "quantity", ("1", "4"), 4),
        ("OrderLine", "total", ("-0.05", "0.02"), 8),
        ("Order", "orderDate", ("2024-02-28", "2024-03-02"), 4),
        ("Order", "paidAt", ("2024-01-01T23:59:59+02:00", "2024-01-02T00:00:00+02:00"), 2),
    ],
)
def test_between_is_even_and_includes_both_bounds(cls, name, bounds, size):
    values = drawn(cls, name, f"{{between: [{bounds[0]}, {bounds[1]}]}}")
    assert (values[0], values[-1]) == bounds
    assert [*Counter(values).values()] == [2048 // size] * size


@pytest.mark.parametrize(("keys", "last"), [("[1, 2]", "2"), ("[1, 2.0]", "2.00"), ("[1, 2], decimals: 1", "2.0")])
def test_without_a_datatype_the_spelling_and_decimals_decide(keys, last):
    assert drawn("Animal", "remark", f"{{between: {keys}}}", turtle=ZOO)[-1] == last


def test_years_are_drawn_as_years():
    values = drawn("Animal", "remark", "{between: [1999, 2002], datatype: 'xsd:gYear'}", turtle=ZOO)
    assert Counter(values) == dict.fromkeys(("1999", "2000", "2001", "2002"), 512)


def test_normal_has_its_mean_and_deviation():
    values = [*map(float, drawn("OrderLine", "unitPrice", "{normal: [20, 4]}"))]
    assert (mean(values), stdev(values)) == pytest.approx((20, 4), abs=0.05)


def test_normal_is_cut_off_at_the_shapes_bounds():
    spec = ValueSpec(t("unitPrice"), low=Limit(typed("0", "integer"), inclusive=False))
    values = Counter(drawn("OrderLine", "unitPrice", "{normal: [1, 4]}", spec))
    assert min(map(float, values)) == 0.01
    assert values["0.01"] < 10


def test_each_gap_between_quantiles_is_as_likely():
    values = [*map(float, drawn("OrderLine", "total", "{quantiles: [1, 1, 2, 10, 1000]}"))]
    assert [sum(v <= top for v in values) / 2048 for top in (1, 2, 10)] == pytest.approx([0.25, 0.5, 0.75], abs=0.01)


def test_a_mix_draws_from_its_parts():
    values = drawn("Customer", "country", "{mix: [{weight: 2, values: [NO]}, {pattern: 'X[A-C]'}, {}]}")
    shares = Counter(value and re.sub("X[A-C]", "X", value) for value in values)
    assert shares == {"NO": 1024, "X": 512, None: 512}
    assert len(set(values)) == 5


@pytest.mark.parametrize("locale", ["en_US", "de_DE"])
def test_every_provider_gives_the_same_text_for_the_same_draw(locale):
    for provider in PROVIDERS:
        first, again = (sampler(PropertyRecipe(source=FakerValues(provider=provider)), None, locale) for _ in "ab")
        assert text(first(7)) == text(again(7)) != ""


def test_after_adds_a_distance_within_its_bounds():
    later = after(rule("Order", "shippedDate", "{after: orderDate, by: [P1D, P2D]}"), None)
    assert {text(later(typed("2024-02-28", "date"), draw)) for draw in EVEN} == {"2024-02-29", "2024-03-01"}
    paid = after(rule("Order", "paidAt", "{after: orderDate, by: P1MT1H}"), None)
    assert paid(typed("2024-01-31", "date"), 5) == typed("2024-02-29T01:00:00", "dateTime")


@pytest.mark.parametrize(
    ("name", "start", "every", "third"),
    [
        ("paidAt", "2024-01-01T23:50:00Z", "PT10M", "2024-01-02T00:10:00Z"),
        ("paidAt", "2024-01-01T00:00:00", "PT0.25S", "2024-01-01T00:00:00.500"),
        ("orderDate", "2024-01-31", "P1M", "2024-03-31"),
    ],
)
def test_a_series_is_evenly_spaced(name, start, every, third):
    at = series(rule("Order", name, f"{{series: {{start: {start}, every: {every}}}}}"))
    assert (text(at(0)), text(at(2))) == (start, third)


def test_a_walk_starts_at_its_start_and_keeps_its_step_and_bounds():
    at = walk(rule("OrderLine", "total", "{walk: {start: 20, step: 0.4}, between: [19, 22]}"), None, 1)
    for number in range(3):
        values = [Decimal(text(at(number, position))) for position in range(1500)]
        assert values[0] == 20
        assert 0.2 < max(abs(b - a) for a, b in pairwise(values)) <= Decimal("0.4")
        assert 19 <= min(values) < max(values) - 1 <= 21
    assert at(0, 700) != at(1, 700)


def test_a_result_is_in_the_datatype_of_its_property():
    values = {t("quantity"): [typed("3", "integer")], t("unitPrice"): [typed("2.55", "decimal")]}
    for keys, result in [
        ("{expression: '?quantity * ?unitPrice'}", "7.65"),
        ("{expression: '?quantity'}", "3"),
        ("{expression: '?unitPrice / ?quantity', decimals: 1}", "0.9"),
        ("{expression: 'IF(?quantity > 2, ROUND(?unitPrice), 0)'}", "3"),
    ]:
        assert computed(rule("OrderLine", "total", keys), {})(values) == typed(result, "decimal")


def test_a_condition_on_a_missing_value_is_false():
    holds = condition(rule("Order", "paidAt", "{when: 'YEAR(?shippedDate) = 2024'}").when, {})
    assert [holds({t("shippedDate"): dates}) for dates in ([typed("2024-05-01", "date")], [])] == [True, False]


def test_the_direct_form_of_an_expression_gives_what_the_general_one_does():
    rng = random.Random(0)
    terms = [
        typed("7", "int"),
        typed("0", "integer"),
        typed("-1.50", "decimal"),
        typed("1e1", "double"),
        '"a\\"b"',
        None,
    ]

    def expression(depth):
        if not depth:
            return rng.choice(["?a", "?b", "?a", "?b", "2", "0.5", '"x"'])
        form = rng.choice([*(f"({{}} {sign} {{}})" for sign in "+-*/<="), "CONCAT({}, STR({}))"])
        return form.format(expression(depth - 1), expression(rng.randrange(depth)))

    for _ in range(30):
        written = RecipeExpression(text=expression(rng.randint(1, 2)), variables={"a": t("a"), "b": t("b")})
        as_condition = rng.random() < 0.3
        direct, general = (evaluator(written, {}, as_condition, direct) for direct in (True, False))
        assert all(direct(row) == general(row) for row in product(terms, terms)), written.text
