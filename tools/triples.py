"""Tools on a draft of triples: an agent's copy of the data, or the matches between two ontologies."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import Field

from ..core.shapes.draft_graph import DraftGraph
from ..core.shapes.findings import describe
from .replies import MAX_REPLY, as_tool

Turtle = Annotated[str, Field(description="Turtle. The prefixes you have seen need no declaring.")]


def outcome(draft: DraftGraph, counts: tuple[int, int]) -> dict[str, Any]:
    """Each edit is validated at once, which saves the model a turn."""
    return {"removed": counts[0], "added": counts[1], "problems": list(dict.fromkeys(draft.problems()))}


def triple_tools(draft: DraftGraph) -> list[BaseTool]:
    def triplestore_add(turtle: Turtle, replace: bool = False) -> dict[str, Any]:
        """Add triples to the draft. With replace, they take the place of the values that each subject has for each
        property you give. The reply lists any constraint that is now broken."""
        return outcome(draft, draft.add(draft.read(turtle), replace))

    def triplestore_read(
        subject: str | None = None, predicate: str | None = None, object: str | None = None
    ) -> dict[str, Any]:
        """Find triples in the draft. Give terms as in Turtle, and leave out those that may be anything."""
        return {"triples": [" ".join(map(draft.shown, t)) for t in draft.matching(subject, predicate, object)]}

    def triplestore_remove(subject: str, predicate: str | None = None, object: str | None = None) -> dict[str, Any]:
        """Remove the triples that match from the draft. Give terms as in Turtle."""
        return outcome(draft, draft.change(draft.matching(subject, predicate, object), []))

    def shacl_validator() -> str:
        """Validate the draft against the shapes."""
        return describe(draft.validate(), draft.prefixes)[:MAX_REPLY]

    writing = (as_tool(function, writes=True) for function in (triplestore_add, triplestore_remove))
    return [as_tool(triplestore_read), as_tool(shacl_validator), *writing]
