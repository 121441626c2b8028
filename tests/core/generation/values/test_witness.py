import random
import re

import pytest

from owlsmith.core.generation.values import ValueSpec, admits, witnesses
from owlsmith.core.rdf.terms import datatype, iri, is_iri, language, literal, text
from owlsmith.core.rdf.vocabulary import RDF, RDFS, SCHEMA_ORG, XSD
from owlsmith.core.shapes.model import Limit


def spec(name="p", kind="either", *patterns, **constraints) -> ValueSpec:
    return ValueSpec(f"<http://example.org/{name}>", kind, patterns=tuple((p, "") for p in patterns), **constraints)


def found(wanted: ValueSpec, seed: int = 0) -> list[str]:
    return list(witnesses(wanted, random.Random(seed)))


def integer(number: int, inclusive: bool = True) -> Limit:
    return Limit(literal(str(number), XSD.integer), inclusive)


@pytest.mark.parametrize(
    ("wanted", "members"),
    [
        (spec(datatype=XSD.boolean), {"true", "false"}),
        (spec(datatype=XSD.int, low=integer(1), high=integer(5)), set("12345")),
        (spec(datatype=XSD.positiveInteger, high=integer(4, False)), set("123")),
        (spec("price", datatype=XSD.byte, low=integer(90)), set(map(str, range(90, 128)))),
        (spec("p", "literal", "^[A-E]$"), set("ABCDE")),
        (
            spec(low=Limit(literal("2024-02-28", XSD.date)), high=Limit(literal("2024-03-01", XSD.date))),
            {"2024-02-28", "2024-02-29", "2024-03-01"},
        ),
        (
            spec(low=Limit(literal("1999", XSD.gYear)), high=Limit(literal("2002", XSD.gYear))),
            {"1999", "2000", "2001", "2002"},
        ),
    ],
)
def test_a_small_space_is_exhausted(wanted, members):
    assert sorted(map(text, found(wanted))) == sorted(members)


@pytest.mark.parametrize(
    "wanted",
    [
        spec(datatype=XSD.integer, low=integer(3, False), high=integer(4, False)),
        spec(datatype=XSD.negativeInteger, low=integer(0)),
        spec(datatype=XSD.date, low=integer(0)),
        spec(datatype=XSD.string, min_length=5, max_length=4),
        spec(datatype=XSD.string, languages=("en",)),
        spec("p", "iri", datatype=XSD.anyURI),
        spec("p", "iri", "^a b$"),
        spec("p", "literal", "^a", "^b"),
        spec("p", "literal", "x", datatype=XSD.integer),
    ],
)
def test_an_impossible_want_has_no_witnesses(wanted):
    assert found(wanted) == []


def test_the_stream_is_short_and_depends_only_on_the_seed():
    wanted = spec(datatype=XSD.string)
    assert 20 < len(found(wanted)) <= 48
    assert found(wanted, 1) == found(wanted, 1) != found(wanted, 2)


@pytest.mark.parametrize(
    ("bounds", "low", "high"),
    [
        ({"low": integer(0)}, 0, 100),
        ({"low": integer(5000)}, 5000, 10_000),
        ({"high": integer(-3)}, -200, -3),
        ({"low": integer(0), "high": integer(2**31)}, 0, 100),
    ],
)
def test_open_bounds_give_everyday_magnitudes(bounds, low, high):
    firsts = [int(text(found(spec(datatype=XSD.integer, **bounds), seed)[0])) for seed in range(10)]
    assert low <= min(firsts) < max(firsts) <= high


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("issued", XSD.date),
        ("observedAt", XSD.dateTime),
        ("numberOfPages", XSD.integer),
        ("price", XSD.decimal),
        ("isActive", XSD.boolean),
        ("title", XSD.string),
    ],
)
def test_the_name_suggests_a_datatype(name, expected):
    assert datatype(found(spec(name))[0]) == expected


def test_the_name_suggests_an_iri_unless_a_literal_is_needed():
    assert is_iri(found(spec("landingPage"))[0])
    assert datatype(found(spec("landingPage", "literal"))[0]) == XSD.anyURI
    assert datatype(found(spec("landingPage", low=integer(1)))[0]) == XSD.integer


