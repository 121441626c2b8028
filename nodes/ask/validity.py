"""Validate the files that are asked about, as `owlsmith validate` would."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ...adapters.workspace import Workspace
from ...core.answers.answer import truth
from ...core.answers.validity import AskedGraph, Validity, by_role, stated_validity
from ...core.rdf.document import Document, Loaded
from ...core.shapes.findings import describe, not_fully_checked
from ...core.shapes.schema import Inputs
from ...core.shapes.verdict import Verdict
from ...state.ask import AskResult
from ...state.settings import Settings
from .resources import OpenWorkspace
from .results import noted, result_of, unanswered

_DATA, _MOST_CONFLICTS = Path("data"), 10


def asked_graph(workspace: Workspace, settings: Settings) -> AskedGraph:
    return AskedGraph(workspace.graph, workspace.prefixes.namespaces, partial(_validity, workspace, settings))


def validity_result(opened: OpenWorkspace, question: str, settings: Settings) -> AskResult:
    """The validator's verdict as the answer, with its findings as notes."""
    found = _validity(opened.workspace, settings)
    if found.valid is None:
        return noted(unanswered("It cannot be said whether the data is valid."), *found.findings)
    holds = bool(stated_validity(question)) == found.valid
    result = result_of(opened, found.findings[-1], "graph", found.nodes, [truth(holds)])
    return noted(result, *found.findings[:-1])


def consistency_result(opened: OpenWorkspace, asked: bool, settings: Settings) -> AskResult:
    """The reasoner's verdict on all that was loaded. `asked` is whether "yes" means that it is consistent."""
    from ...adapters.validation import whole_consistency

    workspace = opened.workspace
    found = whole_consistency(workspace.graph, workspace.prefixes, settings)
    if found.conflicts:
        said = f"The graph is inconsistent. These cannot all be true: {found.conflicts[0]}."
        others = (f"Nor can these: {conflict}." for conflict in found.conflicts[1:_MOST_CONFLICTS])
        return noted(result_of(opened, said, "graph", values=[truth(not asked)]), *others)
    missing = (f"the import {entry.iri} could not be loaded" for entry in workspace.loaded.missing)
    if unchecked := not_fully_checked([*found.unchecked, *missing]):
        return noted(unanswered("It cannot be said whether the graph is consistent."), *unchecked)
    said = "The graph is consistent: the OWL reasoner found no contradiction."
    return result_of(opened, said, "graph", values=[truth(asked)])


def _validity(workspace: Workspace, settings: Settings) -> Validity:
    # Most questions need no validator, and should not wait for its code.
    from ...adapters.loading.schemas import open_schema
    from ...adapters.validation import validate_document

    data, ontologies, shapes = by_role(workspace.loaded)
    if not (ontologies or shapes):
        return Validity(Verdict((), 0), "Nothing was checked: the graph has neither shapes nor an ontology.")

    def as_input(documents: list[Document]) -> Loaded:
        # A file that is both the data and an input is known by its path, which a snapshot does not keep.
        return Loaded(tuple(replace(d, path=_DATA) if any(d is own for own in data) else d for d in documents))

    inputs = Inputs(replace(as_input(ontologies), missing=workspace.loaded.missing), as_input(shapes))
    document = Document("the data", Loaded(tuple(data)).merged(), workspace.prefixes.namespaces, path=_DATA)
    found = validate_document(open_schema(inputs, "owl", settings), document, settings)
    report = describe(found.verdict, workspace.prefixes, found.inconsistencies)
    return Validity(found.verdict, report, bool(found.inconsistencies))
