"""Write tables, lists and texts as YAML with comments, on one line where they fit.

>>> print("\\n".join(lines({"a": Commented({"b": [Bare("1.50"), "NO", "x: y"]}, "why")})))
a: {b: [1.50, 'NO', 'x: y']}  # why
"""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

WIDTH = 120
_LONGEST_KEY = 900  # YAML reads a key of over 1,024 characters only after a question mark
_PLAIN = re.compile(r"(?:-?[0-9]|[^\W\d])(?:[\w./+-]|:(?=[\w/])| (?=[\w(])|[()])*")
# What YAML 1.1, which many editors and libraries still read, takes for something other than a text.
_NO_TEXT = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|-?[0-9].*")


class Bare(str):
    """A number, a date or a truth value, which is written without quotes."""


class Block(dict):
    """A table that has a line for each key, however short."""


class Commented(NamedTuple):
    value: Any
    comment: str = ""  # beside the key, or above it if there is no room
    is_off: bool = False  # the entry itself is a comment, for the reader to switch on


def comment(text: str, indent: str = "") -> list[str]:
    """Whatever the text holds, it stays a comment."""
    return [f"{indent}# {line}" for line in textwrap.wrap(_one_line(text), WIDTH - len(indent) - 2)]


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _scalar(value: str | float) -> str:
    if not isinstance(value, str):
        return (
            str(int(value) if value == int(value) else value).lower()
            if not isinstance(value, bool)
            else str(value).lower()
        )
    if _PLAIN.fullmatch(value) and (isinstance(value, Bare) or not _NO_TEXT.fullmatch(value)):
        return value
    if value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    escaped = (json.dumps(c, ensure_ascii=False)[1:-1] if c.isprintable() else f"\\U{ord(c):08X}" for c in value)
    return '"' + "".join(escaped).replace("\\U0000000A", "\\n") + '"'


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key)}: {_flow(inner)}" for key, inner in value.items()) + "}"
    return "[" + ", ".join(map(_flow, value)) + "]" if isinstance(value, list) else _scalar(value)


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and (isinstance(value, Block) or any(map(_is_block, value.values())))


def lines(table: dict, indent: str = "") -> Iterator[str]:
    for key, entry in table.items():
        value, note, is_off = entry if isinstance(entry, Commented) else Commented(entry)
        name = _scalar(key)
        if len(name) > _LONGEST_KEY:
            yield f"{indent}? {name}"
            name = ""
        first, *rest = _entry(f"{indent}{'# ' if is_off else ''}{name}:", value, indent, is_off)
        if note and len(beside := f"{first}  # {_one_line(note)}") <= WIDTH:
            yield from (beside, *rest)
        else:
            yield from (*comment(note, indent), first, *rest)


def _entry(start: str, value: Any, indent: str, in_one_line: bool) -> list[str]:
    inner = indent + "  "
    if not _is_block(value):
        line = f"{start} {_flow(value)}"
        if in_one_line or len(line) <= WIDTH or not isinstance(value, dict | list) or not value:
            return [line]
    if isinstance(value, dict) and (isinstance(value, Block) or not all(map(_is_short, value.items()))):
        return [start, *lines(value, inner)]
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [start, *(line for item in value for line in _item(item, inner))]
    is_table = isinstance(value, dict)
    parts = [_flow({key: one})[1:-1] for key, one in value.items()] if is_table else [*map(_flow, value)]
    filled = [""]
    for part in parts:
        filled += [""] if filled[-1] and len(inner + filled[-1] + part) + 2 > WIDTH else []
        filled[-1] += f"{part}, "
    opening, closing = "{}" if is_table else "[]"
    return [f"{start} {opening}", *(inner + line.rstrip() for line in filled), inner + closing]


def _is_short(entry: tuple[Any, Any]) -> bool:
    """A short key with a weight."""
    return isinstance(entry[1], int | float) and not isinstance(entry[1], bool) and len(_scalar(entry[0])) <= 30


def _item(item: dict, indent: str) -> list[str]:
    if len(line := f"{indent}- {_flow(item)}") <= WIDTH:
        return [line]
    first, *rest = lines(item, indent + "  ")
    return [f"{indent}- {first.lstrip()}", *rest]
