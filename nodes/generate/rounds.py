"""One round: delegate shapes, let the workers work, and evaluate what they did."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from langgraph.types import Send

from ...adapters.storage.artifacts import digest
from ...core.generation.carry_over import carried_over, layout_digest
from ...core.generation.default_roles import Task, solve
from ...core.generation.draft import DECLINED
from ...core.generation.job import Job
from ...core.generation.rounds import Round, even_batches
from ...core.rdf.traversal import grouped
from ...core.rdf.vocabulary import SH
from ...core.shapes.verdict import Violation
from ...state.events import announce, measure
from ...state.generate import Assignment, GenerateState, Patch
from ...state.ledger import authored, memory_of
from ..agent.conversation import Agent
from .resources import GenerateResources, remaining
from .supervisor import delegation
from .worker import ModelWorker


def delegate(resources: GenerateResources, state: GenerateState, agent: Agent) -> dict[str, Any]:
    job, settings = resources.job(state["job"]), resources.settings
    units = list(job.layout.units)
    in_scope = set(units[: state["scope"]])
    todo = state["reopened"] or [unit for unit in job.pending(state["draft"]) if unit in in_scope]
    verb = "Repairing" if state["reopened"] else "Describing"
    announce("generate", f"{verb} {len(todo)} of {len(units)} shapes", len(units) - state["pending"], len(units))
    session = resources.session("supervisor", state)
    calls, begun = remaining(state).calls, {} if state["draft"] else {"layout": layout_digest(job)}
    # The last few calls of a budget are better spent on values than on sharing out the work.
    if session is None or not todo or (calls is not None and calls <= 2 * settings.workers):
        batches = even_batches(todo, settings.workers)
        return begun | {"batches": batches, "instructions": [""] * len(batches)}
    chosen = delegation(agent, session, job, state, todo, by_unit(job, state["violations"]), settings)
    chosen += [([], "") for _ in range(settings.workers - len(chosen))]
    given = {unit for units, _ in chosen for unit in units}
    for unit in (unit for unit in todo if unit not in given and settings.worker.fallback):
        min(chosen, key=lambda batch: len(batch[0]))[0].append(unit)
    chosen = [batch for batch in chosen if batch[0]]
    shared = {"batches": [b[0] for b in chosen], "instructions": [b[1] for b in chosen]}
    return begun | shared | {"ledger": [session.entry]}


def fan_out(resources: GenerateResources, state: GenerateState) -> list[Send] | str:
    job, batches = resources.job(state["job"]), state["batches"]
    found = by_unit(job, state["violations"]) if state["reopened"] else {}
    needs_draft = state["reopened"] or (
        "worker" in state["commission"]["models"] and resources.settings.worker.mode == "tools"
    )

    def nodes(units: Iterable[str]) -> int:
        return sum(len(job.layout.units.get(unit, ())) for unit in units)

    # Each worker's share is fixed now. What is held back is for later rounds and the review.
    weights = [nodes(batch) for batch in batches]
    later = max(nodes(job.pending(state["draft"])) - sum(weights), 0) + min(weights, default=0) / 2
    shares = remaining(state).split([*weights, later])

    def assignment(at: int) -> Assignment:
        tasks = [
            {"unit": u, "attempt": state["attempts"].get(u, 0), "violations": found.get(u, [])} for u in batches[at]
        ]
        return Assignment(
            job=state["job"],
            tasks=tasks,
            draft=state["draft"] if needs_draft else {},
            step=f"{len(state['history'])}-{at + 1}",
            commission=state["commission"],
            instructions=state["instructions"][at],
            revision=state["revision"],
            memory=memory_of(state["ledger"], "worker"),
            budget=asdict(shares[at]),
        )

    return [Send("work", assignment(at)) for at in range(len(batches))] or "evaluate"


def work(resources: GenerateResources, state: Assignment, agent: Agent) -> dict[str, Any]:
    job = resources.job(state["job"])
    tasks = [Task(t["unit"], t["attempt"], tuple(Violation(**v) for v in t["violations"])) for t in state["tasks"]]
    # An earlier release may have handed out a class that this one gives no nodes.
    if not (tasks := [task for task in tasks if task.unit in job.layout.units or task.violations]):
        return {}
    session = resources.session("worker", state)
    if session is None:
        return {"patches": [Patch(unit=t.unit, nodes=dict(solve(job, t, state["draft"])), report="") for t in tasks]}
    worker = ModelWorker(agent, session, job, state, resources.settings)
    nodes = dict(worker.work(tasks))
    report = f"Worker {state['step'].split('-')[1]} {'; '.join(worker.reports) or 'left its shapes to the solver'}."
    others = [Patch(unit=task.unit, nodes={}, report="") for task in tasks[1:]]
    return {"patches": [Patch(unit=tasks[0].unit, nodes=nodes, report=report), *others], "ledger": [session.entry]}


def evaluate(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    """Merge the patches in a fixed order, and work out from the data alone how far the run has come."""
    job = resources.job(state["job"])
    patches = sorted(state["patches"], key=lambda patch: patch["unit"])
    merged = {node: text for patch in patches for node, text in patch["nodes"].items()}
    # A node that one worker withdrew stays withdrawn, whatever another says about it.
    merged |= {node: "" for patch in patches for node, text in patch["nodes"].items() if not text}
    if state.get("layout") != (layout := layout_digest(job)):
        merged = dict(carried_over(job, state["draft"] | merged, authored(state["ledger"])))
    draft = state["draft"] | merged
    pending = job.pending(draft)
    data = job.graph(draft, pending)
    verdict = job.schema.validator.screen(data, list(merged) if pending else None)
    earlier = [found for found in state["violations"] if pending and found["focus"] not in merged]
    violations = earlier + [asdict(found) for found in verdict.violations]
    failing = [found for found in violations if found["severity"] == SH.Violation]
    problems = {unit: _explained(found[0]) for unit, found in by_unit(job, state["violations"]).items()}
    lost = {
        job.unit_of(node): problems.get(p["unit"], DECLINED)
        for p in patches
        for node, text in p["nodes"].items()
        if not text
    }
    outcome = Round(
        delegated=len(state["batches"]),
        fresh=state["pending"] - len(pending),
        completed=len(job.layout.units) - len({*pending, *by_unit(job, failing)}),
        violations=len(failing),
        signature=digest(str((len(pending), sorted({found["focus"] for found in failing})))),
    )
    said = f"Round {len(state['history']) + 1}: {outcome['completed']} of {len(job.layout.units)} shapes are complete"
    figures = {"triples": len(data), "violations": len(failing), "shapes": outcome["completed"]}
    measure("generate", said, map(_explained, failing), **figures)
    return {
        "draft": merged,
        "layout": layout,
        "patches": None,
        "pending": len(pending),
        "reopened": [],
        "revision": {},
        "digest": [patch["report"] for patch in patches if patch["report"]],
        "attempts": state["attempts"] | {p["unit"]: state["attempts"].get(p["unit"], 0) + 1 for p in patches},
        "violations": violations,
        "withdrawn": state["withdrawn"] | lost,
        "history": [*state["history"], outcome],
    }


def _explained(found: dict[str, Any]) -> str:
    said = f' ("{found["message"]}")' if found["message"] else ""
    hint = ". If a value has to be worked out, give a CONSTRUCT rule for it with --rules" if found["query"] else ""
    return f"{found['root_name']}: {found['problem']}{said}{hint}"


def grow_scope(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    growth = resources.growth(resources.job(state["job"])) if state["history"][-1]["fresh"] else 0
    return {"scope": state["scope"] + growth}


def reopen(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    asked = map(resources.job(state["job"]).unit_of, state["revision"].get("nodes", ()))
    return {"reopened": sorted({*to_mend(resources, state), *asked})}


def to_mend(resources: GenerateResources, state: GenerateState) -> list[str]:
    """Units with a violation, and those with a warning that no repair has been tried on."""
    return [
        unit
        for unit, found in by_unit(resources.job(state["job"]), state["violations"]).items()
        if state["attempts"].get(unit, 0) < 2 or any(result["severity"] == SH.Violation for result in found)
    ]


def by_unit(job: Job, violations: Iterable[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    return grouped((job.unit_of(found["focus"]), found) for found in violations)
