"""What the workers and the reviewer do when they have no model."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term
from ..shapes.verdict import Verdict, Violation
from .draft import Draft
from .job import Job
from .repair import repair
from .report import unmet_counts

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


def acceptance(unchecked: Collection[str]) -> str:
    """The reason for accepting data, which says "conforms" only if every constraint was checked."""
    return "no violation was found, but not everything was checked" if unchecked else "the data conforms"


def judge(job: Job, data: Graph, verdict: Verdict) -> Feedback:
    if not len(data) or not verdict.focus_count:
        return Feedback("REJECTED", "no node that a shape applies to could be generated")
    if not verdict.conforms:
        return Feedback("REVISION_REQUESTED", "the data has violations")
    if unmet := unmet_counts(job, data):
        return Feedback("REJECTED", "; ".join(unmet.values()))
    return Feedback("ACCEPTED", acceptance(job.schema.unchecked or verdict.unchecked))
