"""The supervisor with a model: it delegates each round, and edits for consistency at the end."""

from collections.abc import Sequence
from typing import Any

from ...core.generation.agents.agent_context import AgentContext
from ...core.generation.agents.working_copy import WorkingCopy
from ...core.generation.draft import Draft, graph_of
from ...core.generation.job import Job
from ...core.rdf.graph import to_lines
from ...core.rdf.terms import Term
from ...core.text.english import counted
from ...prompts import blocks
from ...state.generate import GenerateState
from ...state.ledger import authored, memory_of
from ...state.settings import Settings
from ..agent.conversation import Agent
from ..model_session import ModelSession
from .agent_setup import conversation_of, data_in_view, guesses, scenario

_DELEGATION_TURNS, _EDITING_TURNS = 2, 3
_EDITING = ("triplestore_add", "triplestore_remove", "output_data_writer", "output_data_append", "output_data_replace")
_PROBLEMS_SHOWN = 3


def _context(job: Job, state: GenerateState) -> AgentContext:
    total, completed = len(job.layout.units), state["history"][-1]["completed"] if state["history"] else 0
    status = {"shapes": total, "completed": completed, "remaining": total - completed}
    return AgentContext(memory=memory_of(state["ledger"], "supervisor"), status=status)


def delegation(
    agent: Agent,
    session: ModelSession,
    job: Job,
    state: GenerateState,
    todo: Sequence[Term],
    problems: dict[Term, list[Any]],
    settings: Settings,
) -> list[tuple[list[Term], str]]:
    """Each worker's shapes and instructions. The supervisor may leave some shapes out."""
    short = job.prefixes.shorten
    copy, context = WorkingCopy(job, job.graph(state["draft"], job.pending(state["draft"]))), _context(job, state)
    context.waiting, context.workers = {short(unit): unit for unit in todo}, settings.workers
    given = (session, copy, context, state["commission"], settings)
    conversation = conversation_of(
        *given,
        part="delegate",
        done=lambda: not context.waiting,
        turns=_DELEGATION_TURNS,
        without=(*_EDITING, "triplestore_read"),
    )
    if "delegate_tasks" not in conversation.tools:
        return []

    def described(unit: Term) -> str:
        found = dict.fromkeys(problem["problem"] for problem in problems.get(unit, ()))
        size = counted(len(job.layout.units.get(unit, ())), "node")
        return "; ".join([f"{short(unit)} ({size})", *list(found)[:_PROBLEMS_SHOWN]])

    task = blocks(
        scenario=scenario(job, state["commission"]),
        worker_reports="\n".join(state["digest"]),
        reviewer_feedback=state["revision"].get("reason", ""),
        waiting_shapes="\n".join(map(described, todo)),
        workers=f"Numbered 1 to {settings.workers}.",
    )
    conversation.run(agent, task)
    return [context.delegated[worker] for worker in sorted(context.delegated)]


def edit(agent: Agent, session: ModelSession, job: Job, state: GenerateState, settings: Settings) -> tuple[Draft, str]:
    """The edits that hold, and what was wrong with the others."""
    copy = WorkingCopy(job, graph_of(state["draft"], job.layout.working.nodes), scope="edit")

    def settled() -> bool:
        return bool(copy.changed()) and copy.validate().conforms and not copy.dangling()

    given = (session, copy, _context(job, state), state["commission"], settings)
    conversation = conversation_of(
        *given, part="finalise", done=settled, turns=_EDITING_TURNS, without=("delegate_tasks",)
    )
    if not any(name in conversation.tools for name in _EDITING):
        return {}, ""
    sections = {
        "scenario": scenario(job, state["commission"]),
        "guessed_links": guesses(copy, session, authored(state["ledger"])),
        "your_last_edits_were_taken_back_because": state["edit_problems"],
    }
    room = conversation.spare_room(blocks(**sections))
    conversation.run(agent, blocks(**sections, data=data_in_view(copy, room, numbered=True)))
    problems = copy.undo_harm()
    session.entry["authored"] = to_lines(copy.authored())
    return copy.patch(), "\n".join(problems[:10])
