"""One round: delegate shapes, let the workers work, and evaluate what they did."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from langgraph.types import Send

from ...adapters.artifacts import digest
from ...core.rdf.vocabulary import SH
from ...core.shapes.verdict import Violation
from ...core.synthesis.crew import Task
from ...core.synthesis.job import Job
from ...core.synthesis.rounds import Round, batch_size
from ...state.events import announce
from ...state.generate import Assignment, GenerateState, Patch
from .workshop import Workshop


def delegate(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    job, settings = shop.job(state["job"]), shop.settings
    units = list(job.layout.units)
    in_scope = set(units[: state["scope"]])
    todo = state["reopened"] or [unit for unit in job.pending(state["draft"]) if unit in in_scope]
    verb = "Repairing" if state["reopened"] else "Describing"
    announce("generate", f"{verb} {len(todo)} of {len(units)} shapes", len(units) - state["pending"], len(units))
    return {"batches": [list(batch) for batch in shop.crew.assign(todo, settings.workers) if batch]}


def fan_out(shop: Workshop, state: GenerateState) -> list[Send] | str:
    found = by_unit(shop.job(state["job"]), state["violations"]) if state["reopened"] else {}

    def assignment(units: list[str]) -> Assignment:
        tasks = [{"unit": u, "attempt": state["attempts"].get(u, 0), "violations": found.get(u, [])} for u in units]
        return Assignment(job=state["job"], tasks=tasks, draft=state["draft"] if state["reopened"] else {})

    return [Send("work", assignment(batch)) for batch in state["batches"]] or "evaluate"


def work(shop: Workshop, state: Assignment) -> dict[str, Any]:
    job = shop.job(state["job"])
    tasks = (Task(t["unit"], t["attempt"], tuple(Violation(**v) for v in t["violations"])) for t in state["tasks"])
    return {"patches": [Patch(unit=t.unit, nodes=dict(shop.crew.work(job, t, state["draft"]))) for t in tasks]}


def evaluate(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    """Merge the patches in a fixed order, and work out from the data alone how far the run has come."""
    job = shop.job(state["job"])
    patches = sorted(state["patches"], key=lambda patch: patch["unit"])
    merged = {node: text for patch in patches for node, text in patch["nodes"].items()}
    # A node that one worker withdrew stays withdrawn, whatever another says about it.
    merged |= {node: "" for patch in patches for node, text in patch["nodes"].items() if not text}
    draft = state["draft"] | merged
    pending = job.pending(draft)
    verdict = job.schema.validator.screen(job.graph(draft, pending), list(merged) if pending else None)
    earlier = [found for found in state["violations"] if pending and found["focus"] not in merged]
    violations = earlier + [asdict(found) for found in verdict.violations]
    failing = [found for found in violations if found["severity"] == SH.Violation]
    problems = {unit: found[0]["problem"] for unit, found in by_unit(job, state["violations"]).items()}
    lost = {
        job.unit_of(node): problems.get(p["unit"], "") for p in patches for node, text in p["nodes"].items() if not text
    }
    outcome = Round(
        delegated=len(state["batches"]),
        fresh=state["pending"] - len(pending),
        completed=len(job.layout.units) - len({*pending, *by_unit(job, failing)}),
        violations=len(failing),
        signature=digest(str((len(pending), sorted({found["focus"] for found in failing})))),
    )
    return {
        "draft": merged,
        "patches": None,
        "pending": len(pending),
        "reopened": [],
        "attempts": state["attempts"] | {p["unit"]: state["attempts"].get(p["unit"], 0) + 1 for p in patches},
        "violations": violations,
        "withdrawn": state["withdrawn"] | lost,
        "history": [*state["history"], outcome],
    }


def grow_scope(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    settings, units = shop.settings, len(shop.job(state["job"]).layout.units)
    growth = settings.workers * batch_size(units, settings.workers, settings.batch_size)
    return {"scope": state["scope"] + growth * bool(state["history"][-1]["fresh"])}


def reopen(shop: Workshop, state: GenerateState) -> dict[str, Any]:
    asked = (
        state["reviews"][-1]["units"]
        if state["reviews"] and state["reviews"][-1]["round"] == len(state["history"])
        else []
    )
    return {"reopened": sorted({*to_mend(shop, state), *asked})}


def to_mend(shop: Workshop, state: GenerateState) -> list[str]:
    """Units with a violation, and those with a warning that no repair has been tried on."""
    return [
        unit
        for unit, found in by_unit(shop.job(state["job"]), state["violations"]).items()
        if state["attempts"].get(unit, 0) < 2 or any(result["severity"] == SH.Violation for result in found)
    ]


def by_unit(job: Job, violations: Iterable[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for found in violations:
        grouped[job.unit_of(found["focus"])].append(found)
    return grouped
