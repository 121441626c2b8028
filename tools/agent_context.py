"""Tools with which agents read their contexts, keep notes and hand in decisions."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from ..core.errors import InputError
from .context import current
from .replies import as_tool

if TYPE_CHECKING:
    from ..core.generation.agents.agent_context import AgentContext

_PAGE = 6000
_LONGEST_NOTE, _MOST_NOTES = 2000, 100
_SHORTEST_COMPLAINT = 4


def _context() -> "AgentContext":
    return current().task


def context_reader(name: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read one of your reference texts from a character offset. With no name, list them."""
    context = _context()
    if name not in context.contexts:
        return "Your texts: " + ", ".join(
            f"{title!r} ({len(text)} characters)" for title, text in context.contexts.items()
        )
    text, end = context.contexts[name], offset + _PAGE
    return text[offset:end] + (f"\n(More follows at offset {end}.)" if end < len(text) else "")


def delegate_tasks(worker: int, shapes: list[str], instructions: str) -> dict[str, Any]:
    """Give shapes to one worker, with what it must know to tell the story. Call once for each worker."""
    context = _context()
    if not 1 <= worker <= context.workers:
        raise InputError(f"workers are numbered 1 to {context.workers}.")
    if unknown := [name for name in shapes if name not in context.waiting]:
        raise InputError(f"{', '.join(unknown)}: not waiting. Waiting: {', '.join(context.waiting) or 'nothing'}.")
    units, earlier = context.delegated.get(worker, ([], ""))
    units += [context.waiting.pop(name) for name in dict.fromkeys(shapes)]
    context.delegated[worker] = units, f"{earlier} {instructions}".strip()[:_LONGEST_NOTE]
    return {"still_waiting": list(context.waiting)}


def check_shape_status() -> dict[str, Any]:
    """How many shapes are completed, and how many remain."""
    return _context().status


def worker_progress(status: Literal["DONE", "BLOCKED"], summary: str) -> str:
    """End your work with a short report for the supervisor."""
    _context().progress = f"{status}: {summary[:_LONGEST_NOTE]}"
    return "Recorded."


def output_feedback(
    state: Literal["ACCEPTED", "REVISION_REQUESTED", "REJECTED"],
    feedback: Annotated[str, Field(description="Why. For a revision, exactly what to change.")],
    nodes: Annotated[list[str] | None, Field(description="The nodes at fault, unless you accept.")] = None,
) -> str:
    """Give your verdict, which ends the review."""
    from ..core.generation.default_roles import Feedback  # brings in the solver, which other jobs should not wait for

    context, copy = _context(), current().draft
    if state == "REVISION_REQUESTED" and context.last_review:
        raise InputError("this is the last review: answer ACCEPTED or REJECTED.")
    if state == "ACCEPTED" and not copy.validate().conforms:
        raise InputError("the data fails validation, so it cannot be accepted.")
    named = [] if state == "ACCEPTED" else [copy.term(node) for node in nodes or ()]
    if state != "ACCEPTED" and not (
        named and all(map(copy.data.about, named)) and len(feedback.split()) >= _SHORTEST_COMPLAINT
    ):
        raise InputError("say in a sentence what is wrong, and list nodes of the data that show it.")
    context.feedback = Feedback(state, feedback[:_LONGEST_NOTE], tuple(named))
    return "Recorded."


def memory_set(key: str, value: str) -> str:
    """Keep a note for later rounds of your role."""
    context = _context()
    if len(key) + len(value) > _LONGEST_NOTE or len(context.memory.keys() | {key}) > _MOST_NOTES:
        raise InputError(f"the memory holds {_MOST_NOTES} notes of {_LONGEST_NOTE} characters.")
    context.memory[key] = context.remembered[key] = value
    return "Kept."


def memory_get(key: str) -> str:
    """Read back a note."""
    memory = _context().memory
    return memory.get(key, f"No such note. Notes: {', '.join(memory) or 'none'}.")


CONTEXT_TOOLS = (
    *map(as_tool, (context_reader, check_shape_status, memory_get)),
    *(as_tool(function, records=True) for function in (delegate_tasks, worker_progress, output_feedback, memory_set)),
)
