"""pySHACL accepts the witnesses of specs that are built around a known solution."""

import random
import re
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice

import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.generation.values import NodeValueWriter, Subject, ValueSpec, admits, witnesses
from owlsmith.core.rdf.literals import INTEGER_LIMITS
from owlsmith.core.rdf.patterns import to_python
from owlsmith.core.rdf.terms import is_literal, literal
from owlsmith.core.rdf.vocabulary import GEO, OWL, RDF, RDFS, SCHEMA_ORG, SH, XSD
from owlsmith.core.shapes.model import Limit

P = "<http://example.org/p>"
AUTHOR = NodeValueWriter(3)
QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=60)
DATATYPES = [
    *INTEGER_LIMITS,
    *(XSD[name] for name in ("decimal", "float", "double", "boolean", "date", "time", "dateTime", "dateTimeStamp")),
    *(XSD[name] for name in ("gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay", "hexBinary", "base64Binary")),
    *(XSD[name] for name in ("duration", "dayTimeDuration", "yearMonthDuration", "anyURI", "language", "QName")),
    *(XSD[name] for name in ("string", "normalizedString", "token", "Name", "NCName", "NMTOKEN", "ID", "IDREF")),
    *(RDF[name] for name in ("langString", "HTML", "XMLLiteral", "JSON", "PlainLiteral")),
    *(GEO[name] for name in ("wktLiteral", "gmlLiteral", "geoJSONLiteral", "kmlLiteral")),
    *(SCHEMA_ORG[1][name] for name in ("Date", "DateTime", "Text", "URL", "Number")),
    *(OWL.real, OWL.rational, RDFS.Literal, "<http://example.org/mystery>"),
]
NAMES = st.sampled_from(["", "name", "birth date", "price", "email", "homepage", "latitude", "description", "age"])


@pytest.fixture(autouse=True)
def exact_literals(monkeypatch):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)


def shape(spec: ValueSpec) -> str:
    parts = [f"{SH.path} {P}", f"{SH.minLength} {spec.min_length}"]
    parts += [f"{SH.datatype} {spec.datatype}"] * bool(spec.datatype)
    parts += [f"{SH.nodeKind} {SH.IRI}"] * (spec.kind == "iri")
    parts += [f"{SH.maxLength} {spec.max_length}"] * (spec.max_length is not None)
    parts += [f"{SH.pattern} {literal(to_python(*pattern))}" for pattern in spec.patterns]
    parts += [f"{SH.languageIn} ({' '.join(map(literal, spec.languages))})"] * bool(spec.languages)
    for side, bound in (("min", spec.low), ("max", spec.high)):
        if bound:
            parts.append(f"{SH[side + ('Inclusive' if bound.inclusive else 'Exclusive')]} {bound.value}")
    return f"[] {SH.targetSubjectsOf} {P} ; {SH.property} [ {' ; '.join(parts)} ] ."


def check(spec: ValueSpec, seed: int = 0, count: int = 48) -> None:
    terms = list(islice(witnesses(spec, random.Random(seed)), count))
    assert terms, spec
    assert len(set(terms)) == len(terms)
    terms += filter(None, AUTHOR.describe(Subject(f"<urn:x:{seed}>", ("person",)), [spec], seed % 7))
    assert all(admits(spec, term) for term in terms)
    rdflib.NORMALIZE_LITERALS = False  # pySHACL switches it back on
    data = rdflib.Graph().parse(data="".join(f"<urn:x:s> {P} {term} .\n" for term in terms), format="nt")
    assert not [value for value in data.objects() if isinstance(value, rdflib.Literal) and value.ill_typed]
    conforms, _, report = pyshacl.validate(data, shacl_graph=rdflib.Graph().parse(data=shape(spec), format="turtle"))
    assert conforms, report


def around(draw, solution, gaps, write) -> dict:
    """Bounds on either side of a solution, or none."""
    bounds = {}
    for side, sign in (("low", -1), ("high", 1)):
        if draw(st.booleans()):
            gap = draw(gaps)
            bounds[side] = Limit(write(solution + sign * gap), inclusive=not gap or draw(st.booleans()))
    return bounds


@pytest.mark.parametrize("datatype", DATATYPES)
def test_every_datatype_has_witnesses(datatype):
    for seed, name in enumerate(("", "description", "start date")):
        check(ValueSpec(P, "literal", datatype, name=name, unique=seed == 1), seed)


@QUICK
@given(st.data(), st.sampled_from(list(INTEGER_LIMITS)), NAMES, st.integers(0, 99))
def test_bounded_integers(data, datatype, name, seed):
    solution = data.draw(st.integers(*INTEGER_LIMITS[datatype]))
    kind = data.draw(st.sampled_from([XSD.integer, XSD.decimal]))
    bounds = around(data.draw, solution, st.integers(0, 10**6), lambda number: literal(str(number), kind))
    check(ValueSpec(P, "literal", datatype, name=name, **bounds), seed)


