"""Which nodes a model may delete: those that the solver added of its own accord."""

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple
from ..job import Job


def why_kept(job: Job, node: Term) -> str | None:
    """Why a node has to stay, whatever links to it."""
    working = job.layout.working
    if node in job.things:
        return "it is part of the plan"
    if node in working.nodes and working.nodes[node].role != "new":
        return "the input names it"
    if counted := [cls for cls in working.kinds.get(node, ()) if cls in job.scope.counts]:
        return f"the number of instances of {job.prefixes.shorten(counted[0])} is fixed"
    # With no story to judge them by, one instance of each class is what the user asked for.
    if not job.layout.planned and node in working.nodes and working.pools.get(working.nodes[node].unit) == [node]:
        return "it is the only instance of its class"
    return None


def incoming(data: Graph, node: Term) -> list[Triple]:
    return [(s, p, node) for p in data.all_predicates() for s in data.subjects(p, node)]
