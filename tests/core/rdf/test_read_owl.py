import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf import read_owl
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import OWL, RDF, RDFS, XSD

EX = "http://example.org/zoo#"
SAMPLES = {
    "functional": f"""# Saved by hand (once
Prefix(:=<{EX}>)
Ontology(<http://example.org/zoo> Import(<http://example.org/core>)
Declaration(Class(:Cat)) Declaration(DataProperty(:legs))
AnnotationAssertion(rdfs:label :Cat "Chat é@fr"^^rdf:PlainLiteral)
AnnotationAssertion(rdfs:comment :Cat "")
SubClassOf(:Cat DataMaxCardinality(1 :legs))
DataPropertyRange(:legs xsd:integer)
DisjointClasses(:Cat :Dog :Eel)
)""",
    "manchester": f"""Prefix: : <{EX}>
Ontology: <http://example.org/zoo>
Import: <http://example.org/core>
DataProperty: legs
    Range: integer
Class: Cat
    Annotations: rdfs:label "Chat é"@fr, rdfs:comment ""
    SubClassOf: legs max 1
DisjointClasses: Cat, Dog, Eel""",
    "owl/xml": f"""<?xml version="1.0"?>
<Ontology xmlns="{OWL}" xml:base="http://example.org/zoo" ontologyIRI="http://example.org/zoo">
<Prefix name="" IRI="{EX}"/>
<Import>http://example.org/core</Import>
<Declaration><Class IRI="#Cat"/></Declaration><Declaration><DataProperty abbreviatedIRI=":legs"/></Declaration>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Cat</IRI>
  <Literal xml:lang="fr" datatypeIRI="{RDF}PlainLiteral">Chat é</Literal></AnnotationAssertion>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:comment"/><AbbreviatedIRI>:Cat</AbbreviatedIRI>
  <Literal/></AnnotationAssertion>
<SubClassOf><Class IRI="#Cat"/><DataMaxCardinality cardinality="1"><DataProperty IRI="#legs"/></DataMaxCardinality>
</SubClassOf>
<DataPropertyRange><DataProperty IRI="#legs"/><Datatype abbreviatedIRI="xsd:integer"/></DataPropertyRange>
<DisjointClasses><Class IRI="#Cat"/><Class IRI="#Dog"/><Class IRI="#Eel"/></DisjointClasses>
</Ontology>""",
}


@pytest.mark.parametrize("syntax", SAMPLES)
def test_owl_syntaxes_map_to_the_standard_triples(syntax):
    document = parse(SAMPLES[syntax].replace("\n", "\r\n").encode("utf-16"), "zoo.owl")
    graph, cat = document.graph, f"<{EX}Cat>"
    assert document.prefixes[""] == EX
    assert ("<http://example.org/zoo>", OWL.imports, "<http://example.org/core>") in graph
    assert (graph.value(cat, RDFS.label), graph.value(cat, RDFS.comment)) == ('"Chat é"@fr', '""')
    assert graph.value(f"<{EX}legs>", RDFS.range) == XSD.integer
    (restriction,) = graph.objects(cat, RDFS.subClassOf)
    assert set(graph.about(restriction)) == {RDF.type, OWL.onProperty, OWL.maxCardinality}
    ((_, members),) = graph.pairs(OWL.members)
    assert graph.items(members) == [cat, f"<{EX}Dog>", f"<{EX}Eel>"]


def test_anonymous_individuals_stay_apart_from_restrictions():
    content = f"""<Ontology xmlns="{OWL}">
    <ClassAssertion><Class IRI="#A"/><AnonymousIndividual nodeID="bn1"/></ClassAssertion>
    <SubClassOf><Class IRI="#A"/><ObjectHasSelf><ObjectProperty IRI="#p"/></ObjectHasSelf></SubClassOf></Ontology>"""
    graph = parse(content, "a").graph
    (individual,) = graph.subjects(RDF.type, "<https://local.example/a#A>")
    assert individual not in graph.subjects(RDF.type, OWL.Restriction)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (SAMPLES["functional"].replace("SubClassOf", "SubClasOf"), 7, 'functional syntax: unexpected "SubClasOf'),
        (SAMPLES["functional"].replace(":Dog", "pets:Dog"), 9, "undefined prefix in pets:Dog"),
        (SAMPLES["manchester"].replace("SubClassOf", "Under"), 8, 'Manchester syntax: unexpected "Under'),
        (SAMPLES["owl/xml"].replace("DisjointClasses", "Apart"), 13, "OWL/XML: Unexpected tag"),
        ("Ontology(\nSubClassOf(<a> " + "ObjectComplementOf(" * 200, 2, "128 levels"),
        ("Ontology:\nClass: <a> SubClassOf: " + "<p> some " * 50_000 + "<b>", None, "very deep nesting"),
    ],
    ids=range(6),
)
def test_errors_point_into_the_users_file(content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse(content, "zoo.owl")
    assert raised.value.line == line


@pytest.mark.parametrize("content", SAMPLES.values(), ids=SAMPLES)
def test_without_the_extra_the_message_names_it(content, monkeypatch):
    monkeypatch.setattr(read_owl, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="install owlsmith's `owl` extra"):
        parse(content, "zoo.owl")


def test_each_group_of_disjoint_classes_keeps_its_annotations():
    groups = (f'DisjointClasses(Annotation(rdfs:comment "{last}") <urn:a> <urn:b> <urn:{last}>)' for last in "cd")
    graph = parse(f"Ontology({' '.join(groups)})", "a.ofn").graph
    found = {graph.value(node, RDFS.comment): graph.items(members)[2] for node, members in graph.pairs(OWL.members)}
    assert found == {'"c"': "<urn:c>", '"d"': "<urn:d>"}
