"""Tools on an agent's copy of the draft: as triples, and as a file of numbered lines."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import Field

from ..core.errors import InputError
from ..core.generation.agents.working_copy import WorkingCopy
from .replies import MAX_REPLY, as_tool
from .triples import Turtle, outcome, triple_tools


def numbered(copy: WorkingCopy, start: int, most: int) -> str:
    """Whole lines from `start`, within a number of characters, and what follows them."""
    shown, lines = [], copy.lines
    for number in range(start, len(lines) + 1):
        if lines[number - 1].strip():
            most -= len(line := f"{number} {lines[number - 1].strip()}"[:1500]) + 1
            if most < 0 and shown:
                return "\n".join([*shown, f"(Lines {number} to {len(lines)} follow.)"])
            shown.append(line)
    return "\n".join(shown)


def draft_tools(copy: WorkingCopy) -> list[BaseTool]:
    def output_data_reader(start_line: Annotated[int, Field(ge=1)] = 1) -> str:
        """Read the data as a Turtle file with line numbers."""
        return numbered(copy, start_line, MAX_REPLY) or f"The file has {len(copy.lines)} lines."

    def output_data_writer(turtle: Turtle) -> dict[str, Any]:
        """Replace the whole file. Every node must keep its type. For small changes use output_data_replace."""
        return outcome(copy, copy.rewrite(turtle.split("\n")))

    def output_data_append(turtle: Turtle) -> dict[str, Any]:
        """Add statements at the end of the file."""
        return outcome(copy, copy.rewrite([*copy.lines, "", *turtle.split("\n")]))

    def output_data_replace(start_line: int, end_line: int, turtle: Turtle) -> dict[str, Any]:
        """Replace lines of the file, both ends included. Keep each line's closing ; or . so that it still parses.
        Give no Turtle to drop them."""
        if not 1 <= start_line <= end_line <= len(copy.lines):
            raise InputError(f"the file has lines 1 to {len(copy.lines)}.")
        # Dropping a node's last line must not leave its statement open.
        if not turtle.strip() and copy.lines[end_line - 1].rstrip().endswith("."):
            above = next((line.rstrip() for line in reversed(copy.lines[: start_line - 1]) if line.strip()), "")
            turtle = "." if above.endswith(";") else ""
        lines = [*copy.lines[: start_line - 1], *turtle.split("\n"), *copy.lines[end_line:]]
        moved = len(lines) - len(copy.lines)
        return outcome(copy, copy.rewrite(lines)) | ({"later_lines_moved_by": moved} if moved else {})

    writing = (output_data_writer, output_data_append, output_data_replace)
    return [*triple_tools(copy), as_tool(output_data_reader), *(as_tool(function, writes=True) for function in writing)]
