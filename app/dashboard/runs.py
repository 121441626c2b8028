"""Runs as the page shows them: without their data, which it fetches a piece at a time."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.responses import JSONResponse

from ...adapters.records import read_events
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, RUNNING, WAITING, Run
from ...core.timeline import snapshots
from ...state.policy import own_models
from ..server.background import Known
from ..server.downloads import files_of, is_bulk
from ..server.refusal import Refusal
from ..server.registry import Registry
from .data import Data

Count = Annotated[int, Query(ge=0, lt=2**31)]
Words = Annotated[str, Query(max_length=500)]
_HEAVY = ("data", "files")
_MAIN_FILES = ("data.", "alignment.")

router = APIRouter(prefix="/dashboard")


@router.get("/overview")
def overview(registry: Known) -> JSONResponse:
    runs, settings = [], registry.settings
    for run in registry.runs.all():
        with suppress(Refusal):  # deleted meanwhile
            runs.append(_phased(registry.summary(run)))
    store = settings.serve.store and settings.serve.store.name
    listed = (name for name in settings.allowed_models or () if not set(name) & set("*?["))
    return JSONResponse({"runs": runs, "store": store, "models": [*dict.fromkeys([*own_models(settings), *listed])]})


@router.get("/runs/{id}")
def one_run(id: str, registry: Known) -> JSONResponse:
    return JSONResponse(_shown(registry, registry.get(id)))


@router.get("/runs/{id}/thread")
def thread(id: str, registry: Known) -> JSONResponse:
    """Oldest first."""
    run = registry.get(id)
    turns = registry.runs.of_thread(run.graph, run.thread_id) or [run]
    return JSONResponse([_shown(registry, turn) for turn in reversed(turns)])


@router.get("/runs/{id}/activity")
def activity(id: str, registry: Known, after: Count = 0) -> JSONResponse:
    # The status is read first, so that a run that has stopped comes with all its events.
    run = registry.current(registry.get(id))
    status, folder = run.status, registry.runs.folder(run)
    events = read_events(folder) if not after or read_events(folder, after) else []
    news = [event for event in events if event["seq"] > after]
    return JSONResponse({"status": status, "events": news, "snapshots": snapshots(events) if events else None})


@router.get("/runs/{id}/graph")
def graph(id: str, registry: Known, around: str | None = None) -> dict[str, Any]:
    data = _data(registry, id)
    return data.graph.around(around and _known(data, around))


@router.get("/runs/{id}/node")
def node(id: str, registry: Known, term: str) -> dict[str, Any]:
    data = _data(registry, id)
    return data.graph.describe(_known(data, term))


@router.get("/runs/{id}/search")
def search(id: str, registry: Known, words: Words) -> list[dict[str, str]]:
    return _data(registry, id).graph.search(words)


@router.get("/runs/{id}/turtle")
def turtle(id: str, registry: Known, page: Count = 0, find: Words = "", after: Count = 0) -> dict[str, Any]:
    data = _data(registry, id)
    if not (found := data.find(find, after) if find else data.page(page)):
        raise Refusal(404, "no line holds that.")
    return found


def _phased(summary: dict[str, Any]) -> dict[str, Any]:
    """Each graph has its own words for how it ended. To the page they are all finished."""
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


def _data(registry: Registry, id: str) -> Data:
    # The record is written again whenever the run stops with something new.
    return _opened(registry, id, (registry.folder(id) / "run.json").stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _opened(registry: Registry, id: str, _written: int) -> Data:
    if not (text := _turtle(registry.view(registry.get(id)))):
        raise Refusal(404, "this run has no data to show.")
    return Data(text)


def _known(data: Data, term: str) -> str:
    if term not in data.graph:
        raise Refusal(404, "the data has no such node.")
    return term
