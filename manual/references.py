"""The reference tables that come from the code, as Markdown: commands, settings, and the graphs' inputs."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ByteSize
from pydantic.fields import FieldInfo
from typer.main import get_command

from owlsmith.app.cli.commands import app
from owlsmith.state import ask, generate, integrate
from owlsmith.state.sections import Section
from owlsmith.state.settings import Settings

# Their own page describes these.
SECTIONS_ELSEWHERE = {"integrate"}
# What --help adds for programmers, such as `<list[str]>` and `[x>=0]`.
PYTHON_TYPE = re.compile(r" <list\[\w+\]>")
RANGE = re.compile(r"\[[\d.<=]*x[<>=\d.]+\]|; [\d.<=]*x[<>=\d.]+(?=\])")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def as_prose(text: str) -> str:
    """Help text as Markdown, with options as code and no other character taken for markup."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"(?<!\w)--[a-z-]+", r"`\g<0>`", re.sub(r"[*<]", r"\\\g<0>", part)) for part in parts[::2]]
    return "`".join(parts)


def as_default(value: Any) -> str:
    if isinstance(value, ByteSize):
        return f"`{value.human_readable(decimal=True)}`"
    if value in (None, "", (), [], {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def commands() -> str:
    def describe(command: Any, words: list[str]) -> Iterator[str]:
        context = command.context_class(command)
        arguments_first = sorted(command.params, key=lambda parameter: parameter.param_type_name)
        rows = [
            (f"`{PYTHON_TYPE.sub('', record[0])}`", as_prose(RANGE.sub("", record[1])))
            for parameter in arguments_first
            if (record := parameter.get_help_record(context))
        ]
        usage = " ".join(["owlsmith", *words, *command.collect_usage_pieces(context)])
        yield f"{'#' * (len(words) + 1)} {' '.join(words)}\n\n{as_prose(command.help)}\n\n```text\n{usage}\n```\n"
        if rows:
            yield table(["Argument or option", "Meaning"], rows)
        for name, subcommand in getattr(command, "commands", {}).items():
            yield from describe(subcommand, [*words, name])

    program: Any = get_command(app)
    return "\n".join(part for name, command in program.commands.items() for part in describe(command, [name]))


def described(name: str, field: FieldInfo) -> tuple[str, str, str]:
    if not field.description:
        raise ValueError(f"{name} needs a description for the manual.")
    default = None if field.default_factory else field.default
    return f"`{name}`", "Required" if field.is_required() else as_default(default), as_prose(field.description)


def fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            yield from fields(type(field.default), f"{prefix}{name}.")
        else:
            yield described(prefix + name, field)


def settings() -> str:
    header = ["Setting", "Default", "Meaning"]
    general, sections = [], []
    for name, field in Settings.model_fields.items():
        if not isinstance(field.default, Section):
            general.append(described(name, field))
        elif name not in SECTIONS_ELSEWHERE:
            sections.append(f"### `[{name}]`\n\n{table(header, fields(type(field.default)))}")
    return "\n".join([table(header, general), *sections])


def graphs() -> str:
    schemas = {
        "generate": (generate.GenerateInput, generate.GenerateContext),
        "integrate": (integrate.IntegrateInput, integrate.IntegrateContext),
        "ask": (ask.AskInput, ask.AskContext),
    }
    return "\n".join(
        f"### The `{name}` graph\n\n`from owlsmith.graphs import {name}`\n\n"
        f"{table(['Input', 'Default', 'Meaning'], fields(given))}\n"
        f"{table(['Context', 'Default', 'Meaning'], fields(context))}"
        for name, (given, context) in schemas.items()
    )


REFERENCES = {"commands": commands, "settings": settings, "graphs": graphs}
