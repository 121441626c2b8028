import pytest

from owlsmith.adapters.examples import examples
from owlsmith.core.errors import InputError
from owlsmith.core.generation.examples.classes import file_stems
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.terms import local_name

STAFF = """
:Person a owl:Class . :Team a owl:Class . :Badge a owl:Class . :Planet a owl:Class .
:Manager a owl:Class ; rdfs:subClassOf :Person .
:Intern a owl:Class ; rdfs:subClassOf :Person .
:Grade a owl:Class ; owl:oneOf ( :junior :senior ) . :junior a :Grade . :senior a :Grade .
:birthDate a owl:DatatypeProperty ; rdfs:domain :Person ; rdfs:range xsd:date .
:grade a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Grade .
:hasBadge a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Badge .
:leads a owl:ObjectProperty ; rdfs:domain :Manager ; rdfs:range :Team .
"""
RECORDS = """
:Element a owl:Class, sh:NodeShape ; sh:property [ sh:path rdf:type ; sh:not [ sh:hasValue :Element ] ],
    [ sh:path :stamp ; sh:class :Stamp ; sh:minCount 1 ; sh:maxCount 1 ] .
:Stamp a owl:Class, sh:NodeShape ; sh:property [ sh:path :created ; sh:datatype xsd:dateTime ; sh:minCount 1 ] .
:File a owl:Class ; rdfs:subClassOf :Element .
:Link a owl:Class, sh:NodeShape ; rdfs:subClassOf :Element ;
    sh:property [ sh:path :from ; sh:class :File ; sh:minCount 1 ], [ sh:path :to ; sh:class :File ; sh:minCount 1 ] .
:Elsewhere a owl:Class .
"""


def by_name(found):
    return {local_name(example.instance.cls): example for example in found.examples}


def shown(example):
    return {("^" if fact.step.inverse else "") + local_name(fact.step.predicate) for fact in example.instance.facts}


def typed(example, name):
    return [s for s, p, o in example.instance.triples if local_name(p) == "type" and local_name(o) == name]


@pytest.fixture
def staff(inline):
    return by_name(examples([inline(STAFF)], reasoner="rdfs"))


def test_a_subclass_shows_its_own_property_and_not_what_it_inherits(staff):
    assert shown(staff["Manager"]) == {"leads"}
    assert shown(staff["Person"]) >= {"birthDate", "grade"}


def test_a_class_with_no_property_is_shown_in_use_or_with_an_inherited_fact(staff):
    assert shown(staff["Badge"]) == {"^hasBadge"}
    assert [fact.is_own for fact in staff["Intern"].instance.facts] == [False]
    assert shown(staff["Planet"]) == set() and typed(staff["Planet"], "Planet")


def test_a_value_is_a_plain_instance_of_the_class_that_is_asked_for(inline):
    ontology = STAFF + ":Team rdfs:subClassOf [ owl:onProperty :coach ; owl:someValuesFrom :Person ] ."
    (team,) = examples([inline(ontology)], classes=["Team"], reasoner="rdfs").examples
    (coach,) = (o for _, p, o in team.instance.triples if local_name(p) == "coach")
    assert coach in typed(team, "Person")


def test_the_inputs_sample_data_is_not_repeated(inline):
    stamp = ':created "2020-01-01T00:00:00Z"^^xsd:dateTime'
    samples = "".join(f":f{n} a :File ; :stamp :s{n} . :s{n} a :Stamp ; {stamp} . " for n in range(3))
    link = by_name(examples(shapes=[inline(RECORDS + samples)]))["Link"]
    assert not {"f0", "f1", "f2"} & {local_name(o) for _, _, o in link.instance.triples}


def test_an_enumeration_is_shown_by_a_use_of_a_listed_member(staff):
    assert shown(staff["Grade"]) == {"^grade"}
    assert list(map(local_name, typed(staff["Grade"], "Grade"))) == ["junior"]


@pytest.mark.parametrize(
    "turtle",
    [
        ":A a owl:Class ; owl:oneOf ( :x :y ) . :B rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :A ] .",
        ":S sh:targetClass :A ; sh:in ( :x :y ) . :T sh:targetClass :B ; sh:property [ sh:path :p ; sh:class :A ] .",
    ],
)
def test_listed_members_need_no_type_in_the_input(inline, turtle):
    found = by_name(examples([inline(turtle)], reasoner="rdfs"))
    assert (shown(found["A"]), shown(found["B"])) == ({"^p"}, {"p"})
    assert set(map(local_name, typed(found["B"], "A"))) in ({"x"}, {"y"})