@pytest.mark.parametrize(
    ("wanted", "form"),
    [
        (spec("p", "iri", "^https://"), r"https://example\.(net|org)/.+"),
        (spec("p", "iri", "^ftp://"), r"ftp://example\.org/.+"),
        (spec("p", "iri", r"^http://vocab\.example\.net/id/"), r"http://vocab\.example\.net/id/\w+-\d+"),
        (spec("p", "iri", r"\.pdf$"), r"https://example\.org/[\w-]+\.pdf"),
        (spec("p", "iri", "^mailto:"), r"mailto:[\w-]+@example\.org"),
        (
            spec("accrualPeriodicity", "iri", r"^http://publications\.europa\.eu/resource/authority/frequency/"),
            r".*/(DAILY|WEEKLY|MONTHLY|QUARTERLY|ANNUAL|HOURLY|CONT|IRREG)",
        ),
        (
            spec("license", "iri", r"^http://opendatacommons\.org/licenses/[^/]+/[0-9]+\.[0-9]+/$"),
            r".*/(odbl|by)/1\.0/",
        ),
        (spec("p", "literal", r"[1-9]\d{0,5}|0", datatype=XSD.integer), r"\d{1,6}"),
        (spec("p", "literal", r"[1-9]\d{0,3}|0", datatype=XSD.string), r"\d{1,4}"),
        (spec("p", "literal", r"^\d\.\d{3}$", datatype=XSD.double), r"\d\.\d{3}"),
        (spec("p", "literal", r"^\d{4}-.*\dZ$", datatype=XSD.dateTime), r"202\d-.*Z"),
        (spec("p", "literal", r"^1850-", datatype=XSD.date), r"1850-\d\d-\d\d"),
        (spec("p", "literal", r"^(?=.*\d)(?=.*[A-Z])(?=.*[a-z]).{8,12}$"), r".{8,12}"),
        (spec("p", "literal", r"^(\w{3})-\1$"), r"[a-z]{3}-[a-z]{3}"),
        (spec("p", "literal", r"^\p{IsGreek}+$"), r"\w+"),
        (spec("p", "literal", "^A", "Z$", "7", min_length=20, max_length=20), r"A\w{18}Z"),
        (spec("p", "literal", "^[a-f]+$", min_length=64, max_length=64), r"[a-f]{64}"),
        (spec("garageId", "literal", datatype=XSD.string, unique=True), r"GAR-\d{8}"),
        (spec(datatype=SCHEMA_ORG[1].Date), r"\d{4}-\d\d-\d\d"),
        (spec("width", datatype="<http://example.org/mystery>"), r"[\d.]+"),
    ],
)
def test_the_first_witness_is_presentable(wanted, form):
    for seed in range(5):
        assert re.fullmatch(form, text(found(wanted, seed)[0]))


@pytest.mark.parametrize("kind", [XSD.string, XSD.integer, XSD.dateTime, XSD.anyURI, None])
@pytest.mark.parametrize("name", ["status", "mbox", "name", "age"])
def test_keys_come_from_a_large_space(name, kind):
    wanted = spec(name, datatype=kind, unique=True)
    assert len({next(witnesses(wanted, random.Random(seed))) for seed in range(100)}) >= 99


def test_language_ranges_decide_the_tag():
    tags = [
        language(found(spec(datatype=RDF.langString, languages=ranges))[0])
        for ranges in ((), ("*",), ("nl",), ("fr", "en-GB"))
    ]
    assert tags == ["en", "en", "nl", "en-gb"]


def test_admits_checks_each_constraint():
    five = literal("5", XSD.integer)
    assert admits(spec(datatype=RDFS.Literal, low=Limit(literal("4.5", XSD.double))), five)
    assert not admits(spec(low=integer(5, False)), five)
    assert not admits(spec(datatype=XSD.int), five)
    assert not admits(spec("p", "iri"), five)
    assert not admits(spec(min_length=2), five)
    assert not admits(spec(datatype=XSD.byte), literal("300", XSD.byte))
    assert not admits(spec("p", "literal"), iri("urn:x:y"))
    assert not admits(spec(), "_:b")
    assert admits(spec(languages=("de",)), literal("x", language="de-AT"))
