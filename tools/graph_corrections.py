"""Tools that correct a store. Each correction is recorded as a model's, and the history keeps what it took back."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from ..core.graph.typed_terms import notation_of
from ..core.store import Refused, Store
from .graph_reading import Object, Predicate, Subject
from .graph_writing import DryRun, Reason, Source, outcome
from .replies import as_tool

_FACTS_SHOWN = 10


class StoredFact(BaseModel):
    subject: Subject
    predicate: Predicate
    object: Object


def graph_retract_tool(store: Store) -> BaseTool:
    def graph_retract(
        facts: Annotated[list[StoredFact], Field(min_length=1, max_length=50)],
        source: Source,
        reason: Reason = "",
        dry_run: DryRun = False,
    ) -> dict[str, Any]:
        """Take wrong facts out of the knowledge graph, with what was inferred only from them. The history keeps them.

        Retract only what your source shows to be wrong. To change a value, use graph_add with replace. An inferred
        fact cannot be retracted: retract what it follows from. "still_held" lists those that have another proof.
        """
        with store.dry_run() if dry_run else store.transaction():
            notation = notation_of(store)
            triples = [notation.triple(fact.subject, fact.predicate, fact.object) for fact in facts]
            return outcome(
                store, store.retract(triples, notation.iri(source, "source"), "model", reason=reason), dry_run
            )

    return as_tool(graph_retract, writes=True, retracts=True)


def graph_history_tool(store: Store) -> BaseTool:
    def graph_history(
        subject: Annotated[str | None, Field(description="Only the facts about this IRI.")] = None,
        predicate: Annotated[str | None, Field(description="Only the facts with this property.")] = None,
        limit: Annotated[int, Field(ge=1, le=50, description="The most writes to list.")] = 10,
    ) -> dict[str, Any]:
        """List the writes to the knowledge graph, newest first: + is a fact that was asserted, and - one retracted."""
        with store.reading():
            pattern, shorten = notation_of(store).pattern(subject, predicate), store.prefixes.shorten
            entries = store.history(*pattern, limit=limit + 1, most_facts=_FACTS_SHOWN)
        writes = [
            {"revision": entry.revision, "summary": entry.summary(shorten), "facts": list(entry.lines(shorten))}
            for entry in entries[:limit]
        ]
        return {"writes": writes, "truncated": len(entries) > limit}

    return as_tool(graph_history)


def graph_undo_tool(store: Store) -> BaseTool:
    def graph_undo(
        revision: Annotated[int, Field(ge=1, description="As graph_history lists it.")],
        source: Source,
        reason: Reason = "",
        dry_run: DryRun = False,
    ) -> dict[str, Any]:
        """Reverse one write: retract the facts that it added, and put back those that it retracted."""
        with store.dry_run() if dry_run else store.transaction():
            for entry in store.history(revision=revision, most_facts=0):
                if entry.shapes or entry.rules or entry.withdrawn_shapes or entry.withdrawn_rules:
                    raise Refused([f"Revision {revision} changed the shapes or the rules. Only a person can undo it."])
            cited = notation_of(store).iri(source, "source")
            return outcome(store, store.undo(revision, source=cited, by="model", reason=reason), dry_run)

    return as_tool(graph_undo, writes=True, retracts=True)
