"""The OWL reasoner, in child processes that are killed when their time is up.

A child is kept for the next question. It is given triples and no address, so it fetches nothing. Most large data needs
none, as a model can be built from it in bounded time.
"""

import atexit
import gc
import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...core.ontology.reasoning.large_data import attempt_model
from ...core.ontology.reasoning.verdict import (
    MOST_CONFLICTS,
    Consistency,
    Entailed,
    EntailmentTask,
    Membership,
    ReasoningTask,
)
from ...core.processes.child import ChildProcess, ChildStopped, ChildTimedOut
from ...core.processes.serving import ParentChannel, limited
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import Term, Triple
from ...core.rdf.triple_table import TripleTable
from ...core.rdf.vocabulary import SH

# The time limit is for this many triples, and grows in proportion beyond.
TRIPLES_PER_LIMIT = 100_000
_FREE_BYTES, _BYTES_PER_TRIPLE = 700 << 20, 4_000
_MOST_IDLE = 2
# From this many triples of data on, a model is first built from them in this process, in a share of the time limit.
_LARGE, _SHARE_FOR_MODEL = 1000, 0.25
# From this many on, conflicts are first looked for only where the model failed.
_VERY_LARGE = 20_000
# When its own search stalls, rustdl answers "consistent" and says so only in its trace.
_RUSTDL_SETTINGS = {
    "RAYON_NUM_THREADS": "2",
    "RUSTDL_CONSISTENCY_FALLBACK_MS": "2000",
    "RUSTDL_CONSISTENCY_COMPONENTS_MS": "2000",
}
_STALLED = b"consistency: wedge Stalled"

Result = TypeVar("Result", Consistency, Entailed)
Meanwhile = Callable[[], object] | None

_idle: list[ChildProcess] = []
_lock = threading.Lock()


def check_consistency(
    ontology: Iterable[Triple], data: Iterable[Triple], prefixes: Prefixes, seconds: float
) -> Consistency:
    """Check whether data contradicts an ontology, and by which axioms.

    Args:
        ontology: The triples of the ontology. SHACL triples among them are ignored.
        data: The triples to check.
        prefixes: For the names in explanations.
        seconds: The time limit for up to TRIPLES_PER_LIMIT triples. It grows in proportion beyond.

    Returns:
        The conflicts. Nothing is raised if the reasoner fails or runs out of time: `unchecked` says so.
    """
    table = TripleTable.of(data)
    question = ReasoningTask(_logical(ontology), table.rows, prefixes)
    found = _through_model(question, table, seconds) if len(table.rows) >= _LARGE and question.may_clash else None
    return found or _ask(question, seconds)


def _through_model(question: ReasoningTask, data: TripleTable, seconds: float) -> Consistency | None:
    """The verdict, if the tableau need see only a small part of the data for it."""
    allowed = _allowed(question, seconds) * _SHARE_FOR_MODEL
    has_model, part = attempt_model(question.ontology, data, allowed)
    if has_model:
        return _ask(replace(question, data=part), seconds) if part else Consistency()
    if not part or len(data.rows) < _VERY_LARGE or not (found := _ask(replace(question, data=part), seconds)).conflicts:
        return None
    if len(found.conflicts) >= MOST_CONFLICTS:
        return found
    # No conflict elsewhere has been missed if the data is consistent without the triples of these.
    blamed = {triple for conflict in found.conflicts for triple in conflict.triples}
    rest = TripleTable([triple for triple in data.rows if triple not in blamed])
    return found if attempt_model(question.ontology, rest, allowed).has_model else None


def check_classes(
    ontology: Iterable[Triple],
    prefixes: Prefixes,
    seconds: float,
    classes: Collection[Term] | None = None,
    explain: int = 20,
    meanwhile: Meanwhile = None,
) -> Consistency:
    """Check whether an ontology is consistent, and which of its classes can have no instance.

    Args:
        ontology: The triples of the ontology. SHACL triples among them are ignored.
        prefixes: For the names in explanations.
        seconds: The time limit, as for `check_consistency`.
        classes: The classes to check, if not all.
        explain: The most unsatisfiable classes to give an explanation for.
        meanwhile: Work to do in this process while the reasoner runs, if it has to.

    Returns:
        The conflicts and the unsatisfiable classes. `unchecked` says what the reasoner could not decide.
    """
    asked = None if classes is None else tuple(classes)
    return _ask(ReasoningTask(_logical(ontology), [], prefixes, asked, explain), seconds, meanwhile)


