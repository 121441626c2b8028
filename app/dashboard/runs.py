"""The routes that give the page the list of runs, and a run's status, events, request and files."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.responses import JSONResponse, Response

from ...adapters.records import read_events
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, RUNNING, WAITING, Run
from ...core.timeline import snapshots
from ...state.policy import own_models
from ..server.downloads import files_of, is_bulk
from ..server.refusal import Refusal
from ..server.registry import Registry
from ..server.run_routes import AppRegistry
from .stored_runs import has_data, options_of, request_of

Count = Annotated[int, Query(ge=0, lt=2**31)]
_HEAVY = ("data", "files", "answers", "saved_recipe", "matches", "edges", "placements", "queue")
_MAIN_FILES = ("data.", "alignment.", "examples.", "counterexamples.", "diff.")

router = APIRouter(prefix="/dashboard")


@router.get("/overview")
def overview(registry: AppRegistry) -> JSONResponse:
    runs, settings = [], registry.settings
    for run in registry.runs.all():
        with suppress(Refusal):  # deleted meanwhile
            runs.append(_phased(registry.summary(run)) | {"options": options_of(run)})
    store = settings.serve.store and settings.serve.store.name
    listed = (name for name in settings.allowed_models or () if not set(name) & set("*?["))
    return JSONResponse({"runs": runs, "store": store, "models": [*dict.fromkeys([*own_models(settings), *listed])]})


@router.get("/runs/{id}")
def one_run(id: str, registry: AppRegistry) -> JSONResponse:
    return JSONResponse(_shown(registry, registry.get(id)))


@router.get("/runs/{id}/thread")
def thread(id: str, registry: AppRegistry) -> JSONResponse:
    """List the runs on this run's thread, oldest first."""
    run = registry.get(id)
    turns = registry.runs.of_thread(run.graph, run.thread_id) or [run]
    return JSONResponse([_shown(registry, turn) for turn in reversed(turns)])


@router.get("/runs/{id}/activity")
def activity(id: str, registry: AppRegistry, after: Count = 0) -> JSONResponse:
    # The status is read first, so that a run that has stopped comes with all its events.
    run = registry.current(registry.get(id))
    status, folder = run.status, registry.runs.folder(run)
    events = read_events(folder) if not after or read_events(folder, after) else []
    news = [event for event in events if event["seq"] > after]
    return JSONResponse({"status": status, "events": news, "snapshots": snapshots(events) if events else None})


@router.get("/runs/{id}/request")
def request(id: str, registry: AppRegistry) -> JSONResponse:
    run = registry.get(id)
    return JSONResponse(request_of(registry, run) | registry.summary(run))


@router.get("/runs/{id}/file")
def file(id: str, registry: AppRegistry, name: str) -> Response:
    """One file of a job's folder. A diagram can be shown as an image, and nothing can run."""
    output = registry.view(registry.get(id))["output"] or {}
    if (content := output.get("files", {}).get(name)) is None:
        raise Refusal(404, "this run has no such file.")
    headers = {"content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(content, headers=headers, media_type="image/svg+xml" if name.endswith(".svg") else "text/plain")


def _phased(summary: dict[str, Any]) -> dict[str, Any]:
    """Add the phase to a summary. It is "finished" for each of the statuses that a graph can end with."""
    status = summary["status"]
    phase = RUNNING if status in ACTIVE else status if status in (WAITING, CANCELLED, FAILED) else "finished"
    return summary | {"phase": phase}


def _shown(registry: Registry, run: Run) -> dict[str, Any]:
    view = registry.view(run)
    light = {
        part: view[part] and {key: value for key, value in view[part].items() if key not in _HEAVY}
        for part in ("interrupt", "output")
    }
    files = files_of(run.graph, view["output"])
    return {
        **_phased(view),
        **light,
        "question": run.request.get("question"),
        "context": run.context if run.served else {},
        "files": sorted(files, key=lambda name: not name.startswith(_MAIN_FILES)),
        "bulk": is_bulk(view["output"] or {}),
        "has_data": has_data(registry, run, view),
        "options": options_of(run),
        "may_resume": registry.runs.was_cut_short(registry.current(run)),
    }
