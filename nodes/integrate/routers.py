"""Where the integrate graph goes next."""

from typing import Literal

from ...state.integrate import IntegrateState
from .human_review import unseen_changes


def after_matching(state: IntegrateState) -> Literal["test_models", "validation"]:
    return "test_models" if state["brief"]["models"] else "validation"


def after_validation(state: IntegrateState) -> Literal["investigate", "extraction"]:
    is_due = state["brief"]["models"] and not state["reviewed"] and "investigations" not in state["checks"]
    return "investigate" if is_due else "extraction"


def after_investigation(state: IntegrateState) -> Literal["validation", "extraction"]:
    return "validation" if state["checks"]["investigations"] else "extraction"


def after_reasoning(state: IntegrateState) -> Literal["test_models", "check_proposals"]:
    return "test_models" if state["brief"]["models"] else "check_proposals"


def after_planning(state: IntegrateState) -> Literal["ask_local", "validation", "check_proposals"]:
    if state["round"]:
        return "ask_local"
    return "validation" if "match" in state["posed"] else "check_proposals"


def after_checks(state: IntegrateState) -> Literal["instances", "human_review", "report"]:
    return "instances" if state["brief"].get("instances") else after_instances(state)


def after_instances(state: IntegrateState) -> Literal["human_review", "report"]:
    doubts = any(ruling["doubt"] for rulings in state["rulings"].values() for ruling in rulings)
    is_due = unseen_changes(state) if state["reviewed"] else doubts
    return "human_review" if state["brief"]["human"] and is_due else "report"
