"""A LangChain chain hands its step limit of 25 to whatever it calls, and a run needs more.

Our graphs end by their own rules, so that default is lifted. Any other limit holds.
"""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, ensure_config
from langgraph.graph.state import CompiledStateGraph

MOST_STEPS = 10_000


class _SelfLimiting(CompiledStateGraph):
    def _lifted(self, config: RunnableConfig | None) -> RunnableConfig | None:
        if ensure_config(config).get("recursion_limit") != DEFAULT_RECURSION_LIMIT:
            return config
        return {**(config or {}), "recursion_limit": (self.config or {}).get("recursion_limit", MOST_STEPS)}

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, self._lifted(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, self._lifted(config), **options)


def self_limiting(graph: Any) -> Any:
    """The same compiled graph, usable inside a chain."""
    return _SelfLimiting(**{name: value for name, value in vars(graph).items() if name != "__orig_class__"})
