"""Tools that write to a store. All that they add is recorded as a model's, whatever source it names."""

from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from ..core.errors import InputError
from ..core.graph.mappings import MappingProposals
from ..core.graph.typed_terms import notation_of
from ..core.graph.unknown_terms import lookalikes
from ..core.store import Fact, Refused, Store
from .graph_reading import Object, Predicate, Subject, noted
from .replies import as_tool

Source = Annotated[str, Field(description="Required: the IRI of the document, page or conversation that says so.")]


class Statement(BaseModel):
    subject: Subject
    predicate: Predicate
    object: Object
    source: Source
    graph: Annotated[str | None, Field(description="The IRI of a named graph. Usually left out.")] = None


def graph_add_tool(store: Store) -> BaseTool:
    def graph_add(quads: Annotated[list[Statement], Field(min_length=1, max_length=50)]) -> dict[str, Any]:
        """Record facts in the knowledge graph, for good: nothing can be deleted.

        They are validated together, and either all are written or none. So send a new thing with its type and all its
        required properties in one call. Reuse the IRIs that ontology_lookup and link_entity give.
        """
        facts, problems = [], []
        with store.reading():
            notation = notation_of(store)
            for number, quad in enumerate(quads, 1):
                try:
                    triple = notation.triple(quad.subject, quad.predicate, quad.object)
                    graph = notation.iri(quad.graph, "graph") if quad.graph else None
                    facts.append(Fact(*triple, graph, notation.iri(quad.source, "source"), "model"))
                except InputError as error:
                    problems.append(f"Quad {number}: {error}")
        if problems:
            raise Refused(problems)
        notes = lookalikes(store, (fact.triple for fact in facts))
        return store.add(facts)._asdict() | noted(notes)

    return as_tool(graph_add, writes=True)


def propose_mapping_tool(store: Store | MappingProposals, autonomy: bool = True) -> BaseTool:
    proposals = store if isinstance(store, MappingProposals) else MappingProposals(store, autonomy)

    def propose_mapping(
        term: Annotated[str, Field(description="The raw wording, such as an abbreviation or a nickname.")],
        iri: Annotated[str, Field(description="The IRI that it means, which must be in the graph.")],
        source: Source,
        reason: Annotated[str, Field(max_length=1000, description="Why you think so.")] = "",
    ) -> dict[str, Any]:
        """Propose that a term is another name for something in the graph, so that link_entity finds it in future.

        approved: it is in the graph now. pending: a person will decide. rejected: a person said no, so drop it.
        """
        notation = notation_of(proposals.queue.store)
        item = proposals.propose(term, notation.iri(iri, "iri"), notation.iri(source, "source"), reason)
        return {"id": item.id, "status": item.status, "mapping": item.summary} | (
            {"comment": item.comment} if item.comment else {}
        )

    return as_tool(propose_mapping, writes=True)
