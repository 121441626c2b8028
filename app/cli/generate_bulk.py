"""`owlsmith generate` with --triples, a recipe or large counts: the graph writes large data itself."""

import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.outputs import Outputs
from ...adapters.storage.runs import Run, Runs
from ...core.errors import InputError
from ...core.generation.bulk.writing import Format, format_for, is_streamed
from ...core.generation.scope import is_copied
from ...core.text.json_text import json_text
from ...state.settings import Settings
from .generate_diagram import drawn, is_diagram
from .generate_summary import bulk_summary, unchecked
from .output import STANDARD_OUTPUT, deliver, refuse_overwriting, say, syntax_of
from .output_syntax import in_syntax
from .query_answers import deliver_answers
from .recipe_file import check_recipe_output, deliver_recipe
from .running import execute
from .store_option import store_lines


def is_bulk(request: Mapping[str, Any]) -> bool:
    return is_copied(request.get("triples") or None, request.get("recipe"), request.get("counts", {}))


def format_of(request: Mapping[str, Any], output: str) -> Format:
    """Without a number of triples, any other syntax is converted from Turtle."""
    if output == STANDARD_OUTPUT:
        return "nt" if request.get("triples") else "ttl"
    return format_for(output) if request.get("triples") or is_streamed(output) else "ttl"


def drive_bulk(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any) -> int:
    from ...graphs import build_generate
    from ...nodes.generate.bulk import Outlet

    if format_of(run.request, run.output) != run.request["format"]:
        raise InputError(f"{run.id} was started to write .{run.request['format']}, and cannot change the syntax.")
    if run.status == "accepted":
        # The run keeps no copy of the data, so it is made again.
        for file in runs.folder(run).glob("checkpoints.sqlite*"):
            file.unlink()
    set_aside: list[str] = []
    outlet = Outlet(
        sys.stdout.buffer if run.output == STANDARD_OUTPUT else Path(run.output),
        install=lambda part, path: set_aside.extend(Outputs(settings.home).install(part, path)),
        only_if_large=run.request["format"] == "ttl",
        in_one_piece=not (run.output == STANDARD_OUTPUT or is_streamed(run.output)),
    )

    def interrupt(*_: object) -> None:
        """Stop the current step too, because the graph waits for it."""
        outlet.stop.set()
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        state, _ = execute(build_generate(settings, outlet=outlet), runs, run, settings, quiet, answer)
    finally:
        signal.signal(signal.SIGINT, usual)
    # Only accepted data is offered to a store, so data that the store refused is written all the same.
    report, accepted = state["report"], state["status"] == "accepted" or "store" in state["report"]
    say(*unchecked(report), *set_aside)
    if accepted and is_diagram(run.output):
        deliver(run.output, drawn(state, runs, run, settings))
    elif accepted and report["options"]["format"] is None:
        deliver(run.output, in_syntax(state["data"], syntax_of(run.output.removesuffix(".gz"))))
    runs.finish(run, state["status"])
    if run.report:
        refuse_overwriting(run.report, state["files"])
        deliver(run.report, json_text(report))
    if run.recipe and accepted:
        check_recipe_output(run.recipe, state["files"])
        deliver_recipe(run.recipe, state["saved_recipe"])
    if not (quiet and accepted):
        say(*bulk_summary(report | ({"status": "accepted"} if accepted else {}), run.output))
    say(*store_lines(report, run.store, quiet))
    is_answered = accepted and deliver_answers(run, state, runs.folder(run), quiet)
    return 0 if state["status"] == "accepted" and is_answered else 1
