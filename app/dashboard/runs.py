"""The routes that give the page a run's status, events, graph and text, a piece at a time."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.responses import JSONResponse

from ...adapters.records import read_events
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, RUNNING, WAITING, Run
from ...core.timeline import snapshots
from ...state.policy import own_models
from ..server.downloads import files_of, is_bulk
from ..server.refusal import Refusal
from ..server.registry import Registry
from ..server.run_routes import AppRegistry
from .run_data import RunData

Count = Annotated[int, Query(ge=0, lt=2**31)]
Words = Annotated[str, Query(max_length=500)]
_HEAVY = ("data", "files", "matches", "edges", "placements", "queue")
_MAIN_FILES = ("data.", "alignment.")

router = APIRouter(prefix="/dashboard")


@router.get("/overview")
def overview(registry: AppRegistry) -> JSONResponse:
    runs, settings = [], registry.settings
    for run in registry.runs.all():
        with suppress(Refusal):  # deleted meanwhile
            runs.append(_phased(registry.summary(run)))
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


@router.get("/runs/{id}/graph")
def graph(id: str, registry: AppRegistry, around: str | None = None) -> dict[str, Any]:
    data = _data(registry, id)
    return data.graph.around(around and _known(data, around))


@router.get("/runs/{id}/node")
def node(id: str, registry: AppRegistry, term: str) -> dict[str, Any]:
    data = _data(registry, id)
    return data.graph.describe(_known(data, term))


@router.get("/runs/{id}/search")
def search(id: str, registry: AppRegistry, words: Words) -> list[dict[str, str]]:
    return _data(registry, id).graph.search(words)


@router.get("/runs/{id}/turtle")
def turtle(id: str, registry: AppRegistry, page: Count = 0, find: Words = "", after: Count = 0) -> dict[str, Any]:
    data = _data(registry, id)
    if not (found := data.find(find, after) if find else data.page(page)):
        raise Refusal(404, "no line holds that.")
    return found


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
        "has_data": bool(_turtle(view)),
        "may_resume": registry.runs.was_cut_short(registry.current(run)),
    }


def _turtle(view: dict[str, Any]) -> str:
    result = {} if is_bulk(view["output"] or {}) else view["output"] or view["interrupt"] or {}
    return result.get("data") or result.get("files", {}).get("merged.ttl", "")


def _data(registry: Registry, id: str) -> RunData:
    # The record is written again whenever the run stops with something new.
    return _opened(registry, id, (registry.folder(id) / "run.json").stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _opened(registry: Registry, id: str, _written: int) -> RunData:
    if not (text := _turtle(registry.view(registry.get(id)))):
        raise Refusal(404, "this run has no data to show.")
    return RunData(text)


def _known(data: RunData, term: str) -> str:
    if term not in data.graph:
        raise Refusal(404, "the data has no such node.")
    return term
