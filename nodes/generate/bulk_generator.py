"""From a run's state to the generator that builds its recipe."""

import json
from contextlib import suppress
from functools import partial

from ...adapters.processes.reasoner import check_consistency
from ...core.generation.bulk.generator import Generator
from ...core.generation.bulk.implied_recipe import implied_recipe
from ...core.generation.bulk.scenarios import Scenario, expected_triples, scenarios
from ...core.generation.bulk.template_compiler import compile_template
from ...core.generation.bulk.value_templates import ValueTemplateCompiler
from ...core.generation.job import Job, Options
from ...core.generation.scope import Richness
from ...core.ontology.reasoning.verdict import ReasoningTask
from ...state.generate import BulkRequest, JobReference
from ...state.settings import Settings
from .consistency import check, is_on
from .resources import GenerateResources, options_of


def job_of(resources: GenerateResources, reference: JobReference, request: BulkRequest) -> Job:
    """With the recipe that the request amounts to."""
    job = resources.job(reference)
    return job.with_recipe(implied_recipe(job, request["counts"], request["pools"]))


def try_out(resources: GenerateResources, reference: JobReference, request: BulkRequest) -> None:
    """Raise InputError if the counts or the recipe cannot be built. The work is kept for the step that writes."""
    job = job_of(resources, reference, request)
    found = settled(resources, reference, request, job)
    resources.generators.get(_key(reference, request), list).append(found)


def settled(
    resources: GenerateResources, reference: JobReference, request: BulkRequest, job: Job
) -> tuple[Scenario, Generator]:
    """A generator changes as it works, so one that was kept is handed out once."""
    with suppress(IndexError):
        return resources.generators.get(_key(reference, request), list).pop()
    return compiled(job, options_of(reference), resources.settings, request["triples"], request["richness"])


def compiled(
    job: Job, options: Options, settings: Settings, wanted: int | None, richness: Richness
) -> tuple[Scenario, Generator]:
    """`wanted` is a number of triples, or None for the recipe's own counts."""
    seconds, triples = settings.reasoner_timeout, expected_triples(job, wanted)
    solved = scenarios(job, options, triples, partial(check, job.schema, job.prefixes, seconds))
    values = ValueTemplateCompiler(options.seed, options.locale)
    bulk = compile_template(solved, values, richness, triples, wanted is None)
    reasoner = partial(check_consistency, prefixes=job.prefixes, seconds=seconds)
    is_needed = is_on(job.schema) and ReasoningTask(list(job.schema.graph), [], job.prefixes).may_clash
    checks = (reasoner if is_needed else None, settings.shapes_timeout)
    return solved[0], Generator(job, bulk, wanted, settings.bulk.max_triples, *checks)


def _key(reference: JobReference, request: BulkRequest) -> str:
    return json.dumps([reference, request], sort_keys=True)
