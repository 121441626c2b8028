import pytest

from owlsmith.core.rdf.literals import (
    common_form,
    compare,
    is_datatype,
    language_matches,
    owl_value,
    value_of,
    well_formed,
)
from owlsmith.core.rdf.terms import datatype, iri, literal
from owlsmith.core.rdf.vocabulary import GEO, OWL, RDF, RDFS, XSD


def typed(written: str) -> str:
    kind, _, lexical = written.partition(" ")
    return literal(lexical, XSD[kind])


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("integer", ["+01", "-0", "9" * 5000], ["1.0", "", " 1", "1_0", "٣", "1\n"]),
        ("byte", ["-128", "127"], ["128"]),
        ("positiveInteger", ["1"], ["0"]),
        ("decimal", ["1.", ".5", "-3"], ["1e3", ".", "NaN"]),
        ("double", ["1e3", "-INF", "+INF", "NaN"], ["inf", "1e", "nan"]),
        ("boolean", ["true", "0"], ["True", "yes"]),
        (
            "date",
            ["2024-02-29", "0000-02-29", "-0044-03-15", "12024-02-29Z"],
            ["12023-02-29", "1900-02-29", "24-01-01", "2024-1-1"],
        ),
        (
            "dateTime",
            ["2024-01-01T24:00:00", "2024-01-01T10:00:00.5-14:00"],
            ["2024-01-01", "2024-01-01T10:00", "2024-01-01T10:00:00+14:01"],
        ),
        ("dateTimeStamp", ["2024-01-01T10:00:00Z"], ["2024-01-01T10:00:00"]),
        ("gMonthDay", ["--02-29"], ["--02-30"]),
        ("gDay", ["---31"], ["---32"]),
        ("duration", ["P1Y2M3DT4H5M6.7S", "-PT1M"], ["P", "PT", "P1YT", "P1W", "P1.5Y"]),
        ("dayTimeDuration", ["P1DT1M"], ["P1M"]),
        ("yearMonthDuration", ["P1M"], ["P1D"]),
        ("hexBinary", ["", "0aFF"], ["abc"]),
        ("base64Binary", ["", "YQ==", "YW Jj"], ["YQ", "YR=="]),
        ("token", ["a b"], ["a  b", " a"]),
        ("language", ["en-GB"], ["en_GB"]),
        ("NCName", ["é_1"], ["1a", "a:b"]),
        ("QName", ["a:b"], ["a:b:c"]),
    ],
)
def test_lexical_spaces(kind, good, bad):
    assert [lexical for lexical in good + bad if well_formed(literal(lexical, XSD[kind]))] == good


def test_an_unknown_datatype_takes_any_form():
    assert well_formed(literal("?", "<http://example.org/unit>"))


@pytest.mark.parametrize(
    ("a", "b", "order"),
    [
        ("int 2", "decimal 10.5", -1),
        ("double 0.1", "decimal 0.1", 0),
        ("double INF", "integer 1", 1),
        ("double NaN", "double NaN", None),
        ("string 10", "string 9", -1),
        ("string 1", "integer 1", None),
        ("integer x", "integer 1", None),
        ("boolean false", "boolean 1", -1),
        ("dateTime 2024-01-01T12:00:00+02:00", "dateTimeStamp 2024-01-01T10:00:00Z", 0),
        ("dateTime 2024-01-01T00:00:00-00:30", "dateTime 2024-01-01T00:00:00Z", 1),
        ("dateTime 2024-01-01T12:00:00", "dateTime 2024-01-01T10:00:00Z", None),
        ("dateTime 2024-01-02T00:00:00", "dateTime 2024-01-01T10:00:00Z", None),
        ("dateTime 2024-01-02T00:00:01", "dateTime 2024-01-01T10:00:00Z", 1),
        ("dateTime 2024-01-01T00:00:00.0000001", "dateTime 2024-01-01T00:00:00", 1),
        ("dateTime -0001-12-31T24:00:00", "dateTime 0000-01-01T00:00:00", 0),
        ("date 2024-01-01+02:00", "date 2024-01-01Z", -1),
        ("date 2024-01-01", "date 2024-01-01Z", None),
        ("float 0.1", "decimal 0.1", 0),
        ("float 0.1", "double 0.1", 1),
        ("float 1e39", "double INF", 0),
        (f"integer {'9' * 400}", "double 1e308", 1),
        ("date 2024-01-01", "dateTime 2025-01-01T00:00:00", None),
        ("gYear -0100", "gYear 0001", -1),
        ("duration P1M", "dayTimeDuration P27D", 1),
        ("duration P1M", "duration P30D", None),
        ("duration P1Y", "duration P12M", 0),
    ],
)
def test_order(a, b, order):
    assert compare(typed(a), typed(b)) == order
    assert compare(typed(b), typed(a)) == (order and -order)


