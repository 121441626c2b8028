"""`--store` of generate and integrate: hand the store to the graph, and say what it committed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...adapters.storage.runs import Run
from ...core.text.english import counted
from .graph.store_access import PROBLEMS_SHOWN
from .output import printable, section


def with_store(run: Run) -> Run:
    return replace(run, context=run.context | {"store": run.store}) if run.store else run


def store_lines(report: Mapping[str, Any], path: str | None, quiet: bool) -> list[str]:
    """A refusal and warnings are given even under --quiet."""
    if not (outcome := report.get("store")):
        # The graph of an earlier version ended before the commit, which the command then made.
        missed = path and report["status"] == "accepted"
        return [f"Nothing was committed to {path} this time. Run the command again to commit."] if missed else []
    if outcome["refused"]:
        return section(f"Refused, and nothing was written to {path}", outcome["refused"], PROBLEMS_SHOWN)
    queued = f", and queued {outcome['queued']:,} for review" if outcome["queued"] else ""
    done = f"Committed {counted(outcome['committed'], 'new fact')} to {path}{queued}."
    return [*([] if quiet else [done]), *map(printable, outcome["warnings"])]
