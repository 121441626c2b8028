"""Curating in Chromium: the table, two tabs on one run, and a tab that has fallen behind."""

import json
import re

import pytest
from browser_steps import MARKUP, ZOO, assert_inert, downloaded, press
from curated_pair import PLAIN, REQUEST, change
from live_server import Client
from playwright.sync_api import expect

from owlsmith.adapters.store_file import open_store
from owlsmith.core.graph.review_queue import ReviewQueue

SAMS = ZOO + ':a rdfs:label "Sam Reed" ; :phone "111" . :b a :Vet ; rdfs:label "Sam Reed" ; :phone "222" .'


@pytest.fixture(scope="module")
def api(server):
    with Client(server.url) as client:
        yield client


def stopped(api, graph, request, **more):
    return api.ended(api.start(graph, request, **more))["id"]


@pytest.fixture(scope="module")
def finished(api):
    return stopped(api, "integrate", REQUEST)


@pytest.fixture
def table(visit, api, finished):
    """The finished run's table. What a test decides is taken back afterwards."""
    yield visit(f"{api.url}/#/runs/{finished}")
    address, none = f"/dashboard/runs/{finished}/curation/decisions", {"decision": "", "relation": "", "comment": ""}
    changes = [one | {"was": one, "now": none} for one in api.get(address).json()["decisions"]]
    assert api.post(address, json={"changes": changes}).json()["overtaken"] == 0


@pytest.fixture
def second_tab(window):
    """Opens a tab that hears no news from the server, like one that the browser has put to sleep."""
    context = window.page.context.browser.new_context(storage_state=window.page.context.storage_state())
    context.route(re.compile(r"/decisions\?after="), lambda route: route.abort())

    def opened(url):
        page = context.new_page()
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        page.route("**/activity?*", lambda route: route.abort())
        return page

    yield opened
    context.close()


def row(page, *words):
    found = page.locator(".lines").get_by_role("row")
    for word in words:
        found = found.filter(has_text=word)
    return found


def settled(page):
    expect(page.locator(".curate [role=status]")).to_have_attribute("aria-busy", "false")


def decide(page, key, *words):
    page.get_by_label("Filter").fill(" ".join(words))
    row(page, *words).click()
    page.keyboard.press(key)
    settled(page)


def mappings(api, run):
    """Each row of the SSSOM download, by its subject."""
    header, *lines = (
        line.split("\t")
        for line in api.get(f"/runs/{run}/files/mappings.sssom.tsv").text.splitlines()
        if line[0] != "#"
    )
    return {line[0]: dict(zip(header, line, strict=True)) for line in lines}


def test_rows_are_sorted_and_found_by_a_reason_or_a_curie(table):
    press(table, "Confidence")
    expect(row(table).first).to_contain_text("crane")
    press(table, "Target id")
    press(table, "Target id")
    expect(row(table).first).to_contain_text("shed:Tool")

    table.get_by_label("Filter").fill("tie")
    expect(row(table)).to_have_text([re.compile("crane.*a tie")] * 2)
    for typed in ("shed:C_0002", "c:0002", "<http://example.org/shed#C_0002>"):
        table.get_by_label("Filter").fill("no such row")
        expect(row(table)).to_have_count(0)
        table.get_by_label("Filter").fill(typed)
        expect(row(table)).to_have_text([re.compile("shed:C_0002")])


def test_both_terms_are_described_beside_the_row_and_markup_stays_text(table):
    row(table, "zoo:Bat").click()
    one, other = table.get_by_role("complementary", name="The current row").get_by_role("region", name="Bat").all()
    expect(one).to_contain_text(f"It flies at night. {MARKUP}")
    expect(one.get_by_label("Hierarchy").get_by_role("listitem")).to_have_text(["mammal", "bat"], ignore_case=True)
    expect(one).to_contain_text(re.compile("Below it: fruit ?bat", re.IGNORECASE))
    expect(other.get_by_label("Hierarchy")).to_contain_text("tool", ignore_case=True)
    row(table, "zoo:markup").click()
    table.get_by_label("Comment").press_sequentially(f"{MARKUP}\n")
    expect(row(table, "zoo:markup").locator(".state")).to_contain_text(MARKUP)
    settled(table)
    assert_inert(table)


