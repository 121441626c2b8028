"""Write a recipe for an ontology: one to start from, one that imitates a sample, or one by a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ...adapters.loader import Source, load
from ...adapters.loading.schemas import load_inputs, open_schema
from ...adapters.models import Gateway
from ...core.budget import Budget, totals
from ...core.errors import InputError
from ...core.generation.job import Job, Options
from ...core.generation.recipes.drafts import RecipeDraft
from ...core.generation.recipes.from_layout import starting_recipe
from ...core.generation.recipes.sample import learn_recipe
from ...core.generation.scope import DEFAULT_BASE
from ...core.generation.untargeted import with_example_targets
from ...core.ontology.inferred_hierarchy import Reasoner
from ...core.rdf.document import Loaded
from ...core.shapes.schema import Inputs, Schema
from ...state.settings import Settings, load_settings
from ..model_session import ModelSession
from .consistency import empty_classes
from .prepare import LONGEST_PROMPT
from .recipe_author import authored_recipe
from .recipe_output import refusal

_ROLE = "supervisor"


def draft_recipe(
    ontologies: Sequence[Source] = (),
    shapes: Sequence[Source] = (),
    samples: Sequence[Source] = (),
    *,
    model: Any = None,
    prompt: str | None = None,
    budget: Budget | None = None,
    reasoner: Reasoner = "owl",
    settings: Settings | None = None,
) -> RecipeDraft:
    """Write a recipe, as `owlsmith recipe` does.

    Args:
        ontologies: Paths, URLs or ``{name, content}``.
        shapes: SHACL files, in the same forms.
        samples: Real data to imitate, in the same forms. It is never shown to a model.
        model: ``provider:name`` or a LangChain chat model, which then writes the recipe.
        prompt: What the data should be about. Without `model`, it goes to the one in the settings.
        budget: The most to spend on the model, within the limits of the settings.
        reasoner: How much is inferred when shapes are derived.
        settings: By default, those of the environment and `owlsmith.toml`.

    Returns:
        The YAML, and notes on what had to be left out.

    Raises:
        InputError: An input cannot be read, or the arguments do not go together.
        ModelUnavailable: The model cannot be reached.
    """
    settings, request = settings or load_settings(), (prompt or "").strip()
    if samples and (model or request):
        raise InputError("a sample does not go with a model or a prompt: the recipe is learned from the sample alone.")
    session = _session(model, request, budget or Budget(), settings) if model or request else None
    has_input = ontologies or shapes or not samples
    inputs = load_inputs(ontologies, shapes, settings).sorted_by_content() if has_input else Inputs(Loaded(), Loaded())
    paths = inputs.paths
    if samples:
        data = load(samples, settings, scope="d", follow_imports=False)
        sample, schema = Inputs(data, Loaded()), open_schema(inputs, reasoner, settings)
        draft = learn_recipe(data.merged(), sample.prefixes, schema, sample.names, partial(refusal, schema, settings))
        paths += data.paths
    else:
        job = _job(open_schema(with_example_targets(inputs, {}, DEFAULT_BASE)[0], reasoner, settings), settings)
        trial = partial(refusal, job.schema, settings)
        draft = authored_recipe(session, job, request, trial) if session else starting_recipe(job, trial)
    missing = (f"The import {entry.iri} could not be loaded: {entry.reason}" for entry in inputs.missing)
    usage = totals(session.entry["usage"]) if session else None
    return replace(draft, notes=(*draft.notes, *missing), usage=usage, paths=paths)


def _job(schema: Schema, settings: Settings) -> Job:
    job = Job(schema, Options())
    empty = empty_classes(schema, job.instantiated, settings.reasoner_timeout)
    return Job(schema, Options(counts=dict.fromkeys(empty, 0))) if empty else job


def _session(model: Any, request: str, budget: Budget, settings: Settings) -> ModelSession:
    gateway = Gateway(settings, {_ROLE: model} if model else {})
    if not gateway.name(_ROLE):
        raise InputError("a prompt needs a model. Add one, such as --model ollama:qwen3:8b, or set OWLSMITH_MODEL.")
    if len(request) > LONGEST_PROMPT:
        raise InputError(f"the prompt is longer than {LONGEST_PROMPT:,} characters.")
    budget = budget.within(Budget(settings.max_calls, settings.max_tokens, settings.max_dollars))
    gateway.check(_ROLE, budget)
    return ModelSession(gateway, _ROLE, budget)
