"""The queue of served runs: it gives each to a worker process, limits its time, and retries it if the worker dies."""

import logging
import threading
import time
from bisect import insort
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...adapters.storage.runs import ACTIVE, QUEUED, Busy, Run, Runs
from ...core.errors import InputError
from ...state.settings import Settings
from .processes import Outcome, Worker

MOST_DEATHS = 3
_LOOK_AGAIN = 0.5


@dataclass(eq=False)
class _Entry:
    """A run in the queue. It has a worker while it is running."""

    run: Run
    worker: Worker | None = None
    stopped: bool = False
    deaths: int = 0
    not_before: float = 0

    def stop(self) -> None:
        self.stopped = True
        if self.worker:
            self.worker.kill()


class Scheduler:
    """Runs queued runs, oldest first. All that it holds is also on disk, so it may end at any moment."""

    def __init__(self, runs: Runs, settings: Settings) -> None:
        self._runs, self._settings = runs, settings
        self._changed = threading.Condition()
        self._entries: list[_Entry] = []
        self._idle: list[Worker] = []
        self._dispatchers: list[threading.Thread] = []
        self.closed = False
        self.unrecorded: set[str] = set()  # runs that have ended, though their records could not be told so

    @property
    def load(self) -> dict[str, int]:
        with self._changed:
            running = sum(entry.worker is not None for entry in self._entries)
            return {"running": running, "queued": len(self._entries) - running}

    def warm(self) -> None:
        with self._changed:
            self._idle.append(Worker(self._settings))

    def add(self, run: Run) -> None:
        with self._changed:
            self.unrecorded.discard(run.id)
            insort(self._entries, _Entry(run), key=lambda entry: entry.run.started)
            if len(self._dispatchers) < self._settings.serve.max_running:
                self._dispatchers.append(threading.Thread(target=self._serve, daemon=True))
                self._dispatchers[-1].start()
            self._changed.notify_all()

    @contextmanager
    def withdrawn(self, run: Run) -> Iterator[None]:
        """Stop the run. If the block fails, the run keeps its place."""
        with self._changed:
            entries = [entry for entry in self._entries if entry.run.id == run.id]
            for entry in entries:
                entry.stop()
            self._changed.wait_for(lambda: not any(entry.worker for entry in entries))
        gone = []
        try:
            yield
            gone = entries
        finally:
            with self._changed:
                for entry in entries:
                    entry.stopped = False
                self._entries = [entry for entry in self._entries if entry not in gone]
                self._changed.notify_all()

    def close(self) -> None:
        """Stop the workers. What was running is queued again, for the next server."""
        with self._changed:
            self.closed = True
            for entry in self._entries:
                entry.stop()
            self._changed.notify_all()
        for dispatcher in self._dispatchers:
            dispatcher.join()
        while self._idle:
            self._idle.pop().close()

    def _serve(self) -> None:
        while entry := self._next():
            assert entry.worker
            outcome = entry.worker.perform(entry.run.id, self._settings.serve.run_timeout)
            if outcome in ("late", "died"):
                entry.worker.close()
                outcome = self._after_death(entry, outcome)
            if outcome == "unrecorded":
                self.unrecorded.add(entry.run.id)
            with self._changed:
                if entry.stopped or not entry.worker.alive:
                    entry.worker.close()
                else:
                    self._idle.append(entry.worker)
                entry.worker, entry.not_before = None, time.monotonic() + _LOOK_AGAIN
                if outcome != "busy" and entry in self._entries:
                    self._entries.remove(entry)
                self._changed.notify_all()

    def _next(self) -> _Entry | None:
        with self._changed:
            while not self.closed:
                if entry := self._first_ready():
                    try:
                        entry.worker = self._worker()
                        return entry
                    except OSError as error:
                        logging.getLogger(__name__).warning("No worker could be started: %s", error)
                        entry.not_before = time.monotonic() + 10 * _LOOK_AGAIN
                self._changed.wait(_LOOK_AGAIN if self._entries else None)
        return None

    def _first_ready(self) -> _Entry | None:
        threads = set()
        for entry in self._entries:
            thread = entry.run.graph, entry.run.thread_id
            if not (thread in threads or entry.worker or entry.stopped or entry.not_before > time.monotonic()):
                return entry
            threads.add(thread)
        return None

    def _worker(self) -> Worker:
        """Take the idle worker that was used last, whose caches are the warmest, or start one."""
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            worker.close()
        return Worker(self._settings)

    def _after_death(self, entry: _Entry, outcome: Outcome) -> Outcome:
        """Fail or requeue a run whose worker died or was late. The result "busy" means that it is tried again."""
        entry.deaths += not entry.stopped
        try:
            with self._runs.held(entry.run):
                run = self._runs.get(entry.run.id)
                if run.status not in ACTIVE:
                    return "done"
                if outcome == "late":
                    limit = self._settings.serve.run_timeout
                    self._runs.fail(run, 504, f"the run was stopped after {limit:g} s, which is serve.run_timeout.")
                elif entry.deaths >= MOST_DEATHS:
                    self._runs.fail(
                        run, 500, f"this run ended its worker {MOST_DEATHS} times. It may need more memory."
                    )
                else:
                    self._runs.update(run, status=QUEUED)
                    return "busy"
        except Busy:
            return "busy"
        except (InputError, OSError) as error:
            logging.getLogger(__name__).warning("%s", error)
            return "unrecorded"
        return "done"
