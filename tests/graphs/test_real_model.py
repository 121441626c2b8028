"""Runs only where LOCAL_MODEL names a model of the Ollama at OLLAMA_HOST."""

import json
import os

import pytest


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