def test_a_person_is_named_once_though_the_name_is_mapped_to_a_title(inline):
    ontology = """:Person a owl:Class .
    :name a owl:DatatypeProperty ; rdfs:domain :Person ; owl:equivalentProperty <http://purl.org/dc/terms/title> ."""
    (person,) = examples([inline(ontology)], reasoner="rdfs").examples
    (_, (_, predicate, name)) = person.instance.triples
    assert local_name(predicate) == "name" and len(name.split()) == 2


def test_an_abstract_class_is_shown_by_its_smallest_subclass(inline):
    found = examples(shapes=[inline(RECORDS)])
    element = by_name(found)["Element"]
    assert typed(element, "File") == [element.instance.focus] and not typed(element, "Element")
    assert list(map(local_name, found.without_shapes)) == ["Elsewhere"]


def test_nameless_nodes_are_shared_where_the_shapes_allow_it(inline):
    assert len(typed(by_name(examples(shapes=[inline(RECORDS)]))["Link"], "Stamp")) == 1
    own = ":Stamp sh:property [ sh:path [ sh:inversePath :stamp ] ; sh:maxCount 1 ] ."
    link = by_name(examples(shapes=[inline(RECORDS + own)]))["Link"]
    assert len(typed(link, "Stamp")) == len(typed(link, "File")) + 1


def test_a_sparql_constraint_and_a_target_node_are_met(inline, plain_pyshacl):
    shapes = """
    :S sh:targetClass :Offer ; sh:property [ sh:path :price ; sh:datatype xsd:decimal ], [ sh:path :title ] ;
        sh:sparql [ sh:select "SELECT $this WHERE { $this <http://example.org/ns#price> ?any }" ] .
    :T sh:targetNode :shop ; sh:property [ sh:path :name ; sh:minCount 1 ] .
    """
    (example,) = examples(shapes=[inline(shapes)]).examples
    assert plain_pyshacl(example.turtle, shapes)[0] and shown(example) == {"title"}


def test_an_unsatisfiable_class_is_left_out_with_its_axioms(inline):
    found = examples([inline(":A a owl:Class ; owl:disjointWith :B . :B a owl:Class . :C rdfs:subClassOf :A, :B .")])
    (omission,) = found.left_out
    assert list(by_name(found)) == ["A", "B"]
    assert omission.is_proven and ":A DisjointWith :B" in omission.axioms


def test_what_only_the_reasoner_sees_is_mended_or_left_out(inline):
    ontology = """
    :Car a owl:Class . :Person a owl:Class . :Robot a owl:Class ; owl:disjointWith :Person .
    :Android rdfs:subClassOf :Person, :Robot . :owner a owl:ObjectProperty ; rdfs:domain :Person .
    """
    shapes = """
    :Car owl:disjointWith :Person .
    :C sh:targetClass :Car ; sh:property [ sh:path :owner ; sh:class :Person ], [ sh:path :mileage ; sh:minCount 1 ] .
    :P sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ] .
    """
    unreasoned = by_name(examples([inline(ontology)], [inline(shapes, "shapes.ttl")], reasoner="rdfs"))
    assert "owner" in shown(unreasoned["Car"]) and "Android" in unreasoned
    found = examples([inline(ontology)], [inline(shapes, "shapes.ttl")])
    assert shown(by_name(found)["Car"]) == {"mileage"} and "owner" not in by_name(found)["Person"].turtle
    assert [local_name(omission.cls) for omission in found.left_out] == ["Android"] and not found.unchecked


@pytest.mark.parametrize("seed", [0, 1])
def test_a_class_gets_the_same_example_alone_as_among_all(library, seed):
    everything = by_name(examples([library], seed=seed, reasoner="rdfs"))
    some = by_name(examples([library], classes=["lib:Reading", "Loan", "magazine"], seed=seed, reasoner="rdfs"))
    assert list(some) == ["Loan", "Magazine", "Reading"]
    assert all(example.turtle == everything[name].turtle for name, example in some.items())


def test_an_unknown_class_and_shapes_without_classes_are_refused(library, inline):
    with pytest.raises(InputError, match=r"cannot give an example of 'Bok'.*Did you mean lib:Book"):
        examples([library], classes=["Bok"])
    with pytest.raises(InputError, match="no shape targets a class"):
        examples(shapes=[inline(":S sh:targetNode :a ; sh:property [ sh:path :p ; sh:minCount 1 ] .")])


def test_file_names_are_safe_and_differ_by_more_than_case():
    names = ["a#Agent", "b#Agent", "a#agent", "a#CON", "a#..%2F..%2Fx", "a#Bücher", "a#" + "漢" * 200, "a#%2A"]
    classes = [f"<http://example.org/{name}>" for name in names]
    stems = file_stems(classes, Prefixes({name: f"http://example.org/{name}#" for name in "ab"}))
    expected = ["a-Agent", "b-Agent", "a-agent-2", "CON-class", "x", "Bücher", "漢" * 33, "class"]
    assert [stems[cls] for cls in classes] == expected
