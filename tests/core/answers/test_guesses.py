import pytest

from owlsmith.core.answers import Answerer
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.store import Store

LAB = b"""
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix other: <http://example.com/> .
:Chemical a owl:Class ; owl:equivalentClass other:Chemical .
:sulfate a :Chemical ; :charge -2 ; :storedIn :cellar . :methanol a :Chemical ; :charge 0 ; :storedIn :cellar .
:maria :age 41 . :p1 <http://www.w3.org/2000/01/rdf-schema#label> "Ann Olson" ; :age 30 .
"""


@pytest.fixture(scope="module")
def lab():
    store = Store()
    store.add_dataset(parse_quads(LAB, "lab.ttl"), "<urn:lab>")
    return Answerer(store)


@pytest.mark.parametrize(
    "asked",
    ["charge of sulfite", "charge of methanal", "age of Mario", "age of Ann Olsson", "age of olsson", "age of Mariah"],
)
def test_another_thing_one_letter_away_is_no_typo(lab, asked):
    assert lab.answer(f"What is the {asked}?") is None


@pytest.mark.parametrize("question", ["What is teh charge of sulfate?", "What is the charge of sulfte?"])
def test_a_typo_is_corrected(lab, question):
    assert lab.answer(question).text.endswith("sulfate has charge -2.")


@pytest.mark.parametrize("question", ["How many chemicals are there?", "How many chemicals are stored in the cellar?"])
def test_a_count_leads_with_its_number(lab, question):
    assert lab.answer(question).text.startswith("2 in all. ")


def test_an_equivalent_namesake_is_told_apart(lab):
    assert "equivalent to Chemical (" in lab.answer("What is <http://example.org/Chemical>?").text
