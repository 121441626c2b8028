import re

import pytest

from owlsmith.core.generation.values import Meanings, NodeValueWriter, Subject, ValueSpec
from owlsmith.core.ontology import Ontology
from owlsmith.core.ontology.embedded_examples import embedded_examples
from owlsmith.core.rdf.graph import Graph
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import local_name, text
from owlsmith.core.rdf.vocabulary import RDF, RDFS, XSD
from owlsmith.graphs import generate

NS = "http://example.org/ns#"
HEADER = """@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix sdo: <https://schema.org/> .
@prefix sk: <http://www.w3.org/2004/02/skos/core#> . @prefix terms: <http://purl.org/dc/terms/> ."""
WRITER = NodeValueWriter(2)


@pytest.fixture
def written(inline):
    """The values that a property gets on some nodes of a class, or None if none is believable."""

    def run(turtle: str, cls: str, name: str, datatype: str | None = XSD.string) -> list[str] | None:
        graph = parse(inline(f"{HEADER} :{cls} a owl:Class . {turtle}")["content"], "o.ttl").graph
        ontology, predicate = Ontology(graph), f"<{NS}{name}>"
        meanings, classes = Meanings(ontology, embedded_examples(graph, {"": NS})), list(ontology.told(f"<{NS}{cls}>"))
        examples = tuple(ontology.examples(predicate))
        plain = ValueSpec(predicate, datatype=datatype, name=meanings.name(predicate), examples=examples)
        spec = meanings.explained(plain, classes)
        if not meanings.is_believable(spec, classes):
            return None
        subjects = [Subject(f"<urn:x:{n}>", meanings.class_names(classes), n) for n in range(1, 13)]
        return [text(WRITER.describe(subject, [spec])[0]) for subject in subjects]

    return run


EMAIL, DATE = r"[\w.-]+@example\.org", r"\d{4}-\d\d-\d\d"


@pytest.mark.parametrize(
    ("turtle", "name", "form"),
    [
        (":zz owl:equivalentProperty sdo:email .", "zz", EMAIL),
        ("sdo:email owl:equivalentProperty :zz .", "zz", EMAIL),
        (":zz rdfs:subPropertyOf :yy . :yy rdfs:subPropertyOf sdo:email .", "zz", EMAIL),
        (":zz sk:closeMatch sdo:birthDate .", "zz", r"(19\d\d|2000)-.+"),
        (":zz rdfs:seeAlso sdo:telephone .", "zz", r"\+1 .+"),
        (":name sk:exactMatch foaf:familyName .", "name", r"\w+"),
        (':zz rdfs:label "adresse de courriel"@fr, "courriel"@fr .', "zz", f"{EMAIL}|.+, .+"),
        (':zz rdfs:label "Geburtsdatum"@de .', "zz", r"(19\d\d|2000)-.+"),
        (':reach rdfs:comment "This property gives the e-mail address of a person." .', "reach", EMAIL),
        (':reach rdfs:comment "De datum waarop het gebeurde."@nl .', "reach", DATE),
        (':email rdfs:label "can be reached at" .', "email", EMAIL),
        (":telefonnummer a owl:DatatypeProperty .", "telefonnummer", r"\+1 .+"),
        (":fechaNacimiento a owl:DatatypeProperty .", "fechaNacimiento", r"(19\d\d|2000)-.+"),
        (':ann a :Person ; :rank "colonel" . :bob a :Person ; :rank "major" .', "rank", "colonel|major"),
        (""":Person sk:example 'ex:ann a :Person ; :badge "B-4471" .' .""", "badge", r"B-\d{4}"),
    ],
)
def test_a_property_means_what_the_ontology_says(written, turtle, name, form):
    assert all(re.fullmatch(form, value) for value in written(turtle, "Person", name))


