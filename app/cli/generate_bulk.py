"""`owlsmith generate --triples`: the graph writes the data itself, straight to where it is wanted."""

import json
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.outputs import Outputs
from ...adapters.storage.runs import Run, Runs
from ...core.errors import InputError
from ...core.generation.bulk.writing import Format, format_for
from ...core.text.english import counted
from ...state.settings import Settings
from .generate_summary import conformance, consistency, omissions, unchecked
from .output import STANDARD_OUTPUT, deliver, printable, refuse_overwriting, say, section
from .running import execute


def format_of(output: str) -> Format:
    return "nt" if output == STANDARD_OUTPUT else format_for(output)


def drive_bulk(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any) -> int:
    from ...graphs import build_generate
    from ...nodes.generate.bulk import Outlet

    if format_of(run.output) != run.request["format"]:
        raise InputError(f"{run.id} was started to write .{run.request['format']}, and cannot change the syntax.")
    if run.status == "accepted":
        # The data has left the run's hands, so it is made again.
        for file in runs.folder(run).glob("checkpoints.sqlite*"):
            file.unlink()
    set_aside: list[str] = []
    outlet = Outlet(
        sys.stdout.buffer if run.output == STANDARD_OUTPUT else Path(run.output),
        install=lambda part, path: set_aside.extend(Outputs(settings.home).install(part, path)),
    )

    def interrupt(*_: object) -> None:
        """The graph waits for the step that is under way, so that step has to be told."""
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
        deliver(run.report, json.dumps(report, indent=2, ensure_ascii=False) + "\n")
    if not (quiet and accepted):
        say(*_summary(report, run.output))
    return 0 if accepted else 1


def _extent(report: Mapping[str, Any]) -> str:
    """The part of the data that the reasoner saw."""
    seen, total = report.get("consistency", {}).get("chunks", 0), report["chunks"]["total"]
    if total <= 3 or not seen:
        return ""
    if seen == total:
        return " in each chunk, taken with the core"
    return f" in the core and a sample of {seen - 1} of the {total - 1:,} other chunks"


def _summary(report: Mapping[str, Any], output: str) -> list[str]:
    lines = [
        *omissions(report),
        *section("Warnings", [f"{shape}: {number:,}" for shape, number in report["warnings"].items()]),
        *section("Notes", report["notes"]),
    ]
    streamed, options, usage = output == STANDARD_OUTPUT, report["options"], report["usage"]
    if report["status"] != "accepted":
        left = "Discard what was written to standard output." if streamed else "Nothing was written."
        return [*lines, f"Rejected: {printable(report['reason']).rstrip('.')}.", left]
    where = "standard output" if streamed else output
    part = f" (shard {options['shard']} of {options['shards']})" if options["shards"] > 1 else ""
    if not report["chunks"]["written"]:
        chunks = counted(report["chunks"]["total"], "chunk")
        return [*lines, f"Wrote no triples to {where}{part}: the whole data set is only {chunks}."]
    classes, properties = ("{covered:,} of {total:,}".format(**report[key]) for key in ("classes", "properties"))
    whole = report.get("checked_as_whole")
    together = f", and {counted(len(whole), 'shape')} on the whole" if whole else ""
    stocked = sum(number for pools in report["pools"].values() for number in pools.values())
    return [
        *lines,
        f"Wrote {counted(report['triples'], 'triple')} about {counted(report['nodes'], 'node')} to {where}{part}.",
        f"{conformance(report)}: {counted(report['chunks']['written'], 'chunk')}, each validated{together}.",
        *consistency(report, _extent(report)),
        f"{report['models']['worker']} supplied {counted(stocked, 'value')} in {counted(usage['calls'], 'call')} and "
        f"{usage['tokens']:,} tokens, and the solver the rest."
        if report["models"]
        else "Made by the solver, with no model.",
        f"Covers {classes} classes and {properties} properties.",
    ]
