"""Carry a run's draft over to the present layout, when the release that began the run laid it out otherwise."""

from collections.abc import Collection
from hashlib import sha256

from ..rdf.graph import from_lines, to_lines
from ..rdf.terms import Term, Triple, is_literal
from ..rdf.traversal import grouped
from .draft import Draft
from .job import Job


def layout_digest(job: Job) -> str:
    working = job.layout.working
    sizes = (f"{node} {sum(map(len, working.about(node).values()))}" for node in working.nodes)
    return sha256(" ".join(sizes).encode()).hexdigest()


def carried_over(job: Job, draft: Draft, authored: Collection[Triple]) -> Draft:
    """A patch that describes each node of the draft as the layout has it, with the values that a model wrote for it."""

    def redescribed(node: Term) -> str:
        paid = grouped((p, o) for s, p, o in from_lines(draft[node]) if is_literal(o) and (s, p, o) in authored)
        triples = [triple for triple in job.describer.describe(node) if triple[1] not in paid]
        return to_lines([*triples, *((node, p, o) for p, values in paid.items() for o in values)])

    laid_out = {node for nodes in job.layout.units.values() for node in nodes}
    return {node: redescribed(node) if node in laid_out else "" for node in draft}
