"""The recipe that a run gives back, if it was asked to save one, and trying a recipe out before it is written."""

from typing import Any

from ...core.errors import InputError
from ...core.generation.job import Job, Options
from ...core.generation.recipes.drafts import RecipeDraft
from ...core.generation.recipes.model import Recipe
from ...core.shapes.schema import Schema
from ...state.generate import GenerateInput, GenerateState
from ...state.settings import Settings
from .bulk_generator import compiled


def saves_recipe(state: GenerateInput) -> bool:
    if state.save_recipe and state.from_data:
        raise InputError("--save-recipe does not go with --from. To imitate your data, use `owlsmith recipe --sample`.")
    return state.save_recipe


def saved(state: GenerateState, draft: RecipeDraft | None) -> dict[str, Any]:
    """The state update. It clears the recipe of an earlier run on the same thread."""
    if draft:
        return {"saved_recipe": draft.text}
    return {"saved_recipe": None} if state.get("saved_recipe") else {}


def refusal(schema: Schema, settings: Settings, recipe: Recipe, triples: int | None = None) -> InputError | None:
    """What `generate` would say against the recipe, at its own counts or at so many triples."""
    options = Options(locale=recipe.locale or Options.locale)
    try:
        _, generator = compiled(Job(schema, options, recipe=recipe), options, settings, triples, options.richness)
    except InputError as error:
        return error
    return InputError(generator.fault, recipe.name) if generator.fault else None
