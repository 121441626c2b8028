"""With a model, the model decides what is true and the solver only what is valid. The models here are scripted."""

import pytest
import rdflib
from cast import DONE, EMPTY_PLAN, TOOLS_MODE, by_turn, fill, section
from rdflib import RDF, RDFS, Literal
from scripted_model import Call

from owlsmith.core.generation.agents.requested_facts import place_in

NS, EX = rdflib.Namespace("http://example.org/ns#"), rdflib.Namespace("https://example.org/data/")
LANGUAGE = "http://publications.europa.eu/resource/authority/language/"
SHAPES = """@prefix dct: <http://purl.org/dc/terms/> .
:Report a owl:Class, sh:NodeShape; sh:property
    [ sh:path dct:title; sh:minCount 1; sh:nodeKind sh:Literal ],
    [ sh:path :code; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:string ],
    [ sh:path :pages; sh:maxCount 1; sh:datatype xsd:integer ],
    [ sh:path :author; sh:minCount 1; sh:maxCount 1; sh:class :Person ],
    [ sh:path dct:language; sh:minCount 1; sh:maxCount 1; sh:class dct:LinguisticSystem ] .
:Person a owl:Class, sh:NodeShape; sh:property [ sh:path :email; sh:maxCount 1; sh:datatype xsd:string ] .
:Meteor a owl:Class, sh:NodeShape .
"""


def thing(id, cls, label, **more):
    return {"id": id, "class": cls, "label": label, "note": "", **more}


THINGS = [thing("r", ":Report", "Air"), thing("a", ":Person", "Ann Peeters"), thing("b", ":Person", "Bart Claes")]
PLAN = EMPTY_PLAN | {"things": THINGS}
STORY = PLAN | {"links": [{"subject": "r", "property": ":author", "object": "b"}]}


def answering(**changes):
    """Fills the form as usual, but for these nodes."""

    def script(request):
        answers = fill(request)
        for node, change in ((name.replace("_", "-"), change) for name, change in changes.items()):
            if node in answers:
                answers[node] = change and answers[node] | change
        return answers

    return script


@pytest.fixture
def generate(stage):
    def run(request=None, settings=None, shapes=SHAPES, **parts):
        play = stage(shapes=shapes, settings=settings or {"workers": 1}, **{"plan": PLAN} | parts)
        result = play.run(**{"richness": "balanced"} | (request or {}))
        assert result["status"] == "accepted"
        return rdflib.Graph().parse(data=result["data"], format="turtle"), result["report"], play

    return run


def test_an_optional_value_can_be_declined_and_a_required_one_cannot(generate):
    data, report, play = generate(fill=answering(report_1={":pages": None, ":code": None}))
    assert (None, NS.pages, None) not in data and (EX["report-1"], NS.code, None) in data
    assert "fill :code (text) - not accepted" in play.asked("fill")[-1].text
    assert [(p["name"], p["cause"]) for p in report["unused_properties"]] == [(":pages", "declined")]
    assert report["left_out"] == []


@pytest.mark.parametrize(("chosen", "name"), [("person-1", "Ann Peeters"), ("person-2", "Bart Claes")])
def test_the_model_chooses_the_target_of_a_link_that_the_solver_drew(generate, chosen, name):
    data, _, play = generate(fill=answering(report_1={":author": chosen}))
    assert str(data.value(data.value(EX["report-1"], NS.author), RDFS.label)) == name
    assert ":author" not in section(play.asked("review")[0], "guessed_links")


def test_a_node_that_the_solver_added_can_be_left_out_but_not_one_of_the_plan(generate):
    data, report, _ = generate(fill=answering(meteor_1=None, person_1=None))
    assert (None, RDF.type, NS.Meteor) not in data and (EX["person-1"], RDF.type, NS.Person) in data
    (entry,) = report["left_out"]
    assert entry["name"] == ":Meteor" and "model" in entry["reason"]


def test_an_agent_deletes_a_node_with_its_tools(generate):
    calls = [Call("triplestore_remove", {"subject": node}) for node in ("ex:meteor-1", "ex:person-1")]
    data, _, play = generate(settings=TOOLS_MODE, work=by_turn(calls, DONE))
    assert (None, RDF.type, NS.Meteor) not in data
    assert "it is part of the plan" in play.results("work")[1]


