"""Write a recipe file, and beside it the JSON Schema that its first line names for editors."""

from collections.abc import Iterable
from pathlib import Path

from ...core.errors import InputError
from ...core.generation.recipes.keys import SCHEMA_NAME, schema_text
from .output import STANDARD_OUTPUT, deliver, refuse_overwriting

_EXTENSIONS = (".yaml", ".yml")


def check_recipe_output(output: str, inputs: Iterable[str | Path]) -> None:
    refuse_overwriting(output, inputs)
    if output != STANDARD_OUTPUT and Path(output).suffix.lower() not in _EXTENSIONS:
        raise InputError("a recipe is YAML. Give it a name that ends in .yaml.", output)


def deliver_recipe(output: str, text: str) -> None:
    deliver(output, text)
    if output != STANDARD_OUTPUT:
        deliver(Path(output).with_name(SCHEMA_NAME), schema_text())
