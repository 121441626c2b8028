"""Read the data that a run starts from, and refuse it if it cannot be kept as it is."""

import json
from collections.abc import Sequence
from typing import Any, cast

from ...adapters.loader import Source, load
from ...adapters.storage.artifacts import Artifacts
from ...core.errors import InputError
from ...core.generation.given.checks import broken_constraints, unfinished_nodes
from ...core.generation.job import Job
from ...core.rdf.document import Loaded
from ...state.events import announce
from ...state.generate import GenerateInput, RunConfig
from ...state.settings import Settings
from .consistency import check

MOST_TRIPLES = 100_000
_SHOWN = 10
NOT_IN_BULK = (
    "--from does not go with --triples, --recipe or counts that are made in bulk. Complete the data first, and then "
    "give the result as an ontology file: the bulk data links to it as reference data."
)


def load_given(request: GenerateInput, settings: Settings) -> Loaded:
    if request.from_data and (request.triples or request.recipe):
        raise InputError(NOT_IN_BULK)
    among = cast(list[Source], [*request.ontologies, *request.shapes])
    loaded = load(cast(list[Source], request.from_data), settings, scope="g", follow_imports=False, among=among)
    for document in loaded.roots:
        if not len(document.graph):
            raise InputError("holds no triples, so there is nothing to start from.", document.name)
    if sum(len(document.graph) for document in loaded.roots) > MOST_TRIPLES:
        raise InputError(f"--from takes at most {MOST_TRIPLES:,} triples.", _names(loaded))
    return loaded


def stored(given: Loaded, settings: Settings) -> dict[str, Any]:
    """What the job's reference gains."""
    return {"given": Artifacts(settings).put(json.dumps(given.to_json()))} if given.roots else {}


def check_given(job: Job, settings: Settings) -> None:
    """Raise InputError, with each constraint, if the given data is at fault itself."""
    if not len(job.given):
        return
    announce("prepare", "Checking the given data")
    _refuse(job, "breaks constraints that adding to it cannot mend", broken_constraints(job))
    conflicts = check(job.schema, job.prefixes, settings.reasoner_timeout, job.given).conflicts
    _refuse(job, "is inconsistent with the ontology", ["; ".join(conflict.axioms) for conflict in conflicts])
    _refuse(job, "could not be completed", unfinished_nodes(job))


def for_given(run_config: RunConfig, job: Job, settings: Settings) -> RunConfig:
    """Without a prompt, the given data is the scenario: a model writes the missing values, and plans nothing."""
    if not len(job.given):
        return run_config
    if run_config["prompt"]:
        shown = {"The data so far, which is kept as it is": Artifacts(settings).put(job.turtle(job.given))}
        return {**run_config, "documents": run_config["documents"] | shown}
    working = job.layout.working
    is_complete = all(triple in job.given for node in working.nodes for triple in working.triples(node))
    models = {role: name for role, name in run_config["models"].items() if role == "worker" and not is_complete}
    return {**run_config, "models": models}


def _refuse(job: Job, fault: str, lines: Sequence[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else []
        listed = "".join(f"\n  {''.join(filter(str.isprintable, line))}" for line in (*lines[:_SHOWN], *more))
        raise InputError(f"{fault}. Nothing was changed.{listed}", _names(job.given_files))


def _names(given: Loaded) -> str:
    return ", ".join(document.name for document in given.roots)
