import pytest
from rdflib import RDF, RDFS, BNode, Namespace

from owlsmith.graphs import generate

NS = Namespace("http://example.org/ns#")


def shape(body, cls="A"):
    return f":{cls}Shape a sh:NodeShape; sh:targetClass :{cls}; {body} .\n"


def one(constraints, path=":p"):
    return f"sh:property [ sh:path {path}; sh:minCount 1; {constraints} ]"


CONSTRAINTS = {
    "class": one("sh:class :B"),
    "two classes": one("sh:class :B, :C"),
    "blank node": one("sh:nodeKind sh:BlankNode"),
    "in": one('sh:in (:x "y" 3)'),
    "every member of in": 'sh:property [ sh:path :p; sh:minCount 3; sh:in ("a" "b" "c") ]',
    "has value": "sh:property [ sh:path :p; sh:hasValue :x, 7 ]",
    "typed string": 'sh:property [ sh:path :p; sh:hasValue "x"^^xsd:string ]',
    "pattern with flags": one('sh:pattern "^ab[0-9]{3}$"; sh:flags "i"; sh:maxLength 5'),
    "narrow range": "sh:property [ sh:path :p; sh:minCount 3; sh:datatype xsd:byte;"
    " sh:minExclusive 0; sh:maxInclusive 3 ]",
    "languages": 'sh:property [ sh:path :p; sh:minCount 3; sh:uniqueLang true; sh:languageIn ("nl" "fr" "de") ]',
    "unique languages": "sh:property [ sh:path :p; sh:minCount 2; sh:uniqueLang true; sh:datatype rdf:langString ]",
    "equals": one("sh:equals :q; sh:datatype xsd:date"),
    "disjoint": one("sh:disjoint :q; sh:in (1 2)") + ";" + one("sh:in (1 2)", ":q"),
    "less than, in a chain": ";".join(
        one(f"sh:datatype xsd:integer; sh:minInclusive 1; sh:maxInclusive 4; {order}", path)
        for path, order in ((":p", "sh:lessThan :q"), (":q", "sh:lessThan :r"), (":r", ""))
    ),
    "inverse path": one("sh:class :B", "[ sh:inversePath :p ]"),
    "sequence path": one("sh:datatype xsd:integer; sh:minCount 1", "( :p :q :r )"),
    "alternative path": "sh:property [ sh:path [ sh:alternativePath (:p :q) ]; sh:minCount 2; sh:class :B ]",
    "one or more": "sh:property [ sh:path [ sh:oneOrMorePath :p ]; sh:minCount 3 ]",
    "zero or more": "sh:property [ sh:path [ sh:zeroOrMorePath :p ]; sh:minCount 2; sh:class :A ]",
    "zero or one": "sh:property [ sh:path [ sh:zeroOrOnePath :p ]; sh:minCount 2 ]",
    "list members": one("sh:datatype xsd:string", "( :p [ sh:zeroOrMorePath rdf:rest ] rdf:first )"),
    "or": f"sh:or ( [ {one('sh:class :B')} ] [ {one('', ':q')} ] )",
    "xone": f"sh:xone ( [ {one('')} ] [ {one('', ':q')} ] )",
    "and": one("sh:and ( [ sh:minLength 12 ] [ sh:maxLength 12 ] )"),
    "not a maximum": "sh:not [ sh:property [ sh:path :p; sh:maxCount 1 ] ]",
    "not a datatype": one("sh:nodeKind sh:Literal; sh:not [ sh:datatype xsd:string ]"),
    "not a range": one("sh:datatype xsd:integer; sh:not [ sh:maxInclusive 5000 ]"),
    "qualified, disjoint": ";".join(
        f"sh:property [ sh:path :p; sh:qualifiedValueShape [ sh:class :{cls} ]; sh:qualifiedMinCount {n};"
        f" sh:qualifiedMaxCount {n}; sh:qualifiedValueShapesDisjoint true ]"
        for cls, n in (("B", 1), ("C", 4))
    ),
    "two qualified in one value": "sh:property [ sh:path :p; sh:maxCount 1 ];"
    + ";".join(
        f"sh:property [ sh:path :p; sh:qualifiedValueShape [ sh:class :{c} ]; sh:qualifiedMinCount 1 ]" for c in "BC"
    ),
    "qualified maximum of a shape that an empty node meets": "sh:property [ sh:path :p; sh:minCount 3; sh:class :B;"
    " sh:qualifiedValueShape [ sh:path :q; sh:maxCount 1 ]; sh:qualifiedMaxCount 1 ]",
    "recursive": one("sh:class :A; sh:maxCount 1"),
    "recursive by shape": one("sh:node :AShape; sh:maxCount 1"),
    "pattern on the node": 'sh:pattern "^https://id\\\\.example\\\\.com/[0-9]{4}$"; ' + one(""),
}