@QUICK
@given(st.data(), st.sampled_from([XSD.decimal, XSD.double, XSD.float, None]), NAMES, st.integers(0, 99))
def test_bounded_fractions(data, datatype, name, seed):
    solution = data.draw(st.decimals(-(10**6), 10**6, places=4))
    gaps = st.decimals(Decimal("0.00001"), 1000, places=5)
    kind = data.draw(st.sampled_from([XSD.decimal, XSD.double]))
    bounds = around(data.draw, solution, gaps, lambda number: literal(f"{number:f}", kind))
    check(ValueSpec(P, "either", datatype, name=name, **bounds), seed)


@QUICK
@given(st.data(), st.sampled_from(["date", "dateTime", "zoned", "time", "duration"]), NAMES, st.integers(0, 99))
def test_bounded_moments(data, form, name, seed):
    solution = data.draw(st.datetimes(datetime(1200, 1, 1), datetime(2900, 1, 1))).replace(hour=12, microsecond=0)
    unit, most, datatype, write = {
        "date": (timedelta(days=1), 9000, XSD.date, lambda moment: moment.date().isoformat()),
        "dateTime": (timedelta(seconds=1), 10**9, XSD.dateTime, datetime.isoformat),
        "zoned": (timedelta(seconds=1), 10**9, XSD.dateTime, lambda moment: moment.isoformat() + "+02:00"),
        "time": (timedelta(seconds=1), 40_000, XSD.time, lambda moment: moment.time().isoformat()),
        "duration": (timedelta(minutes=1), 700, XSD.duration, lambda moment: f"PT{moment.hour}H{moment.minute}M"),
    }[form]
    gaps = st.integers(0, most).map(lambda count: count * unit)
    bounds = around(data.draw, solution, gaps, lambda moment: literal(write(moment), datatype))
    check(ValueSpec(P, "literal", datatype, name=name, **bounds), seed)


@QUICK
@given(st.data(), st.text("abcXYZ", min_size=1, max_size=5), NAMES, st.integers(0, 99))
def test_bounded_strings(data, solution, name, seed):
    low = Limit(literal(solution[: data.draw(st.integers(0, len(solution)))]))
    high = Limit(literal(solution + data.draw(st.text("az", max_size=2))))
    check(ValueSpec(P, "literal", XSD.string, low=low, high=high, name=name), seed)


@QUICK
@given(
    st.sampled_from([XSD.string, RDF.langString, XSD.token, XSD.NCName, XSD.anyURI, XSD.integer, XSD.decimal, None]),
    st.integers(4, 90),
    st.integers(0, 30),
    NAMES,
    st.integers(0, 99),
)
def test_lengths(datatype, shortest, slack, name, seed):
    languages = ("nl", "fr") if datatype == RDF.langString else ()
    kind = "literal" if datatype else "iri"
    check(ValueSpec(P, kind, datatype, languages, min_length=shortest, max_length=shortest + slack, name=name), seed)


PIECES = {r"[A-Z]{2}": "AB", r"\d+": "123", r"(foo|ba+r)": "bar", r"-?": "", r"\p{Lu}": "Q", r"[a-z-[aeiou]]*": "xyz"}


@QUICK
@given(st.lists(st.sampled_from(list(PIECES)), min_size=1, max_size=4), st.data(), NAMES, st.integers(0, 99))
def test_patterns_with_lengths(pieces, data, name, seed):
    solution = "".join(PIECES[piece] for piece in pieces)
    patterns = [data.draw(st.sampled_from(["", "^"])) + "".join(pieces) + data.draw(st.sampled_from(["", "$"]))]
    if data.draw(st.booleans()):
        patterns.append("^" + pieces[0])
    assert all(re.search(to_python(pattern), solution) for pattern in patterns)
    lengths = {"min_length": len(solution), "max_length": len(solution) + data.draw(st.integers(0, 3))}
    chosen = lengths if data.draw(st.booleans()) else {}
    check(ValueSpec(P, "literal", XSD.string, patterns=tuple((p, "") for p in patterns), name=name, **chosen), seed)


@pytest.mark.parametrize(
    ("datatype", "bound"),
    [
        (XSD.gYear, "1900"),
        (XSD.gYearMonth, "1900-05"),
        (XSD.dateTimeStamp, "2020-01-01T00:00:00Z"),
        (XSD.duration, "P2M"),
    ],
)
def test_what_pyshacl_cannot_order_starts_with_a_value_that_it_accepts(datatype, bound):
    spec = ValueSpec(P, "literal", datatype, low=Limit(literal(bound, datatype)))
    check(spec, count=1)
    assert sum(map(is_literal, witnesses(spec, random.Random(0)))) > 1
