from xml.sax.saxutils import quoteattr

import pyoxigraph
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from lxml import etree

from owlsmith.core.rdf.patterns import PatternError, compile_pattern, from_facet
from owlsmith.core.rdf.terms import literal


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("pattern", "flags", "matching", "others"),
    [
        (r"^\p{L}+$", "", ["Zoë", "東京"], ["a1"]),
        (r"^\P{Lu}$", "", ["a", "1"], ["É"]),
        (r"^[\p{Nd}\p{Pd}x]+$", "", ["1-x", "٣"], ["y"]),
        (r"^[^\P{Ll}]$", "", ["a"], ["A"]),
        (r"^\p{IsGreek}\P{IsBasicLatin}$", "", ["λé"], ["λe", "aé"]),
        (r"^\i\c*$", "", ["a-1.b", "_x:y"], ["1a", "a b", "a,"]),
        (r"^\I\C$", "", ["1 "], ["a ", "11"]),
        ("^[a-z-[aeiou]]{2}$", "", ["xy"], ["xa"]),
        ("^[a-z-[a-m-[c]]]$", "", ["c", "n"], ["b"]),
        ("^[^a-z-[0-9]]$", "", ["A"], ["a", "1"]),
        (r"^[\i-[:]]$", "", ["a"], [":"]),
        ("^[[a&&b]+$", "", ["[&"], ["c"]),
        ("^abc$", "i", ["ABC"], ["abd"]),
        ("^b$", "m", ["a\nb"], ["ab"]),
        ("a.b", "s", ["a\nb"], ["ab"]),
        ("^a b #[ ]c$", "x", ["ab# c"], ["ab", "a b # c"]),
        ("a.b(", "qi", ["A.B("], ["axb("]),
        (r"^\w+$", "", ["é+1"], ["a_b", "a-b"]),
        (r"^\s$", "", ["\t"], ["\xa0", "\f"]),
        (r"^[\D\S]$", "", ["1", " "], []),
        (r"^[^\S ]$", "", ["\t"], [" ", "a"]),
        (r"^[\w-.]+$", "", ["a-b.c"], ["a,b"]),
        (r"^[\\n\$]$", "", ["n", "\\", "$"], ["\n"]),
        ("^a$", "", ["a"], ["a\n"]),
        ("^a.b$", "", ["a b"], ["a\rb"]),
        ("^$", "m", ["a\n\nb"], ["a\n"]),
        (r"^\p{Lu}[\p{Lu}b][^\p{Lu}b]$", "i", ["ABa", "ACc"], ["aBa", "Aca", "ABB"]),
        (r"^(-)?[0-9]+\1$", "", ["12", "-12-"], ["-12"]),
        (r"^(a|b)\1$", "", ["aa"], ["ab"]),
        (r"^(?=.*\d)\w+\b", "", ["a1"], ["ab"]),
        ("(?si)^a.b$", "", ["A\nb"], ["ab"]),
        ("^[]a-]$", "", ["]", "-"], ["b"]),
    ],
)
def test_xpath_constructs(pattern, flags, matching, others):
    assert [value for value in matching + others if compile_pattern(pattern, flags).search(value)] == matching


@pytest.mark.parametrize("pattern", [r"\p{Nope}", r"\p{IsNope}", r"\p{}", "[a-z", "(", "a\\"])
def test_a_broken_pattern_is_an_error(pattern):
    with pytest.raises(PatternError):
        compile_pattern(pattern)


def expressions(atoms):
    def larger(inner):
        pair = st.tuples(inner, inner)
        repeated = st.tuples(inner, st.sampled_from(["?", "*", "+"])).map("({0[0]}){0[1]}".format)
        return pair.map("".join) | pair.map("({0[0]}|{0[1]})".format) | repeated

    counted = st.tuples(st.sampled_from(atoms), st.sampled_from(["", "", "{2}", "{1,2}"])).map("".join)
    return st.recursive(counted, larger, max_leaves=4)


SHARED = ["a", "B", "1", "a b", ".", r"\.", r"\n", r"\d", r"\D", r"\p{L}", "[a-c]", "[^a1]"]
ONLY_XSD = ["^", "$", r"\w", r"\W", r"\s", r"\S", r"\i", r"\c", r"\p{Lu}", "[a-z-[b]]", r"[\w\s]", r"[^\s\d]", "[$^]"]
PIECES = st.tuples(st.sampled_from(SHARED + ONLY_XSD), st.sampled_from(["", "", "?", "*", "+"])).map("".join)
SEQUENCES = st.lists(PIECES, min_size=1, max_size=3).map("".join)


# libxml2 gets choices, counts and \P wrong in some combinations, so they are left to the test after this one.
@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(SEQUENCES, st.lists(st.text("abB1 .é_+^$\n\r\xa0", max_size=3), min_size=8, max_size=8))
def test_a_facet_matches_what_libxml2_matches(pattern, values):
    facet = f'<restriction base="string"><pattern value={quoteattr(pattern)}/></restriction>'
    element = f'<element name="v"><simpleType>{facet}</simpleType></element>'
    oracle = etree.XMLSchema(etree.XML(f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{element}</schema>'))
    for value in values:
        document = etree.Element("v")
        document.text = value
        assert bool(compile_pattern(from_facet(pattern)).search(value)) == oracle.validate(document), value


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(
    st.tuples(st.sampled_from(["", "^"]), expressions([*SHARED, r"\P{Nd}"]), st.sampled_from(["", "$"])).map("".join),
    st.sets(st.sampled_from("smix")).map(sorted).map("".join) | st.sampled_from(["q", "qi"]),
    # Oxigraph's ^ also matches after a line break that ends the text, where XPath's does not.
    st.lists(st.text("aAbB1 .é\n", max_size=4).map(lambda value: value.rstrip("\n")), min_size=8, max_size=8),
)
def test_a_pattern_with_flags_matches_what_oxigraph_matches(pattern, flags, values):
    for value in values:
        query = f"ASK {{ FILTER REGEX({literal(value)}, {literal(pattern)}, {literal(flags)}) }}"
        assert bool(compile_pattern(pattern, flags).search(value)) == bool(pyoxigraph.Store().query(query)), value
