"""The `generate` tool."""

from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt

from ...adapters.storage.files import check_output
from ...adapters.storage.outputs import Outputs
from ...core.errors import InputError
from ...core.generation.bulk.writing import is_streamed
from ...core.generation.scope import DEFAULT_BASE, Richness
from ...core.rdf.write import syntax_for
from ...graphs import build_generate
from ...nodes.generate.bulk import Outlet
from ...state.reports import Coverage, Omission, ShapeFinding, Status
from ..cli.generate_bulk import format_of, is_bulk
from ..cli.generate_summary import unchecked
from ..cli.output_syntax import in_syntax
from .job import MOST_INLINE, TO_GET_ALL, Arguments, Call, Files, JobResult, ServedJob

_LISTS = ("ontologies", "shapes", "from_data")


class GenerateArguments(Arguments):
    ontologies: Files = Field(default=[], description="OWL or RDFS files.")
    shapes: Files = Field(default=[], description="SHACL files. When given, they are the contract.")
    from_data: Files = Field(default=[], description="Data to keep as it is, and to complete.")
    recipe: str | None = Field(default=None, description="A YAML file that says what data is wanted.")
    counts: dict[str, NonNegativeInt] = Field(default={}, description="Exact numbers of instances, by class name.")
    richness: Richness = Field(default="balanced", description="How much that is optional to add.")
    triples: int | None = Field(default=None, ge=1, description="Make this many triples, in bulk. Needs `output`.")
    prompt: str | None = Field(default=None, description="A scenario in words, if the server has a model.")
    seed: int = Field(default=0, description="The same input and seed give the same bytes.")
    locale: str = Field(default="en_US", description="The locale of names, addresses and language tags.")
    base: str = Field(default=DEFAULT_BASE, description="The namespace of new nodes.")
    output: str | None = Field(default=None, description="A file for the data, such as data.ttl. Else it is returned.")


class GenerateResult(JobResult):
    status: Status = Field(description="Only accepted data conforms, and only that is written.")
    triples: int
    output: str | None = Field(description="The file that was written, if any.")
    data: str | None = Field(description="If nothing was written, the data in Turtle, or its start if it is large.")
    classes: Coverage
    properties: Coverage
    left_out: list[Omission] = Field(description="Terms with no data, such as a class that can have no instance.")
    findings: list[ShapeFinding]


def generate(given: GenerateArguments, call: Call) -> GenerateResult:
    """Generate linked example data that conforms to ontologies or SHACL shapes.

    `left_out` names each class that could not be given an instance, with the axioms to blame.
    """
    request = given.model_dump(exclude={"output"}, exclude_none=True)
    request |= {key: call.files(request[key]) for key in _LISTS}
    request |= {"recipe": call.file(given.recipe)} if given.recipe is not None else {}
    output = None if given.output is None else call.path(given.output)
    if given.triples and not output:
        raise InputError(f"bulk data is too large to return. {TO_GET_ALL} Or give `counts` in place of `triples`.")
    if output:
        syntax_for(output.name)
        check_output(output, (Path(file) for key in _LISTS for file in request[key]))
    if is_bulk(request):
        request["format"] = format_of(request, str(output or "-"))
    outputs, backups = Outputs(call.settings.home), []
    outlet = Outlet(
        output,
        call.stop,
        install=lambda part, path: backups.extend(outputs.install(part, path)),
        only_if_large=request.get("format") == "ttl",
        in_one_piece=not (output and is_streamed(str(output))),
    )
    state = call.run_graph(build_generate(call.settings, outlet=outlet), "generate", request, output)
    report, is_accepted = state["report"], state["status"] == "accepted"
    is_streamed_out = is_bulk(request) and report["options"]["format"] is not None
    if output and is_accepted and not is_streamed_out:
        check_output(output, map(Path, state["files"]))
        backups += outputs.write(output, in_syntax(state["data"], syntax_for(output.name)))
    written = str(output) if output and is_accepted else None
    whole = None if written or is_streamed_out else state["data"]
    data = whole and _start(whole)
    cut = [f"`data` has {len(data or ''):,} of {len(whole or ''):,} characters. {TO_GET_ALL}"] if data != whole else []
    return GenerateResult(
        summary=" ".join([*unchecked(report), _outcome(report, written)]),
        notes=[*cut, *backups, *_omissions(report)],
        truncated=bool(cut),
        status=state["status"],
        output=written,
        data=data,
        findings=report.get("findings", []),
        **{key: report[key] for key in ("triples", "classes", "properties", "left_out")},
    )


def _start(turtle: str) -> str:
    """As many whole statements as fit. A blank line parts two subjects."""
    return turtle if len(turtle) <= MOST_INLINE else turtle[: turtle.rfind(" .\n\n", 0, MOST_INLINE) + 3]


def _outcome(report: dict[str, Any], written: str | None) -> str:
    if report["status"] != "accepted":
        return f"{report['status'].capitalize()}: {report['reason'].rstrip('.')}. Nothing was written."
    made = f"Wrote {report['triples']:,} triples to {written}" if written else f"Made {report['triples']:,} triples"
    left_out = f" {len(report['left_out']):,} left out: see `left_out`." if report["left_out"] else ""
    covered = "{covered:,} of {total:,}".format(**report["classes"])
    return f"{made}, which violate none of the {report['contract']}. They cover {covered} classes.{left_out}"


def _omissions(report: dict[str, Any]) -> list[str]:
    return [
        *(f"The import {entry['iri']} could not be loaded: {entry['reason']}" for entry in report["missing_imports"]),
        *(f"The shape {entry['shape']} was left out: {entry['reason']}" for entry in report["skipped_shapes"]),
        *report["notes"],
    ]


JOB = ServedJob(generate, GenerateArguments, GenerateResult)
