"""Make room in a bulk run for the data that answers its queries."""

import json
from typing import Any, cast

from ...adapters.storage.artifacts import Artifacts
from ...core.generation.job import Job
from ...core.generation.queries.bulk_part import BulkQueryData
from ...core.generation.queries.dataset import QueryData
from ...core.generation.queries.recipe_values import RecipeValues
from ...core.rdf.graph import Graph, from_lines, to_lines
from ...state.generate import BulkRequest, GenerateState
from ...state.settings import Settings
from .resources import options_of

_FORMAT = 1


def stored_for_bulk(data: QueryData, settings: Settings) -> str:
    stored = {"format": _FORMAT, "triples": to_lines(data.triples), "pinned": to_lines(data.pinned), "keys": data.keys}
    return Artifacts(settings).put(json.dumps(stored))


def with_room_for_queries(
    state: GenerateState, job: Job, request: BulkRequest, settings: Settings
) -> tuple[BulkQueryData | None, Job, BulkRequest]:
    """The queries' data, and the job and the request for all else."""
    if not (key := state["job"].get("query_data")):
        return None, job, request
    stored = json.loads(Artifacts(settings).get(key))
    part = BulkQueryData(Graph(from_lines(stored["triples"])), Graph(from_lines(stored["pinned"])), stored["keys"])
    values, triples = RecipeValues(job, options_of(state["job"]).locale), request["triples"]
    recipe, excess = values.with_room_for(part.triples, part.nodes(job), is_exact=triples is None)
    for group, number in excess.items():
        name = job.prefixes.shorten(group) if group.startswith("<") else group
        part.notes.append(
            f"The queries' answers need more of {name} than its count allows: it is exceeded by {number}."
        )
    if triples and len(part.triples) > triples // 2:
        part.notes.append(f"The queries need {len(part.triples):,} triples, so there are more than {triples:,} in all.")
    rest = triples and max(triples - len(part.triples), triples // 2, 1)
    return part, job.with_recipe(recipe), cast(BulkRequest, request | {"triples": rest})


def counted_in(report: dict[str, Any], part: BulkQueryData, job: Job, is_written: bool) -> dict[str, Any]:
    """What changes in a bulk run's report. `is_written` says whether this shard has the queries' data."""
    instances = dict(report["instances"])
    for cls, number in sorted(part.instances(job).items()) if is_written else ():
        if (name := job.prefixes.shorten(cls)) in instances or cls in job.scope.classes:
            instances[name] = instances.get(name, 0) + number
    nodes = report["nodes"] + (len(part.nodes(job)) if is_written else 0)
    return {"instances": instances, "nodes": nodes, "notes": [*report["notes"], *part.notes]}
