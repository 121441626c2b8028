"""What the page needs of a stored run besides its result: its data, its ontology, its queries and its options."""

import gzip
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ...adapters.storage.artifacts import Artifacts
from ...adapters.storage.runs import Run, file_name, outline
from ...core.errors import InputError
from ...core.rdf.graph import Graph
from ...core.shapes.schema import Inputs
from ..server.curated_files import current_files, revision_of
from ..server.downloads import bulk_name, is_bulk
from ..server.refusal import Refusal
from ..server.registry import Registry
from ..server.run_requests import SERVED, files_in
from .run_data import RunData
from .vocabulary import Vocabulary

MOST_SHOWN = 200_000  # triples of bulk data
_OF_NO_INTEREST = ("question", "clarify", "save_answers", "format")


def has_data(registry: Registry, run: Run, view: Mapping[str, Any]) -> bool:
    return bool(_inline(view) or _bulk_file(registry, run, view))


def run_data(registry: Registry, id: str) -> RunData:
    # The record is written again whenever the run stops with something new.
    written = (registry.folder(id) / "run.json").stat().st_mtime_ns
    return _opened(registry, id, written, revision_of(registry, registry.get(id)))


def last_state(registry: Registry, run: Run) -> Mapping[str, Any]:
    """A generate run's latest checkpoint. It is empty if the checkpoints are gone."""
    from ...state.checkpoints import open_checkpointer

    path = registry.runs.checkpoints(run)
    if run.graph == "generate" and path.exists():
        thread: Any = {"configurable": {"thread_id": run.thread_id or run.id}}
        with suppress(InputError), open_checkpointer(path) as saver:
            for found in [*saver.list(thread, filter={"run": run.id} if run.served else None, limit=1)]:
                return found.checkpoint["channel_values"]
    return {}


def vocabulary_of(registry: Registry, run: Run) -> Vocabulary | None:
    with suppress(InputError):  # the artifacts may have been pruned
        if job := last_state(registry, run).get("job"):
            inputs = Inputs.loads(Artifacts(registry.settings).get(job["inputs"]))
            return Vocabulary(Graph(triple for one in inputs.documents for triple in one.graph), inputs.prefixes)
    return None


def options_of(run: Run) -> dict[str, Any]:
    """What the run was given, where that is not the default. Files are named without their folders."""
    if not (schemas := SERVED.get(run.graph)):
        return {}
    fields = schemas.input.model_fields
    given = {name: value for name, value in outline(run.request).items() if name in fields}
    chosen = {n: v for n, v in given.items() if v not in (None, fields[n].default) and n not in _OF_NO_INTEREST}
    for name in {name for name, _ in files_in(schemas, chosen)}:
        chosen[name] = [*map(file_name, chosen[name])] if isinstance(chosen[name], list) else file_name(chosen[name])
    models = run.settings | run.context
    return chosen | {role: models[role] for role in ("model", "local", "api") if models.get(role)}


def request_of(registry: Registry, run: Run) -> dict[str, Any]:
    """What it takes to start the run again. The files of a command's run are its user's, and are left out."""
    if run.served:
        return {"graph": run.graph, "input": registry.runs.request(run), "context": run.context}
    schemas = SERVED[run.graph]
    given = {name: value for name, value in run.request.items() if name in schemas.input.model_fields}
    files = {name for name, _ in files_in(schemas, given)}
    options = {name: value for name, value in given.items() if name not in files and value is not None}
    return {"graph": run.graph, "input": options, "context": {}}


def _inline(view: Mapping[str, Any]) -> str:
    result = {} if is_bulk(view["output"] or {}) else view["output"] or view["interrupt"] or {}
    return result.get("data") or result.get("files", {}).get("merged.ttl", "")


def _bulk_file(registry: Registry, run: Run, view: Mapping[str, Any]) -> Path | None:
    if not (run.served and is_bulk(view["output"] or {})):
        return None
    report = view["output"]["report"]
    path = registry.runs.folder(run) / bulk_name(report["options"]["format"])
    return path if report["triples"] <= MOST_SHOWN and path.is_file() else None


@lru_cache(maxsize=2)
def _opened(registry: Registry, id: str, _written: int, _revision: int) -> RunData:
    run = registry.get(id)
    view = registry.view(run)
    if path := _bulk_file(registry, run, view):
        text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    elif run.graph == "integrate" and view["output"]:
        text = current_files(registry, run, view["output"])["merged.ttl"]
    elif not (text := _inline(view)):
        raise Refusal(404, "this run has no data to show.")
    return RunData(text, partial(vocabulary_of, registry, run))
