"""The recipe that a run gives back, if it was asked to save one."""

from collections.abc import Callable
from typing import Any

from ...core.errors import InputError
from ...core.generation.recipes.drafts import RecipeDraft
from ...state.generate import GenerateInput, GenerateState


def saves_recipe(state: GenerateInput) -> bool:
    if state.save_recipe and state.from_data:
        raise InputError("--save-recipe does not go with --from. To imitate your data, use `owlsmith recipe --sample`.")
    return state.save_recipe


def saved(state: GenerateState, draft: Callable[[], RecipeDraft]) -> dict[str, Any]:
    """The state update. It clears the recipe of an earlier run on the same thread."""
    if state.get("saves_recipe"):
        return {"saved_recipe": draft().text}
    return {"saved_recipe": None} if state.get("saved_recipe") else {}
