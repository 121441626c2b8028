"""The `ask` tool."""

from functools import partial, update_wrapper
from typing import Any

from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...graphs import build_ask
from ...state.ask import LONGEST_QUESTION, NameCandidate, Tier
from ...state.settings import Settings
from .job import Arguments, Call, Files, JobResult, ServedJob


class AskArguments(Arguments):
    question: str = Field(max_length=LONGEST_QUESTION, description="One question in English that stands on its own.")
    files: Files = Field(default=[], description="Ontologies and data. Without any, the server's store is asked.")


class NamedValue(BaseModel):
    value: str
    label: str


class AskToolResult(JobResult):
    answered: bool = Field(description="If not, `facts` are only the closest ones.")
    tier: Tier = Field(description="What answered: the graph and its reasoner, or the server's model.")
    values: list[NamedValue] = Field(description="The answer as data: IRIs, a number, true or false.")
    facts: list[str] = Field(description="The facts and axioms that the answer rests on.")
    queries: list[str] = Field(description="The SPARQL that a model's answer rests on.")
    candidates: list[NameCandidate] = Field(description="What an ambiguous name may mean. Ask again with its <IRI>.")


def ask(given: AskArguments, call: Call, graph: Any) -> AskToolResult:
    """Answer a question from ontologies and data, with the facts that prove it.

    Short, literal questions need no model: "What is X?", "What are the subclasses of X?", "How many X are there?",
    "Is X a Y?", "What is the P of X?", "Which X have P Y?", "Which classes are unsatisfiable?".
    """
    if not (given.files or call.settings.serve.store):
        raise InputError("give the `files` to ask about.")
    request = {"ontologies": call.files(given.files), "question": given.question}
    state = call.run_graph(graph, "ask", request, None, None if given.files else {"store": True})
    failure = [f"The model could not be used: {state['error']}"] if state["error"] else []
    return AskToolResult(
        summary=state["answer"],
        notes=[*failure, *state["notes"]],
        facts=[fact["text"] for fact in state["facts"]],
        queries=[query["sparql"] for query in state["queries"]],
        **{key: state[key] for key in ("answered", "tier", "values", "candidates")},
    )


def ask_job(settings: Settings) -> ServedJob[AskArguments]:
    """The calls share one graph, which keeps the files that it has opened."""
    return ServedJob(update_wrapper(partial(ask, graph=build_ask(settings)), ask), AskArguments, AskToolResult)
