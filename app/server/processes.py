"""The server's handle on a worker process. Only a process can be stopped in the middle of a regular expression."""

import os
from typing import Literal

from ...core.processes.child import ChildProcess, ChildStopped, ChildTimedOut
from ...state.settings import Settings

TOKEN_VARIABLE = "OWLSMITH_TOKEN"

Outcome = Literal["ready", "done", "busy", "unrecorded", "late", "died"]


class Worker(ChildProcess):
    """A process that performs one run after another. What it starts ends with it, and it never sees the token."""

    def __init__(self, settings: Settings) -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1"} | {k: v for k, v in os.environ.items() if k != TOKEN_VARIABLE}
        super().__init__(f"{__package__}.worker", environment=environment, own_group=True)
        self._ready = False
        self.send(settings)

    def perform(self, run: str, seconds: float) -> Outcome:
        """Perform a run, and say how it went. The time that the process takes to start does not count."""
        try:
            self._ready = self._ready or self.receive() == "ready"
            return self.ask(run, seconds)
        except ChildTimedOut:
            return "late"
        except ChildStopped:
            return "died"
