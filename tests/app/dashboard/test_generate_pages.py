"""Starting, steering and reading a generate run in Chromium, and the jobs that test an ontology."""

import re
from zipfile import ZipFile

import pytest
from browser_steps import MARKUP, ZOO, assert_inert, choose, downloaded, held_back, press, tab
from playwright.sync_api import expect

from owlsmith.core.rdf.parse import parse

AVIARY = f"""
: a owl:Ontology ; owl:imports <http://example.org/gone> .
:Bird a owl:Class ; rdfs:label "Pássaro"@pt . :Fish a owl:Class ; owl:disjointWith :Bird .
:Penguin rdfs:subClassOf :Bird, :Fish .
:C1 rdfs:subClassOf :Bird, [ owl:onProperty :P1 ; owl:someValuesFrom :Nest ] ; rdfs:label "Owl" .
:P1 a owl:ObjectProperty ; rdfs:label "sleeps in" . :Nest a owl:Class ; rdfs:comment "{MARKUP}" .
"""
SHAPE = ":Owl a owl:Class, sh:NodeShape ; sh:property [ sh:path :age ; sh:minCount 1 ; sh:maxCount 1 ; {} ] ."
AGED = SHAPE.format("sh:datatype xsd:integer")


@pytest.fixture
def start(page, server, inline):
    """Start a run without its form, and open it."""

    def started(turtle, context=None, **options):
        body = {"graph": "generate", "input": {"ontologies": [inline(turtle)], **options}, "context": context}
        id = page.request.post(f"{server.url}/runs", data=body).json()["id"]
        page.evaluate("id => location.hash = `#/runs/${id}`", id)
        return id

    return started


@pytest.fixture(scope="module")
def finished():
    return {}


@pytest.fixture
def aviary(page, start, finished):
    """The page of one finished run, which the tests that only read share."""
    if finished:
        page.evaluate("id => location.hash = `#/runs/${id}`", finished["aviary"])
    else:
        query = {"name": "owls.rq", "content": "SELECT ?owl { ?owl a <http://example.org/ns#C1> }"}
        finished["aviary"] = start(AVIARY, counts={"Owl": 25}, seed=4, queries=[query])
    expect(page.locator(".inspector h2")).to_be_visible()
    return page


def warnings(page):
    return page.get_by_role("list", name="Warnings")


def ask_for(page, wishes):
    page.get_by_label("What should change?").fill(wishes)
    press(page, "Ask for changes")
    return page.get_by_role("region", name="Your request").filter(has_text=wishes)


def test_a_failed_run_is_mended_in_its_form_and_no_message_names_a_flag(page, file):
    page.get_by_label("Ontologies", exact=True).set_input_files(file(ZOO + ":a :b ."))
    page.get_by_label("Seed").fill("7")
    page.get_by_text("More options").click()
    page.get_by_label("Locale").fill("nl_NL")
    press(page, "Generate")
    expect(page.get_by_role("link", name="Edit and run again")).to_be_visible()
    page.go_back()

    editor = page.get_by_label("Text of zoo.ttl")
    expect(page.get_by_role("alert")).to_contain_text("zoo.ttl, line 12: Turtle syntax error")
    expect(editor).to_be_focused()
    assert editor.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == ":a :b ."
    page.keyboard.press("Delete")
    page.get_by_label("Scenario").fill("A night at the zoo")
    press(page, "Generate")
    expect(page.locator(".problem")).to_have_text("a prompt needs a model. Name one in “Model”.")
    page.get_by_role("link", name="Edit and run again").click()
    page.get_by_label("Scenario").fill("")
    press(page, "Generate")
    expect(page.get_by_role("link", name="Download data.ttl")).to_be_visible()
    expect(page.get_by_role("list", name="Options").get_by_role("listitem")).to_have_text(["Seed 7", "Locale nl_NL"])
    expect(page.locator("#runs [aria-current]")).to_contain_text("seed 7, locale nl_NL")

    said = [
        "give it with --from, beside it",
        "--review human does not go with --triples",
        "owlsmith serve --store FILE",
    ]
    worded = page.evaluate("async said => said.map((await import('./dashboard/static/flags.js')).forThePage)", said)
    assert worded == [
        "give it under “Data to complete”, beside it",
        "“Stop for my approval” does not go with “Triples”",
        said[2],
    ]


