from pathlib import Path

import pytest

from owlsmith.core.answers.answer_verifier import AnswerVerifier
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.store import Store

COMPANY = Path(__file__).parents[3] / "examples/graph/company.ttl"
AT_ACME = ("ex:ada", "ex:worksFor", "ex:acme")


@pytest.fixture(scope="module")
def store():
    store = Store()
    store.add_dataset(parse_quads(COMPANY.read_bytes(), COMPANY.name), "<urn:file:company>")
    return store


def examined(store, text, cited, question="Who pays the wages of Ada Okafor?"):
    verifier = AnswerVerifier(store, question, 100, 10, graph=None)
    verifier.verify(text, *((cited, []) if isinstance(cited, str) else (None, cited)), [], True)
    return verifier.accepted


@pytest.mark.parametrize(
    ("text", "cited", "reason"),
    [
        ("Globex.", [("ex:ada", "ex:worksFor", "ex:globex")], "is contradicted"),
        ("Chess.", [("ex:ada", "ex:hobby", "chess")], "is unknown"),
        ("Acme.", [("Ada", "works for", "Acme")], "is not an IRI"),
        ("Acme.", [], "cites nothing"),
        ("", [AT_ACME], "give a short text"),
        ("Ada works for Globex.", [AT_ACME], "nothing that you cite has Globex"),
        ("Acme Corporation pays 5,000.", [AT_ACME], "nothing that you cite has 5,000"),
        ("The state pays them.", [AT_ACME], "names nothing of what you cite"),
        ("Bo is 9.", [("ex:bo", "ex:age", 9)], "nothing to do with the question"),
        ("Acme.", "SELECT ?x { ex:ada ex:paidBy ?x }", "ex:paidBy is not in the graph"),
        ("Acme.", "SELECT ?x { ex:globex ex:worksFor ?x }", "no rows"),
        ("Acme.", "DELETE WHERE { ?s ?p ?o }", "query"),
        ("Initech.", 'SELECT ?x { ex:ada ?p ?o BIND("Initech" AS ?x) }', "that you wrote into it"),
        ("Initech.", 'SELECT ?x { ex:ada ?p ?o VALUES ?x { "Initech" } }', "that you wrote into it"),
        ("Initech.", "SELECT ?x { ex:ada ?p ?o BIND(ex:initech AS ?x) }", "that you wrote into it"),
        ("Yes.", "ASK { ex:ada ex:worksFor ex:globex }", 'begin with "No,"'),
    ],
)
def test_an_unsupported_answer_is_refused_with_its_reason(store, text, cited, reason):
    with pytest.raises(InputError, match=reason):
        examined(store, text, cited)


@pytest.mark.parametrize(
    ("question", "text", "cited", "value"),
    [
        ("Who is oldest?", "Ada Okafor is.", "SELECT ?x { ?x ex:age ?n } ORDER BY DESC(?n) LIMIT 1", "/ada>"),
        ("Mean age?", "The mean is 22.5.", "SELECT (AVG(?n) AS ?mean) { ?x ex:age ?n }", '"22.5"'),
        ("Who is on the staff?", "There are two.", "SELECT ?x { ?x a ex:Employee } ORDER BY ?x", "/ada>"),
        ("Is Ada at Globex?", "No, she is not at Globex.", "ASK { ex:ada ex:worksFor ex:globex }", '"false"'),
        ("Is Ada a person?", "Yes, Ada is a Person.", [("ex:ada", "a", "ex:Person")], '"true"'),
        ("Who is at Acme, Ada or Cy?", "Ada Okafor is.", [AT_ACME], "/ada>"),
        ("How old is Ada?", "She is 36.", [("ex:ada", "ex:age", 36)], '"36"'),
    ],
)
def test_a_supported_answer_is_accepted_with_its_values(store, question, text, cited, value):
    assert any(value in term for term in examined(store, text, cited, question).values)
