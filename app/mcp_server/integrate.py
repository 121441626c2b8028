"""The `integrate` tool."""

from pathlib import Path

from pydantic import BaseModel, Field

from ...adapters.storage.files import check_output
from ...core.alignment.coherence_status import Coherence, coherence_in
from ...core.alignment.outputs import FILES, SSSOM
from ...core.shapes.findings import not_fully_checked
from ...core.text.english import counted
from ...graphs import build_integrate
from ...state.reports import MappingRow
from ..cli.integrate_folder import check_folder, write_folder
from .job import Arguments, Call, Files, FilesResult, OutputFolder, ServedJob, inline_files


class IntegrateArguments(Arguments):
    source: str = Field(description="The ontology to match. Its unmatched classes are placed in the target.")
    target: str = Field(description="The ontology to match it against.")
    background: Files = Field(default=[], description="Other ontologies, whose synonyms can link the two.")
    decisions: Files = Field(default=[], description="An edited review.tsv, or SSSOM files. They hold.")
    instances: bool = Field(default=False, description="Also match the individuals, by keys, names and values.")
    output: OutputFolder = None


class ProposedLink(BaseModel):
    subject_id: str
    relation: str
    object_id: str
    confidence: float


class IntegrateResult(FilesResult):
    coherence: Coherence = Field(description="What the reasoner found in the merge.")
    matches: list[ProposedLink]
    edges: list[ProposedLink] = Field(description="Subclass links that one side has and the other lacks.")
    placements: list[ProposedLink] = Field(description="A parent in the target for each unmatched class.")
    review: list[ProposedLink] = Field(description="What is left for a person to decide.")


def integrate(given: IntegrateArguments, call: Call) -> IntegrateResult:
    """Match two ontologies, remove the matches that conflict, and merge them.

    The files are mappings.sssom.tsv, merged.ttl, bridge.ttl, review.tsv and others.
    """
    source, target, background = call.file(given.source), call.file(given.target), call.files(given.background)
    folder, decisions = call.folder(given.output), call.files(given.decisions)
    if folder:
        _check_outputs(folder, [source, target, *background])
        check_folder(folder, decisions, call.settings)
    request = {"source": source, "target": target, "background": background, "decisions": decisions}
    request |= {"instances": given.instances}
    state = call.run_graph(build_integrate(call.settings), "integrate", request, folder)
    if folder:
        _check_outputs(folder, state["read"])
        files, notes = {}, write_folder(folder, state, decisions, call.settings)
    else:
        files, notes = inline_files({name: state["files"][name] for name in (SSSOM, "merged.ttl")})
    report = state["report"]
    coherence = coherence_in(report)
    counts = f"Matched {counted(report['matches'], 'pair')}, with {counted(report['review'], 'row')} to review."
    counts += f" The decisions changed {len(changes):,} more, now in review." if (changes := report["knock_on"]) else ""
    return IntegrateResult(
        summary=" ".join([*not_fully_checked(coherence["unchecked"]), counts, f"Coherence: {coherence['status']}."]),
        notes=[*notes, *report["notes"]],
        truncated=bool(notes and not folder),
        output=folder and str(folder),
        files=files,
        coherence=coherence,
        review=_links(state["queue"]),
        **{key: _links(state[key]) for key in ("matches", "edges", "placements")},
    )


def _check_outputs(folder: Path, inputs: list[str]) -> None:
    for name in FILES:
        check_output(folder / name, map(Path, inputs))


def _links(rows: list[MappingRow]) -> list[ProposedLink]:
    return [ProposedLink.model_validate(row) for row in rows]


JOB = ServedJob(integrate, IntegrateArguments, IntegrateResult)
