"""Tools on an agent's copy of the draft: as triples, and as a file of numbered lines."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import Field

from ..core.agents.desk import Desk
from ..core.errors import InputError
from ..core.shapes.findings import describe
from .replies import MAX_REPLY, as_tool

Turtle = Annotated[str, Field(description="Turtle. The prefixes you have seen need no declaring.")]


def _outcome(desk: Desk, counts: tuple[int, int]) -> dict[str, Any]:
    """Each edit is validated at once, which saves the model a turn."""
    problems = [f"{desk.shown(v.focus)}: {v.problem}" for v in desk.validate().violations]
    problems += [f"{desk.shown(o)} is linked to, but not described" for _, _, o in desk.dangling()]
    return {"removed": counts[0], "added": counts[1], "problems": list(dict.fromkeys(problems))}


def _matching(desk: Desk, *pattern: str | None) -> list[tuple[str, str, str]]:
    wanted = [desk.term(part) if part else None for part in pattern]
    return [
        triple for triple in desk.data if all(want in (None, term) for want, term in zip(wanted, triple, strict=True))
    ]


def numbered(desk: Desk, start: int, most: int) -> str:
    """Whole lines from `start`, within a number of characters, and what follows them."""
    shown, lines = [], desk.lines
    for number in range(start, len(lines) + 1):
        if lines[number - 1].strip():
            most -= len(line := f"{number} {lines[number - 1].strip()}"[:1500]) + 1
            if most < 0 and shown:
                return "\n".join([*shown, f"(Lines {number} to {len(lines)} follow.)"])
            shown.append(line)
    return "\n".join(shown)


def draft_tools(desk: Desk) -> list[BaseTool]:
    def triplestore_add(turtle: Turtle, replace: bool = False) -> dict[str, Any]:
        """Add triples to the draft. With replace, they take the place of the values that each subject has for each
        property you give. The reply lists any constraint that is now broken."""
        return _outcome(desk, desk.add(desk.read(turtle), replace))

    def triplestore_read(
        subject: str | None = None, predicate: str | None = None, object: str | None = None
    ) -> dict[str, Any]:
        """Find triples in the draft. Give terms as in Turtle, and leave out those that may be anything."""
        return {"triples": [" ".join(map(desk.shown, t)) for t in _matching(desk, subject, predicate, object)]}

    def triplestore_remove(subject: str, predicate: str | None = None, object: str | None = None) -> dict[str, Any]:
        """Remove the triples that match from the draft. Give terms as in Turtle."""
        return _outcome(desk, desk.change(_matching(desk, subject, predicate, object), []))

    def shacl_validator() -> str:
        """Validate the draft against the shapes."""
        return describe(desk.validate(), desk.prefixes)[:MAX_REPLY]

    def output_data_reader(start_line: Annotated[int, Field(ge=1)] = 1) -> str:
        """Read the data as a Turtle file with line numbers."""
        return numbered(desk, start_line, MAX_REPLY) or f"The file has {len(desk.lines)} lines."

    def output_data_writer(turtle: Turtle) -> dict[str, Any]:
        """Replace the whole file. Every node must keep its type. For small changes use output_data_replace."""
        return _outcome(desk, desk.rewrite(turtle.split("\n")))

    def output_data_append(turtle: Turtle) -> dict[str, Any]:
        """Add statements at the end of the file."""
        return _outcome(desk, desk.rewrite([*desk.lines, "", *turtle.split("\n")]))

    def output_data_replace(start_line: int, end_line: int, turtle: Turtle) -> dict[str, Any]:
        """Replace lines of the file, both ends included. Keep each line's closing ; or . so that it still parses.
        Give no Turtle to drop them."""
        if not 1 <= start_line <= end_line <= len(desk.lines):
            raise InputError(f"the file has lines 1 to {len(desk.lines)}.")
        # Dropping a node's last line must not leave its statement open.
        if not turtle.strip() and desk.lines[end_line - 1].rstrip().endswith("."):
            above = next((line.rstrip() for line in reversed(desk.lines[: start_line - 1]) if line.strip()), "")
            turtle = "." if above.endswith(";") else ""
        lines = [*desk.lines[: start_line - 1], *turtle.split("\n"), *desk.lines[end_line:]]
        moved = len(lines) - len(desk.lines)
        return _outcome(desk, desk.rewrite(lines)) | ({"later_lines_moved_by": moved} if moved else {})

    reading = (triplestore_read, shacl_validator, output_data_reader)
    writing = (triplestore_add, triplestore_remove, output_data_writer, output_data_append, output_data_replace)
    return [*map(as_tool, reading), *(as_tool(function, writes=True) for function in writing)]
