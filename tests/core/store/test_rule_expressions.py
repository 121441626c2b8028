import pyoxigraph as ox
import pytest

from owlsmith.core.rdf.literals import value_of
from owlsmith.core.rdf.terms import datatype, is_literal
from owlsmith.core.store import Rule, Store

EXPRESSIONS = """
2 * 3; 2 * 3 / 4; 6 / 3; 1 / 0; 2.5 * 2; 2e0 * 2; "2"^^xsd:float * 2; "2"^^xsd:int * "3"^^xsd:int; 1 + 2.5; 5 -2
"2"^^xsd:positiveInteger - "3"^^xsd:positiveInteger; "a"^^xsd:integer + 1; "a" * 2; -(2.5); ABS(-2); ROUND(-2.5)
"2020-01-30T00:00:00"^^xsd:dateTime + "P2D"^^xsd:dayTimeDuration; YEAR("2020-01-02"^^xsd:date)
"unknown" > 18; "a" < "b"; "2020-01-02"^^xsd:date > 5; "2020"^^xsd:gYear < "2021"^^xsd:gYear; <urn:a> < <urn:b>
1 = "01"^^xsd:int; 0.1 = 1e-1; "a" != 1; "a"@en = "a"@en; <urn:a> != <urn:b>; 2 >= 2.0
1 IN (1.0, 2); 1 IN (1); 1 IN (?z, 1); 1 IN (?z); 1 NOT IN (); 1 NOT IN (2, 3)
?z || true; ?z || false; ?z && false; !""; IF(1 / 0, 1, 2); IF(true, 1, 1 / 0); COALESCE(1 / 0, ?z, 2); COALESCE(?z)
COALESCE(3); SUBSTR("hello", 0, 2); SUBSTR("hello"@en, 2); CONCAT("a"@en, "b"@en); CONCAT("a", 1)
REPLACE("aBc", "(b)", "$1$1", "i"); REPLACE("ab", "b", ""); REGEX("A", "a", "i"); STRAFTER("ab"@en, "x")
IRI("urn:a"); IRI("a b"); STRLANG("a", "EN"); STRDT("1.5", xsd:decimal); DATATYPE("a"@en); isNumeric("a"^^xsd:int)
xsd:integer("07"); xsd:integer(2.7); xsd:integer(true); xsd:integer("x"); xsd:boolean(2); xsd:string(1); xsd:double("1")
"""


def meanings(terms):
    return [(value_of(term), is_literal(term) and datatype(term)) for term in terms]


@pytest.mark.parametrize("expression", EXPRESSIONS.strip().replace("\n", "; ").split("; "))
def test_an_expression_has_the_value_and_datatype_that_oxigraph_gives_it(expression):
    query = f"CONSTRUCT {{ <urn:s> <urn:p> ?v }} {{ BIND ({expression} AS ?v) }}"
    expected = ox.Store().query(query, prefixes={"xsd": "http://www.w3.org/2001/XMLSchema#"})
    found = Store(rules=[Rule("r", 1, query)]).closure
    assert meanings(o for _, _, o in found) == meanings(str(triple.object) for triple in expected)
