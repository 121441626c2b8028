"""The last step: the rows, the files and the report."""

from collections import Counter
from typing import Any

from ...core.alignment.blackboard import Blackboard
from ...core.alignment.coherence_status import coherence_in
from ...core.alignment.model_reliability import NEVER
from ...core.alignment.outputs import REPORT, of_task, queue, unplaced
from ...core.alignment.questions import TASKS, Model, Task
from ...core.alignment.table_additions import with_additions
from ...core.budget import totals
from ...core.text.json_text import json_text
from ...state.events import announce, measure
from ...state.integrate import IntegrateState
from ...state.ledger import usage_of
from .commit import commit_merge
from .instances import individuals_summary
from .reference import scored
from .resources import IntegrateResources, all_rulings

FORMAT = 1


def report(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    announce("report", "Writing the results")
    brief, rulings, board = state["brief"], all_rulings(state), resources.board(state)
    sides, usage = resources.sides(state), totals(usage_of(state["ledger"]))
    found = {
        "matches": of_task(rulings, "match"),
        "edges": of_task(rulings, "edge"),
        "placements": of_task(rulings, "place"),
    }
    summary: dict[str, Any] = {"format": FORMAT, "status": "accepted", "policy": brief["policy"]}
    for side, ontology, loaded in zip(("source", "target"), (sides.source, sides.target), sides.loaded, strict=True):
        summary[side] = {
            "name": loaded.roots[0].name,
            "terms": dict(Counter(e.kind for e in ontology.entities.values())),
        }
    summary |= {name: len(held) for name, held in found.items()}
    summary |= {
        "likely_placements": sum(ruling.confidence > 0.5 for ruling in found["placements"]),
        "unplaced": len(unplaced(rulings)),
        "review": len(queue(rulings)),
        "tiers": {name: dict(Counter(ruling.tier for ruling in held)) for name, held in found.items()},
        "relations": dict(Counter(match.relation for match in found["matches"])),
        "probable": sum(not match.is_sure for match in found["matches"]),
        "conflicts": state["conflicts"],
        "knock_on": state.get("knock_on", []),
        "coherence": coherence_in(state),
        "checks": state["checks"],
        "models": {model: _model(board, model, name) for model, name in brief["models"].items()},
        "local_trust": "NEVER" if state["local_trust"] == NEVER else state["local_trust"],
        "rounds": state["rounds"],
        "budget": brief["budget"],
        "tokens": usage["tokens"],
        "usage": usage,
        "log": state["log"],
        "notes": list(dict.fromkeys((*brief["notes"], *state["notes"], *_model_notes(state, board)))),
    }
    if sides.instances:
        summary["individuals"] = individuals_summary(sides, rulings)
    if brief["reference"]:
        summary["score"] = scored(found["matches"], brief["reference"])
    # A run that an earlier version began has no tables.
    given = [(name, resources.artifacts.get(key)) for name, key in state.get("tables", ())]
    files = with_additions(sides.files(rulings), given, lambda: sides.terms)
    summary |= commit_merge(resources, state)
    measure("report", "Wrote the results", **{name: summary[name] for name in (*found, "review")})
    return {
        **{name: [*map(sides.row, held)] for name, held in (found | {"queue": queue(rulings)}).items()},
        "status": summary["status"],
        "files": files | {REPORT: json_text(summary)},
        "report": summary,
    }


def _model(board: Blackboard, model: Model, name: str) -> dict[str, Any]:
    def on(task: Task) -> dict[str, Any]:
        probes, trusted = board.answered(model, task, probes=True), board.reliability(model, task)
        return {
            "probes": len(probes),
            "probes_right": sum(answer == probe.truth for probe, answer in probes),
            "answers": len(board.answered(model, task)),
            "trusted": trusted is not None,
        } | ({rate: round(value, 3) for rate, value in vars(trusted).items()} if trusted else {})

    answers = board.answers[model].values()
    counts = {"cached": sum(a.cached for a in answers), "unanswered": sum(a.option is None for a in answers)}
    return {"name": name} | counts | {task: on(task) for task in TASKS if board.of(task)}


def _model_notes(state: IntegrateState, board: Blackboard) -> list[str]:
    unasked = (name for model, name in state["brief"]["models"].items() if not board.answers[model])
    why = "the evidence left no question, or the budget had no room for a test and a question"
    return [note for entry in state["ledger"] for note in entry["notes"]] + [
        f"{n} was not asked: {why}." for n in unasked
    ]
