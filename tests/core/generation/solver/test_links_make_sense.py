from random import Random

import pytest
from rdflib import RDF, Namespace

from owlsmith.app.cli.generate_summary import summary
from owlsmith.core.rdf.traversal import grouped, reachable

NS = Namespace("http://example.org/ns#")
FAMILY = """
:Person a owl:Class . :Man rdfs:subClassOf :Person . :Woman rdfs:subClassOf :Person .
:hasFather a owl:ObjectProperty; rdfs:domain :Person; rdfs:range :Man .
:hasMother a owl:ObjectProperty; rdfs:domain :Person; rdfs:range :Woman .
:hasChild a owl:ObjectProperty; rdfs:domain :Person; rdfs:range :Person .
"""


def some(cls, predicate, filler):
    return f":{cls} a owl:Class; rdfs:subClassOf [ owl:onProperty :{predicate}; owl:someValuesFrom :{filler} ] .\n"


def has_circle(data, path):
    return data.graph.query(f"ASK {{ ?x ({path})+ ?x }}", initNs={"": NS}).askAnswer


def kinds(data, predicate):
    """The classes of the two ends of each link."""
    ends = data.graph.subject_objects(NS[predicate])
    return {tuple(data.graph.value(node, RDF.type).fragment for node in pair) for pair in ends}


def quantities(names, label=lambda name: ""):
    """Readings that each need a quantity and a unit. `names` gives the term for each English name."""
    text = some(names["Reading"], "of", names["Quantity"]) + some(names["Reading"], "in", names["Scale"])
    for family in ("Quantity", "Scale"):
        for kind in ("Heat", "Wind", "Rain"):
            text += f":{names[kind + family]} a owl:Class; rdfs:subClassOf :{names[family]} .\n"
    return text + "".join(f":{term} a owl:Class {label(name)} .\n" for name, term in names.items())


NAMES = ["Reading", *(kind + family for family in ("Quantity", "Scale") for kind in ("", "Heat", "Wind", "Rain"))]
GERMAN = {"Reading": "Messung", "Quantity": "größe", "Scale": "skala", "Heat": "Wärme", "Rain": "Regen"}


def in_german(name):
    for english, german in GERMAN.items():
        name = name.replace(english, german)
    return f'; rdfs:label "{name.capitalize()}"@de'


@pytest.mark.parametrize("opaque", [False, True])
def test_required_targets_agree_with_each_other(made, opaque):
    names = {name: f"C{4100 + number}" if opaque else name for number, name in enumerate(NAMES)}
    english = {term: name for name, term in names.items()}
    data = made(ontology=quantities(names, in_german) if opaque else quantities(names), counts={names["Reading"]: 9})
    pairs = {
        tuple(english[data.graph.value(data.values(node, p)[0], RDF.type).fragment][:4] for p in ("of", "in"))
        for node in data.of(names["Reading"])
    }
    assert pairs == {("Heat", "Heat"), ("Wind", "Wind"), ("Rain", "Rain")}


def test_a_plain_unit_is_one_for_what_is_measured(made):
    data = made(ontology=some("Temperature", "hasUnit", "Unit") + some("Mass", "hasUnit", "Unit"), richness="minimal")
    units = {cls: data.values(data.of(cls)[0], "hasUnit")[0].rpartition("/")[2] for cls in ("Temperature", "Mass")}
    assert units == {"Temperature": "DEG_C", "Mass": "KiloGM"}


def test_a_link_without_evidence_is_left_out_and_reported_until_rich_asks_for_it(made):
    ontology = """:Kettle a owl:Class . :Shelf a owl:Class . :relatedTo a owl:ObjectProperty .
        :standsOn a owl:ObjectProperty; rdfs:domain :Kettle; rdfs:range :Shelf .
        :blorp a owl:DatatypeProperty; rdfs:domain :Kettle; rdfs:range xsd:string ."""
    data = made(ontology=ontology)
    assert kinds(data, "standsOn") == {("Kettle", "Shelf")}
    unused = {entry["name"]: entry for entry in data.report["unused_properties"]}
    assert {name: entry["cause"] for name, entry in unused.items()} == {
        ":relatedTo": "no_evidence",
        ":blorp": "no_believable_value",
    }
    assert unused[":relatedTo"]["advice"] == "give it a domain and a range, or an example"
    said = "\n".join(summary(data.report, "data.ttl", None))
    assert "for want of evidence: :relatedTo." in said
    assert not data.left_out
    assert made(ontology=ontology, richness="rich").report["properties"]["missing"] == []


