"""Tools on a draft of triples: generated data, the matches between two ontologies, or a graph that is asked about."""

from typing import Annotated, Any

from pydantic import Field

from ..core.shapes.draft_graph import DraftGraph
from .context import current
from .replies import MAX_REPLY, as_tool

Turtle = Annotated[str, Field(description="Turtle. The prefixes you have seen need no declaring.")]


def outcome(draft: DraftGraph, counts: tuple[int, int]) -> dict[str, Any]:
    """Each edit is validated at once, which saves the model a turn."""
    return {"removed": counts[0], "added": counts[1], "problems": list(dict.fromkeys(draft.problems()))}


def triplestore_add(turtle: Turtle, replace: bool = False) -> dict[str, Any]:
    """Add triples to the draft. With replace, they take the place of the values that each subject has for each
    property you give. The reply lists any constraint that is now broken."""
    draft = current().draft
    return outcome(draft, draft.add(draft.read(turtle), replace))


def triplestore_read(
    subject: str | None = None, predicate: str | None = None, object: str | None = None
) -> dict[str, Any]:
    """Find triples in the draft. Give terms as in Turtle, and leave out those that may be anything."""
    draft = current().draft
    return {"triples": [" ".join(map(draft.shown, t)) for t in draft.matching(subject, predicate, object)[:MAX_REPLY]]}


def triplestore_remove(subject: str, predicate: str | None = None, object: str | None = None) -> dict[str, Any]:
    """Remove the triples that match from the draft. Give terms as in Turtle. A subject alone deletes that node."""
    draft = current().draft
    return outcome(draft, draft.remove(subject, predicate, object))


def shacl_validator() -> str:
    """Validate the draft against the shapes."""
    report = current().draft.report()
    if len(report) <= MAX_REPLY:
        return report
    verdict = report.rpartition("\n")[2][: MAX_REPLY // 4]
    return f"{report[: MAX_REPLY - len(verdict) - 30]}\n(More findings follow.)\n{verdict}"


TRIPLE_TOOLS = (
    as_tool(triplestore_read),
    as_tool(shacl_validator, records=True),
    as_tool(triplestore_add, writes=True),
    as_tool(triplestore_remove, writes=True),
)
