"""One server and one Chromium for the browser tests. Each fails on a script error or a foreign request."""

import shutil
import threading
from types import SimpleNamespace

import pytest
from browser_steps import MARKUP, OWL, TOKEN
from cast import EMPTY_PLAN, cast, fill
from playwright.sync_api import expect, sync_playwright
from scripted_model import Call, ScriptedModel

from owlsmith.adapters.store_file import open_store
from owlsmith.app.server.listening import in_background
from owlsmith.core.graph.mappings import MappingProposals
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.state.settings import load_settings


@pytest.fixture(scope="module")
def chromium():
    return shutil.which("chromium") or pytest.skip("needs chromium")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home, working = tmp_path_factory.mktemp("served"), threading.Event()
    with open_store(home / "zoo.db", create=True) as store:
        store.add_dataset(parse_quads(f"{OWL} a <http://www.w3.org/2002/07/owl#Class> .", "zoo.ttl"), "<urn:zoo>")
        for name in ("hoot", MARKUP):
            MappingProposals(store, autonomy=False).propose(name, OWL, "<urn:guide>", f"The guide says {name}")
    script = cast(
        plan=EMPTY_PLAN | {"story": MARKUP, "things": [{"id": "o", "class": ":Owl", "label": "Hedwig", "note": ""}]},
        fill=lambda request: working.wait(120) and fill(request),
        review=Call("output_feedback", {"state": "ACCEPTED", "feedback": MARKUP}),
    )

    def reply(request):
        return "Hoot." if "Talk nonsense" in request.text else script(request)

    with ScriptedModel(reply) as model, pytest.MonkeyPatch.context() as patch:
        for name, value in (model.env() | {"OWLSMITH_TOKEN": TOKEN}).items():
            patch.setenv(name, value)
        own = {"retrieval": {"embedder": "none"}, "serve": {"store": home / "zoo.db"}}
        with in_background(load_settings(home=home, offline=True, allowed_models=["openai:scripted"], **own)) as url:
            yield SimpleNamespace(url=url, store=home / "zoo.db", working=working, model=model)


@pytest.fixture(scope="module")
def window(chromium, server):
    """One for all tests, since each new one costs a process."""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(reduced_motion="reduce")  # with no GPU, a pulsing dot keeps a core busy
        page.set_default_timeout(60_000)
        page.goto(server.url)
        page.get_by_label("token").press_sequentially(f"{TOKEN}\n")
        expect(page.get_by_role("heading", name="New run")).to_be_visible()
        seen = SimpleNamespace(page=page, asked=[], faults=[])
        page.on("request", lambda request: seen.asked.append(request.url))
        page.on("pageerror", lambda error: seen.faults.append(error.stack))
        page.on("console", lambda said: said.type == "error" and seen.faults.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield seen


@pytest.fixture
def visit(window):
    origins = []

    def go(url):
        window.page.goto("about:blank")
        window.asked, window.faults = [], []
        origins.append(url.partition("/#")[0])
        window.page.goto(url)
        return window.page

    yield go
    assert {url.startswith(f"{origins[0]}/") for url in window.asked} == {True}
    # What the page's policy blocks is an error here. So is a refusal by the server, which some tests bring about.
    assert [fault for fault in window.faults if "status of 4" not in fault] == []


@pytest.fixture
def page(visit, server):
    return visit(server.url)


@pytest.fixture
def file(inline):
    def made(turtle, name="zoo.ttl", encode=str.encode):
        return {"name": name, "mimeType": "text/turtle", "buffer": encode(inline(turtle)["content"])}

    return made
