"""Finish a recipe that owlsmith drafts: write it, read it back as `generate` would, and leave out what is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...shapes.schema import Schema
from .document import parse_yaml
from .model import Recipe
from .reader import usable_recipe
from .writer import Remarks, recipe_yaml


@dataclass(frozen=True)
class RecipeDraft:
    """A recipe that was written for the user.

    Attributes:
        text: The YAML, with comments.
        recipe: What it resolves to.
        notes: What had to differ from the sample, or was left out of what a model wrote.
        by_model: Whether a model wrote it. One that was asked may have given nothing usable.
        usage: The calls, tokens and price, if a model was asked.
        paths: The local files that were read for it.
    """

    text: str
    recipe: Recipe
    notes: tuple[str, ...] = ()
    by_model: bool = False
    usage: Mapping[str, Any] | None = None
    paths: tuple[Path, ...] = ()


def finished(recipe: Recipe, schema: Schema, remarks: Remarks, notes: Sequence[str] = ()) -> RecipeDraft:
    text = recipe_yaml(recipe, schema, remarks)
    usable, problems = usable_recipe(parse_yaml(text, recipe.name), schema)
    left_out = (f"Left out: {problem.cause}" for problem in problems)
    return RecipeDraft(recipe_yaml(usable, schema, remarks) if problems else text, usable, (*notes, *left_out))
