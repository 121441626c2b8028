"""A copy of a store in a process of its own, kept up to date from the store's change feed."""

import os
import sys
import threading
import time
import weakref
from typing import Any

from ..errors import InputError
from ..processes.child import ChildProcess, ChildStopped, ChildTimedOut
from ..rdf.document import Quad
from ..store import Changes, Store

# Each mirror holds a store a second time, so those of stores that have gone quiet are stopped.
_MOST_RUNNING = 4
_BATCH = 50_000


class QueryStopped(InputError):
    """A query ran out of time or memory."""


class _Mirror:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: ChildProcess | None = None
        self.revision, self.last_used = 0, 0.0

    def catch_up(self, changes: Changes) -> None:
        if self.process is None:
            self.process = ChildProcess(f"{__package__}.query_process", quiet=True, survives_interrupt=True)
        quads: list[Quad] = [(*triple, None) for triple in changes.triples]
        quads += (fact.quad for fact in changes.facts if fact.graph)
        # Always once, so that starting the process does not count against a query's time.
        for start in range(0, len(quads) if self.revision else max(len(quads), 1), _BATCH):
            self.call("load", quads[start : start + _BATCH])
        self.revision = changes.revision

    def call(self, *request: Any, timeout: float | None = None) -> Any:
        assert self.process
        try:
            return self.process.ask(request, timeout)
        except ChildStopped as error:
            self.stop()
            late = isinstance(error, ChildTimedOut)
            cause = f"took more than {timeout:g} s" if late else "used too much memory, or broke the engine"
            advice = "Join its patterns on shared variables, or narrow them."
            raise QueryStopped(f"the query {cause} and was stopped. {advice}") from error

    def stop(self) -> None:
        process, self.process, self.revision = self.process, None, 0
        if process:
            process.close()


_mirrors: weakref.WeakKeyDictionary[Store, _Mirror] = weakref.WeakKeyDictionary()
_registry = threading.Lock()


def run(store: Store, query: str, max_rows: int, timeout: float) -> Any:
    """Run a query on the store's mirror. Queries on one store take turns, and each has the whole of its time."""
    mirror = _mirror_of(store)
    while True:
        # Not while holding the lock: a thread that waits for it may hold the store.
        changes = store.changes_since(revision := mirror.revision)
        with mirror.lock:
            if mirror.process and not mirror.process.alive:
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
            if other.lock.acquire(blocking=False):
                other.stop()
                other.lock.release()
        return mirror


def _forget_mirrors() -> None:
    """A forked process starts mirrors of its own, and must not wait for a lock that another thread held."""
    global _registry
    _mirrors.clear()
    _registry = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_mirrors)
