"""The dashboard in Chromium, against a real server."""

import gzip
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from browser_steps import MARKUP, OWL, ZOO, assert_inert, choose, downloaded, held_back, press, tab
from playwright.sync_api import expect

from owlsmith.adapters.store_file import open_store
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.vocabulary import SKOS


def test_a_dropped_ontology_becomes_data_to_browse_and_download(page, library):
    content = list(gzip.compress(Path(library).read_bytes()))
    carry = """bytes => {
        const carried = new DataTransfer();
        carried.items.add(new File([new Uint8Array(bytes)], "l.ttl.gz"));
        return carried;
    }"""
    page.locator(".zone").first.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(carry, content)})
    page.get_by_label("Counts").fill("Book=70")
    press(page, "Generate")

    data = parse(downloaded(page, "Download data.ttl"), "data.ttl").graph
    expect(page.locator(".tile", has_text="Triples")).to_contain_text(f"{len(data):,}")
    expect(page.locator(".map")).to_contain_text(re.compile(r"16 of \d{3} nodes"))
    page.get_by_label("Find a node").press_sequentially("ex:book-60\n")
    page.locator(".results li button").click()
    expect(page.get_by_role("complementary", name="Node")).to_contain_text("ex:book-60")
    tab(page, "Turtle")
    page.get_by_label("Find in the text").press_sequentially("ex:book-60 a\n")
    expect(page.locator(".hit")).to_be_in_viewport()
    tab(page, "Coverage")
    expect(page.get_by_text("conforms to the derived shapes")).to_be_visible()
    press(page, "Delete")
    expect(page.get_by_role("link", name="l.ttl.gz")).to_have_count(0)


def test_a_run_is_watched_as_it_goes_and_its_questions_are_answered(page, server, file):
    page.get_by_label("Ontologies", exact=True).set_input_files(file(ZOO))
    page.get_by_label("Stop for my approval").check()
    page.get_by_text("More options").click()
    page.get_by_label("Model", exact=True).fill("openai:scripted")
    press(page, "Generate")
    label = page.get_by_label("Label of thing 1")
    expect(label).to_have_value("Hedwig")
    press(page, "Cancel")
    press(page, "Resume")
    expect(page.get_by_label("Story")).to_have_value(MARKUP)
    label.fill("Errol")
    press(page, "Approve")

    expect(page.locator("[aria-current=step]")).to_contain_text("Generate")
    expect(page.locator("figure", has_text="Tokens").locator(".line")).to_be_attached()
    expect(page.locator("figure", has_text="Triples")).to_have_count(0)
    tab(page, "Agents")
    expect(page.locator(".feed")).to_contain_text("delegate_tasks")
    server.working.set()
    page.get_by_role("button", name="Reviewer").click()
    expect(page.locator(".feed")).not_to_contain_text("delegate_tasks")
    assert_inert(page)

    tab(page, "Review")
    assert_inert(page)
    press(page, "Approve")
    assert "Errol" in downloaded(page, "Download data.ttl")


def test_a_match_is_settled_by_keyboard_alone(page, root, library):
    def reach(locator):
        expect(locator).to_be_attached()
        for _ in range(40):
            if locator.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reached {locator}")

    def enter(role, name):
        reach(page.get_by_role(role, name=name, exact=True))
        page.keyboard.press("Enter")

    reach(page.get_by_role("radio", name="Generate"))
    page.keyboard.press("ArrowRight")
    chosen = [root / "examples/bookshop.ttl", library]
    page.on("filechooser", lambda chooser: chooser.set_files(chosen.pop()))
    for label, name in (("Source ontology", "library.ttl"), ("Target ontology", "bookshop.ttl")):
        reach(page.get_by_label(label))
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name=f"Remove {name}")).to_be_visible()
    enter("button", "Integrate")
    expect(page.get_by_role("grid")).to_be_visible()
    reach(page.get_by_role("grid"))
    page.keyboard.type("/postal address\n")
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("similar names")
    enter("button", "Accept")
    enter("button", "Finish the run")
    confirm, download = page.get_by_role("button", name="Finish with"), page.get_by_role("link", name="Download")
    expect(confirm.or_(download)).to_be_visible()
    if confirm.is_visible():  # the match takes the place of a placement
        enter("button", "Finish with these changes")
    expect(download).to_be_visible()
    expect(page.get_by_role("row", name="postal address").first).to_contain_text("Accepted")

    enter("link", "Graph")
    reach(page.locator(".node[aria-pressed=true]"))
    first = page.locator(".node:focus").get_attribute("aria-label")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.locator(".node[aria-pressed=true]:focus")).not_to_have_attribute("aria-label", first)


def test_a_node_shows_its_definition_and_whether_it_is_deprecated(page, file):
    terms = """
    :Hooter a owl:Class ; rdfs:subClassOf :Owl ; owl:deprecated true ; rdfs:comment "An old word for an owl." .
    :Owl a owl:Class ."""
    choose(page, "Integrate")
    page.get_by_label("Source ontology").set_input_files(file(terms, "old.ttl"))
    page.get_by_label("Target ontology").set_input_files(file(":Vet a owl:Class .", "new.ttl"))
    press(page, "Integrate")
    expect(page.get_by_role("link", name="Download alignment.rdf")).to_be_visible()
    tab(page, "Graph")
    panel = page.get_by_role("complementary", name="Node")
    for name, paragraphs in (("Hooter", ["Deprecated", "An old word for an owl."]), ("Vet", [])):
        page.get_by_label("Find a node").fill(name)
        page.keyboard.press("Enter")
        page.locator(".results li button", has_text=name).click()
        expect(panel.get_by_role("heading", level=2)).to_have_text(name)
        expect(panel.locator("p")).to_have_text(paragraphs)


