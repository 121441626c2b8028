import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.instances.fields import Field
from owlsmith.core.alignment.instances.individuals import Individuals
from owlsmith.core.alignment.instances.matching import match_individuals
from owlsmith.core.alignment.instances.probabilities import chances
from owlsmith.core.rdf.document import Loaded
from owlsmith.core.rdf.parse import parse

SPACES = {"a": "urn:a:", "b": "urn:b:", "": "urn:both:", "owl": "http://www.w3.org/2002/07/owl#"}
SPACES |= {"rdfs": "http://www.w3.org/2000/01/rdf-schema#", "xsd": "http://www.w3.org/2001/XMLSchema#"}
PREFIXES = "".join(f"@prefix {name}: <{space}> .\n" for name, space in SPACES.items())
ADA = ':name "Ada Stone"'
BORN = ':birthDate "1961-03-14"'


def matched(source, target, *matches):
    sides = [
        Individuals(Loaded((parse(PREFIXES + text, "d", scope=s),)))
        for s, text in zip("st", (source, target), strict=True)
    ]
    return match_individuals(sides, [(f"<urn:a:{a}>", "equivalent", f"<urn:b:{b}>") for a, b in matches])


def verdict(found):
    chance = max((match.confidence for match in found), default=0)
    return "same" if chance >= 0.9 else "probable" if chance > 0.5 else "not matched"


@pytest.mark.parametrize(
    ("own", "theirs", "expected"),
    [
        (ADA, ADA, "probable"),
        (f'{ADA} ; :gender "female"', f'{ADA} ; :gender "female"', "probable"),
        (f"{ADA} ; {BORN}", ':name "STONE, Ada" ; b:dateOfBirth "1961-03-14T00:00:00Z"^^xsd:dateTime', "same"),
        (f"{ADA} ; {BORN}", f':givenName "Ada" ; :surname "Stone" ; {BORN}', "same"),
        (f"{ADA} ; {BORN}", f'{ADA} ; b:born "1987-11-23"', "not matched"),
        (f"{ADA} ; {BORN}", f'{ADA} ; :birthDate "1961-03-15"', "not matched"),
        (f"{ADA} ; {BORN}", f"{ADA} ; b:birthYear 1961", "probable"),
        (f"{ADA} ; {BORN}", f'{ADA} ; b:birthYear "1961-01-01"', "probable"),
        (f"{ADA} ; {BORN}", f'{ADA} ; :birthDate "14/03/1961"', "probable"),
        (f"{ADA} ; {BORN}", f':name "Eve Stone" ; {BORN}', "not matched"),
        (f'{ADA} ; :at "Reed and Sons" ; {BORN}', f'{ADA} ; :at "Reed and Sons" ; b:dob "1990-01-02"', "not matched"),
        (f"{ADA} ; :email <mailto:Ada@x.example>", ':name "A. Stone" ; :email "ada@x.example"', "same"),
        (
            f'{ADA} ; :home [ :street "4 Mill Lane" ; :postcode "AB1 2CD" ] ; {BORN}',
            f'{ADA} ; :street "4 Mill Lane" ; {BORN}',
            "same",
        ),
        (f"{ADA} ; :id 1", ':name "John Reed" ; :id 1', "not matched"),
        (f'{ADA} ; :id "100001"', ':name "John Reed" ; :id "100001"', "not matched"),
        (':title "Dr" ; :name "Eve"', ':title "Dr" ; :name "Ann"', "not matched"),
        (':isbn "978-0-00-000001-9"', ':isbn "9780000000019"', "same"),
        (':isbn "n/a"', ':isbn "N/A"', "not matched"),
        (
            ':title "Salt Roads" ; :by "Ada Stone" ; :isbn "9780000000019"',
            ':title "Salt Roads" ; :by "Ada Stone" ; :isbn "9780000000026"',
            "not matched",
        ),
        (f"{ADA} ; :card 7 . :card a owl:InverseFunctionalProperty", ':name "Mrs Reed" ; :card 7', "same"),
        (f"{BORN} ; :card 7 . :card a owl:InverseFunctionalProperty", ':birthDate "1990-01-02" ; :card 7', "probable"),
        ("a :Seat ; :row 3 ; :place 7 . :Seat owl:hasKey (:row :place)", "a :Seat ; :row 3 ; :place 7", "same"),
        ("a :Seat ; :row 3 ; :place 7 . :Seat owl:hasKey (:row :place)", "a :Seat ; :row 3 ; :place 8", "not matched"),
        ("a :Seat ; :row 3 ; :place 7 . :Seat owl:hasKey (:row :place)", "a :Crate ; :row 3 ; :place 7", "not matched"),
        ("owl:sameAs <urn:wiki:Q1>", "owl:sameAs <urn:wiki:Q1>", "same"),
        ("owl:sameAs b:it", ADA, "same"),
        (f"{ADA} ; {BORN} ; owl:differentFrom b:it", f"{ADA} ; {BORN}", "not matched"),
        (f"a :Person ; {ADA} ; {BORN} . :Person owl:disjointWith :Ship", f"a :Ship ; {ADA} ; {BORN}", "not matched"),
    ],
)
def test_how_sure_a_pair_is(own, theirs, expected):
    one, other = f"a:it {own} .", f"b:it {theirs} ."
    assert (verdict(matched(one, other)), verdict(matched(other, one))) == (expected, expected)


