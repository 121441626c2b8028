"""Load the recipe of a request, and the tables that it names."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from ...adapters.http import is_url
from ...adapters.loader import Source, read_source
from ...adapters.loading.locations import read_local
from ...core.generation.recipes.document import Written, from_mapping, parse_yaml
from ...core.generation.recipes.model import Recipe
from ...core.generation.recipes.reader import read_recipe
from ...core.shapes.schema import Schema
from ...core.text.decoding import decoded
from ...state.generate import GenerateInput, is_recipe_text
from ...state.settings import Settings

_UNNAMED = "the recipe"


def requested_recipe(state: GenerateInput, schema: Schema, settings: Settings) -> Recipe | None:
    """The request's recipe, checked, and with the request's counts in place of its own."""
    if state.recipe is None:
        return None
    document, folder = _document(state.recipe, settings)
    files = [Path(document.source)] if folder else []

    def open_table(name: str) -> tuple[str, bytes]:
        assert folder
        path, content = read_local(folder / name, settings)
        files.append(path)
        return str(path), content

    recipe = read_recipe(document, schema, state.counts, open_table if folder else None)
    return recipe.model_copy(update={"files": tuple(str(path.absolute()) for path in files)})


def _document(given: object, settings: Settings) -> tuple[Written, Path | None]:
    """The recipe as written, and its folder. Only a local file has one, so no other gets a file read."""
    if isinstance(given, Mapping) and "content" not in given:
        return from_mapping(given, _UNNAMED), None
    if isinstance(given, str) and is_recipe_text(given):
        return parse_yaml(decoded(given, _UNNAMED), _UNNAMED), None
    name, content = read_source(cast(Source, given), settings)
    is_local = not isinstance(given, Mapping) and not is_url(str(given))
    return parse_yaml(decoded(content, name), name), Path(name).parent if is_local else None
