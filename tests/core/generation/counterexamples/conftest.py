from types import SimpleNamespace

import pyshacl
import pytest
import rdflib
from rdflib import SH

from owlsmith.adapters.counterexamples import counterexamples


def read(turtle):
    return rdflib.Graph().parse(data=turtle, format="turtle")


@pytest.fixture
def broken(inline):
    """The suite for some Turtle. Plain pySHACL has agreed with every entry, with the ontology and without."""

    def run(shapes, ontology=None, conforms=True):
        files = [inline(ontology, "ontology.ttl")] if ontology else []
        suite = counterexamples(files, [inline(shapes, "shapes.ttl")])
        graph = read(inline(shapes)["content"])

        def components(turtle, **options):
            _, report, _ = pyshacl.validate(read(turtle), shacl_graph=graph, **options)
            results = list(report.objects(None, SH.result))
            return {str(report.value(result, SH.sourceConstraintComponent)) for result in results}

        assert suite.conforms == conforms
        assert not (conforms and components(suite.valid))
        for case in suite.cases:
            expected = {entry["component"] for entry in (case.entry["reported"], *case.entry["also_breaks"])}
            assert components(case.turtle) == expected, case.turtle
            for file in files:
                assert components(case.turtle, ont_graph=read(file["content"])) == expected, case.turtle
        cases = {
            case.entry["id"]: SimpleNamespace(**case.entry, turtle=case.turtle, graph=read(case.turtle))
            for case in suite.cases
        }
        reasons = {entry["id"]: (entry["reason"], entry["proven"]) for entry in suite.unbroken}
        return SimpleNamespace(cases=cases, reasons=reasons, valid=suite.valid)

    return run
