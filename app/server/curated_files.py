"""A run's files as they are after the decisions that were made on it in the dashboard."""

from collections.abc import Mapping
from typing import Any

from ...adapters.storage.run_decisions import RunDecisions
from ...adapters.storage.runs import Run
from .downloads import files_of
from .registry import Registry


def revision_of(registry: Registry, run: Run) -> int:
    """A number that grows with each decision. It is 0 for a run with none."""
    return RunDecisions(registry.runs.folder(run)).read(2**62).revision


def current_files(registry: Registry, run: Run, output: Mapping[str, Any] | None) -> dict[str, Any]:
    files = files_of(run.graph, output)
    if not (files and revision_of(registry, run)):
        return files
    from .curation import curation_of  # it imports the graph, which the server otherwise leaves to its workers

    return curation_of(registry, run).files() or files
