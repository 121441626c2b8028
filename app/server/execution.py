"""Take a run that came over HTTP from wherever it stands to its end, or to its next question."""

import logging
from collections import deque
from contextlib import nullcontext
from typing import Any

from langgraph.types import Command
from langsmith import tracing_context

from ... import graphs
from ...adapters.models.errors import ModelUnavailable
from ...adapters.records import STREAM_MODES, Recorder
from ...adapters.storage.runs import ACTIVE, RUNNING, WAITING, Busy, Run, Runs, thread_waits
from ...core.errors import InputError
from ...graphs import build_generate
from ...nodes.generate.bulk import Outlet
from ...nodes.resources import Recent
from ...state.checkpoints import open_checkpointer
from ...state.generate import GenerateInput
from ...state.settings import Settings
from .downloads import bulk_address, bulk_name
from .refusal import without_paths

# A graph keeps what it has parsed, which the next run may need too.
_built: Recent[Any] = Recent()


def perform(runs: Runs, run: Run, settings: Settings) -> Run:
    """Raises Busy while another process has the run, or an earlier run has its thread."""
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
    bulk = request.get("triples") and bulk_name(GenerateInput(**request).format)
    if bulk:  # into the run's folder, so that it is deleted with the run
        graph: Any = build_generate(settings, outlet=Outlet(runs.folder(run) / bulk))
    else:
        graph = _built.get((run.graph, repr(settings)), lambda: getattr(graphs, f"build_{run.graph}")(settings))
    # Checkpoints carry the metadata, which tells this run's from those of the runs before it on the thread.
    config: Any = {"configurable": {"thread_id": run.thread_id}, "metadata": {"run": run.id}}
    with (
        tracing_context(enabled=False) if settings.offline else nullcontext(),
        open_checkpointer(runs.checkpoints(run)) as checkpointer,
        Recorder(runs.folder(run)) as recorder,
    ):
        graph = graph.copy({"checkpointer": checkpointer})
        before = graph.get_state(config)
        if (before.metadata or {}).get("run") == run.id:
            # An answer is tied to its question, so that after a crash it cannot be taken for the next one's.
            asked = {question.id for question in before.interrupts}
            request = Command(resume=run.answer) if run.answer and run.answer.keys() & asked else None
        stream = graph.stream(request, config, context=run.context, stream_mode=STREAM_MODES, durability="sync")
        deque(recorder.follow(stream), maxlen=0)
        after = graph.get_state(config)
    if bulk and after.values.get("data"):
        after.values["data"] = bulk_address(run.id, bulk)
    runs.keep_result(run, graph.output_channels, after)
    if after.interrupts:
        return WAITING
    return after.values.get("status") or ("answered" if after.values["answered"] else "unanswered")
