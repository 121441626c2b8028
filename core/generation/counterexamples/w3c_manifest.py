"""The cases as a manifest of the W3C's SHACL test suite, each with the full validation report that it should give."""

from collections.abc import Iterator, Sequence

from ...rdf.graph import Graph
from ...rdf.terms import Term, is_blank, literal
from ...rdf.vocabulary import RDF, SH
from ...shapes.results import Check, Result
from .case import Case
from .prepared import PreparedSchema

W3C_MANIFEST, W3C_SHAPES = "w3c/manifest.ttl", "w3c/shapes.ttl"
_HEAD = f"""@prefix mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <{SH}> .
@prefix sht: <http://www.w3.org/ns/shacl-test#> .
"""


def w3c_manifest(prepared: PreparedSchema, cases: Sequence[Case]) -> str:
    names = [case.entry["file"].removesuffix(".ttl") for case in cases]
    entries = "".join(f"        <{name}>\n" for name in names)
    tests = (_test(prepared, case, name, number) for number, (case, name) in enumerate(zip(cases, names, strict=True)))
    return "\n".join([_HEAD, f"<> a mf:Manifest ;\n    mf:entries (\n{entries}    ) .\n", *tests])


def _test(prepared: PreparedSchema, case: Case, name: str, number: int) -> str:
    checked, entry = prepared.checker.check_plainly(case.triples), case.entry
    checks = (Check(shape, node) for node, shapes in checked.targeted.items() for shape in shapes)
    # Only the cases that break a constraint have one.
    found = [result for check in checks for result, _ in checked.results(check)] if "constraint" in entry else []
    results = "".join(f"        sh:result [ {_result(prepared.index.shapes, one, number)} ] ;\n" for one in found)
    label = f"Breaks {entry['constraint']}" if found else f"Valid: {entry['id']}"
    return f"""<{name}> a sht:Validate ;
    rdfs:label {literal(label)} ;
    mf:action [ sht:dataGraph <../{entry["file"]}> ; sht:shapesGraph <shapes.ttl> ] ;
    mf:result [
        a sh:ValidationReport ;
        sh:conforms {"false" if found else "true"} ;
{results}    ] ;
    mf:status sht:approved .
"""


def _result(shapes: Graph, result: Result, test: int) -> str:
    """A harness compares reports up to the labels of blank nodes, which here are each test's own."""

    def node(term: Term, graph: str) -> Term:
        if is_blank(term):
            return f"_:t{test}{graph}{term[2:].encode().hex()}"
        return f"sh:{term[len(str(SH)) + 1 : -1]}" if term in SH and term[len(str(SH)) + 1 : -1].isalnum() else term

    def fields() -> Iterator[str]:
        yield "a sh:ValidationResult"
        yield f"sh:focusNode {node(result.focus, 'd')}"
        if path := result.path or shapes.value(result.shape, SH.path):
            yield f"sh:resultPath {_path(shapes, path)}"
        if result.value:
            yield f"sh:value {node(result.value, 'd')}"
        yield f"sh:resultSeverity {node(shapes.value(result.shape, SH.severity) or SH.Violation, 's')}"
        yield f"sh:sourceShape {node(result.shape, 's')}"
        yield f"sh:sourceConstraintComponent {node(result.component, 's')}"
        if result.source and result.component == SH.SPARQLConstraintComponent:
            yield f"sh:sourceConstraint {node(result.source, 's')}"

    return " ;\n            ".join(fields())


def _path(shapes: Graph, path: Term) -> str:
    if not is_blank(path):
        return path
    if RDF.first in shapes.about(path):
        return f"( {' '.join(_path(shapes, step) for step in shapes.items(path))} )"
    return f"[ {' ; '.join(f'{p} {_path(shapes, o)}' for _, p, o in shapes.triples(path) if p in SH)} ]"