def test_automatic_matches_are_decided_by_keyboard_after_the_run_and_the_downloads_follow(table, api, finished):
    expect(row(table).first).to_be_visible()
    expect(table.get_by_role("grid")).to_be_focused()
    table.keyboard.type("/anchor\nc=A ship's, not a news anchor\nr/")
    table.get_by_label("Filter").fill("bucket")
    table.keyboard.type("\n2")
    settled(table)

    assert "zoo#anchor" not in downloaded(table, "Download alignment.rdf")
    written = mappings(api, finished)
    assert written["zoo:anchor"]["predicate_modifier"] == "Not"
    assert "not a news anchor" in written["zoo:anchor"]["comment"]
    assert written["zoo:bucket"]["predicate_id"] == "skos:broadMatch"
    table.reload()
    expect(row(table, "zoo:anchor")).to_contain_text("Rejected")
    expect(row(table, "zoo:bucket")).to_contain_text(re.compile("broad.*Accepted", re.DOTALL))


def test_many_rows_are_decided_at_once_and_that_is_undone_and_redone(table, api, finished):
    own = api.run(finished)["output"]["files"]["mappings.sssom.tsv"]
    row(table, "zoo:candle").click()
    for key in (" ", "End", " ", "r"):
        table.keyboard.press(key)
    expect(row(table, "Rejected")).to_have_count(2)
    table.keyboard.press("u")
    expect(row(table, "Rejected")).to_have_count(0)
    settled(table)
    assert api.get(f"/runs/{finished}/files/mappings.sssom.tsv").text == own
    press(table, "Redo")
    expect(row(table, "Rejected")).to_have_count(2)


def test_a_bulk_acceptance_with_a_rival_in_it_is_refused_whole(table, api, finished):
    rival = change("drum", "Machine", "accept")
    assert api.post(f"/dashboard/runs/{finished}/curation/decisions", json={"changes": [rival]}).is_success
    table.get_by_label("Filter").fill("zoo:drum")
    expect(row(table)).to_have_count(2)
    table.get_by_label("Filter").fill("")
    table.get_by_label("Select all").check()
    press(table, "Accept")

    expect(table.get_by_role("alert")).to_contain_text(re.compile("Not saved.*shed:Machine.*shed:drum"))
    expect(table.get_by_role("status").first).to_contain_text("1 accepted, 0 rejected")


def test_an_edge_and_a_placement_are_decided(table, api, finished):
    decide(table, "2", "zoo:PanLid")
    decide(table, "r", "zoo:ClawHammer")
    expect(table.get_by_role("button", name="Placements", pressed=True)).to_be_visible()

    review = api.get(f"/runs/{finished}/files/review.tsv").text
    assert "\tpart_of\tlid\taccept" in review.lower() and "\tplacedunder\ttool\treject" in review.lower()


def test_decisions_in_two_tabs_both_hold_and_neither_overwrites_the_other(table, second_tab, api, finished):
    other = second_tab(table.url)
    expect(row(other, PLAIN[0])).to_be_visible()
    decide(table, "r", "zoo:drum")
    decide(other, "a", "zoo:drum")
    expect(other.get_by_role("alert")).to_contain_text("1 row was decided in another tab first")
    expect(row(other, "zoo:drum")).to_contain_text("Rejected")

    decide(other, "r", "zoo:harp")
    table.get_by_label("Show").select_option("Rejected")
    table.get_by_label("Filter").fill("")
    expect(row(table, "Rejected")).to_have_count(2)
    assert {name for name, one in mappings(api, finished).items() if one["predicate_modifier"]} == {
        "zoo:drum",
        "zoo:harp",
    }


def test_knock_on_changes_are_shown_before_finishing_and_again_if_more_was_decided(visit, second_tab, api):
    run = stopped(api, "integrate", REQUEST | {"review": "human"})
    page = visit(f"{api.url}/#/runs/{run}")
    # What an earlier version kept in the browser is taken over.
    [bat] = (item["id"] for item in api.run(run)["interrupt"]["queue"] if item["subject_id"].endswith("#Bat"))
    page.evaluate(
        "([key, value]) => localStorage.setItem(key, value)", [f"choices {run}", json.dumps([[bat, "accept"]])]
    )
    page.reload()
    expect(row(page, "zoo:Tool")).to_contain_text("knock-on")
    press(page, "Finish the run")
    expect(page.get_by_role("dialog").get_by_role("row", name="Tool Tool matched left out")).to_contain_text("disjoint")

    other = second_tab(page.url)
    decide(other, "a", "shed:C_0002")
    press(page, "Finish with these changes")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("More has been decided")
    assert api.run(run)["status"] == "waiting"
    press(page, "Go back")
    press(page, "Finish the run")
    expect(page.get_by_role("dialog")).to_contain_text("crane")
    press(page, "Finish with these changes")

    alignment = downloaded(page, "Download alignment.rdf")
    assert alignment == api.run(run)["output"]["files"]["alignment.rdf"]
    assert [name in alignment for name in ("zoo#Bat", "C_0002", "zoo#Tool", "C_0001")] == [True, True, False, False]
    decide(page, "x", "zoo:Bat", "shed:Bat")
    assert "zoo#Tool" in downloaded(page, "Download alignment.rdf")


