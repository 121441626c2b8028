import pytest
from rdflib import Namespace

NS = Namespace("http://example.org/ns#")
PREFIX = "PREFIX : <http://example.org/ns#>"
PERMIT = "sh:property [ sh:path :permit; sh:minCount 1; sh:class :Permit ]"


def number(name, least=1, more=""):
    return f"sh:property [ sh:path :{name}; sh:minCount {least}; sh:maxCount 1; sh:datatype xsd:integer; {more} ]"


def special(where):
    target = f'[ a sh:SPARQLTarget; sh:select """{PREFIX} SELECT ?this WHERE {{ {where} }}""" ]'
    return f":Special a sh:NodeShape; sh:target {target}; {PERMIT} .\n"


def rule(template, where):
    return f'sh:rule [ a sh:SPARQLRule; sh:construct """{PREFIX} CONSTRUCT {{ {template} }} WHERE {{ {where} }}""" ]'


PUMP = f":PumpShape a sh:NodeShape; sh:targetClass :Pump; {number('kw', 1, 'sh:minInclusive 1; sh:maxInclusive 100')} ."


@pytest.mark.parametrize("test", ["?k > 50", "?k * 2 > 100"])
def test_the_nodes_that_a_query_selects_meet_its_shape(made, test):
    data = made(PUMP + special(f"?this :kw ?k FILTER ({test})"), counts={"Pump": 30})
    large = [pump for pump in data.of("Pump") if int(data.values(pump, "kw")[0]) > 50]
    assert len(data.of("Pump")) == 30
    assert large
    assert all(data.values(pump, "permit") for pump in large)
    assert data.report["rounds"] == 1, "the solver needed no repair"


@pytest.mark.parametrize(
    "where",
    [
        "?this a :Pump",
        "?this :kw ?k FILTER (?k > 5000)",
        "?this a :Pump; :site [ :zone ?z ] FILTER (?z = :wet)",
        "?site :has ?this; :code ?c FILTER (STRSTARTS(?c, 'NL'))",
    ],
)
def test_a_shape_with_only_a_sparql_target_gets_a_focus_node(made, where):
    data = made(special(where))
    selected = [row[0] for row in data.graph.query(f"{PREFIX} SELECT ?this WHERE {{ {where} }}")]
    assert selected
    assert all(data.values(node, "permit") for node in selected)


def test_a_target_type_takes_its_parameters(made):
    kind = f""":InZone a sh:SPARQLTargetType; sh:parameter [ sh:path :area ];
        sh:select "{PREFIX} SELECT ?this WHERE {{ ?this :zone $area }}" ."""
    data = made(f"{kind} :Special a sh:NodeShape; sh:target [ a :InZone; :area :wet ]; {PERMIT} .")
    assert set(data.used("zone")) == {NS.wet}
    assert data.used("permit")


def test_a_value_that_a_rule_works_out_is_written(made):
    total = rule("$this :total ?t", "$this :price ?p; :quantity ?q BIND (?p * ?q AS ?t)")
    data = made(f":S sh:targetClass :Line; {number('price')}; {number('quantity')}; {number('total')}; {total} .")
    assert len(data.of("Line")) == 3
    for line in data.of("Line"):
        price, quantity, total = (int(data.values(line, name)[0]) for name in ("price", "quantity", "total"))
        assert total == price * quantity


@pytest.mark.parametrize(
    "copy",
    [
        rule("$this :n ?v", "$this :raw ?v"),
        "sh:rule [ a sh:TripleRule; sh:subject sh:this; sh:predicate :n; sh:object [ sh:path :raw ] ]",
    ],
)
def test_a_value_that_a_rule_copies_suits_both_properties(made, copy):
    data = made(f":S sh:targetClass :A; sh:property [ sh:path :raw; sh:minCount 1 ]; {number('n')}; {copy} .")
    assert len(data.of("A")) == 3
    assert all(data.values(node, "raw") == data.values(node, "n") for node in data.of("A"))
    assert data.report["rounds"] == 1, "the solver needed no repair"


def test_an_optional_premise_goes_if_its_conclusion_is_forbidden(made):
    forbidden = "sh:property [ sh:path :flag; sh:maxCount 0 ]"
    data = made(f":S sh:targetClass :A; {number('n', 0)}; {forbidden}; {rule('$this :flag true', '$this :n ?v')} .")
    assert len(data.of("A")) == 3
    assert not data.used("n")


def test_a_node_meets_the_shapes_of_a_class_that_a_rule_gives_it(made):
    large = """:PumpShape sh:rule [ a sh:TripleRule; sh:subject sh:this; sh:predicate rdf:type; sh:object :Large;
        sh:condition [ sh:property [ sh:path :kw; sh:minExclusive 50 ] ] ] ."""
    data = made(f"{PUMP} {large} :LargeShape sh:targetClass :Large; {PERMIT} .", counts={"Pump": 30})
    large = [pump for pump in data.of("Pump") if int(data.values(pump, "kw")[0]) > 50]
    assert large
    assert all(data.values(pump, "permit") for pump in large)