@pytest.mark.parametrize(
    ("turtle", "low", "high"),
    [
        (':zz rdfs:comment "How hard it is, on a scale from 100 to 110." .', 100, 110),
        (':zz rdfs:comment "Härte, zwischen 20 und 30."@de .', 20, 30),
        (':zz terms:subject :c . :c sk:definition "het aantal pogingen waarin het lukt." .', 1, 9),
        (":a a :Widget ; :zz 700 . :b a :Widget ; :zz 800 . :c a :Widget ; :zz 900 . :d a :Other ; :zz 1 .", 700, 900),
    ],
)
def test_a_number_stays_in_the_range_that_the_ontology_implies(written, turtle, low, high):
    assert all(low <= int(value) <= high for value in written(turtle, "Widget", "zz", XSD.integer))


@pytest.mark.parametrize(
    ("turtle", "cls", "name", "datatype"),
    [
        ("", "Widget", "flavour", XSD.string),
        ("", "Widget", "flavour", XSD.integer),
        ("", "Widget", "flavour", XSD.anyURI),
        ("", "Widget", "description", XSD.string),
        ("", "Widget", "treatmentHistory", XSD.string),
        ("", "Organization", "gender", XSD.string),
        ("", "Person", "numberOfParts", XSD.integer),
        (":name a owl:DatatypeProperty .", "Widget", "name", XSD.string),
        (':status rdfs:comment "The value that a comparison starts from." .', "Rule", "status", XSD.string),
        (
            ':Pump a owl:Class . :Fan a owl:Class . :zz rdfs:comment "A mark (e.g. pump, fan)." .',
            "Fan",
            "zz",
            XSD.string,
        ),
        (":title owl:equivalentProperty foaf:title .", "Place", "title", XSD.string),
    ],
)
def test_no_value_is_believable_without_a_reason(written, turtle, cls, name, datatype):
    assert written(turtle, cls, name, datatype) is None


