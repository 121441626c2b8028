"""What the commands write: results to a file or standard output, and messages to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.files import check_output
from ...adapters.storage.outputs import Outputs
from ...core.rdf.document import MissingImport
from ...core.rdf.write import syntax_for
from ...state.settings import load_settings

STANDARD_OUTPUT = "-"
_NAMED = 5


def syntax_of(output: str) -> str:
    return "turtle" if output == STANDARD_OUTPUT else syntax_for(output)


def refuse_overwriting(output: str, inputs: Iterable[str | Path]) -> None:
    if output != STANDARD_OUTPUT:
        check_output(Path(output), map(Path, inputs))


def deliver(output: str | Path, content: str | bytes) -> None:
    """Write a result. A file there that a person has edited is set aside, and a line says so even under --quiet."""
    if output == STANDARD_OUTPUT:
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
        sys.stdout.buffer.flush()
    else:
        say(*Outputs(load_settings().home).write(Path(output), content))


def say(*lines: str) -> None:
    """Print lines to standard error, where everything but the result goes."""
    for line in lines:
        print(line, file=sys.stderr)


def section(title: str, lines: list[str], most: int = _NAMED) -> list[str]:
    """Format a title with at most `most` indented lines under it. With no lines, there is no title either."""
    more = [f"  and {len(lines) - most} more"] if len(lines) > most else []
    return [f"{title}:", *(f"  {line}" for line in lines[:most]), *more] if lines else []


def missing_imports(missing: Iterable[MissingImport]) -> list[str]:
    return section("Imports that could not be loaded", [f"{entry.iri}: {entry.reason}" for entry in missing])


def shapes_left_out(skipped: Iterable[Mapping[str, str]], most: int = _NAMED) -> list[str]:
    return section("Shapes left out", [f"{shape['shape']}: {shape['reason']}" for shape in skipped], most)


def tokens_and_price(usage: Mapping[str, Any]) -> str:
    """Say what a run's models used, such as "about 1,200 tokens, price unknown"."""
    price = "price unknown" if usage["dollars"] is None else f"${usage['dollars']:.4f} at list price"
    return f"{'about ' if usage['estimated'] else ''}{usage['tokens']:,} tokens, {price}"


def print_json(value: Any) -> None:
    """Print JSON in ASCII, which stays valid whatever the terminal's encoding."""
    print(json.dumps(value, indent=2))


def printable(text: str) -> str:
    """Put text from the data on one line, without the control and invisible characters that could steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
