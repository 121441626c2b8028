"""Where a run goes next."""

from typing import Literal

from ...core.generation.rounds import Stall, stall
from ...state.generate import GenerateState
from .finalise import FINALISE_TRIES
from .resources import GenerateResources
from .rounds import to_mend

AfterRound = Literal[
    "grow_scope", "reopen", "finalise", "review", "stall_empty_delegation", "stall_no_progress", "stall_same_violations"
]
STALL_STEPS: dict[Stall, AfterRound] = {
    Stall.EMPTY_DELEGATION: "stall_empty_delegation",
    Stall.NO_PROGRESS: "stall_no_progress",
    Stall.SAME_VIOLATIONS: "stall_same_violations",
}


def after_prepare(
    state: GenerateState,
) -> Literal["answer_queries", "plan", "delegate", "collect_values", "write_bulk"]:
    return "answer_queries" if state.get("query_request") else after_queries(state)


def after_queries(state: GenerateState) -> Literal["plan", "delegate", "collect_values", "write_bulk"]:
    if state.get("bulk"):
        return "collect_values" if "worker" in state["commission"]["models"] else "write_bulk"
    return "plan" if "supervisor" in state["commission"]["models"] else "delegate"


def after_plan(state: GenerateState) -> Literal["approve_plan", "delegate"]:
    return "approve_plan" if state["commission"]["human"] else "delegate"


def after_plan_approval(state: GenerateState) -> Literal["delegate", "plan", "approve_plan", "report"]:
    """An edited plan is shown again if further parts of it cannot be built."""
    match state["verdict"]:
        case "revise":
            return "plan"
        case "edited":
            return "approve_plan"
        case "rejected":
            return "report"
    return "delegate"


def after_round(resources: GenerateResources, state: GenerateState) -> AfterRound:
    if not state["pending"] and not to_mend(resources, state):
        return "finalise" if resources.settings.workers > 1 and not state["reviews"] else "review"
    if cause := stall(state["history"]):
        return STALL_STEPS[cause]
    # Repairs wait until every shape has its nodes, so that they see the same draft whatever the batching.
    return "grow_scope" if state["pending"] else "reopen"


def after_finalise(state: GenerateState) -> Literal["finalise", "review"]:
    return "review" if state["edits"][-1] or len(state["edits"]) >= FINALISE_TRIES else "finalise"


def after_review(state: GenerateState) -> Literal["reopen", "approve_data", "report"]:
    latest = state["reviews"][-1]
    if latest["decision"] == "REVISION_REQUESTED":
        return "reopen"
    return "approve_data" if state["commission"]["human"] and latest["valid"] else "report"


def after_data_approval(state: GenerateState) -> Literal["reopen", "report"]:
    return "reopen" if state["revision"] else "report"
