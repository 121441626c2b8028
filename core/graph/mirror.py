"""A copy of a store in a process of its own, kept up to date from the store's change feed."""

import os
import sys
import threading
import time
import weakref
from collections import Counter
from typing import Any, NamedTuple

from ..errors import InputError
from ..processes.child import ChildProcess, ChildStopped, ChildTimedOut
from ..rdf.document import Quad
from ..sparql.exact_literals import is_long_number
from ..sparql.parser import ParsedQuery, for_mirror
from ..store import Changes, Store
from ..store.change import legal
from ..store.saved import Pattern

# Each mirror holds a store a second time, so those of stores that have gone quiet are stopped.
_MOST_RUNNING = 4
_BATCH = 50_000
# A file with fewer triples than this is mirrored whole.
_LEAST_IN_PART = 20_000
_ANY_TRIPLE = (None, None, None)


class QueryStopped(InputError):
    """A query ran out of time or memory."""


class _Coverage(NamedTuple):
    """A mirror has no triple that the store lacks at this revision, and every one that matches these patterns."""

    revision: int = 0
    patterns: frozenset[Pattern] = frozenset()


class _Update(NamedTuple):
    coverage: _Coverage
    gained: Changes
    lost: Changes
    is_whole: bool  # whether `gained` is all of the store


class _Mirror:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: ChildProcess | None = None
        self.last_used = 0.0
        self.stop()

    def catch_up(self, update: _Update) -> None:
        if self.process is None:
            self.process = ChildProcess(f"{__package__}.query_process", quiet=True, survives_interrupt=True)
            self.call("load", [])  # so that starting the process does not count against a query's time
        before = [fact.quad for fact in update.lost.facts if fact.graph]
        after = [fact.quad for fact in update.gained.facts if fact.graph]
        if update.is_whole:
            self._sources.clear()
        else:
            self._sources.subtract(before)
        self._sources.update(after)
        gone = [*((*triple, None) for triple in update.lost.triples), *(q for q in before if self._sources[q] <= 0)]
        new = [*((*triple, None) for triple in update.gained.triples), *after]
        self.has_long_numbers = self.has_long_numbers or any(map(is_long_number, {quad[2] for quad in new}))
        try:
            for method, quads in (("remove", gone), ("load", new)):
                for start in range(0, len(quads), _BATCH):
                    self.call(method, quads[start : start + _BATCH])
        except BaseException:
            self.stop()
            raise
        self.coverage = update.coverage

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
        process, self.process, self.coverage, self.has_long_numbers = self.process, None, _Coverage(), False
        self._sources: Counter[Quad] = Counter()  # how many assert each quad of a named graph
        if process:
            process.close()


_mirrors: weakref.WeakKeyDictionary[Store, _Mirror] = weakref.WeakKeyDictionary()
_registry = threading.Lock()


def run(store: Store, query: str, max_rows: int, timeout: float, parsed: ParsedQuery) -> Any:
    """Run a query on the store's mirror. Queries on one store take turns, and each has the whole of its time."""
    mirror, prefixes = _mirror_of(store), store.prefixes.namespaces
    while True:
        # Not while holding the lock: a thread that waits for it may hold the store.
        update = _update(store, coverage := mirror.coverage, parsed.reads)
        with mirror.lock:
            if mirror.process and not mirror.process.alive:
                mirror.stop()
            if mirror.coverage == coverage:
                mirror.catch_up(update)
                chosen = for_mirror(query, prefixes, has_long_numbers=True) if mirror.has_long_numbers else parsed
                return mirror.call("query", chosen.text, max_rows, timeout=timeout)


def _update(store: Store, coverage: _Coverage, reads: frozenset[Pattern]) -> _Update:
    """What a mirror must be sent for a query. Of a large file, that is only what the query can match."""
    with store.reading():
        saved = store.saved
        gained, lost = store.differences(coverage.revision if coverage.patterns else store.revision)
        if _ANY_TRIPLE in coverage.patterns:
            return _Update(coverage._replace(revision=gained.revision), gained, lost, False)
        if _ANY_TRIPLE in reads or sum(saved.predicates.values()) < _LEAST_IN_PART:
            return _Update(_Coverage(gained.revision, frozenset([_ANY_TRIPLE])), store.changes_since(0), lost, True)
        for s, p, o in sorted(reads - coverage.patterns, key=str):
            if (None, p, None) not in coverage.patterns:
                gained.triples.extend(
                    t for link in ([p] if s or p else saved.predicates) for t in saved.match((s, link, o))
                )
        triples = gained._replace(triples=legal(gained.triples), facts=[])
        return _Update(_Coverage(gained.revision, coverage.patterns | reads), triples, lost, False)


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
