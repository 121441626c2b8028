"""Check a request for a number of triples, and collect a model's values for it."""

import json
from typing import Any

from ...adapters.storage.artifacts import Artifacts, digest
from ...adapters.storage.bulk_output import agreed
from ...core.errors import InputError
from ...core.generation.bulk.value_pools import VALUES, accepted, pool_requests
from ...core.generation.job import Job
from ...core.generation.scope import check_counts, resolve_counts
from ...core.rdf.terms import Term, text
from ...core.shapes.schema import EXAMPLE_TARGETS
from ...prompts import blocks, prompt
from ...state.events import announce
from ...state.generate import BulkRequest, GenerateInput, GenerateState
from ..model_session import ModelSession
from .consistency import refuse_counts
from .prepare import prepare
from .resources import GenerateResources

_REPLY_TOKENS = 4000


def prepare_run(resources: GenerateResources, state: GenerateInput) -> dict[str, Any]:
    """Prepare any run. For bulk, the scenario has every property, so that each copy can choose among them."""
    if state.triples is None:
        if state.shard:
            raise InputError("a shard is a part of a bulk run. Say how many triples there are in all, with --triples.")
        return prepare(resources, state) | {"bulk": None}
    shard, shards = map(int, (state.shard or "1/1").split("/"))
    _refuse(state, resources, state.triples, shard, shards)
    absent = {name: 0 for name, number in state.counts.items() if not number}
    richness = "minimal" if state.richness == "minimal" else "rich"
    update = prepare(resources, state.model_copy(update={"counts": absent, "richness": richness}))
    if state.prompt and "worker" not in update["commission"]["models"]:
        raise InputError("with --triples, a prompt needs a model for the worker role.")
    job = resources.job(update["job"])
    if any(document.name == EXAMPLE_TARGETS for document in job.schema.inputs.documents):
        raise InputError(
            "no shape has a target. For --triples, give a shape an sh:targetClass.", job.schema.inputs.names
        )
    counts = _proportions(job, state.counts, update["job"].get("empty_classes", {}))
    wishes = {"richness": state.richness, "format": state.format, "counts": counts, "pools": {}}
    return update | {"bulk": BulkRequest(triples=state.triples, shard=shard, shards=shards, **wishes)}


def _refuse(state: GenerateInput, resources: GenerateResources, triples: int, shard: int, shards: int) -> None:
    if triples > (most := resources.settings.bulk.max_triples):
        raise InputError(f"{triples:,} triples are more than the limit of {most:,}.")
    if not 1 <= shard <= shards:
        raise InputError(f"there is no shard {shard} of {shards}. They are counted from 1, as in --shard 1/4.")
    if state.review == "human":
        raise InputError("--review human does not go with --triples. Review a small run, and then scale it up.")
    if state.rules:
        raise InputError("--rules does not go with --triples, since a rule may read any part of the data.")
    if state.documents:
        raise InputError("--context does not go with --triples. Say what the values are about with --prompt.")


def _proportions(job: Job, counts: dict[str, int], empty: dict[Term, list[str]]) -> dict[Term, int]:
    resolved = {
        cls: number
        for name, number in counts.items()
        for cls in resolve_counts({name: 1}, job.known_classes, job.hints, job.prefixes)
    }
    refuse_counts(job, resolved, empty)
    check_counts(resolved, job.schema.contract, job.prefixes)
    for cls, number in resolved.items():
        if number and not job.layout.working.pools.get(cls):
            clash = job.layout.failures.get(cls)
            cause = clash.problem if clash else "the solver makes no new instance of it"
            raise InputError(f"cannot count {job.prefixes.shorten(cls)}: {cause}.")
    return {cls: number for cls, number in sorted(resolved.items()) if number}


def collect_values(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    """The shards of a job must all have the same pools, so those of the first to finish are kept for the others."""
    request, run_config, session = state["bulk"], state["commission"], resources.session("worker", state, "stock")
    assert request and session, "the router comes here only with a bulk request and a model"
    job = [
        state["job"],
        request["triples"],
        request["counts"],
        request["shards"],
        *map(run_config.get, ("prompt", "models", "budget")),
    ]
    shared = Artifacts(resources.settings).folder / "bulk" / f"pools-1-{digest(json.dumps(job, sort_keys=True))}.json"
    sharded = request["shards"] > 1
    pools = {} if sharded and shared.exists() else _ask(session, resources.job(state["job"]), request, state)
    pools = json.loads(agreed(shared, json.dumps(pools))) if sharded else pools
    if not pools:
        session.note("it gave no usable values, so all are the solver's.")
    return {"bulk": request | {"pools": pools}, "ledger": [session.entry]}


def _ask(
    session: ModelSession, job: Job, request: BulkRequest, state: GenerateState
) -> dict[str, dict[str, list[str]]]:
    pools, wanted = {}, pool_requests(job, request["counts"])
    for done, each in enumerate(wanted):
        announce("stock", f"Asking for values of {each.noun}", done, len(wanted))
        task = blocks(
            request=state["commission"]["prompt"],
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
