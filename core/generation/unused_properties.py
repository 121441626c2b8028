"""Say why each property that the data does not use was left out, and what in the input would bring it in."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, Literal

from ..rdf.paths import Step
from ..rdf.terms import Term, text
from .job import Job

Cause = Literal["no_evidence", "no_believable_value", "declined", "not_in_story", "not_needed"]
_VALUE_ADVICE = "give it an example, a list of values or bounds, or map it to a well-known property"
_LOOKED_AT = 3  # values of one property


def unused_properties(job: Job, unused: Collection[Term]) -> list[dict[str, Any]]:
    """The properties that were left out by choice. Those that the shapes rule out are not among them."""
    explained = ((p, *_cause(job, p)) for p in unused if p not in job.layout.failures)
    return [_entry(job, p, advice) | {"cause": cause} for p, cause, advice in explained]


def placeholder_properties(job: Job, written: Collection[Term]) -> Iterator[dict[str, Any]]:
    """The properties that the shapes require, and for which the solver has no believable value."""
    layout = job.layout
    for predicate in (p for p in job.scope.properties if p in written):
        required = (t for t in layout.working.uses.get(predicate, ()) if layout.origin(t) == "required")
        specs = ((s, layout.working.about(s)[p][o]) for s, p, o in islice(required, _LOOKED_AT))
        if any(spec and not layout.optionals.selector.is_believable(s, spec) for s, spec in specs):
            yield _entry(job, predicate, _VALUE_ADVICE)


def _entry(job: Job, predicate: Term, advice: str) -> dict[str, Any]:
    return {"term": text(predicate), "name": job.prefixes.shorten(predicate), "advice": advice}


def _cause(job: Job, predicate: Term) -> tuple[Cause, str]:
    layout, step = job.layout, Step(predicate)
    optionals = layout.optionals
    if layout.working.uses.get(predicate):
        return "declined", ""
    if not job.plan.covers_all:
        return "not_in_story", ""
    if job.scope.richness == "minimal":
        return "not_needed", ""
    if predicate in optionals.selector.unbelievable:
        return "no_believable_value", _VALUE_ADVICE
    if optionals.is_link(predicate):
        advice = layout.evidence.lacking(predicate)
    else:
        advice = "give it a domain" if step in optionals.anywhere else ""
    return ("no_evidence", advice) if advice else ("not_needed", "")
