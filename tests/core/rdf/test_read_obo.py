import random

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.obo_tags import OBO, OBO_IN_OWL
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import literal
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS, XSD
from owlsmith.core.rdf.write import serialise

CAT, ANIMAL, ZOO = OBO.ZOO_1, OBO.ZOO_2, OBO["zoo.owl"]


def read(clauses="", header="", after=""):
    return parse(f"{header}\nontology: zoo\n\n[Term]\nid: ZOO:1\n{clauses}\nis_a: ZOO:2 ! animal\n{after}", "a").graph


@pytest.mark.parametrize(
    ("clause", "prop", "value"),
    [
        (
            r"xref: https://example.org/wiki/Category\:Cat",
            OBO_IN_OWL.hasDbXref,
            "https://example.org/wiki/Category:Cat",
        ),
        ('xref: Web Book:110-63-4 "Registry Number"', OBO_IN_OWL.hasDbXref, "Web Book:110-63-4"),
        ("xref: http://example.org/#!/a,b[1]|<c>", OBO_IN_OWL.hasDbXref, "http://example.org/#!/a,b[1]|<c>"),
        ("xref_analog: A:1", OBO_IN_OWL.hasDbXref, "A:1"),
        ("name: (?<=K)(?!P) ! a comment", RDFS.label, "(?<=K)(?!P)"),
        ('name: 5" claw', RDFS.label, '5" claw'),
        ("comment: driver P{Gal4}x[1] and {more}", RDFS.comment, "driver P{Gal4}x[1] and {more}"),
        ("comment: one \\\ntwo", RDFS.comment, "one two"),
        ('def: "Hello ! [there]" []', OBO.IAO_0000115, "Hello ! [there]"),
        ('def: "no list"', OBO.IAO_0000115, "no list"),
        ('def: "a "big" cat" [A:1]', OBO.IAO_0000115, 'a "big" cat'),
        ('def: "two\nlines" []', OBO.IAO_0000115, "two\nlines"),
        ('def: "never closed', OBO.IAO_0000115, '"never closed'),
        ('synonym: "puss" []', OBO_IN_OWL.hasRelatedSynonym, "puss"),
        ('synonym: "puss" EXACT', OBO_IN_OWL.hasExactSynonym, "puss"),
        ('narrow_synonym: "kitten" []', OBO_IN_OWL.hasNarrowSynonym, "kitten"),
        ("creation_date: last Tuesday", OBO_IN_OWL.creation_date, "last Tuesday"),
        ('property_value: ZOO:note "no datatype"', OBO.ZOO_note, "no datatype"),
        ("property_value: ZOO:note bare xsd:string", OBO.ZOO_note, "bare"),
        ("my-own-tag: kept", OBO_IN_OWL["my-own-tag"], "kept"),
        ("relationship: half", OBO_IN_OWL.relationship, "half"),
    ],
)
def test_an_odd_clause_is_kept_and_so_is_what_follows(clause, prop, value):
    graph = read(clause)
    assert list(graph.objects(CAT, prop)) == [literal(value)]
    assert list(graph.objects(CAT, RDFS.subClassOf)) == [ANIMAL]


@pytest.mark.parametrize("date", ["2021-03-04", "31:02:2021 25:61", "4:3:21", "Thu Mar  4 10:00:00 2021"])
def test_a_header_may_start_with_any_date(date):
    assert read(header=f"date: {date}").value(ZOO, OBO_IN_OWL.date) == literal(date)


def test_a_comment_needs_no_space_after_an_identifier():
    assert set(read("is_a: ZOO:3! pet").objects(CAT, RDFS.subClassOf)) == {ANIMAL, OBO.ZOO_3}


def test_a_qualifier_needs_no_space_after_an_identifier():
    assert set(read('is_a: ZOO:3{source="x"}').objects(CAT, RDFS.subClassOf)) == {OBO.ZOO_3, ANIMAL}


