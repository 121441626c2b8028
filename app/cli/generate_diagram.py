"""`owlsmith generate -o data.svg`: draw the data in place of writing it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.artifacts import Artifacts
from ...adapters.storage.files import write_atomically
from ...adapters.storage.runs import Run, Runs
from ...core.errors import InputError
from ...core.generation.diagrams.diagram import MOST_BOXES, diagram_of
from ...core.generation.diagrams.svg import svg_file
from ...core.ontology import Ontology
from ...core.rdf.parse import parse
from ...core.rdf.prefixes import Prefixes
from ...core.shapes.schema import Inputs, Schema
from ...state.settings import Settings


def is_diagram(output: str) -> bool:
    return output.lower().endswith(".svg")


def refuse_large_request(request: Mapping[str, Any], output: str) -> None:
    """Say before any work is done that the data could not be drawn."""
    if request.get("triples"):
        raise InputError("--triples makes bulk data, which is too large to draw. Write .nt, .nq or .ttl.", output)
    if (most := max(request.get("counts", {}).values(), default=0)) > MOST_BOXES:
        raise InputError(f"{most:,} nodes are too many to draw: a diagram holds {MOST_BOXES}.", output)


def drawn(state: Mapping[str, Any], runs: Runs, run: Run, settings: Settings) -> str:
    """The run's data as SVG. Data that is too large to draw is kept in the run's folder, and InputError is raised."""
    document, job = parse(state["data"], "data.ttl"), state["job"]
    inputs = Inputs.loads(Artifacts(settings).get(job["inputs"]))
    language = job["options"]["locale"].partition("_")[0]
    ontology, prefixes = Ontology(Schema(inputs).graph), Prefixes(document.prefixes)
    try:
        return svg_file(diagram_of(document.graph, ontology, prefixes, "Generated data", language=language))
    except InputError as error:
        write_atomically(kept := Path(runs.folder(run), "data.ttl"), state["data"])
        runs.finish(run, state["status"])
        less = "Ask for less, with --richness minimal or a recipe, or draw each class with `owlsmith examples`."
        raise InputError(f"{error} {less} The data is in {kept}", run.output) from error
