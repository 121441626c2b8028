"""The route that shows a recipe as the fields of a form, and writes an edited field back with the comments kept."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import StringIO
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...core.generation.recipes.document import parse_yaml
from ...core.generation.recipes.drafts import NAME
from ...core.generation.recipes.keys import keys_of

router = APIRouter()


class Edit(BaseModel):
    path: list[str] = Field(min_length=1, max_length=8)
    value: str | None  # in YAML. None removes the key


class EditedRecipe(BaseModel):
    text: str
    edits: list[Edit] = Field(default=[], max_length=20)


@router.post("/dashboard/recipe")
def recipe_form(given: EditedRecipe) -> dict[str, Any]:
    """The recipe's text after the edits, its classes with their properties, and the keys that a property may have."""
    document = _load(given.text, NAME)
    if not isinstance(document, dict):
        raise InputError("has no keys. It starts with the line format: 1", NAME)
    for edit in given.edits:
        _apply(document, edit)
    classes = [
        {"name": str(name), "keys": _keys(entry, but="properties"), "properties": _properties(entry)}
        for name, entry in _entries(document.get("classes"))
    ]
    return {"text": _dump(document) if given.edits else given.text, "classes": classes, "keys": keys_of("property")}


def _apply(document: dict[str, Any], edit: Edit) -> None:
    *steps, last = edit.path
    holder: Any = document
    for step in steps:
        if not isinstance(holder.get(step), dict):
            holder[step] = {}
        holder = holder[step]
    if edit.value is None:
        holder.pop(last, None)
    else:
        holder[last] = _load(edit.value, last)


def _properties(entry: Any) -> list[dict[str, Any]]:
    properties: Any = entry.get("properties") if isinstance(entry, dict) else None
    return [
        {"name": str(name), "keys": _keys(rule), "remark": _remark(properties, name)}
        for name, rule in _entries(properties)
    ]


def _remark(properties: Any, name: str) -> str:
    """The comment at the end of a property's line, which says what the shapes allow."""
    comment = properties.ca.items.get(name, [None] * 3)[2] if hasattr(properties, "ca") else None
    return comment.value.partition("\n")[0].lstrip("# ") if comment else ""


def _entries(table: Any) -> list[tuple[Any, Any]]:
    return [*table.items()] if isinstance(table, Mapping) else []


def _keys(entry: Any, but: str = "") -> dict[str, str]:
    return {str(key): _on_one_line(value) for key, value in _entries(entry) if key != but}


def _on_one_line(value: Any) -> str:
    from ruamel.yaml.comments import CommentedSeq

    def plain(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {key: plain(inner) for key, inner in part.items()}
        return [*map(plain, part)] if isinstance(part, list) else part

    line = CommentedSeq([plain(value)])
    line.fa.set_flow_style()
    return _dump(line).strip()[1:-1]


@contextmanager
def _yaml(source: str) -> Iterator[Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10**9
    try:
        yield yaml
    except (YAMLError, ValueError) as error:
        raise InputError(f"cannot be shown as a form ({str(error).splitlines()[0]}). Edit its YAML.", source) from error


def _load(text: str, source: str) -> Any:
    parse_yaml(text, source)  # which knows the limits, and words a fault for the user
    with _yaml(source) as yaml:
        return yaml.load(text)


def _dump(document: Any) -> str:
    with _yaml(NAME) as yaml:
        yaml.dump(document, written := StringIO())
    return written.getvalue()