def _logical(ontology: Iterable[Triple]) -> list[Triple]:
    """The triples without SHACL, which can be half of a file and says nothing to a reasoner."""
    return [triple for triple in ontology if triple[1] not in SH]


def _allowed(question: ReasoningTask, seconds: float) -> float:
    return seconds * max(1, question.size / TRIPLES_PER_LIMIT)


def check_memberships(triples: Iterable[Triple], asked: Sequence[Membership], seconds: float) -> Entailed:
    """Find which memberships follow from an ontology and its data, and from which axioms.

    Args:
        triples: The ontology and the data. SHACL triples among them are ignored.
        asked: Each says that an individual, or every instance of a class, is in a class or an expression.
        seconds: The time limit, whatever the size.

    Returns:
        The proofs. Nothing is raised if the reasoner fails or runs out of time: `unchecked` says so.
    """
    return _run(EntailmentTask(_logical(triples), asked), seconds, Entailed(), "the question")


def _ask(question: ReasoningTask, seconds: float, meanwhile: Meanwhile = None) -> Consistency:
    if not question.may_clash:
        return Consistency()
    return _run(question, _allowed(question, seconds), Consistency(), question.subject, meanwhile)


def _run(
    question: ReasoningTask | EntailmentTask, seconds: float, found: Result, subject: str, meanwhile: Meanwhile = None
) -> Result:
    """The child's fullest result, or `found` if it gives none, with the reason if it did not finish."""
    is_reusable = False
    try:
        child = _take_child()
    except OSError as error:
        return replace(found, unchecked=(f"the reasoner could not be started to check {subject}: {error}",))
    failed = f"the reasoner failed to check {subject}"
    try:
        with child.exchange(seconds):
            child.send((question, seconds))
            if meanwhile:
                meanwhile()
            while isinstance(message := child.receive(), type(found)):
                found = message
        if message is None:
            is_reusable = question.size <= TRIPLES_PER_LIMIT  # a large question leaves a large process
            return found
        reason = f"{failed}: {message}"
    except ChildTimedOut:
        reason = f"the reasoner ran out of time ({seconds:.3g} s, see reasoner_timeout) on {subject}"
    except ChildStopped:
        reason = f"{failed}: its process was ended, perhaps for lack of memory"
    finally:
        _release(child, is_reusable)
    return replace(found, unchecked=(*found.unchecked, reason), is_cut_short=True)


def start_reasoner() -> None:
    """Have a child start now, so that it is ready for a later question."""
    with suppress(OSError):  # that question will say why none can be started
        _release(_take_child(), is_reusable=True)


def _take_child() -> ChildProcess:
    with _lock:
        while _idle:
            if (child := _idle.pop()).alive:
                return child
            child.close()
    return ChildProcess(__name__, environment=os.environ | _RUSTDL_SETTINGS, quiet=True)


def _release(child: ChildProcess, is_reusable: bool) -> None:
    with _lock:
        if is_reusable and len(_idle) < _MOST_IDLE:
            _idle.append(child)
            return
    child.close()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().close()


def serve(parent: ParentChannel) -> None:
    """In the child: answer each question with ever fuller verdicts, and then None, or the text of an error."""
    from ...core.ontology.reasoning.check import answers
    from ...core.ontology.reasoning.entailment import entailments
    from ...core.ontology.reasoning.refutation import FallbackReasoner

    gc.disable()
    backend = FallbackReasoner(_is_consistent, _unsatisfiable)
    for question, seconds in parent:
        ending = None
        with limited(_FREE_BYTES + _BYTES_PER_TRIPLE * question.size, seconds):
            try:
                is_entailment = isinstance(question, EntailmentTask)
                for found in entailments(question, backend) if is_entailment else answers(question, backend):
                    parent.send(found)
            except BaseException as error:  # a panic in Rust is no Exception
                ending = str(error).partition("\n")[0][:200] or type(error).__name__
        parent.send(ending)
        gc.collect()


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
