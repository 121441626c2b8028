"""Load the inputs, settle the contract and lay out the scenario."""

from dataclasses import asdict
from typing import Any, cast

from ...adapters.artifacts import Artifacts
from ...adapters.loader import Source, load_rules
from ...adapters.schemas import load_inputs
from ...core.errors import InputError
from ...core.synthesis.rounds import batch_size
from ...state.events import announce
from ...state.generate import GenerateInput, JobReference
from .workshop import Workshop


def prepare(shop: Workshop, state: GenerateInput) -> dict[str, Any]:
    if state.prompt and state.prompt.strip():
        raise InputError("a prompt needs a model, and this version generates without one. Shape the data with counts.")
    settings = shop.settings
    announce("prepare", "Reading the input")
    inputs = load_inputs(*(cast(list[Source], files) for files in (state.ontologies, state.shapes)), settings=settings)
    inputs = inputs.sorted_by_content()
    prefixes = inputs.prefixes
    rules = [asdict(rule) for file in state.rules for rule in load_rules(cast(Source, file), settings, prefixes)]
    options = state.model_dump(include={"seed", "richness", "counts", "locale", "base"})
    reference = JobReference(
        inputs=Artifacts(settings.home).put(inputs.dumps()), reasoner=state.reasoner, options=options, rules=rules
    )
    announce("prepare", "Laying out the scenario")
    units = len(shop.job(reference, inputs).layout.units)
    return {
        "job": reference,
        "files": [str(path.absolute()) for path in inputs.paths],
        "scope": settings.workers * batch_size(units, settings.workers, settings.batch_size),
        "pending": units,
        "draft": None,
        "patches": None,
        **{name: [] for name in ("reopened", "batches", "violations", "history", "edits", "reviews")},
        **{name: {} for name in ("attempts", "withdrawn")},
    }
