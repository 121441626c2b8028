"""The runs of one home folder, as the server sees them. It is `app.state.registry`. Every method may block."""

import json
import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...adapters.storage.artifacts import digest
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, RUNNING, UNFINISHED, WAITING, Run, Runs, thread_waits
from ...core.errors import InputError
from ...state.settings import Settings
from .downloads import is_bulk
from .refusal import Refusal
from .run_requests import RunRequest, checked
from .scheduler import Scheduler

_UNWRITABLE = "the server cannot write its runs to disk. The log says why."


class Registry:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.runs = settings, Runs(settings.home)
        self.scheduler = Scheduler(self.runs, settings)
        self._admitting = threading.Lock()

    def adopt(self) -> None:
        """Take up what an earlier server left. A run that a live one has is left to it for as long as it lives."""
        for run in reversed(self.runs.all()):
            if run.served and run.status in ACTIVE:
                self.scheduler.add(run)

    def get(self, name: str) -> Run:
        try:
            return self.runs.get(name)
        except InputError as error:
            raise Refusal(404, error.cause) from error

    def folder(self, name: str) -> Path:
        return self.runs.folder(self.get(name))

    def current(self, run: Run) -> Run:
        """Return the run with its real status. A command's record does not say whether the command still lives."""
        if run.status in ACTIVE and run.id in self.scheduler.unrecorded:
            return replace(run, status=FAILED, error=_UNWRITABLE, error_status=507)
        if run.status != UNFINISHED:
            return run
        if self.runs.is_held(run):
            return replace(run, status=RUNNING)
        run, error = self.get(run.id), f"its command ended early. To carry on: owlsmith resume {run.id}"
        return replace(run, status=FAILED, error=error) if run.status == UNFINISHED else run

    def summary(self, run: Run) -> dict[str, Any]:
        run = self.current(run)
        shown = {name: getattr(run, name) for name in ("id", "graph", "started", "title", "status", "error")}
        return shown | {"thread_id": run.thread_id or run.id, "served": run.served}

    def view(self, run: Run) -> dict[str, Any]:
        shown = self.summary(run)
        result = {} if shown["status"] in (*ACTIVE, CANCELLED, FAILED) else self.runs.result(run)
        if not run.served and is_bulk(result.get("output", {})):
            result["output"]["data"] = ""  # it is the path of the user's own file
        asked = {"interrupt": result.get("interrupt"), "interrupt_id": _interrupt_id(result)}
        return shown | asked | {"output": result.get("output")}

    def start(self, run_requests: Sequence[RunRequest]) -> list[Run]:
        """Check and queue all of the requests, or none."""
        run_requests = [checked(run_request, self.settings) for run_request in run_requests]
        with self._admitting:
            self._make_room(len(run_requests))
            for run_request in run_requests:
                if waiting := self.waiting(run_request.graph, run_request.thread_id):
                    raise Refusal(409, thread_waits(waiting))
            started: list[Run] = []
            try:
                for run_request in run_requests:
                    started.append(self.runs.enqueue(*run_request))
            except InputError as error:
                logging.getLogger(__name__).warning("%s", error)
                for run in started:
                    self.runs.forget(run)
                raise Refusal(507, _UNWRITABLE) from error
            for run in started:
                self.scheduler.add(run)
        return started

    def waiting(self, graph: str, thread: str | None) -> Run | None:
        return next((run for run in self.runs.of_thread(graph, thread) if run.status == WAITING), None)

    def resume(self, name: str, answer: Any = None, interrupt_id: str | None = None) -> Run:
        """Answer a run that waits. With no answer, carry on with one that failed or was cancelled.

        With `interrupt_id`, as `view` gave it, the answer is refused unless the run still waits on that question.
        """
        run = self._served_run(name)
        if self.current(run).status in ACTIVE:
            raise Refusal(409, f"{run.id} is {run.status}, and not waiting for an answer.")
        with self._admitting:
            self._make_room(1)
            with self.runs.held(run):
                run = self.get(name)
                if interrupt_id is not None:
                    self.check_waits_on(run, interrupt_id)
                run = self.runs.requeue(run, answer)
            self.scheduler.add(run)
        return run

    def check_waits_on(self, run: Run, interrupt_id: str) -> None:
        if run.status != WAITING or _interrupt_id(self.runs.result(run)) != interrupt_id:
            raise Refusal(409, "the run has moved on since you saw this question, so your answer was not taken.")

    def cancel(self, name: str) -> Run:
        """Cancel a run, and wait until its work has stopped. A run that has ended stays as it is."""
        run = self._served_run(name)
        with self.scheduler.withdrawn(run), self.runs.held(run):
            run = self.get(name)
            return self.runs.update(run, status=CANCELLED) if run.status in (*ACTIVE, WAITING) else run

    def delete(self, name: str) -> None:
        run = self.get(name)
        with self.scheduler.withdrawn(run), self.runs.held(run):
            self.runs.forget(run)

    def _served_run(self, name: str) -> Run:
        """Get a served run. A command's run is refused, because it reads and writes its user's files."""
        run = self.get(name)
        if not run.served:
            raise Refusal(409, f"{run.id} belongs to the command line. Stop it there, or: owlsmith resume {run.id}")
        return run

    def _make_room(self, wanted: int) -> None:
        limits = self.settings.serve
        if self.scheduler.closed:
            raise Refusal(503, "the server is stopping.")
        if sum(self.scheduler.load.values()) + wanted > limits.max_running + limits.max_queued:
            full = f"{limits.max_running} runs may be under way and {limits.max_queued} queued"
            raise Refusal(429, f"the server is full: {full}. Try again later.")


def _interrupt_id(result: dict[str, Any]) -> str | None:
    """Name the question that a run waits on. LangGraph's id is not enough: a step keeps it when it asks again."""
    return digest(json.dumps([result["interrupt_id"], result["interrupt"]]))[:32] if "interrupt" in result else None
