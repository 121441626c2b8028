"""After the rounds: finalise, review, and report."""

from dataclasses import asdict
from typing import Any

from ...core.rdf.parse import parse
from ...core.rdf.vocabulary import SH
from ...core.shapes.findings import group
from ...core.shapes.verdict import Violation
from ...core.synthesis.crew import Feedback
from ...core.synthesis.report import summarise
from ...core.synthesis.rounds import Stall
from ...state.events import announce
from ...state.generate import GenerateState
from .workshop import Workshop

FINALISE_TRIES = 3
REVIEW_ATTEMPTS = 3


def finalise(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    """The supervisor edits what several workers wrote. An edit that breaks the data is dropped."""
    job = shop.job(state["job"])
    announce("finalise", "Finalising")
    edit = dict(shop.crew.edit(job, state["draft"]))
    held = not edit or job.schema.validator.screen(job.graph(state["draft"] | edit)).conforms
    return {"draft": edit if held else {}, "edits": [*state["edits"], held]}


def review(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    """Validates the very text that will be written. The reviewer cannot overrule that, or ask for ever."""
    job, attempt = shop.job(state["job"]), len(state["reviews"]) + 1
    announce("review", "Validating with pySHACL")
    turtle, data = job.turtle(state["draft"]), job.graph(state["draft"])
    verdict = job.schema.validator.validate(parse(turtle, "data.ttl").graph if len(data) else data)
    feedback = shop.crew.review(job, data, verdict)
    if feedback.decision == "ACCEPTED" and not verdict.conforms:
        feedback = Feedback("REVISION_REQUESTED", "the data does not conform")
    if feedback.decision == "REVISION_REQUESTED" and attempt >= REVIEW_ATTEMPTS:
        feedback = Feedback("REJECTED", f"{feedback.reason}, after {attempt} reviews")
    if feedback.decision == "REVISION_REQUESTED" and not verdict.conforms:
        verdict = job.schema.validator.validate(data)  # under the names that workers know the nodes by
    record = {**feedback._asdict(), "units": list(feedback.units), "round": len(state["history"])}
    return {
        "data": turtle,
        "violations": [asdict(found) for found in verdict.violations],
        "reviews": [*state["reviews"], record],
        "status": "accepted" if feedback.decision == "ACCEPTED" else "rejected",
        "reason": feedback.reason,
    }


def stop(cause: Stall, shop: Workshop, state: GenerateState) -> dict[str, Any]:
    return {"status": "stalled", "reason": cause.value, "data": shop.job(state["job"]).turtle(state["draft"])}


def report(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    job = shop.job(state["job"])
    findings = group((Violation(**found) for found in state["violations"]), job.prefixes)
    return {
        "report": {
            "status": state["status"],
            "reason": state["reason"],
            "tokens": 0,
            "tiers": {"structure": "solver", "values": "solver", "supervisor": "rules", "reviewer": "rules"},
            "contract": "published shapes" if job.schema.published else "derived shapes",
            **summarise(job, job.graph(state["draft"]), state["withdrawn"]),
            "violations": sum(found["severity"] == SH.Violation for found in state["violations"]),
            "findings": [asdict(finding) for finding in findings],
            "rounds": len(state["history"]),
            "finalised": state["edits"][-1] if state["edits"] else None,
            "reviews": [{"decision": r["decision"], "reason": r["reason"]} for r in state["reviews"]],
            "options": {**state["job"]["options"], "reasoner": state["job"]["reasoner"]},
        }
    }
