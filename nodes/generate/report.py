"""The run's report: what the data covers, who made which part, and what that cost."""

from dataclasses import asdict
from functools import partial
from typing import Any

from ...core.budget import totals
from ...core.generation.agents.plan_reading import as_written
from ...core.generation.plan_edits import edited_triples
from ...core.generation.recipes.from_layout import saved_recipe
from ...core.generation.report import overruled, summarise, value_triples
from ...core.rdf.graph import from_lines
from ...core.rdf.vocabulary import SH
from ...core.shapes.findings import group
from ...core.shapes.verdict import Violation
from ...state.generate import GenerateState
from ...state.ledger import usage_of
from .commit import commit_data
from .consistency import reported
from .query_results import turtle_triples, with_answers
from .recipe_output import refusal, saved
from .resources import GenerateResources, options_of


def report(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    job, ledger, models = resources.job(state["job"]), state["ledger"], state["commission"]["models"]
    data = job.graph(state["draft"])
    summary = summarise(job, data, state["withdrawn"])
    if is_unbuilt := state["verdict"] == "rejected":
        # That the data lacks a term then says nothing about the term.
        summary |= {"left_out": [], "unused_properties": []}
    usage = totals(usage_of(ledger))
    authored = {triple for entry in ledger for triple in from_lines(entry["authored"])}
    summary["notes"] += overruled(job, data, authored)
    values = value_triples(job, data)
    plan_edits = state.get("plan_edits") or ()
    by_model = len(values & authored - edited_triples(job, data, plan_edits))
    from_plan = "solver, from a plan that a person edited" if plan_edits else "solver, from a plan"
    heard = {entry["role"] for entry in ledger if entry["answers"]}
    findings = group((Violation(**found) for found in state["violations"]), job.prefixes)
    larger = partial(refusal, job.schema, resources.settings, triples=20 * len(data))
    locale, is_saved = options_of(state["job"]).locale, state.get("saves_recipe")
    recipe = saved_recipe(job, data, authored, locale, larger) if is_saved and not is_unbuilt else None
    summary["notes"] += recipe.notes if recipe and not recipe.builds else ()
    outcome = {"status": state["status"], "reason": state["reason"]} | commit_data(resources, state, job, data)
    update = {
        "status": outcome["status"],
        "reason": outcome["reason"],
        **saved(state, recipe),
        "report": {
            **outcome,
            "contract": "published shapes" if job.schema.published else "derived shapes",
            **summary,
            **reported(job, state.get("consistency"), state["job"].get("empty_classes", {}), summary),
            "notes": [*summary["notes"], *dict.fromkeys(note for entry in ledger for note in entry["notes"])],
            "violations": sum(found["severity"] == SH.Violation for found in state["violations"]),
            "findings": [asdict(f) | {"nodes": [*f.nodes], "values": [*f.values]} for f in findings],
            "tiers": {
                "structure": from_plan if job.layout.planned else "solver",
                "values": "model and solver" if by_model else "solver",
                "supervisor": "model" if "supervisor" in heard else "rules",
                "reviewer": state["reviews"][-1]["by"] if state["reviews"] else None,
            },
            "values": {"total": len(values), "by_model": by_model, "model_share": by_model / max(len(values), 1)},
            **({"given": {"kept": kept, "added": len(data) - kept}} if (kept := len(job.given)) else {}),
            "models": models,
            "tokens": usage["tokens"],
            "usage": usage,
            "plan": as_written(job.plan, job) if state["job"]["plan"] else None,
            "plan_left_out": state["plan_problems"],
            "rounds": len(state["history"]),
            "finalised": state["edits"][-1] if state["edits"] else None,
            "reviews": [{key: review[key] for key in ("decision", "reason", "by")} for review in state["reviews"]],
            "options": {**state["job"]["options"], "reasoner": state["job"]["reasoner"]},
        },
    }
    if is_unbuilt:
        return update
    return with_answers(resources, state, update, turtle_triples(state.get("data", "")))
