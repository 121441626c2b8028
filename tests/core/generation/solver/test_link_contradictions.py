import pytest
from rdflib import Namespace

NS = Namespace("http://example.org/ns#")
pytestmark = pytest.mark.parametrize("seed", range(3))


def links(**ends):
    """Properties, each with "Domain Range"."""
    pairs = {name: said.split() for name, said in ends.items()}
    return "".join(
        f":{name} a owl:ObjectProperty; rdfs:domain :{a}; rdfs:range :{b} . :{a} a owl:Class . :{b} a owl:Class .\n"
        for name, (a, b) in pairs.items()
    )


def holds(data, pattern):
    return data.graph.query(f"ASK {{ {pattern} }}", initNs={"": NS}).askAnswer


def test_a_post_does_not_report_to_one_of_the_same_holder(made, seed):
    data = made(ontology=links(heldBy="Post Person", reportsTo="Post Post"), seed=seed)
    assert data.used("heldBy")
    assert not holds(data, "?a :reportsTo ?b; :heldBy ?x . ?b :heldBy ?x")


def test_what_is_in_one_room_does_not_touch_another_floor(made, seed):
    ontology = links(hasPart="Floor Room", contains="Room Pipe", touches="Floor Pipe", consistsOf="House Floor")
    data = made(ontology=ontology, seed=seed)
    assert data.used("contains")
    assert not holds(data, "?a :touches ?pipe . ?b :hasPart/:contains ?pipe FILTER (?a != ?b)")


def test_a_rule_does_not_contradict_the_target_of_its_policy(made, seed):
    ontology = links(hasRule="Policy Rule") + ":Asset a owl:Class . :appliesTo a owl:ObjectProperty; rdfs:range :Asset;"
    data = made(ontology=f"{ontology} rdfs:domain [ owl:unionOf (:Policy :Rule) ] .", seed=seed)
    assert data.used("appliesTo")
    assert not holds(data, "?policy :appliesTo ?a; :hasRule/:appliesTo ?b FILTER (?a != ?b)")


def test_an_issue_is_in_one_series(made, seed):
    shapes = """:Issue a rdfs:Class, sh:NodeShape; sh:property [ sh:path :inSeries; sh:class :Series ] .
    :Series a rdfs:Class, sh:NodeShape;
        sh:property [ sh:path [ sh:inversePath :inSeries ]; sh:minCount 1; sh:class :Issue ] ."""
    data = made(shapes=shapes, seed=seed)
    assert len(data.of("Series")) > 1
    assert not holds(data, "?issue :inSeries ?a, ?b FILTER (?a != ?b)")


def test_the_general_members_of_a_long_list_come_first(made, seed):
    general = ["print", "read", "copy", "sell"]
    special = [f"{verb}{noun}" for verb in ("next", "grant", "review") for noun in ("Notice", "Terms", "Claim", "Fee")]
    ontology = links(allows="Permit Deed") + "".join(
        f':{name} a :Deed; rdfs:comment "Number {n} of the list." .' for n, name in enumerate(general + special)
    )
    used = {value.fragment for value in made(ontology=ontology, seed=seed).used("allows")}
    assert used
    assert used <= set(general)


def test_a_switch_makes_no_measurement(made, seed):
    ontology = links(makesMeasurement="Device Measurement", measurementMadeBy="Measurement Device") + "".join(
        f":{name} a owl:Class; rdfs:subClassOf :Device ." for name in ("Switch", "Lamp", "Sensor")
    )
    data = made(ontology=ontology, seed=seed)
    assert holds(data, "?sensor a :Sensor; :makesMeasurement|^:measurementMadeBy ?any")
    assert not holds(
        data, "?device a ?kind; :makesMeasurement|^:measurementMadeBy ?any FILTER (?kind IN (:Switch, :Lamp))"
    )