def test_rich_uses_a_property_on_the_class_that_it_was_declared_for(made):
    ontology = """:Device a owl:Class . :Fuel a owl:Class . :burns rdfs:domain :Device; rdfs:range :Fuel ."""
    ontology += "".join(f":{name} rdfs:subClassOf :Device ." for name in ("Lamp", "Bell", "Lock"))
    ontology += "".join(f":{name} a owl:Class; rdfs:subClassOf :Fuel ." for name in ("Oil", "Coal", "Peat"))
    assert {subject for subject, _ in kinds(made(ontology=ontology, richness="rich"), "burns")} == {"Device"}


@pytest.mark.parametrize("seed", range(3))
def test_nobody_is_their_own_ancestor_though_no_axiom_ties_the_properties(made, seed):
    data = made(ontology=FAMILY, richness="rich", counts={"Person": 5}, seed=seed)
    assert data.used("hasChild")
    assert not has_circle(data, ":hasFather|:hasMother|^:hasChild")


@pytest.mark.parametrize("seed", range(12))
def test_random_subproperties_and_inverses_of_an_order_make_no_circle(made, seed):
    rng, classes = Random(seed), [f"K{n}" for n in range(3)]
    ontology, steps = ":o a owl:ObjectProperty, owl:TransitiveProperty .", [":o"]
    for n in range(6):
        other, inverse = rng.choice(steps), rng.random() < 0.4
        ontology += (
            f":p{n} a owl:ObjectProperty; {'owl:inverseOf' if inverse else 'rdfs:subPropertyOf'} {other.lstrip('^')} ."
        )
        steps.append(f":p{n}" if other.startswith("^") == inverse else f"^:p{n}")
        ontology += "" if inverse else f":p{n} rdfs:domain :T; rdfs:range :T ."
    ontology += "".join(f":{cls} a owl:Class; rdfs:subClassOf :T ." for cls in classes) + ":T a owl:Class ."
    data = made(ontology=ontology, richness="rich", seed=seed)
    assert data.report["properties"]["missing"] == []
    assert not has_circle(data, "|".join(steps))


def test_a_circle_is_avoided_by_another_choice_and_made_only_where_required(made):
    avoidable = (
        some("Gear", "partOf", "Machine") + some("Engine", "partOf", "Gear") + ":Engine rdfs:subClassOf :Machine ."
    )
    assert not has_circle(made(ontology=avoidable), ":partOf")
    assert has_circle(made(ontology=some("Gear", "partOf", "Gear")), ":partOf")


def test_one_node_does_not_take_two_roles_in_an_event(made):
    data = made(ontology=some("Sale", "seller", "Person") + some("Sale", "buyer", "Person"), counts={"Sale": 6})
    assert all(data.values(sale, "seller") != data.values(sale, "buyer") for sale in data.of("Sale"))


def test_a_node_gets_no_second_class_that_another_choice_avoids(made):
    ontology = some("Fan", "obeys", "Command") + ":Oven a owl:Class . :obeyedBy owl:inverseOf :obeys ."
    for name in ("Bake", "Grill"):
        ontology += f""":{name} a owl:Class;
            rdfs:subClassOf :Command, [ owl:onProperty :obeyedBy; owl:allValuesFrom :Oven ] ."""
    data = made(ontology=ontology + ":Command a owl:Class .")
    assert data.of("Fan")
    assert not set(data.of("Fan")) & set(data.of("Oven"))


def test_of_two_lists_of_alternatives_the_same_class_is_taken(made):
    either = "sh:or ( [ sh:class :B ] [ sh:class :C ] [ sh:class :D ] )"
    shapes = f":S sh:targetClass :A; sh:property [ sh:path :p; sh:minCount 1; {either} ], [ sh:path :p; {either} ] ."
    data = made(shapes, counts={"A": 8})
    assert all(len(list(data.graph.objects(node, RDF.type))) == 1 for node in data.used("p"))


def test_a_part_and_a_geometry_have_one_owner(made):
    ontology = some("House", "hasPart", "Roof") + some("House", "hasGeometry", "Surface")
    data = made(ontology=ontology, counts={"House": 6})
    assert len(set(data.used("hasPart"))) == len(set(data.used("hasGeometry"))) == 6