def test_xrefs_descriptions_and_qualifiers_annotate_their_axiom():
    graph = read(r'def: "A cat." [A:1 "one, two", B:x\,y] {source="me"}')
    (axiom,) = graph.subjects(RDF.type, OWL.Axiom)
    assert set(graph.objects(axiom, OBO_IN_OWL.hasDbXref)) == {'"A:1"', '"B:x,y"'}
    assert graph.value(axiom, OBO_IN_OWL.source) == '"me"'
    (described,) = graph.subjects(OWL.annotatedSource, axiom)
    assert (graph.value(described, OWL.annotatedTarget), graph.value(described, RDFS.label)) == ('"A:1"', '"one, two"')


@pytest.mark.parametrize(
    ("qualifiers", "predicate", "value"),
    [
        ("", OWL.someValuesFrom, OBO.ZOO_3),
        ('{all_only="true"}', OWL.allValuesFrom, OBO.ZOO_3),
        ("{cardinality=4}", OWL.qualifiedCardinality, literal("4", XSD.nonNegativeInteger)),
        ('{maxCardinality="0"}', OWL.maxQualifiedCardinality, literal("0", XSD.nonNegativeInteger)),
    ],
)
def test_a_relationship_is_the_restriction_that_its_qualifiers_ask_for(qualifiers, predicate, value):
    graph = read(f"relationship: has_part ZOO:3 {qualifiers}", after="[Typedef]\nid: has_part\nxref: BFO:0000051")
    (restriction,) = graph.subjects(OWL.onProperty, OBO.BFO_0000051)
    assert (CAT, RDFS.subClassOf, restriction) in graph
    assert set(graph.about(restriction)) - {RDF.type, OWL.onProperty, OWL.onClass} == {predicate}
    assert graph.value(restriction, predicate) == value


def test_chains_definitions_instances_and_owl_axioms_arrive():
    graph = read(
        "intersection_of: ZOO:2",
        rf"owl-axioms: Ontology(\nDisjointClasses({CAT} {OBO.ZOO_4}))" + "\nimport: bfo\ndata-version: 2",
        "[Term]\nid: ZOO:1\nintersection_of: R:1 ZOO:3\n[Typedef]\nid: R:1\ntransitive_over: R:2\nis_transitive: true\n"
        "[Instance]\nid: ZOO:tom\ninstance_of: ZOO:1\nrelationship: R:1 ZOO:paw",
    )
    genus, differentia = graph.items(graph.value(graph.value(CAT, OWL.equivalentClass), OWL.intersectionOf))
    assert (genus, graph.value(differentia, OWL.someValuesFrom)) == (ANIMAL, OBO.ZOO_3)
    assert graph.items(graph.value(OBO.R_1, OWL.propertyChainAxiom)) == [OBO.R_1, OBO.R_2]
    assert list(graph.subjects(RDF.type, OWL.Ontology)) == [ZOO]
    assert set(graph) >= {
        (OBO.R_1, RDF.type, OWL.TransitiveProperty),
        (CAT, OWL.disjointWith, OBO.ZOO_4),
        (OBO.ZOO_tom, RDF.type, CAT),
        (OBO.ZOO_tom, OBO.R_1, OBO.ZOO_paw),
        (ZOO, OWL.imports, OBO["bfo.owl"]),
        (ZOO, OWL.versionIRI, OBO["zoo/2/zoo.owl"]),
    }


@pytest.mark.parametrize(("clause", "line"), [("name cat", 6), ("id: ZOO:9", 4), ("[Term]\nname: nameless", 6)])
def test_what_is_not_obo_is_refused_with_its_line(clause, line):
    with pytest.raises(InputError, match="OBO format") as raised:
        read(clause)
    assert raised.value.line == line


def test_no_value_makes_a_file_unreadable_or_its_rdf_unwritable():
    draw = random.Random(0)
    tags = ["xref", "def", "synonym", "name", "property_value", "relationship", "is_a", "union_of", "alt_id", "subset"]
    pieces = [*'"[]{}!,=: <>|%é', "\\:", "\\ ", '\\"', "A:1", "http://x/", "EXACT", '{a="b"}', "xsd:int"]
    for _ in range(500):
        graph = read(f"{draw.choice(tags)}: {''.join(draw.choices(pieces, k=draw.randrange(9)))}")
        assert (CAT, RDFS.subClassOf, ANIMAL) in graph
        assert len(parse(serialise(graph, "turtle", {}), "a.ttl").graph) == len(graph)
