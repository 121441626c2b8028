import pytest

REGISTER = """:RegisterShape a sh:NodeShape; sh:targetClass :Register; sh:property [ sh:path :title; sh:minCount 1 ] .
:EntryShape a sh:NodeShape; sh:targetClass :Entry; sh:property [ sh:path :in; sh:minCount 1; sh:class :Register ] .
"""
INSTANCES = "sh:path [ sh:inversePath rdf:type ]"
QUERY = "PREFIX : <http://example.org/ns#> SELECT $this WHERE"
BOUNDS = {
    "maximum": f"sh:targetNode :Register; sh:property [ {INSTANCES}; sh:maxCount 1 ]",
    "exactly": f"sh:targetNode :Register; {INSTANCES}; sh:minCount 1; sh:maxCount 1",
    "qualified": f"sh:targetNode :Register; sh:property [ {INSTANCES}; sh:qualifiedMinCount 1; sh:qualifiedMaxCount 1;"
    " sh:qualifiedValueShape [ sh:path rdf:type; sh:hasValue :Register ] ]",
    "with subclasses": "sh:targetNode :Register; sh:property [ sh:minCount 1; sh:maxCount 1;"
    " sh:path ([ sh:zeroOrMorePath [ sh:inversePath rdfs:subClassOf ] ] [ sh:inversePath rdf:type ]) ]",
    "from an instance": "sh:targetClass :Register;"
    " sh:property [ sh:path (rdf:type [ sh:inversePath rdf:type ]); sh:maxCount 1 ]",
    "by negation": f"sh:targetNode :Register; sh:not [ {INSTANCES}; sh:minCount 2 ]",
    "by a query on instances": "sh:targetClass :Register;"
    f' sh:sparql [ sh:select "{QUERY} {{ ?other a :Register FILTER (?other != $this) }}" ]',
    "by a query on the class": "sh:targetNode :Register;"
    f' sh:sparql [ sh:select "{QUERY} {{ ?one a $this }} GROUP BY $this HAVING (COUNT(?one) > 1)" ]',
}


@pytest.mark.parametrize("name", BOUNDS)
def test_a_class_may_be_limited_to_one_instance(made, name):
    data = made(f"{REGISTER} :One {BOUNDS[name]} .", counts={"Entry": 12})
    assert len(data.of("Register")) == 1
    assert data.used("in") == data.of("Register") * 12
    assert not data.left_out


def test_a_class_may_need_many_instances(made):
    assert len(made(f"{REGISTER} :Many sh:targetNode :Register; {INSTANCES}; sh:minCount 9 .").of("Register")) >= 9


def test_a_bound_holds_against_an_earlier_target(made):
    earlier = f":Many sh:targetNode :Entry; {INSTANCES}; sh:minCount 12 ."
    assert len(made(f"{REGISTER} {earlier} :One {BOUNDS['maximum']} .").of("Register")) == 1


def test_the_individuals_of_the_input_count_towards_a_bound(made):
    given = ':r1 a :Register; :title "One" . :r2 a :Register; :title "Two" .'
    assert len(set(made(f"{REGISTER} :One {BOUNDS['maximum']} .", given, counts={"Entry": 12}).used("in"))) == 1
