"""Finish a recipe that owlsmith drafts: write it, read it back as `generate` would, and leave out what is refused."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term
from ...shapes.schema import Schema
from .conflicts import RecipeConflict, without
from .document import parse_yaml
from .model import LinkTargets, Recipe
from .reader import usable_recipe
from .writer import Remarks, recipe_yaml

NAME = "the recipe"
_MOST_TRIALS = 12
# Tries to build a recipe, and gives the reason if it cannot be.
Trial = Callable[[Recipe], InputError | None]


@dataclass(frozen=True)
class RecipeDraft:
    """A recipe that was written for the user.

    Attributes:
        text: The YAML, with comments.
        recipe: What it resolves to.
        notes: What had to differ from the sample, or was left out of what a model wrote.
        builds: False if `generate` would refuse it, for the reason in the last note.
        by_model: Whether a model wrote it. One that was asked may have given nothing usable.
        usage: The calls, tokens and price, if a model was asked.
        paths: The local files that were read for it.
    """

    text: str
    recipe: Recipe
    notes: tuple[str, ...] = ()
    builds: bool = True
    by_model: bool = False
    usage: Mapping[str, Any] | None = None
    paths: tuple[Path, ...] = ()


def finished(
    recipe: Recipe,
    schema: Schema,
    remarks: Remarks,
    notes: Sequence[str] = (),
    trial: Trial | None = None,
    tries: int = _MOST_TRIALS,
) -> RecipeDraft:
    """With `trial`, what cannot be built is left to the solver, one part at a time, for so many `tries`."""
    notes, text = [*notes], recipe_yaml(recipe, schema, remarks)
    for turn in range(tries + 1):
        recipe, problems = usable_recipe(parse_yaml(text, NAME), schema)
        if problems:
            notes += (f"Left out: {problem.cause}" for problem in problems)
            text = recipe_yaml(recipe, schema, remarks)
            recipe = usable_recipe(parse_yaml(text, NAME), schema)[0]
        if (refusal := trial and trial(recipe)) is None:
            break
        relaxed = _relaxed(recipe, refusal) if turn < tries else None
        if relaxed is None:
            return RecipeDraft(text, recipe, (*notes, f"It does not build as it stands: {refusal}"), builds=False)
        notes.append(f"Left to the solver: {relaxed[1]}, because {refusal.cause}")
        text = recipe_yaml(relaxed[0], schema, remarks)
    return RecipeDraft(text, recipe, tuple(notes))


def _relaxed(recipe: Recipe, refusal: InputError) -> tuple[Recipe, str] | None:
    """The recipe with less said at a line, and what went. Of a group go its links, its values, its count and itself."""
    short, line = Prefixes(recipe.prefixes).shorten, refusal.line
    for key, group in recipe.classes.items() if line else ():
        name = short(key) if key.startswith("<") else key
        incoming = [
            (owner, p)
            for owner, other in recipe.classes.items()
            for p, rule in other.properties.items()
            if isinstance(rule.source, LinkTargets) and key in rule.source.to
        ]
        links = [(key, p) for p, rule in group.properties.items() if isinstance(rule.source, LinkTargets)]
        steps: list[tuple[Sequence[tuple[str, Term | None]], str]] = [
            ([(key, p)], f"{short(p)} of {name}")
            for p, rule in group.properties.items()
            if rule.line == line != group.line
        ]
        if group.line == line:
            count = ([(key, None)] if group.count is not None else [], f"the count of {name}")
            steps += [count] if refusal.cause.startswith("there cannot be") else []
            steps += [(links, f"the links of {name}"), (incoming, f"the links to {name}")]
            steps += [([(key, p) for p in (*group.properties, *(group.rows or [{}])[0])], f"the properties of {name}")]
            steps += [count]
        for parts, what in steps:
            if parts:
                return without(recipe, [RecipeConflict("", line, *part) for part in parts]), what
        if group.line == line and not any(instance.group == key for instance in recipe.instances):
            others = {other: kept for other, kept in recipe.classes.items() if other != key}
            return recipe.model_copy(update={"classes": others}), name
    return None
