"""The graphs that a worker hands to Aegra."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from langchain_core.runnables import RunnableConfig

from ... import graphs
from ...core.errors import InputError
from ...graphs.steps import SelfLimiting
from ...state.policy import served
from ...state.settings import Settings
from ..server.jobs import JOBS

_offered: dict[str, "Resuming"] = {}


class Resuming(SelfLimiting):
    """Aegra retries a dead worker's run by sending its request again. This carries on from its last checkpoint.

    Sent again, an answer to one question could be taken for the answer to the next.
    """

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        config = config or {}
        run = config.get("configurable", {})["run_id"]
        config = {**config, "metadata": config.get("metadata", {}) | {"run_id": run}}
        begun = ((await self.aget_state(config)).metadata or {}).get("run_id") == run
        async with aclosing(super().astream(None if begun else input, config, **options)) as chunks:
            async for chunk in chunks:
                yield chunk


def offer(settings: Settings) -> None:
    for name in JOBS:
        _offered[name] = Resuming(**vars(getattr(graphs, f"build_{name}")(served(settings))))


def offered(name: str) -> Resuming:
    """Aegra on its own listens on every address and asks for no token, so it gets nothing."""
    if name not in _offered:
        raise InputError("these graphs are not served by Aegra alone. Start it with `owlsmith worker`.")
    return _offered[name]
