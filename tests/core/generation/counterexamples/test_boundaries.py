import pyshacl
import pytest
import rdflib
from rdflib import RDF, SH, Namespace

from owlsmith.adapters.counterexamples import counterexamples

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")
STRING, DATE = "[ sh:datatype xsd:string ]", "[ sh:datatype xsd:date ]"


def on_p(body):
    return f":S sh:targetClass :C ; sh:property [ sh:path :p ; {body} ] ."


@pytest.mark.parametrize(
    ("body", "tighter"),
    [
        ("sh:in (1 2 3)", ["sh:in (1 2)", "sh:in (1 3)", "sh:in (2 3)"]),
        ('sh:languageIn ("en" "fi")', ['sh:languageIn ("en")', 'sh:languageIn ("fi")']),
        ("sh:nodeKind sh:BlankNodeOrIRI", ["sh:nodeKind sh:IRI", "sh:nodeKind sh:BlankNode"]),
        ("sh:minInclusive 1 ; sh:maxInclusive 90", ["sh:minExclusive 1", "sh:maxInclusive 89"]),
        (
            "sh:datatype xsd:integer ; sh:minExclusive 0 ; sh:maxExclusive 90",
            ["sh:minExclusive 1", "sh:maxExclusive 89"],
        ),
        ('sh:datatype xsd:date ; sh:maxInclusive "2030-01-01"^^xsd:date', ['sh:maxExclusive "2030-01-01"^^xsd:date']),
        ("sh:minLength 2 ; sh:maxLength 40", ["sh:minLength 3", "sh:maxLength 39"]),
        ("sh:minCount 2 ; sh:maxCount 7", ["sh:minCount 3", "sh:maxCount 6"]),
        (f"sh:or ({STRING} {DATE} [ sh:class :D ])", [f"sh:or ({STRING} {DATE})", f"sh:or ({DATE} [ sh:class :D ])"]),
        ("sh:or ([ sh:class :D ] [ sh:nodeKind sh:IRI ])", ["sh:class :D"]),
        (f"sh:xone ({STRING} {DATE})", ["sh:datatype xsd:string", "sh:datatype xsd:date"]),
        ("sh:datatype xsd:integer", ["sh:minCount 1", "sh:maxCount 1", "sh:maxInclusive 99999", "sh:minInclusive 0"]),
        ("sh:datatype xsd:string", ["sh:maxLength 255"]),
        ("sh:lessThanOrEquals :q", ["sh:lessThan :q"]),
        ("sh:node [ sh:property [ sh:path :q ; sh:in (1 2) ] ]", ["sh:property [ sh:path :q ; sh:minCount 1 ]"]),
        (
            "sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMaxCount 3",
            ["sh:qualifiedValueShape [ sh:class :D ] ; sh:qualifiedMaxCount 2"],
        ),
    ],
)
def test_the_boundary_cases_are_valid_and_catch_a_tightening(inline, plain_pyshacl, body, tighter):
    cases = counterexamples(shapes=[inline(on_p(body))]).boundaries
    assert all(plain_pyshacl(case.turtle, on_p(body))[0] for case in cases)
    for other in tighter:
        assert not all(plain_pyshacl(case.turtle, on_p(other))[0] for case in cases), other


def test_a_boundary_that_no_valid_data_is_at_is_listed(inline):
    suite = counterexamples(shapes=[inline(on_p("sh:in (1 2) ; sh:maxExclusive 2 ; sh:maxCount 5000"))])
    reasons = {entry["boundary"].rpartition(": ")[2]: entry["reason"] for entry in suite.unreached}
    assert reasons == {'the value "2"^^xsd:integer': "not-found", "5,000 values": "too-large"}


def test_the_w3c_manifest_has_the_reports_that_a_validator_gives(inline, tmp_path):
    shapes = """:S sh:targetClass :C ; sh:closed true ; sh:ignoredProperties (rdf:type) ; sh:property :P,
        [ sh:path [ sh:inversePath :q ] ; sh:minCount 1 ; sh:severity sh:Warning ] .
    :P sh:path :p ; sh:nodeKind sh:IRI ; sh:in (:a :b) ."""
    suite = counterexamples(shapes=[inline(shapes)], folder=tmp_path)
    manifest = rdflib.Graph().parse(tmp_path / "w3c" / "manifest.ttl")
    tests = list(manifest.items(next(manifest.objects(None, MF.entries))))
    assert len(tests) == 1 + len(suite.boundaries) + len(suite.cases)

    def results(graph, report):
        def shown(node):
            return sorted(graph.predicate_objects(node)) if graph.value(node, SH.inversePath) else "blank"

        keys = (SH.focusNode, SH.resultPath, SH.value, SH.resultSeverity, SH.sourceShape, SH.sourceConstraintComponent)
        rows = ([graph.value(result, key) for key in keys] for result in graph.objects(report, SH.result))
        found = sorted(str([shown(node) if isinstance(node, rdflib.BNode) else node for node in row]) for row in rows)
        return graph.value(report, SH.conforms), found

    for test in tests:
        action = manifest.value(test, MF.action)
        data, graph = (rdflib.Graph().parse(manifest.value(action, key)) for key in (SHT.dataGraph, SHT.shapesGraph))
        _, report, _ = pyshacl.validate(data, shacl_graph=graph)
        expected = results(manifest, manifest.value(test, MF.result))
        assert results(report, report.value(None, RDF.type, SH.ValidationReport)) == expected
