"""The `diff` tool."""

from functools import partial

from pydantic import BaseModel, Field

from ...adapters.diff import run_diff
from ...core.generation.diff.report import verdict
from ...core.generation.diff.sentences import Direction
from .job import Arguments, Call, Files, FilesResult, OutputFolder, ServedJob, folder_notes, inline_files


class DiffArguments(Arguments):
    old: str = Field(description="An ontology or SHACL shapes.")
    new: str = Field(description="Its new version.")
    ontologies: Files = Field(default=[], description="Files that both versions use.")
    seed: int = Field(default=0, description="The same input and seed give the same bytes.")
    output: OutputFolder = None


class WitnessedChange(BaseModel):
    kind: Direction
    applies_to: list[str]
    summary: str
    witness: str = Field(description="The file with data that only one of the versions accepts.")


class UndecidedChange(BaseModel):
    applies_to: list[str]
    summary: str
    reason: str
    may_be: Direction | None = Field(description="Null if it may be either.")


class DiffResult(FilesResult):
    tightened: int = Field(description="The number of changes that reject data which was valid.")
    loosened: int
    changes: list[WitnessedChange]
    undecided: list[UndecidedChange] = Field(description="Differences for which no witness was found.")
    unchecked: list[str]


def diff(given: DiffArguments, call: Call) -> DiffResult:
    """Say what a new version of an ontology or of SHACL shapes tightens and loosens, each with data that shows it."""
    old, new, shared = call.file(given.old), call.file(given.new), call.files(given.ontologies)
    folder, progress = call.folder(given.output), partial(call.progress, "Looking for witnesses")
    call.progress("Reading the files")
    found, kept, backups = run_diff(old, new, folder, shared, given.seed, "owl", call.settings, progress)
    changes = [*found.tightened, *found.loosened]
    files, cut = inline_files({} if folder else {change.witness: change.turtle for change in changes})
    return DiffResult(
        summary=verdict(found),
        notes=[*cut, *folder_notes(kept, backups)],
        truncated=bool(cut),
        output=folder and str(folder),
        files=files,
        tightened=len(found.tightened),
        loosened=len(found.loosened),
        changes=[WitnessedChange.model_validate(change, from_attributes=True) for change in changes],
        undecided=[UndecidedChange.model_validate(change, from_attributes=True) for change in found.undecided],
        unchecked=found.unchecked,
    )


JOB = ServedJob(diff, DiffArguments, DiffResult)
