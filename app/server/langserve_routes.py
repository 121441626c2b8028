"""One graph's /invoke, /batch and /stream routes, in the format of LangServe."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from fastapi import APIRouter, Request
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse

from ...adapters.records import read_events
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, WAITING, Run
from ...core.errors import InputError
from .event_feed import KEEP_ALIVE, EventStream, events, message, states
from .langserve_format import formats, is_resume, run_request_of
from .refusal import Refusal
from .registry import Registry
from .run_requests import SERVED_GRAPHS, RunRequest
from .run_routes import AppRegistry


def routes(graph: str) -> APIRouter:
    router, schemas, bodies = APIRouter(prefix=f"/{graph}", tags=[graph]), SERVED_GRAPHS[graph], formats(graph)

    @router.post("/invoke", response_model=bodies.invoked)
    async def invoke(call: bodies.call, request: Request, registry: AppRegistry) -> JSONResponse:  # pyright: ignore[reportInvalidTypeForm]
        """Run to the end, or to a question. To answer it, send `{"resume": ANSWER}` as the input on that thread."""
        [run] = await run_in_threadpool(_begin, registry, [run_request_of(graph, call.input, call.config, call.kwargs)])
        [output] = await _outputs(registry, [run], request)
        return JSONResponse({"output": output, "metadata": {"run_id": run.id, "thread_id": run.thread_id}})

    @router.post("/batch", response_model=bodies.batched)
    async def batch(calls: bodies.calls, request: Request, registry: AppRegistry) -> JSONResponse:  # pyright: ignore[reportInvalidTypeForm]
        """If one run fails, the batch fails and the rest is cancelled."""
        inputs, most = calls.inputs, registry.settings.serve.max_batch
        if len(inputs) > most:
            raise Refusal(413, f"a batch may have at most {most} inputs, which is serve.max_batch.")
        configs = calls.config if isinstance(calls.config, list) else [calls.config] * len(inputs)
        if len(configs) != len(inputs):
            raise InputError(f"there are {len(inputs)} inputs, but {len(configs)} configs.")
        run_requests = [run_request_of(graph, *given, calls.kwargs) for given in zip(inputs, configs, strict=True)]
        runs = await run_in_threadpool(_begin, registry, run_requests)
        outputs = await _outputs(registry, runs, request)
        return JSONResponse({"output": outputs, "metadata": {"run_ids": [run.id for run in runs]}})

    @router.post("/stream", response_class=EventStream)
    def stream(call: bodies.call, registry: AppRegistry) -> EventStream:  # pyright: ignore[reportInvalidTypeForm]
        """`{"events": [EVENT]}` for each event, and then the output."""
        run_request = run_request_of(graph, call.input, call.config, call.kwargs)
        waiting = registry.waiting(graph, run_request.thread_id)
        seen = read_events(registry.runs.folder(waiting)) if waiting else []
        [run] = _begin(registry, [run_request])
        return EventStream(_chunks(registry, run, seen[-1]["seq"] if seen else 0))

    @router.get("/input_schema")
    def input_schema() -> dict[str, Any]:
        return schemas.input.model_json_schema()

    @router.get("/output_schema")
    def output_schema() -> dict[str, Any]:
        return TypeAdapter(schemas.output).json_schema()

    @router.get("/config_schema")
    def config_schema() -> dict[str, Any]:
        return bodies.config.model_json_schema()

    return router


def _begin(registry: Registry, run_requests: Sequence[RunRequest]) -> list[Run]:
    answered = {
        at: registry.waiting(run_request.graph, run_request.thread_id)
        for at, run_request in enumerate(run_requests)
        if is_resume(run_request)
    }
    if not all(answered.values()):
        named = all(run_requests[at].thread_id for at in answered)
        hint = "GET /runs?thread_id= lists its runs." if named else "Give config.configurable.thread_id."
        raise Refusal(409, f"no run waits for an answer on this thread. {hint}")
    new = iter(registry.start([run_request for at, run_request in enumerate(run_requests) if at not in answered]))
    return [
        registry.resume(run.id, run_request.input["resume"]) if (run := answered.get(at)) else next(new)
        for at, run_request in enumerate(run_requests)
    ]


async def _outputs(registry: Registry, runs: list[Run], request: Request) -> list[dict[str, Any]]:
    outputs = []
    async with _cancelled_on_failure(registry, runs):
        for run in runs:
            async for _ in states(registry, run.id):
                if await request.is_disconnected():
                    raise Refusal(409, "the client has gone.")
            outputs.append(await run_in_threadpool(_output, registry, run.id))
    return outputs


async def _chunks(registry: Registry, run: Run, after: int) -> AsyncIterator[str]:
    try:
        async with _cancelled_on_failure(registry, [run]):
            yield message("metadata", {"run_id": run.id, "thread_id": run.thread_id})
            async for event in events(registry, run, after):
                yield message("data", {"events": [event]}) if event else KEEP_ALIVE
        yield message("data", await run_in_threadpool(_output, registry, run.id))
        yield message("end", None)
    except Refusal as refusal:
        yield message("error", {"status_code": refusal.status, "message": str(refusal)})


@asynccontextmanager
async def _cancelled_on_failure(registry: Registry, runs: list[Run]) -> AsyncIterator[None]:
    """Cancel the runs if the block fails or the client leaves. If the server stops, the next one carries on."""

    def cancel() -> None:
        for run in reversed(runs):
            with suppress(Refusal, InputError):
                if not registry.scheduler.closed and registry.get(run.id).status in ACTIVE:
                    registry.cancel(run.id)

    try:
        yield
    except BaseException:
        with anyio.CancelScope(shield=True):
            await run_in_threadpool(cancel)
        raise


def _output(registry: Registry, name: str) -> dict[str, Any]:
    run = registry.current(registry.get(name))
    if run.status == FAILED:
        raise Refusal(run.error_status or 500, run.error or "")
    if run.status == CANCELLED:
        raise Refusal(409, f"the run {run.id} was cancelled.")
    result = registry.runs.result(run)
    if run.status != WAITING:
        return result["output"]
    question = {"id": result["interrupt_id"], "value": result["interrupt"]}
    return {"status": WAITING, "thread_id": run.thread_id, "__interrupt__": [question]}
