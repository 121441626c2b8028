import pytest

from owlsmith.core.ontology.embedded_examples import embedded_examples
from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.terms import literal, local_name
from owlsmith.core.rdf.vocabulary import SKOS

NS = "http://example.org/ns#"
WRITTEN = {
    "plain": "ex:a a lib:Loan ; lib:of ex:b .\nex:b a lib:Book .",
    "after prose": "A loan, for example:\n\n  ex:a a lib:Loan ; lib:of ex:b . ex:b a lib:Book .\nThat is all.",
    "in a fence": "```turtle\n@prefix l: <http://example.org/ns#> .\n<a> a l:Loan ;\n l:of <b> .\n<b> a l:Book .\n```",
    "in HTML": "<pre>&lt;a&gt; a lib:Loan ; lib:of [ a lib:Book ] .</pre>",
    "with no last stop": ":a a lib:Loan ; lib:of [ a lib:Book ]",
    "beside a broken statement": "ex:c a lib:Shelf ; ... ] .\nex:a a lib:Loan ; lib:of [ a lib:Book ] .",
}


def examples_in(*texts):
    return embedded_examples(Graph((f"<{NS}Loan>", SKOS.example, literal(text)) for text in texts), {"lib": NS})


@pytest.mark.parametrize("name", WRITTEN)
def test_turtle_is_read_as_authors_write_it(name):
    found = examples_in(WRITTEN[name])
    [(loan, book)] = found.pairs(f"<{NS}of>")
    assert [[local_name(o) for _, _, o in found.triples(node) if o.startswith(f"<{NS}")] for node in (loan, book)] == [
        ["Loan"],
        ["Book"],
    ]


def test_prose_that_names_terms_is_no_example():
    assert not len(examples_in("A lib:Loan is a lib:Event: see a lib:Book, or http://example.org/ns#Book."))


def test_each_example_has_its_own_individuals():
    assert len(set(examples_in("ex:a a lib:Loan .", "ex:a a lib:Book .").all_subjects())) == 2
