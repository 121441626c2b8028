import json
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from owlsmith.adapters.records import EVENTS, LONGEST_TEXT, SNAPSHOTS, STREAM_MODES, Recorder, read_events
from owlsmith.core.errors import InputError
from owlsmith.core.timeline import snapshots
from owlsmith.state.events import announce, emit


def measured(triples):
    return {"kind": "stage.measured", "stage": "generate", "message": "", "data": {"figures": {"triples": triples}}}


def record(folder, *events):
    with Recorder(folder) as recorder:
        for event in events:
            recorder.observe(event)


def test_a_record_survives_a_kill_and_goes_on_after_it(tmp_path):
    program = f"""
import os, pathlib, signal
from owlsmith.adapters.records import Recorder
with Recorder(pathlib.Path({str(tmp_path)!r})) as recorder:
    recorder.observe({measured(5)!r})
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    with (tmp_path / EVENTS).open("ab") as file:
        file.write(b'{"format":1,"seq":3,"ki')
    assert len(read_events(tmp_path)) == 2

    record(tmp_path, measured(9))

    events = read_events(tmp_path)
    assert [(event["seq"], event["message"]) for event in events] == [(1, "Started"), (2, ""), (3, "Resumed"), (4, "")]
    assert read_events(tmp_path, after=3) == events[3:]
    kept = [json.loads(line) for line in (tmp_path / SNAPSHOTS).read_text().splitlines()]
    assert kept == [{"format": 1, **snapshot} for snapshot in snapshots(events)]
    assert [snapshot["figures"]["triples"] for snapshot in kept] == [5, 9]


def test_a_step_that_runs_again_is_counted_once_and_its_like_in_another_step_again(tmp_path):
    calls, config = [1, 2, 3, 3], {"configurable": {"thread_id": "1"}}

    def work(_):
        announce("generate", "Working")
        for _ in range(made := calls.pop(0)):
            emit("tool.called", "worker", "Called read", args=("the same",))
        if made < 3:
            raise TimeoutError

    steps = StateGraph(dict).add_sequence([("one", work), ("two", work)]).add_edge(START, "one")
    graph, counts = steps.compile(InMemorySaver()), []
    for request in ({}, None, None):
        with suppress(TimeoutError), Recorder(tmp_path) as recorder:
            list(recorder.follow(graph.stream(request, config, stream_mode=STREAM_MODES)))
        counts.append(snapshots(read_events(tmp_path))[-1]["figures"]["tool_calls"])

    assert counts == [1, 2, 6]


def test_a_damaged_line_costs_only_itself(tmp_path):
    record(tmp_path, measured(1), measured(2))
    lines = (tmp_path / EVENTS).read_bytes().splitlines(keepends=True)
    (tmp_path / EVENTS).write_bytes(lines[0] + b"\xff\0\n" + lines[2])
    record(tmp_path)
    assert [event["seq"] for event in read_events(tmp_path, after=1)] == [3, 4]


def test_any_text_is_kept_and_a_long_one_is_cut(tmp_path):
    odd = "line\nbreak \u2028 \ud800"
    record(tmp_path, {"kind": "tool.called", "stage": "worker", "message": odd, "data": {"result": "x" * 10**6}})
    event = read_events(tmp_path)[-1]
    assert event["message"] == odd
    assert event["data"]["result"] == "x" * LONGEST_TEXT + "… (992,000 more characters)"


def test_a_record_that_cannot_be_written_does_not_fail_the_run(tmp_path, caplog):
    (tmp_path / EVENTS).mkdir()
    record(tmp_path, measured(1), measured(2))
    assert caplog.text.count("not recorded") == 1


def test_a_newer_record_is_neither_read_nor_touched(tmp_path):
    (tmp_path / EVENTS).write_text('{"format":2}\n')
    record(tmp_path, measured(1))
    assert (tmp_path / EVENTS).read_text() == '{"format":2}\n'
    with pytest.raises(InputError, match="newer owlsmith"):
        read_events(tmp_path)
