"""What the supervisor, the workers and the reviewer do when they have no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term
from ..shapes.verdict import Verdict, Violation
from .draft import Draft
from .job import Job
from .repair import repair
from .report import unmet_counts
from .rounds import batches

Decision = Literal["ACCEPTED", "REJECTED", "REVISION_REQUESTED"]


class Task(NamedTuple):
    """Describe the nodes of one class or shape, or mend them."""

    unit: Term
    attempt: int = 0
    violations: tuple[Violation, ...] = ()


class Feedback(NamedTuple):
    decision: Decision
    reason: str
    nodes: tuple[Term, ...] = ()  # what to revise, besides whatever has violations


def solve(job: Job, task: Task, draft: Draft) -> Draft:
    if task.violations:
        return repair(job, draft, task.violations, task.attempt)
    return job.describe(task.unit, task.attempt)


def leave_as_is(job: Job, draft: Draft) -> Draft:
    """Workers that follow one layout cannot contradict each other, and the worker count may not change the bytes."""
    return {}


def judge(job: Job, data: Graph, verdict: Verdict) -> Feedback:
    if not len(data) or not verdict.focus_count:
        return Feedback("REJECTED", "no node that a shape applies to could be generated")
    if not verdict.conforms:
        return Feedback("REVISION_REQUESTED", "the data has violations")
    if unmet := unmet_counts(job, data):
        return Feedback("REJECTED", "; ".join(unmet.values()))
    return Feedback("ACCEPTED", "the data conforms")


@dataclass(frozen=True)
class DefaultRoles:
    """Whatever a member says, completion and conformance are computed from the data."""

    assign: Callable[[Sequence[Term], int], Sequence[Sequence[Term]]] = batches
    work: Callable[[Job, Task, Draft], Draft] = solve
    edit: Callable[[Job, Draft], Draft] = leave_as_is
    review: Callable[[Job, Graph, Verdict], Feedback] = judge
