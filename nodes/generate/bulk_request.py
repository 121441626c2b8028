"""Check a request for a number of triples, and collect a model's values for it."""

import json
from typing import Any

from ...adapters.storage.artifacts import Artifacts, digest
from ...adapters.storage.bulk_output import agreed
from ...core.errors import InputError
from ...core.generation.bulk.value_pools import VALUES, accepted, pool_requests
from ...core.generation.job import Job
from ...core.generation.scope import check_counts, is_copied, resolve_counts
from ...core.rdf.terms import Term, text
from ...core.rdf.vocabulary import SH
from ...prompts import blocks, prompt
from ...state.events import announce
from ...state.generate import BulkRequest, GenerateInput, GenerateState
from ..model_session import ModelSession
from .bulk_generator import try_out
from .consistency import refuse_counts
from .given_data import NOT_IN_BULK
from .prepare import prepare
from .resources import GenerateResources

_REPLY_TOKENS = 4000
_BACKGROUND = 6000  # characters of the context that go with each call


def prepare_run(resources: GenerateResources, state: GenerateInput) -> dict[str, Any]:
    """Prepare any run. Where the data is copied from a scenario, that is solved without the counts."""
    if not is_copied(state.triples, state.recipe, state.counts):
        if state.shard:
            raise InputError("a shard is a part of a bulk run. Give a recipe, or say how much there is with --triples.")
        return prepare(resources, state) | {"bulk": None}
    shard, shards = map(int, (state.shard or "1/1").split("/"))
    _refuse(state, resources, shard, shards)
    counts = {} if state.recipe else state.counts
    absent = {name: 0 for name, number in counts.items() if not number}
    update = prepare(resources, state if state.recipe else state.model_copy(update={"counts": absent}))
    if (state.prompt or state.documents) and "worker" not in update["commission"]["models"]:
        raise InputError("in a bulk run, a prompt or a context needs a model for the worker role.")
    counts = _counts(resources.job(update["job"]), counts, update["job"].get("empty_classes", {}))
    wishes = {"richness": state.richness, "format": state.format, "counts": counts, "pools": {}}
    request = BulkRequest(triples=state.triples, shard=shard, shards=shards, **wishes)
    if state.recipe or not state.triples:
        try_out(resources, update["job"], request)
    return update | {"bulk": request}


def _refuse(state: GenerateInput, resources: GenerateResources, shard: int, shards: int) -> None:
    if (state.triples or 0) > (most := resources.settings.bulk.max_triples):
        raise InputError(f"{state.triples:,} triples are more than the limit of {most:,}.")
    if not 1 <= shard <= shards:
        raise InputError(f"there is no shard {shard} of {shards}. They are counted from 1, as in --shard 1/4.")
    if state.from_data:
        raise InputError(NOT_IN_BULK)
    if state.review == "human":
        raise InputError(
            "--review human does not go with --triples, --recipe or large counts. Review a small run, and then scale "
            "it up with --save-recipe."
        )


def _counts(job: Job, counts: dict[str, int], empty: dict[Term, list[str]]) -> dict[Term, int]:
    """By class, or in a profile without targets by shape."""
    resolved = resolve_counts(counts, job.known_classes | job.untargeted, job.hints, job.prefixes)
    refuse_counts(job, resolved, empty)
    check_counts(resolved, job.schema.contract, job.prefixes)
    for cls, number in resolved.items():
        is_example = any(job.schema.validator.shapes.objects(cls, SH.targetNode)) and cls in job.untargeted
        if number and not (job.layout.working.pools.get(cls) or is_example):
            clash = job.layout.failures.get(cls)
            cause = clash.problem if clash else "the solver makes no new instance of it"
            raise InputError(f"cannot count {job.prefixes.shorten(cls)}: {cause}.")
    return {cls: number for cls, number in resolved.items() if number}


def collect_values(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    """The shards of a job must all have the same pools, so those of the first to finish are kept for the others."""
    request, run_config, session = state["bulk"], state["commission"], resources.session("worker", state)
    assert request and session, "the router comes here only with a bulk request and a model"
    job = [
        state["job"],
        request["triples"],
        request["counts"],
        request["shards"],
        *map(run_config.get, ("prompt", "models", "budget", "documents")),
    ]
    shared = Artifacts(resources.settings).folder / "bulk" / f"pools-1-{digest(json.dumps(job, sort_keys=True))}.json"
    sharded = request["shards"] > 1
    background = "\n\n".join(map(Artifacts(resources.settings).get, run_config["documents"].values()))
    pools = (
        {} if sharded and shared.exists() else _ask(session, resources.job(state["job"]), request, state, background)
    )
    pools = json.loads(agreed(shared, json.dumps(pools))) if sharded else pools
    if not pools:
        session.note("it gave no usable values, so all are the solver's.")
    # Without any, the scenario has no place for them either.
    reference = state["job"] | {"options": state["job"]["options"] | {"with_model": bool(pools)}}
    return {"bulk": request | {"pools": pools}, "job": reference, "ledger": [session.entry]}


def _ask(
    session: ModelSession, job: Job, request: BulkRequest, state: GenerateState, background: str
) -> dict[str, dict[str, list[str]]]:
    pools, wanted = {}, pool_requests(job, request["counts"])
    for done, each in enumerate(wanted):
        announce("stock", f"Asking for values of {each.noun}", done, len(wanted))
        task = blocks(
            request=state["commission"]["prompt"],
            background=background[:_BACKGROUND],
            locale=state["job"]["options"]["locale"],
            kind=f"{each.noun}. {each.definition}".strip(),
            properties="\n".join(f"{name}: {text(usual)[:200]}" for name, (_, usual) in each.fields.items()),
        )
        system = prompt("generate/value_pools").format(number=VALUES)
        messages = [{"role": "system", "content": system}, {"role": "user", "content": task}]
        reply = session.ask(messages, session.reply_size(_REPLY_TOKENS), schema=each.schema)
        if session.over_budget or session.entry["timeouts"]:
            break
        if reply and (found := accepted(each, reply["value"])):
            pools[each.noun] = found
    return pools
