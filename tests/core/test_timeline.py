from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.timeline import LIVE, LIVE_SECONDS, snapshots


def progress(stage):
    return {"kind": "progress", "stage": stage, "data": {}}


def measured(stage, **figures):
    return {"kind": "stage.measured", "stage": stage, "data": {"figures": figures}}


def reply(role, tokens=10):
    return {"kind": "model.replied", "stage": role, "data": {"usage": {"input_tokens": tokens, "output_tokens": 1}}}


def called(role):
    return {"kind": "tool.called", "stage": role, "data": {}}


def history(*steps):
    """A number among the events is that many seconds going by."""
    events, now = [], 0
    for step in steps:
        if isinstance(step, dict):
            events.append(step | {"seq": len(events) + 1, "time": now, "message": ""})
        else:
            now += step
    return snapshots(events)


def stages(*steps):
    return [snapshot["stage"] for snapshot in history(*steps)]


def test_each_round_and_each_review_is_a_snapshot():
    rounds = (progress("generate"), measured("generate", triples=5), measured("generate", triples=9))
    review = (progress("review"), progress("review"), measured("review", triples=9))
    expected = ["GENERATE", "GENERATE", "FINALIZING", "REVIEW_ITERATION_1", "REVIEW_ITERATION_2"]
    assert stages(*rounds, progress("finalise"), *review, *review) == expected


def test_a_round_that_changed_nothing_is_skipped():
    assert stages(*[measured("generate", triples=5)] * 3) == ["GENERATE"]


def test_a_long_stage_ticks_only_when_something_has_changed():
    busy = (reply("worker"), reply("worker"), LIVE_SECONDS, reply("worker"))
    assert stages(progress("generate"), *busy, 60, progress("generate")) == [LIVE, "GENERATE"]


def test_each_agent_has_its_own_counts():
    [last] = history(progress("generate"), reply("worker", 4), called("worker"), reply("reviewer", 9))
    assert last["figures"] == {"messages": 2, "tool_calls": 1, "tokens": 15}
    assert last["agents"]["worker"] == {"messages": 1, "tool_calls": 1, "tokens": 5}


def test_the_wait_for_a_person_is_not_work():
    resumed = {"kind": "run.began", "stage": "run", "data": {}}
    assert history(progress("plan"), 1, reply("supervisor"), 3600, resumed, 1, progress("generate"))[-1]["seconds"] == 2


def test_what_was_done_before_a_stop_keeps_its_time():
    resumed = {"kind": "run.began", "stage": "run", "data": {}}
    first = history(progress("plan"), 1, reply("supervisor"), 60, resumed, 5, reply("supervisor"))[0]
    assert (first["seconds"], first["figures"]["messages"]) == (1, 1)


STAGES, ROLES = st.sampled_from(["generate", "finalise", "review"]), st.sampled_from(["worker", "reviewer"])
STEPS = st.one_of(
    STAGES.map(progress),
    st.builds(measured, STAGES, triples=st.integers(0, 2)),
    ROLES.map(reply),
    ROLES.map(called),
    st.integers(-1, 3),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(STEPS, max_size=25))
def test_nothing_is_lost_or_repeated_and_time_never_runs_back(steps):
    taken = history(progress("generate"), *steps)
    kinds = [step["kind"] for step in steps if isinstance(step, dict)]
    assert taken[-1]["figures"]["tokens"] == 11 * kinds.count("model.replied")
    assert taken[-1]["figures"]["tool_calls"] == kinds.count("tool.called")
    for one, following in pairwise(taken):
        assert one["seconds"] <= following["seconds"]
        assert (one["stage"], one["figures"]) != (following["stage"], following["figures"])
