"""The reviewer with a model. It is asked only about data that has passed the rules."""

from ...core.generation.agents.agent_context import AgentContext
from ...core.generation.agents.working_copy import WorkingCopy
from ...core.generation.default_roles import Feedback
from ...core.generation.job import Job
from ...prompts import blocks
from ...state.generate import GenerateState
from ...state.ledger import authored, memory_of
from ...state.settings import Settings
from ..agent.conversation import Agent
from ..model_session import ModelSession
from .agent_setup import conversation_of, data_in_view, guesses, scenario

_TURNS = 4


def opinion(
    agent: Agent, session: ModelSession, job: Job, state: GenerateState, settings: Settings, last: bool
) -> Feedback | None:
    copy = WorkingCopy(job, job.graph(state["draft"]))
    context = AgentContext(memory=memory_of(state["ledger"], "reviewer"), last_review=last)
    given = (session, copy, context, state["commission"], settings)
    conversation = conversation_of(*given, part="review", done=lambda: context.feedback is not None, turns=_TURNS)
    conversation.reminder = "Give your verdict with the output_feedback tool."
    sections = {
        "scenario": scenario(job, state["commission"]),
        "guessed_links": guesses(copy, session, authored(state["ledger"])),
        "your_earlier_feedback": "\n".join(review["reason"] for review in state["reviews"]),
        "note": "This is the last review: answer ACCEPTED or REJECTED." if last else "",
    }
    if "output_feedback" in conversation.tools:
        room = conversation.spare_room(blocks(**sections))
        conversation.run(agent, blocks(**sections, data=data_in_view(copy, room, numbered=False)))
    # A call that was never answered has left its own note.
    if context.feedback is None and (session.entry["answers"] or not session.entry["notes"]):
        session.note("it gave no usable verdict, so the rules decided.")
    return context.feedback
