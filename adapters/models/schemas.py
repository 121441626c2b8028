"""One JSON schema, in the forms that servers accept and models read."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from .backend import Json

# Patterns break Ollama's grammar compiler, which also unrolls bounds on lengths. OpenAI refuses unknown formats.
_PORTABLE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "description"}
_PORTABLE |= {"minimum", "maximum", "minItems", "maxItems"}
_LONGEST_UNROLLED = 200
# OpenAI's limits for strict schemas.
_MAX_PROPERTIES, _MAX_ENUM_VALUES, _MAX_DEPTH, _MAX_CHARACTERS = 5000, 1000, 10, 120_000


def closed_object(members: Json) -> Json:
    """The schema of an object that has all of these members, and no other."""
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def inlined(schema: Json) -> Json:
    """Without references, which mean nothing once a schema is part of another. Recursion ends in any value."""
    from langchain_core.utils.json_schema import dereference_refs

    flat = dereference_refs(schema) if "$defs" in schema or "definitions" in schema else schema
    return _mapped(flat, _normalised)


def portable(schema: Json) -> Json:
    """Only the keywords that every server can turn into a grammar."""

    def keep(node: Json) -> Json:
        return {
            key: value
            for key, value in node.items()
            if key in _PORTABLE and not (key in ("minItems", "maxItems") and value > _LONGEST_UNROLLED)
        }

    return _mapped(schema, keep)


def strict(schema: Json) -> Json | None:
    """For OpenAI's strict mode, where a member is left out by being null. None if that mode cannot say it."""

    def close(node: Json) -> Json:
        if "enum" in node and "type" not in node:
            node = node | {"type": _one_or_all([_type_of(value) for value in node["enum"]])}
        if "properties" not in node:
            return node
        members = {
            name: member if name in node.get("required", ()) else _nullable(member)
            for name, member in node["properties"].items()
        }
        return node | {"properties": members, "required": list(members), "additionalProperties": False}

    schema = portable(schema)
    if "anyOf" in schema or any(_is_open(node) for node, _ in _nodes(schema)):
        return None
    closed = _mapped(schema, close)
    nodes = list(_nodes(closed))
    fits = (
        sum(len(node.get("properties", ())) for node, _ in nodes) <= _MAX_PROPERTIES
        and sum(len(node.get("enum", ())) for node, _ in nodes) <= _MAX_ENUM_VALUES
        and all(len(node["enum"]) <= 250 or len(str(node["enum"])) <= 15_000 for node, _ in nodes if "enum" in node)
        and max(depth for _, depth in nodes) <= _MAX_DEPTH
        and len(json.dumps(closed)) <= _MAX_CHARACTERS
    )
    return closed if fits else None


