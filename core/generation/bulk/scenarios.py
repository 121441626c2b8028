"""Solve the small scenarios that templates are compiled from. Each seed chooses other alternatives."""

from dataclasses import replace
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.vocabulary import SH
from ..consistency import Check, Repaired, make_consistent
from ..draft import graph_of
from ..job import Job, Options
from ..repair import LAST_RESORT, repair

_MOST = 6
_TRIPLES_OF_A_NODE = 8
_ENOUGH_TRIPLES = 1500
_TRIPLES_FOR_EACH_SOLVED = 1500  # so that solving stays a small part of a long run
_MOST_SOLVED = 12_000


class Scenario(NamedTuple):
    job: Job
    data: Graph  # without what rules conclude, which is worked out for each copy
    repaired: Repaired  # for consistency with the ontology


def expected_triples(job: Job, triples: int | None) -> int:
    """Roughly how large the data will be, which decides how much work its templates are worth."""
    listed = sum(group.count or 0 for group in job.recipe.classes.values()) if job.recipe else 0
    return triples or _TRIPLES_OF_A_NODE * max(listed, 1)


def scenarios(job: Job, options: Options, triples: int, check: Check) -> list[Scenario]:
    """A scenario that a recipe has seeded already has several nodes for a group whose shapes leave a choice."""
    found = [solve_scenario(job, check)]
    size = max(len(found[0].data), 1)
    wanted = min(max(_ENOUGH_TRIPLES, triples // _TRIPLES_FOR_EACH_SOLVED), _MOST_SOLVED, triples // 4)
    for turn in range(1, 1 if job.scope.seed_recipe else min(_MOST, wanted // size)):
        other = Job(job.schema, replace(options, seed=options.seed + turn * 1_000_003), job.rules)
        found.append(solve_scenario(other, check))
    return found


def solve_scenario(job: Job, check: Check) -> Scenario:
    draft = dict(job.described)
    for attempt in range(1, LAST_RESORT + 2):
        found = job.schema.validator.screen_triples(list(job.graph(draft)))
        if not (violations := [result for result in found if result.severity == SH.Violation]):
            break
        draft |= repair(job, draft, violations, attempt)
    repaired = make_consistent(job, draft, check(job.graph(draft)), check)
    stated = graph_of(draft | dict(repaired.patch), job.layout.working.nodes)
    whole = job.concluded(stated)
    return Scenario(job, Graph(triple for triple in stated if triple in whole) if job.rules else stated, repaired)
