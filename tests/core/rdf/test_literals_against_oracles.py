"""Lexical spaces are held to libxml2, and ordering to Oxigraph."""

from functools import cache

import pyoxigraph
from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st
from lxml import etree

from owlsmith.core.rdf.literals import INTEGER_LIMITS, compare, well_formed
from owlsmith.core.rdf.terms import literal, local_name
from owlsmith.core.rdf.vocabulary import XSD

one_of = st.sampled_from


def joined(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map("".join)


def forms(sound):
    """Lexical forms by datatype. Unless they must be sound, each part is sometimes a near miss."""

    def part(good, bad=""):
        return one_of([word.replace("~", "") for word in good.split() * 3 + ([] if sound else bad.split())])

    # libxml2 follows XSD 1.0, which has no year 0000 and no +INF.
    year = part("1900 2000 2023 2024 12023 12024 -0043", "24 02024 +2024")
    month, day = part("01 02 03 12", "1 00 13"), part("01 02 28", "29 29 30 31 32 00 1")
    clock = part(
        "00:00:00 09:59:59 10:00:00.5 14:00:00 23:59:59.999", "24:00:00 24:00:01 10:00 1:00:00 10:60:00 10:00:00."
    )
    zone = part("~ ~ Z +02:00 -05:30 +14:00 -14:00", "z +14:01 +2 +0200")
    whole = joined(part("~ ~ -"), part("1 5 007 127 128 255 256 16777217 2147483648", "1.0 1e3 x ~"))
    decimal = joined(part("~ - +"), part("0 0.1 .5 5. 5.0 16777217 0.30000001", ". 1,5 1.2.3"))
    double = joined(decimal, part("~ ~ e0 E-2 e+3", "e1.5")) | part("INF -INF NaN", "inf nan Infinity")
    months, days = joined(part("~ 1Y 0Y", "Y 1.5Y"), part("~ 1M 6M 12M 18M", "1W")), part("~ 28D 30D 365D 366D", "D")
    duration = joined(part("P P -P", "+P p"), months, days, part("~ T1H T24H T0.5S", "T 1H T1S1M"))
    return {
        "dateTime": joined(year, "-", month, "-", day, part("T", "t _"), clock, zone),
        "date": joined(year, "-", month, "-", day, zone),
        "time": joined(clock, zone),
        "gYear": joined(year, zone),
        "gYearMonth": joined(year, "-", month, zone),
        "gMonth": joined("--", month, zone),
        "gMonthDay": joined("--", month, "-", day, zone),
        "gDay": joined("---", day, zone),
        "duration": duration.filter(lambda lexical: not sound or lexical[-1] != "P"),
        "decimal": decimal,
        "float": double,
        "double": double,
        "boolean": part("true false 1 0", "True 01"),
        **({"integer": whole} if sound else dict.fromkeys(map(local_name, INTEGER_LIMITS), whole)),
    }


LOOSE = forms(sound=False) | {
    "hexBinary": st.text("0aFg", max_size=4),
    "base64Binary": st.text("AQgR=", max_size=8),
    **dict.fromkeys(("language", "Name", "NCName", "NMTOKEN"), st.text("aé1:-_.!", max_size=3)),
}
SOUND = forms(sound=True)
NUMBERS = ["integer", "decimal", "float", "double"]


@cache
def schema(kind):
    element = f'<element name="v" type="{kind}"/>'
    return etree.XMLSchema(etree.XML(f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{element}</schema>'))


@seed(1)
@settings(max_examples=800, deadline=None, database=None)
@given(one_of(sorted(LOOSE)).flatmap(lambda kind: st.tuples(st.just(kind), LOOSE[kind])))
def test_a_form_is_well_formed_when_libxml2_says_so(case):
    kind, lexical = case
    document = etree.Element("v")
    document.text = lexical
    assert well_formed(literal(lexical, XSD[kind])) == schema(kind).validate(document)


def literals(kinds):
    return one_of(kinds).flatmap(lambda kind: SOUND[kind].map(lambda lexical: literal(lexical, XSD[kind])))


ORDERED = [NUMBERS, NUMBERS, NUMBERS, *([kind] for kind in SOUND if kind not in (*NUMBERS, "boolean"))]


@seed(1)
@settings(max_examples=800, deadline=None, database=None)
@given(one_of(ORDERED).flatmap(lambda kinds: st.tuples(literals(kinds), literals(kinds))))
def test_two_values_have_the_order_that_oxigraph_gives_them(pair):
    a, b = pair
    assume(a != b)  # Oxigraph takes any term, even NaN, to be at most itself
    holds = [bool(pyoxigraph.Store().query(f"ASK {{ FILTER ({a} {sign} {b}) }}")) for sign in ("<", "<=", ">")]
    assert compare(a, b) == (-1 if holds[0] else 0 if holds[1] else 1 if holds[2] else None)
