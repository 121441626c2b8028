"""Which run goes next, in which worker, and for how long."""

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
class _Turn:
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
    """It holds nothing that is not also on disk, so it may end at any moment."""

    def __init__(self, runs: Runs, settings: Settings) -> None:
        self._runs, self._settings = runs, settings
        self._changed = threading.Condition()
        self._turns: list[_Turn] = []
        self._idle: list[Worker] = []
        self._slots: list[threading.Thread] = []
        self.closed = False
        self.unrecorded: set[str] = set()  # runs that have ended, though their records could not be told so

    @property
    def load(self) -> dict[str, int]:
        with self._changed:
            running = sum(turn.worker is not None for turn in self._turns)
            return {"running": running, "queued": len(self._turns) - running}

    def warm(self) -> None:
        with self._changed:
            self._idle.append(Worker(self._settings))

    def add(self, run: Run) -> None:
        with self._changed:
            self.unrecorded.discard(run.id)
            insort(self._turns, _Turn(run), key=lambda turn: turn.run.started)
            if len(self._slots) < self._settings.serve.max_running:
                self._slots.append(threading.Thread(target=self._serve, daemon=True))
                self._slots[-1].start()
            self._changed.notify_all()

    @contextmanager
    def withdrawn(self, run: Run) -> Iterator[None]:
        """Stop the run. If the block fails, the run keeps its place."""
        with self._changed:
            turns = [turn for turn in self._turns if turn.run.id == run.id]
            for turn in turns:
                turn.stop()
            self._changed.wait_for(lambda: not any(turn.worker for turn in turns))
        gone = []
        try:
            yield
            gone = turns
        finally:
            with self._changed:
                for turn in turns:
                    turn.stopped = False
                self._turns = [turn for turn in self._turns if turn not in gone]
                self._changed.notify_all()

    def close(self) -> None:
        """What was running is queued again, for the next server."""
        with self._changed:
            self.closed = True
            for turn in self._turns:
                turn.stop()
            self._changed.notify_all()
        for slot in self._slots:
            slot.join()
        while self._idle:
            self._idle.pop().close()

    def _serve(self) -> None:
        while turn := self._next():
            assert turn.worker
            outcome = turn.worker.perform(turn.run.id, self._settings.serve.run_timeout)
            if outcome in ("late", "died"):
                turn.worker.close()
                outcome = self._after_death(turn, outcome)
            if outcome == "unrecorded":
                self.unrecorded.add(turn.run.id)
            with self._changed:
                if turn.stopped or not turn.worker.alive:
                    turn.worker.close()
                else:
                    self._idle.append(turn.worker)
                turn.worker, turn.not_before = None, time.monotonic() + _LOOK_AGAIN
                if outcome != "busy" and turn in self._turns:
                    self._turns.remove(turn)
                self._changed.notify_all()

    def _next(self) -> _Turn | None:
        with self._changed:
            while not self.closed:
                if turn := self._first_in_line():
                    try:
                        turn.worker = self._worker()
                        return turn
                    except OSError as error:
                        logging.getLogger(__name__).warning("No worker could be started: %s", error)
                        turn.not_before = time.monotonic() + 10 * _LOOK_AGAIN
                self._changed.wait(_LOOK_AGAIN if self._turns else None)
        return None

    def _first_in_line(self) -> _Turn | None:
        threads = set()
        for turn in self._turns:
            thread = turn.run.graph, turn.run.thread_id
            if not (thread in threads or turn.worker or turn.stopped or turn.not_before > time.monotonic()):
                return turn
            threads.add(thread)
        return None

    def _worker(self) -> Worker:
        """The one used last, whose caches are the warmest."""
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            worker.close()
        return Worker(self._settings)

    def _after_death(self, turn: _Turn, outcome: Outcome) -> Outcome:
        """With "busy", the run is tried again."""
        turn.deaths += not turn.stopped
        try:
            with self._runs.held(turn.run):
                run = self._runs.get(turn.run.id)
                if run.status not in ACTIVE:
                    return "done"
                if outcome == "late":
                    limit = self._settings.serve.run_timeout
                    self._runs.fail(run, 504, f"the run was stopped after {limit:g} s, which is serve.run_timeout.")
                elif turn.deaths >= MOST_DEATHS:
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