def test_many_triples_are_ordered_and_the_heading_counts_towards_them(page, file):
    page.get_by_label("Ontologies", exact=True).set_input_files(file(ZOO))
    page.get_by_label("Triples").fill("3000000")
    press(page, "Generate")
    expect(page.locator("header .card")).to_contain_text(
        re.compile(r"validated [\d,]+ triples\d+% of 3,000,000 triples")
    )
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_two_files_of_one_name_are_both_used(page, file):
    zone = page.get_by_label("Ontologies", exact=True)
    for name, kept in (("Owl", "ontology.ttl"), ("Vet", "ontology (2).ttl")):
        zone.set_input_files(file(f":{name} a owl:Class .", "ontology.ttl"))
        expect(page.get_by_role("button", name=f"Remove {kept}")).to_be_visible()
    press(page, "Generate")
    assert {":Owl", ":Vet"} <= {*downloaded(page, "Download data.ttl").split()}


def test_an_edited_plan_holds_and_each_request_says_what_it_changed(page, server, start):
    server.working.set()
    start(ZOO, {"model": "openai:scripted"}, review="human")
    label = page.get_by_label("Label of thing 1")
    label.fill("Errol")
    press(page, "Add a thing")
    page.get_by_label("Label of thing 2").fill("Sam Reed")
    page.get_by_label("Class of thing 2").fill(":Vet")
    tab(page, "Progress")
    tab(page, "Review")
    expect(label).to_have_value("Errol")
    expect(page.get_by_role("region", name="Preview").get_by_role("button", name="Sam Reed")).to_be_visible()

    expect(ask_for(page, "Add a unicorn")).to_contain_text("Nothing changed")
    expect(label).to_have_value("Errol")
    press(page, "Approve")
    expect(page.get_by_text("ready for your approval")).to_be_visible()
    expect(ask_for(page, "Give owl-1 wheels")).to_contain_text("Nothing changed")
    expect(page.get_by_text("ready for your approval")).to_have_count(0)
    press(page, "Approve")
    assert all(name in downloaded(page, "Download data.ttl") for name in ("Errol", "Sam Reed"))
    tab(page, "Coverage")
    expect(page.get_by_text("from a plan that a person edited")).to_be_visible()


def test_with_no_model_a_request_is_said_not_to_be_followed(page, start):
    start(AGED, review="human")
    answer = ask_for(page, "Make them all Dutch")
    expect(answer).to_contain_text("This run has no model to read it")
    expect(answer.get_by_role("listitem").first).to_contain_text(re.compile("(Added|Removed) ex:"))


def test_a_rejected_plan_ends_plainly(page, start):
    start(ZOO, {"model": "openai:scripted"}, review="human")
    hint = page.get_by_role("region", name="Preview").get_by_text("It has none yet")
    expect(page.get_by_role("region", name="Preview").get_by_role("button", name="Hedwig")).to_be_visible()
    expect(hint).to_be_hidden()
    page.get_by_role("button", name="Remove thing 1").click()
    expect(hint).to_be_visible()
    press(page, "Reject")
    expect(page.get_by_text("You rejected the plan, so no data was made.")).to_be_visible()
    expect(page.locator("[download], .problem, .tiles")).to_have_count(0)
    expect(page.get_by_role("navigation", name="Views").get_by_role("link")).to_have_text(["Progress", "Agents"])


def test_the_heading_warns_of_a_useless_model(page, start):
    start(ZOO, {"model": "openai:scripted"}, prompt="Talk nonsense")
    expect(warnings(page)).to_contain_text("openai:scripted wrote none of the values")
    expect(warnings(page)).to_contain_text("gave no usable plan")


def test_the_heading_warns_of_open_doubts_and_leads_to_them(page, root, library):
    choose(page, "Integrate")
    page.get_by_label("Source ontology").set_input_files(library)
    page.get_by_label("Target ontology").set_input_files(root / "examples/bookshop.ttl")
    page.get_by_label("Stop so that").uncheck()
    press(page, "Integrate")
    expect(warnings(page)).to_contain_text("still in doubt")
    expect(page.get_by_label("Show")).to_have_value("all")
    warnings(page).locator("li", has_text="still in doubt").get_by_role("link").click()
    expect(page.get_by_label("Show")).to_have_value("doubts")


