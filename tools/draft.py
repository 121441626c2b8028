"""Tools on an agent's copy of the generated data, as a file of numbered lines."""

from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import Field

from ..core.errors import InputError
from .context import current
from .replies import MAX_REPLY, as_tool
from .triples import Turtle, outcome

if TYPE_CHECKING:
    from ..core.generation.agents.working_copy import WorkingCopy


def _copy() -> "WorkingCopy":
    return cast("WorkingCopy", current().draft)


def output_data_reader(start_line: Annotated[int, Field(ge=1)] = 1) -> str:
    """Read the data as a Turtle file with line numbers."""
    copy = _copy()
    return copy.excerpt(start_line, MAX_REPLY) or f"The file has {len(copy.lines)} lines."


def output_data_writer(turtle: Turtle) -> dict[str, Any]:
    """Replace the whole file. Every node must keep its type. For small changes use output_data_replace."""
    copy = _copy()
    return outcome(copy, copy.rewrite(turtle.split("\n")))


def output_data_append(turtle: Turtle) -> dict[str, Any]:
    """Add statements at the end of the file."""
    copy = _copy()
    return outcome(copy, copy.rewrite([*copy.lines, "", *turtle.split("\n")]))


def output_data_replace(start_line: int, end_line: int, turtle: Turtle) -> dict[str, Any]:
    """Replace lines of the file, both ends included. Keep each line's closing ; or . so that it still parses.
    Give no Turtle to drop them."""
    copy = _copy()
    if not 1 <= start_line <= end_line <= len(copy.lines):
        raise InputError(f"the file has lines 1 to {len(copy.lines)}.")
    # Dropping a node's last line must not leave its statement open.
    if not turtle.strip() and copy.lines[end_line - 1].rstrip().endswith("."):
        above = next((line.rstrip() for line in reversed(copy.lines[: start_line - 1]) if line.strip()), "")
        turtle = "." if above.endswith(";") else ""
    lines = [*copy.lines[: start_line - 1], *turtle.split("\n"), *copy.lines[end_line:]]
    moved = len(lines) - len(copy.lines)
    return outcome(copy, copy.rewrite(lines)) | ({"later_lines_moved_by": moved} if moved else {})


FILE_TOOLS = (
    as_tool(output_data_reader),
    *(as_tool(function, writes=True) for function in (output_data_writer, output_data_append, output_data_replace)),
)
