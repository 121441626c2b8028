"""The steps of a run that asks for a number of triples. The data goes to a file, and never into the state."""

import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from ...adapters.processes.chunk_workers import ChunkWorkers, Task, cores
from ...adapters.processes.reasoner import check_consistency
from ...adapters.storage.artifacts import Artifacts, digest
from ...adapters.storage.bulk_output import Output, to_file, to_stream
from ...adapters.storage.files import check_output
from ...core.budget import totals
from ...core.errors import InputError
from ...core.generation.bulk.chunks import ChunkMaker
from ...core.generation.bulk.report import describe
from ...core.generation.bulk.scenarios import Scenario, scenarios
from ...core.generation.bulk.template_compiler import compile_mould
from ...core.generation.bulk.value_templates import ValueTemplateCompiler
from ...core.ontology.reasoning.verdict import ReasoningTask
from ...state.events import announce, measure
from ...state.generate import BulkOrder, GenerateState
from ...state.settings import Settings
from .bulk_validation import validated_chunks
from .consistency import check, is_on, recorded, reported
from .resources import GenerateResources, options_of

_WORTH_A_PROCESS = 10_000  # triples
_MOST_SNAPSHOTS = 100
_TOLERANCE = 0.02
_ONE_NODE = 30  # triples by which the smallest orders may be missed


@dataclass(frozen=True)
class Outlet:
    """Where the builder of a graph wants bulk data. A run cannot choose: its default is the artifact store."""

    target: Path | BinaryIO | None = None
    stop: threading.Event = field(default_factory=threading.Event)  # set it to end a run after the current chunk
    install: Callable[[Path, Path], object] | None = None  # puts the finished file in place; by default, a rename

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise InputError("the run was stopped.")


def cast(outlet: Outlet, shop: GenerateResources, state: GenerateState) -> dict[str, Any]:
    order, settings = state["bulk"], shop.settings
    assert order, "the router comes here only with an order"
    target = outlet.target or _artifact(state, order, settings)
    if isinstance(target, Path):
        check_output(target, map(Path, state["files"]))
    with ChunkWorkers(_processes(order, settings)) as workers:
        announce("bulk", "Compiling the plan")
        scenario, foundry = _found(shop, state, order)
        mine = range(order["shard"] - 1, foundry.chunks, order["shards"])
        recipe = f"{foundry.fingerprint} {order['format']} {mine}"
        with (
            to_file(target, state["commission"]["run"], recipe, outlet.install or Path.replace)
            if isinstance(target, Path)
            else to_stream(target) as out
        ):
            tasks: list[Task] = [(number, order["format"], number == mine[0]) for number in mine[out.done :]]
            quota, fault = sum(map(foundry.quota, mine)), None
            chunks = validated_chunks(foundry, workers, tasks, order["format"], outlet.check_stop)
            for chunk in () if foundry.fault else chunks:
                outlet.check_stop()
                if chunk.violations:
                    fault = f"a chunk could not be made to conform: {chunk.violations[0]}"
                    break
                out.append(chunk)
                said = f"Wrote and validated {out.tally.triples:,} triples"
                announce("bulk", said, out.done, len(mine))
                if (len(mine) - out.done) % (len(mine) // _MOST_SNAPSHOTS + 1) == 0:
                    measure("bulk", said, triples=out.tally.triples)
            fault = fault or foundry.fault or _fault(out, quota, foundry.limited_by)
            out.keep = not fault
    status = "rejected" if fault else "accepted"
    usage = totals(usage for entry in state["ledger"] for usage in entry["usage"])
    summary = describe(scenario, foundry, out.tally)
    unchecked = list(dict.fromkeys((*foundry.unchecked, *out.tally.unchecked)))
    record = recorded(scenario.repaired)
    record["conflicts"], record["unchecked"] = [], unchecked
    reasoned = reported(scenario.job, None if fault else record, state["job"].get("empty_classes", {}), summary)
    reasoned["consistency"]["chunks"] = foundry.reasoned_chunks
    report = {
        "status": status,
        "reason": fault or "the data conforms",
        "contract": "published shapes" if scenario.job.schema.published else "derived shapes",
        **summary,
        **reasoned,
        "notes": [*summary["notes"], *dict.fromkeys(note for entry in state["ledger"] for note in entry["notes"])],
        "chunks": {"written": out.done, "total": foundry.chunks},
        "fingerprint": foundry.fingerprint,
        "pools": {noun: {name: len(texts) for name, texts in pools.items()} for noun, pools in order["pools"].items()},
        "models": {role: name for role, name in state["commission"]["models"].items() if role == "worker"},
        "tokens": usage["tokens"],
        "usage": usage,
        "options": {**state["job"]["options"], "reasoner": state["job"]["reasoner"], **_without(order, "pools")},
    }
    return {"status": status, "data": str(target) if isinstance(target, Path) and not fault else "", "report": report}


def _artifact(state: GenerateState, order: BulkOrder, settings: Settings) -> Path:
    """The shards of one job share a folder."""
    job = digest(json.dumps([state["job"], _without(order, "shard", "format")], sort_keys=True))
    name = f"{order['shard']}-of-{order['shards']}.{order['format']}"
    return Artifacts(settings).folder / "bulk" / job[:32] / name


def _without(order: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in order.items() if key not in keys}


def _processes(order: BulkOrder, settings: Settings) -> int:
    """The default number of workers is meant for models, so it counts here only if someone chose it."""
    chosen = settings.workers if "workers" in settings.model_fields_set else cores()
    worth = order["triples"] // order["shards"] // _WORTH_A_PROCESS
    return min(chosen, settings.bulk.processes or cores(), worth) if worth > 1 else 0


def _found(shop: GenerateResources, state: GenerateState, order: BulkOrder) -> tuple[Scenario, ChunkMaker]:
    job, options = shop.job(state["job"]), options_of(state["job"])
    seconds = shop.settings.reasoner_timeout
    solved = scenarios(job, options, order["triples"], partial(check, job.schema, job.prefixes, seconds))
    cutter = ValueTemplateCompiler(options.seed, options.locale, order["pools"])
    mould = compile_mould(solved, cutter, order["counts"], order["richness"], order["triples"])
    reasoner = partial(check_consistency, prefixes=job.prefixes, seconds=seconds)
    is_needed = is_on(job.schema) and ReasoningTask(list(job.schema.graph), [], job.prefixes).may_clash
    checks = (reasoner if is_needed else None, shop.settings.shapes_timeout)
    return solved[0], ChunkMaker(mould, order["triples"], job.schema, job.prefixes, *checks)


def _fault(out: Output, quota: int, limited_by: list[str]) -> str | None:
    made = out.tally.triples
    if quota - made > max(_TOLERANCE * quota, _ONE_NODE) or (quota and not made):
        why = f"more would break {limited_by[0]}" if limited_by else "no node can be copied any more"
        return f"the shapes allow only {made:,} of the {quota:,} triples: {why}"
    announce("bulk", "Checking keys across the chunks")
    repeated = out.repeated_keys()
    return f"{repeated:,} values that have to be unique were repeated" if repeated else None
