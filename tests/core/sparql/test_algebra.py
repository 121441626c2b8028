import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.shapes.set_view import SetView
from owlsmith.core.sparql.algebra import solutions


@pytest.mark.parametrize("pattern", ["?s ?p -1.50", "?s ?p ?o VALUES ?o { -1.50 }", "?s ?p ?o FILTER(?o -1.5 = -3)"])
def test_a_negative_decimal_is_read_wherever_a_number_may_be(pattern):
    data = parse("<urn:a> <urn:p> -1.50 . <urn:b> <urn:p> 1.50 .", "data.ttl").graph
    assert [row["s"] for row in solutions(f"SELECT ?s {{ {pattern} }}", SetView(data), {}, 5)] == ["<urn:a>"]
