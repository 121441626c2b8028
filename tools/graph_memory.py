"""Long-term memory for an agent: before each model call, the facts that bear on the user's latest turn."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any, Self

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, HumanMessage

from .. import prompts
from ..core.errors import InputError
from ..core.graph.relevant_facts import recall
from ..core.store import Store
from .replies import bounded

FORMAT, VERSION = "owlsmith-memory", 1
_PREAMBLE = files(prompts).joinpath("agent/graph_memory.md").read_text(encoding="utf-8")


class GraphMemory(AgentMiddleware):
    """Agent middleware that shows the model, before each call, the stored facts that bear on the user's latest turn.

    The facts go into the request only, so they never pile up in the conversation.

    Args:
        store: The store to recall from. By default a new, empty one.
        top: The most facts to show in one call.

    Raises:
        InputError: ``top`` is not a positive integer.
    """

    def __init__(self, store: Store | None = None, top: int = 8) -> None:
        if not isinstance(top, int) or top < 1:
            raise InputError("top must be a number of facts, at least 1.")
        self.store, self.top = store or Store(), top

    def load(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """The messages, with the facts just before the latest human one.

        They are not put in the system prompt, where text that anyone got into the store would speak as the operator.
        """
        latest = max((place for place, message in enumerate(messages) if message.type == "human"), default=None)
        if latest is None or not (facts := recall(self.store, messages[latest].text, self.top)):
            return list(messages)
        shorten = self.store.prefixes.shorten
        entries = [
            {"fact": " ".join(map(shorten, fact.triple)), "by": fact.by, "source": fact.source and shorten(fact.source)}
            for fact in facts
        ]
        grounding = HumanMessage(f"{_PREAMBLE}\n{bounded({'facts': entries})}")
        return [*messages[:latest], grounding, *messages[latest:]]

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        return handler(request.override(messages=self.load(request.messages)))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await handler(request.override(messages=await asyncio.to_thread(self.load, request.messages)))

    def export_state(self) -> dict[str, Any]:
        """The memory and its whole store, as versioned JSON data."""
        return {"format": FORMAT, "version": VERSION, "top": self.top, "store": self.store.export_state()}

    @classmethod
    def import_state(cls, state: Mapping[str, Any]) -> Self:
        """A memory with a new store in memory, from what ``export_state`` gave. Other data raises InputError."""
        if not isinstance(state, Mapping) or state.get("format") != FORMAT:
            raise InputError("this is not the exported state of a GraphMemory.")
        if state.get("version") != VERSION:
            raise InputError(f"the state has version {state.get('version')!r}, and this owlsmith reads {VERSION}.")
        return cls(Store.import_state(state.get("store", {})), state.get("top", 8))
