import sys
from queue import Queue
from types import SimpleNamespace

from owlsmith.app.cli.progress import log_lines
from owlsmith.graphs import generate


def test_a_log_gets_the_latest_step_while_a_run_goes_on(monkeypatch):
    written = Queue()
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=written.put, flush=lambda: None))
    with log_lines(0.01) as show:
        show({"message": "Laying out", "done": 1, "total": 4})
        line = next(text for text in iter(lambda: written.get(timeout=30), None) if "Laying out" in text)
    assert line.endswith(" s] Laying out (25%)")


def test_a_large_layout_reports_its_progress(inline):
    request = {"ontologies": [inline(":A a owl:Class .")], "counts": {"A": 600}, "richness": "minimal"}
    messages = [event["message"] for event in generate.stream(request, stream_mode="custom")]
    assert "Laying out the scenario: 500 nodes" in messages
