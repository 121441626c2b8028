"""On random shapes and data, every way of validating gives one verdict, which is pySHACL's where that follows SHACL."""

from collections import Counter

import pyshacl
import pytest
import rdflib
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from rdflib import SH

from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.shapes.validator import Validator

NAMESPACES = Prefixes({"ex": "http://example.org/"}).namespaces
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in NAMESPACES.items())
NODES = ["ex:a", "ex:b", "ex:c"]
CLASSES = ["ex:A", "ex:B", "ex:C"]
LINKS = ["ex:p", "ex:q"]
LITERALS = ["1", "01", "2.5", "true", '"1"^^xsd:int', '"ab"', '"é"@en', '"b"@en-gb', '"2020-01-01"^^xsd:date']
PATHS = [
    *LINKS * 3,
    "rdf:type",
    "( ex:p ex:q )",
    "[ sh:inversePath ex:p ]",
    "[ sh:inversePath ( ex:p ex:q ) ]",
    "[ sh:alternativePath ( ex:p ex:q ) ]",
    *(f"[ sh:{repeat}Path ex:p ]" for repeat in ("zeroOrMore", "oneOrMore", "zeroOrOne")),
]
QUERY = "PREFIX ex: <http://example.org/> SELECT $this ?value WHERE { $this ex:q ?value FILTER isLiteral(?value) }"
ON_VALUES = {
    "class": CLASSES,
    "datatype": ["xsd:integer", "xsd:string", "xsd:date", "rdf:langString", "rdfs:Literal"],
    "nodeKind": ["sh:IRI", "sh:Literal", "sh:BlankNodeOrLiteral"],
    "in": ["( ex:a 1 'ab' )", "( ex:b ex:A 'é'@en )", "()"],
    "hasValue": ["ex:a", "1"],
    "minLength": ["0", "2"],
    "maxLength": ["1"],
    "pattern": ["'^a'", "'(?=b)'"],
    "minInclusive": ["1", "2.5"],
    "languageIn": ["( 'en' )"],
    "equals": LINKS,
    "disjoint": LINKS,
    "closed": ["true", "true ; sh:ignoredProperties ( rdf:type ex:q )"],
    "severity": ["sh:Warning"],
    "deactivated": ["true"],
    "sparql": [f"[ sh:select '{QUERY}' ]"],
}
# pySHACL keeps the order of an inverted sequence, takes rdfs:Literal for any datatype, orders dates with numbers, and
# gives a blank node a length.
MISREAD = ("inversePath (", "rdfs:Literal", "minInclusive", "minLength 0")
ON_PROPERTIES = {"minCount": ["1", "2"], "maxCount": ["0", "1"], "uniqueLang": ["true"]}
TARGETS = ["Class ex:A", "Class ex:B", "Node ex:a, 1", "SubjectsOf ex:p", "ObjectsOf ex:p", "SubjectsOf rdf:type"]


@st.composite
def shape(draw, depth, has_path):
    simple = ON_VALUES | (ON_PROPERTIES if has_path else {})
    nested = ["property", "node", "not", "and", "or", "xone", *["qualifiedValueShape"] * has_path] if depth else []
    keys = draw(st.lists(st.sampled_from([*nested * 2, *simple]), min_size=1, max_size=2, unique=True))
    parts = [f"sh:path {draw(st.sampled_from(PATHS))}"] if has_path else []
    for key in keys:
        if key in simple:
            value = draw(st.sampled_from(simple[key]))
        elif key in ("and", "or", "xone"):
            value = f"( [ {draw(shape(depth - 1, False))} ] [ {draw(shape(depth - 1, draw(st.booleans())))} ] )"
        else:
            value = f"[ {draw(shape(depth - 1, key == 'property'))} ]"
        if key == "qualifiedValueShape":
            value += f" ; sh:qualified{draw(st.sampled_from(['MinCount 1', 'MaxCount 0', 'MaxCount 1']))}"
        parts.append(f"sh:{key} {value}")
    return " ; ".join(parts)


@st.composite
def shapes_graph(draw):
    properties = "".join(f" ; sh:property [ {body} ]" for body in draw(st.lists(shape(1, True), max_size=2)))
    return f"ex:S sh:target{draw(st.sampled_from(TARGETS))} ; {draw(shape(2, draw(st.booleans())))}{properties} ."


def statements(subjects, predicates, objects, **size):
    triple = st.tuples(*map(st.sampled_from, (subjects, predicates, objects)))
    return st.lists(triple, **size).map(lambda triples: "".join(f"{s} {p} {o} .\n" for s, p, o in triples))


data_graph = st.tuples(
    statements([*NODES, "_:x"], LINKS, [*NODES * 2, "_:x", *LITERALS], min_size=4, max_size=12),
    statements([*NODES, "_:x"], ["a"], CLASSES, min_size=1, max_size=4),
    statements(CLASSES, ["rdfs:subClassOf"], CLASSES, max_size=2),
).map("".join)


def rows(results):
    return Counter(tuple("_" if term and term[0] == "_" else term for term in result) for result in results)


def plain_pyshacl(shapes, data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        # rdflib's Turtle parser reads a bare 01 as 1 whatever that setting says.
        data = data.replace(" 01 ", ' "01"^^xsd:integer ')
        shapes, data = (rdflib.Graph().parse(data=HEAD + content, format="turtle") for content in (shapes, data))
        _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    columns = (SH.focusNode, SH.value, SH.sourceConstraintComponent, SH.resultSeverity)
    found = ([report.value(result, column) for column in columns] for result in report.objects(None, SH.result))
    return rows([None if node is None else node.n3() for node in result] for result in found)


@seed(2)
@settings(max_examples=150, deadline=None, database=None)
@given(shapes_graph(), data_graph)
def test_screen_focus_and_plain_pyshacl_agree(shapes, data):
    validator = Validator(parse((HEAD + shapes).encode(), "shapes.ttl").graph)
    graph = parse((HEAD + data).encode(), "data.ttl").graph
    verdict = validator.validate(graph)
    assert not validator.left_out
    if not any(part in shapes for part in MISREAD):
        ours = rows((v.focus, v.value, v.component, v.severity) for v in verdict.violations)
        assert ours == plain_pyshacl(shapes, data)
    assert validator.screen(graph) == verdict
    assert validator.screen_triples(list(graph)) == verdict.violations
    nodes = {term for triple in (*graph, *validator.shapes) for term in triple}
    focused = [validator.validate(graph, [node]) for node in nodes]
    assert Counter(found for part in focused for found in part.violations) == Counter(verdict.violations)
    assert sum(part.focus_count for part in focused) == verdict.focus_count
