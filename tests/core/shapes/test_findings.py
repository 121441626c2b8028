import json
from dataclasses import asdict

import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.shapes.findings import describe, group
from owlsmith.core.shapes.validator import Validator

PREFIXES = Prefixes({"": "http://example.org/"})
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.namespaces.items())


def verdict(shapes, data):
    shapes, data = (parse((HEAD + content).encode(), "test.ttl").graph for content in (shapes, data))
    return Validator(shapes, prefixes=PREFIXES).validate(data)


@pytest.mark.parametrize(
    ("constraint", "values", "problem"),
    [
        ("sh:maxCount 1", "1, 2", ":p allows at most 1 value and has 2"),
        ("sh:class :A, :B", "[ a :A ]", ":p must be a :B"),
        ("sh:datatype xsd:date", "1", ":p must be an xsd:date"),
        ("sh:datatype xsd:date", "'x'^^xsd:date", ":p must be a well-formed xsd:date"),
        ("sh:nodeKind sh:IRI", "1", ":p must be an IRI"),
        ("sh:minExclusive 1.5", "1", ":p must be greater than 1.5"),
        ("sh:in ( 1 2 3 4 5 6 7 8 )", "0", ":p must be 1, 2, 3, 4, 5 or 3 others"),
        ("sh:hasValue :x, :y", ":x", ":p must have the value :y"),
        ("sh:languageIn ( 'en' 'de' )", "'x'@fr", ":p must be in the language en or de"),
        ("sh:uniqueLang true", "'x'@fr, 'y'@fr", ":p must have at most one value in each language"),
        ("sh:closed true", "[ :q 1 ]", ":q is not allowed here, as the shape is closed"),
        ("sh:not [ sh:class :A ]", "[ a :A ]", ":p must not be a :A"),
        ("sh:or ( [ sh:class :A ] [ sh:datatype xsd:date ] )", "1", ":p must be a :A or an xsd:date"),
        (
            "sh:xone ( [ sh:minInclusive 0 ] [ sh:maxInclusive 5 ] )",
            "1",
            ":p must do exactly one of: be at least 0 or be at most 5 (2 of these hold)",
        ),
        ("sh:node :Named", "[]", ":p must conform to :Named (:name needs at least 1 value and has 0)"),
        (
            "sh:qualifiedValueShape [ sh:class :A ] ; sh:qualifiedMinCount 2",
            "1",
            ":p needs at least 2 values to be a :A",
        ),
    ],
)
def test_a_problem_is_put_in_plain_words(constraint, values, problem):
    shapes = f":S sh:targetNode :a ; sh:path :p ; {constraint} . :Named sh:property [ sh:path :name ; sh:minCount 1 ] ."
    assert [found.problem for found in verdict(shapes, f":a :p {values} .").violations] == [problem]


def test_results_are_grouped_by_shape_then_problem_with_violations_first():
    shapes = """[] sh:targetClass :Person ; sh:class :Agent ; sh:severity sh:Warning .
        :S sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ; sh:message "Give a name" ] ,
            [ sh:path :age ; sh:datatype xsd:integer ] ."""
    found = verdict(shapes, ":a a :Person, :Agent ; :age 'old' . :b a :Person . :c a :Person . :d a :Person .")
    assert describe(found, PREFIXES).splitlines() == [
        ":S",
        "  violation: :name needs at least 1 value and has 0",
        '    "Give a name"',
        *("    at :a", "    at :b", "    at :c", "    and 1 more"),
        "  violation: :age must be an xsd:integer",
        '    at :a: "old"',
        "",
        "a shape for :Person",
        "  warning: the node must be a :Agent",
        *("    at :b", "    at :c", "    at :d"),
        "",
        "Not valid: 4 nodes checked, 5 violations, 3 warnings.",
    ]
    age = json.loads(json.dumps(asdict(group(found.violations, PREFIXES)[1])))
    assert (age["shape"], age["count"], age["nodes"], age["values"]) == (":S", 1, [":a"], ['"old"'])


def test_the_closing_line_tells_valid_data_from_data_that_nothing_checked():
    assert describe(verdict(":S sh:targetClass :A .", ":a a :A ."), PREFIXES) == "Valid: 1 node checked."
    assert "no shape targets any node" in describe(verdict(":S sh:targetClass :A .", ":a a :B ."), PREFIXES)
