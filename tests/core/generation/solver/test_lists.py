import pytest
from rdflib import RDF, XSD

MEMBERS = "[ sh:zeroOrMorePath rdf:rest ] rdf:first"


def shape(constraints, more=""):
    return f":S a sh:NodeShape; sh:targetClass :A; sh:property [ sh:path :p; sh:minCount 1; {constraints} ] {more} .\n"


def members(graph, head):
    """Fails unless each cell has one rdf:first and one rdf:rest, and the last leads to rdf:nil."""
    found = []
    while head != RDF.nil:
        (first,), (head,) = graph.objects(head, RDF.first), graph.objects(head, RDF.rest)
        found.append(first)
        assert len(found) < 1000
    return found


def lists(data):
    assert data.used("p")
    return [members(data.graph, head) for head in data.used("p")]


SOME = ":A a owl:Class; rdfs:subClassOf [ owl:onProperty :p; owl:minCardinality 1 ] .\n"
INPUTS = {
    "sh:class": (shape("sh:class rdf:List"), None),
    "a named list": (shape("sh:class rdf:List; sh:nodeKind sh:IRI"), None),
    "a subclass": (shape("sh:class :Menu"), ":Menu rdfs:subClassOf rdf:List ."),
    "a range beside shapes": (shape(""), ":p rdfs:range rdf:List ."),
    "dash:ListShape": (shape("sh:node <http://datashapes.org/dash#ListShape>"), None),
    "a path": (shape("", f"; sh:property [ sh:path (:p {MEMBERS}); sh:datatype xsd:date ]"), None),
    "a path from the list": (shape(f"sh:node [ sh:property [ sh:path ({MEMBERS}); sh:class :B ] ]"), None),
    "only rdf:first": (shape("sh:property [ sh:path rdf:first; sh:minCount 1 ]"), None),
    "typed tails": (
        shape("sh:class rdf:List") + ":L sh:targetSubjectsOf rdf:rest; sh:path rdf:rest; sh:class rdf:List .",
        None,
    ),
    "an OWL range": (None, SOME + ":p rdfs:range rdf:List ."),
    "an optional OWL range": (None, ":A a owl:Class . :p a owl:ObjectProperty; rdfs:domain :A; rdfs:range rdf:List ."),
    "an OWL subclass": (None, SOME + ":p rdfs:range :Menu . :Menu a owl:Class; rdfs:subClassOf rdf:List ."),
}


@pytest.mark.parametrize("name", INPUTS)
def test_a_list_is_well_formed_and_has_members(made, name):
    data = made(*INPUTS[name])
    assert all(lists(data))
    assert all(members(data.graph, menu) for menu in data.of("Menu"))


@pytest.mark.parametrize("tail", ["owl:Thing", ":Menu", "[ owl:unionOf (:Menu [ owl:oneOf (rdf:nil) ]) ]"])
def test_the_members_of_an_owl_list_have_their_class(made, tail):
    ontology = f"""{SOME} :p rdfs:range :Menu . :Dish a owl:Class . :Menu a owl:Class; rdfs:subClassOf rdf:List,
        [ owl:onProperty rdf:first; owl:allValuesFrom :Dish ],
        [ owl:onProperty rdf:rest; owl:allValuesFrom {tail} ] ."""
    data = made(ontology=ontology)
    assert all(found and set(found) <= set(data.of("Dish")) for found in lists(data))


def test_a_path_may_ask_for_a_long_list(made):
    long = f"; sh:property [ sh:path (:p {MEMBERS}); sh:datatype xsd:integer; sh:minCount 80 ]"
    (found,) = lists(made(shape("sh:maxCount 1", long), richness="minimal"))
    assert len(set(found)) == 80
    assert {member.datatype for member in found} == {XSD.integer}


@pytest.mark.parametrize(
    ("constraints", "lengths", "distinct"),
    [
        ("sh:memberShape [ sh:datatype xsd:date ]", range(1, 4), None),
        ("sh:minListLength 5; sh:maxListLength 5", [5], None),
        ("sh:minListLength 70; sh:memberShape [ sh:class :B ]; sh:uniqueMembers true", [70], 70),
        ("sh:maxListLength 1", [1], 1),
        ("sh:maxListLength 0", [0], 0),
        ("sh:minListLength 4; sh:memberShape [ sh:in (1 2) ]", [4], 2),
        ("sh:minListLength 3; sh:memberShape [ sh:in (1 2 3) ]; sh:uniqueMembers true", [3], 3),
        ("sh:minListLength 9; sh:uniqueMembers true; sh:memberShape [ sh:pattern '^[1-9]$' ]", [9], 9),
        ("sh:minListLength 3; sh:node [ sh:maxListLength 3; sh:memberShape [ sh:minListLength 2 ] ]", [3], 3),
    ],
)
def test_the_list_constraints_of_shacl_1_2_are_met(made, constraints, lengths, distinct):
    data = made(shape(constraints))
    assert data.report["rounds"] == 1, "the solver needed no repair"
    for found in lists(data):
        assert len(found) in lengths
        assert distinct in (None, len(set(found)))


def test_a_focus_node_may_be_a_list(made):
    data = made(":S sh:targetClass :A; sh:memberShape [ sh:class :B ]; sh:minListLength 3 .")
    assert [len(members(data.graph, head)) for head in data.of("A")] == [3, 3, 3]


def test_list_lengths_that_clash_are_refuted(made):
    data = made(
        shape("sh:minListLength 3; sh:node [ sh:maxListLength 2 ]") + ":T sh:targetClass :B; sh:nodeKind sh:IRI ."
    )
    assert data.left_out[":A"]["reason"].startswith("cannot be satisfied")


@pytest.mark.parametrize("start", ["", ":p"])
def test_a_list_has_the_members_that_several_paths_ask_for(made, start):
    on_members = f"sh:property [ sh:path ({start} {MEMBERS}); {{}} ]".format
    dates = "sh:qualifiedMinCount 2; sh:qualifiedValueShape [ sh:datatype xsd:date ]"
    asked = "; ".join(map(on_members, ("sh:hasValue 1, 2", "sh:hasValue 3", dates, "sh:minCount 6")))
    data = made(shape("sh:maxCount 1", f"; {asked}") if start else shape(f"sh:maxCount 1; {asked}"))
    assert all(len(found) >= 6 for found in lists(data))


def test_a_list_is_not_ended_early_by_a_shape_that_asks_for_its_end(made):
    ends = "sh:property [ sh:path [ sh:oneOrMorePath rdf:rest ]; sh:hasValue () ]"
    data = made(shape(f"{ends}; sh:property [ sh:path ({MEMBERS}); sh:minCount 3 ]"))
    assert all(len(found) >= 3 for found in lists(data))


def test_a_list_that_could_never_end_is_given_up(made):
    endless = ":L sh:property [ sh:path rdf:first; sh:minCount 1 ], [ sh:path rdf:rest; sh:minCount 1; sh:node :L ] ."
    data = made(shape("sh:node :L") + endless + ":T sh:targetClass :B; sh:nodeKind sh:IRI .")
    assert data.left_out[":A"]["reason"].startswith("was not solved")
