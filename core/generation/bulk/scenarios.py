"""Solve the small scenarios that bulk templates are compiled from. Each seed chooses other alternatives."""

from dataclasses import replace
from typing import NamedTuple

from ...rdf.graph import Graph, to_lines
from ...rdf.vocabulary import SH
from ..consistency import Check, Repaired, make_consistent
from ..job import Job, Options
from ..repair import LAST_RESORT, repair

_MOST = 6
_ENOUGH_TRIPLES = 1500
_TRIPLES_FOR_EACH_SOLVED = 1500  # so that solving stays a small part of a long run
_MOST_SOLVED = 12_000


class Scenario(NamedTuple):
    job: Job
    data: Graph
    repaired: Repaired  # for consistency with the ontology


def scenarios(job: Job, options: Options, triples: int, check: Check) -> list[Scenario]:
    found = [_solved(job, check)]
    size = max(len(found[0].data), 1)
    wanted = min(max(_ENOUGH_TRIPLES, triples // _TRIPLES_FOR_EACH_SOLVED), _MOST_SOLVED, triples // 4)
    for turn in range(1, min(_MOST, wanted // size)):
        found.append(_solved(Job(job.schema, replace(options, seed=options.seed + turn * 1_000_003)), check))
    return found


def _solved(job: Job, check: Check) -> Scenario:
    draft = dict(job.described)
    for attempt in range(1, LAST_RESORT + 2):
        triples = list(job.graph(draft))
        found = job.schema.validator.screen_triples(triples, to_lines(triples))
        if not (violations := [result for result in found if result.severity == SH.Violation]):
            break
        draft |= repair(job, draft, violations, attempt)
    repaired = make_consistent(job, draft, check(job.graph(draft)), check)
    return Scenario(job, job.graph(draft | dict(repaired.patch)), repaired)
