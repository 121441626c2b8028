"""The routes under /runs: start a run in the background, follow, resume, cancel or delete it, and get its files."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from ...adapters.storage.runs import Run
from .curated_files import current_files
from .downloads import download, files_of
from .event_feed import KEEP_ALIVE, EventStream, events, message
from .refusal import Refusal
from .registry import Registry
from .run_requests import RunRequest


async def registry_of(request: Request) -> Registry:
    return request.app.state.registry


AppRegistry = Annotated[Registry, Depends(registry_of)]
ThreadId = Annotated[str, Field(min_length=1, max_length=200, coerce_numbers_to_str=True)]
router = APIRouter(prefix="/runs", tags=["runs"])


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    graph: Literal["generate", "integrate", "ask", "examples", "counterexamples", "diff", "recipe"]
    input: dict[str, Any] = Field(description="As /GRAPH/input_schema describes it.")
    context: dict[str, Any] | None = Field(default=None, description="Such as the model. See /GRAPH/config_schema.")
    thread_id: ThreadId | None = None


class ResumeBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    answer: Any = Field(default=None, description="Without one, a failed or cancelled run carries on.")
    interrupt_id: str | None = Field(default=None, description="Refuse the answer unless this is still the question.")


class RunSummary(BaseModel):
    id: str
    graph: str
    thread_id: str
    started: str
    title: str
    status: str = Field(description="queued, running, waiting, cancelled, failed, or the graph's own.")
    error: str | None
    served: bool = Field(description="False for a run of the command line, which only that can resume or stop.")


class RunView(RunSummary):
    interrupt: dict[str, Any] | None = Field(description="The question, while the run waits.")
    interrupt_id: str | None = Field(description="Names the question. Send it with the answer.")
    output: dict[str, Any] | None = Field(description="As /GRAPH/output_schema describes it, once the run has ended.")
    files: list[str] = Field(description="What can be downloaded.")


def _shown(registry: Registry, run: Run) -> RunView:
    view = registry.view(run)
    return RunView(**view, files=[*files_of(run.graph, view["output"])])


@router.post("", status_code=202)
def start_run(new: NewRun, registry: AppRegistry, response: Response) -> RunView:
    [run] = registry.start([RunRequest(new.graph, new.input, new.context or {}, new.thread_id)])
    response.headers["location"] = f"/runs/{run.id}"
    return _shown(registry, run)


@router.get("")
def list_runs(
    registry: AppRegistry, limit: Annotated[int | None, Query(ge=1)] = None, thread_id: str | None = None
) -> list[RunSummary]:
    """Newest first."""
    runs, shown = [run for run in registry.runs.all() if thread_id in (None, run.thread_id)], []
    for run in runs[:limit]:
        with suppress(Refusal):  # deleted meanwhile
            shown.append(RunSummary(**registry.summary(run)))
    return shown


@router.get("/{id}")
def get_run(id: str, registry: AppRegistry) -> RunView:
    return _shown(registry, registry.get(id))


@router.get("/{id}/events", response_class=EventStream)
def run_events(
    id: str,
    registry: AppRegistry,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0,
) -> EventStream:
    """Each event whose `seq` is above `after`, live. Then `end`, with the run's summary, once it ends or waits."""
    run = registry.get(id)

    async def messages() -> AsyncIterator[str]:
        # Without an `end`, a browser connects again, and finds the next server or a 404.
        with suppress(Refusal):
            async for event in events(registry, run, max(after, last_event_id)):
                yield message(None, event, event["seq"]) if event else KEEP_ALIVE
            yield message("end", await run_in_threadpool(lambda: registry.summary(registry.get(id))))

    return EventStream(messages())


@router.post("/{id}/resume", status_code=202)
def resume_run(id: str, registry: AppRegistry, given: Annotated[ResumeBody | None, Body()] = None) -> RunView:
    given = given or ResumeBody()
    return _shown(registry, registry.resume(id, given.answer, given.interrupt_id))


@router.post("/{id}/cancel")
def cancel_run(id: str, registry: AppRegistry) -> RunView:
    """When this returns, the work has stopped."""
    return _shown(registry, registry.cancel(id))


@router.delete("/{id}", status_code=204)
def delete_run(id: str, registry: AppRegistry) -> None:
    """Stop the run and delete its folder."""
    registry.delete(id)


@router.get("/{id}/files/{name}", response_class=Response)
def run_file(id: str, name: str, registry: AppRegistry) -> Response:
    """An integrate run's files follow the decisions that were made on it in the dashboard."""
    run = registry.get(id)
    return download(current_files(registry, run, registry.view(run)["output"]), name, registry.runs.folder(run))
