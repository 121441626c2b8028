"""The answerer's tools: those that read the graph, the lookups, and the one that takes its answer."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from ..core.answers.answer_verifier import AnswerVerifier
from ..core.answers.grounding import check_vocabulary
from ..core.graph.sparql import select
from ..core.graph.unknown_terms import absent_from_query
from ..core.ontology import Ontology
from ..core.rdf.terms import is_iri
from ..core.store import Store
from ..state.settings import Settings
from .graph_reading import (
    ROWS,
    Object,
    Predicate,
    Subject,
    claim_check_tool,
    link_entity_tool,
    noted,
    ontology_lookup_tool,
    sparql_select_tool,
)
from .lookups import lookup_tools
from .replies import as_tool, table
from .roles import allowed

_LABELLED = 20


class ClaimedTriple(BaseModel):
    subject: Subject
    predicate: Predicate
    object: Object


def answerer_tools(verifier: AnswerVerifier, settings: Settings) -> dict[str, BaseTool]:
    store = verifier.store
    queries = _query_tool(store, settings)
    reading = {
        t.name: t for t in (ontology_lookup_tool(store), link_entity_tool(store), queries, claim_check_tool(store))
    }
    outside = (_recorded(tool, verifier) for tool in lookup_tools(settings))
    tools = (*map(reading.__getitem__, allowed("answerer", settings)), *outside, final_answer_tool(verifier))
    return {tool.name: tool for tool in tools}


def final_answer_tool(verifier: AnswerVerifier) -> BaseTool:
    def final_answer(
        text: Annotated[str, Field(description="The answer, in one or two sentences.")],
        query: Annotated[str | None, Field(description="A SELECT or ASK query whose result is the answer.")] = None,
        claims: Annotated[
            list[ClaimedTriple] | None,
            Field(description="Facts of the graph that give the answer. 'C: p some D' is the claim C, p, D."),
        ] = None,
        outside: Annotated[list[str] | None, Field(description="The id of each outside result that you used.")] = None,
        known: Annotated[bool, Field(description="False if the graph does not hold the answer.")] = True,
    ) -> str:
        """Give your answer and what it rests on. It is checked against the graph, and you may correct it once."""
        stated = [(claim.subject, claim.predicate, claim.object) for claim in claims or ()]
        verifier.verify(text, query, stated, outside or (), known)
        return "Accepted."

    return as_tool(final_answer)


def _query_tool(store: Store, settings: Settings) -> BaseTool:
    """sparql_select with the vocabulary checked, and with what a final answer has to say: names, and how many."""

    def sparql_select(query: str) -> dict[str, Any]:
        check_vocabulary(store, query)
        results = select(store, query, max_rows=settings.ask.max_rows, timeout=settings.ask.query_timeout)
        reply = table(results, store.prefixes) | noted(absent_from_query(store, query, results))
        if len(results.rows) > ROWS:
            reply |= {"rows": reply["rows"][:ROWS], "truncated": True}
        if results.boolean is None and not results.truncated:
            reply["count"] = len(results.rows)
        things = [*dict.fromkeys(term for row in results for term in row.values() if is_iri(term))][:_LABELLED]
        with store.reading() as graph:
            ontology = Ontology(graph)
            labels = [[store.prefixes.shorten(term), label] for term in things if (label := ontology.label(term))]
        return reply | ({"labels": labels} if labels else {})

    plain = sparql_select_tool(store)
    sparql_select.__doc__ = plain.description
    return plain.model_copy(update={"func": _function(as_tool(sparql_select))})


def _recorded(tool: BaseTool, verifier: AnswerVerifier) -> BaseTool:
    """The lookup tool, with its results recorded in the verifier, since only those can be cited."""
    run = _function(tool)

    def recorded(**arguments: Any) -> str:
        verifier.looked_outside = True
        reply = json.loads(written := run(**arguments))
        verifier.seen_outside |= {found["id"]: {"service": reply["service"], **found} for found in reply["results"]}
        return written

    return tool.model_copy(update={"func": recorded})


def _function(tool: Any) -> Callable[..., str]:
    return tool.func
