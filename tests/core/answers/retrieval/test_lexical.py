import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.answers.retrieval.lexical import LexicalIndex, question_words

NAMES = [
    "postal code", "Switch", "Société Générale", "Bill of Material", "Fahrzeug", "Straße", "東京大学", "Москва",
    "M558-2275045", "M558-2275046", "reliability", "gall bladder", "hasISBNCode", "Vitamin A", "Vitamin B", "US",
    "hasSon", "Show", "Jane Doe",
]  # fmt: skip


def found(question, names=NAMES):
    index, words = LexicalIndex((name, name) for name in names), question_words(question)
    return index.search(words, [index.has(word) for word in words], 10)


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What is the postalCode?", "postal code"),
        ("how many switches", "Switch"),
        ("who owns societe generale", "Société Générale"),
        (unicodedata.normalize("NFD", "Société?"), "Société Générale"),
        ("List all BOMs", "Bill of Material"),
        ("Welche Fahrzeuge gibt es?", "Fahrzeug"),
        ("Wer ist der Fahrzeughalter?", "Fahrzeug"),
        ("STRASSE", "Straße"),
        ("東京大学はどこですか", "東京大学"),
        ("Население Москвы", "Москва"),
        ("price of m558-2275046", "M558-2275046"),
        ("the most reliable", "reliability"),
        ("the swtich", "Switch"),
        ("gallbladder", "gall bladder"),
        ("the isbn", "hasISBNCode"),
        ("Is vitamin A safe?", "Vitamin A"),
        ("Who is in the US?", "US"),
        ("who is the son?", "hasSon"),
        ("What is a Show?", "Show"),
        ("which shows are there", "Show"),
        ("who is doe", "Jane Doe"),
    ],
)
def test_a_name_is_found_as_people_type_it(question, name):
    assert found(question)[0].key == name


@pytest.mark.parametrize("question", ["What does it show us?", "2275047", "", "???"])
def test_function_words_and_other_identifiers_find_nothing(question):
    assert found(question) == []


def test_a_word_that_the_graph_has_is_no_typo_of_another():
    assert [match.key for match in found("horse", ["horse", "house"])] == ["horse"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=20), max_size=6), st.text(max_size=30))
def test_any_text_gives_distinct_matches_within_bounds(names, question):
    matches = found(f"{question} {' '.join(names[:2])}", names)
    assert len({match.key for match in matches}) == len(matches)
    assert all(0 < match.coverage <= 1 and match.words for match in matches)
