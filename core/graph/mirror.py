"""A copy of a store in a process of its own, kept up to date from the store's change feed."""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..rdf.document import Quad
from ..store import Changes, Store

# Each mirror holds a store a second time, so those of stores that have gone quiet are stopped.
_MOST_RUNNING = 4
_BATCH = 50_000


class QueryStopped(InputError):
    """A query ran out of time or memory."""


class _Mirror:
    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        self.revision, self.last_used = 0, 0.0

    def catch_up(self, changes: Changes) -> None:
        if self.process is None:
            # -P, so that a module in the working directory cannot stand in for a library.
            command = [sys.executable, "-P", "-m", f"{__package__}.query_process"]
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        quads: list[Quad] = [(*triple, None) for triple in changes.triples]
        quads += (fact.quad for fact in changes.facts if fact.graph)
        # Always once, so that starting the process does not count against a query's time.
        for start in range(0, max(len(quads), self.revision == 0), _BATCH):
            self.call("load", quads[start : start + _BATCH])
        self.revision = changes.revision

    def call(self, *request: Any, timeout: float | None = None) -> Any:
        process, late = self.process, threading.Event()
        assert process and process.stdin and process.stdout
        timer = threading.Timer(timeout or threading.TIMEOUT_MAX, lambda: (late.set(), process.kill()))
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop()
            cause = f"took more than {timeout:g} s" if late.is_set() else "used too much memory, or broke the engine"
            advice = "Join its patterns on shared variables, or narrow them."
            raise QueryStopped(f"the query {cause} and was stopped. {advice}") from error
        except BaseException:
            self.stop()  # or the next query would read this one's answer
            raise
        finally:
            timer.cancel()

    def stop(self) -> None:
        process, self.process, self.revision = self.process, None, 0
        if process:
            with suppress(OSError), process:
                process.kill()


_mirrors: weakref.WeakKeyDictionary[Store, _Mirror] = weakref.WeakKeyDictionary()
_registry = threading.Lock()


def run(store: Store, query: str, max_rows: int, timeout: float) -> Any:
    """The engine's answer. Queries on one store take turns, and each has the whole of its time."""
    mirror = _mirror_of(store)
    while True:
        # Not while holding the turn: a thread that waits for it may hold the store.
        changes = store.changes_since(revision := mirror.revision)
        with mirror.turn:
            if mirror.process and mirror.process.poll() is not None:
                mirror.stop()
            if mirror.revision == revision:
                mirror.catch_up(changes)
                return mirror.call("query", query, max_rows, timeout=timeout)


def _mirror_of(store: Store) -> _Mirror:
    with _registry:
        if store not in _mirrors:
            _mirrors[store] = _Mirror()
            weakref.finalize(store, _mirrors[store].stop)
        mirror = _mirrors[store]
        mirror.last_used = time.monotonic()
        running = [other for other in _mirrors.values() if other.process or other is mirror]
        for other in sorted(running, key=lambda other: other.last_used)[:-_MOST_RUNNING]:
            if other.turn.acquire(blocking=False):
                other.stop()
                other.turn.release()
        return mirror


def _disown() -> None:
    """A forked process must neither talk to its parent's engines nor keep their pipes, and so them, alive."""
    global _registry
    for mirror in _mirrors.values():
        process, mirror.process = mirror.process, None
        if process:
            process.poll()
            for pipe in (process.stdin, process.stdout):
                pipe.raw.close()  # pyright: ignore[reportOptionalMemberAccess, reportAttributeAccessIssue]
    _mirrors.clear()
    _registry = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
