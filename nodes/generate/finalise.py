"""After the rounds: finalise and review."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

from ...core.generation.agents.tidying import tidied
from ...core.generation.carry_over import layout_digest
from ...core.generation.consistency import make_consistent
from ...core.generation.default_roles import Feedback, judge
from ...core.generation.draft import DECLINED, Draft
from ...core.generation.job import Job
from ...core.generation.rounds import Stall
from ...core.rdf.graph import Graph
from ...core.rdf.parse import parse
from ...core.rdf.vocabulary import SH
from ...core.shapes.verdict import Verdict
from ...core.text.english import counted
from ...state.events import announce, measure
from ...state.generate import GenerateState
from ...state.ledger import authored
from ..agent.conversation import Agent
from .consistency import check, recorded
from .resources import GenerateResources
from .reviewer import opinion
from .supervisor import edit

FINALISE_TRIES = 3
REVIEW_ATTEMPTS = 3


def finalise(resources: GenerateResources, state: GenerateState, agent: Agent) -> dict[str, Any]:
    """The supervisor edits what several workers wrote. An edit that breaks the data is dropped."""
    job = resources.job(state["job"])
    announce("finalise", "Finalising")
    if session := resources.session("supervisor", state):
        tidy = _tidied(job, state)
        patch, problems = edit(agent, session, job, {**state, "draft": state["draft"] | tidy}, resources.settings)
        return {
            "draft": tidy | dict(patch),
            "withdrawn": _withdrawn(job, state, tidy | dict(patch)),
            "edits": [*state["edits"], not problems],
            "edit_problems": problems,
            "ledger": [session.entry],
        }
    # Without a model the workers follow one layout, and cannot contradict each other.
    return {"draft": {}, "edits": [*state["edits"], True]}


def review(resources: GenerateResources, state: GenerateState, agent: Agent) -> dict[str, Any]:
    """Makes the data consistent, whoever wrote it, and validates the very text that will be written.

    The reviewer cannot overrule that, or ask for ever.
    """
    job, attempt = resources.job(state["job"]), len(state["reviews"]) + 1
    announce("review", "Validating, and checking consistency")
    reason = partial(check, job.schema, job.prefixes, resources.settings.reasoner_timeout)
    tidy = _tidied(job, state)
    state = {**state, "draft": state["draft"] | tidy}
    data = job.graph(state["draft"])
    with ThreadPoolExecutor(1) as beside:
        found = beside.submit(reason, data)
        turtle, verdict = _validated(job, data)
    if conflicts := found.result().conflicts:
        announce("review", f"Repairing {counted(len(conflicts), 'conflict')} with the ontology")
    repaired = make_consistent(job, state["draft"], found.result(), reason)
    if repaired.patch:
        state = {**state, "draft": {**state["draft"], **repaired.patch}}
        data = job.graph(state["draft"])
        turtle, verdict = _validated(job, data)
    feedback = judge(job, data, verdict)
    if feedback.decision == "ACCEPTED" and repaired.found.conflicts:
        feedback = Feedback("REJECTED", f"the data is inconsistent with the ontology: {repaired.found.conflicts[0]}")
    if silent := _silent_role(state):
        feedback = Feedback("REJECTED", f"the {silent}'s model timed out on every call")
    valid, by, ledger = feedback.decision == "ACCEPTED", "rules", []
    if valid and (session := resources.session("reviewer", state)):
        announce("review", "Reviewing")
        judged = opinion(agent, session, job, state, resources.settings, last=attempt >= REVIEW_ATTEMPTS)
        feedback, by, ledger = judged or feedback, "model" if judged else "rules", [session.entry]
    if feedback.decision == "REVISION_REQUESTED" and attempt >= REVIEW_ATTEMPTS:
        feedback = Feedback("REJECTED", f"{feedback.reason}, after {attempt} reviews")
    failing = [f"{found.root_name}: {found.problem}" for found in verdict.violations if found.severity == SH.Violation]
    said = ": ".join(filter(None, (feedback.decision.capitalize().replace("_", " "), feedback.reason)))
    measure("review", said, failing, triples=len(data), violations=len(failing))
    revising = feedback.decision == "REVISION_REQUESTED"
    if revising and not verdict.conforms:
        verdict = job.schema.validator.validate(data)  # under the names that workers know the nodes by
    return {
        "draft": tidy | dict(repaired.patch),
        "withdrawn": _withdrawn(job, state, tidy),
        "consistency": recorded(repaired, state.get("consistency")),
        "data": turtle,
        "violations": [asdict(found) for found in verdict.violations],
        "reviews": [
            *state["reviews"],
            {"decision": feedback.decision, "reason": feedback.reason, "by": by, "valid": valid},
        ],
        "revision": {"reason": feedback.reason, "nodes": list(feedback.nodes)} if revising else {},
        "status": "accepted" if feedback.decision == "ACCEPTED" else "rejected",
        "reason": feedback.reason,
        "ledger": ledger,
    }


def _tidied(job: Job, state: GenerateState) -> dict[str, str]:
    run_config = state["commission"]
    if not run_config["models"] or state.get("layout") != layout_digest(job):
        return {}
    return dict(tidied(job, state["draft"], authored(state["ledger"]), bool(run_config["prompt"])))


def _withdrawn(job: Job, state: GenerateState, patch: Draft) -> dict[str, str]:
    """Why each unit lost nodes, now that a model has had these deleted."""
    return {job.unit_of(node): DECLINED for node, text in patch.items() if not text} | state["withdrawn"]


def _validated(job: Job, data: Graph) -> tuple[str, Verdict]:
    turtle = job.turtle(data)
    return turtle, job.schema.validator.validate(parse(turtle, "data.ttl").graph if len(data) else data)


def _silent_role(state: GenerateState) -> str | None:
    """One stuck call is passed over, but a model that never answers must not pass for a run with a model."""
    heard = {entry["role"] for entry in state["ledger"] if entry["answers"]}
    return next((entry["role"] for entry in state["ledger"] if entry["timeouts"] and entry["role"] not in heard), None)


def stop(cause: Stall, resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    job = resources.job(state["job"])
    return {"status": "stalled", "reason": cause.value, "data": job.turtle(job.graph(state["draft"]))}
