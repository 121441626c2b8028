"""Random pairs of profiles against random data: whatever tells two versions apart has to be reported."""

from random import Random

import pytest

from owlsmith.adapters.diff import diff
from owlsmith.core.rdf.parse import parse
from owlsmith.core.shapes.validator import Validator

OF_VALUES = [
    *("sh:datatype xsd:integer", "sh:datatype xsd:string", "sh:class :C", "sh:class :D", "sh:in (1 2)", "sh:in (1 :a)"),
    *("sh:nodeKind sh:IRI", "sh:nodeKind sh:Literal", "sh:minInclusive 1", "sh:minExclusive 1", "sh:maxLength 1"),
]
OF_PATHS = ["sh:minCount 1", "sh:minCount 2", "sh:maxCount 0", "sh:maxCount 1", "sh:hasValue 1", "sh:disjoint :q"]
PATHS = [":p", ":p", ":q", "[ sh:inversePath :p ]", "[ sh:alternativePath (:p :q) ]"]
TARGETS = [
    "sh:targetClass :C",
    "sh:targetClass :C",
    "sh:targetClass :D",
    "sh:targetSubjectsOf :p",
    "sh:targetObjectsOf :q",
]


def of_node(rng, depth):
    kinds = ["plain", *(("plain", "or", "not", "xone", "property", "property") if depth else ())]
    match rng.choice(kinds):
        case "plain":
            return rng.choice(OF_VALUES)
        case "not":
            return f"sh:not [ {of_node(rng, depth - 1)} ]"
        case "property":
            return of_property(rng, depth - 1)
        case logical:
            return f"sh:{logical} ([ {of_node(rng, depth - 1)} ] [ {of_node(rng, depth - 1)} ])"


def of_property(rng, depth):
    qualified = f"sh:qualifiedValueShape [ {of_node(rng, 0)} ] ; sh:qualified{rng.choice(['Min', 'Max'])}Count 1"
    body = rng.choice([rng.choice(OF_PATHS), rng.choice(OF_PATHS), of_node(rng, depth), of_node(rng, depth), qualified])
    return f"sh:property [ sh:path {rng.choice(PATHS)} ; {body} ]"


def random_data(rng):
    nodes, values = [":a", ":b", "_:c"], [":a", ":b", "_:c", "1", "2", "1.5", '"x"', '"xy"']
    lines = [f"{node} a {cls} ." for node in nodes for cls in (":C", ":D") if rng.random() < 0.3]
    links = (f"{rng.choice(nodes)} {rng.choice([':p', ':q'])} {rng.choice(values)} ." for _ in range(rng.randrange(5)))
    return " ".join([*lines, *links])


@pytest.mark.parametrize("seed", range(25))
def test_a_difference_in_what_is_valid_is_a_change_or_undecided(inline, seed):
    def graph(turtle):
        return parse(inline(turtle)["content"], "input.ttl", "https://example.org/").graph

    rng = Random(seed)
    shapes = [f"[] {rng.choice(TARGETS)} ; {of_property(rng, 2)} ." for _ in range(4)]
    old, new = " ".join(shapes[:3]), " ".join(shapes[1:])
    found = diff(inline(old), inline(new))
    reported = {change.kind for change in found.changes} | {one.may_be for one in found.undecided}
    validators = [Validator(graph(version)) for version in (old, new)]
    for data in (random_data(rng) for _ in range(150)):
        before, after = (not validator.validate(graph(data)).violations for validator in validators)
        assert before == after or ("tightened" if before else "loosened") in reported, data