def test_the_fault_that_accepted_matches_bring_is_shown_with_its_axioms(table):
    decide(table, "a", "zoo:Bat", "shed:Bat")
    decide(table, "a", "zoo:Tool", "shed:Tool")
    expect(table.locator("header")).to_contain_text("the reasoner has not seen the latest decisions")
    press(table, "Check the changes")
    expect(table.get_by_role("dialog")).to_contain_text("is unsatisfiable because of accepted matches")
    press(table, "Close")
    table.get_by_role("link", name="Details").first.click()
    table.get_by_text("is unsatisfiable").first.click()
    expect(table.get_by_text("disjointWith").first).to_be_visible()


@pytest.mark.parametrize("kind", ["plan", "clarification"])
def test_an_answer_in_a_stale_tab_is_refused(second_tab, api, server, inline, kind):
    if kind == "plan":
        server.working.set()
        request = {"ontologies": [inline(ZOO)], "review": "human"}
        run, answer, button = stopped(api, "generate", request, context={"model": "openai:scripted"}), True, "Approve"
    else:
        request = {"ontologies": [inline(SAMS)], "question": "What is the phone of Sam Reed?", "clarify": True}
        run, answer, button = stopped(api, "ask", request), "no", "Yes"
    stale = second_tab(f"{api.url}/#/runs/{run}")
    api.post(f"/runs/{run}/resume", json={"answer": answer})
    before = api.ended(run)

    with stale.expect_response("**/resume") as reply:
        press(stale, button)
    stale.unroute("**/activity?*")
    expect(stale.get_by_role("alert").filter(has_text="your answer was not taken")).to_be_visible()
    assert (reply.value.status, api.run(run)) == (409, before)
    assert before["status"] == {"plan": "waiting", "clarification": "answered"}[kind]


def test_the_stores_queue_turns_to_the_top_is_filtered_and_refuses_a_stale_decision(visit, server):
    with open_store(server.store) as store:
        for number in range(45):
            payload = {"subject_id": f"http://www.w3.org/2002/07/owl#C{number}", "subject_label": f"Class {number}"}
            payload |= {
                "reason": "a tie" if number == 7 else "a close call",
                "tier": "evidence",
                "evidence": ["entities"],
            }
            item = ReviewQueue(store).submit("integration", f"Class {number}", payload=payload)
    page = visit(f"{server.url}/#/queue")
    cards = page.locator(".proposal")
    press(page, "Next")
    expect(cards.first).to_contain_text("Class 18")
    expect(cards.first).to_be_in_viewport()
    page.get_by_label("Filter").fill("tie")
    expect(cards).to_have_text([re.compile("Class 7")])
    page.get_by_label("Filter").fill("owl:C44")
    expect(cards).to_have_text([re.compile("Class 44")])

    with open_store(server.store) as store:
        ReviewQueue(store).decide(item.id, "rejected")
    press(page, "Accept")
    expect(cards.get_by_role("alert")).to_contain_text("rejected meanwhile")


def test_a_follow_up_of_spaces_does_nothing(visit, window, api, inline):
    run = stopped(api, "ask", {"ontologies": [inline(ZOO)], "question": "What is an Owl?"})
    page = visit(f"{api.url}/#/runs/{run}")
    page.get_by_label("Follow-up").press_sequentially("   \nWhat is a Vet?\n")

    expect(page.locator(".turn .answer")).to_have_count(2)
    assert [one["status"] for one in api.get("/runs", params={"thread_id": run}).json()] == ["answered"] * 2
    assert window.asked.count(f"{api.url}/runs") == 1
