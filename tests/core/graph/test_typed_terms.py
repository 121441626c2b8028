import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.graph.typed_terms import notation_of

SCHEMA = """:born rdfs:range xsd:date . :code rdfs:range xsd:string . :boss a owl:ObjectProperty .
:a :motto "Salut"@fr ."""


@pytest.mark.parametrize(
    ("predicate", "written", "meant"),
    [
        (":p", " :b ", ":b"),
        (":p", "http://e/b", ":b"),
        (":p", "<http://e/Red Wine>", "<http://e/Red%20Wine>"),
        (":p", "mailto:a@e", "<mailto:a@e>"),
        (":p", "_:x", "_:x"),
        (":p", "Note: call at 12:30", '"Note: call at 12:30"'),
        (":p", "12:30", '"12:30"'),
        (":p", '"To be" or "not"', r'"\"To be\" or \"not\""'),
        (":p", "<b>bold</b>", '"<b>bold</b>"'),
        (":p", r"C:\new folder", r'"C:\\new folder"'),
        (":p", '":b"', '":b"'),
        (":p", r'"caf\u00e9\n"@FR', r'"café\n"@fr'),
        (":p", '"01"^^xsd:int', '"01"^^xsd:int'),
        (":p", "42", '"42"^^xsd:integer'),
        (":p", -1.5, '"-1.5"^^xsd:decimal'),
        (":p", 1e30, '"1e+30"^^xsd:double'),
        (":p", True, '"true"^^xsd:boolean'),
        (":p", "02134", '"02134"'),
        (":p", "", '""'),
        (":born", "2024-05-01", '"2024-05-01"^^xsd:date'),
        (":code", 42, '"42"'),
        (":code", "http://e/b", '"http://e/b"'),
        ("rdfs:label", "1984", '"1984"'),
        (":motto", "Salut", '"Salut"@fr'),
    ],
)
def test_an_object_is_read_as_it_was_meant(stored, predicate, written, meant):
    store = stored(SCHEMA)
    assert store.prefixes.shorten(notation_of(store).triple(":a", predicate, written)[2]) == meant


@pytest.mark.parametrize(
    ("triple", "reason"),
    [
        (("Ada", ":p", "x"), "subject 'Ada' is not an IRI"),
        (("<ada>", ":p", "x"), "not an IRI"),
        ((":a", "_:p", "x"), "predicate"),
        ((":a", ":p", "wd:Q42"), "unknown prefix.*double quotes"),
        ((":a", ":boss", "Ada"), "not an IRI"),
        ((":a", "a", "Person"), "not an IRI"),
        ((":a", ":born", "May"), "takes xsd:date"),
        ((":a", ":p", '"x"@'), "not a literal"),
        ((":a", ":p", r'"\d"'), "not an escape"),
        ((":a", ":p", "\ud800"), "Unicode"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(stored, triple, reason):
    with pytest.raises(InputError, match=reason):
        notation_of(stored(SCHEMA)).triple(*triple)
