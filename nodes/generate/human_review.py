"""The two points at which a run can stop and wait for a person."""

import re
from collections.abc import Mapping
from typing import Any

from langgraph.types import interrupt

from ...adapters.storage.artifacts import Artifacts
from ...core.generation.agents.plan_reading import as_written
from ...core.generation.plan_edits import differences, edits
from ...core.rdf.graph import from_lines, to_lines
from ...core.rdf.terms import Triple, local_name
from ...state.generate import AskedChange, GenerateState
from .planner import adopt, written_plan
from .resources import GenerateResources

_APPROVE, _REJECT = ("approve", "accept", "yes", "y", "ok", "true"), ("reject", "no", "n", "false")
_MOST_CHANGES = 200


def _answer(question: dict[str, Any], editable: bool) -> Any:
    """True to approve, False to reject, a text of wishes, or an edited plan. Anything else is asked again."""
    while True:
        answer = interrupt(question)
        if editable and isinstance(answer, Mapping) and "things" in answer:
            return answer
        if isinstance(answer, str | bool) and (word := str(answer).strip()):
            return True if word.lower() in _APPROVE else False if word.lower() in _REJECT else word


def approve_plan(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    job, asked = resources.job(state["job"]), state.get("asked_change")
    plan = as_written(job.plan, job)
    question = {
        "stage": "plan",
        "question": 'Answer "approve", "reject", what to change in words, or the plan as you have edited it.',
        "plan": plan,
        "left_out": state["plan_problems"],
    }
    if asked and "edited" in asked:
        question["change"] = _change(asked, differences(asked["edited"], plan), by_model=True)
    answer = _answer(question, editable=True)
    if answer is False:
        return {"status": "rejected", "reason": "a person rejected the plan", "data": "", "verdict": "rejected"}
    update, edited, wishes = {"verdict": "approved", "asked_change": None}, plan, "" if answer is True else answer
    if isinstance(answer, Mapping):
        update |= adopt(resources, state, answer)
        edited, wishes = written_plan(resources, update), str(answer.get("wishes") or "").strip()
        update["plan_edits"] = [*(state.get("plan_edits") or ()), *map(list, edits(plan, edited))]
        if set(update["plan_problems"]) - set(state["plan_problems"]):
            update["verdict"] = "edited"
    if wishes:
        asked = AskedChange(wishes=wishes, plan=plan, edited=edited)
        update |= {"verdict": "revise", "wishes": wishes, "asked_change": asked}
    return update


def approve_data(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    """Only data that has passed validation gets here, so a person may overrule the model either way."""
    latest = state["reviews"][-1]
    question = {
        "stage": "review",
        "question": 'Answer "approve", "reject", or what to change in words. Name nodes to have only those revised.',
        "data": state["data"],
        "reviewer": {"decision": latest["decision"], "reason": latest["reason"]},
    }
    job, artifacts = resources.job(state["job"]), Artifacts(resources.settings)
    data = job.graph(state["draft"])
    # The person reads the data under the IRIs that templates give it.
    final = job.final_names(data)

    def shown(triple: Triple) -> str:
        return " ".join(job.prefixes.shorten(final.get(term, term)) for term in triple)

    if (asked := state.get("asked_change")) and "data" in asked:
        before, after = set(from_lines(artifacts.get(asked["data"]))), set(data)
        lines = [f"{'Added' if one in after else 'Removed'} {shown(one)}" for one in sorted(before ^ after)]
        question["change"] = _change(asked, lines, by_model="worker" in state["commission"]["models"])
    answer = _answer(question, editable=False)
    is_revised = isinstance(answer, str)
    decision = "ACCEPTED" if answer is True else "REJECTED" if answer is False else "REVISION_REQUESTED"
    reason = answer if isinstance(answer, str) else f"a person {decision.lower()} the data"
    nodes = [node for node, text in state["draft"].items() if text]
    words = set(re.findall(r"[\w-]+", reason))
    addresses = {f"<{address.rstrip('.,;:')}>" for address in re.findall(r"\w+:[^\s<>]+", reason)}
    named = [node for node in nodes if local_name(node) in words or final.get(node) in addresses]
    planned = list(job.layout.planned.values())
    return {
        "reviews": [*state["reviews"], {"decision": decision, "reason": reason, "by": "person", "valid": True}],
        "revision": {"reason": reason, "nodes": named or planned or nodes} if is_revised else {},
        "asked_change": AskedChange(wishes=reason, data=artifacts.put(to_lines(data))) if is_revised else None,
        "status": "accepted" if answer is True else "rejected",
        "reason": reason,
    }


def _change(asked: AskedChange, lines: list[str], by_model: bool) -> dict[str, Any]:
    """What became of a request for a change. Without a model, nothing has read its words."""
    return {"wishes": asked["wishes"], "count": len(lines), "lines": lines[:_MOST_CHANGES], "by_model": by_model}
