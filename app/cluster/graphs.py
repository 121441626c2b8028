"""The graphs that a worker hands to Aegra."""

import threading
from collections.abc import AsyncIterator
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any

from langchain_core.runnables import RunnableConfig

from ... import graphs
from ...core.errors import InputError
from ...graphs.steps import CompiledJob
from ...nodes.generate.bulk import Outlet
from ...state.policy import served
from ...state.settings import Settings
from ..runner import next_input

_offered: dict[str, "ResumingGraph"] = {}
_ended: ContextVar[threading.Event] = ContextVar("ended")


class _RunEnded(threading.Event):
    """Whether the run of the step that asks has been cancelled, has run out of time or has gone to another worker."""

    def is_set(self) -> bool:
        return _ended.get().is_set()


class ResumingGraph(CompiledJob):
    """A graph that carries on from its last checkpoint when Aegra sends a dead worker's request again.

    Otherwise the run would start over, or its answer to one question be taken for the answer to the next.
    """

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        config = config or {}
        metadata = {"run_id": config.get("configurable", {})["run_id"]}
        config = {**config, "metadata": config.get("metadata", {}) | metadata}
        input = next_input(await self.aget_state(config), metadata, input)
        _ended.set(ended := threading.Event())
        try:
            async with aclosing(super().astream(input, config, **options)) as chunks:
                async for chunk in chunks:
                    yield chunk
        finally:
            ended.set()


def offer(settings: Settings) -> None:
    """Build the three graphs under the served policy, for `offered` to hand out."""
    settings = served(settings)
    generate = graphs.build_generate(settings, outlet=Outlet(stop=_RunEnded()))
    built: list[Any] = [generate, graphs.build_integrate(settings), graphs.build_ask(settings)]
    for graph in built:
        graph.__class__ = ResumingGraph
        _offered[graph.get_name()] = graph


def offered(name: str) -> ResumingGraph:
    """Return the graph "generate", "integrate" or "ask", for Aegra to load.

    Raises:
        InputError: This process is not `owlsmith worker`. Aegra alone listens on every address and asks for no token.
    """
    if name not in _offered:
        raise InputError("these graphs are not served by Aegra alone. Start it with `owlsmith worker`.")
    return _offered[name]
