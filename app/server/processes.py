"""Runs happen in processes, since nothing else can be stopped in the middle of a regular expression."""

import os
import pickle
import selectors
import subprocess
import sys
from contextlib import suppress
from typing import Literal, cast

from ...state.settings import Settings

TOKEN_VARIABLE = "OWLSMITH_TOKEN"

Outcome = Literal["ready", "done", "busy", "unrecorded", "late", "died"]


class Worker:
    def __init__(self, settings: Settings) -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1"} | {k: v for k, v in os.environ.items() if k != TOKEN_VARIABLE}
        pipe = subprocess.PIPE
        # When its input closes, which it does however the server ends, the keeper kills its group: the worker and
        # all that the worker started. A thread in the worker could not, while a C call holds the interpreter.
        self._keeper = subprocess.Popen(["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=pipe, process_group=0)
        # -P, so that a module in the working directory cannot stand in for a library.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        self._process = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, env=environment, process_group=self._keeper.pid
        )
        self._ready = False
        self._send(pickle.dumps(settings))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def perform(self, run: str, seconds: float) -> Outcome:
        """The time that the process takes to start does not count."""
        self._ready = self._ready or self._reply(None) == "ready"
        self._send(f"{run}\n".encode())
        return self._reply(seconds)

    def kill(self) -> None:
        """Any thread may call this."""
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with self._keeper, self._process:
            pass

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(message)

    def _reply(self, seconds: float | None) -> Outcome:
        assert self._process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            if not selector.select(seconds):
                return "late"
        return cast(Outcome, self._process.stdout.readline().decode().strip() or "died")