def test_a_latitude_comes_with_its_longitude(made):
    names = ("latitude", "longitude", "height", "width", "length", "weight", "depth", "area", "price", "elevation")
    ontology = "".join(f":{name} rdfs:domain :Mast; rdfs:range xsd:decimal ." for name in (*names, "temperature"))
    data = made(ontology=f":Mast a owl:Class . {ontology}", counts={"Mast": 12})
    assert {(len(data.values(n, "latitude")), len(data.values(n, "longitude"))) for n in data.of("Mast")} - {
        (0, 0)
    } == {(1, 1)}


@pytest.mark.parametrize("predicate", ["partOf", "hasPart"])
def test_a_tree_of_classes_that_need_earlier_ones_has_no_circle_and_stays_small(made, predicate):
    rng, ontology = Random(0), ":X0 a owl:Class ."
    for n in range(1, 120):
        ontology += f":X{n} a owl:Class; rdfs:subClassOf :X{rng.randrange(n)} ."
        ontology += some(f"X{n}", predicate, f"X{max(n - rng.randint(1, 5), 0)}") if n % 2 else ""
    data = made(ontology=ontology)
    links = grouped(data.graph.subject_objects(NS[predicate]))
    assert not any(node in reachable(ends, lambda end: links.get(end, ())) for node, ends in links.items())
    assert data.report["classes"]["missing"] == []
    assert data.report["nodes"] < 450


def link(name, domain, target):
    ends = f":{domain} a owl:Class . :{target} a owl:Class ."
    return f"{ends} :{name} a owl:ObjectProperty; rdfs:domain :{domain}; rdfs:range :{target} .\n"


def attribute(name, domain, kind):
    return f":{name} a owl:DatatypeProperty; rdfs:domain :{domain}; rdfs:range xsd:{kind} .\n"


@pytest.mark.parametrize("seed", range(3))
def test_a_part_lies_in_the_same_whole_as_what_it_is_part_of(made, seed):
    data = made(ontology=link("partOf", "Module", "Module") + link("partOfShip", "Module", "Ship"), seed=seed)
    assert data.used("partOf")
    assert data.used("partOfShip")
    for module in data.of("Module"):
        above = data.graph.transitive_objects(module, NS.partOf)
        assert len({ship for one in above for ship in data.values(one, "partOfShip")}) == 1


def test_an_action_falls_within_the_event_that_contains_it(made):
    times = (("startTime", "Event"), ("endTime", "Event"), ("timestamp", "Action"))
    data = made(ontology=link("containsAction", "Event", "Action") + "".join(attribute(*t, "dateTime") for t in times))
    assert data.used("containsAction")
    for event, action in data.graph.subject_objects(NS.containsAction):
        assert data.values(event, "startTime") <= data.values(action, "timestamp") <= data.values(event, "endTime")


def test_a_membership_has_one_holder(made):
    kinds = "".join(f":{cls} a owl:Class; rdfs:subClassOf :Agent .\n" for cls in ("Rower", "Cox", "Trainer", "Umpire"))
    held = made(ontology=link("memberOf", "Agent", "Membership") + kinds).used("memberOf")
    assert len(set(held)) == len(held) > 0


def test_a_quantity_has_the_unit_that_the_link_to_it_calls_for(made):
    links = "".join(some("Cheese", name, "QuantitativeValue") for name in ("storageTemperature", "yield"))
    data = made(
        ontology=f":QuantitativeValue a owl:Class . {links}{attribute('unitCode', 'QuantitativeValue', 'string')}"
    )
    for name, code in (("storageTemperature", "CEL"), ("yield", "KGM")):
        assert {str(unit) for value in data.used(name) for unit in data.values(value, "unitCode")} == {code}


def test_only_numbers_and_dates_are_greater_or_less(made):
    terms = ":greaterThan a :Operator . :lessThan a :Operator . :equalTo a :Operator ."
    terms += ":colour a :Field . :supplier a :Field . :price a :Field . :Operator a owl:Class . :Field a owl:Class ."
    ontology = some("Filter", "field", "Field") + some("Filter", "operator", "Operator") + terms
    data = made(ontology=ontology, counts={"Filter": 12})
    ranked = [node for node in data.of("Filter") if data.values(node, "operator") != [NS.equalTo]]
    assert {field for node in ranked for field in data.values(node, "field")} == {NS.price}
