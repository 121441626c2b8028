"""`owlsmith generate --triples`: the graph writes the data itself, straight to where it is wanted."""

import signal
import sys
from pathlib import Path
from typing import Any

from ...adapters.storage.outputs import Outputs
from ...adapters.storage.runs import Run, Runs
from ...core.errors import InputError
from ...core.generation.bulk.writing import Format, format_for
from ...core.text.json_text import json_text
from ...state.settings import Settings
from .generate_summary import bulk_summary, unchecked
from .output import STANDARD_OUTPUT, deliver, refuse_overwriting, say
from .running import execute


def format_of(output: str) -> Format:
    return "nt" if output == STANDARD_OUTPUT else format_for(output)


def drive_bulk(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any) -> int:
    from ...graphs import build_generate
    from ...nodes.generate.bulk import Outlet

    if format_of(run.output) != run.request["format"]:
        raise InputError(f"{run.id} was started to write .{run.request['format']}, and cannot change the syntax.")
    if run.status == "accepted":
        # The run keeps no copy of the data, so it is made again.
        for file in runs.folder(run).glob("checkpoints.sqlite*"):
            file.unlink()
    set_aside: list[str] = []
    outlet = Outlet(
        sys.stdout.buffer if run.output == STANDARD_OUTPUT else Path(run.output),
        install=lambda part, path: set_aside.extend(Outputs(settings.home).install(part, path)),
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
    report, accepted = state["report"], state["status"] == "accepted"
    runs.finish(run, state["status"])
    say(*unchecked(report), *set_aside)
    if run.report:
        refuse_overwriting(run.report, state["files"])
        deliver(run.report, json_text(report))
    if not (quiet and accepted):
        say(*bulk_summary(report, run.output))
    return 0 if accepted else 1