def test_all_that_a_job_did_not_check_is_listed(page, file):
    choose(page, "Counterexamples")
    page.get_by_label("SHACL shapes").set_input_files(file(SHAPE.format("sh:minLenght 1 ; sh:maxLenght 3")))
    press(page, "Make counterexamples")
    expect(warnings(page)).to_contain_text("and 1 more")
    page.get_by_text("Not checked: 2").click()
    for misspelt in ("sh:minLenght", "sh:maxLenght"):
        expect(page.locator("details[open] li", has_text=misspelt)).to_be_visible()


def test_a_missing_import_and_an_unsatisfiable_class_are_warned_of_and_explained(aviary):
    expect(aviary.locator(".title .pill")).to_have_attribute("data-tone", "warn")
    expect(warnings(aviary)).to_contain_text("1 import could not be loaded: http://example.org/gone")
    warnings(aviary).locator("li", has_text="1 class is unsatisfiable: :Penguin").get_by_role("link").click()
    row = aviary.get_by_role("row", name=":Penguin")
    expect(row.get_by_role("listitem")).to_contain_text(["DisjointWith", "SubClassOf", "SubClassOf"])
    unlabelled = aviary.locator("h3:text('Terms with no label') + * li")
    assert sorted(unlabelled.all_inner_texts()) == [":Fish", ":Nest", ":Penguin"]
    expect(aviary.get_by_text("No violation of the derived shapes in what was checked")).to_be_visible()


def test_a_class_is_found_with_all_its_instances_and_has_a_table(aviary):
    aviary.get_by_label("Find a node").press_sequentially("Owl\n")
    expect(aviary.locator(".results strong")).to_have_text("25 nodes")
    expect(aviary.locator(".results li")).to_have_count(25)
    press(aviary, "Draw all")
    expect(aviary.locator(".node")).to_have_count(25)
    aviary.get_by_role("link", name="Owl: 25 instances").click()
    tree = aviary.get_by_role("navigation", name="Classes")
    expect(tree.locator("li li [aria-current]")).to_have_text("Owl 25")
    expect(aviary.locator("tbody tr")).to_have_count(25)
    expect(aviary.get_by_role("columnheader", name="sleeps in")).to_be_visible()
    tree.get_by_role("button", name=re.compile(r"^Nest \d")).click()
    assert_inert(aviary)


def test_the_graph_is_expanded_dragged_filtered_and_linked_to_the_turtle(aviary):
    nodes, chosen = aviary.locator(".node"), aviary.locator(".node[aria-pressed=true]")
    tab(aviary, "Turtle")
    aviary.locator(".turtle a.subject").last.click()
    aviary.wait_for_url("**/graph/*")
    name = aviary.url.rpartition("%2F")[2].removesuffix("%3E")
    expect(aviary.locator(".inspector code")).to_have_text(f"ex:{name}")
    aviary.get_by_role("link", name="In Turtle").click()
    expect(aviary.locator(".hit .subject")).to_have_text(f"ex:{name}")
    tab(aviary, "Graph")

    aviary.get_by_label("Find a node").press_sequentially("Owl\n")
    press(aviary, "Draw all")
    expect(aviary.locator(".legend li")).to_have_text(["Owl 25"])
    # The panel follows the picture, and until then its buttons are those of the node before.
    expect(aviary.locator(".inspector h2")).to_have_text(chosen.get_attribute("aria-label").removesuffix(", Owl"))
    aviary.get_by_role("button", name="Expand").click()
    expect(aviary.locator(".edge-label.near").first).to_have_text("sleeps in")
    expect(aviary.locator(".edge-label.near").first).to_be_visible()
    other = aviary.locator(".node[aria-pressed=false]").first
    before = [node.get_attribute("transform") for node in (chosen, other)]
    chosen.locator("circle").drag_to(aviary.locator(".canvas svg"), target_position={"x": 30, "y": 30}, force=True)
    assert [node.get_attribute("transform") == was for node, was in zip((chosen, other), before, strict=True)] == [
        False,
        True,
    ]
    aviary.get_by_text("Edges").click()
    aviary.get_by_role("checkbox", name="sleeps in").uncheck()
    expect(aviary.locator(".edge")).to_have_count(0)
    aviary.locator(".legend").get_by_role("button", name="Owl").click()
    expect(nodes.filter(has=aviary.locator("title", has_text="owl"))).to_have_count(0)
    expect(nodes.first).to_have_attribute("aria-label", re.compile(", Nest$"))