@pytest.mark.parametrize("richness", ["minimal", "rich"])
@pytest.mark.parametrize("name", CONSTRAINTS)
def test_each_core_constraint_is_met(made, name, richness):
    data = made(shape(CONSTRAINTS[name]), richness=richness)
    assert data.of("A")
    assert data.report["rounds"] == 1, "the solver needed no repair"


@pytest.mark.parametrize("target", ["sh:targetNode :n", "sh:targetSubjectsOf :p", "sh:targetObjectsOf :p"])
def test_every_kind_of_target_gets_a_focus_node(made, target):
    assert made(f":S a sh:NodeShape; {target}; {one('sh:datatype xsd:date', ':when')} .").used("when")


def test_a_class_that_is_a_shape_targets_itself(made):
    assert made(f":A a rdfs:Class, sh:NodeShape; {one('')} .").of("A")


def test_what_can_be_named_has_a_label_unless_a_closed_shape_forbids_it(made):
    closed = f"sh:closed true; sh:ignoredProperties (rdf:type); {one('sh:class :Company')}; {one('sh:class :B', ':q')}"
    data = made(f":S sh:targetClass :Person; {closed} .")
    labelled = {
        kind: [bool(data.graph.value(n, RDFS.label)) for n in data.of(kind)] for kind in ("Person", "Company", "B")
    }
    assert {kind: set(found) for kind, found in labelled.items()} == {
        "Person": {False},
        "Company": {True},
        "B": {False},
    }


def test_blank_nodes_are_made_only_on_demand(made):
    data = made(shape(one("sh:class :B; sh:nodeKind sh:BlankNode") + ";" + one("sh:class :C", ":q")))
    assert all(isinstance(node, BNode) for node in data.used("p"))
    assert not any(isinstance(node, BNode) for node in data.used("q"))


def test_the_supertype_that_sh_class_needs_is_written(made):
    data = made(shape(one("sh:class :Animal")) + shape("", "Dog"), ":Dog rdfs:subClassOf :Animal .")
    assert data.used("p")
    assert set(data.used("p")) <= set(data.of("Dog")) & set(data.of("Animal"))


def test_a_forbidden_supertype_is_not_written(inline):
    abstract = "sh:property [ sh:path rdf:type; sh:not [ sh:hasValue :Animal ] ]"
    shapes = shape(one("sh:class :Animal")) + shape(abstract, "Animal") + ":Dog rdfs:subClassOf :Animal ."
    result = generate.invoke({"shapes": [inline(shapes)]})
    assert result["status"] == "accepted"
    assert ":Dog" in result["data"]
    assert ":Animal" not in result["data"]


def test_with_shapes_the_ontology_adds_meaning_but_no_constraints(made):
    ontology = """:A a owl:Class; rdfs:subClassOf [ owl:onProperty :other; owl:minCardinality 1 ] .
        :p rdfs:range :B . :when rdfs:range xsd:gYear ."""
    data = made(shape(one("sh:nodeKind sh:IRI") + ";" + one("", ":when")), ontology)
    assert set(data.used("p")) <= set(data.of("B"))
    assert {value.datatype.fragment for value in data.used("when")} == {"gYear"}
    assert not data.used("other")


