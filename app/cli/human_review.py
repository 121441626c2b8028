"""`--review human` at the command line: show what the run waits on, and take the answer."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.files import read_file
from ...adapters.storage.runs import Run
from ...core.errors import InputError
from ...core.text.json_text import json_text
from .output import deliver, printable, say, section

_LARGEST_PLAN = 1_000_000


def given_answer(answer: str | None, plan: str | None) -> Any:
    if plan is None:
        return answer
    if answer is not None:
        raise InputError("give --answer or --plan, not both.")
    try:
        edited = json.loads(read_file(Path(plan), _LARGEST_PLAN))
    except ValueError as error:
        raise error if isinstance(error, InputError) else InputError(f"is not JSON: {error}.", plan) from None
    if not isinstance(edited, dict) or "things" not in edited:
        raise InputError('is not a plan: it has no "things".', plan)
    return edited


def ask_person(question: Mapping[str, Any], run: Run, folder: Path) -> str | None:
    """Show the plan or the draft that a run waits on. Returns the answer, or None if nobody gives one."""
    if change := question.get("change"):
        say(*section("What changed", [*map(printable, change["lines"])], 20) or ["Nothing changed."])
        if not change["by_model"]:
            say("This run has no model, so nothing read your words.")
    if question["stage"] == "plan":
        plan, path = question["plan"], folder / "plan.json"
        deliver(path, json_text(plan))
        things = [f"{thing['label']} ({thing['class']})" for thing in plan["things"]]
        labels = {thing["id"]: thing["label"] for thing in plan["things"]}
        links = [
            f"{labels[link['subject']]} {link['property']} {labels.get(link['object'], link['object'])}"
            for link in plan["links"]
        ]
        counts = [f"{count['class']}: {count['count']}" for count in plan["counts"]]
        parts = (*section("Things", things, 20), *section("Links", links, 20), *section("Counts", counts))
        say(plan["story"], *parts, *section("Left out", question["left_out"]))
        say(f"The whole plan is in {path}. To use an edited copy: owlsmith resume {run.id} --plan FILE")
    else:
        deliver(path := folder / "draft.ttl", question["data"])
        verdict = question["reviewer"]
        say(f"The data is in {path}", f"Reviewer: {verdict['decision']}, {printable(verdict['reason'])}")
    if sys.stdin.isatty():
        print("approve, reject, or say what to change (nothing to decide later): ", end="", file=sys.stderr, flush=True)
        if answer := sys.stdin.readline().strip():
            return answer
    say(f'Waiting for you: owlsmith resume {run.id} --answer approve|reject|"what to change"')
    return None
