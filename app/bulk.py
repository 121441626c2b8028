"""`owlsmith generate --triples`: the graph writes the data itself, straight to where it is wanted."""

import json
import signal
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..adapters.runs import Run, Runs
from ..core.bulk.writing import Format, format_for
from ..core.errors import InputError
from ..core.rdf.document import MissingImport
from ..core.shapes.findings import counted
from ..state.settings import Settings
from .graph_store import one_line
from .output import STANDARD_OUTPUT, deliver, missing_imports, refuse_overwriting, say, section
from .runs import execute


def format_of(output: str) -> Format:
    return "nt" if output == STANDARD_OUTPUT else format_for(output)


def drive_bulk(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any) -> int:
    from ..graphs import build_generate
    from ..nodes.generate.bulk import Outlet

    if format_of(run.output) != run.request["format"]:
        raise InputError(f"{run.id} was started to write .{run.request['format']}, and cannot change the syntax.")
    if run.status == "accepted":
        # The data has left the run's hands, so it is made again.
        for file in runs.folder(run).glob("checkpoints.sqlite*"):
            file.unlink()
    outlet = Outlet(sys.stdout.buffer if run.output == STANDARD_OUTPUT else Path(run.output))

    def interrupt(*_: object) -> None:
        """The graph waits for the step that is under way, so that step has to be told."""
        outlet.stop.set()
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        state, _ = execute(partial(build_generate, outlet=outlet), runs, run, settings, quiet, answer)
    finally:
        signal.signal(signal.SIGINT, usual)
    report, accepted = state["report"], state["status"] == "accepted"
    runs.finish(run, state["status"])
    if run.report:
        refuse_overwriting(run.report, state["files"])
        deliver(run.report, json.dumps(report, indent=2, ensure_ascii=False) + "\n")
    if not (quiet and accepted):
        say(*_summary(report, run.output))
    return 0 if accepted else 1


def _summary(report: Mapping[str, Any], output: str) -> list[str]:
    lines = [
        *missing_imports(MissingImport(**entry) for entry in report["missing_imports"]),
        *section("Shapes left out", [f"{shape['shape']}: {shape['reason']}" for shape in report["skipped_shapes"]]),
        *section("Not generated", [f"{entry['name']} {entry['reason']}" for entry in report["left_out"]]),
        *section("Warnings", [f"{shape}: {number:,}" for shape, number in report["warnings"].items()]),
        *section("SPARQL constraints, checked within each chunk and not across them", report["checked_within_chunks"]),
        *section("Notes", report["notes"]),
    ]
    streamed, options, usage = output == STANDARD_OUTPUT, report["options"], report["usage"]
    if report["status"] != "accepted":
        left = "Discard what was written to standard output." if streamed else "Nothing was written."
        return [*lines, f"Rejected: {one_line(report['reason']).rstrip('.')}.", left]
    where = "standard output" if streamed else output
    part = f" (shard {options['shard']} of {options['shards']})" * (options["shards"] > 1)
    if not report["chunks"]["written"]:
        chunks = counted(report["chunks"]["total"], "chunk")
        return [*lines, f"Wrote no triples to {where}{part}: the whole data set is only {chunks}."]
    classes, properties = ("{covered:,} of {total:,}".format(**report[key]) for key in ("classes", "properties"))
    stocked = sum(number for pools in report["pools"].values() for number in pools.values())
    return [
        *lines,
        f"Wrote {counted(report['triples'], 'triple')} about {counted(report['nodes'], 'node')} to {where}{part}.",
        f"Conforms to the {report['contract']}: {counted(report['chunks']['written'], 'chunk')}, each validated.",
        f"{report['models']['worker']} supplied {counted(stocked, 'value')} in {counted(usage['calls'], 'call')} and "
        f"{usage['tokens']:,} tokens, and the solver the rest."
        if report["models"]
        else "Made by the solver, with no model.",
        f"Covers {classes} classes and {properties} properties.",
    ]