def test_iris_and_tagged_strings_have_no_order():
    assert compare(iri("urn:x:a"), iri("urn:x:b")) is None
    assert compare(literal("a", language="en"), literal("b", language="en")) is None


def test_spellings_of_one_value_are_equal():
    same = [
        ("integer 1", "byte 01"),
        ("boolean 1", "boolean true"),
        ("hexBinary 0A", "hexBinary 0a"),
        ("duration PT60M", "duration PT1H"),
        ("dateTime 2024-01-01T24:00:00Z", "dateTime 2024-01-02T01:00:00+01:00"),
    ]
    assert all(len({value_of(typed(a)), value_of(typed(b))}) == 1 for a, b in same)
    different = [typed("integer 1"), typed("boolean 1"), typed("string 1"), literal("1", language="en"), iri("urn:x:1")]
    assert len(set(map(value_of, different))) == len(different)


def test_owl_keeps_apart_some_values_that_are_equal():
    assert len({owl_value(typed(one)) for one in ("int 05", "integer 5", "decimal 5.0")}) == 1
    assert owl_value(typed("double NaN")) == owl_value(typed("double NaN"))
    apart = ["integer 0", "double 0", "double -0", "float 0", "time 10:00:00Z", "time 11:00:00+01:00", "time 10:00:00"]
    assert len({owl_value(typed(one)) for one in apart}) == len(apart)


def test_datatypes_are_told_from_classes():
    assert all(map(is_datatype, (XSD.int, RDFS.Literal, RDF.langString, OWL.real, GEO.wktLiteral)))
    assert not any(map(is_datatype, (RDFS.Resource, RDF.List, GEO.Geometry)))


def test_language_ranges_match_whole_subtags():
    assert language_matches("en-GB", "EN") and language_matches("de", "*")
    assert not any((language_matches("eng", "en"), language_matches("en", "en-GB"), language_matches(None, "*")))


def test_a_common_form_is_well_formed_and_of_its_datatype():
    names = "integer int long nonNegativeInteger unsignedInt positiveInteger decimal double date time dateTime"
    kinds = [XSD[name] for name in (*names.split(), "dateTimeStamp", "string", "anyURI", "boolean")]
    days = [
        f"{year}-{month:02}-{day:02}" for year in (2023, 2024) for month in range(14) for day in (0, 28, 29, 30, 31)
    ]
    clocks = [f"{clock}{zone}" for clock in ("23:59:59.5", "24:00:01", "10:60:00") for zone in ("", "Z", "+14:01")]
    forms = ["0", "-1", "999999999", "9999999999", "1.", ".", "1e", "-INF", "", "a\0", "\\u", '"', *days, *clocks]
    forms += (f"2024-02-28T{clock}" for clock in clocks)
    terms = [literal("a", language="en"), "<urn:a>", *(literal(form, kind) for kind in kinds for form in forms)]
    common = [(kind, term) for kind in kinds for term in terms if common_form(kind).fullmatch(term)]
    assert len(common) > 200 and all(datatype(term) == kind and well_formed(term) for kind, term in common)
