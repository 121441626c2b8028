"""The `examples` tool."""

from functools import partial

from pydantic import BaseModel, Field

from ...adapters.counterexamples import read_schema
from ...adapters.examples import checked_examples, write_examples
from ...core.generation.job import Options
from ...core.rdf.terms import text
from ...core.shapes.findings import not_fully_checked
from ..job_notes import examples_made, input_notes
from .job import Arguments, Call, Files, FilesResult, OutputFolder, ServedJob, folder_notes, inline_files


class ExamplesArguments(Arguments):
    ontologies: Files = Field(default=[], description="OWL or RDFS files.")
    shapes: Files = Field(default=[], description="SHACL files. When given, they are the contract.")
    classes: list[str] = Field(default=[], description="Only these classes, by IRI, name or label. By default, all.")
    seed: int = Field(default=0, description="The same input and seed give the same bytes.")
    output: OutputFolder = None


class ClassExample(BaseModel):
    iri: str
    file: str


class ClassLeftOut(BaseModel):
    iri: str
    reason: str
    axioms: list[str]


class ExamplesResult(FilesResult):
    examples: list[ClassExample]
    left_out: list[ClassLeftOut] = Field(description="The classes with no example, which may be a fault.")
    unchecked: list[str]


def examples(given: ExamplesArguments, call: Call) -> ExamplesResult:
    """Make a small example of each class, in Turtle, that conforms on its own and shows what sets the class apart.

    In a folder, each also gets JSON-LD and diagrams, and there is a page of them all.
    """
    ontologies, shapes, folder = call.files(given.ontologies), call.files(given.shapes), call.folder(given.output)
    call.progress("Reading the files")
    schema = read_schema(ontologies, shapes, "owl", call.settings)
    options, progress = Options(given.seed), partial(call.progress, "Making examples")
    if folder:
        found, update = write_examples(schema, options, given.classes, folder, call.settings, progress)
        files, notes = {}, folder_notes(update.kept, update.set_aside)
        notes += [f"Removed these files of an earlier run: {', '.join(update.removed)}"] if update.removed else []
    else:
        found = checked_examples(schema, options, given.classes, call.settings, progress)
        files, notes = inline_files({f"{example.stem}.ttl": example.turtle for example in found.examples})
    return ExamplesResult(
        summary=" ".join([*not_fully_checked(found.unchecked), examples_made(found)]),
        notes=[*notes, *input_notes(schema)],
        truncated=bool(notes and not folder),
        output=str(folder) if folder and found.examples else None,
        files=files,
        examples=[ClassExample(iri=example.iri, file=f"{example.stem}.ttl") for example in found.examples],
        left_out=[ClassLeftOut(iri=text(one.cls), reason=one.reason, axioms=[*one.axioms]) for one in found.left_out],
        unchecked=found.unchecked,
    )


JOB = ServedJob(examples, ExamplesArguments, ExamplesResult)