def test_a_second_search_overtakes_a_slow_one(aviary):
    words = aviary.get_by_label("Find a node")
    with held_back(aviary, "**/search?*", lambda: words.press_sequentially("Nest\n")):
        words.fill("Owl")
        words.press("Enter")
        expect(aviary.get_by_role("link", name="Owl: 25 instances")).to_be_visible()
    expect(aviary.get_by_role("link", name="Owl: 25 instances")).to_be_visible()


def test_a_late_first_page_of_turtle_does_not_replace_what_was_found(aviary):
    with held_back(aviary, "**/turtle?*", lambda: tab(aviary, "Turtle")):
        aviary.get_by_label("Find in the text").press_sequentially("a :Nest\n")
        expect(aviary.locator(".hit")).to_be_visible()
    assert aviary.locator(".hit").count() == 1


def test_sparql_is_run_on_the_data(aviary):
    tab(aviary, "SPARQL")
    press(aviary, "owls")
    expect(aviary.get_by_role("heading", name="25 rows")).to_be_visible()
    aviary.get_by_label("Query", exact=True).fill("SELECT * { SERVICE <urn:other> { ?s ?p ?o } }")
    press(aviary, "Run")
    expect(aviary.get_by_role("alert")).to_contain_text("SERVICE")


def test_a_recipe_is_learned_from_a_sample_edited_previewed_and_built(page, file):
    page.get_by_label("SHACL shapes").set_input_files(file(AGED))
    page.get_by_text("Recipe or sample").click()
    page.get_by_label("Sample").set_input_files(file("".join(f":o{n} a :Owl ; :age {n} ." for n in range(9)), "s.ttl"))
    press(page, "Draft a recipe")
    count = page.get_by_label("Count of :Owl")
    expect(count).to_have_value("9")
    count.fill("4")
    page.locator(".recipe summary").click()
    page.get_by_label("Source of :age").select_option("values")
    page.get_by_label("Values of :age").fill("[77]")
    press(page, "Preview")
    expect(page.locator(".preview").get_by_role("cell", name="77")).to_have_count(4)
    press(page, "Generate")
    data = parse(downloaded(page, "Download data.ttl"), "data.ttl").graph
    assert [age[:4] for _, age in data.pairs("<http://example.org/ns#age>")] == ['"77"'] * 4


def test_the_files_of_one_job_lead_to_examples_counterexamples_and_a_diff(page, file):
    def again(job):
        page.get_by_text("Run again", exact=True).click()
        page.get_by_role("link", name=job).click()

    entry = page.get_by_role("region", name="Entry")
    page.get_by_label("SHACL shapes").set_input_files(file(SHAPE.format(f'sh:hasValue "{MARKUP}"')))
    expect(page.get_by_role("button", name="Remove zoo.ttl")).to_be_visible()
    choose(page, "Examples")
    expect(page.get_by_role("button", name="Remove zoo.ttl")).to_be_visible()
    press(page, "Make examples")
    expect(entry).to_contain_text("a :Owl")
    expect(entry.get_by_role("img")).to_have_js_property("complete", True)
    assert entry.get_by_role("img").evaluate("image => image.naturalWidth") > 0

    again("Make counterexamples")
    press(page, "Make counterexamples")
    expect(entry).to_contain_text("# Breaks")
    page.get_by_role("button", name="sh:hasValue").click()
    assert_inert(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download counterexamples.zip").click()
    assert {"valid.ttl", "manifest.json"} <= {*ZipFile(download.value.path()).namelist()}

    again("Compare with a new version")
    page.get_by_label("New version", exact=True).set_input_files(file(AGED, "new.ttl"))
    press(page, "Compare")
    expect(entry).to_contain_text("Only the old version accepts this data.")
    expect(warnings(page)).to_contain_text("can reject data that was valid")
