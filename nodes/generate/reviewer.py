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
from .agent_brief import data_in_view, equip, guesses, scenario

_TURNS = 4


def opinion(line: ModelSession, job: Job, state: GenerateState, settings: Settings, last: bool) -> Feedback | None:
    desk = WorkingCopy(job, job.graph(state["draft"]))
    book = AgentContext(memory=memory_of(state["ledger"], "reviewer"), last_review=last)
    tools = equip(line, desk, book, state["commission"], settings)
    sections = {
        "scenario": scenario(job, state["commission"]),
        "guessed_links": guesses(desk, line),
        "your_earlier_feedback": "\n".join(review["reason"] for review in state["reviews"]),
        "note": "This is the last review: answer ACCEPTED or REJECTED." * last,
    }
    if "output_feedback" in tools:
        room = spare_room(line, prompt("generate/review") + blocks(**sections), tools)
        task = blocks(**sections, data=data_in_view(desk, room))
        reminder = "Give your verdict with the output_feedback tool."
        converse(line, prompt("generate/review"), task, tools, lambda: book.feedback is not None, _TURNS, reminder)
    # A call that was never answered has left its own note.
    if book.feedback is None and (line.entry["answers"] or not line.entry["notes"]):
        line.note("it gave no usable verdict, so the rules decided.")
    return book.feedback