def test_the_editor_has_the_triple_tools(generate):
    edit = Call("triplestore_add", {"turtle": "ex:report-1 :pages 48 .", "replace": True})
    data, _, _ = generate(settings={"workers": 2}, finalise=edit)
    assert data.value(EX["report-1"], NS.pages).toPython() == 48


def test_a_model_that_declines_everything_leaves_the_solver_s_data(generate):
    def nothing(request):
        return {node: dict.fromkeys(values) for node, values in fill(request).items()}

    data, _, _ = generate({"counts": {":Person": 6}}, fill=nothing)
    assert (None, NS.email, None) in data


def test_with_a_prompt_the_story_outranks_coverage_unless_the_data_is_to_be_rich(generate):
    for request, has_meteor in (({"prompt": "A report"}, False), ({"prompt": "A report", "richness": "rich"}, True)):
        data, _, _ = generate(request, plan=STORY)
        assert ((None, RDF.type, NS.Meteor) in data) == has_meteor
    assert (None, RDF.type, NS.Meteor) in generate(plan=STORY)[0]


def test_texts_come_in_each_of_the_plan_s_languages_where_the_shapes_allow_tags(generate):
    texts = {"dct:title": ["Luchtkwaliteit@nl", "Air quality@en"], ":code": "info@nl"}
    data, report, play = generate(plan=PLAN | {"language": "nl, en"}, fill=answering(report_1=texts))
    titles = {Literal("Luchtkwaliteit", lang="nl"), Literal("Air quality", lang="en")}
    assert set(data.objects(EX["report-1"], rdflib.DCTERMS.title)) == titles
    assert data.value(EX["report-1"], NS.code) == Literal("info@nl")
    assert "fill dct:title (text, 1 to 2, @nl @en)" in play.asked("fill")[0].text
    assert report["plan"]["language"] == "nl, en"


@pytest.mark.parametrize(
    ("label", "given", "expected", "sent_back"),
    [
        ("Nederlands", f"{LANGUAGE}NLD", f"{LANGUAGE}NLD", False),
        ("Nederlands", "", f"{LANGUAGE}NLD", False),
        ("Nederlands", f"{LANGUAGE}ENG", f"{LANGUAGE}NLD", True),
        ("Nederlands", ":Meteor", f"{LANGUAGE}NLD", True),
        ("West Frisian", f"{LANGUAGE}FRY", f"{LANGUAGE}FRY", False),
    ],
)
def test_a_planned_thing_has_the_iri_that_agrees_with_its_label(generate, label, given, expected, sent_back):
    things = [*THINGS, thing("l", "dct:LinguisticSystem", label, iri=given)]
    links = [{"subject": "r", "property": "dct:language", "object": "l"}]
    data, _, play = generate(plan=PLAN | {"things": things, "links": links})
    assert str(data.value(EX["report-1"], rdflib.DCTERMS.language)) == expected
    assert len(play.asked("plan")) == 1 + sent_back


def test_a_worker_can_put_the_right_code_in_place_of_the_solver_s(generate):
    data, _, _ = generate(fill=answering(report_1={"dct:language": f"{LANGUAGE}FRY"}))
    assert set(data.subjects(RDF.type, rdflib.DCTERMS.LinguisticSystem)) == {rdflib.URIRef(f"{LANGUAGE}FRY")}


def test_what_a_prompt_says_for_certain_survives_a_useless_model(generate):
    useless = dict.fromkeys(("plan", "fill", "delegate"), "Hello!")
    data, _, _ = generate({"prompt": "Three reports in Ghent"}, **useless)
    reports = set(data.subjects(RDF.type, NS.Report))
    assert len(reports) == 3
    assert any("Ghent" in value for value in data.objects() if isinstance(value, Literal))


def test_a_place_that_the_model_has_named_is_not_added(generate):
    data, _, _ = generate({"prompt": "A report in Ghent"}, fill=answering(report_1={"dct:title": "Lucht in Gent"}))
    assert not any("Ghent" in value for value in data.objects() if isinstance(value, Literal))


@pytest.mark.parametrize(
    ("prompt", "place"),
    [
        ("the catalogue of the city of Ghent, in Dutch", "Ghent"),
        ("a clinic near San Luis Obispo", "San Luis Obispo"),
        ("orders in May, written in French, in JSON", ""),
        ("a bakery in Århus", "Århus"),
        ("a fault in écluse 4", ""),
    ],
)
def test_the_place_of_a_request(prompt, place):
    assert place_in(prompt) == place
