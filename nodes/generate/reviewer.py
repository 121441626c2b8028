"""The reviewer with a model. It is asked only about data that has passed the rules."""

from ...core.generation.agents.agent_context import AgentContext
from ...core.generation.agents.working_copy import WorkingCopy
from ...core.generation.default_roles import Feedback
from ...core.generation.job import Job
from ...prompts import blocks, prompt
from ...state.generate import GenerateState
from ...state.ledger import memory_of
from ...state.settings import Settings
from ..agent_loop import converse, spare_room
from ..model_session import ModelSession
from .agent_setup import agent_tools, data_in_view, guesses, scenario

_TURNS = 4


def opinion(session: ModelSession, job: Job, state: GenerateState, settings: Settings, last: bool) -> Feedback | None:
    copy = WorkingCopy(job, job.graph(state["draft"]))
    context = AgentContext(memory=memory_of(state["ledger"], "reviewer"), last_review=last)
    tools = agent_tools(session, copy, context, state["commission"], settings)
    sections = {
        "scenario": scenario(job, state["commission"]),
        "guessed_links": guesses(copy, session),
        "your_earlier_feedback": "\n".join(review["reason"] for review in state["reviews"]),
        "note": "This is the last review: answer ACCEPTED or REJECTED." if last else "",
    }
    if "output_feedback" in tools:
        room = spare_room(session, prompt("generate/review") + blocks(**sections), tools)
        task = blocks(**sections, data=data_in_view(copy, room))
        reminder = "Give your verdict with the output_feedback tool."
        converse(
            session, prompt("generate/review"), task, tools, lambda: context.feedback is not None, _TURNS, reminder
        )
    # A call that was never answered has left its own note.
    if context.feedback is None and (session.entry["answers"] or not session.entry["notes"]):
        session.note("it gave no usable verdict, so the rules decided.")
    return context.feedback
