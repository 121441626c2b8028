"""The `validate` tool."""

from pydantic import BaseModel, Field

from ...adapters.loading.schemas import load_inputs, open_schema
from ...adapters.processes.reasoner import check_classes
from ...adapters.validation import read_data, validate_document
from ...core.errors import InputError
from ...core.rdf.terms import text
from ...core.shapes.findings import Finding, describe, group, not_fully_checked
from ...core.shapes.schema import Schema
from ...core.text.english import counted
from ..job_notes import input_notes
from .job import Arguments, Call, Files, JobResult, ServedJob


class ValidateArguments(Arguments):
    data: str | None = Field(default=None, description="The RDF file to check. Without it, the ontologies are checked.")
    ontologies: Files = Field(default=[], description="OWL or RDFS files. Without shapes, they are the contract.")
    shapes: Files = Field(default=[], description="SHACL files.")


class UnsatisfiableClass(BaseModel):
    iri: str
    axioms: list[str] = Field(description="Together they leave it no instance. Change or remove one.")


class ValidateResult(JobResult):
    valid: bool = Field(description="True only if nothing is wrong and everything was checked.")
    findings: list[Finding] = Field(default=[], description="By shape and problem. nodes[i] has it with values[i].")
    inconsistencies: list[list[str]] = Field(description="For each, the axioms and facts that cannot all be true.")
    unsatisfiable: list[UnsatisfiableClass] = Field(default=[], description="Looked for only without `data`.")
    unchecked: list[str] = Field(description="What could not be checked, and why.")


def validate(given: ValidateArguments, call: Call) -> ValidateResult:
    """Check data against SHACL shapes or an ontology, with the OWL reasoner.

    Without `data`, check the ontologies themselves: for contradictions, and for classes that can have no instance.
    """
    ontologies, shapes = call.files(given.ontologies), call.files(given.shapes)
    data = None if given.data is None else call.file(given.data)
    if not (ontologies or (shapes and data)):
        raise InputError("give `ontologies`, or `data` with `shapes` or `ontologies` to check it against.")
    call.progress("Reading the files")
    schema = open_schema(load_inputs(ontologies, shapes, call.settings).sorted_by_content(), "owl", call.settings)
    call.progress("Checking")
    result = _check_data(schema, data, bool(ontologies), call) if data else _check_ontology(schema, call)
    result.notes += input_notes(schema)
    return result


def _check_data(schema: Schema, data: str, has_ontology: bool, call: Call) -> ValidateResult:
    found = validate_document(schema, read_data(data, call.settings), call.settings, has_ontology=has_ontology)
    verdict = found.verdict
    report = describe(verdict, found.prefixes, found.inconsistencies)
    conclusion = [] if found.stopped else [report.rpartition("\n")[2] if verdict.focus_count else report]
    return ValidateResult(
        summary=" ".join(dict.fromkeys([*not_fully_checked(verdict.unchecked), *conclusion])),
        valid=verdict.conforms and not found.inconsistencies and not verdict.unchecked,
        findings=group(verdict.violations, found.prefixes),
        inconsistencies=[*map(list, found.inconsistencies)],
        unchecked=list(verdict.unchecked),
    )


def _check_ontology(schema: Schema, call: Call) -> ValidateResult:
    found = check_classes(schema.graph, schema.prefixes, call.settings.reasoner_timeout)
    conflicts = [list(conflict.axioms) for conflict in found.ontology_conflicts]
    empty = [
        UnsatisfiableClass(iri=text(cls), axioms=list(why.axioms if why else ()))
        for cls, why in sorted(found.unsatisfiable.items(), key=lambda pair: pair[1] is None)
    ]
    unchecked = [*(f"the import {one.iri} could not be loaded" for one in schema.inputs.missing), *found.unchecked]
    faults = [f"The ontology has {counted(len(conflicts), 'contradiction')}."] if conflicts else []
    faults += [f"{counted(len(empty), 'class', 'classes')} can have no instance."] if empty else []
    sound = "No fault was found." if unchecked else "The ontology is consistent, and every class can have instances."
    return ValidateResult(
        summary=" ".join([*not_fully_checked(unchecked), *(faults or [sound])]),
        valid=not (faults or unchecked),
        inconsistencies=conflicts,
        unsatisfiable=empty,
        unchecked=unchecked,
    )


JOB = ServedJob(validate, ValidateArguments, ValidateResult)
