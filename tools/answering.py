"""The tool that takes the answerer's answer."""

import json
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from .context import current
from .graph_reading import Object, Predicate, Subject
from .replies import as_tool

if TYPE_CHECKING:
    from ..core.answers.answer_verifier import AnswerVerifier


class ClaimedTriple(BaseModel):
    subject: Subject
    predicate: Predicate
    object: Object


def final_answer(
    text: Annotated[str, Field(description="The answer, in one or two sentences.")],
    query: Annotated[str | None, Field(description="A SELECT or ASK query whose result is the answer.")] = None,
    claims: Annotated[
        list[ClaimedTriple] | None,
        Field(description="Facts of the graph that give the answer. 'C: p some D' is the claim C, p, D."),
    ] = None,
    outside: Annotated[list[str] | None, Field(description="The id of each outside result that you used.")] = None,
    valid: Annotated[
        bool | None, Field(description="If the answer is shacl_validator's verdict, that verdict.")
    ] = None,
    known: Annotated[bool, Field(description="False if the graph does not hold the answer.")] = True,
) -> str:
    """Give your answer and what it rests on. It is checked against the graph, and you may correct it once."""
    verifier: AnswerVerifier = current().task
    for reply in (json.loads(result.text) for result in current().fetched if result.status != "error"):
        verifier.seen_outside |= {found["id"]: {"service": reply["service"], **found} for found in reply["results"]}
    stated = [(claim.subject, claim.predicate, claim.object) for claim in claims or ()]
    verifier.verify(text, query, stated, outside or (), known, valid)
    return "Accepted."


FINAL_ANSWER = as_tool(final_answer, records=True)
