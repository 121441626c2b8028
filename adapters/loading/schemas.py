"""Load a job's ontologies and shapes, with derived shapes cached by content hash."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

from ...core import ontology
from ...core.errors import InputError
from ...core.ontology.inferred_hierarchy import Reasoner
from ...core.rdf.graph import to_lines
from ...core.shapes import from_owl
from ...core.shapes.schema import Inputs, Schema
from ...state.settings import Settings
from ..loader import Source, load
from ..storage.artifacts import Artifacts, digest


def load_inputs(ontologies: Sequence[Source], shapes: Sequence[Source], settings: Settings) -> Inputs:
    if not (ontologies or shapes):
        raise InputError("give at least one ontology or one shapes file.")
    return Inputs(
        load(ontologies, settings, scope="o", among=shapes), load(shapes, settings, scope="s", among=ontologies)
    )


def open_schema(inputs: Inputs, reasoner: Reasoner, settings: Settings) -> Schema:
    def cached(key: str, make: Callable[[], str]) -> str:
        content = [(to_lines(document.graph), document.prefixes) for document in inputs.documents]
        return Artifacts(settings).derived(f"{_deriver()} {key} {content}", make)

    return Schema(inputs, reasoner, cached, settings.shapes_timeout)


@cache
def _deriver() -> str:
    """A hash of the code that derives shapes, so that shapes derived by other code are not reused."""
    entries = (entry for package in (from_owl, ontology) for entry in files(package).iterdir() if entry.is_file())
    sources = sorted((entry.name, entry.read_bytes()) for entry in entries)
    return digest(str(sources))
