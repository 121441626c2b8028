"""Runs only where LOCAL_MODEL names a model of the Ollama at OLLAMA_HOST."""

import json
import os
import shutil

import pytest
from browser_steps import downloaded, press, tab
from playwright.sync_api import expect, sync_playwright

from owlsmith.app.server.listening import in_background
from owlsmith.state.settings import load_settings


@pytest.mark.skipif("LOCAL_MODEL" not in os.environ, reason="no local model is running")
def test_a_small_real_model_writes_values_that_conform(owlsmith, library, plain_pyshacl, tmp_path):
    # The model is the worker alone, for one batch: on a processor each call takes a minute or more.
    models = json.dumps({"worker": f"ollama:{os.environ['LOCAL_MODEL']}"})
    options = ["--prompt", "A village library", "--richness", "minimal", "--workers", 1, "--max-calls", 1]

    run = owlsmith("generate", library, "-o", "-", *options, "--report", "report.json", OWLSMITH_MODELS=models)

    assert run.returncode == 0, run.stderr
    conforms, text = plain_pyshacl(run.stdout, owlsmith("shapes", library, "-o", "-").stdout)
    assert conforms, text
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["values"]["by_model"] > 0
    assert report["classes"]["missing"] == []


@pytest.mark.skipif("LOCAL_MODEL" not in os.environ, reason="no local model is running")
def test_a_small_real_model_is_right_or_leaves_the_closest_facts(owlsmith, root):
    ask = ["ask", root / "examples/graph/company.ttl", "--offline", "--json"]
    ask += ["--question", "Who pays the wages of Ada Okafor?"]
    # A short prompt and one call, since a processor reads only some dozens of tokens a second.
    short = {"OWLSMITH_TOOLS__ANSWERER__ENABLED": "[]", "OWLSMITH_ASK__EVIDENCE_TOKENS": "100"}

    run = owlsmith(*ask, "--model", f"ollama:{os.environ['LOCAL_MODEL']}", "--max-calls", 1, **short)

    assert run.returncode == 0, run.stderr
    output = json.loads(run.stdout)
    assert output["usage"]["calls"] == 1 and not output["usage"]["estimated"]
    if output["answered"]:
        assert "https://example.org/company/acme" in output["evidence"]
    else:
        assert output["facts"] and output["answer"] == "No answer was found in the graph."


@pytest.mark.skipif("LOCAL_MODEL" not in os.environ, reason="no local model is running")
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_run_of_the_dashboard_shows_what_a_small_real_model_wrote(inline, plain_pyshacl):
    shapes = """:Cafe a owl:Class, sh:NodeShape ;
        sh:property [ sh:path :motto ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:string ] ."""
    model = f"ollama:{os.environ['LOCAL_MODEL']}"
    with (
        in_background(load_settings(models={"worker": model}, workers=1, offline=True)) as url,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(600_000)  # the model shares a processor with the other tests
        page.goto(url)
        file = {"name": "cafe.ttl", "mimeType": "text/turtle", "buffer": inline(shapes)["content"].encode()}
        page.get_by_label("SHACL shapes").set_input_files(file)
        page.get_by_label("Counts").fill("Cafe=1")
        page.get_by_text("More options").click()
        page.get_by_label("Scenario").fill("A cafe by the harbour")
        page.get_by_label("Most model calls").fill("1")
        press(page, "Generate")
        page.get_by_role("button", name="Delete").wait_for()

        conforms, text = plain_pyshacl(downloaded(page, "Download data.ttl"), shapes)
        assert conforms, text
        page.get_by_text("Other files").click()
        report = json.loads(downloaded(page, "report.json"))
        assert report["values"]["by_model"] > 0 and not report["usage"]["estimated"]
        expect(page.locator(".tile", has_text="Tokens")).to_contain_text(f"{report['tokens']:,}")
        tab(page, "Coverage")
        expect(page.get_by_text("{by_model} of {total} by {0}".format(model, **report["values"]))).to_be_visible()
