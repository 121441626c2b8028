"""Middleware that opens only some of Aegra's routes, and checks what a request to them holds."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...adapters.storage.artifacts import Artifacts
from ...core.errors import InputError
from ...state.policy import served
from ...state.settings import Settings
from ..server.guard import refused, replaying
from ..server.refusal import Refusal
from ..server.run_requests import SERVED_GRAPHS, RunRequest, checked, checked_context

# Entered with a new run's thread, if it has one. It refuses the run, or keeps others out until this one is queued.
Admission = Callable[[str | None], AbstractAsyncContextManager[None]]

_ID = "[^/]+"
_NEW_RUN = re.compile(f"POST (?:/threads/({_ID}))?/runs(?:/wait|/stream)?")
_BULK = re.compile(r"GET /bulk/([0-9a-f]{32})/([0-9]{1,6}-of-[0-9]{1,6}\.[a-z.]{1,12})")
# A list of what is open, so that a route that a later Aegra adds is closed.
_OPEN = re.compile(
    "|".join(
        (
            "GET /(health|ready|live|info)",
            f"GET /assistants(/{_ID}(/schemas|/graph|/subgraphs)?)?",
            "POST /assistants/(search|count)",
            f"GET /threads(/{_ID}(/state(/{_ID})?|/history|/runs(/{_ID}(/join|/stream)?)?)?)?",
            f"POST /threads(/search|/prune|/{_ID}/(history|state/checkpoint|runs/{_ID}/cancel))?",
            "POST /runs/cancel",
            f"PATCH /threads/{_ID}",
            f"DELETE /threads/{_ID}(/runs/{_ID})?",
        )
    )
)


class RouteFilter:
    """Refuses closed routes and bad runs. It expects a Guard in front, which checks that a body is bounded JSON."""

    def __init__(self, app: ASGIApp, settings: Settings, assistants: Mapping[str, str], admission: Admission) -> None:
        """`assistants` gives the graph for each assistant's id."""
        self._app, self._settings, self._admission = app, served(settings), admission
        self._graphs = {name: name for name in SERVED_GRAPHS} | dict(assistants)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_once_queued(message: Message) -> None:
            if message["type"] == "http.response.start":
                await admitted.aclose()
            await send(message)

        route, body = f"{scope['method']} {scope['path']}", await Request(scope, receive).body()
        app = self._app
        async with AsyncExitStack() as admitted:
            try:
                if new_run := _NEW_RUN.fullmatch(route):
                    await run_in_threadpool(self._check_run, body)
                    await admitted.enter_async_context(self._admission(new_run[1]))
                elif part := _BULK.fullmatch(route):
                    app = await run_in_threadpool(self._bulk_file, *part.groups())
                elif _OPEN.fullmatch(route):
                    await run_in_threadpool(_check_other, body)
                else:
                    raise Refusal(403, "this route is closed. Threads can be read, and runs started and resumed.")
            except InputError as error:
                app = refused(Refusal(422, str(error)))
            except Refusal as refusal:
                app = refused(refusal)
            return await app(scope, replaying(body, receive), send_once_queued)

    def _check_run(self, body: bytes) -> None:
        request = _parsed(body)
        if b"\\u0000" in body.replace(b"\\\\", b""):
            raise InputError("the request has a NUL character, which Postgres cannot store. Save the file as UTF-8.")
        graph = self._graphs.get(str(request.get("assistant_id")))
        if graph is None:
            raise Refusal(404, f"there is no such assistant. There are: {', '.join(SERVED_GRAPHS)}.")
        _check_checkpoint(request)
        config = _part(request, "config", ("tags", "metadata", "recursion_limit", "configurable"))
        _part(config, "configurable", ("thread_id",), " A run's choices go in its context.")
        _part(request, "command", ("resume",), " Only a graph's own steps write its state.")
        if request.get("webhook") or request.get("after_seconds"):
            raise InputError("this server calls no webhooks and delays no runs.")
        context = _part(request, "context")
        if request.get("input") is None or (request["input"] == {} and request.get("command")):
            checked_context(graph, context, self._settings)
        else:
            checked(RunRequest(graph, _part(request, "input"), context), self._settings)

    def _bulk_file(self, job: str, name: str) -> Response:
        path = Artifacts(self._settings).folder / "bulk" / job / name
        if not path.is_file():
            raise Refusal(404, "there is no such bulk file.")
        return FileResponse(path, media_type="application/octet-stream", filename=name)


def _parsed(body: bytes) -> dict[str, Any]:
    request = json.loads(body or b"{}")
    if not isinstance(request, dict):
        raise InputError("the request must be a JSON object.")
    return request


def _check_other(body: bytes) -> None:
    request = _parsed(body)
    _check_checkpoint(request)
    check_retention(_part(request, "ttl").get("strategy"))


def check_retention(strategy: str | None) -> None:
    if strategy == "keep_latest":
        raise InputError("keep_latest would lose a draft, which is spread over its thread's checkpoints. Use delete.")


def _check_checkpoint(request: Mapping[str, Any]) -> None:
    """Limit the checkpoint's keys, which Aegra copies into the run's config, beside LangGraph's internal ones."""
    _part(request, "checkpoint", ("checkpoint_id", "checkpoint_ns", "thread_id"))


def _part(holder: Mapping[str, Any], name: str, keys: Iterable[str] | None = None, why: str = "") -> dict[str, Any]:
    """Get an object of the request, which may use only `keys`. A null or empty field is unused, unless internal."""
    part = holder.get(name) or {}
    if not isinstance(part, dict):
        raise InputError(f"the {name} must be a JSON object.")
    used = {key for key, value in part.items() if value not in (None, [], {}) or key.startswith("__")}
    if keys and (others := used - set(keys)):
        raise InputError(f"the {name} may not hold {min(others)[:60]!r} here.{why}")
    return part
