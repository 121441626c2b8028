"""The two points at which a run can stop and wait for a person."""

import re
from collections.abc import Mapping
from typing import Any

from langgraph.types import interrupt

from ...core.generation.agents.plan_reading import as_written
from ...core.rdf.terms import local_name
from ...state.generate import GenerateState
from .planner import adopt
from .resources import GenerateResources

_APPROVE, _REJECT = ("approve", "accept", "yes", "y", "ok", "true"), ("reject", "no", "n", "false")


def _answer(question: dict[str, Any], editable: bool) -> Any:
    """True to approve, False to reject, a text of wishes, or an edited plan. Anything else is asked again."""
    while True:
        answer = interrupt(question)
        if editable and isinstance(answer, Mapping) and "things" in answer:
            return answer
        if isinstance(answer, str | bool) and (word := str(answer).strip()):
            return True if word.lower() in _APPROVE else False if word.lower() in _REJECT else word


def approve_plan(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    job = resources.job(state["job"])
    question = {
        "stage": "plan",
        "question": 'Answer "approve", "reject", what to change in words, or the plan as you have edited it.',
        "plan": as_written(job.plan, job),
        "left_out": state["plan_problems"],
    }
    answer = _answer(question, editable=True)
    if answer is False:
        return {"status": "rejected", "reason": "a person rejected the plan", "data": "", "verdict": "rejected"}
    if isinstance(answer, Mapping):
        edited = adopt(resources, state, answer)
        return edited | {"verdict": "edited" if edited["plan_problems"] else "approved"}
    return {"verdict": "approved"} if answer is True else {"verdict": "revise", "wishes": answer}


def approve_data(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    """Only data that has passed validation gets here, so a person may overrule the model either way."""
    latest = state["reviews"][-1]
    question = {
        "stage": "review",
        "question": 'Answer "approve", "reject", or what to change in words. Name nodes to have only those revised.',
        "data": state["data"],
        "reviewer": {"decision": latest["decision"], "reason": latest["reason"]},
    }
    answer = _answer(question, editable=False)
    decision = "ACCEPTED" if answer is True else "REJECTED" if answer is False else "REVISION_REQUESTED"
    reason = answer if isinstance(answer, str) else f"a person {decision.lower()} the data"
    nodes = [node for node, text in state["draft"].items() if text]
    job, words = resources.job(state["job"]), set(re.findall(r"[\w-]+", reason))
    addresses = {f"<{address.rstrip('.,;:')}>" for address in re.findall(r"\w+:[^\s<>]+", reason)}
    # The person has read the data under the IRIs that templates give it.
    final = job.final_names(job.graph(state["draft"]))
    named = [node for node in nodes if local_name(node) in words or final.get(node) in addresses]
    planned = list(job.layout.planned.values())
    return {
        "reviews": [*state["reviews"], {"decision": decision, "reason": reason, "by": "person", "valid": True}],
        "revision": {"reason": reason, "nodes": named or planned or nodes} if isinstance(answer, str) else {},
        "status": "accepted" if answer is True else "rejected",
        "reason": reason,
    }
