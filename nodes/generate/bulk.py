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
from ...core.generation.bulk.template_compiler import compile_template
from ...core.generation.bulk.value_templates import ValueTemplateCompiler
from ...core.generation.default_roles import acceptance
from ...core.ontology.reasoning.verdict import ReasoningTask
from ...state.events import announce, measure
from ...state.generate import BulkRequest, GenerateState
from ...state.ledger import usage_of
from ...state.settings import Settings
from .bulk_validation import validated_chunks
from .consistency import check, is_on, recorded, reported
from .resources import GenerateResources, options_of

_WORTH_A_PROCESS = 10_000  # triples
_MOST_SNAPSHOTS = 100
_TOLERANCE = 0.02
_ONE_NODE = 30  # triples by which the smallest requests may be missed


@dataclass(frozen=True)
class Outlet:
    """Where a graph writes bulk data. Pass one to `build_generate`: a run cannot choose it.

    Attributes:
        target: A path, which is written once all the data has passed, or a binary stream, which gets each chunk as it
            passes. With None, the data goes to a file in the artifact store.
        stop: Set it from another thread to end the run after the current chunk, with an `InputError`.
        install: Called with the finished temporary file and the target path. By default the file is renamed.
    """

    target: Path | BinaryIO | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    install: Callable[[Path, Path], object] | None = None

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise InputError("the run was stopped.")


def write_bulk(outlet: Outlet, resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    request, settings = state["bulk"], resources.settings
    assert request, "the router comes here only with a bulk request"
    target = outlet.target or _artifact(state, request, settings)
    if isinstance(target, Path):
        check_output(target, map(Path, state["files"]))
    with ChunkWorkers(_processes(request, settings)) as workers:
        announce("bulk", "Compiling the plan")
        scenario, maker = _compile(resources, state, request)
        mine = range(request["shard"] - 1, maker.chunks, request["shards"])
        recipe = f"{maker.fingerprint} {request['format']} {mine}"
        with (
            to_file(target, state["commission"]["run"], recipe, outlet.install or Path.replace)
            if isinstance(target, Path)
            else to_stream(target) as out
        ):
            tasks: list[Task] = [(number, request["format"], number == mine[0]) for number in mine[out.done :]]
            quota, fault = sum(map(maker.quota, mine)), None
            chunks = validated_chunks(maker, workers, tasks, request["format"], outlet.check_stop)
            for chunk in () if maker.fault else chunks:
                outlet.check_stop()
                if chunk.violations:
                    fault = f"a chunk could not be made to conform: {chunk.violations[0]}"
                    break
                out.append(chunk)
                said = f"Wrote and validated {out.tally.triples:,} triples"
                announce("bulk", said, out.done, len(mine))
                if (len(mine) - out.done) % (len(mine) // _MOST_SNAPSHOTS + 1) == 0:
                    measure("bulk", said, triples=out.tally.triples)
            fault = fault or maker.fault or _fault(out, quota, maker.limited_by)
            out.keep = not fault
    status = "rejected" if fault else "accepted"
    usage = totals(usage_of(state["ledger"]))
    summary = describe(scenario, maker, out.tally)
    unchecked = list(dict.fromkeys((*maker.unchecked, *out.tally.unchecked)))
    record = recorded(scenario.repaired)
    record["conflicts"], record["unchecked"] = [], unchecked
    reasoned = reported(scenario.job, None if fault else record, state["job"].get("empty_classes", {}), summary)
    reasoned["consistency"]["chunks"] = maker.reasoned_chunks
    report = {
        "status": status,
        "reason": fault or acceptance(scenario.job.schema.unchecked),
        "contract": "published shapes" if scenario.job.schema.published else "derived shapes",
        **summary,
        **reasoned,
        "notes": [*summary["notes"], *dict.fromkeys(note for entry in state["ledger"] for note in entry["notes"])],
        "chunks": {"written": out.done, "total": maker.chunks},
        "fingerprint": maker.fingerprint,
        "pools": {
            noun: {name: len(texts) for name, texts in pools.items()} for noun, pools in request["pools"].items()
        },
        "models": {role: name for role, name in state["commission"]["models"].items() if role == "worker"},
        "tokens": usage["tokens"],
        "usage": usage,
        "options": {**state["job"]["options"], "reasoner": state["job"]["reasoner"], **_without(request, "pools")},
    }
    return {"status": status, "data": str(target) if isinstance(target, Path) and not fault else "", "report": report}


def _artifact(state: GenerateState, request: BulkRequest, settings: Settings) -> Path:
    """The shards of one job share a folder."""
    job = digest(json.dumps([state["job"], _without(request, "shard", "format")], sort_keys=True))
    name = f"{request['shard']}-of-{request['shards']}.{request['format']}"
    return Artifacts(settings).folder / "bulk" / job[:32] / name


def _without(request: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in request.items() if key not in keys}


def _processes(request: BulkRequest, settings: Settings) -> int:
    """The default number of workers is meant for models, so it counts here only if someone chose it."""
    chosen = settings.workers if "workers" in settings.model_fields_set else cores()
    worth = request["triples"] // request["shards"] // _WORTH_A_PROCESS
    return min(chosen, settings.bulk.processes or cores(), worth) if worth > 1 else 0


def _compile(resources: GenerateResources, state: GenerateState, request: BulkRequest) -> tuple[Scenario, ChunkMaker]:
    job, options = resources.job(state["job"]), options_of(state["job"])
    seconds = resources.settings.reasoner_timeout
    solved = scenarios(job, options, request["triples"], partial(check, job.schema, job.prefixes, seconds))
    value_compiler = ValueTemplateCompiler(options.seed, options.locale, request["pools"])
    bulk = compile_template(solved, value_compiler, request["counts"], request["richness"], request["triples"])
    reasoner = partial(check_consistency, prefixes=job.prefixes, seconds=seconds)
    is_needed = is_on(job.schema) and ReasoningTask(list(job.schema.graph), [], job.prefixes).may_clash
    checks = (reasoner if is_needed else None, resources.settings.shapes_timeout)
    return solved[0], ChunkMaker(bulk, request["triples"], job.schema, job.prefixes, *checks)


def _fault(out: Output, quota: int, limited_by: list[str]) -> str | None:
    made = out.tally.triples
    if quota - made > max(_TOLERANCE * quota, _ONE_NODE) or (quota and not made):
        why = f"more would break {limited_by[0]}" if limited_by else "no node can be copied any more"
        return f"the shapes allow only {made:,} of the {quota:,} triples: {why}"
    announce("bulk", "Checking keys across the chunks")
    repeated = out.repeated_keys()
    return f"{repeated:,} values that have to be unique were repeated" if repeated else None
