"""The steps of a run whose data is made chunk by chunk. It goes to a file, and into the state only if it is small."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, cast

from ...adapters.processes.chunk_workers import ChunkWorkers, cores
from ...adapters.storage.artifacts import Artifacts, digest
from ...adapters.storage.bulk_output import Output, to_file, to_stream
from ...adapters.storage.files import check_output
from ...core.budget import totals
from ...core.errors import InputError
from ...core.generation.bulk.chunks import Chunk
from ...core.generation.bulk.generator import Generator
from ...core.generation.bulk.report import describe
from ...core.generation.bulk.scenarios import Scenario, expected_triples
from ...core.generation.default_roles import acceptance
from ...core.generation.job import Job
from ...core.generation.recipes.from_layout import built_recipe
from ...core.rdf.graph import Graph, from_lines
from ...core.rdf.vocabulary import XSD
from ...state.events import announce, measure
from ...state.generate import BulkRequest, GenerateState
from ...state.ledger import usage_of
from ...state.settings import Settings
from .bulk_generator import job_of, settled
from .bulk_validation import validated_chunks
from .commit import commit_data
from .consistency import recorded, reported
from .query_bulk import counted_in, with_room_for_queries
from .query_results import bulk_triples, copied_stream, turtle_triples, with_answers
from .recipe_output import saved
from .resources import GenerateResources, options_of

MOST_INLINE = 200_000  # triples that are returned as Turtle
_MOST_IN_ONE_PIECE = 2_000_000
_WORTH_A_PROCESS = 10_000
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
        only_if_large: Without `triples`, small data is returned as Turtle and not written to the target.
        in_one_piece: Without `triples`, the data is returned as Turtle, or refused if it is too large for that.
    """

    target: Path | BinaryIO | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    install: Callable[[Path, Path], object] | None = None
    only_if_large: bool = False
    in_one_piece: bool = False

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise InputError("the run was stopped.")