@pytest.mark.parametrize(
    ("turtle", "cls"),
    [
        (":Zz owl:equivalentClass foaf:Person .", "Zz"),
        (":Zz sk:broadMatch sdo:Person .", "Zz"),
        (':Umpire rdfs:comment "An umpire is a person who keeps order." .', "Umpire"),
        ("", "Mitarbeiter"),
    ],
)
def test_a_class_means_what_the_ontology_says(written, turtle, cls):
    names = written(f"{turtle} :name a owl:DatatypeProperty .", cls, "name")
    assert all(re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", name) and cls not in name for name in names)


def test_a_result_is_measured_though_its_definition_calls_it_a_value(written):
    turtle = ':simpleResult rdfs:comment "The simple value of an observation." .'
    assert all(16 <= float(one) <= 27 for one in written(turtle, "TemperatureObservation", "simpleResult", None))


def test_a_name_that_is_made_for_a_class_is_no_numbered_class_name(written):
    names = written(":name a owl:DatatypeProperty ; rdfs:domain :Quarry .", "Quarry", "name")
    assert len(set(names)) == len(names) and all(re.fullmatch(r"[A-Z][a-z]+ Quarry", name) for name in names)


def test_the_names_of_the_ontology_s_individuals_are_not_copied(written):
    assert "Ann Lee" not in written(':ann a :Person ; :name "Ann Lee" .', "Person", "name")


def test_only_things_with_real_names_get_a_label(inline):
    ontology = inline(":Person a owl:Class . :Hospital a owl:Class . :Meter a owl:Class . :Measurement a owl:Class .")
    data = parse(generate.invoke({"ontologies": [ontology]})["data"], "data.ttl").graph
    labelled = {local_name(data.value(node, RDF.type)) for node, _ in data.pairs(RDFS.label)}
    assert labelled == {"Person", "Hospital"}


def test_a_property_is_a_link_by_its_use_or_because_it_is_well_known(inline):
    graph = parse(inline(':a :shape [ :text "x" ] .')["content"], "o.ttl").graph
    is_link = Meanings(Ontology(graph), Graph()).is_link
    assert is_link(f"<{NS}shape>") and is_link("<http://qudt.org/schema/qudt/hasUnit>")
    assert not is_link(f"<{NS}text>") and not is_link(f"<{NS}unused>")


FURNITURE = ":Table a owl:Class . :Chair a owl:Class ."


@pytest.mark.parametrize(("cls", "values"), [("Table", {"Oak", "Pine"}), ("Chair", {"Cane", "Pine"})])
def test_an_example_loses_its_gloss_and_keeps_to_the_class_that_it_names(written, cls, values):
    turtle = f'{FURNITURE} :zz sk:example "Oak (for a Table)", "Cane (about a Stool or Chair)", "Pine (the cheapest)" .'
    assert set(written(turtle, cls, "zz")) == values


@pytest.mark.parametrize(
    ("turtle", "name"),
    [
        (':name a owl:DatatypeProperty ; sk:example "Lyon", "Ada Byron" .', "name"),
        (""":zz rdfs:comment "The scheme. Free text. Example: 'Honey grading'." .""", "zz"),
        (""":zz rdfs:comment "It may be a word such as 'unknown'." .""", "zz"),
        (":zz rdfs:subPropertyOf :uuid .", "zz"),
        (':zz rdfs:comment "Link a kiln to the ZZs computed from it." .', "zz"),
        (':zz rdfs:comment "Time added to a firing." .', "zz"),
        (":title rdfs:domain :Calibration .", "title"),
        ("", "addressLine4"),
    ],
)
def test_a_text_that_would_mislead_is_left_out(written, turtle, name):
    assert written(turtle, "Calibration", name) is None


@pytest.mark.parametrize(
    ("turtle", "name", "form"),
    [
        (":stockNumber rdfs:subPropertyOf :uuid .", "stockNumber", r"STO-\d+"),
        (":isrc rdfs:subPropertyOf :uuid .", "isrc", r"US\w{3}\d{7}"),
        ("", "shirtNumber", r"\d\d?"),
        ("", "timeElapsed", r"PT\d+M\d+S"),
        (':duration rdfs:comment "How long it takes, in minutes." .', "duration", r"\d+"),
        ("", "addressLine3", r"Building \w"),
    ],
)
def test_a_text_has_the_form_that_its_own_name_and_unit_call_for(written, turtle, name, form):
    assert all(re.fullmatch(form, value) for value in written(turtle, "Widget", name))


@pytest.mark.parametrize(
    ("cls", "name", "low", "high"),
    [
        ("Song", "duration", 120_000, 420_000),
        ("Request", "duration", 5, 900),
        ("Box", "recordCount", 1, 9),
        ("Dataset", "recordCount", 1000, 500_000),
    ],
)
def test_a_number_has_the_scale_of_its_unit_and_its_node(written, cls, name, low, high):
    values = [int(value) for value in written(':duration rdfs:comment "Given in ms." .', cls, name, XSD.integer)]
    assert low <= min(values) <= max(values) <= high
    assert name != "duration" or max(values) > 30


AGENTS = ':Agent a owl:Class ; rdfs:comment "A person or a group that acts." .'


@pytest.mark.parametrize(
    ("turtle", "cls", "form"),
    [
        ("", "Team", r"\w+ Team"),
        ("", "Group", r"\w+ Group"),
        (":Artist a owl:Class . :DanceGroup rdfs:subClassOf :Artist .", "DanceGroup", r"\w+ Dance Group"),
        (f"{AGENTS} :Household rdfs:subClassOf :Agent .", "Household", r"\w+ Household"),
        (f"{AGENTS} :Position rdfs:subClassOf :Agent .", "Position", None),
        ("", "Role", None),
        (":Employee a owl:Class .", "Role", ".+"),
    ],
)
def test_a_name_suits_the_class_in_the_context_of_its_ontology(written, turtle, cls, form):
    names = written(f":name a owl:DatatypeProperty . {turtle}", cls, "name")
    assert all(re.fullmatch(form, name) for name in names) if form else names is None


def test_a_team_is_an_office_only_where_the_ontology_is_about_work(written):
    assert set(written("", "Team", "name")).isdisjoint(written(":Employee a owl:Class .", "Team", "name"))


def test_a_role_is_a_job_only_where_the_ontology_is_about_work(written):
    assert written("", "Person", "role") is None
    assert written(":Department a owl:Class .", "Person", "role")


def test_a_property_that_names_its_own_class_repeats_the_name(written):
    assert written("", "Company", "companyName") == written("", "Company", "name")
