import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from owlsmith.core.generation.bulk.unique_values import numbering
from owlsmith.core.generation.values import ValueSpec, admits
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import XSD
from owlsmith.core.shapes.model import Limit


def number(value):
    return literal(str(value), XSD.integer)


def matching(pattern):
    return ValueSpec("<urn:p>", patterns=((pattern, ""),))


CASES = [
    (ValueSpec("<urn:p>"), '"Ada \\"Byron\\""@en', 10**6),
    (ValueSpec("<urn:p>", "iri"), "<mailto:ada@example.org>", 10**6),
    (matching("^[A-Z]{2}-[0-9]{4}$"), '"AB-1234"', 10**6),
    (matching("^[A-C]{2}$"), '"AB"', 9),
    (ValueSpec("<urn:p>", max_length=3), '"abc"', 26**3),
    (ValueSpec("<urn:p>", datatype=XSD.integer, low=Limit(number(10)), high=Limit(number(99))), number(57), 90),
    (ValueSpec("<urn:p>", datatype=XSD.byte), literal("100", XSD.byte), 127),
    (ValueSpec("<urn:p>", datatype=XSD.dateTime), literal("2020-02-29T10:00:00Z", XSD.dateTime), 10**6),
]


@pytest.mark.parametrize(("spec", "sample", "room"), CASES)
def test_different_numbers_give_different_values_that_fit(spec, sample, room):
    way = numbering("series", spec, sample, 10**6)
    assert min(way.capacity, 10**6) == room

    @seed(1)
    @settings(max_examples=15, deadline=None, database=None)
    @given(st.sets(st.integers(0, room - 1), min_size=2, max_size=9))
    def holds(numbers):
        values = {way.spell(n, sample) for n in numbers}
        assert len(values) == len(numbers)
        assert all(admits(spec, value) for value in values)

    holds()


def test_a_mailbox_is_numbered_before_its_host():
    way = numbering("series", ValueSpec("<urn:p>"), '"ada@example.org"', 100)
    assert way.spell(6, '"grace@example.org"') == '"grace-7@example.org"'


def test_a_code_keeps_its_check_digit_however_many_are_needed():
    way = numbering("series", ValueSpec("<urn:p>", name="issn"), '"0378-5955"', 10**9)
    assert (way.form, way.capacity) == ("listed", 10**7)
