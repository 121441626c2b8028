"""What the agents' tools work on. The tools are made once, and each conversation gives them its own context."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import ToolMessage

from ..core.shapes.draft_graph import DraftGraph
from ..core.store import Store
from ..state.settings import Settings

_current: ContextVar["ToolContext"] = ContextVar("tool_context")


@dataclass
class ToolContext:
    settings: Settings
    draft: DraftGraph  # what the triplestore tools read, edit and validate
    store: Callable[[], Store]  # what the graph tools query
    task: Any  # where the role's own tools keep its decisions: an AgentContext, AnswerVerifier or Investigation
    fetched: list[ToolMessage] = field(default_factory=list)  # the results of tools that reach other hosts
    blocked: list[str] = field(default_factory=list)  # the tools whose calls the gate blocked

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def current() -> ToolContext:
    """The context of the tool call that is under way."""
    return _current.get()
