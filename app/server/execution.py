"""Take a run that came over HTTP from wherever it stands to its end, or to its next question."""

import logging
from typing import Any

from ... import graphs
from ...adapters.models.errors import ModelUnavailable
from ...adapters.records import Recorder
from ...adapters.storage.runs import ACTIVE, RUNNING, WAITING, Busy, Run, Runs, thread_waits
from ...core.errors import InputError
from ...core.generation.scope import is_copied
from ...graphs import build_generate
from ...nodes.generate.bulk import Outlet
from ...nodes.resources import Recent
from ...state.generate import GenerateInput
from ...state.settings import Settings
from ..runner import Runner, status_of
from .downloads import bulk_address, bulk_name, is_bulk
from .jobs import JOBS
from .refusal import without_paths

# A graph keeps what it has parsed, which the next run may need too.
_built: Recent[Any] = Recent()


def perform(runs: Runs, run: Run, settings: Settings) -> Run:
    """Advance a run and record its new status, or why it failed.

    Raises Busy while another process has the run, or an earlier run has its thread.
    """
    with runs.held(run), runs.thread_held(run):
        run = runs.get(run.id)
        if run.status not in ACTIVE:
            return run
        for earlier in (other for other in runs.of_thread(run.graph, run.thread_id) if other.started < run.started):
            if earlier.status in ACTIVE:
                raise Busy(f"{earlier.id} comes first on this thread.")
            if earlier.status == WAITING:
                return runs.fail(run, 409, thread_waits(earlier))
        run = runs.update(run, status=RUNNING)
        try:
            return runs.update(run, status=_advance(runs, run, settings), answer=None)
        except InputError as error:
            status = 502 if isinstance(error, ModelUnavailable) else 422
            return runs.fail(run, status, without_paths(str(error), settings))
        except Exception as error:
            logging.getLogger(__name__).exception("The run %s failed.", run.id)
            return runs.fail(run, 500, f"owlsmith failed on this input ({type(error).__name__}). The log says where.")


def _advance(runs: Runs, run: Run, settings: Settings) -> str:
    request: Any = runs.request(run)
    if run.graph in JOBS:
        return _perform_job(runs, run, request | run.context, settings)
    is_copy = run.graph == "generate" and is_copied(
        request.get("triples"), request.get("recipe"), request.get("counts", {})
    )
    bulk = is_copy and bulk_name(GenerateInput(**request).format)
    if bulk:  # into the run's folder, so that it is deleted with the run
        graph: Any = build_generate(settings, outlet=Outlet(runs.folder(run) / bulk, only_if_large=True))
    else:
        graph = _built.get((run.graph, repr(settings)), lambda: getattr(graphs, f"build_{run.graph}")(settings))
    with Runner(graph, runs, run, settings, run.thread_id) as runner:
        state = runner.advance(request, run.answer)
        if bulk and state.values.get("data") and is_bulk(state.values):
            state.values["data"] = bulk_address(run.id, bulk)
        runner.keep_result(state)
    return status_of(state)


def _perform_job(runs: Runs, run: Run, request: dict[str, Any], settings: Settings) -> str:
    """A job has no checkpoints, so one that is resumed starts again."""
    with Recorder(runs.folder(run)) as recorder:

        def announce(message: str, done: int = 0, total: int = 0) -> None:
            recorder.observe({"kind": "progress", "stage": run.graph, "message": message, "done": done, "total": total})

        announce("Reading the input")
        runs.keep_output(run, JOBS[run.graph](request, settings, announce))
    return "finished"
