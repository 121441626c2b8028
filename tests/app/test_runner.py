"""The runner, with a small real graph that asks two questions."""

from operator import add
from typing import Annotated, TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from owlsmith.adapters.records import read_events
from owlsmith.adapters.storage.runs import Runs
from owlsmith.app.runner import Runner, status_of
from owlsmith.state.events import announce
from owlsmith.state.settings import Settings


class State(TypedDict, total=False):
    said: Annotated[list[str], add]
    status: str


def first(state):
    return {"said": [interrupt("first?")]}


def second(state):
    answer = interrupt("second?")
    announce("second", "Done")
    return {"said": [answer], "status": "accepted"}


GRAPH = StateGraph(State).add_sequence([first, second]).add_edge(START, "first").compile()


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def advance(runs, run, answers=None):
    """With a new runner each time, as in a new process."""
    with Runner(GRAPH, runs, run, Settings(offline=True), run.thread_id) as runner:
        runner.keep_result(state := runner.advance({"said": ["start"]}, answers))
    return state


def finish(runs, run):
    state = advance(runs, run)
    for answer in "ab":
        assert status_of(state) == "waiting"
        state = advance(runs, run, {state.interrupts[0].id: answer})
    return state


def test_a_run_starts_once_and_its_events_and_result_are_kept(runs):
    run = runs.enqueue("generate", {}, {}, "t")
    assert status_of(finish(runs, run)) == "accepted"
    assert runs.result(run)["output"] == {"said": ["start", "a", "b"], "status": "accepted"}
    assert [event["message"] for event in read_events(runs.folder(run))] == ["Started", "Resumed", "Resumed", "Done"]


def test_an_answer_that_is_sent_again_does_not_answer_the_next_question(runs):
    run = runs.enqueue("generate", {}, {}, "t")
    answers = {advance(runs, run).interrupts[0].id: "a"}
    advance(runs, run, answers)
    assert advance(runs, run, answers).values["said"] == ["start", "a"]
    assert runs.result(run)["interrupt"] == "second?"


def test_the_next_run_on_a_thread_starts_with_its_own_request(runs):
    finish(runs, runs.enqueue("generate", {}, {}, "t"))
    assert advance(runs, runs.enqueue("generate", {}, {}, "t")).values["said"] == ["start", "a", "b", "start"]