def test_code_lists_of_the_input_are_reused(made):
    data = made(shape(one("sh:class :Status")) + ":Open a :Status . :Shut a :Status .")
    assert set(data.used("p")) <= {NS.Open, NS.Shut}


def test_warnings_are_met_when_they_can_be_and_cost_no_class_when_they_cannot(made, inline):
    assert made(shape(one("sh:severity sh:Warning")), richness="minimal").used("p")
    impossible = shape(one("sh:severity sh:Warning") + "; sh:property [ sh:path :p; sh:maxCount 0 ]")
    report = generate.invoke({"shapes": [inline(impossible)]})["report"]
    assert (report["status"], report["classes"]["covered"]) == ("accepted", 1)
    assert [finding["severity"] for finding in report["findings"]] == ["warning"]


def test_an_unsatisfiable_shape_is_named_and_the_rest_generated(made):
    data = made(
        shape("sh:property [ sh:path :title; sh:minCount 2 ], [ sh:path :title; sh:maxCount 1 ]") + shape("", "B")
    )
    assert data.left_out[":A"]["reason"] == "cannot be satisfied: :title needs at least 2 values and allows at most 1"
    assert data.left_out[":A"]["axioms"] == [":AShape on :title"]
    assert data.of("B")


def test_a_long_chain_of_required_classes_is_built(made):
    data = made("".join(shape(one(f"sh:class :C{n + 1:03}"), f"C{n:03}") for n in range(120)), richness="minimal")
    assert data.report["classes"]["covered"] == 120
    assert data.report["components"] == 1


def test_no_predicate_or_class_is_invented(made):
    data = made(
        shape(one("sh:class :B") + ";" + one("", "( :q :r )") + ";" + one("sh:minCount 1", "rdf:type")), richness="rich"
    )
    assert set(data.graph.predicates()) == {RDF.type, NS.p, NS.q, NS.r}
    assert set(data.graph.objects(None, RDF.type)) == {NS.A, NS.B}


def test_lists_are_well_formed_and_not_shared(made):
    cell = ":L sh:or ([ sh:hasValue rdf:nil ] [ sh:property [ sh:path rdf:rest; sh:minCount 1; sh:node :L ] ]) ."
    members = "sh:property [ sh:path ( :p [ sh:zeroOrMorePath rdf:rest ] rdf:first ); sh:class :B; sh:minCount 3 ]"
    data = made(shape(f"{one('sh:maxCount 1; sh:node :L')}; {members}") + cell)
    assert data.text.count(":p (") == len(data.of("A")) > 1
    for head in data.used("p"):
        items = list(data.graph.items(head))
        assert len(items) == len(set(items)) >= 3


def test_the_concepts_of_the_right_scheme_are_reused(made):
    in_scheme = one("sh:class skos:Concept; sh:node [ sh:property [ sh:path skos:inScheme; sh:hasValue :States ] ]")
    concepts = "".join(f":c{n} a skos:Concept; skos:inScheme :{'Colours' if n else 'States'} ." for n in range(60))
    assert set(made(shape(in_scheme), concepts).used("p")) == {NS.c0}


def test_shapes_with_no_target_are_applied_to_example_nodes(made):
    data = made(
        f":PersonShape sh:property [ sh:path :home; sh:minCount 1; sh:node :H ] . :H {one('', ':city')} .",
        counts={"PersonShape": 3},
    )
    assert len(data.used("home")) == len(data.used("city")) == 3
    assert "No shape has a target" in data.report["notes"][0]


def test_misspelt_terms_are_pointed_out(made):
    report = made(shape("sh:property [ sh:path :p; sh:mincount 1; sh:node :Nowhere ]")).report
    assert "did you mean sh:minCount?" in report["skipped_shapes"][0]["reason"]
    assert ":Nowhere" in report["notes"][0]
