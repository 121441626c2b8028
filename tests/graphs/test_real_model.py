"""Runs only where LOCAL_MODEL names a model of the Ollama at OLLAMA_HOST."""

import json
import os

import pytest


@pytest.mark.skipif("LOCAL_MODEL" not in os.environ, reason="no local model is running")
def test_a_small_real_model_writes_values_that_conform(owlsmith, library, plain_pyshacl, tmp_path):
    model = ["--model", f"ollama:{os.environ['LOCAL_MODEL']}", "--prompt", "A village library", "--max-calls", 4]
    options = ["--richness", "minimal", "--workers", 1, "--report", "report.json"]

    run = owlsmith("generate", library, "-o", "-", *model, *options, OWLSMITH_MODEL_TIMEOUT="600")

    assert run.returncode == 0, run.stderr
    conforms, text = plain_pyshacl(run.stdout, owlsmith("shapes", library, "-o", "-").stdout)
    assert conforms, text
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["values"]["by_model"] > 0
    assert report["classes"]["missing"] == []