def without_absent(value: Any, schema: Json) -> Any:
    """Drop each null that stands for an optional member left out."""
    for option in schema.get("anyOf", ()):
        if isinstance(value, list) or (isinstance(value, dict) and _could_be(value, option)):
            value = without_absent(value, option)
    if isinstance(value, list):
        return [without_absent(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    members = schema.get("properties", {})
    return {
        name: without_absent(item, members.get(name, {}))
        for name, item in value.items()
        if item is not None or name in schema.get("required", ()) or _allows_null(members.get(name, {}))
    }


def sketch(schema: Json) -> str:
    """The schema in the manner of a TypeScript type, which is shorter and which models do not mistake for the reply.

    >>> sketch({"type": "object", "properties": {"size": {"enum": ["S", "L"], "description": "of the cup"}}})
    '{"size"?: "S" | "L" /* of the cup */}'
    """
    if "enum" in schema:
        text = " | ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    elif "anyOf" in schema:
        text = " | ".join(map(sketch, schema["anyOf"]))
    else:
        text = " | ".join(_sketch_type(schema, kind) for kind in _types(schema)) or "any"
    bounds = ("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "format", "pattern")
    notes = [schema["description"]] if schema.get("description") else []
    notes += [f"{key} {schema[key]}" for key in bounds if key in schema]
    return f"{text} /* {'; '.join(notes)} */" if notes else text


def shallow_tool(tool: Json) -> Json:
    """Ollama's client keeps only the type, items, enum and description of a parameter, so the rest goes in words."""

    def flatten(member: Json) -> Json:
        if "anyOf" not in member and "properties" not in member:
            return member
        kinds = [kind for option in member.get("anyOf", [member]) for kind in _types(option)]
        return {"type": _one_or_all(kinds or ["string"]), "description": sketch(member)}

    parameters = portable(parameters_of(tool))
    members = {name: flatten(member) for name, member in parameters.get("properties", {}).items()}
    return tool | {"function": tool["function"] | {"parameters": parameters | {"properties": members}}}


def parameters_of(tool: Json) -> Json:
    return inlined(tool["function"].get("parameters") or {"type": "object", "properties": {}})


def _sketch_type(schema: Json, kind: str) -> str:
    if kind == "array":
        return f"[{sketch(schema.get('items', {}))}, ...]"
    if kind != "object":
        return kind
    members = [
        f"{json.dumps(name, ensure_ascii=False)}{'' if name in schema.get('required', ()) else '?'}: {sketch(member)}"
        for name, member in schema.get("properties", {}).items()
    ]
    others = schema.get("additionalProperties", "properties" not in schema)
    if others is not False:
        members.append(f"[key]: {sketch(others if isinstance(others, dict) else {})}")
    return f"{{{', '.join(members)}}}"


def _normalised(node: Json) -> Json:
    node = {key: value for key, value in node.items() if key not in ("$defs", "definitions")}
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "properties" in node:
        node.setdefault("type", "object")
    return node


def _mapped(node: Json, change: Callable[[Json], Json]) -> Json:
    """Change every schema within, innermost first. A member that is named like a keyword is not one."""
    node = {"anyOf" if key == "oneOf" else key: value for key, value in node.items()}
    if "properties" in node:
        node["properties"] = {name: _mapped(member, change) for name, member in node["properties"].items()}
    if "anyOf" in node:
        node["anyOf"] = [_mapped(option, change) for option in node["anyOf"]]
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = _mapped(node[key], change)
    return change(node)


def _nodes(node: Json, depth: int = 1) -> Iterator[tuple[Json, int]]:
    yield node, depth
    for option in node.get("anyOf", ()):
        yield from _nodes(option, depth)
    for inner in (*node.get("properties", {}).values(), *([node["items"]] if "items" in node else ())):
        yield from _nodes(inner, depth + 1)


def _is_open(node: Json) -> bool:
    if "object" in _types(node):
        return node.get("additionalProperties", "properties" not in node) is not False
    return "items" not in node if "array" in _types(node) else not node.keys() & {"type", "enum", "anyOf"}


def _could_be(value: Json, option: Json) -> bool:
    members = option.get("properties", {})
    return all(name in members and item in members[name].get("enum", [item, None]) for name, item in value.items())


def _allows_null(node: Json) -> bool:
    if "enum" in node:
        return None in node["enum"]
    if "anyOf" in node:
        return any(map(_allows_null, node["anyOf"]))
    return "type" not in node or "null" in _types(node)


def _nullable(node: Json) -> Json:
    if _allows_null(node):
        return node
    if "anyOf" in node:
        return node | {"anyOf": [*node["anyOf"], {"type": "null"}]}
    choices = {"enum": [*node["enum"], None]} if "enum" in node else {}
    return node | {"type": _one_or_all([*_types(node), "null"])} | choices


def _types(node: Json) -> list[str]:
    kinds = node.get("type", [])
    return [kinds] if isinstance(kinds, str) else kinds


def _one_or_all(kinds: list[str]) -> str | list[str]:
    distinct = list(dict.fromkeys(kinds))
    return distinct[0] if len(distinct) == 1 else distinct


def _type_of(value: Any) -> str:
    return {str: "string", bool: "boolean", int: "integer", float: "number"}.get(type(value), "null")
