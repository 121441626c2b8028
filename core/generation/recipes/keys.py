"""The keys of a recipe file. The JSON Schema for editors is the one list of them."""

import json
from functools import cache
from importlib.resources import files

SCHEMA_NAME = "owlsmith-recipe.schema.json"  # in this package, and beside each recipe that is written


@cache
def schema_text() -> str:
    return files(__name__.rpartition(".")[0]).joinpath(SCHEMA_NAME).read_text(encoding="utf-8")


@cache
def keys_of(part: str) -> tuple[str, ...]:
    """The keys of "recipe", "class", "property" or another of the schema's definitions."""
    schema = json.loads(schema_text())
    return tuple((schema if part == "recipe" else schema["definitions"][part])["properties"])
