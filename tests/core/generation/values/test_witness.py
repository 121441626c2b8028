import random
import re

import pytest

from owlsmith.core.generation.values import Bound, ValueSpec, admits, witnesses
from owlsmith.core.rdf.terms import datatype, iri, is_iri, language, literal, text
from owlsmith.core.rdf.vocabulary import RDF, RDFS, SCHEMA_ORG, XSD


def want(name="p", kind="either", *patterns, **constraints) -> ValueSpec:
    return ValueSpec(f"<http://example.org/{name}>", kind, patterns=tuple((p, "") for p in patterns), **constraints)


def found(wanted: ValueSpec, seed: int = 0) -> list[str]:
    return list(witnesses(wanted, random.Random(seed)))


def integer(number: int, inclusive: bool = True) -> Bound:
    return Bound(literal(str(number), XSD.integer), inclusive)


@pytest.mark.parametrize(
    ("wanted", "members"),
    [
        (want(datatype=XSD.boolean), {"true", "false"}),
        (want(datatype=XSD.int, low=integer(1), high=integer(5)), set("12345")),
        (want(datatype=XSD.positiveInteger, high=integer(4, False)), set("123")),
        (want("price", datatype=XSD.byte, low=integer(90)), set(map(str, range(90, 128)))),
        (want("p", "literal", "^[A-E]$"), set("ABCDE")),
        (
            want(low=Bound(literal("2024-02-28", XSD.date)), high=Bound(literal("2024-03-01", XSD.date))),
            {"2024-02-28", "2024-02-29", "2024-03-01"},
        ),
        (
            want(low=Bound(literal("1999", XSD.gYear)), high=Bound(literal("2002", XSD.gYear))),
            {"1999", "2000", "2001", "2002"},
        ),
    ],
)
def test_a_small_space_is_exhausted(wanted, members):
    assert sorted(map(text, found(wanted))) == sorted(members)


@pytest.mark.parametrize(
    "wanted",
    [
        want(datatype=XSD.integer, low=integer(3, False), high=integer(4, False)),
        want(datatype=XSD.negativeInteger, low=integer(0)),
        want(datatype=XSD.date, low=integer(0)),
        want(datatype=XSD.string, min_length=5, max_length=4),
        want(datatype=XSD.string, languages=("en",)),
        want("p", "iri", datatype=XSD.anyURI),
        want("p", "iri", "^a b$"),
        want("p", "literal", "^a", "^b"),
        want("p", "literal", "x", datatype=XSD.integer),
    ],
)
def test_an_impossible_want_has_no_witnesses(wanted):
    assert found(wanted) == []


def test_the_stream_is_short_and_depends_only_on_the_seed():
    wanted = want(datatype=XSD.string)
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
    firsts = [int(text(found(want(datatype=XSD.integer, **bounds), seed)[0])) for seed in range(10)]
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
    assert datatype(found(want(name))[0]) == expected


def test_the_name_suggests_an_iri_unless_a_literal_is_needed():
    assert is_iri(found(want("landingPage"))[0])
    assert datatype(found(want("landingPage", "literal"))[0]) == XSD.anyURI
    assert datatype(found(want("landingPage", low=integer(1)))[0]) == XSD.integer


@pytest.mark.parametrize(
    ("wanted", "form"),
    [
        (want("p", "iri", "^https://"), r"https://example\.net/.+"),
        (want("p", "iri", "^ftp://"), r"ftp://example\.org/.+"),
        (want("p", "iri", r"^http://vocab\.example\.net/id/"), r"http://vocab\.example\.net/id/\w+-\d+"),
        (want("p", "iri", r"\.pdf$"), r"https://example\.org/[\w-]+\.pdf"),
        (want("p", "iri", "^mailto:"), r"mailto:[\w-]+@example\.org"),
        (
            want("accrualPeriodicity", "iri", r"^http://publications\.europa\.eu/resource/authority/frequency/"),
            r".*/(DAILY|WEEKLY|MONTHLY|QUARTERLY|ANNUAL)",
        ),
        (
            want("license", "iri", r"^http://opendatacommons\.org/licenses/[^/]+/[0-9]+\.[0-9]+/$"),
            r".*/(odbl|by)/1\.0/",
        ),
        (want("p", "literal", r"[1-9]\d{0,5}|0", datatype=XSD.integer), r"\d{1,6}"),
        (want("p", "literal", r"[1-9]\d{0,3}|0", datatype=XSD.string), r"\d{1,4}"),
        (want("p", "literal", r"^\d\.\d{3}$", datatype=XSD.double), r"\d\.\d{3}"),
        (want("p", "literal", r"^\d{4}-.*\dZ$", datatype=XSD.dateTime), r"202\d-.*Z"),
        (want("p", "literal", r"^1850-", datatype=XSD.date), r"1850-\d\d-\d\d"),
        (want("p", "literal", r"^(?=.*\d)(?=.*[A-Z])(?=.*[a-z]).{8,12}$"), r".{8,12}"),
        (want("p", "literal", r"^(\w{3})-\1$"), r"[a-z]{3}-[a-z]{3}"),
        (want("p", "literal", r"^\p{IsGreek}+$"), r"\w+"),
        (want("p", "literal", "^A", "Z$", "7", min_length=20, max_length=20), r"A\w{18}Z"),
        (want("p", "literal", "^[a-f]+$", min_length=64, max_length=64), r"[a-f]{64}"),
        (want("garageId", "literal", datatype=XSD.string, unique=True), r"GAR-\d{8}"),
        (want(datatype=SCHEMA_ORG[1].Date), r"\d{4}-\d\d-\d\d"),
        (want("width", datatype="<http://example.org/mystery>"), r"[\d.]+"),
    ],
)
def test_the_first_witness_is_presentable(wanted, form):
    for seed in range(5):
        assert re.fullmatch(form, text(found(wanted, seed)[0]))


@pytest.mark.parametrize("kind", [XSD.string, XSD.integer, XSD.dateTime, XSD.anyURI, None])
@pytest.mark.parametrize("name", ["status", "mbox", "name", "age"])
def test_keys_come_from_a_large_space(name, kind):
    wanted = want(name, datatype=kind, unique=True)
    assert len({next(witnesses(wanted, random.Random(seed))) for seed in range(100)}) >= 99


def test_language_ranges_decide_the_tag():
    tags = [
        language(found(want(datatype=RDF.langString, languages=ranges))[0])
        for ranges in ((), ("*",), ("nl",), ("fr", "en-GB"))
    ]
    assert tags == ["en", "en", "nl", "en-gb"]


def test_admits_checks_each_constraint():
    five = literal("5", XSD.integer)
    assert admits(want(datatype=RDFS.Literal, low=Bound(literal("4.5", XSD.double))), five)
    assert not admits(want(low=integer(5, False)), five)
    assert not admits(want(datatype=XSD.int), five)
    assert not admits(want("p", "iri"), five)
    assert not admits(want(min_length=2), five)
    assert not admits(want(datatype=XSD.byte), literal("300", XSD.byte))
    assert not admits(want("p", "literal"), iri("urn:x:y"))
    assert not admits(want(), "_:b")
    assert admits(want(languages=("de",)), literal("x", language="de-AT"))
