"""The OWL reasoner, in child processes that are killed when their time is up.

A child is a fresh interpreter, so nothing is forked from a thread, and it is kept for the next question. It is given
triples and no address, so it fetches nothing.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.ontology.reasoning.verdict import Consistency, ReasoningTask
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import Term, Triple
from ...core.rdf.vocabulary import SH

# The time limit is for this many triples, and grows in proportion beyond.
TRIPLES_PER_LIMIT = 100_000
_FREE_BYTES, _BYTES_PER_TRIPLE = 700 << 20, 4_000
_MOST_IDLE = 2
_START = f"import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); from {__name__} import serve; serve()"
# When its own search stalls, rustdl answers "consistent" and says so only in its trace.
_RUSTDL_SETTINGS = {
    "RAYON_NUM_THREADS": "2",
    "RUSTDL_CONSISTENCY_FALLBACK_MS": "2000",
    "RUSTDL_CONSISTENCY_COMPONENTS_MS": "2000",
}
_STALLED = b"consistency: wedge Stalled"


class _Child:
    def __init__(self) -> None:
        environment = os.environ | _RUSTDL_SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        # Nothing is ever written to this pipe. The child watches it, as it closes when this process ends.
        watched, held = os.pipe()
        self._held, self._parent = os.fdopen(held, "wb"), os.getpid()
        with os.fdopen(watched, "rb"):
            inherited = () if sys.platform == "win32" else (watched,)
            command = [sys.executable, "-P", "-c", _START, str(watched)]
            self.process: Any = subprocess.Popen(command, env=environment, pass_fds=inherited, **pipes)

    def is_alive(self) -> bool:
        return self._parent == os.getpid() and self.process.poll() is None

    def end(self) -> None:
        if self._parent == os.getpid():  # and not a fork of it
            self.process.kill()
            with suppress(OSError), self.process, self._held:
                pass


_idle: list[_Child] = []
_lock = threading.Lock()


def check_consistency(
    ontology: Iterable[Triple], data: Iterable[Triple], prefixes: Prefixes, seconds: float
) -> Consistency:
    """Whether the data contradicts the ontology, and by which axioms."""
    return _ask(ReasoningTask(_logical(ontology), list(data), prefixes), seconds)


def check_classes(
    ontology: Iterable[Triple],
    prefixes: Prefixes,
    seconds: float,
    classes: Collection[Term] | None = None,
    explain: int = 20,
) -> Consistency:
    """Whether an ontology is consistent, and which of its classes, or of `classes`, can have no instance."""
    asked = None if classes is None else tuple(classes)
    return _ask(ReasoningTask(_logical(ontology), [], prefixes, asked, explain), seconds)


def _logical(ontology: Iterable[Triple]) -> list[Triple]:
    """Shapes can be half of a file, and say nothing to a reasoner."""
    return [triple for triple in ontology if triple[1] not in SH]


def _ask(question: ReasoningTask, seconds: float) -> Consistency:
    if not question.may_clash:
        return Consistency()
    seconds *= max(1, question.size / TRIPLES_PER_LIMIT)
    found, failure = Consistency(), "its process was ended, perhaps for lack of memory"
    try:
        child = _take_child()
    except OSError as error:
        return Consistency(unchecked=(f"the reasoner could not be started to check {question.subject}: {error}",))
    timed_out, is_reusable = threading.Event(), False
    timer = threading.Timer(seconds, lambda: (timed_out.set(), child.process.kill()))
    timer.daemon = True
    timer.start()
    try:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump((question, seconds), child.process.stdin)
            child.process.stdin.flush()
            while isinstance(message := pickle.load(child.process.stdout), Consistency):
                found = message
            if message is None:
                is_reusable = question.size <= TRIPLES_PER_LIMIT  # a large question leaves a large process
                return found
            failure = message
    finally:
        timer.cancel()
        timer.join()
        _release(child, is_reusable and not timed_out.is_set())
    reason = f"the reasoner failed to check {question.subject}: {failure}"
    if timed_out.is_set():
        reason = f"the reasoner ran out of time ({seconds:.3g} s, see reasoner_timeout) on {question.subject}"
    return replace(found, unchecked=(*found.unchecked, reason), is_cut_short=True)


def _take_child() -> _Child:
    with _lock:
        while _idle:
            if (child := _idle.pop()).is_alive():
                return child
            child.end()
    return _Child()


def _release(child: _Child, is_reusable: bool) -> None:
    with _lock:
        if is_reusable and len(_idle) < _MOST_IDLE:
            _idle.append(child)
            return
    child.end()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().end()


def serve() -> None:
    """In the child: answer each question with ever fuller verdicts, and then None, or the text of an error."""
    import gc

    from ...core.ontology.reasoning.check import FallbackReasoner, answers

    gc.disable()
    _end_with_parent(int(sys.argv[1]))
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        while True:
            question, seconds = pickle.load(sys.stdin.buffer)
            ending = None
            with _limited(seconds, _FREE_BYTES + _BYTES_PER_TRIPLE * question.size):
                try:
                    for found in answers(question, FallbackReasoner(_is_consistent, _unsatisfiable)):
                        pickle.dump(found, replies)
                        replies.flush()
                except BaseException as error:  # a panic in Rust is no Exception
                    ending = str(error).partition("\n")[0][:200] or type(error).__name__
            pickle.dump(ending, replies)
            replies.flush()
            gc.collect()
    os._exit(0)


def _end_with_parent(pipe: int) -> None:
    """Native code heeds no Python handler, so this relies on the default action of SIGIO, which a closed pipe sends."""
    if sys.platform != "win32":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


@contextmanager
def _limited(seconds: float, memory: int) -> Iterator[None]:
    """The alarm ends an orphan where SIGIO is ignored by default, as on macOS."""
    if sys.platform == "win32":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory, hard))
    signal.alarm(int(seconds) + 2)
    try:
        yield
    finally:
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _is_consistent(document: str) -> bool | None:
    import rustdl

    # The document holds made-up names only, so one that a killed child leaves behind gives nothing away.
    with tempfile.TemporaryDirectory(prefix="owlsmith-reasoner-") as folder, tempfile.TemporaryFile() as trace:
        path = Path(folder, "question.ofn")
        path.write_text(document, encoding="utf-8")
        usual = os.dup(2)
        os.dup2(trace.fileno(), 2)
        os.environ["RUSTDL_TRACE"] = "1"
        try:
            if not rustdl.is_consistent(str(path)):
                return False
        finally:
            del os.environ["RUSTDL_TRACE"]
            os.dup2(usual, 2)
            os.close(usual)
        trace.seek(0)
        return None if any(_STALLED in line for line in trace) or rustdl.dropped_axioms(str(path)) else True


def _unsatisfiable(document: str) -> tuple[set[str], bool]:
    import rustdl

    with warnings.catch_warnings(action="ignore"):
        found = rustdl.classify_bytes(document.encode(), format="ofn", per_pair_timeout_ms=25, global_timeout_ms=0)
    doubts = (found.consistency_undetermined, found.wedge_hierarchy_blind, found.wedge_clauses_refused)
    return set(found.unsatisfiable), found.complete and not any(doubts)