def write_bulk(outlet: Outlet, resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    with copied_stream(outlet.target if state.get("query_request") else None) as (stream, copy):
        update = _written(replace(outlet, target=stream or outlet.target), resources, state)
        if not (update["status"] == "accepted" or "store" in update["report"]):
            return update
        format = update["report"]["options"]["format"]
        data = bulk_triples(copy or Path(update["data"]), format) if format else turtle_triples(update["data"])
        return with_answers(resources, state, update, data)


def _written(outlet: Outlet, resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    request, settings = state["bulk"], resources.settings
    assert request, "the router comes here only with a bulk request"
    target = outlet.target or _artifact(state, request, settings)
    if isinstance(target, Path):
        check_output(target, map(Path, state["files"]))
    asked = job_of(resources, state["job"], request)
    for_queries, job, rest_request = with_room_for_queries(state, asked, request, settings)
    with ChunkWorkers(_processes(request, job, settings)) as workers:
        announce("bulk", "Compiling the plan")
        scenario, generator = settled(resources, state["job"], rest_request, job)
        is_inline = _is_inline(outlet, state, request, generator.dataset.triples)
        if is_inline:
            target = BytesIO()
        format = "nt" if is_inline else request["format"]

        def share(chunks: int) -> range:
            return range(request["shard"] - 1, chunks, request["shards"])

        with validated_chunks(generator, workers, share, format, outlet.check_stop) as rest:
            mine = share(generator.dataset.chunks)
            if for_queries and not generator.fault:
                for_queries.fit(job, generator)
            identity = f"{generator.fingerprint} {format} {mine}"
            with (
                to_file(target, state["commission"]["run"], identity, outlet.install or Path.replace)
                if isinstance(target, Path)
                else to_stream(target) as out
            ):
                fault = generator.fault or _too_few(generator)
                if not fault:
                    chunks = rest(out.done)
                    if for_queries and 0 in mine and not out.done:
                        chunks = for_queries.added_to(chunks, generator, format)
                    fault = _write(chunks, out, len(mine), outlet)
                out.keep = not fault
    result = _result(state, scenario, generator, out, fault)
    if for_queries:
        result["report"] |= counted_in(result["report"], for_queries, job, is_written=0 in mine)
    result |= saved(state, built_recipe(asked, options_of(state["job"]).locale) if state.get("saves_recipe") else None)
    if isinstance(target, BytesIO) and is_inline:
        data = Graph(() if fault else from_lines(target.getvalue().decode().replace(f'"^^{XSD.string} .\n', '" .\n')))
        result |= {"data": job.turtle(data, renamed=False) if not fault else ""}
        result["report"]["options"]["format"] = None
        committed = commit_data(resources, cast(GenerateState, state | result), job, data, renamed=False)
        return result | {"status": committed.get("status", result["status"]), "report": result["report"] | committed}
    return result | {"data": str(target) if isinstance(target, Path) and not fault else ""}


def _write(chunks: Iterator[Chunk], out: Output, total: int, outlet: Outlet) -> str | None:
    """Why the data is rejected, if it is."""
    for chunk in chunks:
        outlet.check_stop()
        if chunk.violations:
            return f"a chunk could not be made to conform: {chunk.violations[0]}"
        out.append(chunk)
        said = f"Wrote and validated {out.tally.triples:,} triples"
        announce("bulk", said, out.done, total)
        if (total - out.done) % (total // _MOST_SNAPSHOTS + 1) == 0:
            measure("bulk", said, triples=out.tally.triples)
    announce("bulk", "Checking keys across the chunks")
    repeated = out.repeated_keys()
    return f"{repeated:,} values that have to be unique were repeated" if repeated else None


def _result(
    state: GenerateState, scenario: Scenario, generator: Generator, out: Output, fault: str | None
) -> dict[str, Any]:
    request, status = cast(BulkRequest, state["bulk"]), "rejected" if fault else "accepted"
    usage = totals(usage_of(state["ledger"]))
    summary = describe(scenario, generator, out.tally)
    record = recorded(scenario.repaired)
    record["conflicts"], record["unchecked"] = [], list(dict.fromkeys((*generator.unchecked, *out.tally.unchecked)))
    reasoned = reported(scenario.job, None if fault else record, state["job"].get("empty_classes", {}), summary)
    reasoned["consistency"]["chunks"] = generator.reasoned_chunks
    report = {
        "status": status,
        "reason": fault or acceptance(scenario.job.schema.unchecked),
        "contract": "published shapes" if scenario.job.schema.published else "derived shapes",
        **summary,
        **reasoned,
        "notes": [*summary["notes"], *dict.fromkeys(note for entry in state["ledger"] for note in entry["notes"])],
        "chunks": {"written": out.done, "total": generator.dataset.chunks},
        "fingerprint": generator.fingerprint,
        "pools": {
            noun: {name: len(texts) for name, texts in pools.items()} for noun, pools in request["pools"].items()
        },
        "models": {role: name for role, name in state["commission"]["models"].items() if role == "worker"},
        "tokens": usage["tokens"],
        "usage": usage,
        "options": {**state["job"]["options"], "reasoner": state["job"]["reasoner"], **_without(request, "pools")},
    }
    return {"status": status, "report": report}


def _is_inline(outlet: Outlet, state: GenerateState, request: BulkRequest, triples: int) -> bool:
    """Whether the data is returned as Turtle. A store takes it in no other way."""
    if request["triples"] is None and (outlet.in_one_piece or state.get("store")):
        if triples > _MOST_IN_ONE_PIECE or request["shards"] > 1:
            raise InputError(
                f"a store, and any syntax but .nt, .nq and .ttl, takes data whole and up to {_MOST_IN_ONE_PIECE:,} "
                f"triples, and this has about {triples:,}. Write one of those files."
            )
        return True
    is_wanted = request["triples"] is None and request["shards"] == 1 and (not outlet.target or outlet.only_if_large)
    return is_wanted and triples <= MOST_INLINE


def _artifact(state: GenerateState, request: BulkRequest, settings: Settings) -> Path:
    """The shards of one job share a folder."""
    job = digest(json.dumps([state["job"], _without(request, "shard", "format")], sort_keys=True))
    name = f"{request['shard']}-of-{request['shards']}.{request['format']}"
    return Artifacts(settings).folder / "bulk" / job[:32] / name


def _without(request: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in request.items() if key not in keys}


def _processes(request: BulkRequest, job: Job, settings: Settings) -> int:
    """The default number of workers is meant for models, so it counts here only if someone chose it."""
    chosen = settings.workers if "workers" in settings.model_fields_set else cores()
    worth = expected_triples(job, request["triples"]) // request["shards"] // _WORTH_A_PROCESS
    return min(chosen, settings.bulk.processes or cores(), worth) if worth > 1 else 0


def _too_few(generator: Generator) -> str | None:
    made, wanted = generator.triples_made, generator.triples or 0
    if not made:
        return "there is nothing to make: no class has an instance"
    if wanted - made > max(_TOLERANCE * wanted, _ONE_NODE):
        why = (
            f"more would break {generator.limited_by[0]}" if generator.limited_by else "no node can be copied any more"
        )
        return f"the shapes allow only {made:,} of the {wanted:,} triples: {why}"
    return None
