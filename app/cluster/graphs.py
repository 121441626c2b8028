"""The graphs that a worker hands to Aegra."""

import threading
from collections.abc import AsyncIterator
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any

from langchain_core.runnables import RunnableConfig

from ... import graphs
from ...core.errors import InputError
from ...graphs.steps import SelfLimiting
from ...nodes.generate.bulk import Outlet
from ...state.policy import served
from ...state.settings import Settings
from ..runner import next_input

_offered: dict[str, "Resuming"] = {}
_ended: ContextVar[threading.Event] = ContextVar("ended")


class _RunEnded(threading.Event):
    """Whether the run of the step that asks has been cancelled, has run out of time or has gone to another worker."""

    def is_set(self) -> bool:
        return _ended.get().is_set()


class Resuming(SelfLimiting):
    """Aegra retries a dead worker's run by sending its request again. This carries on from its last checkpoint.

    Sent again, an answer to one question could be taken for the answer to the next.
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
    settings = served(settings)
    generate = graphs.build_generate(settings, outlet=Outlet(stop=_RunEnded()))
    for graph in (generate, graphs.build_integrate(settings), graphs.build_ask(settings)):
        _offered[graph.get_name()] = Resuming(**vars(graph))


def offered(name: str) -> Resuming:
    """Aegra on its own listens on every address and asks for no token, so it gets nothing."""
    if name not in _offered:
        raise InputError("these graphs are not served by Aegra alone. Start it with `owlsmith worker`.")
    return _offered[name]