def test_classes_and_properties_count_through_their_matches():
    source = 'a:1 a a:Town ; rdfs:label "Port Ellen" ; a:code "GB-PEL1" . a:2 a a:Ship ; rdfs:label "Port Ellen" .'
    target = 'b:1 a b:Boat ; rdfs:label "Port Ellen" . b:2 a b:City ; rdfs:label "Port Ellen" ; b:ref "GBPEL1" .'
    found = matched(source, target, ("Town", "City"), ("Ship", "Boat"), ("code", "ref"))
    assert [(m.source, m.target, verdict([m])) for m in found] == [
        ("<urn:a:1>", "<urn:b:2>", "same"),
        ("<urn:a:2>", "<urn:b:1>", "probable"),
    ]


def test_a_key_links_individuals_that_the_two_sides_put_in_different_classes():
    known = ":mbox a owl:InverseFunctionalProperty . <urn:{}> a :Author, :Customer ."
    own = f"a:1 a :Author ; {ADA} ; :mbox <mailto:a@x.example> ." + known.format("x")
    theirs = f"b:1 a :Customer ; {ADA} ; :mbox <mailto:a@x.example> ." + known.format("y")
    assert verdict(matched(own, theirs)) == "same"
    assert matched(own, theirs.replace("a@x", "b@y")) == []


def test_neither_of_two_equal_candidates_is_chosen():
    found = matched(f"a:1 {ADA} ; {BORN} .", f"b:1 {ADA} ; {BORN} . b:2 {ADA} ; {BORN} .")
    assert (len(found), verdict(found)) == (2, "not matched")


def people(count):
    """Those with the same number are the same. Names recur, and the phone numbers are under unmatched properties."""
    draw, words = random.Random(1), ["".join(parts) for parts in product("bdklmr", "aeiou", "nst", "aeo")]
    rows = [
        (n, " ".join(draw.sample(words[:60], 2)), draw.randrange(10**8), draw.sample(words, 2)) for n in range(count)
    ]
    source = "".join(f'a:{n} :name "{name}" ; a:tel "0{tel}" ; :street "{a} {b}" .' for n, name, tel, (a, b) in rows)
    target = "".join(f'b:{n} :name "{name}" ; b:no "0{tel}" ; :street "{a} {b}s" .' for n, name, tel, (a, b) in rows)
    return source, target


def test_comparisons_grow_with_the_data_and_values_show_which_properties_agree(monkeypatch):
    compared, compare = set(), Field.compare
    monkeypatch.setattr(Field, "compare", lambda field, *pair: compared.add(pair) or compare(field, *pair))
    found = matched(*people(400))
    assert {(m.source, m.target) for m in found if m.confidence >= 0.9} == {
        (f"<urn:a:{n}>", f"<urn:b:{n}>") for n in range(400)
    }
    assert any(words.startswith("the same tel") for words in found[0].evidence)
    assert len(compared) < 400 * 12


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.integers(0, 7), min_size=1))
def test_the_chances_of_one_individual_add_up_to_one_at_most(levels):
    ends, zeros = np.array([*levels]), np.zeros(len(levels), int)
    compared = np.array([(pair, field, level) for pair, level in enumerate(levels.values()) for field in (0, 1)])
    found = chances(compared, ["name", "key"], ends, zeros, zeros)
    assert found.min() >= 0
    assert max(np.bincount(end, found).max() for end in ends.T) <= 1.001
