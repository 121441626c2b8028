import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.answers.grounding import polarity, wording_problems
from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import RDF, RDFS, XSD

PUMP, MAKER, PRICE = "<urn:x:pump>", "<urn:x:maker>", literal("1234.567", XSD.decimal)
GRAPH = Graph(
    [
        (PUMP, RDFS.label, '"Pump K367-12"'),
        (MAKER, RDFS.label, '"Société Müller"@fr'),
        (MAKER, RDF.type, "<urn:x:Supplier>"),
    ]
)


def problems(said, question="What about the pump?", findings=(MAKER, PRICE)):
    return wording_problems(GRAPH, said, question, [PUMP, *findings], findings)


@pytest.mark.parametrize(
    "said",
    [
        "The Supplier Societe Muller makes Pump K367-12.",
        "It costs 1,234.57.",
        "Roughly 1235, from Société Müller's works.",
    ],
)
def test_a_text_may_respell_and_round_what_is_cited(said):
    assert problems(said) == []


@pytest.mark.parametrize(
    ("said", "stranger"),
    [
        ("Société Müller makes it in Paris.", "Paris"),
        ("Société Müller makes it. Paris is its seat.", "Paris"),
        ("Société Müller makes K368-12.", "K368"),
        ("Société Müller makes seven of them.", "seven"),
        ("It costs 1,234.50.", "1,234.50"),
    ],
)
def test_a_name_or_number_that_is_not_cited_is_found(said, stranger):
    assert stranger in problems(said)[0]


def test_a_yes_needs_support_for_the_names_in_the_question():
    question = "Does Globex make the pump?"

    assert problems("No, Société Müller does, not Globex.", question) == []
    assert "Globex" in problems("Yes, Globex makes it.", question)[0]
    assert "Globex" in problems("Yes.", question)[0]


@pytest.mark.parametrize(("said", "stance"), [("**Yes**, it is.", True), ("no", False), ("No supplier is.", None)])
def test_a_yes_or_no_is_told_from_a_sentence_that_starts_alike(said, stance):
    assert polarity(said) is stance


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**30), st.integers(0, 10**30))
def test_a_whole_number_passes_only_if_it_is_the_one_cited(cited, written):
    value = [literal(str(cited), XSD.integer)]

    assert problems(f"It costs {cited:,}.", findings=value) == []
    assert bool(problems(f"It costs {written}.", findings=value)) == (written not in (cited, 12, 367))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text())
def test_no_text_passes_with_an_invented_name_added(said):
    assert problems(f"{said} by Xqzvw")