def test_a_node_that_arrives_late_leaves_the_keyboard_where_the_user_took_it(page, file):
    page.get_by_label("Ontologies", exact=True).set_input_files(file(ZOO))
    press(page, "Generate")
    expect(page.get_by_role("link", name="Download data.ttl")).to_be_visible()
    tab(page, "Graph")
    heading = page.get_by_role("complementary", name="Node").get_by_role("heading", level=2)
    other = "Owl" if "vet" in heading.inner_text().lower() else "Vet"
    words = page.get_by_label("Find a node")
    words.fill(other)
    words.press("Enter")
    with held_back(page, "**/node?*", page.locator(".results li button").first.click):
        words.fill("Keeper")
    expect(heading).to_contain_text(other, ignore_case=True)
    expect(words).to_be_focused(timeout=2000)
    words.press("Enter")
    page.locator(".results li", has_text="Keeper").get_by_role("button").first.click()
    expect(heading).to_be_focused()


def test_the_mappings_of_a_store_are_settled(page, server):
    page.get_by_role("link", name="Review queue").click()
    assert_inert(page)
    for name, button, result in (("hoot", "Accept", "Accepted"), ("onerror", "Reject", "Rejected")):
        item = page.get_by_role("listitem", name=name)
        expect(item).to_contain_text("The guide says")
        item.get_by_role("button", name=button).click()
        expect(item).to_contain_text(result)
    with open_store(server.store, read_only=True) as store:
        assert list(store.closure.objects(OWL, SKOS.altLabel)) == ['"hoot"']
        assert ReviewQueue(store).items() == []


def test_a_question_is_clarified_followed_up_and_proved(page, file):
    people = ':a rdfs:label "Sam Reed" ; :phone "111" . :b a :Vet ; rdfs:label "Sam Reed" ; :phone "222" .'
    choose(page, "Ask")
    page.get_by_label("Ontologies and data").set_input_files(file(ZOO + people, encode=lambda t: t.encode("utf-16")))
    page.get_by_label("Question").press_sequentially("What is the phone of Sam Reed?\n")
    page.locator(".results button[value$='#b']").click()
    expect(page.locator(".answer")).to_contain_text("222")
    page.get_by_label("Follow-up").press_sequentially("Is it a Keeper?\n")

    fact = page.locator(".turn").nth(1).locator("details", has_text=":b rdf:type :Keeper")
    expect(fact.locator(".proof")).to_be_hidden()
    fact.locator("summary").click()
    expect(fact.get_by_text("inferred by RDFS-DOMAIN")).to_be_visible()
    expect(fact.locator(".proof li li").first).to_contain_text("asserted by a file")


def test_markup_in_a_label_an_iri_or_a_file_name_stays_text(page, file):
    shapes = f"""
    :Owl a owl:Class, sh:NodeShape ; sh:property [ sh:path rdfs:label ; sh:hasValue "{MARKUP}" ; sh:maxCount 1 ],
        [ sh:path :page ; sh:hasValue <javascript:window.ran=1> ] ."""
    name = "<img src=x onerror=window.ran=1>.ttl"
    page.get_by_label("SHACL shapes").set_input_files(file(shapes, name))
    press(page, "Generate")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.get_by_role("button", name=MARKUP).first.hover()
    expect(page.locator(".node title").filter(has_text=MARKUP).first).to_be_attached()
    page.locator(".facts button", has_text="window.ran=1").first.click()
    assert_inert(page)
    tab(page, "Turtle")
    expect(page.locator(".turtle")).to_be_visible()
    assert_inert(page)


def test_a_bad_file_is_explained(page, file):
    press(page, "Generate")
    expect(page.get_by_role("alert")).to_contain_text("Add an ontology")
    choice = page.get_by_label("Ontologies", exact=True)
    choice.set_input_files(file(':a rdfs:label "Zoë" .', encode=lambda text: text.encode("latin-1")))
    expect(page.locator(".files").get_by_role("alert")).to_contain_text("zoo.ttl, line 9: is not UTF-8")


def test_web_ui_shows_a_command_s_run_until_it_is_interrupted(visit, file, tmp_path):
    (tmp_path / "zoo.ttl").write_bytes(file(ZOO)["buffer"])
    command = [Path(sys.executable).with_name("owlsmith"), "generate", "zoo.ttl", "-o", "data.ttl", "-q", "--web-ui"]
    # A test runner in the background may have been told to ignore Ctrl-C, and would pass that on.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, usual)
        try:
            page = visit(process.stderr.readline().split()[-1])
            assert "stays up" in process.stderr.readline()
            assert downloaded(page, "Download data.ttl") == (tmp_path / "data.ttl").read_text()
            page.goto("about:blank")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
